//! The columns that the solvers see in a frame, and the way between their units and the file's.
//!
//! Numbers are centred and scaled, whatever `standardize` says: it only decides where the penalty
//! falls. Indicators and sparse features keep their values, and stay sparse.

use super::dense::InPlace;
use super::kernels::BLOCK;
use super::sparse;
use super::statistics::{Moments, Summary, hypot, shares, summarise};
use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::loss::Targets;
use crate::model::{self, Linear, Number, Scorer, Slots, Term, Weights};
use crate::num::vector::add_scaled;
use crate::num::{SparseMatrix, memory};

/// One column of the design: (a slot's value - `centre`) / `scale`.
#[derive(Clone, Copy, Debug)]
pub struct ScaledColumn {
    pub slot: usize,
    pub centre: f64,
    /// Infinite for a constant, so that its rounding errors cannot be learned from.
    pub scale: f64,
    /// Of the slot's value.
    deviation: f64,
    /// The penalty falls on the column's weight times this.
    pub penalty_factor: f64,
    /// The weighted mean of the design's column.
    pub mean: f64,
    /// Its weighted mean square.
    pub square: f64,
}

#[derive(Clone, Debug)]
pub struct Scaling {
    pub columns: Vec<ScaledColumn>,
    /// How many of the columns are dense. They come first.
    pub dense_columns: usize,
    /// Whether the sparse columns are just the frame's sparse features.
    pub borrows_sparse: bool,
    /// What stands in for each dense feature's missing numbers.
    pub fills: Vec<f64>,
    pub slots: usize,
}

/// How a frame is to be prepared.
#[derive(Clone, Copy)]
pub struct ScalingOptions<'a> {
    /// Each row's share of the weight.
    pub shares: &'a [f64],
    pub intercept: bool,
    pub standardize: bool,
    pub init: Option<&'a Linear>,
}

impl ScalingOptions<'_> {
    fn dense_column(&self, slot: usize, spread: Moments, standardize: bool) -> ScaledColumn {
        let centre = if self.intercept { spread.mean } else { 0.0 };
        let size = hypot(spread.deviation, spread.mean - centre);
        let scale = if size.is_normal() { size } else { 1.0 };
        ScaledColumn {
            slot,
            centre,
            scale: if size.is_normal() { scale } else { f64::INFINITY },
            deviation: spread.deviation,
            // Capped so that its square stays finite; such a weight is zero either way.
            penalty_factor: (unit(spread, standardize) / scale).min(1e100),
            mean: (spread.mean - centre) / scale,
            square: f64::from(size.is_normal()),
        }
    }
}

fn sparse_column(slot: usize, [mean, square]: [f64; 2], standardize: bool) -> ScaledColumn {
    let spread = Moments::from_mean_square(mean, square);
    let (deviation, penalty_factor) = (spread.deviation, unit(spread, standardize));
    ScaledColumn { slot, centre: 0.0, scale: 1.0, deviation, penalty_factor, mean, square }
}

/// The change in a slot's value whose effect the penalty falls on.
fn unit(spread: Moments, standardize: bool) -> f64 {
    if standardize && spread.deviation > 0.0 { spread.deviation } else { 1.0 }
}

/// The sparse features that are better held dense, where they can be centred and scaled: those that
/// nearly every row has, if they are a large part of the data. A table saved as LibSVM is such.
fn nearly_full(block: &SparseMatrix) -> Result<Vec<usize>> {
    let wanted =
        (BLOCK as u64 * block.rows() as u64 / block.indices.len().max(1) as u64).clamp(8, 256);
    let step = block.rows().div_ceil(wanted as usize).max(1);
    let (rows, mut counts) = (block.rows().div_ceil(step), memory::filled(0, block.columns, 1)?);
    for sampled in 0..rows {
        block.row(sampled * step).0.iter().for_each(|&index| counts[index as usize] += 1);
    }
    let (mut full, mut in_full, mut in_all) = (Vec::new(), 0, 0);
    for (index, &count) in counts.iter().enumerate() {
        in_all += count;
        if 4 * count >= 3 * rows {
            in_full += count;
            full.push(index);
        }
    }
    Ok(if 4 * in_full >= in_all { full } else { Vec::new() })
}

