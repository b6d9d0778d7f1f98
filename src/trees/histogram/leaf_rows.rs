//! Adds a leaf's rows to its histogram.

use std::ops::Range;

use super::dense::DenseBuilder;
use super::group::Group;
use crate::trees::binning::BinMatrix;
use crate::trees::partition::Partition;
use crate::trees::rows::RowBlock;
use crate::trees::sums::{Grid, Sums};

/// The rows that were last picked in some blocks, and how to sum them.
#[derive(Clone, Copy)]
pub struct LeafRows<'a> {
    pub bins: &'a BinMatrix,
    pub rows: &'a [RowBlock],
    pub leaves: &'a [Partition],
    pub score: usize,
    pub grid: Grid,
    /// Which columns the tree has drawn.
    pub drawn: &'a [bool],
}

impl LeafRows<'_> {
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
    pub fn add_dense(&self, builder: &mut DenseBuilder, blocks: Range<usize>) {
        for at in blocks {
            let (gradients, rows) = (self.rows[at].gradients(self.score), self.leaves[at].picked());
            builder.add(&self.bins.blocks[at], gradients, rows, &self.grid);
        }
    }

    /// Adds the picked rows of some blocks to the sums of a sparse group.
    pub fn add_sparse(&self, group: &Group, sums: &mut [Sums], blocks: Range<usize>) {
        let Some(by_row) = &group.entries else { return };
        for at in blocks {
            let starts = &by_row.starts[self.bins.blocks[at].rows.start..];
            let gradients = self.rows[at].gradients(self.score);
            for row in self.leaves[at].picked().iter().map(|&row| usize::from(row)) {
                let row_sums = self.grid.round(&gradients[row]);
                for &place in &by_row.entries[starts[row] as usize..starts[row + 1] as usize] {
                    sums[place as usize] += row_sums;
                }
            }
        }
    }
}
