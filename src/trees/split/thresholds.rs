//! The best threshold of a number.

use std::ops::Range;

use wide::f32x4;

use super::gain_bound::GainBound;
use super::info::{Cut, SplitInfo};
use super::scan::Scan;
use crate::trees::binning::DENSE_BINS;
use crate::trees::sums::Sums;

/// With at most this many bins, bounding them all is quicker than finding which are allowed.
const SHORT: usize = 24;

impl Scan<'_> {
    /// The most that any threshold can gain.
    #[inline(always)]
    pub fn most_gain(&self, running: &[Sums]) -> f64 {
        let (grid, missing, numbers) = (&self.criterion.grid, running[0], &running[1..]);
        if numbers.len() <= SHORT && grid.rows(&missing) == 0 {
            return self.bound.gain(self.bound.ratios(&numbers[..numbers.len() - 1], |_, _| {}));
        }
        let with_missing_left = self.most_allowed_gain(&self.bound, numbers, Sums::ZERO);
        if grid.rows(&missing) == 0 {
            return with_missing_left;
        }
        let bound = GainBound::new(self.criterion, self.total, missing, self.unsplit);
        with_missing_left.max(self.most_allowed_gain(&bound, numbers, missing))
    }

    #[inline(never)]
    fn most_allowed_gain(&self, bound: &GainBound, running: &[Sums], base: Sums) -> f64 {
        let allowed = self.allowed(running, base, |sums| self.criterion.has_rows(sums));
        bound.gain(bound.ratios(&running[allowed], |_, _| {}))
    }

    /// The best threshold, if its gain reaches `floor`. With a `draw`, that picks the threshold.
    /// `sign` is that of the number's monotone constraint, or 0.
    pub fn threshold(
        &self,
        running: &[Sums],
        mut floor: f64,
        draw: Option<u64>,
        sign: f64,
    ) -> Option<SplitInfo> {
        let (missing, numbers) = (running[0], &running[1..]);
        let has_missing = self.criterion.grid.rows(&missing) > 0;
        let mut best = None;
        for missing_left in [false, true].into_iter().take(1 + usize::from(has_missing)) {
            let base = if missing_left { Sums::ZERO } else { missing };
            let mut allowed = self.allowed(numbers, base, |sums| self.criterion.has_rows(sums));
            // Only leaves that are nearly pure lack curvature where they have rows enough.
            let has_sides = |at: usize| {
                let left = numbers[at] - base;
                self.criterion.allows(&left) & self.criterion.allows(&(self.total - left))
            };
            if !allowed.is_empty() && !(has_sides(allowed.start) & has_sides(allowed.end - 1)) {
                allowed = self.allowed(numbers, base, |sums| self.criterion.allows(sums));
            }
            if allowed.is_empty() {
                continue;
            }
            let found = match draw {
                Some(draw) => {
                    allowed.start += (((draw >> 32) * allowed.len() as u64) >> 32) as usize;
                    allowed.end = allowed.start + 1;
                    let left = numbers[allowed.start] - base;
                    self.gain(left, self.criterion.l2, floor, sign).map(|gain| (0, gain))
                }
                None => self.first_best(&numbers[allowed.clone()], base, floor, sign),
            };
            let Some((offset, gain)) = found else { continue };
            let (first, left) = (allowed.start + offset, numbers[allowed.start + offset] - base);
            // Rows that the leaf has not seen are best served by the middle of a gap.
            let is_level = |sums: &&Sums| **sums == numbers[first];
            let gap = numbers[first..allowed.end].iter().take_while(is_level).count();
            let last =
                1 + first + if first + gap == numbers.len() { gap - 1 } else { (gap - 1) / 2 };
            let missing_left = if has_missing { missing_left } else { self.is_larger(left) };
            let cut = Cut::Threshold { last: last as u8, missing_left };
            best = Some(SplitInfo { gain, cut, left, l2: self.criterion.l2 });
            floor = gain.next_up();
        }
        if sign != 0.0 && has_missing { self.missing_apart(running, floor).or(best) } else { best }
    }

    /// The split of the missing values from all numbers, which no constraint puts in order.
    fn missing_apart(&self, running: &[Sums], floor: f64) -> Option<SplitInfo> {
        let (left, l2) = (self.total - running[0], self.criterion.l2);
        let cut = Cut::Threshold { last: (running.len() - 1) as u8, missing_left: false };
        Some(SplitInfo { gain: self.gain_of(left, l2, floor)?, cut, left, l2 })
    }

    /// The thresholds that leave enough on both sides.
    #[inline(always)]
    fn allowed(
        &self,
        running: &[Sums],
        base: Sums,
        is_enough: impl Fn(&Sums) -> bool,
    ) -> Range<usize> {
        let all = self.total + base;
        let first = running.partition_point(|&sums| !is_enough(&(sums - base)));
        first..running.partition_point(|&sums| is_enough(&(all - sums))).max(first)
    }

    /// The first of the thresholds that gain most, and its gain, if that reaches `floor`.
    #[inline]
    fn first_best(
        &self,
        running: &[Sums],
        base: Sums,
        mut floor: f64,
        sign: f64,
    ) -> Option<(usize, f64)> {
        let bound = match self.criterion.grid.rows(&base) {
            0 => self.bound,
            _ => GainBound::new(self.criterion, self.total, base, self.unsplit),
        };
        let mut ratios = [f32x4::ZERO; DENSE_BINS / 4];
        let top = bound.ratios(running, |index, four| ratios[index % ratios.len()] = four);
        let reaching = |least: f32| {
            let fours = ratios[..running.len().div_ceil(4)].iter().enumerate();
            let fours = fours.filter(move |(_, four)| four.simd_ge(f32x4::splat(least)).any());
            fours.flat_map(|(index, _)| 4 * index..running.len().min(4 * index + 4))
        };
        let gain =
            |at: usize, floor: f64| self.gain(running[at] - base, self.criterion.l2, floor, sign);
        // The likeliest thresholds set a floor that rules out most others.
        floor = reaching(top).take(4).fold(floor, |floor, at| gain(at, floor).unwrap_or(floor));
        let mut best = None;
        for at in reaching(bound.ratio(floor)) {
            if let Some(gain) = gain(at, floor) {
                (best, floor) = (Some((at, gain)), gain.next_up());
            }
        }
        best
    }
}
