//! The sums of a leaf's rows in each bin.
//!
//! Columns are held in groups, each of which one thread can fill and scan by itself.

use std::cell::Cell;
use std::ops::Range;

use super::bins::Bins;
use super::block::PANEL;
use super::columns::Columns;
use super::partition::Leaves;
use super::rows::RowBlock;
use super::source::{Pace, STRETCH, tally};
use super::sums::{Grid, Sums};
use super::sweep::Sweeper;
use crate::error::Result;
use crate::num::memory;

/// The most bins that a group of listed columns should have, so that its scan is short.
const GROUP_BINS: usize = 1 << 18;

/// The sums of each group's bins.
pub type Histogram = Vec<Vec<Sums>>;

/// Neighbouring columns: dense ones of one panel, or listed ones.
pub struct Group {
    pub columns: Range<usize>,
    /// Where each column's bins start, and after the last, where they end.
    starts: Vec<u32>,
    entries: Option<Entries>,
}

/// The entries of listed columns by row, as places in the group's histogram.
struct Entries {
    starts: Vec<u32>,
    places: Vec<u32>,
}

/// The rows that were last picked in some blocks, and how to sum them.
#[derive(Clone, Copy)]
pub struct Picked<'a> {
    pub bins: &'a Bins,
    pub rows: &'a [RowBlock],
    pub leaves: &'a [Leaves],
    pub score: usize,
    pub grid: Grid,
    /// Which columns the tree has drawn.
    pub drawn: &'a [bool],
}

impl Group {
    /// Divides the columns so that every thread has a group. No result depends on how.
    pub async fn all(columns: &Columns, bins: &Bins, threads: usize) -> Result<Vec<Self>> {
        let mut groups = Vec::new();
        for first in (0..columns.dense).step_by(PANEL) {
            let end = columns.dense.min(first + PANEL);
            let width = (end - first).div_ceil(threads.div_ceil(columns.dense.div_ceil(PANEL)));
            for first in (first..end).step_by(width) {
                groups.push(Self::new(columns, first..end.min(first + width))?);
            }
        }

        let dense_groups = groups.len();
        let list = |column: usize| &bins.lists[column - columns.dense];
        let work = |column: usize| (list(column).rows.len() / 32 + columns.all[column].bins) as u64;
        let listed = columns.dense..columns.all.len();
        let share = listed.clone().map(work).sum::<u64>().div_ceil(threads as u64);
        let (mut first, mut group_work, mut group_bins) = (listed.start, 0, 0);
        for column in listed.clone() {
            group_work += work(column);
            group_bins += columns.all[column].bins;
            if group_work >= share || group_bins >= GROUP_BINS || column + 1 == listed.end {
                groups.push(Self::new(columns, first..column + 1)?);
                (first, group_work, group_bins) = (column + 1, 0, 0);
            }
        }
        for group in &mut groups[dense_groups..] {
            group.entries = Some(group.entries_by_row(bins).await?);
        }
        Ok(groups)
    }

    fn new(columns: &Columns, range: Range<usize>) -> Result<Self> {
        let mut starts = memory::with_capacity(range.len() + 1)?;
        starts.push(0);
        for (index, column) in columns.all[range.clone()].iter().enumerate() {
            starts.push(starts[index] + column.bins as u32);
        }
        Ok(Self { columns: range, starts, entries: None })
    }

    async fn entries_by_row(&self, bins: &Bins) -> Result<Entries> {
        let lists = &bins.lists[self.columns.start - bins.dense..self.columns.end - bins.dense];
        let (rows, mut pace) = (bins.rows(), Pace::default());
        // Each row's start is kept one place on, and has become its end when the row is full.
        let mut starts = memory::filled(0u32, rows + 2, 1)?;
        for rows in lists.iter().flat_map(|list| list.rows.chunks(STRETCH)) {
            tally(rows, &mut starts[2..]);
            pace.spend(rows.len()).await;
        }
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let places = memory::filled(0, starts[rows + 1] as usize, 1)?;
        let mut entries = Entries { starts, places };
        for (list, &first) in lists.iter().zip(&self.starts) {
            for (rows, bins) in list.rows.chunks(STRETCH).zip(list.bins.chunks(STRETCH)) {
                entries.place(rows, bins, first);
                pace.spend(rows.len()).await;
            }
        }
        Ok(entries)
    }

