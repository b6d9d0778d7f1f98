//! A frame's values by feature, the sparse ones too.

use std::ops::Range;

use crate::error::Result;
use crate::features::Frame;
use crate::num::memory;
use crate::task::{self, pause};

/// How many entries are moved between two pauses.
pub const STRETCH: usize = 1 << 18;
pub type Pace = task::Pace<STRETCH>;

pub struct Source<'a> {
    pub frame: &'a Frame<'a>,
    /// Where each sparse feature's entries start, and after the last, where they end.
    starts: Vec<u32>,
    rows: Vec<u32>,
    values: Vec<f32>,
}

impl<'a> Source<'a> {
    /// Sparse features with fewer than `fewest` entries are given none.
    pub async fn new(frame: &'a Frame<'a>, fewest: u32) -> Result<Self> {
        let Some(sparse) = frame.sparse() else {
            return Ok(Self { frame, starts: Vec::new(), rows: Vec::new(), values: Vec::new() });
        };
        let mut next = memory::filled(0u32, sparse.columns, 1)?;
        for indices in sparse.indices.chunks(STRETCH) {
            tally(indices, &mut next);
            pause().await;
        }
        let mut starts = memory::with_capacity(sparse.columns + 1)?;
        let mut entries = 0;
        for slot in &mut next {
            starts.push(entries);
            (*slot, entries) =
                if *slot < fewest { (u32::MAX, entries) } else { (entries, entries + *slot) };
        }
        starts.push(entries);
        let rows = memory::filled(0, entries as usize, 1)?;
        pause().await;
        let values = memory::filled(0.0, entries as usize, 1)?;
        let (mut source, mut pace) = (Self { frame, starts, rows, values }, Pace::default());
        for row in 0..sparse.rows() {
            let entries = sparse.row(row);
            source.place(row as u32, entries, &mut next);
            pace.spend(entries.0.len()).await;
        }
        Ok(source)
    }

    /// Puts a row's entries in the `next` places of their features.
    fn place(&mut self, row: u32, (columns, values): (&[u32], &[f32]), next: &mut [u32]) {
        for (&column, &value) in columns.iter().zip(values) {
            let slot = &mut next[column as usize];
            if *slot != u32::MAX {
                (self.rows[*slot as usize], self.values[*slot as usize]) = (row, value);
                *slot += 1;
            }
        }
    }

    /// The rising rows and the values of a sparse feature's entries.
    pub fn entries(&self, feature: usize) -> Option<(&[u32], &[f32])> {
        let column = feature.checked_sub(self.frame.kinds().len())?;
        let entries = self.starts[column] as usize..self.starts[column + 1] as usize;
        Some((&self.rows[entries.clone()], &self.values[entries]))
    }

    /// Fills `out` with any feature's values in the rows from `start` on.
    pub fn fill(&self, feature: usize, start: usize, out: &mut [f64]) {
        let Some((rows, values)) = self.entries(feature) else {
            return self.frame.fill(feature, start, out);
        };
        out.fill(0.0);
        for entry in entries_within(rows, start..start + out.len()) {
            out[rows[entry] as usize - start] = values[entry].into();
        }
    }

    /// Calls `visit` with each run of a dense feature's values, and its first row.
    pub fn runs(&self, feature: usize, visit: &mut dyn FnMut(usize, &[f64])) {
        let mut values = [0.0; 1024];
        for start in (0..self.frame.rows()).step_by(values.len()) {
            let values = &mut values[..1024.min(self.frame.rows() - start)];
            self.frame.fill(feature, start, values);
            visit(start, values);
        }
    }
}

/// Counts how often each index comes.
pub fn tally(indices: &[u32], counts: &mut [u32]) {
    indices.iter().for_each(|&index| counts[index as usize] += 1);
}

/// Which of the rising `rows` lie in `range`.
pub fn entries_within(rows: &[u32], range: Range<usize>) -> Range<usize> {
    let before = |limit: usize| rows.partition_point(|&row| (row as usize) < limit);
    before(range.start)..before(range.end)
}
