//! Tests of boosting, and what they share.

mod binning;
mod boosting;
mod kernels;
mod naive;
mod sampling;
mod splits;

use serde_json::{Value, json};

use super::{Booster, Settings};
use crate::error::{Result, WarningCode};
use crate::features::{FeatureKind, Frame};
use crate::learner::{Examples, Learner, Problem, Step};
use crate::loss::{BuiltinLoss, Targets};
use crate::model::{Scorer, Tree};
use crate::num::{Random, SparseMatrix};
use crate::options::TrainOptions;
use crate::table::Numbers;
use crate::task;

#[derive(Clone)]
struct Data {
    dense: Vec<(FeatureKind, Numbers)>,
    sparse: Option<SparseMatrix>,
    targets: Targets,
    loss: BuiltinLoss,
}

struct Outcome {
    scorer: Scorer,
    steps: Vec<Step>,
    warnings: Vec<WarningCode>,
    validation_scores: Vec<f64>,
}

#[derive(Default)]
struct Extras<'a> {
    validation: Option<&'a Data>,
    init: Option<&'a Outcome>,
    hidden: Option<fn(&mut Settings)>,
}

fn numbers(values: impl IntoIterator<Item = f64>) -> (FeatureKind, Numbers) {
    (FeatureKind::Number, Numbers::Double(values.into_iter().collect()))
}

fn codes(levels: usize, codes: impl IntoIterator<Item = f64>) -> (FeatureKind, Numbers) {
    (FeatureKind::Category { levels }, numbers(codes).1)
}

pub fn draws(count: usize, seed: u64) -> Vec<f64> {
    let mut random = Random::new(seed, 0);
    (0..count).map(|_| random.uniform()).collect()
}

impl Data {
    fn new(dense: Vec<(FeatureKind, Numbers)>, labels: impl IntoIterator<Item = f64>) -> Self {
        let targets = Targets { labels: labels.into_iter().collect(), ..Targets::default() };
        Self { dense, sparse: None, targets, loss: BuiltinLoss::Squared }
    }

    /// Every kind of column, each with a say in the label.
    fn mixed(rows: usize, loss: BuiltinLoss, seed: u64) -> Self {
        let column = |index: u64| draws(rows, seed * 100 + index).into_iter();
        let or_missing = |u: f64, value: f64| if u > 0.9 { f64::NAN } else { value };
        let mut dense = vec![
            numbers(column(0).map(|u| u - 0.5)),
            numbers(column(1).map(|u| or_missing(u, u))),
            numbers(column(2).map(|u| (u * 5.0).floor())),
            codes(3, column(3).map(|u| (u * 3.0).floor())),
            codes(40, column(4).map(|u| or_missing(u, (u * 40.0).floor()))),
            codes(900, column(5).map(|u| or_missing(u, (u * u * 600.0).floor()))),
        ];
        dense.extend((6..40).map(|index| numbers(column(index))));
        let (mut sparse, mut random) = (SparseMatrix::new(30), Random::new(seed, 1));
        let mut labels = Vec::new();
        for row in 0..rows {
            let indices: Vec<u32> =
                (0..30).filter(|j| random.below(*j as usize + 2) == 0).collect();
            let values: Vec<f32> = indices.iter().map(|_| random.uniform() as f32 - 0.3).collect();
            sparse.push_row(&indices, &values).unwrap();
            let value = |feature: usize| Some(dense[feature].1.get(row)).filter(|x| !x.is_nan());
            let of_dense: f64 = (0..6).map(|j| value(j).map_or(1.0, |x| x % 2.0)).sum();
            let of_sparse = 2.0 * f64::from(values.iter().sum::<f32>());
            let signal = (of_dense + of_sparse + value(37).unwrap() + random.uniform()).max(0.0);
            labels.push(match loss.classes() {
                Some(classes) => (signal * classes as f64 / 10.0).floor().min(classes as f64 - 1.0),
                None => signal,
            });
        }
        Self { sparse: Some(sparse), loss, ..Self::new(dense, labels) }
    }

    /// Of [`Self::mixed`] data, the columns with which a small sample is copied.
    fn without_sparse(mut self) -> Self {
        self.dense.remove(5);
        Self { sparse: None, ..self }
    }

    fn frame(&self) -> Frame<'_> {
        Frame::of(&self.dense, self.sparse.clone(), self.targets.rows())
    }

    fn train(&self, options: Value) -> Outcome {
        self.train_with(options, Extras::default()).unwrap()
    }

    fn train_with(&self, mut options: Value, extras: Extras) -> Result<Outcome> {
        options.as_object_mut().unwrap().entry("algorithm").or_insert(json!("gbdt"));
        let options = TrainOptions::from_json(options)?;
        let (frame, held_out) = (self.frame(), extras.validation.map(|data| (data.frame(), data)));
        let problem = Problem {
            training: Examples { frame: &frame, targets: &self.targets },
            validation: (held_out.as_ref())
                .map(|(frame, data)| Examples { frame, targets: &data.targets }),
            loss: self.loss,
            options: &options,
            init: extras.init.map(|outcome| &outcome.scorer),
            remembered: 0.0,
            earlier_iterations: extras.init.map_or(0, |outcome| outcome.steps.len() as u32),
        };
        let mut settings = Settings::new(&problem)?;
        extras.hidden.into_iter().for_each(|change| change(&mut settings));
        let binned = task::finish(super::Binned::new(problem, settings))?;
        let mut booster = task::finish(Booster::new(binned, &self.targets))?;
        let rounds = options.iterations.unwrap_or(booster.default_iterations());
        let steps = (0..rounds).map(|_| task::finish(booster.step())).collect::<Result<_>>()?;
        booster.keep();
        let validation_scores = task::finish(booster.validation_scores())?.to_vec();
        let (scorer, warnings) = booster.finish().unwrap();
        let warnings = warnings.iter().map(|warning| warning.code).collect();
        Ok(Outcome { scorer, steps, warnings, validation_scores })
    }
}

impl Outcome {
    fn trees(&self) -> &[Tree] {
        self.scorer.trees()
    }

    fn scores(&self, data: &Data) -> Vec<f64> {
        task::finish(self.scorer.scores(&data.frame(), data.targets.offsets.as_deref())).unwrap()
    }

    fn loss(&self, data: &Data) -> f64 {
        data.targets.mean_loss(&data.loss, &self.scores(data))
    }
}

const LOSSES: [BuiltinLoss; 6] = [
    BuiltinLoss::Squared,
    BuiltinLoss::Logistic,
    BuiltinLoss::Softmax { classes: 3 },
    BuiltinLoss::Poisson,
    BuiltinLoss::Huber { delta: 1.0 },
    BuiltinLoss::Quantile { level: 0.8 },
];

#[track_caller]
fn assert_near(actual: f64, expected: f64, share: f64) {
    assert!((actual - expected).abs() <= share * expected.abs(), "{actual} is not {expected}");
}
