//! Keeps the trees that batches add within a budget, so that a model does not grow without end.

use super::hessians::total_hessian;
use crate::model::{Scorer, SeenRows, Tree};
use crate::num::argsort;

/// The added trees may have half as many leaves as the first ones. A model that began on few rows
/// may instead have a leaf for every so many rows, within these bounds.
const ROWS_A_LEAF: f64 = 8.0;
const FEWEST_LEAVES: usize = 128;
const MOST_LEAVES: usize = 4096;

/// Drops the added trees that do least for their size. The base takes over each one's mean.
pub fn prune(scorer: &mut Scorer, all: &SeenRows) {
    let leaves = |trees: &[Tree]| trees.iter().map(|tree| tree.leaves.len()).sum::<usize>();
    let dropped: Vec<Tree> = scorer.edit_trees(|trees| {
        let (first, added) = trees.split_at(all.first_trees);
        let for_rows = ((all.rows / ROWS_A_LEAF) as usize).clamp(FEWEST_LEAVES, MOST_LEAVES);
        let mut excess = leaves(added).saturating_sub(for_rows.max(leaves(first) / 2));
        let worth = |tree: &Tree| spread(tree) / tree.leaves.len() as f64;
        let mut goes = vec![false; added.len()];
        for index in argsort(&added.iter().map(worth).collect::<Vec<_>>()) {
            goes[index as usize] = excess > 0;
            excess = excess.saturating_sub(added[index as usize].leaves.len());
        }
        let mut goes = goes.into_iter();
        trees.extract_if(all.first_trees.., |_| goes.next() == Some(true)).collect()
    });
    dropped.iter().for_each(|tree| scorer.base[tree.score as usize] += mean(tree));
}

fn mean(tree: &Tree) -> f64 {
    let total: f64 = tree.leaves.iter().map(|leaf| f64::from(leaf.hessian) * leaf.value).sum();
    total / total_hessian(tree).max(f64::MIN_POSITIVE)
}

/// About twice the loss that it would cost to put the tree's mean in its place.
fn spread(tree: &Tree) -> f64 {
    let mean = mean(tree);
    tree.leaves
        .iter()
        .map(|leaf| f64::from(leaf.hessian) * (leaf.value - mean) * (leaf.value - mean))
        .sum()
}
