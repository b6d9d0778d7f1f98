//! A frame's values by feature, the sparse ones too.

use std::ops::Range;

use crate::error::Result;
use crate::features::Frame;
use crate::num::memory;
use crate::task::pause;

/// How many entries are moved between two pauses.
const STRETCH: usize = 1 << 18;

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
            indices.iter().for_each(|&column| next[column as usize] += 1);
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
        let mut rows = memory::filled(0, entries as usize, 1)?;
        pause().await;
        let mut values = memory::filled(0.0, entries as usize, 1)?;
        let mut moved = 0;
        for row in 0..sparse.rows() {
            let (columns, row_values) = sparse.row(row);
            for (&column, &value) in columns.iter().zip(row_values) {
                let slot = &mut next[column as usize];
                if *slot != u32::MAX {
                    (rows[*slot as usize], values[*slot as usize]) = (row as u32, value);
                    *slot += 1;
                }
            }
            moved += columns.len() + 1;
            if moved > STRETCH {
                moved = 0;
                pause().await;
            }
        }
        Ok(Self { frame, starts, rows, values })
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

    /// Calls `visit` with each row and its value of a dense feature.
    pub fn each(&self, feature: usize, mut visit: impl FnMut(usize, f64)) {
        let mut values = [0.0; 256];
        for start in (0..self.frame.rows()).step_by(values.len()) {
            let values = &mut values[..256.min(self.frame.rows() - start)];
            self.frame.fill(feature, start, values);
            values.iter().zip(start..).for_each(|(&value, row)| visit(row, value));
        }
    }
}

/// Which of the rising `rows` lie in `range`.
pub fn entries_within(rows: &[u32], range: Range<usize>) -> Range<usize> {
    let before = |limit: usize| rows.partition_point(|&row| (row as usize) < limit);
    before(range.start)..before(range.end)
}
