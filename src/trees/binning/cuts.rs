//! Where a number's bins end: at the quantiles of a sample, midway between two of its values.
//!
//! Sorting the sample is most of the work, so it is sorted digit by digit, as [`ordered_bits`].

use std::mem::{replace, swap, take};

use crate::error::Result;
use crate::num::{from_ordered_bits, is_rounding, memory, ordered_bits};

/// Collects a sample of one feature's values, and cuts it into bins of about equal count.
pub struct CutFinder {
    /// The values that are neither zero nor missing; later, the distinct ones in rising order.
    keys: Vec<u64>,
    /// For each distinct value, the number of values up to and including it.
    totals: Vec<u64>,
    zeros: u32,
    some_missing: bool,
}

impl CutFinder {
    pub fn new(capacity: usize) -> Result<Self> {
        let room = || memory::with_capacity(capacity + 1);
        Ok(Self { keys: room()?, totals: room()?, zeros: 0, some_missing: false })
    }

    pub fn add(&mut self, values: impl Iterator<Item = f64>) {
        for value in values {
            if value.is_nan() {
                self.some_missing = true;
            } else if value == 0.0 {
                self.zeros += 1;
            } else {
                self.keys.push(ordered_bits(value));
            }
        }
    }

    /// Writes the rising cuts between at most `bins` bins, for the values and `zeros` more zeros,
    /// and forgets them. Returns whether some values, but not all, are missing.
    pub fn cut(&mut self, zeros: u32, bins: usize, cuts: &mut Vec<f64>) -> bool {
        let zeros = zeros + take(&mut self.zeros);
        if zeros > 0 {
            self.keys.push(ordered_bits(0.0));
        }
        sort(&mut self.keys, &mut self.totals);
        self.totals.clear();
        let (mut total, mut first) = (0, 0);
        for at in 0..self.keys.len() {
            let key = self.keys[at];
            total += if key == ordered_bits(0.0) { zeros.into() } else { 1 };
            if !self.keys.get(at + 1).is_some_and(|&next| are_alike(self.keys[first], next)) {
                self.keys[self.totals.len()] = key;
                self.totals.push(total);
                first = at + 1;
            }
        }
        self.keys.truncate(self.totals.len());
        let size = if self.keys.len() <= bins { 1 } else { self.smallest_size(total, bins) };
        let value = |run: usize| from_ordered_bits(self.keys[run]);
        for end in self.ends(size, bins) {
            cuts.push(cut_between(value(end - 1), value(end)));
        }
        self.keys.clear();
        take(&mut self.some_missing) && total > 0
    }

    /// The fewest values a bin for which `bins` bins are enough.
    fn smallest_size(&self, total: u64, bins: usize) -> u64 {
        let fits = |size: u64| self.ends(size, bins).nth(bins - 1).is_none();
        let (mut too_small, mut enough) = (1, total / bins as u64 + 2);
        while !fits(enough) {
            (too_small, enough) = (enough, 2 * enough);
        }
        // Without frequent values the answer is near, so the first steps are short.
        let mut step = 2u64;
        while enough - too_small > 1 {
            let middle = too_small.midpoint(enough).max(enough.saturating_sub(step));
            step = step.saturating_mul(4);
            if fits(middle) { enough = middle } else { too_small = middle }
        }
        enough
    }

    /// The runs of equal values that start a new bin, when a bin closes at `size` values. Zero, and any value
    /// that could fill a bin, stand alone.
    fn ends(&self, size: u64, bins: usize) -> impl Iterator<Item = usize> {
        let zero = self.keys.binary_search(&ordered_bits(0.0)).ok();
        // Only two bins cannot hold a zero between other values.
        let zero = zero.filter(|&zero| bins > 2 || zero == 0 || zero + 1 == self.keys.len());
        let next = move |&start: &usize| self.end(start, size, zero);
        std::iter::successors(next(&0), next)
    }

