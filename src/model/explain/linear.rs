//! Each column's part in a linear model's score.

use super::Layout;
use crate::features::{FeatureKind, Frame};
use crate::model::{Linear, Slots};
use crate::num::parallel;
use crate::task::pause;

/// Values of the result that a thread takes on at once.
const TASK_VALUES: usize = 1 << 16;

/// Adds each term to its column. A number counts from its training mean, whose term goes to `base`.
pub async fn add(
    linear: &Linear,
    frame: &Frame<'_>,
    layout: &Layout,
    base: &mut [f64],
    values: &mut [f64],
) {
    let (kinds, width) = (frame.kinds(), layout.width());
    let slots = Slots::new(kinds);
    let weights = |slot: usize| &linear.weights[slot * layout.scores..][..layout.scores];
    let is_value =
        |feature, slot| kinds[feature] == FeatureKind::Number && slot == slots.first(feature);
    for feature in (0..kinds.len()).filter(|&feature| kinds[feature] == FeatureKind::Number) {
        for (base, weight) in base.iter_mut().zip(weights(slots.first(feature))) {
            *base += weight * linear.means[feature];
        }
    }
    let add_row = |row: usize, values: &mut [f64]| {
        let mut add = |feature: usize, slot: usize, factor: f64| {
            let values = values[layout.column_of[feature]..].iter_mut().step_by(layout.columns);
            values.zip(weights(slot)).for_each(|(value, weight)| *value += factor * weight);
        };
        for (feature, &kind) in kinds.iter().enumerate() {
            linear.terms(&slots, (feature, kind), frame.value(feature, row), |slot, factor| {
                let centre = if is_value(feature, slot) { linear.means[feature] } else { 0.0 };
                add(feature, slot, factor - centre);
            });
        }
        let (indices, entries) = frame.sparse().map_or((&[][..], &[][..]), |rows| rows.row(row));
        for (&index, &entry) in indices.iter().zip(entries) {
            let feature = kinds.len() + index as usize;
            add(feature, slots.first(feature), entry.into());
        }
    };
    let task = (TASK_VALUES / width).clamp(1, 256);
    let slice = task * 2 * parallel::threads();
    for (values, start) in values.chunks_mut(slice * width).zip((0..).step_by(slice)) {
        parallel::for_chunks(values, task * width, |at, values| {
            let rows = values.chunks_mut(width).zip(start + at / width..);
            rows.for_each(|(values, row)| add_row(row, values));
        });
        pause().await;
    }
}
