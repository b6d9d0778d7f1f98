//! Least squares on a Gram matrix alone, from one penalty of a path to the next.

use super::anderson::Anderson;
use super::gram::Gram;
use super::quadratic::{Basis, Quadratic};
use crate::error::Result;
use crate::linear::penalty::Penalty;
use crate::num::vector::add_scaled;

/// The most sweeps at one penalty.
const MAX_SWEEPS: usize = 1000;
/// The multiply-adds between two pauses.
const SLICE: usize = 1 << 21;

pub struct GramFit {
    pub gram: Gram,
    /// They end with the change in the intercept.
    pub weights: Vec<f64>,
    /// The loss plus the penalty, and that penalty.
    pub objective: f64,
    penalty: f64,
    slopes: Vec<f64>,
    /// The weights at the penalty before the last.
    earlier: Vec<f64>,
    /// A point to try before the next sweep.
    guess: Option<Vec<f64>>,
    anderson: Anderson,
    sweeps_left: usize,
    /// A sweep that takes less than this share off the objective is the last.
    negligible: f64,
}

impl GramFit {
    /// Starts from zero weights, where the loss has this value and `gradient`.
    pub fn new(gram: Gram, gradient: &[f64], loss: f64, negligible: f64) -> Self {
        let columns = gradient.len() - 1;
        let (mut weights, mut slopes) = (vec![0.0; columns + 1], gradient[..columns].to_vec());
        weights[columns] = -gradient[columns] * gram.inverse_total;
        add_scaled(&mut slopes, weights[columns], gram.sums());
        Self {
            objective: loss + weights[columns] * gradient[columns] / 2.0,
            penalty: 0.0,
            earlier: vec![0.0; columns],
            guess: None,
            anderson: Anderson::default(),
            sweeps_left: 0,
            gram,
            weights,
            slopes,
            negligible,
        }
    }

    /// Turns to a penalty that is `ratio` times the last.
    pub fn begin(&mut self, penalty: &Penalty, ratio: f64) {
        self.objective += penalty.value(&self.weights) - self.penalty;
        // A lasso's weights are linear in the penalty until one reaches or leaves zero.
        let onward = |(earlier, &now): (&mut f64, &f64)| {
            let next = now + ratio * (now - std::mem::replace(earlier, now));
            if next * now > 0.0 { next } else { 0.0 }
        };
        self.guess = Some(self.earlier.iter_mut().zip(&self.weights).map(onward).collect());
        (self.anderson, self.sweeps_left) = (Anderson::default(), MAX_SWEEPS);
    }

    pub fn is_done(&self) -> bool {
        self.sweeps_left == 0
    }

    /// Makes as many sweeps as fit between two pauses.
    pub fn sweep_some(&mut self, penalty: &Penalty) -> Result<()> {
        let columns = self.slopes.len();
        let (weights, intercept) = self.weights.split_at_mut(columns);
        let basis = Basis::Gram { gram: &self.gram, slopes: &mut self.slopes };
        let mut model = Quadratic::new(basis, penalty, weights, 0.0, self.gram.inverse_total);
        for _ in 0..SLICE.div_ceil(columns * columns).min(self.sweeps_left) {
            let before = model.decrease;
            if let Some(guess) = self.guess.take() {
                model.try_point(&guess);
            }
            for column in 0..columns {
                model.update(column, 1.0);
            }
            self.sweeps_left -= 1;
            if model.decrease - before <= self.negligible * (self.objective - model.decrease).abs()
            {
                self.sweeps_left = 0;
                break;
            }
            self.guess = self.anderson.record(model.weights)?;
        }
        intercept[0] += model.shift;
        self.objective -= model.decrease;
        self.penalty = penalty.value(&self.weights);
        Ok(())
    }
}
