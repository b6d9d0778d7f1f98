//! The matrix that the solvers see, and its two products.
//!
//! Vectors over columns have a line for each dense column, then each sparse one, then the
//! intercept. Vectors over rows have a line for each row. A line has `width` entries, one a score.

use std::borrow::Cow;
use std::ops::Range;

use wide::f64x2;

use super::blocks::{self, BLOCK, SLICE};
use super::kernels::add_scaled;
use super::row::Row;
use crate::error::Result;
use crate::num::{SparseMatrix, memory, parallel};
use crate::task::pause;

/// The most copies of a sum over rows that are made side by side.
const MOST_PARTS: usize = 8;

#[derive(Clone, Debug)]
pub struct Design<'a> {
    /// The number of dense columns.
    pub numbers: usize,
    /// Row-major.
    pub dense: Vec<f64>,
    /// Has every row, even without columns.
    pub sparse: Cow<'a, SparseMatrix>,
    /// Without one, its line stays zero.
    pub intercept: bool,
}

impl<'a> Design<'a> {
    /// Sparse rows as they are, with an intercept.
    pub fn of_sparse(matrix: &'a SparseMatrix) -> Self {
        Self { numbers: 0, dense: Vec::new(), sparse: Cow::Borrowed(matrix), intercept: true }
    }

    pub fn rows(&self) -> usize {
        self.sparse.rows()
    }

    /// The number of columns, which is also the intercept's line.
    pub fn columns(&self) -> usize {
        self.numbers + self.sparse.columns
    }

    pub fn entries(&self) -> usize {
        self.dense.len() + self.sparse.indices.len()
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        let (indices, values) = self.sparse.row(row);
        let dense = &self.dense[row * self.numbers..][..self.numbers];
        Row { dense, indices, values, first_dense: 0, first_sparse: self.numbers }
    }

