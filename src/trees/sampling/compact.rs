//! A small sample's rows, copied side by side, so that growing a tree touches no others.

use crate::error::Result;
use crate::num::parallel;
use crate::trees::binning::{BinBlock, BinMatrix};
use crate::trees::partition::Partition;
use crate::trees::rows::{RowBlock, Rows};

impl Rows {
    /// Room for samples of `size` rows, if copying them pays. Sparse columns cannot be copied.
    pub async fn compact(&self, size: usize, most_leaves: usize) -> Result<Option<Self>> {
        if size > self.bins.rows() / 2 || !self.bins.sparse.is_empty() {
            return Ok(None);
        }
        let bins = BinMatrix::blank(size, self.bins.dense, self.leaves.len())?;
        Self::new(bins, None, self.leaves.len(), most_leaves).await.map(Some)
    }

    /// Copies the bins and the gradients of the sample.
    pub fn copy_sample(&mut self, Self { bins, blocks: rows, leaves }: &mut Self) {
        let pick = |(leaves, rows): (&mut Partition, &RowBlock)| leaves.pick_all(&rows.sample);
        parallel::for_each_if_worth(bins.rows() / 2, leaves[0].iter_mut().zip(&*rows), pick);
        let mut end = 0;
        let ends = leaves[0].iter().map(|block| {
            end += block.picked().len();
            end
        });
        let ends: Vec<usize> = ends.collect();
        let copy = |(block, out): (&mut BinBlock, &mut RowBlock)| {
            let wanted = block.rows.clone();
            let mut at = wanted.start;
            for source in ends.partition_point(|&end| end <= wanted.start).. {
                let picked = leaves[0][source].picked();
                let picked = &picked[picked.len() - (ends[source] - at)..];
                let picked = &picked[..picked.len().min(wanted.end - at)];
                block.copy_rows(at - wanted.start, &bins.blocks[source], picked);
                out.copy_gradients(at - wanted.start, &rows[source], picked);
                at += picked.len();
                if at == wanted.end {
                    break;
                }
            }
            block.columns_from_panels();
        };
        let cost = self.bins.rows() * (8 + self.bins.dense / 2);
        parallel::for_each_if_worth(cost, self.bins.blocks.iter_mut().zip(&mut self.blocks), copy);
    }
}
