//! Entry-by-entry operations on long vectors, on all threads.
//!
//! The `_2d` forms take a row-major matrix, and give their closure the row and the flat index.

use crate::num::parallel::{self, Summand};

/// The entries that one thread takes at a time.
const BLOCK: usize = 1 << 13;

/// Replaces each entry with `value(index, entry)`.
pub fn update(out: &mut [f64], value: impl Fn(usize, f64) -> f64 + Sync) {
    parallel::for_chunks(out, BLOCK, |start, block| {
        (start..).zip(block).for_each(|(at, out)| *out = value(at, *out));
    });
}

/// Replaces each entry with `value(row, index, entry)`.
pub fn update_2d(out: &mut [f64], width: usize, value: impl Fn(usize, usize, f64) -> f64 + Sync) {
    if width == 1 {
        return update(out, |at, old| value(at, at, old));
    }
    for_each_row(out, width, |row, out| {
        (row * width..).zip(out).for_each(|(at, out)| *out = value(row, at, *out));
    });
}

/// Calls `work` with the index and the entries of each row.
pub fn for_each_row(out: &mut [f64], width: usize, work: impl Fn(usize, &mut [f64]) + Sync) {
    parallel::for_chunks(out, BLOCK.div_ceil(width) * width, |start, block| {
        (start / width..).zip(block.chunks_exact_mut(width)).for_each(|(row, out)| work(row, out));
    });
}

/// Adds up `terms(index)` over `0..count`.
pub fn sum<const N: usize>(count: usize, terms: impl Fn(usize) -> [f64; N] + Sync) -> [f64; N] {
    parallel::sum(count, BLOCK, |block| block.fold([0.0; N], |sums, at| sums.plus(terms(at))))
}

/// Adds up `terms(row, index)` over all entries.
pub fn sum_2d<const N: usize>(
    rows: usize,
    width: usize,
    terms: impl Fn(usize, usize) -> [f64; N] + Sync,
) -> [f64; N] {
    if width == 1 {
        return sum(rows, |at| terms(at, at));
    }
    parallel::sum(rows, BLOCK.div_ceil(width), |block| {
        block.fold([0.0; N], |sums, row| {
            (row * width..(row + 1) * width).fold(sums, |sums, at| sums.plus(terms(row, at)))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_met_once_with_its_row_and_index() {
        for (rows, width) in [(0, 1), (5, 3), (2 * BLOCK, 1), (20_001, 7), (3, 2 * BLOCK)] {
            let mut entries = vec![1.0; rows * width];
            update_2d(&mut entries, width, |row, at, old| old + (row + at) as f64);
            let plain = || (0..rows * width).map(|at| (1 + at / width + at) as f64);
            assert!(plain().eq(entries.iter().copied()));
            let sums = sum_2d(rows, width, |row, at| [1.0, (row + at) as f64]);
            assert_eq!(sums[0] + sums[1], plain().sum::<f64>());
        }
    }
}
