//! How a run ends, and what is refused.

use serde_json::json;

use super::case::{Case, weights_of};
use super::naive::{dot, plus};
use super::{SMOOTH_LOSSES, all_solvers, assert_all_near, exact_solvers, with};
use crate::linear::certificate::Certifier;
use crate::linear::solvers::Method;
use crate::loss::BuiltinLoss::{Hinge, Logistic, Poisson, Quantile, Softmax, Squared};
use crate::testing::{assert_near, message};
use crate::{Carried, ErrorCode, StopReason, Table, Training, WarningCode, train};

/// The last column is nearly a copy of the first, and the labels follow their difference.
fn narrow_valley(l2: f64) -> Case {
    let mut case = Case::new(Squared, 60, 4).penalised(0.0, l2).held_dense(true);
    for (row, label) in case.rows.iter_mut().zip(&mut case.labels) {
        *label += 5.0 * row[3];
        row[3] = row[0] + 1e-4 * row[3];
    }
    case
}

#[test]
fn small_steps_are_no_certificate() {
    for case in [narrow_valley(0.0), narrow_valley(1e-10)] {
        let minimum = case.objective(&case.ridge());
        for solver in all_solvers(0.0) {
            let model = case.train(&with(&solver, json!({ "iterations": 300 })));
            let is_there = model.objective() <= minimum * (1.0 + 1e-6);
            assert!(is_there || model.stop_reason() == StopReason::Iterations, "{solver}");
        }
        assert_eq!(case.train(&json!({ "algorithm": "cg" })).stop_reason(), StopReason::Converged);
    }
}

#[test]
fn converged_means_within_the_tolerance() {
    for (l1, l2) in [(0.0, 1e-3), (1e-3, 0.0), (0.0, 0.0)] {
        let case = Case::new(Logistic, 100, 12).penalised(l1, l2);
        let minimum = case.train(&json!({ "algorithm": "cd", "tolerance": 1e-12 })).objective();
        for (solver, tolerance) in exact_solvers(l1).iter().flat_map(|s| [(s, 1e-2), (s, 1e-6)]) {
            let model = case.train(&with(solver, json!({ "tolerance": tolerance })));
            assert_eq!(model.stop_reason(), StopReason::Converged, "{solver}");
            assert_near(model.objective(), minimum, tolerance * model.objective());
        }
    }
}

#[test]
fn the_certificate_of_a_lasso_is_never_below_the_distance_to_the_minimum() {
    for (loss, l2) in SMOOTH_LOSSES.into_iter().flat_map(|loss| [(loss, 0.0), (loss, 0.1)]) {
        let case = Case::new(loss, 40, 5).penalised(0.02, l2);
        let minimum = case.train(&json!({ "algorithm": "cd", "tolerance": 1e-12 })).objective();
        case.inside(async |objective, point| {
            let options = case.options(&json!({ "algorithm": "momentum" }));
            let mut method = Method::new(objective, point, &options).await.unwrap();
            let mut certifier = Certifier::new(objective, 0.0).unwrap();
            for _ in 0..25 {
                method.step(objective, point).await.unwrap();
                objective.reevaluate(point).await;
                let bound = certifier.bound(objective, point, false).await.unwrap();
                assert!(bound >= point.objective - minimum - 1e-12, "{loss:?} {l2}");
            }
        });
    }
}

#[test]
fn running_out_of_iterations_unasked_is_a_warning() {
    let model = narrow_valley(1e-10).train(&json!({ "algorithm": "svrg" }));
    assert_eq!(model.stop_reason(), StopReason::Iterations);
    assert!(message(model.warnings(), WarningCode::NotConverged).contains("`l2`"));
}

#[test]
fn separable_data_without_a_penalty_ends_in_finite_weights_and_a_warning() {
    for loss in [Logistic, Softmax { classes: 2 }] {
        let mut case = Case::new(loss, 60, 3).penalised(0.0, 0.0);
        case.labels = case.rows.iter().map(|row| f64::from(row[0] > 0.0)).collect();
        for solver in all_solvers(0.0) {
            let model = case.train(&solver);
            assert!(message(model.warnings(), WarningCode::Separable).contains("`l2`"));
            assert_ne!(model.stop_reason(), StopReason::Converged);
            assert!(weights_of(&model).iter().all(|weight| weight.is_finite()));
        }
    }
}

