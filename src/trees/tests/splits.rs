//! Missing values, categories and the draws of features and thresholds.

use super::*;
use crate::model::Test;

const NAN: f64 = f64::NAN;

fn stump() -> Value {
    json!({ "iterations": 1, "learningRate": 1, "leaves": 2 })
}

/// The predictions for `asked` of a stump on one column, with so many rows of each value and label.
fn predictions(kind: FeatureKind, groups: &[(f64, f64, usize)], asked: &[f64]) -> Vec<f64> {
    let rows = groups.iter().flat_map(|&(value, label, rows)| vec![(value, label); rows]);
    let (values, labels): (Vec<f64>, Vec<f64>) = rows.unzip();
    let outcome = Data::new(vec![(kind, numbers(values).1)], labels).train(stump());
    let asked = Data::new(vec![(kind, numbers(asked.to_vec()).1)], asked.to_vec());
    outcome.scores(&asked).iter().map(|score| score.round()).collect()
}

#[test]
fn missing_values_learn_their_side() {
    for kind in [FeatureKind::Number, FeatureKind::Category { levels: 2 }] {
        for label in [10.0, 90.0] {
            let groups = [(0.0, 10.0, 90), (1.0, 90.0, 30), (NAN, label, 30)];
            assert_eq!(predictions(kind, &groups, &[0.0, 1.0, NAN]), [10.0, 90.0, label]);
        }
    }
}

#[test]
fn being_missing_can_be_the_whole_signal() {
    let groups = [(1.0, 10.0, 30), (NAN, 90.0, 30)];
    assert_eq!(
        predictions(FeatureKind::Number, &groups, &[-1e300, 1e300, NAN]),
        [10.0, 10.0, 90.0]
    );
}

#[test]
fn values_that_training_never_saw_follow_the_larger_side() {
    for (low, high, larger) in [(90, 30, 10.0), (30, 90, 90.0)] {
        let groups = [(0.0, 10.0, low), (1.0, 90.0, high)];
        assert_eq!(predictions(FeatureKind::Number, &groups, &[NAN]), [larger]);
        let kind = FeatureKind::Category { levels: 3 };
        assert_eq!(predictions(kind, &groups, &[NAN, 2.0]), [larger; 2]);
    }
}

#[test]
fn one_split_separates_a_scattered_set_of_categories() {
    let label = |code: u32| if code % 3 == 1 { 9.0 } else { 1.0 };
    let groups: Vec<_> = (0..30).map(|code| (code.into(), label(code), 100)).collect();
    let asked: Vec<f64> = (0..30).map(f64::from).collect();
    let expected: Vec<f64> = (0..30).map(label).collect();
    assert_eq!(predictions(FeatureKind::Category { levels: 30 }, &groups, &asked), expected);
}

#[test]
fn rare_categories_are_held_back() {
    let mut groups: Vec<_> = (0..8).map(|code| (code.into(), f64::from(code < 2), 500)).collect();
    groups.push((8.0, 20.0, 9));
    assert_eq!(predictions(FeatureKind::Category { levels: 9 }, &groups, &[0.0, 8.0]), [1.0, 0.0]);
}

#[test]
fn thousands_of_categories_are_each_learned() {
    let effects = draws(2000, 1);
    let rows = (0..40_000).map(|row| row % 2000);
    let labels = rows.clone().map(|code| effects[code].round());
    let data = Data::new(vec![codes(2000, rows.map(|code| code as f64))], labels);
    // The constant model's loss is 1/8.
    assert!(data.train(json!({ "iterations": 10, "learningRate": 0.5 })).loss(&data) < 1e-3);
}

#[test]
fn of_equal_splits_the_first_feature_wins() {
    let values = draws(500, 1);
    let data = Data::new(vec![numbers(values.clone()); 70], values);
    let outcome = data.train(json!({ "iterations": 2 }));
    assert!(outcome.trees().iter().flat_map(|tree| &tree.splits).all(|split| split.feature == 0));
}

#[test]
fn trees_and_leaves_draw_their_share_of_the_features() {
    let columns: Vec<_> = (0..10).map(|seed| draws(2000, seed)).collect();
    let labels: Vec<f64> = (0..2000).map(|row| columns.iter().map(|c| c[row]).sum()).collect();
    let data = Data::new(columns.into_iter().map(numbers).collect(), labels);
    let features = |trees: &[Tree]| {
        let splits = trees.iter().flat_map(|tree| &tree.splits);
        splits.fold(0u32, |set, split| set | 1 << split.feature).count_ones()
    };
    let by_tree = data.train(json!({ "iterations": 20, "columnSample": 0.3 }));
    assert!(by_tree.trees().chunks(1).all(|tree| features(tree) == 3));
    assert_eq!(features(by_tree.trees()), 10);

    let roots = |hidden: fn(&mut Settings)| {
        let options = json!({ "iterations": 20, "learningRate": 1e-9, "leaves": 2 });
        let extras = Extras { hidden: Some(hidden), ..Extras::default() };
        features(data.train_with(options, extras).unwrap().trees())
    };
    assert_eq!(roots(|_| {}), 1);
    assert!(roots(|settings| settings.node_column_sample = 0.1) > 5);
}

#[test]
fn random_thresholds_spread_over_the_values() {
    let data = Data::new(vec![numbers(draws(2000, 1))], draws(2000, 1));
    let options = json!({ "iterations": 200, "learningRate": 1e-9, "leaves": 2 });
    let hidden = Some((|settings| settings.random_thresholds = true) as fn(&mut Settings));
    let outcome = data.train_with(options, Extras { hidden, ..Extras::default() }).unwrap();
    let mut quarters = [0; 4];
    for tree in outcome.trees() {
        let Test::AtMost(threshold) = tree.splits[0].test else { unreachable!() };
        quarters[(threshold * 4.0) as usize] += 1;
    }
    assert!(quarters.iter().all(|count| (30..70).contains(count)), "{quarters:?}");
}
