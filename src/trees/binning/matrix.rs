//! The bins of a frame's rows.

use std::ops::Range;

use super::block::{BinBlock, MOST_BLOCK_ROWS, WORD};
use super::columns::{Binning, Column, Columns, level_bin};
use super::lookup::find_bin;
use super::values::FeatureValues;
use crate::error::Result;
use crate::num::{memory, parallel};
use crate::trees::sums::GradientPair;

/// About the size of one core's own cache.
const CACHE_BYTES: usize = 1 << 20;

pub struct BinMatrix {
    /// The rows of every block but the last.
    pub block_rows: usize,
    pub blocks: Vec<BinBlock>,
    /// The entries of each sparse column.
    pub sparse: Vec<SparseColumn>,
    pub dense: usize,
}

#[derive(Default)]
pub struct SparseColumn {
    pub rows: Vec<u32>,
    pub bins: Vec<u16>,
}

impl BinMatrix {
    /// Bins without panels, which is all that rows need to go down a tree.
    pub async fn new(source: &FeatureValues<'_>, columns: &Columns, scores: usize) -> Result<Self> {
        let (dense, of_sparse) = columns.all.split_at(columns.dense);
        let rows = source.frame.rows();
        let mut bins = Self::blank(rows, dense.len(), scores)?;
        let cost = 4 * bins.block_rows * dense.len();
        parallel::paced(bins.blocks.iter_mut(), cost, |block| block.fill(source, dense)).await;

        let mut sparse = memory::with_capacity(of_sparse.len())?;
        let mut entries = 0;
        for column in of_sparse {
            let most = source.count(column.feature);
            let (rows, bins) = (memory::with_capacity(most)?, memory::with_capacity(most)?);
            sparse.push(SparseColumn { rows, bins });
            entries += most;
        }
        let cost = 20 * entries.div_ceil(of_sparse.len().max(1));
        let fill = |(bins, column): (&mut SparseColumn, _)| bins.fill(source, column);
        parallel::paced(sparse.iter_mut().zip(of_sparse), cost, fill).await;
        Ok(Self { sparse, ..bins })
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
        Ok(Self { block_rows, blocks, sparse: Vec::new(), dense })
    }

    /// Fills the panels, once there is room for them.
    pub async fn fill_panels(&mut self) {
        let cost = self.block_rows * self.dense;
        parallel::paced(self.blocks.iter_mut(), cost, BinBlock::panels_from_columns).await;
    }

    /// Whether a pass over scattered rows finds them without waiting for memory.
    pub fn fits_cache(&self) -> bool {
        self.rows() < CACHE_BYTES / (self.dense + size_of::<GradientPair>())
    }

    pub fn rows(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.rows.end)
    }
}

impl SparseColumn {
    /// The positions of the entries of these rows.
    pub fn entries_within(&self, rows: Range<usize>) -> Range<usize> {
        let before = |limit: usize| self.rows.partition_point(|&row| (row as usize) < limit);
        before(rows.start)..before(rows.end)
    }

    fn fill(&mut self, source: &FeatureValues, column: &Column) {
        match (&column.binning, source.entries(column.feature)) {
            (Binning::Cuts(cuts), Some(entries)) => {
                self.rows.extend(entries.iter().map(|&(row, _)| row));
                let bin = |&(_, value): &(u32, f32)| u16::from(find_bin(cuts, value.into()));
                self.bins.extend(entries.iter().map(bin));
            }
            (Binning::Levels(levels), _) => source.runs(column.feature, |start, codes| {
                self.add_levels(start as u32, codes, levels);
            }),
            (Binning::Cuts(_), None) => unreachable!("dense numbers never get a sparse column"),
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
