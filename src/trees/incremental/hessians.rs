//! The Hessians that leaves keep, which say how firmly the earlier rows hold them.

use crate::model::{Leaf, Scorer, Tree};

/// Multiplies how firmly every leaf is held.
pub fn scale_hessians(scorer: &mut Scorer, factor: f64) {
    scorer.edit_trees(|trees| {
        for leaf in trees.iter_mut().flat_map(|tree| &mut tree.leaves) {
            set_hessian(leaf, f64::from(leaf.hessian) * factor);
        }
    });
}

pub fn set_hessian(leaf: &mut Leaf, hessian: f64) {
    leaf.hessian = hessian.min(f32::MAX.into()) as f32;
}

pub fn total_hessian(tree: &Tree) -> f64 {
    tree.leaves.iter().map(|leaf| f64::from(leaf.hessian)).sum()
}