impl ScaledColumn {
    #[inline]
    pub fn encode(&self, value: f64) -> f64 {
        (value - self.centre) * (1.0 / self.scale)
    }

    /// This column of a slot that has these values.
    pub fn over<'a>(&self, values: &'a [f32]) -> InPlace<'a> {
        InPlace { values, centre: self.centre, factor: 1.0 / self.scale }
    }
}

impl Scaling {
    /// Looks through a frame, and decides on its columns.
    pub async fn new(frame: &Frame<'_>, options: ScalingOptions<'_>) -> Result<Self> {
        let summaries = summarise(frame, options.shares).await?;
        let (mut moments, mut full) = (Vec::new(), Vec::new());
        if let Some(block) = frame.sparse() {
            (moments, full) = (memory::filled(0.0, block.columns + 1, 2)?, nearly_full(block)?);
            sparse::moments(block, options.shares, &mut moments).await?;
            moments.truncate(2 * block.columns);
        }
        Self::of(frame, options, &summaries, moments.as_chunks().0, &full)
    }

    /// From the dense features' `summaries`, and the sparse ones' means and mean squares.
    fn of(
        frame: &Frame<'_>,
        options: ScalingOptions<'_>,
        summaries: &[Summary],
        moments: &[[f64; 2]],
        full: &[usize],
    ) -> Result<Self> {
        let slots = Slots::new(frame.kinds());
        let (first_sparse, slot_count) =
            (slots.first(frame.kinds().len()), slots.first(frame.features()));
        let (mut columns, mut fills) = (memory::with_capacity(slot_count)?, Vec::new());
        for (feature, summary) in summaries.iter().enumerate() {
            let fill = options.init.map_or(summary.moments.mean, |init| init.means[feature]);
            fills.push(fill);
            if frame.kinds()[feature] == FeatureKind::Number && frame.suits_linear(feature) {
                let filled = Moments { weight: summary.missing, mean: fill, deviation: 0.0 };
                let spread = summary.moments.merged(filled);
                columns.push(options.dense_column(
                    slots.first(feature),
                    spread,
                    options.standardize,
                ));
            }
        }
        // Beside table columns, sparse features are TF-IDF weights, which are scaled already.
        let standardize = options.standardize && frame.kinds().is_empty();
        for &index in full {
            let spread = Moments::from_mean_square(moments[index][0], moments[index][1]);
            columns.push(options.dense_column(first_sparse + index, spread, standardize));
        }
        let dense_columns = columns.len();

        let has_weight = |slot: usize| {
            options.init.is_some_and(|init| {
                let width = init.weights.width(slot_count);
                init.weights.of_slot(slot, width).iter().any(|&weight| weight != 0.0)
            })
        };
        for (feature, summary) in summaries.iter().enumerate() {
            for (slot, share) in summary.indicators(&slots, feature) {
                if share > 0.0 || has_weight(slot) {
                    columns.push(sparse_column(slot, [share; 2], options.standardize));
                }
            }
        }
        let borrows_sparse = full.is_empty() && columns.len() == dense_columns;
        for (index, &moments) in moments.iter().enumerate() {
            if full.binary_search(&index).is_err() {
                columns.push(sparse_column(first_sparse + index, moments, standardize));
            }
        }
        Ok(Self { columns, dense_columns, borrows_sparse, fills, slots: slot_count })
    }

