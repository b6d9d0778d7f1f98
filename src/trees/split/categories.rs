//! The best set of categories to split off. Being missing counts as one more category.
//!
//! The best of all sets is a prefix of the categories in order of G / H (Fisher 1958, "On grouping
//! for maximum homogeneity"). Against noise, the order is by G / (H + smoothing), and rare
//! categories stay out of it.

use super::info::{CategorySet, Cut, SplitInfo};
use super::scan::Scan;
use crate::num::ordered_bits;
use crate::trees::histogram::of_bin;
use crate::trees::sums::Sums;

impl Scan<'_> {
    /// The best set, if its gain reaches `floor`. `order` is scratch space.
    pub fn categories(
        &self,
        running: &[Sums],
        floor: f64,
        order: &mut Vec<u64>,
    ) -> Option<SplitInfo> {
        let (grid, rules) = (&self.criterion.grid, &self.criterion.categories);
        let has_missing = grid.rows(&running[0]) > 0;
        if running.len() - usize::from(!has_missing) <= rules.few {
            return self.one_against_the_rest(running, floor);
        }
        order.clear();
        for bin in 0..running.len() {
            let sums = of_bin(running, bin);
            if grid.rows(&sums) >= rules.category_rows.max(1) {
                let ratio = sums.gradient() / (grid.hessian(&sums) + rules.smoothing);
                // The bin takes the place of the ratio's last digits.
                order.push(ordered_bits(ratio) >> 16 << 16 | bin as u64);
            }
        }
        order.sort_unstable();
        let from_low = self.leading(running, order, floor);
        order.reverse();
        let floor = from_low.map_or(floor, |best| best.gain.next_up());
        self.leading(running, order, floor).or(from_low)
    }

    fn one_against_the_rest(&self, running: &[Sums], mut floor: f64) -> Option<SplitInfo> {
        let mut best = None;
        for bin in 0..running.len() {
            let (left, l2) = (of_bin(running, bin), self.criterion.l2);
            if let Some(gain) = self.gain_of(left, l2, floor) {
                let cut = self.cut(running, left, [bin].into_iter());
                (best, floor) = (Some(SplitInfo { gain, cut, left, l2 }), gain.next_up());
            }
        }
        best
    }

    /// The best split of the first few categories in `order` from the others.
    fn leading(&self, running: &[Sums], order: &[u64], mut floor: f64) -> Option<SplitInfo> {
        let (grid, rules) = (&self.criterion.grid, &self.criterion.categories);
        let l2 = self.criterion.l2 + rules.l2;
        let most = rules.most.min(CategorySet::MOST).min(order.len().div_ceil(2));
        let bins = order[..most].iter().map(|&key| usize::from(key as u16));
        let (mut left, mut rows_at_last_try, mut best) = (Sums::ZERO, 0, None);
        for (index, bin) in bins.clone().enumerate() {
            left += of_bin(running, bin);
            if grid.rows(&(self.total - left)) < rules.group_rows {
                break;
            }
            if grid.rows(&left) - rows_at_last_try < rules.group_rows
                || !self.criterion.allows(&left)
            {
                continue;
            }
            rows_at_last_try = grid.rows(&left);
            if let Some(gain) = self.gain_of(left, l2, floor) {
                (best, floor) = (Some((gain, index + 1, left)), gain.next_up());
            }
        }
        let (gain, count, left) = best?;
        Some(SplitInfo { gain, cut: self.cut(running, left, bins.take(count)), left, l2 })
    }

    /// Where the leaf has no missing values, they follow the larger side.
    fn cut(&self, running: &[Sums], left: Sums, bins: impl Iterator<Item = usize>) -> Cut {
        let takes_missing = self.criterion.grid.rows(&running[0]) == 0 && self.is_larger(left);
        Cut::Categories(CategorySet::new(bins.chain(takes_missing.then_some(0))))
    }

    /// The gain of a split in no order, if both its sides may be leaves.
    pub(super) fn gain_of(&self, left: Sums, l2: f64, floor: f64) -> Option<f64> {
        let is_allowed =
            self.criterion.allows(&left) && self.criterion.allows(&(self.total - left));
        is_allowed.then(|| self.gain(left, l2, floor, 0.0))?
    }
}
