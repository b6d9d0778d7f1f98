//! The weighted means and spreads of a frame's dense features.

use super::blocks::{self, BLOCK};
use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::num::memory;

/// The weighted mean and standard deviation of some numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    pub weight: f64,
    pub mean: f64,
    pub deviation: f64,
}

impl Spread {
    /// From a weighted mean and mean square. What rounding alone could explain is no spread.
    pub fn from_moments(mean: f64, square: f64) -> Self {
        let variance = square - mean * mean;
        let deviation = if variance > 1e-12 * square { variance.sqrt() } else { 0.0 };
        Self { weight: 1.0, mean, deviation }
    }

    /// Of the values with a weight. Exact for a constant, and free of overflow at any scale.
    fn of(values: &[f64], weights: &[f64]) -> Self {
        let Some(first) = weights.iter().position(|&weight| weight > 0.0) else {
            return Self::default();
        };
        let origin = values[first];
        let (mut weight, mut sum, mut reach) = (0.0, 0.0, 0.0);
        let counted = || values.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
        for (value, share) in counted() {
            let distance = value - origin;
            weight += share;
            sum += share * distance;
            reach = if distance.abs() > reach { distance.abs() } else { reach };
        }
        let (mean, unit) = (origin + sum / weight, 1.0 / reach.max(f64::MIN_POSITIVE));
        let squares: f64 = counted()
            .map(|(value, share)| share * ((value - mean) * unit) * ((value - mean) * unit))
            .sum();
        Self { weight, mean, deviation: (squares / weight).sqrt() * reach }
    }

    /// Of both sets of numbers together.
    pub fn merged(self, other: Self) -> Self {
        if self.weight == 0.0 || other.weight == 0.0 {
            return if self.weight == 0.0 { other } else { self };
        }
        let weight = self.weight + other.weight;
        let (ours, theirs, gap) =
            (self.weight / weight, other.weight / weight, other.mean - self.mean);
        let within = libm::hypot(self.deviation * ours.sqrt(), other.deviation * theirs.sqrt());
        let deviation = libm::hypot(within, gap * (ours * theirs).sqrt());
        Self { weight, mean: self.mean + gap * theirs, deviation }
    }
}

/// What the rows hold in one dense feature.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Of a number's values, where present.
    pub spread: Spread,
    /// The share of the weight in each of a category's levels.
    pub levels: Vec<f64>,
    /// The share of the weight where it is missing.
    pub missing: f64,
}

/// Summarises every dense feature, given each row's share of the weight.
pub async fn summarise(frame: &Frame<'_>, shares: &[f64]) -> Result<Vec<Summary>> {
    const RUN: usize = 1024;
    let mut summaries = memory::filled(Summary::default(), frame.kinds().len(), 1)?;
    for (summary, kind) in summaries.iter_mut().zip(frame.kinds()) {
        if let FeatureKind::Category { levels } | FeatureKind::Cycle { levels } = *kind {
            summary.levels = memory::filled(0.0, levels, 1)?;
        }
    }
    for slab in blocks::ranges(frame.rows(), BLOCK / 2) {
        blocks::each(summaries.iter_mut().enumerate(), |(feature, summary)| {
            let (mut values, mut weights) = ([0.0; RUN], [0.0; RUN]);
            for (start, shares) in slab.clone().step_by(RUN).zip(shares[slab.clone()].chunks(RUN)) {
                let (values, weights) = (&mut values[..shares.len()], &mut weights[..shares.len()]);
                frame.fill(feature, start, values);
                weights.copy_from_slice(shares);
                for (value, weight) in values.iter_mut().zip(&mut *weights) {
                    if value.is_nan() {
                        summary.missing += std::mem::take(weight);
                    }
                }
                if frame.kinds()[feature] == FeatureKind::Number {
                    summary.spread = summary.spread.merged(Spread::of(values, weights));
                    continue;
                }
                for (&code, weight) in values.iter().zip(&*weights).filter(|(_, w)| **w > 0.0) {
                    summary.levels[code as usize] += weight;
                }
            }
        })
        .await;
    }
    Ok(summaries)
}