    /// The columns of a batch that goes on from earlier rows: their dense ones, in their units, and
    /// the slots that the batch has or that are in their block. It has no statistics of the columns.
    pub async fn resumed(
        frame: &Frame<'_>,
        shares: &[f64],
        init: &Linear,
        earlier: &model::Summary,
    ) -> Result<Self> {
        let slots = Slots::new(frame.kinds());
        let mut is_needed = memory::filled(false, slots.first(frame.features()), 1)?;
        for (feature, summary) in summarise(frame, shares).await?.iter().enumerate() {
            summary
                .indicators(&slots, feature)
                .for_each(|(slot, share)| is_needed[slot] = share > 0.0);
        }
        let first_sparse = slots.first(frame.kinds().len());
        for &index in frame.sparse().map_or(&[][..], |sparse| &sparse.indices) {
            is_needed[first_sparse + index as usize] = true;
        }
        earlier.block.iter().for_each(|&slot| is_needed[slot] = true);
        earlier.numbers.iter().for_each(|number| is_needed[number.slot] = false);

        let plain = |slot: usize| sparse_column(slot, [0.0; 2], false);
        let dense = |&Number { slot, centre, scale }: &Number| ScaledColumn {
            centre,
            scale,
            ..plain(slot)
        };
        let sparse = (0..is_needed.len()).filter(|&slot| is_needed[slot]).map(plain);
        Ok(Self {
            columns: earlier.numbers.iter().map(dense).chain(sparse).collect(),
            dense_columns: earlier.numbers.len(),
            borrows_sparse: false,
            fills: init.means.clone(),
            slots: is_needed.len(),
        })
    }

    /// Gives each constant column the scale of its value, as it may vary in later rows.
    pub fn for_later_rows(mut self) -> Self {
        for column in self.columns.iter_mut().filter(|column| column.scale.is_infinite()) {
            column.scale = if column.centre.is_normal() { column.centre.abs() } else { 1.0 };
        }
        self
    }

    /// The weighted standard deviation of each slot's value.
    pub fn deviations(&self) -> Result<Vec<f64>> {
        let mut deviations = memory::filled(0.0, self.slots, 1)?;
        self.columns.iter().for_each(|column| deviations[column.slot] = column.deviation);
        Ok(deviations)
    }

    /// A model's weights and intercept in the design's units.
    pub fn import(&self, model: &Scorer, weights: &mut [f64]) {
        let width = model.base.len();
        let (weights, intercept) = weights.split_at_mut(self.columns.len() * width);
        intercept.copy_from_slice(&model.base);
        let Some(linear) = model.linear() else { return };
        for (column, weights) in self.columns.iter().zip(weights.chunks_mut(width)) {
            let given = &linear.weights.of_slot(column.slot, width);
            add_scaled(intercept, column.centre, given);
            if column.scale.is_finite() {
                add_scaled(weights, column.scale, given);
            }
        }
    }

    /// A model of zeros, for [`Self::export`] to fill.
    pub fn empty_model(&self, width: usize) -> Result<Scorer> {
        let weights = memory::filled(0.0, self.slots, width)?;
        let linear = Linear::dense(self.fills.clone(), weights);
        Ok(Scorer::constant(vec![0.0; width]).with(Term::Linear(linear)))
    }

    /// Writes the solvers' weights into a model in the file's units.
    pub fn export(&self, weights: &[f64], model: &mut Scorer) {
        let width = model.base.len();
        let (weights, intercept) = weights.split_at(self.columns.len() * width);
        let Scorer { base, terms } = model;
        base.copy_from_slice(intercept);
        let [Term::Linear(Linear { weights: Weights::Dense(all), .. })] = &mut terms[..] else {
            return;
        };
        for (column, weights) in self.columns.iter().zip(weights.chunks(width)) {
            let out = &mut all[column.slot * width..][..width];
            out.iter_mut()
                .zip(weights)
                .for_each(|(out, weight)| *out = weight / column.scale + 0.0);
            if column.centre != 0.0 {
                add_scaled(base, -column.centre, out);
            }
        }
    }
}

/// The weighted standard deviation of each of a linear model's slots in these rows.
pub async fn deviations(frame: &Frame<'_>, targets: &Targets, model: &Linear) -> Result<Vec<f64>> {
    let shares = shares(targets.weights.as_deref(), targets.rows())?;
    let options =
        ScalingOptions { shares: &shares, intercept: true, standardize: false, init: Some(model) };
    Scaling::new(frame, options).await?.deviations()
}
