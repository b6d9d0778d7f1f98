use super::*;
use crate::features::FeatureKind;
use crate::model::Leaf;
use crate::num::{Random, SparseMatrix};
use crate::table::Numbers;
use crate::task;

const LEVELS: usize = 100;

/// Features 0 and 1 are numbers, 2 is a category and the rest are sparse. Values often equal a
/// threshold.
fn random_tree(leaves: u32, random: &mut Random) -> Tree {
    let mut splits: Vec<Split> = Vec::new();
    for new in 1..leaves {
        let old = Child::Leaf(random.below(new as usize) as u32);
        let children = splits.iter_mut().flat_map(|split| [&mut split.left, &mut split.right]);
        children.filter(|child| **child == old).for_each(|child| *child = Child::Split(new - 1));
        let feature = [0, 2, 4, 5, 7][random.below(5)];
        let test = match feature {
            2 => Test::OneOf((0..LEVELS as u32).filter(|_| random.below(2) == 0).collect()),
            _ => Test::AtMost(random.below(9) as f64 - 4.0),
        };
        let (missing_left, right) = (random.below(2) == 0, Child::Leaf(new));
        splits.push(Split { feature, test, missing_left, left: old, right, gain: 1.0 });
    }
    let leaves = (0..leaves).map(|_| Leaf::new(random.uniform(), 1)).collect();
    Tree::new(random.below(2) as u32, splits, leaves)
}

#[test]
fn tiles_give_the_bits_of_a_walk_down_each_tree() {
    let mut random = Random::new(5, 0);
    let sizes = [1, 2, 31, 31, 31, 128, 129, 300];
    let forest = Forest::new(sizes.map(|leaves| random_tree(leaves, &mut random)).into());
    for rows in [0, 1, 15, 16, 17, 128, 1000] {
        let mut column = |count: usize, lowest: f64| {
            let mut draw = || Some(random.below(count + 2)).filter(|&value| value < count);
            let values = (0..rows).map(|_| draw().map_or(f64::NAN, |value| value as f64 + lowest));
            Numbers::Double(values.collect())
        };
        let dense = [
            (FeatureKind::Number, column(9, -4.0)),
            (FeatureKind::Number, column(9, -4.0)),
            (FeatureKind::Category { levels: LEVELS }, column(LEVELS, 0.0)),
        ];
        let (mut sparse, mut expected) = (SparseMatrix::new(7), vec![0.5; rows * 2]);
        for (row, scores) in expected.chunks_mut(2).enumerate() {
            let all: Vec<f32> = (0..7).map(|_| [0.0, 0.0, -2.0, 3.0][random.below(4)]).collect();
            let (indices, values): (Vec<u32>, Vec<f32>) =
                (0..).zip(all.clone()).filter(|entry| entry.1 != 0.0).unzip();
            sparse.push_row(&indices, &values).unwrap();
            let value = |feature: usize| match dense.get(feature) {
                Some((_, numbers)) => numbers.get(row),
                None => all[feature - 3].into(),
            };
            for tree in forest.trees() {
                scores[tree.score as usize] += tree.leaf_for(value).value;
            }
        }
        let mut scores = vec![0.5; rows * 2];
        task::finish(forest.add_to(&Frame::of(&dense, Some(sparse), rows), 0, &mut scores, 2))
            .unwrap();
        assert_eq!(scores, expected);
    }
}
