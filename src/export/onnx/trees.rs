//! Trees as one `TreeEnsemble` node, the only tree operator that works in double precision.

use super::graph::Graph;
use super::proto::{Attribute, Element, Tensor};
use crate::error::Result;
use crate::export::features::Feature;
use crate::export::refusal::refusal;
use crate::model::{Child, Leaf, Split, Test, Tree};
use crate::options::ExportFormat::Onnx;

const BRANCH_LEQ: u8 = 0;
const BRANCH_MEMBER: u8 = 6;

/// The trees' scores. In `matrix`, a missing category has the code after its column's last.
pub fn scores(
    graph: &mut Graph,
    matrix: &str,
    trees: &[Tree],
    features: &[Feature],
    width: usize,
) -> Result<String> {
    let mut ensemble = Ensemble::default();
    trees.iter().try_for_each(|tree| ensemble.add(tree, features))?;
    if trees.is_empty() {
        ensemble.add(&Tree::new(0, Vec::new(), vec![Leaf::new(0.0, 1)]), features)?;
    }
    Ok(graph.apply_with("TreeEnsemble", &[matrix], ensemble.attributes(width)))
}

#[derive(Default)]
struct Ensemble {
    roots: Vec<i64>,
    modes: Vec<u8>,
    features: Vec<i64>,
    thresholds: Vec<f64>,
    missing_left: Vec<i64>,
    /// The sets of the category splits, each ended by NaN.
    members: Vec<f64>,
    /// For the left side and the right: each child's index, and whether it is a leaf.
    children: [(Vec<i64>, Vec<i64>); 2],
    leaf_scores: Vec<i64>,
    leaf_values: Vec<f64>,
}

impl Ensemble {
    fn add(&mut self, tree: &Tree, features: &[Feature]) -> Result<()> {
        let (first_split, first_leaf) = (self.modes.len() as i64, self.leaf_values.len() as i64);
        self.roots.push(first_split);
        // The operator writes a tree without splits as a node with one leaf on both sides.
        let idle = tree.splits.is_empty().then_some(Split {
            feature: 0,
            test: Test::AtMost(0.0),
            missing_left: true,
            left: Child::Leaf(0),
            right: Child::Leaf(0),
            gain: 0.0,
        });
        for split in tree.splits.iter().chain(&idle) {
            self.add_test(split, &features[split.feature as usize])?;
            for (child, (indices, leaves)) in
                [split.left, split.right].iter().zip(&mut self.children)
            {
                indices.push(match *child {
                    Child::Split(index) => first_split + i64::from(index),
                    Child::Leaf(index) => first_leaf + i64::from(index),
                });
                leaves.push(matches!(child, Child::Leaf(_)).into());
            }
        }
        self.leaf_values.extend(tree.leaves.iter().map(|leaf| leaf.value));
        self.leaf_scores.resize(self.leaf_values.len(), tree.score.into());
        Ok(())
    }

    fn add_test(&mut self, split: &Split, feature: &Feature) -> Result<()> {
        let (mode, threshold) = match (&split.test, feature.kind.levels()) {
            (Test::AtMost(threshold), _) => (BRANCH_LEQ, *threshold),
            (Test::OneOf(codes), Some(missing)) => {
                self.members.extend(codes.iter().map(|&code| f64::from(code)));
                if split.missing_left {
                    self.members.push(missing as f64);
                } else if codes.is_empty() {
                    // A set cannot be empty, so it holds a code that no row has.
                    self.members.push(missing as f64 + 1.0);
                }
                self.members.push(f64::NAN);
                (BRANCH_MEMBER, 0.0)
            }
            (Test::OneOf(_), None) | (Test::NonZeroAtMost(_), _) => {
                let what = format!("the imported splits on \"{}\"", feature.name);
                return Err(refusal(Onnx, &what, "Use `save`, and tabfit/predict.")
                    .in_column(&feature.name));
            }
        };
        self.modes.push(mode);
        self.thresholds.push(threshold);
        self.features.push(split.feature.into());
        self.missing_left.push((split.missing_left && mode == BRANCH_LEQ).into());
        Ok(())
    }

    fn attributes(self, width: usize) -> Vec<Attribute> {
        let [(left, left_leaves), (right, right_leaves)] = self.children;
        let mut attributes = vec![
            Attribute::integer("n_targets", width as i64),
            Attribute::integers("tree_roots", self.roots),
            Attribute::tensor(
                "nodes_modes",
                Tensor::raw(Element::Byte, self.modes.len(), self.modes),
            ),
            Attribute::integers("nodes_featureids", self.features),
            Attribute::tensor("nodes_splits", Tensor::doubles(&self.thresholds)),
            Attribute::integers("nodes_missing_value_tracks_true", self.missing_left),
            Attribute::integers("nodes_truenodeids", left),
            Attribute::integers("nodes_trueleafs", left_leaves),
            Attribute::integers("nodes_falsenodeids", right),
            Attribute::integers("nodes_falseleafs", right_leaves),
            Attribute::integers("leaf_targetids", self.leaf_scores),
            Attribute::tensor("leaf_weights", Tensor::doubles(&self.leaf_values)),
        ];
        if !self.members.is_empty() {
            attributes.push(Attribute::tensor("membership_values", Tensor::doubles(&self.members)));
        }
        attributes
    }
}
