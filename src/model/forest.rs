//! A list of trees, and how it scores many rows.

use super::Tree;
use crate::error::Result;
use crate::features::Frame;
use crate::task::pause;

#[derive(Clone, Debug, Default)]
pub struct Forest {
    trees: Vec<Tree>,
}

impl Forest {
    pub fn new(trees: Vec<Tree>) -> Self {
        Self { trees }
    }

    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    pub fn into_trees(self) -> Vec<Tree> {
        self.trees
    }

    /// Adds every tree, in order, to row-major scores that are `width` a row.
    pub async fn add_to(&self, frame: &Frame<'_>, scores: &mut [f64], width: usize) -> Result<()> {
        let dense = frame.kinds().len();
        for (row, scores) in scores.chunks_mut(width).enumerate() {
            let value_of = |feature: usize| match frame.sparse().filter(|_| feature >= dense) {
                None => frame.value(feature, row),
                Some(sparse) => {
                    let (indices, values) = sparse.row(row);
                    let found = indices.binary_search(&((feature - dense) as u32));
                    found.map_or(0.0, |entry| values[entry].into())
                }
            };
            for tree in &self.trees {
                scores[tree.score as usize] += tree.leaf_for(value_of).value;
            }
            if row % 256 == 255 {
                pause().await;
            }
        }
        Ok(())
    }
}
