//! A tree as the model file holds it: parallel arrays, which are checked whole on the way in.

use serde::{Deserialize, Serialize};

use super::{Child, Leaf, Split, Test, Tree};
use crate::features::FeatureKind;

/// As many as `leaves` allows. It also bounds the depth of every walk.
const MOST_LEAVES: usize = 4096;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredTree {
    score: u32,
    features: Vec<u32>,
    /// For the splits on numbers, in order.
    thresholds: Vec<f64>,
    /// For the splits on categories, in order: the codes that go left.
    categories: Vec<Vec<u32>>,
    missing_left: Vec<u32>,
    /// Each split's left and right child: split k as 2k, and leaf k as 2k + 1.
    children: Vec<u32>,
    gains: Vec<f64>,
    values: Vec<f64>,
    rows: Vec<u32>,
}

impl StoredTree {
    pub fn new(Tree { score, splits, leaves }: &Tree) -> Self {
        let (mut thresholds, mut categories) = (Vec::new(), Vec::new());
        for split in splits {
            match &split.test {
                Test::AtMost(threshold) => thresholds.push(*threshold),
                Test::OneOf(codes) => categories.push(codes.clone()),
            }
        }
        let number = |child: Child| match child {
            Child::Split(split) => 2 * split,
            Child::Leaf(leaf) => 2 * leaf + 1,
        };
        Self {
            score: *score,
            features: splits.iter().map(|split| split.feature).collect(),
            thresholds,
            categories,
            missing_left: splits.iter().map(|split| split.missing_left.into()).collect(),
            children: splits
                .iter()
                .flat_map(|split| [split.left, split.right])
                .map(number)
                .collect(),
            gains: splits.iter().map(|split| split.gain.min(f64::MAX)).collect(),
            values: leaves.iter().map(|leaf| leaf.value).collect(),
            rows: leaves.iter().map(|leaf| leaf.rows).collect(),
        }
    }

    /// The tree, if it is one, and suits a model with these features and `width` scores a row.
    pub fn into_tree(self, kinds: &[FeatureKind], features: usize, width: usize) -> Option<Tree> {
        let count = self.features.len();
        let fits = (self.score as usize) < width
            && count < MOST_LEAVES
            && [self.missing_left.len(), self.gains.len()] == [count; 2]
            && [self.values.len(), self.rows.len()] == [count + 1; 2]
            && self.children.len() == 2 * count
            && self.thresholds.len() + self.categories.len() == count
            && !self.rows.contains(&0)
            && self.rows.iter().try_fold(0u32, |sum, &rows| sum.checked_add(rows)).is_some();
        fits.then_some(())?;

        // Each node but the root is the child of one split, which comes before it.
        let mut has_parent = vec![false; 2 * count + 2];
        let mut child = |parent: usize, number: u32| {
            let (index, is_leaf) = (number / 2, number % 2 == 1);
            let in_range = is_leaf || (parent + 1..count).contains(&(index as usize));
            let taken = std::mem::replace(has_parent.get_mut(number as usize)?, true);
            (in_range && !taken).then_some(if is_leaf {
                Child::Leaf(index)
            } else {
                Child::Split(index)
            })
        };
        let (mut thresholds, mut categories) =
            (self.thresholds.into_iter(), self.categories.into_iter());
        let mut splits = Vec::with_capacity(count);
        for (index, &feature) in self.features.iter().enumerate() {
            let test = match kinds.get(feature as usize) {
                _ if feature as usize >= features => return None,
                Some(&FeatureKind::Category { levels }) => {
                    Test::OneOf(categories.next().filter(|codes| {
                        codes.is_sorted_by(|a, b| a < b)
                            && codes.iter().all(|&code| (code as usize) < levels)
                    })?)
                }
                _ => Test::AtMost(thresholds.next()?),
            };
            splits.push(Split {
                feature,
                test,
                missing_left: self.missing_left[index] != 0,
                left: child(index, self.children[2 * index])?,
                right: child(index, self.children[2 * index + 1])?,
                gain: self.gains[index].max(0.0),
            });
        }
        let leaves = self.values.iter().zip(self.rows).map(|(&value, rows)| Leaf { value, rows });
        Some(Tree { score: self.score, splits, leaves: leaves.collect() })
    }
}
