//! The weighted means and deviations of a frame's dense features.

use super::kernels::{BLOCK, sum};
use super::strip::{STRIP, Strip, Values, across};
use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::model::Slots;
use crate::num::{is_rounding, memory, parallel};
use crate::task::pause;

/// The rows that are summed about one origin.
const ROWS: usize = 1024;

/// Each row's weight over the sum of all.
pub fn shares(weights: Option<&[f64]>, rows: usize) -> Result<Vec<f64>> {
    let Some(weights) = weights else { return memory::filled(1.0 / rows as f64, rows, 1) };
    // Dividing by the largest first keeps the sum finite.
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let total: f64 = weights.iter().map(|weight| weight / largest).sum();
    memory::collect(weights.iter().map(|weight| weight / largest / total))
}

/// The weighted mean and standard deviation of some numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub weight: f64,
    pub mean: f64,
    pub deviation: f64,
}

impl Moments {
    /// From a weighted mean and mean square. What rounding alone could explain is no variation.
    pub fn from_mean_square(mean: f64, square: f64) -> Self {
        let variance = square - mean * mean;
        let deviation = if variance > 1e-12 * square { variance.sqrt() } else { 0.0 };
        Self { weight: 1.0, mean, deviation }
    }

    /// From the sums of w d and w d², where d is a value less `origin`, unless a value was missing
    /// or digits were lost.
    fn from_sums(weight: f64, origin: f64, sums: [f64; 2]) -> Option<Self> {
        let [offset, square] = [sums[0] / weight, sums[1] / weight];
        let variance = square - offset * offset;
        let is_accurate = (1e-200..1e200).contains(&square) && variance > 1e-4 * square;
        is_accurate.then(|| Self { weight, mean: origin + offset, deviation: variance.sqrt() })
    }

    /// Of the values that are present and have a weight, and the weight of those that are missing.
    /// Exact for a constant, and right at any scale.
    fn of(values: &[f64], weights: &[f64]) -> (Self, f64) {
        let rows = || values.iter().copied().zip(weights.iter().copied());
        let counts = |&(value, weight): &(f64, f64)| weight > 0.0 && !value.is_nan();
        let origin = rows().find(counts).map_or(0.0, |(value, _)| value);
        let (mut weight, mut missing, mut sum, mut reach) = (0.0, 0.0, 0.0, 0.0);
        for row @ (value, share) in rows() {
            if counts(&row) {
                (weight, sum) = (weight + share, sum + share * (value - origin));
                reach = if (value - origin).abs() > reach { (value - origin).abs() } else { reach };
            } else {
                missing += share;
            }
        }
        if reach == 0.0 {
            return (Self { weight, mean: origin, deviation: 0.0 }, missing);
        }
        let (mean, unit, mut squares) =
            (origin + sum / weight, f64::max(reach, f64::MIN_POSITIVE), 0.0);
        for (value, share) in rows().filter(counts) {
            let distance = (value - mean) * (1.0 / unit);
            squares += share * distance * distance;
        }
        (Self { weight, mean, deviation: (squares / weight).sqrt() * unit }, missing)
    }

    /// Of both sets of numbers together.
    pub fn merged(self, other: Self) -> Self {
        if self.weight == 0.0 || other.weight == 0.0 {
            return if self.weight == 0.0 { other } else { self };
        }
        let weight = self.weight + other.weight;
        let (ours, theirs, gap) =
            (self.weight / weight, other.weight / weight, other.mean - self.mean);
        let within = hypot(self.deviation * ours.sqrt(), other.deviation * theirs.sqrt());
        let deviation = hypot(within, gap * (ours * theirs).sqrt());
        Self { weight, mean: self.mean + gap * theirs, deviation }
    }
}

/// The root of the sum of two squares, which need not be finite themselves.
pub fn hypot(one: f64, other: f64) -> f64 {
    let unit = one.abs().max(other.abs()).max(f64::MIN_POSITIVE);
    let (one, other) = (one / unit, other / unit);
    unit * (one * one + other * other).sqrt()
}

/// What the rows hold in one dense feature.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Of a number's values, where present.
    pub moments: Moments,
    /// The share of the weight in each of a category's levels.
    pub levels: Vec<f64>,
    /// The share of the weight where it is missing.
    pub missing: f64,
}

