//! The weighted means and spreads of a frame's dense features.

use wide::f64x2;

use super::blocks::{self, BLOCK};
use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::num::memory;
use crate::num::vector::constant;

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

    /// Of the values that are present and have a weight. Exact for a constant, and right at any scale.
    fn of(values: &[f64], weights: &[f64]) -> Self {
        let counts = |(value, weight): &(&f64, &f64)| **weight > 0.0 && !value.is_nan();
        let Some((&origin, _)) = values.iter().zip(weights).find(counts) else {
            return Self::default();
        };
        let about = |origin: f64, unit: f64| {
            let ([weight, sum, squares], reach) = sums_about(values, weights, origin, 1.0 / unit);
            let (offset, square) = (sum / weight, squares / weight);
            let variance = (square - offset * offset).max(0.0);
            let spread =
                Self { weight, mean: origin + offset * unit, deviation: variance.sqrt() * unit };
            (spread, reach, (1e-100..1e100).contains(&reach) && variance > 1e-4 * square)
        };
        match about(origin, 1.0) {
            (spread, reach, is_accurate) if is_accurate || reach == 0.0 => spread,
            (spread, reach, _) => about(spread.mean, reach.max(f64::MIN_POSITIVE)).0,
        }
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

/// The sums of w, w d and w d², and the largest size of d = (value - `origin`) `factor`. There is
/// an even number of values.
fn sums_about(values: &[f64], weights: &[f64], origin: f64, factor: f64) -> ([f64; 3], f64) {
    let (mut sums, mut reach) = ([f64x2::ZERO; 3], f64x2::ZERO);
    let [origin, factor, sign] = [origin, factor, -0.0].map(constant);
    for (values, weights) in values.as_chunks().0.iter().zip(weights.as_chunks().0) {
        let (values, weights) = (f64x2::from_array(*values), f64x2::from_array(*weights));
        let counted = weights.simd_gt(f64x2::ZERO) & values.simd_eq(values);
        let (distance, weights) = (((values - origin) * factor) & counted, weights & counted);
        sums = [
            sums[0] + weights,
            sums[1] + weights * distance,
            sums[2] + weights * distance * distance,
        ];
        reach = reach.fast_max((distance | sign) ^ sign);
    }
    let [even, odd] = reach.to_array();
    (sums.map(|sum| sum.to_array().iter().sum()), even.max(odd))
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
                let (count, even) = (shares.len(), shares.len().next_multiple_of(2));
                frame.fill(feature, start, &mut values[..count]);
                let rows = || values.iter().zip(shares);
                if values[..count].iter().fold(false, |any, value| any | value.is_nan()) {
                    let missing = rows().filter(|(value, _)| value.is_nan());
                    summary.missing += missing.map(|(_, share)| share).sum::<f64>();
                }
                if frame.kinds()[feature] == FeatureKind::Number {
                    weights[even - 1] = 0.0;
                    weights[..count].copy_from_slice(shares);
                    summary.spread =
                        summary.spread.merged(Spread::of(&values[..even], &weights[..even]));
                } else {
                    let present = rows().filter(|(code, _)| !code.is_nan());
                    present.for_each(|(&code, share)| summary.levels[code as usize] += share);
                }
            }
        })
        .await;
    }
    Ok(summaries)
}
