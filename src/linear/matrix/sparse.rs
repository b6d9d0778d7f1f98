//! Passes over sparse rows. A vector over their columns ends with the intercept.

use std::ops::Range;

use wide::f64x2;

use super::kernels::{BLOCK, add_weighted_rows, sparse_add, sparse_dot, sum_rows};
use crate::error::Result;
use crate::num::vector::{add_scaled, add_scaled_inline};
use crate::num::{SparseMatrix, memory, parallel};
use crate::task::pause;

/// The most copies of a sum over rows that are made side by side.
const MOST_PARTS: usize = 8;
/// The most values in all those copies.
const MOST_COPIED: usize = 1 << 22;
/// What it costs to find a band's entries in a row, in entries.
const SEARCH_COST: usize = 32;
/// What a row costs beside its entries, in entries.
const ROW_COST: usize = 4;

/// Some rows and columns, and the sums that they add to.
pub struct Tile<'a> {
    matrix: &'a SparseMatrix,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// The sums of the `columns`.
    pub sums: &'a mut [f64],
    /// The intercept's sums, if they are this tile's to fill.
    pub intercept: &'a mut [f64],
}

impl<'a> Tile<'a> {
    /// A row's entries up to the tile's last column, and how many lie before its first.
    #[inline(always)]
    pub fn reach(&self, row: usize) -> (&'a [u32], &'a [f32], usize) {
        let (indices, values) = self.matrix.row(row);
        if self.columns.len() == self.matrix.columns {
            return (indices, values, 0);
        }
        let end = count_below(indices, self.columns.end);
        (&indices[..end], &values[..end], count_below(indices, self.columns.start))
    }

    /// A row's entries within the tile.
    #[inline(always)]
    fn entries(&self, row: usize) -> (&'a [u32], &'a [f32]) {
        let (indices, values, before) = self.reach(row);
        (&indices[before..], &values[before..])
    }
}

/// How many of the rising indices are below a column.
fn count_below(indices: &[u32], column: usize) -> usize {
    indices.partition_point(|&index| (index as usize) < column)
}

/// Cuts the first rows off `rows`: at least one, and about `entries` entries' worth.
fn take_rows(matrix: &SparseMatrix, rows: &mut Range<usize>, entries: usize) -> Range<usize> {
    let starts = &matrix.starts[rows.start..rows.end];
    let (mut low, mut high) = (starts.len().min(1), starts.len().min(entries.max(1)));
    while low < high {
        let middle = (low + high) / 2;
        let spent = (starts[middle] - starts[0]) as usize + middle * ROW_COST;
        if spent < entries { low = middle + 1 } else { high = middle }
    }
    rows.start += low;
    rows.start - low..rows.start
}

fn cost(matrix: &SparseMatrix) -> usize {
    matrix.indices.len() + ROW_COST * matrix.rows()
}

/// Whether waking other threads would cost more than a pass.
fn is_small(matrix: &SparseMatrix, work_per_entry: usize) -> bool {
    cost(matrix).saturating_mul(work_per_entry) < 4 * BLOCK
}

/// Writes each row's scores: X w + b.
pub async fn multiply(matrix: &SparseMatrix, weights: &[f64], scores: &mut [f64]) {
    let (rows, width) = (matrix.rows(), weights.len() / (matrix.columns + 1));
    let height = (BLOCK / width).div_ceil(cost(matrix) / rows);
    let height = if is_small(matrix, width) { rows } else { height };
    let blocks = parallel::ranges(0..rows, height).zip(scores.chunks_mut(height * width));
    parallel::paced(blocks, BLOCK, |(rows, out)| score_rows(matrix, rows, weights, width, out))
        .await;
}

fn score_rows(
    matrix: &SparseMatrix,
    rows: Range<usize>,
    weights: &[f64],
    width: usize,
    out: &mut [f64],
) {
    let intercept = &weights[weights.len() - width..];
    if let &[intercept] = weights {
        return out.fill(intercept);
    }
    for (row, scores) in rows.zip(out.chunks_exact_mut(width)) {
        let (indices, values) = matrix.row(row);
        if let [score] = scores {
            *score = intercept[0] + sparse_dot(indices, values, weights);
        } else {
            scores.copy_from_slice(intercept);
            add_weighted_rows(scores, indices, values, weights);
        }
    }
}

