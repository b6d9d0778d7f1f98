//! What keeps predictions sensible on rows that are unlike the training rows.
//!
//! Trees are flat beyond a number's training range, but a linear term would follow it without end,
//! so it gets limits. A sum of trees can also leave the range of the labels, so it gets bounds.

use crate::features::{Encoder, Frame};
use crate::loss::{BuiltinLoss, Link};
use crate::model::{Bounds, Scorer};
use crate::num::parallel;
use crate::options::{ExportFormat, Family};
use crate::train::job::Job;

type Range = [f64; 2];

/// A linear term follows a number this many times the width of its range beyond that range.
const REACH: f64 = 0.5;
/// A few rows of a batch can widen its limits by this share of their width.
const DRIFT: f64 = 0.1;
const UNLIMITED: Range = [f64::MIN, f64::MAX];

/// For each dense feature, its training range if a linear term is to be limited by it.
pub struct Limits(Vec<Option<Range>>);

impl Limits {
    pub fn new(job: &Job<'_>, encoder: &Encoder) -> Self {
        if job.options.algorithm().family() != Family::Auto {
            return Self(Vec::new());
        }
        // A trend in time may go on. Dates have no range to begin with.
        let time = job.indices.time.map(|column| &job.table.columns()[column].spec.name);
        let mut ranges = encoder.ranges();
        for (range, (input, _)) in ranges.iter_mut().zip(encoder.dense_features()) {
            range.take_if(|_| Some(&encoder.spec(&encoder.columns()[input]).name) == time);
        }
        Self(ranges)
    }

    /// Gives a linear term its limits, unless trees have been fitted to it under earlier ones.
    pub fn apply(&self, scorer: &mut Scorer) {
        if let Some(linear) = scorer.linear_mut().filter(|linear| linear.limits.is_empty()) {
            linear.limits = self.0.iter().map(|range| range.map_or(UNLIMITED, limits)).collect();
        }
    }

    /// Holds rows to the limits that a model of the `training` rows would have. One wild value among
    /// them would otherwise rule the linear member out.
    pub async fn clamp(&self, held_out: &mut Frame<'_>, training: &Frame<'_>) {
        let range = |(feature, guarded): (usize, &Option<Range>)| {
            guarded.and_then(|_| range_of(training, feature))
        };
        let features = self.0.iter().enumerate();
        let ranges = parallel::paced_map(features, 3 * training.rows(), range).await;
        for (feature, range) in ranges.into_iter().enumerate() {
            if let Some(range) = range {
                held_out.clamp(feature, limits(range));
            }
        }
    }
}

/// Holds a batch's values near the limits of the linear term in `init`, where only a few lie beyond.
/// One wild value would otherwise flatten the slope for good, while a real drift still widens them.
pub fn hold_strays(batch: &mut Frame<'_>, init: &Scorer) {
    let all = init.linear().map_or(&[][..], |linear| &linear.limits);
    for (feature, &[low, high]) in all.iter().enumerate() {
        let margin = DRIFT * (high - low);
        let near = low - margin..=high + margin;
        let values = (0..batch.rows()).map(|row| batch.value(feature, row));
        let strays = values.filter(|value| !value.is_nan() && !near.contains(value)).count();
        if margin > 0.0 && (1..=batch.rows().div_ceil(20)).contains(&strays) {
            batch.clamp(feature, near.into_inner().into());
        }
    }
}

fn range_of(frame: &Frame<'_>, feature: usize) -> Option<Range> {
    let (mut least, mut most, mut buffer) = (f64::INFINITY, f64::NEG_INFINITY, [0.0; 512]);
    for rows in parallel::ranges(0..frame.rows(), buffer.len()) {
        let values = &mut buffer[..rows.len()];
        frame.fill(feature, rows.start, values);
        values.iter().for_each(|&value| (least, most) = (least.min(value), most.max(value)));
    }
    (least <= most).then_some([least, most])
}

fn limits([least, most]: Range) -> Range {
    let margin = REACH * (most - least);
    [(least - margin).max(f64::MIN), (most + margin).min(f64::MAX)]
}

/// From zero up where no label is negative, and up to one where all are shares. `auto` sets bounds,
/// and any algorithm keeps those of `init` as far as the new labels do.
pub fn bounds(job: &Job<'_>, loss: BuiltinLoss) -> Bounds {
    let labels = &job.labelled.targets.labels;
    let is_wanted = job.init.is_some() || job.options.algorithm().family() == Family::Auto;
    // A LightGBM file has no way to say bounds, and must predict as the model does.
    let is_possible =
        loss.link() == Link::Identity && job.options.exportable != Some(ExportFormat::Lightgbm);
    if !is_wanted || !is_possible || labels.iter().any(|&label| label < 0.0) {
        return Bounds::default();
    }
    let high = if labels.iter().all(|&label| label <= 1.0) { 1.0 } else { f64::INFINITY };
    let earlier = job.init.map_or(Bounds { low: 0.0, high }, |init| init.bounds);
    Bounds { low: earlier.low.min(0.0), high: earlier.high.max(high) }
}
