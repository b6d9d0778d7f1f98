//! Where a number's bins end.

use crate::error::Result;
use crate::num::{from_ordered_bits, memory, ordered_bits};

/// Collects a sample of one feature's values, and cuts it into bins of about equal count.
pub struct Cutter {
    keys: Vec<u64>,
    /// The distinct values in rising order, each with the number of values up to and including it.
    runs: Vec<(f64, u32)>,
}

impl Cutter {
    pub fn new(capacity: usize) -> Result<Self> {
        Ok(Self {
            keys: memory::with_capacity(capacity)?,
            runs: memory::with_capacity(capacity + 1)?,
        })
    }

    /// Writes the rising cuts between at most `bins` bins, for the values and `zeros` more zeros.
    /// Returns whether some values, but not all, are missing.
    pub fn cut(
        &mut self,
        values: &mut dyn Iterator<Item = f64>,
        mut zeros: u32,
        bins: usize,
        cuts: &mut Vec<f64>,
    ) -> bool {
        let mut missing = false;
        self.keys.clear();
        for value in values {
            if value.is_nan() {
                missing = true;
            } else if value == 0.0 {
                zeros += 1;
            } else {
                self.keys.push(ordered_bits(value));
            }
        }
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
        missing && total > 0
    }

    /// The fewest values a bin for which `bins` bins are enough.
    fn smallest_size(&self, total: u32, bins: usize) -> u32 {
        let fits = |size: u32| self.ends(size, bins).nth(bins - 1).is_none();
        let (mut too_small, mut enough) = (1, total / bins as u32 + 2);
        while !fits(enough) {
            (too_small, enough) = (enough, enough.saturating_mul(2));
        }
        while enough - too_small > 1 {
            let middle = too_small.midpoint(enough);
            if fits(middle) { enough = middle } else { too_small = middle }
        }
        enough
    }

    /// The runs that start a new bin, when a bin closes at `size` values. Zero, and any value
    /// that could fill a bin, stand alone.
    fn ends(&self, size: u32, bins: usize) -> impl Iterator<Item = usize> {
        let runs = &self.runs[..];
        let before = move |run: usize| if run == 0 { 0 } else { runs[run - 1].1 };
        let zero = runs.partition_point(|run| run.0 < 0.0);
        let zero = runs.get(zero).filter(|run| run.0 == 0.0).map(|_| zero);
        // Only two bins cannot hold a zero between other values.
        let zero = zero.filter(|&zero| bins > 2 || zero == 0 || zero + 1 == runs.len());
        let next = move |&start: &usize| {
            let reach = &runs[start..start + (size as usize).min(runs.len() - start)];
            let last = start + reach.partition_point(|run| run.1 - before(start) < size);
            let is_heavy = runs.get(last).is_some_and(|run| run.1 - before(last) >= size);
            let mut end = if is_heavy && last > start { last } else { last + 1 };
            if let Some(zero) = zero.filter(|zero| (start..end).contains(zero)) {
                end = zero.max(start + 1);
            }
            Some(end).filter(|&end| end < runs.len())
        };
        std::iter::successors(next(&0), next)
    }
}

/// A cut that `low` is at most, and `high` above.
fn midpoint(low: f64, high: f64) -> f64 {
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}
