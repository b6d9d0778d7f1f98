//! Where a number's bins end.

use std::mem::take;

use crate::error::Result;
use crate::num::{from_ordered_bits, memory, ordered_bits};

/// Collects a sample of one feature's values, and cuts it into bins of about equal count.
pub struct Cutter {
    /// The values that are neither zero nor missing.
    keys: Vec<u64>,
    zeros: u32,
    some_missing: bool,
    /// The distinct values in rising order, each with the number of values up to and including it.
    runs: Vec<(f64, u32)>,
}

impl Cutter {
    pub fn new(capacity: usize) -> Result<Self> {
        Ok(Self {
            keys: memory::with_capacity(capacity)?,
            zeros: 0,
            some_missing: false,
            runs: memory::with_capacity(capacity + 1)?,
        })
    }

    #[cfg_attr(for_size, optimize(speed), inline(never))]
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
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    pub fn cut(&mut self, zeros: u32, bins: usize, cuts: &mut Vec<f64>) -> bool {
        let zeros = zeros + take(&mut self.zeros);
        if zeros > 0 {
            self.keys.push(ordered_bits(0.0));
        }
        self.keys.sort_unstable();
        self.runs.clear();
        let mut total = 0;
        for run in self.keys.chunk_by(|a, b| a == b) {
            let value = from_ordered_bits(run[0]);
            total += if value == 0.0 { zeros } else { run.len() as u32 };
            self.runs.push((value, total));
        }
        let size = if self.runs.len() <= bins { 1 } else { self.smallest_size(total, bins) };
        cuts.extend(
            self.ends(size, bins).map(|end| midpoint(self.runs[end - 1].0, self.runs[end].0)),
        );
        self.keys.clear();
        take(&mut self.some_missing) && total > 0
    }

    /// The fewest values a bin for which `bins` bins are enough.
    fn smallest_size(&self, total: u32, bins: usize) -> u32 {
        let fits = |size: u32| self.ends(size, bins).nth(bins - 1).is_none();
        let (mut too_small, mut enough) = (1, total / bins as u32 + 2);
        while !fits(enough) {
            (too_small, enough) = (enough, enough.saturating_mul(2));
        }
        // Without frequent values the answer is near, so the first steps are short.
        let mut step = 2u32;
        while enough - too_small > 1 {
            let middle = too_small.midpoint(enough).max(enough.saturating_sub(step));
            step = step.saturating_mul(4);
            if fits(middle) { enough = middle } else { too_small = middle }
        }
        enough
    }

    /// The runs that start a new bin, when a bin closes at `size` values. Zero, and any value
    /// that could fill a bin, stand alone.
    fn ends(&self, size: u32, bins: usize) -> impl Iterator<Item = usize> {
        let runs = &self.runs[..];
        let zero = runs.partition_point(|run| run.0 < 0.0);
        let zero = runs.get(zero).filter(|run| run.0 == 0.0).map(|_| zero);
        // Only two bins cannot hold a zero between other values.
        let zero = zero.filter(|&zero| bins > 2 || zero == 0 || zero + 1 == runs.len());
        let next = move |&start: &usize| self.end(start, size, zero);
        std::iter::successors(next(&0), next)
    }

    /// Where a bin that starts at a run ends, unless it is the last.
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    fn end(&self, start: usize, size: u32, zero: Option<usize>) -> Option<usize> {
        let runs = &self.runs[..];
        let before = |run: usize| if run == 0 { 0 } else { runs[run - 1].1 };
        let reach = &runs[start..start + (size as usize).min(runs.len() - start)];
        let last = start + reach.partition_point(|run| run.1 - before(start) < size);
        let is_heavy = runs.get(last).is_some_and(|run| run.1 - before(last) >= size);
        let mut end = if is_heavy && last > start { last } else { last + 1 };
        if let Some(zero) = zero.filter(|zero| (start..end).contains(zero)) {
            end = zero.max(start + 1);
        }
        Some(end).filter(|&end| end < runs.len())
    }
}

/// A cut that `low` is at most, and `high` above.
fn midpoint(low: f64, high: f64) -> f64 {
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}
