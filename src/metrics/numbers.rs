//! Scores of predicted numbers.

use super::{Metrics, Residual, finite};
use crate::loss::{BuiltinLoss, Loss, Targets};
use crate::num::mix;

const MOST_RESIDUALS: usize = 500;

pub fn measure(loss: &BuiltinLoss, targets: &Targets, scores: &[f64]) -> Metrics {
    let (labels, total) = (&targets.labels, targets.total_weight());
    let counted = || (0..targets.rows()).filter(|&row| targets.weight(row) > 0.0);
    let predicted = |row: usize| loss.prediction(&scores[row..=row]);
    // Measured from one of the labels, so that equal labels have no variance at all.
    let origin = counted().next().map_or(0.0, |row| labels[row]);
    let mean =
        counted().map(|row| targets.weight(row) * (labels[row] - origin)).sum::<f64>() / total;
    let (mut squared, mut absolute, mut spread) = (0.0, 0.0, 0.0);
    for row in counted() {
        let (error, deviation) = (labels[row] - predicted(row), labels[row] - origin - mean);
        squared += targets.weight(row) * error * error;
        absolute += targets.weight(row) * error.abs();
        spread += targets.weight(row) * deviation * deviation;
    }
    let unexplained = if spread > 0.0 { squared / spread } else { f64::from(squared > 0.0) };
    let deviance = |row: usize| {
        let excess = loss.value(labels[row], &scores[row..=row]) - loss.least_value(labels[row]);
        2.0 * targets.weight(row) * excess.clamp(0.0, f64::MAX)
    };

    let residuals = sampled(targets).map(|row| Residual {
        predicted: finite(predicted(row)),
        actual: labels[row],
        residual: finite(labels[row] - predicted(row)),
        time: None,
    });
    Metrics {
        rmse: Some(finite((squared / total).sqrt())),
        mae: Some(finite(absolute / total)),
        r2: (targets.rows() > 1).then_some(1.0 - finite(unexplained)),
        deviance: loss.has_deviance().then(|| finite(counted().map(deviance).sum::<f64>() / total)),
        residuals: Some(residuals.collect()),
        ..Metrics::default()
    }
}

/// The rows whose residuals are kept: one from each stretch, at a place that varies, so that a
/// period in the rows cannot bias the sample.
pub fn sampled(targets: &Targets) -> impl Iterator<Item = usize> {
    let stretch = targets.rows_with_weight().div_ceil(MOST_RESIDUALS);
    let drawn = move |place: usize| mix(0, (place / stretch) as u64) % stretch as u64;
    (0..targets.rows())
        .filter(|&row| targets.weight(row) > 0.0)
        .enumerate()
        .filter(move |&(place, _)| (place % stretch) as u64 == drawn(place))
        .map(|(_, row)| row)
}
