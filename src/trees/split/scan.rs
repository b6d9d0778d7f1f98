//! The search of one leaf, which `thresholds` and `categories` carry out.

use super::criterion::{Criterion, NOISE};
use super::gain_bound::GainBound;
use crate::trees::monotone::ValueRange;
use crate::trees::sums::Sums;

/// It goes column by column. Every histogram that it reads holds running sums.
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    pub criterion: &'a Criterion,
    pub total: Sums,
    /// What monotone constraints above the leaf leave to its children, unless that is all values.
    range: Option<ValueRange>,
    /// The score of the leaf as it is.
    pub(super) unsplit: f64,
    /// For left sides that are running sums as they stand.
    pub bound: GainBound,
}

impl<'a> Scan<'a> {
    pub fn new(criterion: &'a Criterion, total: Sums, range: ValueRange) -> Self {
        let range = Some(range).filter(|&range| range != ValueRange::default());
        let unsplit = match range {
            Some(range) => criterion.within(range, &total, criterion.l2).1,
            None => criterion.score(&total, criterion.l2),
        };
        let bound = GainBound::new(criterion, total, Sums::ZERO, unsplit);
        Self { criterion, total, range, unsplit, bound }
    }

    /// The gain of splitting off these rows, if it is real and reaches `floor`. With a `sign` other
    /// than 0, the value of the rest less theirs must not have the opposite one.
    #[inline]
    pub fn gain(&self, left: Sums, l2: f64, floor: f64, sign: f64) -> Option<f64> {
        let score = if self.range.is_none() && sign == 0.0 {
            self.criterion.score(&left, l2) + self.criterion.score(&(self.total - left), l2)
        } else {
            self.constrained_score(left, l2, sign)?
        };
        Some(score - self.unsplit)
            .filter(|&gain| gain >= floor && gain > NOISE * self.unsplit.abs())
    }

    #[inline(never)]
    fn constrained_score(&self, left: Sums, l2: f64, sign: f64) -> Option<f64> {
        let range = self.range.unwrap_or_default();
        let [(left, of_left), (right, of_right)] =
            [left, self.total - left].map(|side| self.criterion.within(range, &side, l2));
        // Two leaves that are held at the same bound are as good as one.
        (left != right && sign * (right - left) >= 0.0).then_some(of_left + of_right)
    }

    /// Whether a side has at least half the rows.
    pub fn is_larger(&self, side: Sums) -> bool {
        self.criterion.grid.rows(&side) >= self.criterion.grid.rows(&(self.total - side))
    }
}
