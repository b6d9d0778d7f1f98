//! The weighted means and spreads of a frame's dense features.

use super::blocks::{self, BLOCK};
use super::dense::RUN;
use super::kernels::{moments, sum};
use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::num::{memory, parallel};
use crate::task::pause;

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

    /// Of values whose weights add up to `weight`, unless one is missing or digits would be lost.
    fn quickly(values: &[f64], weights: &[f64], weight: f64) -> Option<Self> {
        let [offset, square] = moments(values, weights, values[0]).map(|sum| sum / weight);
        let variance = square - offset * offset;
        let is_accurate = (1e-200..1e200).contains(&square) && variance > 1e-4 * square;
        is_accurate.then(|| Self { weight, mean: values[0] + offset, deviation: variance.sqrt() })
    }

    /// Of the values that are present and have a weight, which it overwrites, and the weight of
    /// those that are missing. Exact for a constant, and right at any scale.
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    fn carefully(values: &mut [f64], weights: &[f64]) -> (Self, f64) {
        let counts = |value: f64, weight: f64| weight > 0.0 && !value.is_nan();
        let first = values.iter().zip(weights).find(|(value, weight)| counts(**value, **weight));
        let origin = first.map_or(0.0, |(&value, _)| value);
        let (mut present, mut weight, mut missing, mut reach) = ([0.0; RUN], 0.0, 0.0, 0.0);
        for ((value, &share), present) in values.iter_mut().zip(weights).zip(&mut present) {
            if counts(*value, share) {
                (*value, *present, weight) = (*value - origin, share, weight + share);
                reach = if value.abs() > reach { value.abs() } else { reach };
            } else {
                (*value, missing) = (0.0, missing + share);
            }
        }
        if reach == 0.0 {
            return (Self { weight, mean: origin, deviation: 0.0 }, missing);
        }
        let unit = f64::max(reach, f64::MIN_POSITIVE);
        values.iter_mut().for_each(|value| *value *= 1.0 / unit);
        let offset = moments(values, &present, 0.0)[0] / weight;
        let variance = moments(values, &present, offset)[1] / weight;
        (Self { weight, mean: origin + offset * unit, deviation: variance.sqrt() * unit }, missing)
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

impl Summary {
    /// Takes in a run of a number's values, whose shares add up to `weight`.
    fn add_numbers(&mut self, values: &mut [f64], shares: &[f64], weight: f64) {
        let (spread, missing) = match Spread::quickly(values, shares, weight) {
            Some(spread) => (spread, 0.0),
            None => Spread::carefully(values, shares),
        };
        (self.spread, self.missing) = (self.spread.merged(spread), self.missing + missing);
    }

    #[cfg_attr(for_size, optimize(speed), inline(never))]
    fn add_codes(&mut self, codes: &[f64], shares: &[f64]) {
        for (&code, share) in codes.iter().zip(shares) {
            if code.is_nan() {
                self.missing += share;
            } else {
                self.levels[code as usize] += share;
            }
        }
    }
}

/// Summarises every dense feature, given each row's share of the weight.
pub async fn summarise(frame: &Frame<'_>, shares: &[f64]) -> Result<Vec<Summary>> {
    let mut summaries = memory::filled(Summary::default(), frame.kinds().len(), 1)?;
    for (summary, kind) in summaries.iter_mut().zip(frame.kinds()) {
        if let FeatureKind::Category { levels } | FeatureKind::Cycle { levels } = *kind {
            summary.levels = memory::filled(0.0, levels, 1)?;
        }
    }
    for slab in blocks::ranges(0..frame.rows(), BLOCK / 2) {
        let weights: Vec<f64> = shares[slab.clone()].chunks(RUN).map(sum).collect();
        parallel::paced(summaries.iter_mut().enumerate(), 2 * slab.len(), |(feature, summary)| {
            let mut values = [0.0; RUN];
            for (rows, &weight) in blocks::ranges(slab.clone(), RUN).zip(&weights) {
                let values = &mut values[..rows.len()];
                frame.fill(feature, rows.start, values);
                match frame.kinds()[feature] {
                    FeatureKind::Number => summary.add_numbers(values, &shares[rows], weight),
                    _ => summary.add_codes(values, &shares[rows]),
                }
            }
        })
        .await;
        pause().await;
    }
    Ok(summaries)
}
