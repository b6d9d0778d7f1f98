//! Centring without touching the data.
//!
//! A sparse column cannot be centred in memory, and its mean ties its weight to the intercept.
//! Moving the intercept along with the weight has the same effect. With each row's gradient g and
//! Hessian h, the centre of a column x is m = Σ h x / Σ h, and for its weight
//!
//! ```text
//! gradient = Σ g x - m Σ g      curvature = Σ h x² - m Σ h x      Δintercept = -m Δweight
//! ```

use super::vectors;
use crate::num::vector::{add_scaled, dot};

/// A centred curvature below this share of the uncentred one is lost to rounding.
pub const RESOLUTION: f64 = 1e-12;

/// The curvature Σ h x², less the part that the intercept takes over.
#[inline]
pub fn centred_curvature(square: f64, taken_over: f64) -> f64 {
    (square - taken_over).max(RESOLUTION * square)
}

/// Each feature's centre; zero for the intercept, and for all where there is none.
pub struct Centres(pub Vec<f64>);

impl Centres {
    /// Entry `at` of a gradient, for the centred `column`.
    #[inline]
    pub fn gradient(&self, gradient: &[f64], width: usize, column: usize, at: usize) -> f64 {
        gradient[at] - self.0[column] * gradient[gradient.len() - width + at - column * width]
    }

    /// Turns a change in the weights of centred columns into one for the columns as they are.
    pub fn carry_intercept(&self, change: &mut [f64]) {
        let width = change.len() / self.0.len();
        let (weights, intercept) = change.split_at_mut(change.len() - width);
        if let [intercept] = intercept {
            *intercept -= dot(weights, &self.0);
            return;
        }
        for (weights, centre) in weights.chunks(width).zip(&self.0) {
            add_scaled(intercept, -centre, weights);
        }
    }
}

/// Shifts one feature's weights so that they sum to zero over the classes, which changes no
/// probability under softmax.
pub fn centre_classes(weights: &mut [f64]) {
    let mean = weights.iter().sum::<f64>() / weights.len() as f64;
    weights.iter_mut().for_each(|weight| *weight -= mean);
}

/// [`centre_classes`] for every feature.
pub fn centre_all_classes(weights: &mut [f64], classes: usize) {
    vectors::for_each_row(weights, classes, |_, weights| centre_classes(weights));
}
