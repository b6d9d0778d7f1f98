//! The search of one leaf, which `thresholds` and `categories` carry out.

use super::criterion::{Criterion, NOISE};
use super::gain_bound::GainBound;
use crate::trees::sums::Sums;

/// It goes column by column. Every histogram that it reads holds running sums.
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    pub criterion: &'a Criterion,
    pub total: Sums,
    /// The score of the leaf as it is.
    unsplit: f64,
    /// For left sides that are running sums as they stand.
    pub bound: GainBound,
}

impl<'a> Scan<'a> {
    pub fn new(criterion: &'a Criterion, total: Sums) -> Self {
        let unsplit = criterion.score(&total, criterion.l2);
        Self { criterion, total, unsplit, bound: GainBound::new(criterion, total, Sums::ZERO) }
    }

    /// The gain of splitting off these rows, if it is real and reaches `floor`.
    #[inline]
    pub fn gain(&self, left: Sums, l2: f64, floor: f64) -> Option<f64> {
        let score =
            self.criterion.score(&left, l2) + self.criterion.score(&(self.total - left), l2);
        Some(score - self.unsplit).filter(|&gain| gain >= floor && gain > NOISE * self.unsplit)
    }

    /// Whether a side has at least half the rows.
    pub fn is_larger(&self, side: Sums) -> bool {
        self.criterion.grid.rows(&side) >= self.criterion.grid.rows(&(self.total - side))
    }
}
