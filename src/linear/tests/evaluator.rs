//! The public gradient evaluator.

use super::case::Case;
use super::naive::{dot, plus};
use super::{SMOOTH_LOSSES, assert_all_near};
use crate::loss::BuiltinLoss::{self, Hinge, Logistic, Quantile, Softmax, Squared};
use crate::testing::{assert_near, table};
use crate::{ErrorCode, GradientEvaluator, Loss};

/// Each loss on dense and on sparse rows, with some weights to try.
fn each_case(test: impl Fn(&Case, &GradientEvaluator<BuiltinLoss>, &[f64])) {
    for loss in SMOOTH_LOSSES.into_iter().chain([Hinge, Quantile { level: 0.8 }]) {
        for dense in [false, true] {
            let case = Case::new(loss, 41, 11).held_dense(dense);
            let table = case.table();
            let evaluator = GradientEvaluator::new(&table, loss).unwrap();
            let weight = |at: usize| (at * 7 % 11) as f64 / 20.0 - 0.23;
            test(&case, &evaluator, &(0..evaluator.dimension()).map(weight).collect::<Vec<_>>());
        }
    }
}

#[test]
fn losses_are_weighted_means_on_all_rows_some_rows_and_other_data() {
    each_case(|case, evaluator, weights| {
        assert_near(evaluator.loss(weights).unwrap(), case.mean_loss(weights), 1e-12);
        let (rows, some) = ([3, 20, 7], case.subset(&[3, 20, 7]));
        assert_near(
            evaluator.loss_on_rows(weights, &rows).unwrap(),
            some.mean_loss(weights),
            1e-12,
        );
        let on_other = evaluator.loss_on(weights, &some.table()).unwrap();
        assert_near(on_other, some.mean_loss(weights), 1e-12);
    });
}

#[test]
fn other_sparse_data_may_have_fewer_or_more_features() {
    let training = table("1 0:1 1:1\n2 1:2\n");
    let evaluator = GradientEvaluator::new(&training, Squared).unwrap();
    for other in ["0 0:1\n0 0:1\n", "0 0:1 5:9\n0 0:1\n"] {
        assert_eq!(evaluator.loss_on(&[3.0, 5.0, 1.0], &table(other)).unwrap(), 8.0);
    }
}

#[test]
fn derivatives_match_finite_differences() {
    each_case(|case, evaluator, weights| {
        let moved = |at: usize, by: f64| {
            let mut moved = weights.to_vec();
            moved[at] += by;
            moved
        };
        let loss = |at, by| evaluator.loss(&moved(at, by)).unwrap();
        let slopes: Vec<f64> =
            (0..weights.len()).map(|at| (loss(at, 1e-6) - loss(at, -1e-6)) / 2e-6).collect();
        assert_all_near(&evaluator.gradient(weights).unwrap(), &slopes, 1e-7);
        if case.loss.scores() == 1 {
            let gradient = |by| evaluator.gradient(&moved(2, by)).unwrap();
            let differences: Vec<f64> =
                gradient(1e-6).iter().zip(gradient(-1e-6)).map(|(a, b)| (a - b) / 2e-6).collect();
            assert_all_near(&case.hessian(weights)[2], &differences, 1e-7);
        }
    });
}

#[test]
fn row_gradients_are_sparse_and_average_to_the_full_one_at_the_scaled_weights() {
    each_case(|case, evaluator, weights| {
        let width = case.loss.scores();
        let mut mean = vec![0.0; weights.len()];
        for row in 0..41 {
            for (at, slope) in evaluator.row_gradient(weights, 0.5, row).unwrap() {
                assert!(case.dense || case.features(row)[at / width] != 0.0);
                mean[at] += slope / 41.0;
            }
        }
        let mut scaled = weights.to_vec();
        scaled[..11 * width].iter_mut().for_each(|weight| *weight *= 0.5);
        assert_all_near(&mean, &case.gradient(&scaled), 1e-12);
    });
}

#[test]
fn bounds_and_sparsity_follow_their_formulas() {
    each_case(|case, evaluator, _| {
        let (shares, rows) = (case.shares(), || (0..41).map(|row| case.features(row)));
        let most = rows().map(|row| row.iter().filter(|&&x| x != 0.0).count()).max();
        assert_eq!(Some(evaluator.sparsity()), most);
        let overall = evaluator.curvature_bound().unwrap();
        let each = evaluator.coordinate_curvature_bounds().unwrap();
        let Some(factor) = case.loss.curvature_bound() else {
            return assert_eq!((overall, each), (None, None));
        };
        let norms = rows().zip(&shares).map(|(row, share)| 41.0 * share * dot(&row, &row));
        assert_near(overall.unwrap(), factor * norms.fold(0.0, f64::max), 1e-12);
        let squares = rows().zip(&shares).fold(vec![0.0; 12], |sum, (row, share)| {
            plus(&sum, factor * share, &row.iter().map(|x| x * x).collect::<Vec<_>>())
        });
        assert_all_near(&each.unwrap(), &squares, 1e-12);
    });
}

#[test]
fn bad_arguments_are_errors() {
    let code = |case: Case| GradientEvaluator::new(&case.table(), case.loss).unwrap_err().code();
    let case = Case::new(Logistic, 5, 4);
    assert_eq!(code(Case { labels: vec![2.0; 5], ..case.clone() }), ErrorCode::BadLabel);
    let loss = BuiltinLoss::Huber { delta: -1.0 };
    assert_eq!(code(Case { loss, ..case.clone() }), ErrorCode::BadLabel);
    let classes = Case::new(Softmax { classes: 3 }, 5, 4);
    assert_eq!(code(Case { labels: vec![3.0; 5], ..classes }), ErrorCode::BadLabel);
    assert_eq!(code(Case { weights: vec![0.0; 5], ..case.clone() }), ErrorCode::BadWeight);
    let blank = case.clone().held_dense(true).mapped(|_, _| f64::NAN);
    assert_eq!(code(blank), ErrorCode::InvalidSource);
    assert!(GradientEvaluator::new(&table("x,y\n1,2\n3,4\n"), Squared).is_err());

    let table = case.table();
    let evaluator = GradientEvaluator::new(&table, Logistic).unwrap();
    assert!(evaluator.gradient(&[0.0; 4]).unwrap_err().to_string().contains("needs 5 weights"));
    assert!(
        evaluator.row_gradient(&[0.0; 5], 1.0, 5).unwrap_err().to_string().contains("no row 5")
    );
}
