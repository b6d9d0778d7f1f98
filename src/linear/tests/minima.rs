//! All solvers arrive at the same answer, and it is the right one.

use serde_json::json;

use super::case::{Case, weights_of};
use super::naive::{dot, plus};
use super::{SMOOTH_LOSSES, all_solvers, assert_all_near, exact_solvers, rough_solvers, with};
use crate::loss::BuiltinLoss::{Hinge, Logistic, Poisson, Quantile, Softmax, Squared};
use crate::testing::{assert_near, lines, trained};
use crate::{StopReason, Table, Training};

#[test]
fn ridge_equals_its_closed_form() {
    for dense in [false, true] {
        let case = Case::new(Squared, 120, 6).held_dense(dense);
        for solver in exact_solvers(0.0) {
            let model = case.train(&with(&solver, json!({ "tolerance": 1e-12 })));
            assert_all_near(&weights_of(&model), &case.ridge(), 1e-5);
        }
    }
}

#[test]
fn sparse_columns_that_few_rows_lack_are_zero_in_those() {
    let mut case = Case::new(Squared, 120, 6).mapped(|column, value| value + (column % 2) as f64);
    case.rows.iter_mut().step_by(9).for_each(|row| (row[1], row[5]) = (0.0, 0.0));
    for solver in exact_solvers(0.0) {
        let model = case.train(&with(&solver, json!({ "tolerance": 1e-12 })));
        assert_all_near(&weights_of(&model), &case.ridge(), 1e-5);
    }
}

#[test]
fn every_loss_meets_the_optimality_conditions_and_reports_its_objective() {
    for loss in SMOOTH_LOSSES {
        for (l1, l2, dense) in [(0.0, 0.01, false), (0.03, 0.0, false), (0.03, 0.01, true)] {
            let case = Case::new(loss, 120, 7).penalised(l1, l2).held_dense(dense);
            for solver in exact_solvers(l1) {
                let model = case.train(&with(&solver, json!({ "tolerance": 1e-10 })));
                let weights = weights_of(&model);
                assert_eq!(model.stop_reason(), StopReason::Converged, "{loss:?} {l1} {solver}");
                assert_all_near(&case.violations(&weights), &vec![0.0; weights.len()], 1e-4);
                assert_near(model.objective(), case.objective(&weights), 1e-11);
                assert_eq!(weights.contains(&0.0), l1 > 0.0, "{loss:?} {solver}");
            }
        }
    }
}

#[test]
fn sgd_and_adagrad_close_nearly_all_the_distance() {
    for (loss, l1) in SMOOTH_LOSSES.into_iter().flat_map(|loss| [(loss, 0.0), (loss, 0.01)]) {
        let case = Case::new(loss, 300, 7).penalised(l1, 0.01);
        let minimum = case.train(&json!({ "algorithm": "cd" })).objective();
        let constant = case.train(&json!({ "algorithm": "cd", "l1": 1e9 })).objective();
        for solver in rough_solvers() {
            let model = case.train(&solver);
            let left = (model.objective() - minimum) / (constant - minimum);
            assert!(left < 0.01, "{loss:?} {solver}: {left}");
            assert_near(model.objective(), case.objective(&weights_of(&model)), 1e-11);
        }
    }
}

#[test]
fn sgd_and_adagrad_train_hinge_and_quantile() {
    for loss in [Hinge, Quantile { level: 0.8 }] {
        let case = Case::new(loss, 200, 4);
        // The best of many plain subgradient steps.
        let (mut weights, mut minimum) = (vec![0.0; 5], f64::INFINITY);
        for step in 0..2000 {
            weights = plus(&weights, -30.0 / f64::from(30 + step), &case.violations(&weights));
            minimum = minimum.min(case.objective(&weights));
        }
        for solver in rough_solvers() {
            let reached = case.objective(&weights_of(&case.train(&solver)));
            assert_near(reached, minimum, 3e-3 * minimum);
        }
    }
}

#[test]
fn weight_two_is_a_doubled_row_and_weight_zero_a_missing_one() {
    for loss in [Logistic, Softmax { classes: 3 }] {
        let mut weighted = Case::new(loss, 90, 5).held_dense(true);
        weighted.weights = (0..90).map(|row| f64::from(row % 3)).collect();
        weighted.rows[0][0] = 1e300;
        let rows: Vec<usize> = (0..90).flat_map(|row| vec![row; row % 3]).collect();
        let repeated = Case { weights: vec![1.0; rows.len()], ..weighted.subset(&rows) };
        for solver in exact_solvers(0.0) {
            let options = with(&solver, json!({ "tolerance": 1e-12, "standardize": true }));
            let [ours, theirs] =
                [&weighted, &repeated].map(|case| weights_of(&case.train(&options)));
            assert_all_near(&ours, &theirs, 1e-4);
        }
    }
}

