//! What a leaf is worth, to second order (Chen and Guestrin 2016, "XGBoost").
//!
//! With G and H the sums of its rows' gradients and Hessians, and S(G) = sign(G) max(|G| - l1, 0):
//!
//! ```text
//! value = -S(G) / (H + l2)        score = S(G)^2 / (H + l2)
//! gain of a split = score(left) + score(right) - score(parent)
//! ```
//!
//! A leaf that a monotone constraint holds at another value v scores -2 (G v + l1 |v|) - (H + l2) v^2.

use crate::trees::monotone::ValueRange;
use crate::trees::settings::{CategoryRules, Settings};
use crate::trees::sums::{Grid, Sums};
use crate::trees::units::Units;

/// The least Hessian of a leaf, in the [`Units`] of a row.
const MIN_HESSIAN: f64 = 1e-3;

/// A gain below this share of the leaf's own score is rounding error.
pub const NOISE: f64 = 1e-12;

/// One tree's penalties and limits, in steps of its grid.
#[derive(Clone, Copy, Debug)]
pub struct Criterion {
    pub grid: Grid,
    l1: f64,
    pub l2: f64,
    pub min_hessian: f64,
    min_rows: u32,
    pub categories: CategoryRules,
}

impl Criterion {
    pub fn new(settings: &Settings, grid: Grid, units: &Units) -> Self {
        let [gradient_steps, hessian_steps] = grid.steps();
        let rows = |rows: f64| rows * hessian_steps;
        let rules = settings.categories;
        Self {
            grid,
            l1: settings.l1 / units.hessian / units.label * gradient_steps,
            // A larger penalty changes nothing, but would overflow.
            l2: (settings.l2 / units.hessian * hessian_steps).min(1e100),
            min_hessian: rows(MIN_HESSIAN).max(1.0),
            min_rows: settings.min_leaf_rows.max(1),
            categories: CategoryRules {
                smoothing: rows(rules.smoothing),
                l2: rows(rules.l2),
                ..rules
            },
        }
    }

    #[inline]
    pub fn has_rows(&self, sums: &Sums) -> bool {
        self.grid.rows(sums) >= self.min_rows
    }

    /// Whether these rows may be a leaf.
    #[inline]
    pub fn allows(&self, sums: &Sums) -> bool {
        self.has_rows(sums) & (self.grid.hessian(sums) >= self.min_hessian)
    }

    /// Whether these rows could be two leaves.
    pub fn can_split(&self, sums: &Sums) -> bool {
        self.grid.rows(sums) / 2 >= self.min_rows
            && self.grid.hessian(sums) / 2.0 >= self.min_hessian
    }

    #[inline]
    fn shrunk_gradient(&self, sums: &Sums) -> f64 {
        let size = sums.gradient().abs() - self.l1;
        if size > 0.0 { size.copysign(sums.gradient()) } else { 0.0 }
    }

    /// Twice the fall in loss that a leaf of these rows promises.
    #[inline]
    pub fn score(&self, sums: &Sums, l2: f64) -> f64 {
        let gradient = self.shrunk_gradient(sums);
        gradient * gradient / (self.grid.hessian(sums) + l2)
    }

    /// The Newton step of a leaf.
    pub fn value(&self, sums: &Sums, l2: f64) -> f64 {
        -self.shrunk_gradient(sums) / (self.grid.hessian(sums).max(self.min_hessian) + l2)
    }

    /// A leaf's best value within a range, and its score there.
    pub fn within(&self, range: ValueRange, sums: &Sums, l2: f64) -> (f64, f64) {
        let value = range.clamp(self.value(sums, l2));
        let linear = sums.gradient() * value + self.l1 * value.abs();
        (value, -2.0 * linear - (self.grid.hessian(sums) + l2) * value * value)
    }

    /// A value in the units of the gradients.
    pub fn plain_value(&self, value: f64) -> f64 {
        let [gradient_steps, hessian_steps] = self.grid.steps();
        value * (hessian_steps / gradient_steps)
    }

    /// The Hessian of some rows, where a row of mean weight has weight 1.
    pub fn plain_hessian(&self, sums: &Sums, units: &Units) -> f64 {
        self.grid.hessian(sums) / self.grid.steps()[1] * (units.hessian / units.row_weight)
    }

    /// A gain in the units of the loss.
    pub fn plain_gain(&self, gain: f64, units: &Units) -> f64 {
        let [gradient_steps, hessian_steps] = self.grid.steps();
        let gain = gain * hessian_steps / gradient_steps / gradient_steps;
        gain * units.hessian * units.label * units.label
    }
}