/// Writes each column's sum of its values times the rows' `factors`: X' r.
pub async fn multiply_transposed(
    matrix: &SparseMatrix,
    factors: &[f64],
    out: &mut [f64],
) -> Result<()> {
    let width = factors.len() / matrix.rows();
    accumulate(matrix, out, width, |tile| add_rows(tile, factors, width)).await
}

fn add_rows(tile: &mut Tile, factors: &[f64], width: usize) {
    let (first, factors) =
        (tile.columns.start, &factors[tile.rows.start * width..tile.rows.end * width]);
    sum_rows(factors, tile.intercept);
    if tile.columns.is_empty() {
        return;
    }
    for (row, factors) in tile.rows.clone().zip(factors.chunks_exact(width)) {
        let (indices, values) = tile.entries(row);
        if let &[factor] = factors {
            sparse_add(tile.sums, first, factor, indices, values);
            continue;
        }
        for (&index, &value) in indices.iter().zip(values) {
            let out = &mut tile.sums[(index as usize - first) * width..][..width];
            add_scaled_inline(out, value.into(), factors);
        }
    }
}

/// Writes each column's sums of `factors` times its values, then times their squares.
pub async fn moments(matrix: &SparseMatrix, factors: &[f64], out: &mut [f64]) -> Result<()> {
    let width = factors.len() / matrix.rows();
    accumulate(matrix, out, width, |tile| add_moments(tile, factors, width)).await
}

fn add_moments(tile: &mut Tile, factors: &[f64], width: usize) {
    let (first, factors) =
        (tile.columns.start, &factors[tile.rows.start * width..tile.rows.end * width]);
    for sums in tile.intercept.chunks_mut(width) {
        sum_rows(factors, sums);
    }
    for (row, factors) in tile.rows.clone().zip(factors.chunks_exact(width)) {
        let (indices, values) = tile.entries(row);
        let entries = indices.iter().zip(values);
        if let &[factor] = factors {
            let (sums, _) = tile.sums.as_chunks_mut::<2>();
            for (&index, &value) in entries {
                let (out, term) = (&mut sums[index as usize - first], factor * f64::from(value));
                let terms = f64x2::from_array([term, term * f64::from(value)]);
                *out = (f64x2::from_array(*out) + terms).to_array();
            }
            continue;
        }
        for (&index, &value) in entries {
            let (out, value) =
                (&mut tile.sums[(index as usize - first) * 2 * width..], f64::from(value));
            add_scaled_inline(&mut out[..width], value, factors);
            add_scaled_inline(&mut out[width..2 * width], value * value, factors);
        }
    }
}

/// Writes each column's sum of `factors` over the rows that have an entry in it.
pub async fn presence(matrix: &SparseMatrix, factors: &[f64], out: &mut [f64]) -> Result<()> {
    accumulate(matrix, out, 1, |tile| add_presence(tile, factors)).await
}

fn add_presence(tile: &mut Tile, factors: &[f64]) {
    let (first, factors) = (tile.columns.start, &factors[tile.rows.clone()]);
    sum_rows(factors, tile.intercept);
    for (row, factor) in tile.rows.clone().zip(factors) {
        for &index in tile.entries(row).0 {
            tile.sums[index as usize - first] += factor;
        }
    }
}

/// How many parts of the rows and bands of the columns share a sum of `length` values.
///
/// The parts are summed apart and added in order, so their number follows from the data alone.
/// Bands leave each sum's order as it is, and serve the threads that have no part.
fn tiling(matrix: &SparseMatrix, length: usize, work_per_entry: usize) -> (usize, usize) {
    if is_small(matrix, work_per_entry) {
        return (1, 1);
    }
    let work = cost(matrix).saturating_mul(work_per_entry);
    let copies = |share: usize| (work / share).min(MOST_COPIED) / length;
    // A second copy halves the time, so it may cost more than the later ones.
    let fewest = copies(2).clamp(1, 2);
    let parts = 1 << copies(16).clamp(fewest, MOST_PARTS).ilog2();
    // Each band searches every row for its entries, which only a long row repays.
    let worthwhile = (work / matrix.rows() / SEARCH_COST).min(matrix.columns).max(1);
    let threads = parallel::threads();
    (parts, if threads > parts { (2 * threads / parts).min(worthwhile) } else { 1 })
}