    #[inline(always)]
    pub fn row_within(&self, row: usize, columns: &Range<usize>) -> Row<'_> {
        let whole = self.row(row);
        if columns.len() == self.columns() {
            return whole;
        }
        let find = |column: usize| {
            whole.indices.partition_point(|&index| self.numbers + (index as usize) < column)
        };
        let entries = find(columns.start)..find(columns.end);
        let first_dense = columns.start.min(self.numbers);
        Row {
            dense: &whole.dense[first_dense..columns.end.min(self.numbers)],
            indices: &whole.indices[entries.clone()],
            values: &whole.values[entries],
            first_dense,
            ..whole
        }
    }

    /// Cuts the first rows off `rows`: at least one, and about `entries` entries' worth.
    pub fn take_rows(&self, rows: &mut Range<usize>, entries: usize) -> Range<usize> {
        let starts = &self.sparse.starts[rows.start..rows.end];
        let (mut low, mut high) = (starts.len().min(1), starts.len().min(entries.max(1)));
        while low < high {
            let middle = (low + high) / 2;
            let spent = (starts[middle] - starts[0]) as usize + middle * (self.numbers + 4);
            if spent < entries { low = middle + 1 } else { high = middle }
        }
        rows.start += low;
        rows.start - low..rows.start
    }

    /// Calls `work` with each row's index and its line of `out`.
    pub async fn for_rows(
        &self,
        mut out: &mut [f64],
        width: usize,
        work: &(dyn Fn(usize, &mut [f64]) + Sync),
    ) {
        let mut rest = 0..self.rows();
        let pieces = std::iter::from_fn(|| {
            let rows = self.take_rows(&mut rest, BLOCK / width);
            Some((rows.clone(), out.split_off_mut(..rows.len() * width)?))
                .filter(|_| !rows.is_empty())
        });
        let most = if self.is_small(width) { 1 } else { usize::MAX };
        let mut pieces = pieces.peekable();
        while pieces.peek().is_some() {
            blocks::each(pieces.by_ref().take(most), |(rows, out)| {
                rows.zip(out.chunks_mut(width)).for_each(|(row, out)| work(row, out));
            })
            .await;
        }
    }

    /// Whether waking other threads would cost more than a pass.
    fn is_small(&self, width: usize) -> bool {
        (self.entries() + 4 * self.rows()).saturating_mul(width) < 4 * BLOCK
    }

    /// Writes each row's scores: X w + b.
    pub async fn multiply(&self, weights: &[f64], scores: &mut [f64]) {
        let width = weights.len() / (self.columns() + 1);
        self.for_rows(scores, width, &|row, scores| self.row(row).score(weights, scores)).await;
    }

    /// Writes each column's sum of its values times `factors`: X' r.
    pub async fn transposed(&self, factors: &[f64], out: &mut [f64]) -> Result<()> {
        let width = factors.len() / self.rows();
        self.accumulate(out, width, &|rows, columns, out, intercept| {
            for row in rows {
                let factors = &factors[row * width..][..width];
                self.row_within(row, columns).add_to(out, columns.start, factors);
                add_scaled(intercept, 1.0, factors);
            }
        })
        .await
    }

    /// Sums over the rows into a vector over columns. `add` gets some rows, some columns, those
    /// columns' lines, and the intercept's line if it is this call's to fill.
    ///
    /// Fixed parts of the rows are summed apart, and added in order. Where there are too few parts
    /// for the threads, the columns are shared out too, which leaves each sum's order as it is.
    pub async fn accumulate(
        &self,
        out: &mut [f64],
        work_per_entry: usize,
        add: &Accumulator<'_>,
    ) -> Result<()> {
        let (columns, length) = (self.columns(), out.len());
        let width = length / (columns + 1);
        let small = self.is_small(work_per_entry);
        let affordable = (self.entries() / 16).saturating_mul(work_per_entry).min(1 << 22) / length;
        let affordable = affordable.clamp(1, MOST_PARTS);
        let parts = if small { 1 } else { 1 << affordable.ilog2() };
        let threads = if small { 1 } else { parallel::threads() };
        let bands = if threads > parts { (2 * threads / parts).min(columns.max(1)) } else { 1 };

        let mut copies = blocks::written((parts - 1, length), 1, |_, _| {}).await?;
        out.fill(0.0);
        let edge = |count: usize, index: usize, of: usize| {
            (count as u64 * index as u64 / of as u64) as usize
        };
        let mut tiles = Vec::new();
        for (part, sums) in [&mut *out].into_iter().chain(copies.chunks_mut(length)).enumerate() {
            let rows = edge(self.rows(), part, parts)..edge(self.rows(), part + 1, parts);
            let (mut sums, mut intercept) = sums.split_at_mut(columns * width);
            for band in 0..bands {
                let columns = edge(columns, band, bands)..edge(columns, band + 1, bands);
                let lines = sums.split_off_mut(..columns.len() * width).unwrap_or_default();
                tiles.push((rows.clone(), columns, lines, std::mem::take(&mut intercept)));
            }
        }
        // A thread stays with one tile, whose sums are then in its cache.
        for wave in tiles.chunks_mut(threads.max(bands)) {
            let quota = SLICE / work_per_entry * bands.min(8);
            while wave.iter().any(|(rows, ..)| !rows.is_empty()) {
                parallel::for_each(wave.iter_mut(), |(rows, columns, lines, intercept)| {
                    add(self.take_rows(rows, quota), columns, lines, intercept);
                });
                pause().await;
            }
        }
        if parts > 1 {
            blocks::each(out.chunks_mut(2048).enumerate(), |(block, out)| {
                copies.chunks(length).for_each(|copy| add_scaled(out, 1.0, &copy[block * 2048..]));
            })
            .await;
        }
        if !self.intercept {
            out[columns * width..].fill(0.0);
        }
        Ok(())
    }

    /// For each column, the sums of `factors` times its values, then times their squares.
    pub async fn moments(&self, factors: &[f64], out: &mut [f64]) -> Result<()> {
        let width = factors.len() / self.rows();
        self.accumulate(out, width, &|rows, columns, out, intercept| {
            for row in rows {
                let factors = &factors[row * width..][..width];
                let entries = self.row_within(row, columns);
                if let &[factor] = factors {
                    let (lines, _) = out.as_chunks_mut::<2>();
                    let first = columns.start;
                    entries.for_each(|column, value| {
                        let (line, term) = (&mut lines[column - first], factor * value);
                        let terms = f64x2::from_array([term, term * value]);
                        *line = (f64x2::from_array(*line) + terms).to_array();
                    });
                } else {
                    entries.for_each(|column, value| {
                        let line = &mut out[(column - columns.start) * 2 * width..];
                        add_scaled(&mut line[..width], value, factors);
                        add_scaled(&mut line[width..2 * width], value * value, factors);
                    });
                }
                intercept.chunks_mut(width).for_each(|sums| add_scaled(sums, 1.0, factors));
            }
        })
        .await
    }

    /// For each column, the sum of `factors` over the rows that have an entry in it.
    pub async fn presence(&self, factors: &[f64]) -> Result<Vec<f64>> {
        let mut sums = memory::filled(0.0, self.columns() + 1, 1)?;
        self.accumulate(&mut sums, 1, &|rows, columns, out, intercept| {
            for row in rows {
                let entries = self.row_within(row, columns);
                entries.for_each(|column, _| out[column - columns.start] += factors[row]);
                add_scaled(intercept, 1.0, &factors[row..]);
            }
        })
        .await?;
        Ok(sums)
    }
}

type Accumulator<'a> = dyn Fn(Range<usize>, &Range<usize>, &mut [f64], &mut [f64]) + Sync + 'a;
