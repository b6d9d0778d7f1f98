//! Softmax, one class at a time. With the other classes' scores fixed, the loss is logistic in the
//! margin z_k - log Σ_{j≠k} exp(z_j), so a sweep needs to know nothing about classes.
//!
//! Friedman, Hastie and Tibshirani 2010, "Regularization paths for generalized linear models via
//! coordinate descent", section 4.

use crate::error::Result;
use crate::linear::centring::centre_classes;
use crate::linear::evaluator::Evaluation;
use crate::linear::objective::{Iterate, Objective};
use crate::linear::penalty::ElasticNet;
use crate::linear::vectors;
use crate::loss::BuiltinLoss;
use crate::num::{exp, ln_1p, memory};

/// One class against the rest.
pub struct OneVsRest {
    pub labels: Vec<f64>,
    /// Its scores are the margins.
    pub rows: Evaluation,
    /// For each row, the log of the summed exponentials of the classes before this one.
    earlier: Vec<f64>,
    /// The same for all classes but this one.
    rest: Vec<f64>,
}

fn log_add(left: f64, right: f64) -> f64 {
    left.max(right) + ln_1p(exp(-(left - right).abs()))
}

impl OneVsRest {
    pub const LOSS: BuiltinLoss = BuiltinLoss::Logistic;

    pub fn new(count: usize) -> Result<Self> {
        let zeros = || memory::filled(0.0, count, 1);
        Ok(Self {
            labels: zeros()?,
            rows: Evaluation::new(count, 1)?,
            earlier: zeros()?,
            rest: zeros()?,
        })
    }

    /// Turns to a class, and returns its logistic loss. Classes come in order, from the first.
    /// Until the last is left, `all.hessians` holds the summed exponentials of the later ones.
    pub async fn enter(
        &mut self,
        objective: &Objective<'_>,
        all: &mut Evaluation,
        class: usize,
    ) -> f64 {
        let (width, evaluator) = (objective.width(), &objective.evaluator);
        if class == 0 {
            self.earlier.fill(f64::NEG_INFINITY);
            vectors::for_each_row(&mut all.hessians, width, |row, later| {
                later[width - 1] = f64::NEG_INFINITY;
                for class in (1..width).rev() {
                    later[class - 1] = log_add(later[class], all.scores[row * width + class]);
                }
            });
        }
        let Self { labels, rows, earlier, rest } = self;
        let at = |row: usize| row * width + class;
        vectors::update(rest, |row, _| log_add(earlier[row], all.hessians[at(row)]));
        vectors::update(&mut rows.scores, |row, _| all.scores[at(row)] - rest[row]);
        vectors::update(labels, |row, _| f64::from(evaluator.labels[row] == class as f64));
        rows.measure(&Self::LOSS, labels, &evaluator.shares).await
    }

    /// Writes the class's new scores back.
    pub fn leave(&mut self, all: &mut Evaluation, class: usize) {
        let Self { rows, earlier, rest, .. } = self;
        let (width, score) =
            (all.scores.len() / rest.len(), |at: usize| rows.scores[at] + rest[at]);
        vectors::for_each_row(&mut all.scores, width, |row, scores| scores[class] = score(row));
        vectors::update(earlier, |row, earlier| log_add(earlier, score(row)));
    }
}

/// Adds to each column's weights the constant that minimises their penalty. It changes no
/// probability, and single coordinates would take very long to find it.
pub fn recentre(objective: &Objective<'_>, point: &mut Iterate) {
    vectors::for_each_row(&mut point.weights, objective.width(), |column, weights| {
        let term = objective.penalty.of(column);
        if term.l1 == 0.0 {
            return centre_classes(weights);
        }
        let offset = best_offset(term, weights);
        weights.iter_mut().for_each(|weight| *weight -= offset);
    });
}

/// Walks downhill from zero, kink by kink, on the penalty of the weights less an offset.
fn best_offset(term: ElasticNet, weights: &[f64]) -> f64 {
    let (count, total) = (weights.len() as f64, weights.iter().sum::<f64>());
    let mut offset = 0.0;
    for sign in [1.0, -1.0] {
        loop {
            let ahead =
                || weights.iter().map(|weight| sign * (weight - offset)).filter(|&gap| gap > 0.0);
            let slope = term.l1 * (count - 2.0 * ahead().count() as f64)
                + term.l2 * sign * (count * offset - total);
            if slope >= 0.0 || slope.is_nan() {
                break;
            }
            let (to_kink, to_bottom) =
                (ahead().fold(f64::INFINITY, f64::min), -slope / (term.l2 * count));
            if to_bottom < to_kink {
                return offset + sign * to_bottom;
            }
            match weights.iter().find(|&weight| sign * (weight - offset) == to_kink) {
                Some(&kink) => offset = kink,
                None => break,
            }
        }
    }
    offset
}
