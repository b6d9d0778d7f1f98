//! The design by columns, and the two passes over one column that a coordinate update needs.

use std::ops::Range;

use wide::f64x2;

use crate::error::Result;
use crate::linear::blocks::{self, BLOCK, Outputs, SLICE};
use crate::linear::dense::{Dense, Held};
use crate::linear::sparse::{self, count_below, take_rows};
use crate::num::{SparseMatrix, memory, parallel};
use crate::task::{finish, pause};

/// A long column is summed in pieces of this length, on all threads.
const PIECE: usize = 4096;

/// A row's first and second derivative, side by side.
pub type RowState = f64x2;

/// A sparse entry's row and value.
type Entry = (u32, f32);

/// A sparse matrix in the order of its columns.
pub struct Transposed {
    /// Where each column's entries start, and after the last, where they end.
    starts: Vec<usize>,
    entries: Vec<Entry>,
}

/// Some neighbouring columns, which one thread fills from every row.
struct Band<'a> {
    first: usize,
    /// Where each column's next entry goes.
    cursors: Vec<usize>,
    entries: &'a mut [Entry],
}

impl Transposed {
    pub async fn new(matrix: &SparseMatrix) -> Result<Self> {
        let (count, threads) = (matrix.indices.len(), parallel::threads());
        let mut lengths = memory::filled(0.0, matrix.columns + 1, 1)?;
        sparse::presence(matrix, &memory::filled(1.0, matrix.rows(), 1)?, &mut lengths).await?;
        let mut starts = memory::filled(0, matrix.columns + 1, 1)?;
        for column in 0..matrix.columns {
            starts[column + 1] = starts[column] + lengths[column] as usize;
        }
        let mut entries = blocks::written((count, 1), BLOCK / 2, &|_, _| {}).await?;
        let (mut bands, mut free, mut first) = (Vec::new(), &mut entries[..], 0);
        for band in 1..=threads {
            let end = starts.partition_point(|&start| start < count.div_ceil(threads) * band);
            let end = end.min(matrix.columns);
            let cursors = memory::collect(starts[first..end].iter().map(|at| at - starts[first]))?;
            let entries = free.split_off_mut(..starts[end] - starts[first]).unwrap_or_default();
            bands.push(Band { first, cursors, entries });
            first = end;
        }
        let mut rest = 0..matrix.rows();
        while !rest.is_empty() {
            let rows = take_rows(matrix, &mut rest, SLICE / 4 * threads.min(8));
            parallel::for_each(bands.iter_mut(), |band| band.take_in(matrix, rows.clone()));
            pause().await;
        }
        drop(bands);
        Ok(Self { starts, entries })
    }
}

impl Band<'_> {
    fn take_in(&mut self, matrix: &SparseMatrix, rows: Range<usize>) {
        let (first, cursors, out) = (self.first, &mut self.cursors[..], &mut *self.entries);
        for row in rows {
            let (indices, values) = matrix.row(row);
            let from = if first == 0 { 0 } else { count_below(indices, first) };
            for (&index, &value) in indices[from..].iter().zip(&values[from..]) {
                let Some(cursor) = cursors.get_mut(index as usize - first) else { break };
                out[*cursor] = (row as u32, value);
                *cursor += 1;
            }
        }
    }
}

/// The dense columns, and then the sparse ones.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub dense: &'a Dense<'a>,
    pub sparse: &'a Transposed,
}

impl<'a> Columns<'a> {
    /// A column's entries, unless it is dense.
    #[inline(always)]
    fn entries(self, column: usize) -> Option<&'a [Entry]> {
        let (Transposed { starts, entries }, at) =
            (self.sparse, column.checked_sub(self.dense.columns())?);
        Some(&entries[starts[at]..starts[at + 1]])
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

    /// The sums of x g, x h and x² h over a column.
    #[inline(always)]
    pub fn sums(self, column: usize, states: &[RowState]) -> [f64; 3] {
        match self.len(column) {
            length if length <= 2 * PIECE => self.sums_of_piece(column, 0..length, states),
            length => self.sums_on_threads(column, length, states),
        }
    }

    #[inline(never)]
    fn sums_on_threads(self, column: usize, length: usize, states: &[RowState]) -> [f64; 3] {
        let [slope, sum, square, _] =
            finish(blocks::sum(length, PIECE, Outputs::default(), |piece, _| {
                let [slope, sum, square] = self.sums_of_piece(column, piece, states);
                [slope, sum, square, 0.0]
            }));
        [slope, sum, square]
    }

    fn sums_of_piece(self, column: usize, piece: Range<usize>, states: &[RowState]) -> [f64; 3] {
        if let Some(entries) = self.entries(column) {
            let entries = entries[piece].iter();
            return sum_entries(entries.map(|&(row, value)| (value.into(), states[row as usize])));
        }
        let states = states[piece.clone()].iter().copied();
        match self.dense.column(column) {
            Held::Copy(values) => sum_entries(values[piece].iter().copied().zip(states)),
            Held::InPlace(column) => sum_entries(
                column.values[piece].iter().map(|&value| column.encode(value)).zip(states),
            ),
        }
    }

    /// Follows a change in a column's weight: g += h x `change`.
    #[inline(always)]
    pub fn shift(self, column: usize, change: f64, states: &mut [RowState]) {
        match self.len(column) {
            length if length <= 2 * PIECE => {
                self.shift_piece(column, 0..length, change, (0, states))
            }
            length => self.shift_on_threads(column, length, change, states),
        }
    }

    #[inline(never)]
    fn shift_on_threads(
        self,
        column: usize,
        length: usize,
        change: f64,
        mut states: &mut [RowState],
    ) {
        let pieces = blocks::ranges(0..length, PIECE).map(|piece| {
            let end = self.entry(column, piece.end - 1).0 + 1;
            let first_row = self.dense.rows() - states.len();
            (piece, (first_row, states.split_off_mut(..end - first_row).unwrap_or_default()))
        });
        parallel::for_each(pieces, |(piece, states)| {
            self.shift_piece(column, piece, change, states)
        });
    }

    fn shift_piece(
        self,
        column: usize,
        piece: Range<usize>,
        change: f64,
        (first_row, states): (usize, &mut [RowState]),
    ) {
        let follow = |state: &mut RowState, value: f64| {
            let [first, second] = state.as_mut_array();
            *first += *second * (value * change);
        };
        if let Some(entries) = self.entries(column) {
            for &(row, value) in &entries[piece] {
                follow(&mut states[row as usize - first_row], value.into());
            }
            return;
        }
        match self.dense.column(column) {
            Held::Copy(values) => {
                for (state, &value) in states.iter_mut().zip(&values[piece]) {
                    follow(state, value);
                }
            }
            Held::InPlace(column) => {
                for (state, &value) in states.iter_mut().zip(&column.values[piece]) {
                    follow(state, column.encode(value));
                }
            }
        }
    }
}

#[inline(always)]
fn sum_entries(mut entries: impl Iterator<Item = (f64, RowState)>) -> [f64; 3] {
    // Two sets of sums, so that one addition need not wait for the last.
    let (mut sums, mut squares) = ([f64x2::ZERO; 2], [f64x2::ZERO; 2]);
    'entries: loop {
        for lane in 0..2 {
            let Some((value, state)) = entries.next() else { break 'entries };
            sums[lane] += state * value;
            squares[lane] += state * value * value;
        }
    }
    let [slope, sum] = (sums[0] + sums[1]).to_array();
    [slope, sum, (squares[0] + squares[1]).to_array()[1]]
}