#[test]
fn a_learning_rate_that_diverges_ends_in_finite_weights_and_a_warning() {
    for loss in [Squared, Logistic, Poisson, Softmax { classes: 3 }] {
        let case = Case::new(loss, 60, 5);
        let constant = case.train(&json!({ "algorithm": "cd", "l1": 1e9 })).objective();
        for algorithm in ["cd", "svrg", "momentum", "sgd", "adagrad"] {
            for rate in [1e3, 1e300] {
                let model = case.train(&json!({ "algorithm": algorithm, "learningRate": rate }));
                let is_warned = model.warnings().iter().any(|w| w.code == WarningCode::Diverged);
                assert!(is_warned, "{loss:?} {algorithm} {rate}");
                assert!(case.objective(&weights_of(&model)) <= constant + 1e-9);
            }
        }
    }
}

#[test]
fn pairings_that_cannot_work_name_one_that_does() {
    let refusal =
        |case: Case, json| train(&case.table(), &case.options(&json)).unwrap_err().to_string();
    for loss in [Hinge, Quantile { level: 0.5 }] {
        for solver in exact_solvers(0.0) {
            assert!(refusal(Case::new(loss, 20, 2), solver).contains("`sgd` or `adagrad`"));
        }
    }
    let case = || Case::new(Squared, 20, 2);
    assert!(refusal(case(), json!({ "algorithm": "cg", "l1": 0.1 })).contains("`cd`"));
    assert!(refusal(case(), json!({ "algorithm": "cd", "topK": 1 })).contains("`greedy`"));
}

#[test]
fn a_model_too_large_to_save_is_refused_before_training() {
    let labels = (0..2000).map(|row| f64::from(row % 1000)).collect();
    let carried = Carried { labels: Some(labels), ..Default::default() };
    let (starts, indices) = ((0..=2000).map(|row| row * 20).collect(), (0..40_000).collect());
    let table = Table::from_csr(40_000, starts, indices, vec![1.0; 40_000], carried).unwrap();
    let options = crate::testing::options(json!({ "algorithm": "cg", "loss": "softmax" }));
    assert_eq!(train(&table, &options).unwrap_err().code(), ErrorCode::Limit);
}

#[test]
fn validation_reports_the_loss_of_the_model_that_is_kept() {
    let all = Case::new(Poisson, 120, 25).penalised(0.0, 1e-5);
    let [training, held] = [0..40, 40..120].map(|rows| all.subset(&Vec::from_iter(rows)));
    for solver in all_solvers(0.0) {
        let options = training.options(&with(&solver, json!({ "earlyStopping": 3 })));
        let (table, other) = (training.table(), held.table());
        let model = Training::new(&table, &options).validation(&other).run().unwrap();
        let losses = model.history().iter().filter_map(|progress| progress.validation);
        assert_near(held.mean_loss(&weights_of(&model)), losses.fold(f64::MAX, f64::min), 1e-9);
        assert_eq!(model.stop_reason(), StopReason::EarlyStopping);
    }
}

#[test]
fn data_without_anything_to_learn_gives_the_constant_model() {
    let flat = Case::new(Squared, 30, 3).penalised(0.0, 0.0).held_dense(true).mapped(|_, _| 7.0);
    let crushed = Case::new(Squared, 30, 3).penalised(0.0, 1e200);
    for case in [flat, crushed] {
        let residuals = plus(&case.labels, -1.0, &case.offsets);
        let mean = dot(&residuals, &case.shares());
        for solver in all_solvers(0.0) {
            let model = case.train(&solver);
            assert_all_near(&weights_of(&model), &[0.0, 0.0, 0.0, mean], 1e-9);
            assert_eq!(model.stop_reason(), StopReason::Converged, "{solver}");
        }
    }
}
