//! The scores of the validation rows, kept up on their bins.

use super::bins::Bins;
use super::columns::Columns;
use super::partition::{Leaves, Rule, leaf_values};
use super::source::Source;
use crate::error::Result;
use crate::learner::Examples;
use crate::model::{Scorer, Tree};
use crate::num::parallel;

pub struct Validation {
    bins: Bins,
    leaves: Vec<Leaves>,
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
        let bins = Bins::new(&Source::new(frame, 0).await?, columns, width, false).await?;
        let leaves = bins.blocks.iter().map(|block| Leaves::new(block, most_leaves));
        let leaves = leaves.collect::<Result<_>>()?;
        let scores = start.scores(frame, targets.offsets.as_deref()).await?;
        Ok(Self { bins, leaves, scores, width })
    }

    pub async fn add(&mut self, tree: &Tree, rules: &[Rule]) {
        let (bins, width, values) = (&self.bins, self.width, leaf_values(tree));
        let scores = self.scores.chunks_mut(bins.block_rows * width);
        let blocks = self.leaves.iter_mut().zip(&bins.blocks).zip(scores);
        parallel::paced(
            blocks,
            bins.block_rows * (2 + rules.len() / 4),
            |((leaves, block), scores)| {
                leaves.route(rules, bins, block);
                leaves.add_values(&values, scores, tree.score as usize, width);
            },
        )
        .await;
    }
}
