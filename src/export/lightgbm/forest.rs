//! tabfit's trees as LightGBM's.

use super::columns::Placed;
use super::decision::{CATEGORICAL, MISSING_LEFT, NAN_IS_MISSING, ZERO_IS_MISSING};
use super::tree::{Node, Tree};
use crate::error::Result;
use crate::export::features::Kind;
use crate::model::{self, NEAR_ZERO, Split, Test, before_rounding};

pub fn tree(tree: &model::Tree, features: &[Placed]) -> Result<Tree> {
    let mut sets = Vec::new();
    let nodes =
        tree.splits.iter().map(|split| node(split, &features[split.feature as usize], &mut sets));
    let nodes = nodes.collect::<Result<_>>()?;
    Ok(Tree { nodes, leaves: tree.leaves.clone(), sets, lines: Vec::new() })
}

fn node(split: &Split, placed: &Placed, sets: &mut Vec<Vec<u32>>) -> Result<Node> {
    let mut children = [split.left, split.right];
    let missing_side = if split.missing_left { MISSING_LEFT } else { 0 };
    let (decision, threshold) = match (&split.test, &placed.categories) {
        (Test::AtMost(threshold), _) => {
            (NAN_IS_MISSING | missing_side, threshold_for(placed, *threshold)?)
        }
        (Test::NonZeroAtMost(threshold), _) => {
            (ZERO_IS_MISSING | missing_side, threshold_for(placed, *threshold)?)
        }
        (Test::OneOf(codes), Some(categories)) => {
            // LightGBM sends missing and unseen categories right, so the sides may have to swap.
            if split.missing_left {
                children.reverse();
            }
            sets.push(categories.bitset(codes, split.missing_left));
            (NAN_IS_MISSING | CATEGORICAL, (sets.len() - 1) as f64)
        }
        (Test::OneOf(_), None) => {
            return Err(placed.refusal("imported sets of codes", "Use `save`, and tabfit/predict."));
        }
    };
    Ok(Node { column: placed.column, decision, threshold, children, gain: split.gain })
}

fn threshold_for(placed: &Placed, threshold: f64) -> Result<f64> {
    // A threshold at zero itself, or right beside it, only parts zero from all other values.
    if (f64::MIN_POSITIVE.next_up()..NEAR_ZERO).contains(&threshold.abs()) {
        return Err(placed.tiny_values());
    }
    Ok(match placed.feature.kind {
        Kind::Sparse { .. } => before_rounding(threshold),
        _ => threshold,
    })
}