impl Summary {
    /// The slot of each of the feature's indicators, and its share of the weight.
    pub fn indicators(
        &self,
        slots: &Slots,
        feature: usize,
    ) -> impl Iterator<Item = (usize, f64)> + use<'_> {
        let levels = (slots.first(feature)..).zip(self.levels.iter().copied());
        levels.chain([(slots.missing(feature), self.missing)])
    }

    fn add_numbers(&mut self, (moments, missing): (Moments, f64)) {
        (self.moments, self.missing) = (self.moments.merged(moments), self.missing + missing);
    }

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

/// Summarises every dense feature, given each row's share of the weight. Variation at the level of
/// rounding counts as none.
pub async fn summarise(frame: &Frame<'_>, shares: &[f64]) -> Result<Vec<Summary>> {
    let mut summaries = memory::with_capacity(frame.kinds().len())?;
    for kind in frame.kinds() {
        let mut summary = Summary::default();
        if let FeatureKind::Category { levels } | FeatureKind::Cycle { levels } = *kind {
            summary.levels = memory::filled(0.0, levels, 1)?;
        }
        summaries.push(summary);
    }
    for slab in parallel::ranges(0..frame.rows(), BLOCK / 2) {
        let weights: Vec<f64> = shares[slab.clone()].chunks(ROWS).map(sum).collect();
        let strips = summaries.chunks_mut(STRIP).enumerate();
        parallel::paced(strips, STRIP * slab.len(), |(strip, summaries)| {
            let mut buffers = [[0.0; ROWS]; STRIP];
            for (rows, &weight) in parallel::ranges(slab.clone(), ROWS).zip(&weights) {
                let block =
                    RowBlock { frame, first_row: rows.start, shares: &shares[rows], weight };
                block.add_to(summaries, strip * STRIP, &mut buffers);
            }
        })
        .await;
        pause().await;
    }
    for (feature, Summary { moments, levels, missing }) in summaries.iter_mut().enumerate() {
        if !frame.suits_linear(feature) {
            // An indicator that no row has gets no column.
            levels.fill(0.0);
            *missing = 0.0;
        }
        let (deviation, size) = (moments.deviation, moments.mean.abs());
        let is_last_bit = frame.is_single(feature) && deviation <= f64::from(f32::EPSILON) * size;
        if is_last_bit || is_rounding(deviation, size) {
            moments.deviation = 0.0;
        }
    }
    Ok(summaries)
}

/// At most [`ROWS`] rows, whose shares add up to `weight`.
struct RowBlock<'a> {
    frame: &'a Frame<'a>,
    first_row: usize,
    shares: &'a [f64],
    weight: f64,
}

impl RowBlock<'_> {
    /// Adds to the summaries of the features from `first` on.
    fn add_to(&self, summaries: &mut [Summary], first: usize, buffers: &mut [[f64; ROWS]; STRIP]) {
        let Self { frame, first_row, shares, weight } = *self;
        let features = first..first + summaries.len();
        let singles = across(|at| frame.singles((first + at).min(features.end - 1)));
        let is_in_place = singles.iter().all(Option::is_some);
        let mut strip = Strip::plain(if is_in_place {
            Values::Singles(across(|place| &singles[place].unwrap_or_default()[first_row..]))
        } else {
            for (feature, values) in features.clone().zip(&mut *buffers) {
                frame.fill(feature, first_row, &mut values[..shares.len()]);
            }
            Values::Doubles(across(|place| &buffers[place][..]))
        });
        strip.centres = across(|place| strip.value(0, place));
        let (origins, sums) = (strip.centres, strip.sums::<true>(shares));
        for (place, (feature, summary)) in features.zip(summaries).enumerate() {
            let values = &mut buffers[place][..shares.len()];
            if frame.kinds()[feature] != FeatureKind::Number {
                summary.add_codes(values, shares);
            } else if let Some(moments) = Moments::from_sums(weight, origins[place], sums[place]) {
                summary.add_numbers((moments, 0.0));
            } else {
                if is_in_place {
                    frame.fill(feature, first_row, values);
                }
                summary.add_numbers(Moments::of(values, shares));
            }
        }
    }
}
