//! The bins of a frame's rows.

use super::block::{BinBlock, MOST_BLOCK_ROWS, WORD};
use super::columns::{Binning, Column, Columns, level_bin};
use super::finder::find_bin;
use super::source::Source;
use super::sums::Gradient;
use crate::error::Result;
use crate::num::{memory, parallel};
use crate::task::pause;

/// About the size of one core's own cache.
const CACHE_BYTES: usize = 1 << 20;

pub struct Bins {
    /// The rows of every block but the last.
    pub block_rows: usize,
    pub blocks: Vec<BinBlock>,
    /// The entries of each listed column.
    pub lists: Vec<List>,
    pub dense: usize,
}

#[derive(Default)]
pub struct List {
    pub rows: Vec<u32>,
    pub bins: Vec<u16>,
}

impl Bins {
    /// Bins without panels, which is all that rows need to go down a tree.
    pub async fn new(source: &Source<'_>, columns: &Columns, scores: usize) -> Result<Self> {
        let (dense, listed) = columns.all.split_at(columns.dense);
        let rows = source.frame.rows();
        let mut bins = Self::blank(rows, dense.len(), scores)?;
        let cost = 4 * bins.block_rows * dense.len();
        parallel::paced(bins.blocks.iter_mut().enumerate(), cost, |(_, block)| {
            block.fill(source, dense)
        })
        .await;

        let mut lists = memory::with_capacity(listed.len())?;
        let mut entries = 0;
        for column in listed {
            let most = source.entries(column.feature).map_or(rows, |entries| entries.0.len());
            let (rows, bins) = (memory::with_capacity(most)?, memory::with_capacity(most)?);
            lists.push(List { rows, bins });
            entries += most;
        }
        pause().await;
        let cost = 20 * entries.div_ceil(listed.len().max(1));
        let fill = |(list, column): (&mut List, _)| list.fill(source, column);
        parallel::paced(lists.iter_mut().zip(listed), cost, fill).await;
        Ok(Self { lists, ..bins })
    }

    /// Room for dense columns.
    pub fn blank(rows: usize, dense: usize, scores: usize) -> Result<Self> {
        // Enough blocks for many threads, each long enough to stream and short enough to pause after.
        let block_rows = (rows / 32).clamp(1024, MOST_BLOCK_ROWS).min((1 << 20) / (dense + scores));
        let block_rows = block_rows.max(1).next_multiple_of(WORD);
        let mut blocks = memory::with_capacity(rows.div_ceil(block_rows))?;
        for start in (0..rows).step_by(block_rows) {
            blocks.push(BinBlock::new(start..rows.min(start + block_rows), dense)?);
        }
        Ok(Self { block_rows, blocks, lists: Vec::new(), dense })
    }

    /// Fills the panels, once there is room for them.
    pub async fn fill_panels(&mut self) {
        let cost = self.block_rows * self.dense;
        parallel::paced(self.blocks.iter_mut().enumerate(), cost, |(_, block)| {
            block.panels_from_columns()
        })
        .await;
    }

    /// Whether a pass over scattered rows finds them without waiting for memory.
    pub fn fits_cache(&self) -> bool {
        self.rows() < CACHE_BYTES / (self.dense + size_of::<Gradient>())
    }

    pub fn rows(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.rows.end)
    }
}

impl List {
    fn fill(&mut self, source: &Source, column: &Column) {
        match (&column.binning, source.entries(column.feature)) {
            (Binning::Cuts(cuts), Some((rows, values))) => {
                self.rows.extend_from_slice(rows);
                let bin = |&value: &f32| u16::from(find_bin(cuts, value.into()));
                self.bins.extend(values.iter().map(bin));
            }
            (Binning::Levels(levels), _) => source.runs(column.feature, &mut |start, codes| {
                self.add_levels(start as u32, codes, levels);
            }),
            (Binning::Cuts(_), None) => unreachable!("dense numbers are never listed"),
        }
    }

    fn add_levels(&mut self, start: u32, codes: &[f64], levels: &[u32]) {
        for (row, &code) in (start..).zip(codes) {
            if let bin @ 1.. = level_bin(levels, code) {
                self.rows.push(row);
                self.bins.push(bin as u16);
            }
        }
    }
}
