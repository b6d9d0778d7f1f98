//! The design by columns, and the two passes over one column that a coordinate update needs.

use std::ops::Range;

use wide::f64x2;

use crate::error::Result;
use crate::linear::blocks::{self, BLOCK, SLICE};
use crate::linear::design::Design;
use crate::num::{memory, parallel};
use crate::task::pause;

/// A long column is summed in pieces of this length, on all threads.
const PIECE: usize = 4096;

/// A row's first and second derivative, side by side.
pub type RowState = f64x2;

pub struct Columns {
    rows: usize,
    numbers: usize,
    /// Column-major.
    dense: Vec<f64>,
    /// Where each sparse column's entries start, and after the last, where they end.
    starts: Vec<usize>,
    /// Each entry's row and value.
    entries: Vec<(u32, f32)>,
}

impl Columns {
    pub async fn new(design: &Design<'_>) -> Result<Self> {
        let (rows, numbers) = (design.rows(), design.numbers);
        let mut dense = memory::filled(0.0, rows, numbers)?;
        let mut groups: Vec<_> = dense.chunks_mut(8 * rows).enumerate().collect();
        for slab in blocks::ranges(rows, BLOCK / 16) {
            blocks::each(groups.iter_mut(), |(group, columns)| {
                for (at, column) in (*group * 8..).zip(columns.chunks_mut(rows)) {
                    slab.clone().for_each(|row| column[row] = design.dense[row * numbers + at]);
                }
            })
            .await;
        }
        let counts = design.presence(&memory::filled(1.0, rows, 1)?).await?;
        let mut starts = memory::filled(0, design.sparse.columns + 1, 1)?;
        for column in 0..design.sparse.columns {
            starts[column + 1] = starts[column] + counts[numbers + column] as usize;
        }
        let entries = transpose(design, &starts).await?;
        Ok(Self { rows, numbers, dense, starts, entries })
    }

    pub fn len(&self, column: usize) -> usize {
        if column < self.numbers { self.rows } else { self.sparse(column).len() }
    }

    #[inline]
    fn sparse(&self, column: usize) -> &[(u32, f32)] {
        &self.entries[self.starts[column - self.numbers]..self.starts[column - self.numbers + 1]]
    }

    /// The row and the value of one of a column's entries.
    pub fn entry(&self, column: usize, at: usize) -> (usize, f64) {
        if column < self.numbers {
            return (at, self.dense[column * self.rows + at]);
        }
        let (row, value) = self.sparse(column)[at];
        (row as usize, value.into())
    }

    /// The sums of x g, x h and x² h over a column.
    pub fn sums(&self, column: usize, states: &[RowState]) -> [f64; 3] {
        let length = self.len(column);
        let of_piece = |piece: Range<usize>| {
            if column < self.numbers {
                let values = &self.dense[column * self.rows..][piece.clone()];
                sum_entries(values.iter().copied().zip(states[piece].iter().copied()))
            } else {
                let entries = self.sparse(column)[piece].iter();
                sum_entries(entries.map(|&(row, value)| (value.into(), states[row as usize])))
            }
        };
        if length <= 2 * PIECE {
            return of_piece(0..length);
        }
        let pieces = parallel::map(length.div_ceil(PIECE), |index| {
            of_piece(index * PIECE..length.min((index + 1) * PIECE))
        });
        pieces.iter().fold([0.0; 3], |sums, piece| [0, 1, 2].map(|at| sums[at] + piece[at]))
    }

    /// Follows a change in a column's weight: g += h x `change`.
    pub fn shift(&self, column: usize, change: f64, mut states: &mut [RowState]) {
        let length = self.len(column);
        let in_piece = |piece: Range<usize>, first_row: usize, states: &mut [RowState]| {
            let follow = |state: &mut RowState, value: f64| {
                let [first, second] = state.as_mut_array();
                *first += *second * (value * change);
            };
            if column < self.numbers {
                let values = &self.dense[column * self.rows..][piece];
                states.iter_mut().zip(values).for_each(|(state, &value)| follow(state, value));
            } else {
                for &(row, value) in &self.sparse(column)[piece] {
                    follow(&mut states[row as usize - first_row], value.into());
                }
            }
        };
        if length <= 2 * PIECE {
            return in_piece(0..length, 0, states);
        }
        let pieces = blocks::ranges(length, PIECE).map(|piece| {
            let end = self.entry(column, piece.end - 1).0 + 1;
            let first_row = self.rows - states.len();
            (piece, first_row, states.split_off_mut(..end - first_row).unwrap_or_default())
        });
        parallel::for_each(pieces, |(piece, first_row, states)| in_piece(piece, first_row, states));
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

/// The sparse entries in column order. Each thread takes a band of the columns from every row.
async fn transpose(design: &Design<'_>, starts: &[usize]) -> Result<Vec<(u32, f32)>> {
    let (sparse, count) = (&*design.sparse, design.sparse.indices.len());
    let mut entries = memory::filled((0, 0.0), count, 1)?;
    let mut cursors = memory::collect(starts[..sparse.columns].iter().copied())?;
    let (mut bands, mut free, mut free_cursors) = (Vec::new(), &mut entries[..], &mut cursors[..]);
    let (mut first, threads) = (0, parallel::threads());
    for band in 1..=threads {
        let end = starts.partition_point(|&start| start < count.div_ceil(threads) * band);
        let end = end.min(sparse.columns);
        let out = free.split_off_mut(..starts[end] - starts[first]).unwrap_or_default();
        bands.push((first, free_cursors.split_off_mut(..end - first).unwrap_or_default(), out));
        first = end;
    }
    let mut rest = 0..design.rows();
    while !rest.is_empty() {
        let rows = design.take_rows(&mut rest, SLICE / 4 * threads.min(8));
        parallel::for_each(bands.iter_mut(), |(first, cursors, out)| {
            let (first, offset) = (*first, starts[*first]);
            for row in rows.clone() {
                let (indices, values) = sparse.row(row);
                let from = indices.partition_point(|&index| (index as usize) < first);
                for (&index, &value) in indices[from..].iter().zip(&values[from..]) {
                    let Some(cursor) = cursors.get_mut(index as usize - first) else { break };
                    out[*cursor - offset] = (row as u32, value);
                    *cursor += 1;
                }
            }
        });
        pause().await;
    }
    Ok(entries)
}
