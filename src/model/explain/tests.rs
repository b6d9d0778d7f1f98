use super::quadrature::gauss_legendre;
use super::{Layout, check_size, contributions};
use crate::error::ErrorCode;
use crate::features::{FeatureKind, Frame};
use crate::model::{Child, Forest, Leaf, Linear, Scorer, Split, Term, Test, Tree};
use crate::num::{SparseMatrix, mix};
use crate::table::Numbers;
use crate::task::finish;

const ROWS: usize = 150;

/// Small whole numbers that are the same on every run.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 += 1;
        (mix(0, self.0) % limit as u64) as usize
    }
}

/// Values from 0 to 3, and blanks. Feature 0 is a category.
fn columns(dice: &mut Dice, count: usize) -> Vec<(FeatureKind, Numbers)> {
    let column = |feature| {
        let values = (0..ROWS).map(|_| [0.0, 1.0, 2.0, 3.0, f64::NAN][dice.below(5)]).collect();
        let kind =
            if feature == 0 { FeatureKind::Category { levels: 4 } } else { FeatureKind::Number };
        (kind, Numbers::Double(values))
    };
    (0..count).map(column).collect()
}

/// Splits a leaf once for each of `features`: the newest for a chain, else any.
fn tree(dice: &mut Dice, features: &[usize], chain: bool) -> Tree {
    let mut splits: Vec<Split> = Vec::new();
    for (index, &feature) in features.iter().enumerate() {
        let leaf = Child::Leaf(if chain { index } else { dice.below(index + 1) } as u32);
        let children = splits.iter_mut().flat_map(|split| [&mut split.left, &mut split.right]);
        children
            .filter(|child| **child == leaf)
            .for_each(|child| *child = Child::Split(index as u32));
        let test = match feature {
            0 => Test::OneOf((0..4).filter(|_| dice.below(2) == 0).collect()),
            _ => Test::AtMost(dice.below(3) as f64 + 0.5),
        };
        let (missing_left, right) = (dice.below(2) == 0, Child::Leaf(index as u32 + 1));
        splits.push(Split {
            feature: feature as u32,
            test,
            missing_left,
            left: leaf,
            right,
            gain: 1.0,
        });
    }
    let leaf = |_| Leaf::new(dice.below(200) as f64 / 50.0 - 2.0, 1 + dice.below(90) as u32);
    Tree::new(0, splits, (0..=features.len()).map(leaf).collect())
}

fn explained(scorer: &Scorer, frame: &Frame) -> (Vec<f64>, Vec<f64>) {
    let (scores, columns) = (scorer.base.len(), frame.features());
    let layout = Layout { scores, columns, column_of: (0..columns).collect() };
    finish(contributions(scorer, frame, &layout)).unwrap()
}

fn scorer_of(trees: Vec<Tree>) -> Scorer {
    Scorer::constant(vec![0.5]).with(Term::Forest(Forest::new(trees)))
}

fn rows_under(tree: &Tree, node: Child) -> f64 {
    match node {
        Child::Leaf(leaf) => tree.leaves[leaf as usize].rows.into(),
        Child::Split(split) => {
            let Split { left, right, .. } = tree.splits[split as usize];
            rows_under(tree, left) + rows_under(tree, right)
        }
    }
}

/// The tree's expected value when only the features in the bit set `known` are known.
fn expectation(tree: &Tree, node: Child, row: &[f64], known: usize) -> f64 {
    let split = match node {
        Child::Leaf(leaf) => return tree.leaves[leaf as usize].value,
        Child::Split(split) => &tree.splits[split as usize],
    };
    if known >> split.feature & 1 == 1 {
        return expectation(tree, split.child_for(row[split.feature as usize]), row, known);
    }
    let weighted = |child| rows_under(tree, child) * expectation(tree, child, row, known);
    (weighted(split.left) + weighted(split.right)) / rows_under(tree, node)
}

