//! Going on with new rows gives nearly the model of all rows, and sparse weights learn.

use std::ops::Range;

use serde_json::json;

use super::case::Case;
use super::{SMOOTH_LOSSES, assert_all_near};
use crate::learner::{Learner, Outlook, Problem};
use crate::linear::{Incremental, remember};
use crate::loss::BuiltinLoss::{Hinge, Logistic, Quantile, Softmax, Squared};
use crate::model::{Scorer, Term, Weights};
use crate::num::Random;
use crate::task::finish;
use crate::{Loss, Model};

/// Trains on some rows, and keeps `remembered` of the evidence in `init`.
fn learn(case: &Case, rows: Range<usize>, init: Option<&Scorer>, remembered: f64) -> Scorer {
    case.subset(&Vec::from_iter(rows)).as_problem(&json!({ "tolerance": 1e-10 }), |problem| {
        let problem = Problem { init, remembered, ..problem };
        let mut learner = finish(Incremental::new(problem)).unwrap();
        for _ in 0..200 {
            if finish(learner.step()).unwrap().outlook != Outlook::Improving {
                break;
            }
        }
        learner.keep();
        let (mut model, _) = learner.finish().unwrap();
        finish(remember(&problem, &mut model, None, None)).unwrap();
        model
    })
}

/// Goes on through some rows, `size` at a time.
fn in_batches(case: &Case, start: Scorer, rows: Range<usize>, size: usize) -> Scorer {
    rows.step_by(size).fold(start, |model, row| learn(case, row..row + size, Some(&model), 1.0))
}

fn weights_of(model: &Scorer) -> Vec<f64> {
    [model.linear().unwrap().weights.to_dense().unwrap(), model.base.clone()].concat()
}

/// The share of the way from `start` to the minimum on all rows that is left at `end`.
fn left(case: &Case, start: &Scorer, end: &Scorer) -> f64 {
    let algorithm = if case.loss.is_smooth() { "cd" } else { "adagrad" };
    let minimum = case.train(&json!({ "algorithm": algorithm })).objective();
    let [start, end] = [start, end].map(|model| case.objective(&weights_of(model)) - minimum);
    end / start
}

#[test]
fn under_the_squared_loss_batches_of_any_size_give_the_ridge_of_all_rows() {
    // Columns that no row lacks are centred.
    for shift in [0.0, 100.0] {
        let case = Case::new(Squared, 60, 6).mapped(|_, value| value + shift);
        let start = case
            .subset(&Vec::from_iter(0..20))
            .train(&json!({ "algorithm": "cg", "tolerance": 1e-14 }));
        let saved = Model::load(&start.save().unwrap()).unwrap();
        for size in [1, 8, 40] {
            let model = in_batches(&case, saved.scorer.clone(), 20..60, size);
            assert_all_near(&weights_of(&model), &case.ridge(), 1e-4);
        }
    }
}

#[test]
fn every_loss_wins_most_of_what_retraining_wins() {
    for loss in SMOOTH_LOSSES.into_iter().chain([Hinge, Quantile { level: 0.7 }]) {
        let case = Case::new(loss, 400, 6);
        let start = learn(&case, 0..100, None, 0.0);
        let left = left(&case, &start, &in_batches(&case, start.clone(), 100..400, 10));
        assert!(left < 0.3, "{loss:?}: {left}");
    }
}

#[test]
fn features_beyond_the_full_block_go_on_from_their_diagonal() {
    let case = Case::new(Logistic, 500, 90);
    let start = learn(&case, 0..200, None, 0.0);
    let left = left(&case, &start, &in_batches(&case, start.clone(), 200..500, 50));
    assert!(left < 0.3, "{left}");
}

#[test]
fn forgetting_counts_the_earlier_rows_for_less() {
    let mut case = Case::new(Squared, 60, 4);
    let model = learn(&case, 40..60, Some(&learn(&case, 0..40, None, 0.0)), 0.25);
    case.weights[..40].iter_mut().for_each(|weight| *weight *= 0.25);
    assert_all_near(&weights_of(&model), &case.ridge(), 1e-4);
}

