//! Each column's part in a linear model's score.

use super::Layout;
use crate::features::{FeatureKind, Frame};
use crate::model::{Linear, Slots};
use crate::num::parallel;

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
    for feature in (0..kinds.len()).filter(|&feature| kinds[feature] == FeatureKind::Number) {
        linear.weights.add_to(base, slots.first(feature), linear.means[feature]);
    }
    let add_row = |row: usize, values: &mut [f64]| {
        let mut add = |feature: usize, slot: usize, factor: f64| {
            linear.weights.for_each(slot, layout.scores, |score, weight| {
                values[score * layout.columns + layout.column_of[feature]] += factor * weight;
            });
        };
        for_each_dense_term(linear, &slots, (frame, row), &mut add);
        let (indices, entries) = frame.sparse().map_or((&[][..], &[][..]), |rows| rows.row(row));
        for (&index, &entry) in indices.iter().zip(entries) {
            let feature = kinds.len() + index as usize;
            add(feature, slots.first(feature), entry.into());
        }
    };
    let task = (TASK_VALUES / width).clamp(1, 256);
    let entries = frame.sparse().map_or(0, |sparse| sparse.values.len() / frame.rows().max(1));
    let cost = task * (kinds.len() + entries + 1) * (layout.scores + 10);
    let tasks = values.chunks_mut(task * width).enumerate();
    parallel::paced(tasks, cost, |(index, values)| {
        values.chunks_mut(width).zip(index * task..).for_each(|(values, row)| add_row(row, values));
    })
    .await;
}

/// Calls `visit` with the feature, the slot and the factor of each term of a row's dense features.
pub fn for_each_dense_term(
    linear: &Linear,
    slots: &Slots,
    (frame, row): (&Frame, usize),
    visit: &mut dyn FnMut(usize, usize, f64),
) {
    for (feature, &kind) in frame.kinds().iter().enumerate() {
        linear.for_each_slot(slots, (feature, kind), frame.value(feature, row), |slot, factor| {
            let is_value = kind == FeatureKind::Number && slot == slots.first(feature);
            visit(feature, slot, factor - if is_value { linear.means[feature] } else { 0.0 });
        });
    }
}
