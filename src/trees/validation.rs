//! The scores of the validation rows, kept up on their bins.

use super::binning::{BinMatrix, Columns, FeatureValues};
use super::grower::Grown;
use super::partition::Partition;
use crate::error::Result;
use crate::learner::Examples;
use crate::model::Scorer;
use crate::num::parallel;

pub struct Validation {
    bins: BinMatrix,
    leaves: Vec<Partition>,
    /// Row-major, offsets included.
    pub scores: Vec<f64>,
    width: usize,
}

impl Validation {
    pub async fn new(
        Examples { frame, targets }: Examples<'_>,
        columns: &Columns,
        start: &Scorer,
        most_leaves: usize,
    ) -> Result<Self> {
        let width = start.base.len();
        let bins = BinMatrix::new(&FeatureValues::new(frame, 0).await?, columns, width).await?;
        let leaves = bins.blocks.iter().map(|block| Partition::new(block, most_leaves));
        let leaves = leaves.collect::<Result<_>>()?;
        let scores = start.scores(frame, targets.offsets.as_deref()).await?;
        Ok(Self { bins, leaves, scores, width })
    }

    /// Adds a round's trees, one for each score, with their leaves' values.
    pub async fn add(&mut self, grown: &[Grown], values: &[Vec<f64>]) {
        let (bins, width) = (&self.bins, self.width);
        let scores = self.scores.chunks_mut(bins.block_rows * width);
        let blocks = self.leaves.iter_mut().zip(&bins.blocks).zip(scores);
        let cost = bins.block_rows * width * (2 + grown[0].1.len() / 4);
        parallel::paced(blocks, cost, |((leaves, block), scores)| {
            for score in 0..width {
                leaves.route(&grown[score].1, bins, block);
                leaves.add_values(&values[score], scores, score, width);
            }
        })
        .await;
    }
}