#[test]
fn a_lasso_stays_sparse_and_takes_up_a_feature_that_only_small_batches_have() {
    let mut case = Case::new(Squared, 400, 8).penalised(0.05, 0.0);
    case.rows[..100].iter_mut().for_each(|row| row[0] = 0.0);
    let model = in_batches(&case, learn(&case, 0..100, None, 0.0), 100..400, 5);
    let retrained = weights_of(&case.train(&json!({ "algorithm": "cd" })).scorer);
    assert!(retrained[0] > 0.2 && weights_of(&model).contains(&0.0));
    assert_all_near(&weights_of(&model), &retrained, 2e-3);
}

#[test]
fn a_new_feature_is_learned_from_the_penalty_alone() {
    let mut case = Case::new(Squared, 60, 4);
    case.rows[..30].iter_mut().for_each(|row| row[3] = 0.0);
    let mut narrow = case.clone();
    narrow.rows.iter_mut().for_each(|row| row.truncate(3));
    let old = learn(&narrow, 0..30, None, 0.0);
    let grown = old.linear().unwrap().regrown(1, &[Some(0), Some(1), Some(2), None], &[Some(0)]);
    let start = Scorer::constant(old.base).with(Term::Linear(grown.unwrap()));
    assert_all_near(&weights_of(&learn(&case, 30..60, Some(&start), 1.0)), &case.ridge(), 1e-4);
}

/// Each class has a few words of its own, among words that all use.
fn topics(classes: usize, labels: &[usize], words: usize) -> Case {
    let mut random = Random::new(2, 0);
    let mut case = Case::new(Softmax { classes }, labels.len(), 1).penalised(0.0, 1e-3);
    for (row, &label) in case.rows.iter_mut().zip(labels) {
        *row = vec![0.0; words];
        for _ in 0..3 {
            row[4 * label + random.below(4)] = 1.0;
            row[random.below(words)] = 1.0;
        }
    }
    Case { labels: labels.iter().map(|&label| label as f64).collect(), ..case }
}

fn accuracy(case: &Case, rows: Range<usize>, model: &Scorer) -> f64 {
    case.subset(&Vec::from_iter(rows.clone())).as_problem(&json!({}), |problem| {
        let scores = finish(model.scores(problem.training.frame, None)).unwrap();
        let predictions = scores.chunks(case.loss.scores()).map(|row| case.loss.prediction(row));
        let right = predictions.zip(&problem.training.targets.labels).filter(|(a, b)| a == *b);
        right.count() as f64 / rows.len() as f64
    })
}

#[test]
fn a_batch_of_one_new_class_is_learned_and_does_not_take_the_old_rows() {
    let labels = Vec::from_iter((0..240).map(|row| if row < 200 { row % 2 } else { 2 }));
    let case = topics(3, &labels, 30);
    let old =
        learn(&Case { loss: Logistic, offsets: vec![0.0; 240], ..case.clone() }, 0..200, None, 0.0);
    let (slots, half) = (Vec::from_iter((0..30).map(Some)), old.base[0] / 2.0);
    let split = old.linear().unwrap().as_two_scores(30).unwrap();
    let grown = split.regrown(2, &slots, &[Some(0), Some(1), None]).unwrap();
    let start = Scorer::constant(vec![-half, half, -30.0]).with(Term::Linear(grown));
    let model = learn(&case, 200..220, Some(&start), 1.0);
    assert!(accuracy(&case, 0..200, &model) > 0.95, "{}", accuracy(&case, 0..200, &model));
    assert!(accuracy(&case, 220..240, &model) > 0.8, "{}", accuracy(&case, 220..240, &model));
}

#[test]
fn many_classes_get_weights_only_where_their_words_occur() {
    let case = topics(100, &Vec::from_iter((0..700).map(|row| row % 100)), 3000);
    let count = |model: &Scorer| match &model.linear().unwrap().weights {
        Weights::Sparse(matrix) => matrix.values.len(),
        Weights::Dense(_) => panic!("300,000 weights should be sparse"),
    };
    let start = learn(&case, 0..300, None, 0.0);
    assert!(count(&start) <= 300 * 6 + 11 * 100);
    let model = in_batches(&case, start.clone(), 300..600, 100);
    assert!(count(&model) > count(&start));
    let [before, after] = [&start, &model].map(|model| accuracy(&case, 600..700, model));
    assert!(before > 0.8 && after > 0.95, "{before} {after}");
}