fn shapley(tree: &Tree, row: &[f64], feature: usize) -> f64 {
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let worth = |known| expectation(tree, tree.root(), row, known);
    let term = |others: usize| {
        let size = others.count_ones() as usize;
        let weight = factorial(size) * factorial(row.len() - size - 1) / factorial(row.len());
        weight * (worth(others | 1 << feature) - worth(others))
    };
    (0..1 << row.len()).filter(|others| others >> feature & 1 == 0).map(term).sum()
}

#[test]
fn quadrature_integrates_its_highest_degree() {
    for count in [8, 16, 64, 512] {
        let degree = 2 * count as i32 - 1;
        let sum: f64 =
            gauss_legendre(count).iter().map(|(t, weight)| weight * t.powi(degree)).sum();
        assert!((sum * f64::from(degree + 1) - 1.0).abs() < 1e-11, "{count}: {sum}");
    }
}

#[test]
fn tree_values_equal_the_definition_of_shapley_values() {
    let dice = &mut Dice(0);
    let dense = columns(dice, 4);
    let mut sparse = SparseMatrix::new(1);
    for row in 0..ROWS {
        sparse.push_row(&[0][..row % 2], &[1.0 + (row % 3) as f32][..row % 2]).unwrap();
    }
    let frame = Frame::of(&dense, Some(sparse), ROWS);
    for splits in [0, 1, 2, 5, 12, 25] {
        let features: Vec<usize> = (0..splits).map(|_| dice.below(5)).collect();
        let tree = tree(dice, &features, false);
        let (base, values) = explained(&scorer_of(vec![tree.clone()]), &frame);
        assert!((base[0] - 0.5 - expectation(&tree, tree.root(), &[], 0)).abs() < 1e-13);
        for (row, values) in values.chunks(5).enumerate() {
            let mut cells: Vec<f64> = (0..4).map(|feature| frame.value(feature, row)).collect();
            cells.push((row % 2 * (1 + row % 3)) as f64);
            for (feature, value) in values.iter().enumerate() {
                assert!((value - shapley(&tree, &cells, feature)).abs() < 1e-13);
            }
        }
    }
}

#[test]
fn very_deep_trees_still_add_up() {
    let dice = &mut Dice(1000);
    let dense = columns(dice, 120);
    let frame = Frame::of(&dense, None, ROWS);
    let features: Vec<usize> = (0..200).map(|split| split % 120).collect();
    let scorer = scorer_of(vec![tree(dice, &features, true), tree(dice, &features, false)]);
    let (base, values) = explained(&scorer, &frame);
    let scores = finish(scorer.scores(&frame, None)).unwrap();
    for (values, score) in values.chunks(120).zip(scores) {
        assert!((base[0] + values.iter().sum::<f64>() - score).abs() < 1e-11);
    }
}

#[test]
fn linear_terms_count_from_the_mean() {
    let dense = [
        (FeatureKind::Number, Numbers::Double(vec![13.0, f64::NAN])),
        (FeatureKind::Category { levels: 2 }, Numbers::Double(vec![1.0, f64::NAN])),
    ];
    // The number, its blank, the two levels and their blank; the second score is the first negated.
    let weights = [2.0, 0.25, 5.0, 7.0, 9.0].iter().flat_map(|&weight| [weight, -weight]).collect();
    let linear = Linear::dense(vec![10.0, 0.0], weights);
    let scorer = Scorer::constant(vec![1.0, 3.0]).with(Term::Linear(linear));
    let (base, values) = explained(&scorer, &Frame::of(&dense, None, 2));
    assert_eq!(base, [21.0, -17.0]);
    assert_eq!(values, [6.0, 7.0, -6.0, -7.0, 0.25, 9.0, -0.25, -9.0]);
}

#[test]
fn a_result_past_the_limit_says_how_many_rows_fit() {
    let layout = Layout { scores: 4, columns: 1 << 15, column_of: Vec::new() };
    assert!(check_size(1024, &layout).is_ok());
    let error = check_size(1025, &layout).unwrap_err();
    assert_eq!(error.code(), ErrorCode::Limit);
    assert!(error.to_string().contains("at most 1024 rows"));
}
