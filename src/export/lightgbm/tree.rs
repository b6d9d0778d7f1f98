//! One tree as LightGBM holds it.

use super::text::{Exact, Text};
use crate::model::{Child, Leaf, rows_at_splits};

#[derive(Default)]
pub struct Tree {
    /// A node comes after its parent.
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf>,
    /// The bitset of each split on a category.
    pub sets: Vec<Vec<u32>>,
    /// One for each leaf, or none. A leaf's own value is then for when a feature of its line is NaN.
    pub lines: Vec<Line>,
}

pub struct Node {
    pub column: usize,
    pub decision: u8,
    /// For a category, the position of its set.
    pub threshold: f64,
    pub children: [Child; 2],
    pub gain: f64,
}

/// A linear leaf.
pub struct Line {
    pub constant: f64,
    /// Columns, each with its coefficient.
    pub slopes: Vec<(usize, f64)>,
}

impl Tree {
    /// Adds a leaf that no known number of rows reached.
    pub fn leaf(&mut self, value: f64) -> Child {
        self.leaves.push(Leaf::new(value, 1));
        Child::Leaf(self.leaves.len() as u32 - 1)
    }

    /// Writes the tree, with `base` added to every leaf.
    pub fn write(&self, text: &mut Text, base: f64) {
        let Self { nodes, leaves, sets, lines } = self;
        let children = |side: usize| {
            nodes.iter().map(move |node| match node.children[side] {
                Child::Split(split) => i64::from(split),
                Child::Leaf(leaf) => -i64::from(leaf) - 1,
            })
        };
        text.field("num_leaves", [leaves.len()]);
        text.field("num_cat", [sets.len()]);
        text.field("split_feature", nodes.iter().map(|node| node.column));
        text.field("split_gain", nodes.iter().map(|node| Exact(node.gain)));
        text.field("threshold", nodes.iter().map(|node| Exact(node.threshold)));
        text.field("decision_type", nodes.iter().map(|node| node.decision));
        text.field("left_child", children(0));
        text.field("right_child", children(1));
        text.field("leaf_value", leaves.iter().map(|leaf| Exact(base + leaf.value)));
        text.field("leaf_count", leaves.iter().map(|leaf| leaf.rows));
        text.field(
            "internal_count",
            rows_at_splits(nodes.iter().map(|node| node.children), leaves),
        );
        if !sets.is_empty() {
            let ends = sets.iter().scan(0, |end, set| {
                *end += set.len();
                Some(*end)
            });
            text.field("cat_boundaries", [0].into_iter().chain(ends));
            text.field("cat_threshold", sets.iter().flatten());
        }
        if !lines.is_empty() {
            let slopes = || lines.iter().flat_map(|line| &line.slopes);
            text.field("is_linear", [1]);
            text.field("leaf_const", lines.iter().map(|line| Exact(base + line.constant)));
            text.field("num_features", lines.iter().map(|line| line.slopes.len()));
            text.field("leaf_features", slopes().map(|&(column, _)| column));
            text.field("leaf_coeff", slopes().map(|&(_, slope)| Exact(slope)));
        }
        text.field("shrinkage", [1]);
    }
}
