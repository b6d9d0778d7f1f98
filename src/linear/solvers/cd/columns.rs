//! The design by columns, and the two passes over one column that a coordinate update needs.

use std::ops::Range;

use wide::f64x2;

use crate::linear::matrix::{Dense, DenseColumn};
use crate::num::{Transposed, parallel};

/// A long column is summed in pieces of this length, on all threads.
const PIECE: usize = 4096;

/// A row's gradient and Hessian, side by side.
pub type GradientPair = f64x2;

/// A sparse entry's row and value.
pub type Entry = (u32, f32);

/// The dense columns, and then the sparse ones.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub dense: &'a Dense<'a>,
    pub sparse: &'a Transposed<Entry>,
}

impl<'a> Columns<'a> {
    /// A column's rows and values, unless it is dense.
    #[inline(always)]
    fn entries(self, column: usize) -> Option<&'a [Entry]> {
        Some(self.sparse.column(column.checked_sub(self.dense.columns())?))
    }

    #[inline(always)]
    pub fn len(self, column: usize) -> usize {
        self.entries(column).map_or(self.dense.rows(), <[Entry]>::len)
    }

    /// The row and the value of one of a column's entries.
    pub fn entry(self, column: usize, at: usize) -> (usize, f64) {
        match self.entries(column) {
            Some(entries) => (entries[at].0 as usize, entries[at].1.into()),
            None => (at, self.dense.value(at, column)),
        }
    }

    /// Adds a column times `factor` to the rows' `scores`.
    pub fn add_to(self, column: usize, factor: f64, scores: &mut [f64]) {
        let Some(entries) = self.entries(column) else {
            return self.dense.strip(&[column], 0).add_to(scores, [factor, 0.0, 0.0, 0.0]);
        };
        for &(row, value) in entries {
            scores[row as usize] += factor * f64::from(value);
        }
    }

    /// The sums of x g, x h and x² h over a column.
    #[inline(always)]
    pub fn sums(self, column: usize, pairs: &[GradientPair]) -> [f64; 3] {
        match self.len(column) {
            length if length <= 2 * PIECE => self.sums_of_piece(column, 0..length, pairs),
            length => {
                parallel::sum(length, PIECE, |piece| self.sums_of_piece(column, piece, pairs))
            }
        }
    }

    fn sums_of_piece(self, column: usize, piece: Range<usize>, pairs: &[GradientPair]) -> [f64; 3] {
        if let Some(entries) = self.entries(column) {
            let entries = entries[piece].iter();
            return sum_entries(entries.map(|&(row, value)| (value.into(), pairs[row as usize])));
        }
        let pairs = pairs[piece.clone()].iter().copied();
        match self.dense.column(column) {
            DenseColumn::Copy(values) => sum_entries(values[piece].iter().copied().zip(pairs)),
            DenseColumn::InPlace(column) => sum_entries(
                column.values[piece].iter().map(|&value| column.encode(value)).zip(pairs),
            ),
        }
    }

    /// Follows a change in a column's weight: g += h x `change`.
    #[inline(always)]
    pub fn shift(self, column: usize, change: f64, pairs: &mut [GradientPair]) {
        match self.len(column) {
            length if length <= 2 * PIECE => {
                self.shift_piece(column, 0..length, change, (0, pairs))
            }
            length => self.shift_on_threads(column, length, change, pairs),
        }
    }

    fn shift_on_threads(
        self,
        column: usize,
        length: usize,
        change: f64,
        mut pairs: &mut [GradientPair],
    ) {
        let pieces = parallel::ranges(0..length, PIECE).map(|piece| {
            let end = self.entry(column, piece.end - 1).0 + 1;
            let first_row = self.dense.rows() - pairs.len();
            (piece, (first_row, pairs.split_off_mut(..end - first_row).unwrap_or_default()))
        });
        parallel::for_each(pieces, |(piece, pairs)| self.shift_piece(column, piece, change, pairs));
    }

    fn shift_piece(
        self,
        column: usize,
        piece: Range<usize>,
        change: f64,
        (first_row, pairs): (usize, &mut [GradientPair]),
    ) {
        let follow = |pair: &mut GradientPair, value: f64| {
            let [gradient, hessian] = pair.as_mut_array();
            *gradient += *hessian * (value * change);
        };
        if let Some(entries) = self.entries(column) {
            for &(row, value) in &entries[piece] {
                follow(&mut pairs[row as usize - first_row], value.into());
            }
            return;
        }
        match self.dense.column(column) {
            DenseColumn::Copy(values) => {
                for (pair, &value) in pairs.iter_mut().zip(&values[piece]) {
                    follow(pair, value);
                }
            }
            DenseColumn::InPlace(column) => {
                for (pair, &value) in pairs.iter_mut().zip(&column.values[piece]) {
                    follow(pair, column.encode(value));
                }
            }
        }
    }
}

#[inline(always)]
fn sum_entries(mut entries: impl Iterator<Item = (f64, GradientPair)>) -> [f64; 3] {
    // Two sets of sums, so that one addition need not wait for the last.
    let (mut sums, mut squares) = ([f64x2::ZERO; 2], [f64x2::ZERO; 2]);
    'entries: loop {
        for lane in 0..2 {
            let Some((value, pair)) = entries.next() else { break 'entries };
            sums[lane] += pair * value;
            squares[lane] += pair * value * value;
        }
    }
    let [slope, sum] = (sums[0] + sums[1]).to_array();
    [slope, sum, (squares[0] + squares[1]).to_array()[1]]
}
