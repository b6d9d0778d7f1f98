//! Quick upper bounds on what thresholds gain, which spare nearly all of them an exact score.
//!
//! Two leaves have the gradients L and R and the penalised Hessians a and b. With G = L + R,
//! H = a + b and d = L - a G / H, the analysis of variance gives
//!
//! ```text
//! L^2 / a + R^2 / b = G^2 / H + H d^2 / (a b)
//! ```
//!
//! and `l1` and monotone constraints can only lower the left side. The last term is the criterion of
//! Friedman (2001), "Greedy function approximation", equation 35. Its *ratio* d^2 / (a b) is worked
//! out in single precision, four thresholds at a time, with every error allowed for on the high side.

use wide::{f32x4, u32x4};

use super::criterion::{Criterion, NOISE};
use crate::trees::sums::Sums;

/// More than the relative error of a few steps in single precision.
const ROUNDING: f64 = 1.0 / (1 << 21) as f64;

/// With an error e in d, the true square is at most (1 + SLACK) (d^2 + e^2 / SLACK).
const SLACK: f64 = 1.0 / 1024.0;

#[derive(Clone, Copy, Debug)]
pub struct GainBound {
    /// d is the running gradient, less `mean` times the running Hessian, less `start`.
    mean: f32x4,
    start: f32x4,
    /// a is the running Hessian plus `before`, and b is `end` less it.
    before: f32x4,
    end: f32x4,
    square_error: f32x4,
    least_product: f32x4,
    /// A threshold gains at most `constant` plus `slope` times its ratio.
    constant: f64,
    slope: f64,
}

impl GainBound {
    /// For a leaf with this `total` and the score `unsplit`, whose left sides are running sums less `base`.
    pub fn new(criterion: &Criterion, total: Sums, base: Sums, unsplit: f64) -> Self {
        let grid = &criterion.grid;
        let [gradient, plain_hessian, base_gradient, base_hessian, l2, least] = [
            total.gradient(),
            grid.hessian(&total),
            base.gradient(),
            grid.hessian(&base),
            criterion.l2,
            criterion.min_hessian,
        ]
        .map(|steps| steps / Sums::ROUGH_UNIT);
        let hessian = plain_hessian + 2.0 * l2;
        let mean = gradient / hessian;
        let start = base_gradient + mean * (l2 - base_hessian);
        let error = 1.0 + mean.abs() + ROUNDING * (mean.abs() * hessian + start.abs());
        let hessian_error = 1.0 + ROUNDING * hessian;
        let whole = mean * gradient * Sums::ROUGH_UNIT;
        let splat = |value: f64| f32x4::splat(value as f32);
        let bound = Self {
            mean: splat(mean),
            start: splat(start),
            before: splat(l2 - base_hessian - hessian_error),
            end: splat(plain_hessian + base_hessian + l2 - hessian_error),
            square_error: splat(error * error / SLACK),
            least_product: splat((least + l2) * hessian / 2.0),
            constant: whole * (1.0 + NOISE) - unsplit,
            slope: hessian * Sums::ROUGH_UNIT * (1.0 + 2.0 * SLACK),
        };
        // Where single precision cannot tell, every ratio is infinite.
        if (4.0..1e15).contains(&hessian) { bound } else { Self::INFINITE }
    }

    const INFINITE: Self = Self {
        mean: f32x4::ZERO,
        start: f32x4::ZERO,
        before: f32x4::ZERO,
        end: f32x4::ZERO,
        square_error: f32x4::splat(f32::INFINITY),
        least_product: f32x4::ONE,
        constant: 0.0,
        slope: 1.0,
    };

    /// The most that a threshold with this ratio can gain.
    #[inline]
    pub fn gain(&self, ratio: f32) -> f64 {
        self.constant + self.slope * f64::from(ratio)
    }

    /// The least ratio with which a threshold could gain this much.
    pub fn ratio(&self, gain: f64) -> f32 {
        ((gain - self.constant) / self.slope) as f32
    }

    /// Gives `visit` the thresholds' ratios in fours, and returns the largest. The last four are
    /// filled up with the last threshold's.
    #[inline(always)]
    pub fn ratios(&self, running: &[Sums], mut visit: impl FnMut(usize, f32x4)) -> f32 {
        let Self { mean, start, before, end, square_error, least_product, .. } = *self;
        // No ratio is negative, so their bits are in the same order, and quicker to compare.
        let mut top = u32x4::ZERO;
        let mut rate = |index: usize, four: [Sums; 4]| {
            let [gradient, hessian] = Sums::roughly(four);
            let excess = gradient - mean * hessian - start;
            let product = ((hessian + before) * (end - hessian)).fast_max(least_product);
            let ratios = (excess * excess + square_error) / product;
            top = top.max(ratios.to_bits());
            visit(index, ratios);
        };
        let (fours, rest) = running.as_chunks::<4>();
        fours.iter().enumerate().for_each(|(index, &four)| rate(index, four));
        if let [first, ..] = *rest {
            let last = rest[rest.len() - 1];
            rate(fours.len(), [first, rest[1.min(rest.len() - 1)], last, last]);
        }
        let top = top.max(top.shuffle_consts::<2, 3, 0, 1>());
        f32::from_bits(top.max(top.shuffle_consts::<1, 0, 3, 2>()).to_array()[0])
    }
}
