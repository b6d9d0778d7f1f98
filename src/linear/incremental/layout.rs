//! The way between a model's slots and the weights that a batch of rows can move.

use super::batch::Batch;
use super::support::{Support, needs_sparse_weights};
use crate::error::Result;
use crate::learner::{Examples, Problem};
use crate::linear::matrix::{Prepared, Scaling, ScalingOptions, shares};
use crate::loss::Loss;
use crate::model::{Evidence, Linear, MAX_BLOCK, Number, Scorer, Term, Weights, triangle};
use crate::num::memory;

/// The most entries in all scores' blocks of the Hessian.
const MAX_BLOCK_ENTRIES: usize = 8192;

pub struct Layout<'a> {
    pub batch: Batch<'a>,
    pub scaling: Scaling,
    pub is_sparse: bool,
    /// The batch's feature for each slot that has one.
    features: Vec<Option<u32>>,
}

impl<'a> Layout<'a> {
    /// For some `rows` of a problem, and a `model` to start from. A solver of just those rows may
    /// have left their design `prepared`.
    pub async fn new(
        problem: &Problem<'_>,
        Examples { frame, targets }: Examples<'a>,
        model: Option<&Scorer>,
        earlier: Option<&Evidence>,
        prepared: Option<Prepared<'a>>,
    ) -> Result<Self> {
        let (loss, linear) = (problem.loss, model.and_then(Scorer::linear));
        let shares = shares(targets.weights.as_deref(), targets.rows())?;
        let intercept = problem.options.intercept();
        let options =
            ScalingOptions { shares: &shares, intercept, standardize: false, init: linear };
        let (scaling, design) = match (linear.zip(earlier), prepared) {
            (Some((linear, earlier)), _) => {
                (Scaling::resumed(frame, &shares, linear, &earlier.summary).await?, None)
            }
            (None, Some(Prepared { scaling, design })) => (scaling.for_later_rows(), Some(design)),
            (None, None) => (Scaling::new(frame, options).await?.for_later_rows(), None),
        };
        let design = match design {
            Some(design) => design,
            None => scaling.design(frame, options).await?.into(),
        };
        let mut features = memory::filled(None, scaling.slots, 1)?;
        (0..).zip(&scaling.columns).for_each(|(at, column)| features[column.slot] = Some(at));

        let width = loss.scores();
        let mut block = match earlier {
            Some(earlier) => {
                let slots = earlier.summary.block.iter();
                slots.filter_map(|&slot| features[slot]).map(|at| at as usize).collect()
            }
            None => commonest(&scaling, width),
        };
        block.push(design.columns());
        let is_sparse = match linear {
            Some(linear) => linear.weights.is_sparse(),
            None => needs_sparse_weights(frame, loss),
        };
        let support = if is_sparse {
            let stored = [linear.map(|it| &it.weights), earlier.map(|it| &it.curvature)];
            let stored: Vec<_> = stored.into_iter().flatten().collect();
            Support::pruned(&design, &scaling, &targets.labels, width, &block, &stored).await?
        } else {
            Support::full(design.columns() + 1, width)?
        };
        let others = Scorer { base: vec![0.0; width], terms: other_terms(model) };
        let mut fixed = None;
        if !others.terms.is_empty() || targets.offsets.is_some() {
            fixed = Some(others.scores(frame, targets.offsets.as_deref()).await?);
        }
        let batch = Batch { design, support, block, loss, labels: &targets.labels, shares, fixed };
        Ok(Self { batch, scaling, is_sparse, features })
    }

    pub fn width(&self) -> usize {
        self.batch.loss.scores()
    }

    /// The position and the score of each intercept.
    pub fn intercepts(&self) -> impl Iterator<Item = (usize, usize)> {
        self.batch.support.pairs(self.scaling.columns.len())
    }

    pub fn numbers(&self) -> Vec<Number> {
        let dense = self.scaling.columns[..self.scaling.dense_columns].iter();
        dense.map(|it| Number { slot: it.slot, centre: it.centre, scale: it.scale }).collect()
    }