    /// The panel of a group of dense columns.
    pub fn panel(&self) -> Option<usize> {
        self.entries.is_none().then_some(self.columns.start / PANEL)
    }

    pub fn bins(&self) -> usize {
        self.starts[self.columns.len()] as usize
    }

    /// About how many bins a row adds to.
    pub fn row_cost(&self) -> usize {
        let mean = |entries: &Entries| entries.places.len() / entries.starts.len();
        4 + self.entries.as_ref().map_or(self.columns.len(), |entries| 3 * mean(entries))
    }

    /// Where a column's bins are.
    pub fn places(&self, column: usize) -> Range<usize> {
        let starts = &self.starts[column - self.columns.start..];
        starts[0] as usize..starts[1] as usize
    }

    /// Each drawn column, with the places of its bins.
    pub fn drawn<'a>(&'a self, drawn: &'a [bool]) -> impl Iterator<Item = (usize, Range<usize>)> {
        let places = self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
        self.columns.clone().zip(places).filter(|(column, _)| drawn[*column])
    }
}

impl Entries {
    /// Adds entries of the column whose bins start at the place `first`.
    fn place(&mut self, rows: &[u32], bins: &[u16], first: u32) {
        for (&row, &bin) in rows.iter().zip(bins) {
            let next = &mut self.starts[row as usize + 1];
            self.places[*next as usize] = first + u32::from(bin);
            *next += 1;
        }
    }
}

impl Picked<'_> {
    /// Divides the blocks into stretches that each hold about this many picked rows.
    pub fn stretches(&self, rows: usize) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let (start, mut held) = (end, 0);
            while end < self.rows.len() && held <= rows {
                held += self.leaves[end].picked().len();
                end += 1;
            }
            (start < end).then_some(start..end)
        })
    }

    /// Adds the picked rows of some blocks to dense columns.
    pub fn sweep(&self, sweeper: &mut Sweeper, blocks: Range<usize>) {
        for at in blocks {
            let (gradients, rows) = (self.rows[at].gradients(self.score), self.leaves[at].picked());
            sweeper.add(&self.bins.blocks[at], gradients, rows, &self.grid);
        }
    }

    /// Adds the picked rows of some blocks to the sums of a listed group.
    pub fn add_entries(&self, group: &Group, sums: &mut [Sums], blocks: Range<usize>) {
        let Some(entries) = &group.entries else { return };
        for at in blocks {
            let starts = &entries.starts[self.bins.blocks[at].rows.start..];
            let gradients = self.rows[at].gradients(self.score);
            for row in self.leaves[at].picked().iter().map(|&row| usize::from(row)) {
                let row_sums = self.grid.round(&gradients[row]);
                for &place in &entries.places[starts[row] as usize..starts[row + 1] as usize] {
                    sums[place as usize] += row_sums;
                }
            }
        }
    }
}

/// The sums of one bin, from running ones.
#[inline]
pub fn of_bin(running: &[Sums], bin: usize) -> Sums {
    if bin == 0 { running[0] } else { running[bin] - running[bin - 1] }
}

/// Writes the running form of a column's plain sums, which may be the same cells. Takes it from the
/// sibling's running sums, which were the parent's.
#[inline(always)]
pub fn cumulate(plain: &[Cell<Sums>], running: &[Cell<Sums>], sibling: Option<&mut [Sums]>) {
    let mut total = Sums::ZERO;
    let mut advance = |plain: &Cell<Sums>, running: &Cell<Sums>| {
        total += plain.get();
        running.set(total);
        total
    };
    let (plain, last_plain) = plain[..running.len()].as_chunks::<8>();
    let (running, last_running) = running.as_chunks::<8>();
    let (eights, rest) = (plain.iter().zip(running), last_plain.iter().zip(last_running));
    let Some(sibling) = sibling else {
        eights.for_each(|(plain, own)| (0..8).for_each(|at| _ = advance(&plain[at], &own[at])));
        return rest.for_each(|(plain, own)| _ = advance(plain, own));
    };
    let (other, last_other) = sibling.as_chunks_mut::<8>();
    for ((plain, own), other) in eights.zip(other) {
        // Writes to one cache line are quicker when they follow each other.
        let totals: [Sums; 8] = std::array::from_fn(|at| advance(&plain[at], &own[at]));
        (0..8).for_each(|at| other[at] -= totals[at]);
    }
    rest.zip(last_other).for_each(|((plain, own), other)| *other -= advance(plain, own));
}
