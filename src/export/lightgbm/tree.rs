//! One tree of LightGBM's text model.

use std::fmt;

use super::{Feature, Text};
use crate::error::Result;
use crate::export::columns::Kind;
use crate::export::refusal;
use crate::model::{Child, Split, Test, Tree};
use crate::options::ExportFormat::Lightgbm;

/// The flags of `decision_type`.
const CATEGORICAL: u8 = 1;
const MISSING_LEFT: u8 = 2;
const NAN_IS_MISSING: u8 = 8;

/// LightGBM reads any value up to this size as zero.
const ZERO: f64 = 1e-35_f32 as f64;

/// Shows all the digits of a number, with an exponent where that is shorter.
struct Exact(f64);

impl fmt::Display for Exact {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", serde_json::Value::from(self.0.clamp(f64::MIN, f64::MAX)))
    }
}

struct Node {
    decision: u8,
    /// For a category, the position of its set.
    threshold: f64,
    children: [Child; 2],
}

/// The sets of a tree's category splits, end to end.
struct Sets {
    boundaries: Vec<usize>,
    words: Vec<u32>,
}

/// Writes a tree, with `base` added to every leaf.
pub fn write(text: &mut Text, tree: &Tree, base: f64, features: &[Feature]) -> Result<()> {
    let feature_of = |split: &Split| &features[split.feature as usize];
    let mut sets = Sets { boundaries: vec![0], words: Vec::new() };
    let nodes = tree.splits.iter().map(|split| node(split, feature_of(split), &mut sets));
    let nodes = nodes.collect::<Result<Vec<_>>>()?;
    let children = |side: usize| {
        nodes.iter().map(move |node| match node.children[side] {
            Child::Split(split) => i64::from(split),
            Child::Leaf(leaf) => -i64::from(leaf) - 1,
        })
    };
    text.field("num_leaves", [tree.leaves.len()]);
    text.field("num_cat", [sets.boundaries.len() - 1]);
    text.field("split_feature", tree.splits.iter().map(|split| feature_of(split).index));
    text.field("split_gain", tree.splits.iter().map(|split| Exact(split.gain)));
    text.field("threshold", nodes.iter().map(|node| Exact(node.threshold)));
    text.field("decision_type", nodes.iter().map(|node| node.decision));
    text.field("left_child", children(0));
    text.field("right_child", children(1));
    text.field("leaf_value", tree.leaves.iter().map(|leaf| Exact(base + leaf.value)));
    text.field("leaf_count", tree.leaves.iter().map(|leaf| leaf.rows));
    text.field("internal_count", tree.rows_at_splits());
    if !sets.words.is_empty() {
        text.field("cat_boundaries", sets.boundaries);
        text.field("cat_threshold", sets.words);
    }
    text.field("shrinkage", [1]);
    Ok(())
}

fn node(split: &Split, feature: &Feature, sets: &mut Sets) -> Result<Node> {
    let mut children = [split.left, split.right];
    let (decision, threshold) = match (&split.test, &feature.categories) {
        (Test::OneOf(codes), Some(categories)) => {
            // LightGBM sends missing and unseen categories right, so the sides may have to swap.
            if split.missing_left {
                children.reverse();
            }
            sets.words.extend(categories.bitset(codes, split.missing_left));
            sets.boundaries.push(sets.words.len());
            (CATEGORICAL, (sets.boundaries.len() - 2) as f64)
        }
        (&Test::AtMost(threshold), None) => {
            (if split.missing_left { MISSING_LEFT } else { 0 }, threshold_for(feature, threshold)?)
        }
        _ => {
            return Err(inexpressible(
                feature,
                "a test that does not suit its type",
                "Train again.",
            ));
        }
    };
    Ok(Node { decision: decision | NAN_IS_MISSING, threshold, children })
}

fn threshold_for(feature: &Feature, threshold: f64) -> Result<f64> {
    // A threshold at zero itself, or right beside it, only parts zero from all other values.
    if (f64::MIN_POSITIVE.next_up()..ZERO).contains(&threshold.abs()) {
        let what = "values below 1e-35, which it reads as zero";
        return Err(inexpressible(feature, what, "Scale the column up, or export to ONNX."));
    }
    Ok(match feature.column.kind {
        Kind::Sparse { .. } => before_rounding(threshold),
        _ => threshold,
    })
}

/// The highest number that is at most `threshold` once it is rounded to single precision.
fn before_rounding(threshold: f64) -> f64 {
    let nearest = threshold as f32;
    let below = if f64::from(nearest) > threshold { nearest.next_down() } else { nearest };
    match f64::from(below).midpoint(below.next_up().into()) {
        tie if !tie.is_finite() => threshold,
        tie if tie as f32 == below => tie,
        tie => tie.next_down(),
    }
}

fn inexpressible(feature: &Feature, what: &str, remedy: &str) -> crate::Error {
    let name = &feature.column.name;
    refusal(Lightgbm, &format!("a split of \"{name}\" on {what}"), remedy).in_column(name)
}

#[cfg(test)]
mod tests {
    use super::before_rounding;

    #[test]
    fn a_moved_threshold_parts_doubles_as_rounding_would() {
        for threshold in [0.15, -0.15, 0.5, 1.0 + f64::from(f32::EPSILON), 0.0, 16_777_217.0] {
            let moved = before_rounding(threshold);
            assert!(f64::from(moved as f32) <= threshold);
            assert!(f64::from(moved.next_up() as f32) > threshold);
        }
    }
}
