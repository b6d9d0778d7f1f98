//! The elastic net, l1 |w| + (l2 / 2) w² for each weight.
//!
//! A monotone constraint is a penalty too: an infinite one on a weight of the wrong sign.
//!
//! Zou and Hastie 2005, "Regularization and variable selection via the elastic net".

use wide::f64x2;

use super::matrix::Scaling;
use super::matrix::kernels::soft_threshold_pair;
use super::vectors;
use crate::features::Frame;
use crate::model::Slots;

/// The penalty on one column's weights.
#[derive(Clone, Copy, Debug, Default)]
pub struct ElasticNet {
    pub l1: f64,
    pub l2: f64,
    /// The sign that a weight must have unless it is zero; or 0 for either.
    pub sign: f64,
}

/// Moves `value` toward zero by `threshold`, and no further.
#[inline]
pub fn soft_threshold(value: f64, threshold: f64) -> f64 {
    // Scalar comparisons would be branches, which random signs defeat.
    soft_threshold_pair(f64x2::splat(value), f64x2::splat(threshold)).to_array()[0]
}

impl ElasticNet {
    #[inline]
    pub fn value(self, weight: f64) -> f64 {
        (self.l1 + self.l2 / 2.0 * weight.abs()) * weight.abs()
    }

    /// Whether it can hold a weight at exactly zero.
    #[inline]
    pub fn has_kink(self) -> bool {
        self.l1 > 0.0 || self.sign != 0.0
    }

    /// The nearest weight that the constraint allows.
    #[inline]
    pub fn allowed(self, weight: f64) -> f64 {
        if self.sign * weight < 0.0 { 0.0 } else { weight }
    }

    /// The part of the loss's slope that a weight at zero is allowed to follow.
    #[inline]
    pub fn open_slope(self, slope: f64) -> f64 {
        -self.allowed(-slope)
    }

    /// The weight that minimises the penalty plus a parabola with this slope and curvature here.
    #[inline]
    pub fn minimiser(self, weight: f64, slope: f64, curvature: f64) -> f64 {
        if curvature + self.l2 > 0.0 {
            self.allowed(soft_threshold(curvature * weight - slope, self.l1))
                / (curvature + self.l2)
        } else if self.l1 > 0.0 {
            0.0
        } else {
            weight
        }
    }

    /// The proximal map for a step of this size.
    #[inline]
    pub fn proximal(self, weight: f64, step: f64) -> f64 {
        self.allowed(soft_threshold(weight, step * self.l1)) / (1.0 + step * self.l2)
    }

    /// The smallest subgradient of the objective, given the loss's slope. It is zero at the minimum.
    #[inline]
    pub fn residual(self, weight: f64, slope: f64) -> f64 {
        if weight == 0.0 {
            soft_threshold(self.open_slope(slope), self.l1)
        } else {
            slope + self.l2 * weight + self.l1.copysign(weight)
        }
    }
}

#[derive(Clone, Debug)]
pub struct Penalty {
    pub l1: f64,
    pub l2: f64,
    /// What each column's weights are multiplied by first; zero for the intercept.
    pub factors: Vec<f64>,
    /// Those of the first columns, as [`signs`] gives them.
    pub signs: Vec<f64>,
}

/// The sign of each column's monotone constraint, up to the last column that has one.
pub fn signs(frame: &Frame<'_>, scaling: &Scaling) -> Vec<f64> {
    let (slots, mut signs) = (Slots::new(frame.kinds()), Vec::new());
    let dense = &scaling.columns[..scaling.dense_columns];
    for feature in (0..frame.kinds().len()).filter(|&feature| frame.monotone(feature) != 0.0) {
        if let Ok(column) = dense.binary_search_by_key(&slots.first(feature), |it| it.slot) {
            signs.resize(column, 0.0);
            signs.push(frame.monotone(feature));
        }
    }
    signs
}

impl Penalty {
    #[inline]
    pub fn of(&self, column: usize) -> ElasticNet {
        let (factor, sign) = (self.factors[column], self.signs.get(column).copied().unwrap_or(0.0));
        ElasticNet { l1: self.l1 * factor, l2: self.l2 * factor * factor, sign }
    }

    /// Sets weights of the wrong sign to zero. A model with constraints has one score.
    #[inline]
    pub fn hold_signs(&self, weights: &mut [f64]) {
        for (weight, &sign) in weights.iter_mut().zip(&self.signs) {
            *weight = ElasticNet { sign, ..ElasticNet::default() }.allowed(*weight);
        }
    }

    pub fn is_none(&self) -> bool {
        self.l1 == 0.0 && self.l2 == 0.0
    }

    pub fn value(&self, weights: &[f64]) -> f64 {
        let features = self.factors.len();
        let term = |column, at: usize| [self.of(column).value(weights[at])];
        vectors::sum_2d(features, weights.len() / features, term)[0]
    }
}
