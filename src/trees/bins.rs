//! The bins of a frame's rows.

use std::ops::Range;

use wide::u8x32;

use super::columns::{Binning, Column, Columns, level_bin};
use super::cuts::{find_bin, find_bins};
use super::source::Source;
use crate::error::Result;
use crate::num::{memory, parallel};
use crate::task::pause;

/// How many dense columns lie side by side in a panel.
pub const PANEL: usize = 32;

/// Blocks are padded to whole words of a bit set.
pub const WORD: usize = 64;

pub struct Bins {
    /// The rows of every block but the last.
    pub block_rows: usize,
    pub blocks: Vec<BinBlock>,
    /// The entries of each listed column.
    pub lists: Vec<List>,
    pub dense: usize,
}

/// The dense columns of some rows.
pub struct BinBlock {
    pub rows: Range<usize>,
    /// Column by column, for partitions.
    columns: Vec<u8>,
    /// Panel by panel and then row by row, for histograms. The type keeps rows within cache lines.
    panels: Vec<u8x32>,
}

#[derive(Default)]
pub struct List {
    pub rows: Vec<u32>,
    pub bins: Vec<u16>,
}

impl Bins {
    /// Only rows that trees are grown on need `panels`.
    pub async fn new(
        source: &Source<'_>,
        columns: &Columns,
        scores: usize,
        panels: bool,
    ) -> Result<Self> {
        let (dense, listed) = columns.all.split_at(columns.dense);
        let rows = source.frame.rows();
        let block_rows = block_rows(rows, dense.len() + scores);
        let mut blocks = memory::with_capacity(rows.div_ceil(block_rows))?;
        for start in (0..rows).step_by(block_rows) {
            blocks.push(BinBlock::new(start..rows.min(start + block_rows), dense.len(), panels)?);
        }
        let cost = 6 * block_rows * dense.len();
        parallel::paced(blocks.iter_mut(), cost, |block| block.fill(source, dense)).await;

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
        Ok(Self { block_rows, blocks, lists, dense: dense.len() })
    }

    /// How far apart the rows of a panel lie.
    pub fn stride(&self, panel: usize) -> usize {
        stride(self.dense, panel)
    }
}

/// Enough blocks for many threads, each long enough to stream and short enough to pause after.
fn block_rows(rows: usize, values_a_row: usize) -> usize {
    (rows / 64).clamp(1024, 8192).min((1 << 20) / values_a_row).max(1).next_multiple_of(WORD)
}

fn stride(columns: usize, panel: usize) -> usize {
    (columns - panel * PANEL).clamp(8, PANEL).next_power_of_two()
}

impl BinBlock {
    fn new(rows: Range<usize>, columns: usize, panels: bool) -> Result<Self> {
        let padded = rows.len().next_multiple_of(WORD);
        Ok(Self {
            rows,
            columns: memory::with_capacity(padded * columns)?,
            panels: memory::with_capacity(if panels { panel_length(padded, columns) } else { 0 })?,
        })
    }

    pub fn padded_rows(&self) -> usize {
        self.rows.len().next_multiple_of(WORD)
    }

    pub fn column(&self, column: usize) -> &[u8] {
        &self.columns[column * self.padded_rows()..][..self.padded_rows()]
    }

    /// The bytes from a panel's first row on.
    pub fn panel(&self, panel: usize) -> &[u8] {
        bytemuck::cast_slice(&self.panels[panel * self.padded_rows()..])
    }

    fn fill(&mut self, source: &Source, columns: &[Column]) {
        let (rows, padded) = (self.rows.len(), self.padded_rows());
        self.columns.resize(padded * columns.len(), 0);
        let mut values = [0.0; 1024];
        for (column, bins) in columns.iter().zip(self.columns.chunks_mut(padded)) {
            for (index, bins) in bins[..rows].chunks_mut(1024).enumerate() {
                let values = &mut values[..bins.len()];
                source.fill(column.feature, self.rows.start + index * 1024, values);
                match &column.binning {
                    Binning::Cuts(cuts) => find_bins(cuts, values, bins),
                    Binning::Levels(levels) => (bins.iter_mut().zip(values))
                        .for_each(|(bin, code)| *bin = level_bin(levels, *code) as u8),
                }
            }
        }
        if self.panels.capacity() == 0 {
            return;
        }
        self.panels.resize(panel_length(padded, columns.len()), u8x32::ZERO);
        for (column, bins) in self.columns.chunks(padded).enumerate() {
            let panel: &mut [u8] =
                bytemuck::cast_slice_mut(&mut self.panels[column / PANEL * padded..]);
            let stride = stride(columns.len(), column / PANEL);
            let places = panel[column % PANEL..].iter_mut().step_by(stride);
            places.zip(bins).for_each(|(place, &bin)| *place = bin);
        }
    }
}

fn panel_length(padded_rows: usize, columns: usize) -> usize {
    let width: usize = (0..columns.div_ceil(PANEL)).map(|panel| stride(columns, panel)).sum();
    padded_rows / PANEL * width
}

impl List {
    fn fill(&mut self, source: &Source, column: &Column) {
        match (&column.binning, source.entries(column.feature)) {
            (Binning::Cuts(cuts), Some((rows, values))) => {
                self.rows.extend_from_slice(rows);
                let bin = |&value: &f32| u16::from(find_bin(cuts, value.into()));
                self.bins.extend(values.iter().map(bin));
            }
            (Binning::Levels(levels), _) => source.each(column.feature, |row, code| {
                if let bin @ 1.. = level_bin(levels, code) {
                    self.rows.push(row as u32);
                    self.bins.push(bin as u16);
                }
            }),
            (Binning::Cuts(_), None) => unreachable!("dense numbers are never listed"),
        }
    }
}
