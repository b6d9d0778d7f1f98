//! Columns in groups, each of which one thread can fill and scan by itself.

use std::ops::Range;

use crate::error::Result;
use crate::num::{Transposed, memory, transpose};
use crate::trees::binning::{BinMatrix, Columns, PANEL};

/// The most bins that a group of sparse columns should have, so that its scan is short.
const GROUP_BINS: usize = 1 << 18;

/// Neighbouring columns: dense ones of one panel, or sparse ones.
pub struct Group {
    pub columns: Range<usize>,
    /// Where each column's bins start, and after the last, where they end.
    starts: Vec<u32>,
    /// Of sparse columns, each row's entries, as places among the group's bins.
    pub(super) entries: Option<Transposed<u32>>,
}

impl Group {
    /// Divides the columns so that every thread has a group. No result depends on how.
    pub async fn all(columns: &Columns, bins: &BinMatrix, threads: usize) -> Result<Vec<Self>> {
        let mut groups = Vec::new();
        for first in (0..columns.dense).step_by(PANEL) {
            let end = columns.dense.min(first + PANEL);
            let width = (end - first).div_ceil(threads.div_ceil(columns.dense.div_ceil(PANEL)));
            for first in (first..end).step_by(width) {
                groups.push(Self::new(columns, first..end.min(first + width))?);
            }
        }

        let dense_groups = groups.len();
        let entries = |column: usize| bins.sparse[column - columns.dense].rows.len();
        let work = |column: usize| (entries(column) / 32 + columns.all[column].bins) as u64;
        let sparse = columns.dense..columns.all.len();
        let share = sparse.clone().map(work).sum::<u64>().div_ceil(threads as u64);
        let (mut first, mut group_work, mut group_bins) = (sparse.start, 0, 0);
        for column in sparse.clone() {
            group_work += work(column);
            group_bins += columns.all[column].bins;
            if group_work >= share || group_bins >= GROUP_BINS || column + 1 == sparse.end {
                groups.push(Self::new(columns, first..column + 1)?);
                (first, group_work, group_bins) = (column + 1, 0, 0);
            }
        }
        for group in &mut groups[dense_groups..] {
            let own = &bins.sparse[group.columns.start - bins.dense..][..group.columns.len()];
            let column = |at: usize| (&own[at].rows[..], &own[at].bins[..]);
            let place = |at: usize, bin: u16| group.starts[at] + u32::from(bin);
            group.entries = Some(transpose((own.len(), bins.rows()), 0, column, place).await?);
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

    /// The panel of a group of dense columns.
    pub fn panel(&self) -> Option<usize> {
        self.entries.is_none().then_some(self.columns.start / PANEL)
    }

    pub fn bins(&self) -> usize {
        self.starts[self.columns.len()] as usize
    }

    /// About how many bins a row adds to.
    pub fn row_cost(&self) -> usize {
        let mean = |by_row: &Transposed<u32>| by_row.entries.len() / by_row.starts.len();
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