#[test]
fn standardize_moves_the_penalty_to_columns_of_unit_variance() {
    for dense in [false, true] {
        let case = Case::new(Squared, 80, 4).penalised(0.0, 0.5).held_dense(dense);
        let deviation = |column: usize| {
            let values: Vec<f64> = case.rows.iter().map(|row| row[column]).collect();
            let mean = dot(&values, &case.shares());
            let squares: Vec<f64> = values.iter().map(|x| (x - mean) * (x - mean)).collect();
            dot(&squares, &case.shares()).sqrt()
        };
        let mut expected = case.clone().held_dense(true).mapped(|j, x| x / deviation(j)).ridge();
        (0..4).for_each(|column| expected[column] /= deviation(column));
        let model =
            case.train(&json!({ "algorithm": "cd", "standardize": true, "tolerance": 1e-13 }));
        assert_all_near(&weights_of(&model), &expected, 1e-5);
    }
}

#[test]
fn without_an_intercept_it_stays_zero() {
    for dense in [false, true] {
        let case = Case::new(Poisson, 80, 4).held_dense(dense);
        for solver in exact_solvers(0.0) {
            let options = with(&solver, json!({ "intercept": false, "tolerance": 1e-10 }));
            let weights = weights_of(&case.train(&options));
            assert_eq!(weights[4], 0.0);
            assert_all_near(&case.violations(&weights)[..4], &[0.0; 4], 1e-4);
        }
    }
}

#[test]
fn the_scale_of_a_column_does_not_matter() {
    for dense in [false, true] {
        let case = Case::new(Logistic, 150, 4).penalised(0.0, 0.0).held_dense(dense);
        let minimum = case.train(&json!({ "algorithm": "cg", "tolerance": 1e-10 })).objective();
        let scaled = case.mapped(|column, value| value * [1e-12, 1e12, 1.0, 1e-6][column]);
        for solver in all_solvers(0.0) {
            let slack = if rough_solvers().contains(&solver) { 1e-3 } else { 1e-6 };
            assert_near(scaled.train(&solver).objective(), minimum, slack);
        }
    }
}

#[test]
fn timestamps_beside_small_numbers_are_fitted_exactly() {
    let text = lines("time,dose,y", 40, |day| {
        format!(
            "{},{},{}",
            1_700_000_000_000 + 86_400_000 * day as u64,
            day % 7,
            2 * day + day % 7 * 5
        )
    });
    for solver in exact_solvers(0.0) {
        let model = trained(&text, with(&solver, json!({ "target": "y", "l2": 0 })));
        assert_near(weights_of(&model)[1], 5.0, 1e-4);
        assert_eq!(model.stop_reason(), StopReason::Converged, "{solver}");
    }
}

#[test]
fn huber_follows_the_scale_of_prices_and_ignores_outliers() {
    let text = lines("area,price", 200, |row| {
        let area = 30 + row * 37 % 100;
        format!("{area},{}", 3000 * area + row % 5 * 1000 + usize::from(row % 50 == 0) * 90_000_000)
    });
    for solver in all_solvers(0.0) {
        let model =
            trained(&text, with(&solver, json!({ "target": "price", "loss": "huber", "l2": 0 })));
        assert_near(weights_of(&model)[0], 3000.0, 300.0);
    }
}

#[test]
fn init_goes_on_from_the_weights_on_the_same_rows_or_on_new_ones() {
    for dense in [false, true] {
        let all = Case::new(Softmax { classes: 3 }, 160, 5).held_dense(dense);
        let [old, new] = [0..80, 80..160].map(|rows| all.subset(&Vec::from_iter(rows)));
        let start = old.train(&json!({ "algorithm": "cd" }));
        let minimum = new.train(&json!({ "algorithm": "cd" })).objective();
        for solver in all_solvers(0.0) {
            let go_on = |case: &Case, more| {
                let options = case.options(&with(&solver, more));
                Training::new(&case.table(), &options).init(&start).run().unwrap().objective()
            };
            assert_near(go_on(&old, json!({ "iterations": 1 })), start.objective(), 1e-6);
            let slack = if rough_solvers().contains(&solver) { 1e-3 } else { 2e-6 };
            assert_near(go_on(&new, json!({ "forget": 1 })), minimum, slack);
        }
    }
}