/// Sums over the rows into a vector over the columns. `add` must take a tile's rows in order.
pub async fn accumulate(
    matrix: &SparseMatrix,
    out: &mut [f64],
    work_per_entry: usize,
    add: impl Fn(&mut Tile) + Sync,
) -> Result<()> {
    let (columns, length) = (matrix.columns, out.len());
    let width = length / (columns + 1);
    let (parts, bands) = tiling(matrix, length, work_per_entry);

    let mut copies = memory::filled(0.0, parts - 1, length)?;
    out.fill(0.0);
    let share = |count: usize, index: usize, of: usize| {
        let edge = |index: usize| (count as u64 * index as u64 / of as u64) as usize;
        edge(index)..edge(index + 1)
    };
    let mut tiles = Vec::new();
    for (part, sums) in [&mut *out].into_iter().chain(copies.chunks_mut(length)).enumerate() {
        let (mut sums, mut intercept) = sums.split_at_mut(columns * width);
        for band in 0..bands {
            let (rows, columns) = (share(matrix.rows(), part, parts), share(columns, band, bands));
            let own = sums.split_off_mut(..columns.len() * width).unwrap_or_default();
            let intercept = std::mem::take(&mut intercept);
            tiles.push((rows, Tile { matrix, rows: 0..0, columns, sums: own, intercept }));
        }
    }
    // A thread stays with one tile, whose sums are then in its cache.
    for wave in tiles.chunks_mut(parallel::threads().max(bands)) {
        let quota = 32 * BLOCK / work_per_entry * bands.min(8);
        while wave.iter().any(|(rest, _)| !rest.is_empty()) {
            parallel::for_each(wave.iter_mut(), |(rest, tile)| {
                // In short calls, which leave the engine's baseline tier sooner.
                let mut rows = take_rows(matrix, rest, quota);
                while !rows.is_empty() {
                    tile.rows = take_rows(matrix, &mut rows, quota / 32);
                    add(tile);
                }
            });
            pause().await;
        }
    }
    if parts > 1 {
        parallel::for_chunks(out, 2048, |start, out| {
            for copy in copies.chunks(length) {
                add_scaled(out, 1.0, &copy[start..]);
            }
        });
    }
    Ok(())
}

#[cfg(all(test, feature = "threads"))]
mod tests {
    use super::*;
    use crate::task::finish;

    #[test]
    fn every_tiling_gives_the_plain_sums() {
        // Rows, entries in each, columns, and the parts and bands on three threads.
        let shapes = [(20_000, 10, 50_000, (2, 1)), (300, 1000, 200_000, (1, 6))];
        for (rows, entries, columns, expected) in shapes {
            let (mut matrix, step) = (SparseMatrix::new(columns), columns / entries);
            // Small whole numbers, whose sums are exact in any order.
            let factors: Vec<_> = (0..rows).map(|row| (row % 7) as f64 - 2.0).collect();
            let values: Vec<_> = (0..entries).map(|at| (1 + at % 5) as f32).collect();
            let mut plain = vec![0.0; columns + 1];
            for (row, factor) in factors.iter().enumerate() {
                let indices: Vec<_> =
                    (0..entries).map(|at| (at * step + row % step) as u32).collect();
                matrix.push_row(&indices, &values).unwrap();
                for (&index, &value) in indices.iter().zip(&values) {
                    plain[index as usize] += factor * f64::from(value);
                }
                plain[columns] += factor;
            }
            let mut sums = vec![f64::NAN; columns + 1];
            parallel::with_threads(3, || {
                assert_eq!(tiling(&matrix, sums.len(), 1), expected);
                finish(multiply_transposed(&matrix, &factors, &mut sums)).unwrap();
            });
            assert!(sums == plain, "{rows} rows");
        }
    }
}