    /// Where a bin that starts at a run ends, unless it is the last.
    fn end(&self, start: usize, size: u64, zero: Option<usize>) -> Option<usize> {
        let runs = &self.totals[..];
        let before = |run: usize| if run == 0 { 0 } else { runs[run - 1] };
        let reach = &runs[start..start + (size as usize).min(runs.len() - start)];
        let last = start + reach.partition_point(|total| total - before(start) < size);
        let is_heavy = runs.get(last).is_some_and(|total| total - before(last) >= size);
        let mut end = if is_heavy && last > start { last } else { last + 1 };
        if let Some(zero) = zero.filter(|zero| (start..end).contains(zero)) {
            end = zero.max(start + 1);
        }
        Some(end).filter(|&end| end < runs.len())
    }
}

/// Sorts many keys by their three leading digits, which leaves few for comparisons to put in order.
fn sort(keys: &mut Vec<u64>, spare: &mut Vec<u64>) {
    if keys.len() < 200 {
        return keys.sort_unstable();
    }
    spare.clone_from(keys);
    for digits in [3, 2, 1] {
        sort_by_digit(keys, u64::BITS - digits * DIGIT_BITS, spare);
        swap(keys, spare);
    }
    sort_ties(keys, u64::BITS - 3 * DIGIT_BITS);
}

const DIGIT_BITS: u32 = 11;

fn sort_by_digit(keys: &[u64], shift: u32, out: &mut [u64]) {
    let digit = |key: u64| (key >> shift) as usize % (1 << DIGIT_BITS);
    let (mut next, mut start) = ([0u32; 1 << DIGIT_BITS], 0);
    keys.iter().for_each(|&key| next[digit(key)] += 1);
    next.iter_mut().for_each(|next| start += replace(next, start));
    for &key in keys {
        out[next[digit(key)] as usize] = key;
        next[digit(key)] += 1;
    }
}

/// Finishes keys that are in order but for their `low` bits.
fn sort_ties(keys: &mut [u64], low: u32) {
    for at in 1..keys.len() {
        if keys[at - 1] > keys[at] {
            let high = keys[at] >> low;
            let start = keys.partition_point(|key| key >> low < high);
            let end = keys.partition_point(|key| key >> low <= high);
            keys[start..end].sort_unstable();
        }
    }
}

/// Whether two rising keys are of the same value, but for rounding. Whole numbers are exact.
#[inline]
fn are_alike(low: u64, high: u64) -> bool {
    /// Keys that lie further apart than this are never alike.
    const NEAR: u64 = 1 << 12;
    let is_exact = |value: f64| value.fract() == 0.0 && value.abs() < (1u64 << 53) as f64;
    let by_value = |[low, high]: [f64; 2]| {
        is_rounding(high - low, high.abs()) && !(is_exact(low) && is_exact(high))
    };
    low == high || high - low < NEAR && by_value([low, high].map(from_ordered_bits))
}

/// A cut that `low` is at most, and `high` above. It lies a hair above the middle, so that
/// rounding does not choose the side of a value that is just there, and if it can on a number in
/// single precision, which files and exports hold exactly.
fn cut_between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    let hair = (high - middle) / 1024.0;
    let single = f64::from(((middle + hair) as f32).next_up());
    let cut = if single - middle < 16.0 * hair { single } else { middle + hair };
    if (low..high).contains(&cut) { cut } else { low }
}

#[cfg(test)]
mod tests {
    use crate::num::mix;

    #[test]
    fn sorting_by_digits_equals_sorting_by_comparison() {
        for mask in [u64::MAX, 0xff00_0000_0000_00ff, 0xffff_ffff, 0x0000_0001_c000_0003] {
            let mut keys: Vec<u64> = (0..5000).map(|index| mix(1, index) & mask).collect();
            let mut expected = keys.clone();
            expected.sort_unstable();
            super::sort(&mut keys, &mut Vec::new());
            assert_eq!(keys, expected);
        }
    }
}
