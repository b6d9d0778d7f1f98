//! Stand-ins for the earlier rows, which show what a change to one tree does in another's leaves.
//!
//! A stand-in has no values, only a rank from 0 to 1 in each feature, which is a hash. Where a split
//! sent a share p of the earlier rows left, the stand-ins with the lowest share p of ranks go left.
//! So they fill every tree's leaves as those rows did, and leaves that ask for similar things share
//! stand-ins. In a category, the rank picks a level.

use crate::features::FeatureKind;
use crate::model::{Child, Test, Tree};
use crate::num::mix;

pub const STAND_INS: usize = 512;

pub struct StandIns<'a> {
    kinds: &'a [FeatureKind],
    seed: u64,
}

/// The ranks in its own feature that reach a split, and the one that divides them.
#[derive(Clone, Copy)]
struct Ranks {
    low: f64,
    cut: f64,
    high: f64,
}

impl<'a> StandIns<'a> {
    pub fn new(kinds: &'a [FeatureKind], seed: u64) -> Self {
        Self { kinds, seed }
    }

    /// Each stand-in's leaf.
    pub fn leaves(&self, tree: &Tree) -> [u32; STAND_INS] {
        let ranks = ranks(tree);
        let child = |stand_in: usize, index: usize| {
            let split = &tree.splits[index];
            let bits = mix(self.seed, u64::from(split.feature) << 32 | stand_in as u64) >> 32;
            let rank = f64::from(bits as u32) / (1u64 << 32) as f64;
            match (&split.test, self.kinds.get(split.feature as usize)) {
                (Test::OneOf(_), Some(&FeatureKind::Category { levels })) => {
                    split.child_for((rank * levels as f64).floor())
                }
                _ => [split.right, split.left][usize::from(rank < ranks[index].cut)],
            }
        };
        std::array::from_fn(|stand_in| {
            let mut node = tree.root();
            loop {
                match node {
                    Child::Leaf(leaf) => return leaf,
                    Child::Split(index) => node = child(stand_in, index as usize),
                }
            }
        })
    }
}

fn ranks(tree: &Tree) -> Vec<Ranks> {
    let mut parents = vec![None; tree.splits.len()];
    let mut hessians = vec![0.0; tree.splits.len()];
    let mut left_shares = vec![0.0; tree.splits.len()];
    for (index, split) in tree.splits.iter().enumerate().rev() {
        let [left, right] = [split.left, split.right].map(|child| match child {
            Child::Leaf(leaf) => f64::from(tree.leaves[leaf as usize].hessian),
            Child::Split(below) => {
                parents[below as usize] = Some((index, child == split.left));
                hessians[below as usize]
            }
        });
        hessians[index] = left + right;
        left_shares[index] = left / (left + right).max(f64::MIN_POSITIVE);
    }

    let mut ranks: Vec<Ranks> = Vec::with_capacity(tree.splits.len());
    for (index, split) in tree.splits.iter().enumerate() {
        let mut ancestors = std::iter::successors(parents[index], |&(above, _)| parents[above]);
        let (low, high) = match ancestors.find(|at| tree.splits[at.0].feature == split.feature) {
            Some((above, true)) => (ranks[above].low, ranks[above].cut),
            Some((above, false)) => (ranks[above].cut, ranks[above].high),
            None => (0.0, 1.0),
        };
        ranks.push(Ranks { low, cut: low + left_shares[index] * (high - low), high });
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Leaf, Split};

    #[test]
    fn stand_ins_fill_leaves_as_the_rows_did_and_agree_between_trees() {
        let split = |left, right| Split {
            feature: 0,
            test: Test::AtMost(0.0),
            missing_left: false,
            left,
            right,
            gain: 0.0,
        };
        let tree = |splits, hessians: &[f32]| {
            let leaves = hessians.iter().map(|&hessian| Leaf { value: 0.0, rows: 1, hessian });
            Tree { score: 0, shrinkage: 1.0, splits, leaves: leaves.collect() }
        };
        let [first, second, third] = [0, 1, 2].map(Child::Leaf);
        let stump = tree(vec![split(first, second)], &[6.0, 4.0]);
        let chain = vec![split(first, Child::Split(1)), split(second, third)];
        let stand_ins = StandIns::new(&[FeatureKind::Number], 1);
        let (two, three) =
            (stand_ins.leaves(&stump), stand_ins.leaves(&tree(chain, &[1.0, 5.0, 4.0])));
        assert!(two.iter().zip(three).all(|(&of_two, of_three)| (of_two == 1) == (of_three == 2)));
        for (leaf, share) in [(0, 0.1), (1, 0.5), (2, 0.4)] {
            let found = three.iter().filter(|&&at| at == leaf).count() as f64 / STAND_INS as f64;
            assert!((found - share).abs() < 0.07, "{found}");
        }
    }
}