    /// The entries of slot-major `stored` values that are on the support, as they are.
    pub fn gather(&self, stored: &Weights) -> Result<Vec<f64>> {
        let (support, mut values) = (&self.batch.support, self.batch.support.zeros()?);
        for (feature, column) in self.scaling.columns.iter().enumerate() {
            stored.for_each(column.slot, self.width(), |score, value| {
                values[support.position(feature, score)] = value;
            });
        }
        Ok(values)
    }

    /// Slot-major values: `inside(feature, position)` on the support and, in the other slots,
    /// `outside(slot, score, its entry)` wherever `earlier` has an entry.
    pub fn scatter(
        &self,
        mut inside: impl FnMut(usize, usize) -> f64,
        earlier: Option<&Weights>,
        outside: impl Fn(usize, usize, f64) -> f64,
    ) -> Result<Weights> {
        let width = self.width();
        let of_slot = |slot: usize, visit: &mut dyn FnMut(usize, f64)| {
            if let Some(feature) = self.features[slot].map(|at| at as usize) {
                let pairs = self.batch.support.pairs(feature);
                pairs.for_each(|(at, score)| visit(score, inside(feature, at)));
            } else if let Some(earlier) = earlier {
                earlier.for_each(slot, width, |score, old| visit(score, outside(slot, score, old)));
            }
        };
        Weights::collect(self.scaling.slots, width, self.is_sparse, of_slot)
    }

    /// A model's weights and intercept on the support, in the design's units.
    pub fn import(&self, model: &Scorer) -> Result<Vec<f64>> {
        let support = &self.batch.support;
        let mut weights = match model.linear() {
            Some(linear) => self.gather(&linear.weights)?,
            None => support.zeros()?,
        };
        let mut base = model.base.clone();
        for (feature, number) in self.numbers().iter().enumerate() {
            support.add_to_row(feature, number.centre, &weights, &mut base);
            weights[support.positions(feature)].iter_mut().for_each(|it| *it *= number.scale);
        }
        self.intercepts().for_each(|(at, score)| weights[at] = base[score]);
        Ok(weights)
    }

    /// The model of these weights in the file's units, beside the `others` terms.
    pub fn model(
        &self,
        weights: &[f64],
        stored: Weights,
        limits: Vec<[f64; 2]>,
        others: Vec<Term>,
    ) -> Scorer {
        let mut base: Vec<f64> = self.intercepts().map(|(at, _)| weights[at]).collect();
        for Number { slot, centre, .. } in self.numbers() {
            stored.for_each(slot, self.width(), |score, weight| base[score] -= centre * weight);
        }
        let linear =
            Linear { means: self.scaling.fills.clone(), limits, weights: stored, evidence: None };
        others.into_iter().fold(Scorer::constant(base).with(Term::Linear(linear)), Scorer::with)
    }

    /// A value as the model is to keep it. A first run's sparse values are rounded to eight
    /// significant bits, which halves the file. Updates are smaller than that, and keep theirs.
    pub fn rounded(&self, value: f64, is_first_run: bool) -> f64 {
        if !self.is_sparse || !is_first_run {
            return value;
        }
        f32::from_bits((single(value).to_bits() + 0x8000) & !0xffff).into()
    }
}

/// The nearest single that stays finite when it is rounded further.
pub fn single(value: f64) -> f32 {
    (value as f32).clamp(-1e38, 1e38)
}

/// The terms that an update leaves as they are.
pub fn other_terms(model: Option<&Scorer>) -> Vec<Term> {
    let terms = model.iter().flat_map(|model| &model.terms);
    terms.filter(|term| !matches!(term, Term::Linear(_))).cloned().collect()
}

/// The features for the Hessian's blocks: the dense ones, and then the largest.
fn commonest(scaling: &Scaling, width: usize) -> Vec<usize> {
    let fits = |count: &usize| width * triangle(count + 1) <= MAX_BLOCK_ENTRIES;
    let count = (0..=MAX_BLOCK).rev().find(fits).unwrap_or(0);
    let size = |at: usize| match at < scaling.dense_columns {
        true => f64::INFINITY,
        false => scaling.columns[at].square,
    };
    let mut features: Vec<usize> = (0..scaling.columns.len()).collect();
    if count < features.len() {
        features
            .select_nth_unstable_by(count, |&a, &b| size(b).total_cmp(&size(a)).then(a.cmp(&b)));
        features.truncate(count);
        features.sort_unstable();
    }
    features
}