#[test]
fn a_weak_penalty_on_separable_wide_data_does_not_make_any_solver_crawl() {
    let case = Case::new(Logistic, 40, 90).penalised(0.0, 1e-8);
    for solver in exact_solvers(0.0) {
        let model = case.train(&with(&solver, json!({ "iterations": 2000 })));
        assert_eq!(model.stop_reason(), StopReason::Converged, "{solver}");
        assert!(model.history().is_sorted_by(|a, b| b.objective <= a.objective * (1.0 + 1e-12)));
    }
}

#[test]
fn large_data_takes_few_newton_steps_on_its_gram_matrix_to_the_minimum() {
    for (loss, columns, dense, most) in [(Squared, 43, true, 3), (Logistic, 107, false, 14)] {
        let case = Case::new(loss, 25_001, columns).penalised(1e-3, 1e-4).held_dense(dense);
        let model = case.train(&json!({ "algorithm": "cd", "tolerance": 1e-11 }));
        assert_all_near(&case.violations(&weights_of(&model)), &vec![0.0; columns + 1], 1e-7);
        assert!(model.history().len() <= most, "{loss:?}: {}", model.history().len());
    }
}

#[test]
fn the_gram_matrix_equals_the_plain_one() {
    // The columns that no row lacks are held dense.
    let case = Case::new(Squared, 601, 11).mapped(|column, value| value + (column % 2) as f64);
    case.inside(async |objective, point| {
        let (design, hessians) = (objective.design(), &point.rows.hessians);
        let column = |at: usize| {
            let (mut unit, mut values) = (vec![0.0; 12], vec![0.0; 601]);
            unit[at] = 1.0;
            crate::task::finish(design.multiply(&unit, &mut values));
            values
        };
        let gram = design.gram(hessians).await.unwrap();
        assert_eq!(design.dense_columns(), 5);
        for (row, products) in gram.chunks(11).enumerate() {
            let weighted = Vec::from_iter(column(row).iter().zip(hessians).map(|(x, h)| x * h));
            let plain = Vec::from_iter((0..=row.min(10)).map(|at| dot(&weighted, &column(at))));
            assert_all_near(&products[..plain.len()], &plain, 1e-12);
        }
    });
}

#[test]
fn singles_that_are_read_in_place_give_the_model_of_a_copy() {
    let shapes = [(Squared, 33_001, 33), (Logistic, 301, 7), (Softmax { classes: 3 }, 200, 5)];
    for (loss, rows, columns) in shapes {
        let case = Case::new(loss, rows, columns).mapped(|at, value| 1e4 * at as f64 + value);
        let mut case = case.held_dense(true);
        (case.weights[0], case.rows[0][1]) = (0.0, 1e38);
        let singles: Vec<f32> = case.rows.iter().flatten().map(|&value| value as f32).collect();
        let copied = case.table();
        let in_place = Table::from_dense_f32(&singles, columns, copied.carried.clone()).unwrap();
        for algorithm in ["cd", "cg", "svrg"] {
            let options = case.options(&json!({ "algorithm": algorithm, "iterations": 3 }));
            let weights = |table| weights_of(&crate::train(table, &options).unwrap());
            assert_all_near(&weights(&in_place), &weights(&copied), 1e-7);
        }
    }
}

#[cfg(feature = "threads")]
#[test]
fn every_thread_count_gives_the_same_bits() {
    use crate::num::parallel::with_threads;

    let cases = [
        Case::new(Logistic, 24_000, 24).penalised(1e-3, 1e-4),
        Case::new(Squared, 9000, 42).held_dense(true),
        Case::new(Logistic, 16_500, 64).held_dense(true),
        Case::new(Softmax { classes: 3 }, 9000, 9).held_dense(true),
        Case::new(Poisson, 300, 2500),
    ];
    for case in cases {
        let table = case.table();
        for solver in all_solvers(case.l1) {
            let mut options = case.options(&with(&solver, json!({ "iterations": 2 })));
            options.top_k = (solver["selector"] == "greedy").then_some(5);
            let saved = |threads| with_threads(threads, || crate::train(&table, &options)?.save());
            assert!(saved(1).unwrap() == saved(3).unwrap(), "{:?} {solver}", case.loss);
        }
    }
}
