//! A linear model, in the file's units.

use super::{Evidence, Weights};
use crate::features::{FeatureKind, Frame};
use crate::num::parallel;

/// The rows that are scored together.
const BLOCK: usize = 128;

/// Where each feature's weights lie.
///
/// A number has a slot for its value and a category one for each level; after those, each has one
/// for being missing. Then comes a slot for each sparse feature.
#[derive(Clone, Debug)]
pub struct Slots {
    /// Each dense feature's first slot, and then the first sparse one.
    starts: Vec<usize>,
}

impl Slots {
    pub fn new(kinds: &[FeatureKind]) -> Self {
        let mut starts = vec![0];
        for (feature, kind) in kinds.iter().enumerate() {
            let values = match *kind {
                FeatureKind::Number => 1,
                FeatureKind::Category { levels } | FeatureKind::Cycle { levels } => levels,
            };
            starts.push(starts[feature] + values + 1);
        }
        Self { starts }
    }

    /// The first slot of a feature, dense or sparse. One past the last feature gives their number.
    pub fn first(&self, feature: usize) -> usize {
        let dense = feature.min(self.starts.len() - 1);
        self.starts[dense] + (feature - dense)
    }

    /// The slot for a dense feature being missing.
    pub fn missing(&self, feature: usize) -> usize {
        self.starts[feature + 1] - 1
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    /// For each dense feature, what stands in for a missing number; 0 for categories.
    pub means: Vec<f64>,
    /// For each dense feature, the finite range that a number is clamped to before it is weighted.
    /// Empty when no number is.
    pub limits: Vec<[f64; 2]>,
    pub weights: Weights,
    /// What `init` goes on from. A model of format 1 has none, and the predictor does not read it.
    pub evidence: Option<Evidence>,
}

impl Linear {
    /// A term without limits, from slot-major weights.
    pub fn dense(means: Vec<f64>, weights: Vec<f64>) -> Self {
        Self { means, limits: Vec::new(), weights: Weights::Dense(weights), evidence: None }
    }

    /// Calls `visit` with the slot and the factor of each weight that a dense value brings in.
    #[inline]
    pub fn for_each_slot(
        &self,
        slots: &Slots,
        (feature, kind): (usize, FeatureKind),
        value: f64,
        mut visit: impl FnMut(usize, f64),
    ) {
        match (kind, value.is_nan()) {
            (FeatureKind::Number, false) => {
                let limits = self.limits.get(feature);
                visit(
                    slots.first(feature),
                    limits.map_or(value, |&[low, high]| value.clamp(low, high)),
                );
            }
            (FeatureKind::Number, true) => {
                visit(slots.first(feature), self.means[feature]);
                visit(slots.missing(feature), 1.0);
            }
            (_, false) => visit(slots.first(feature) + value as usize, 1.0),
            (_, true) => visit(slots.missing(feature), 1.0),
        }
    }

    /// Adds the weighted features to the scores of the rows from `start` on, which are `width` a row.
    pub async fn add_to(&self, frame: &Frame<'_>, start: usize, scores: &mut [f64], width: usize) {
        let slots = Slots::new(frame.kinds());
        let entries = frame.sparse().map_or(0, |sparse| sparse.values.len() / frame.rows().max(1));
        let cost =
            BLOCK.saturating_mul(frame.kinds().len() + entries + 1).saturating_mul(width + 1);
        let blocks = scores.chunks_mut(BLOCK * width).enumerate();
        let add = |(index, scores)| {
            self.add_to_block((frame, &slots), start + index * BLOCK, scores, width)
        };
        parallel::paced(blocks, cost, add).await;
    }

    fn add_to_block(
        &self,
        (frame, slots): (&Frame, &Slots),
        start: usize,
        scores: &mut [f64],
        width: usize,
    ) {
        let mut values = [0.0; BLOCK];
        let values = &mut values[..scores.len() / width];
        for feature in frame.kinds().iter().copied().enumerate() {
            frame.fill(feature.0, start, values);
            for (scores, &value) in scores.chunks_mut(width).zip(&*values) {
                let add = |slot, factor| self.weights.add_to(scores, slot, factor);
                self.for_each_slot(slots, feature, value, add);
            }
        }
        let Some(sparse) = frame.sparse() else { return };
        let first_sparse = slots.first(frame.kinds().len());
        for (scores, row) in scores.chunks_mut(width).zip(start..) {
            let (indices, values) = sparse.row(row);
            for (&index, &value) in indices.iter().zip(values) {
                self.weights.add_to(scores, first_sparse + index as usize, value.into());
            }
        }
    }
}
