//! A small sample's rows, copied side by side, so that growing a tree touches no others.

use super::bins::Bins;
use super::block::BinBlock;
use super::rows::RowBlock;
use crate::error::Result;
use crate::num::parallel;

pub struct Compact {
    pub bins: Bins,
    pub rows: Vec<RowBlock>,
}

impl Compact {
    /// Room for samples of `size` rows, if copying them pays. Listed columns cannot be copied.
    pub async fn new(
        all: &Bins,
        size: usize,
        scores: usize,
        leaves: usize,
    ) -> Result<Option<Self>> {
        if size > all.rows() / 2 || !all.lists.is_empty() {
            return Ok(None);
        }
        let mut bins = Bins::blank(size, all.dense, scores)?;
        bins.blocks.iter_mut().try_for_each(BinBlock::reserve_panels)?;
        let rows = RowBlock::all(&bins, None, scores, leaves).await?;
        Ok(Some(Self { bins, rows }))
    }

    /// Copies the bins and the gradients of the sample.
    pub async fn fill(&mut self, bins: &Bins, rows: &mut [RowBlock]) {
        parallel::paced(rows.iter_mut(), bins.block_rows / 2, RowBlock::pick_sample).await;
        let rows = &*rows;
        let mut end = 0;
        let ends = rows.iter().map(|block| {
            end += block.picked().len();
            end
        });
        let ends: Vec<usize> = ends.collect();
        let copy = |(block, out): (&mut BinBlock, &mut RowBlock)| {
            let wanted = block.rows.clone();
            let mut at = wanted.start;
            for source in ends.partition_point(|&end| end <= wanted.start).. {
                let picked = rows[source].picked();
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
        let cost = self.bins.block_rows * (8 + self.bins.dense / 2);
        parallel::paced(self.bins.blocks.iter_mut().zip(&mut self.rows), cost, copy).await;
    }
}
