//! Coordinate descent against a plain transcription, and its traps.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::case::{Case, weights_of};
use super::naive::{dot, plus, soft_threshold};
use super::{SELECTORS, assert_all_near, with};
use crate::linear::solvers::cd::CoordinateDescent;
use crate::loss::BuiltinLoss::{Logistic, Poisson, Squared};
use crate::testing::assert_near;
use crate::{Progress, StopReason, Training};

/// The loss's quadratic model at a point, and weights that move on it.
struct Plain<'a> {
    case: &'a Case,
    hessian: Vec<Vec<f64>>,
    gradient: Vec<f64>,
    weights: Vec<f64>,
}

impl<'a> Plain<'a> {
    /// At the best constant model.
    fn new(case: &'a Case) -> Self {
        let weights = weights_of(&case.train(&json!({ "algorithm": "cd", "l1": 1e9 })));
        Self { case, hessian: case.hessian(&weights), gradient: case.gradient(&weights), weights }
    }

    fn shift(&mut self, at: usize, change: f64) {
        self.weights[at] += change;
        self.gradient = plus(&self.gradient, change, &self.hessian[at]);
    }

    /// The change in a weight, the intercept's that follows, and the fall in the objective.
    fn best_move(&self, column: usize) -> (f64, f64, f64) {
        let (Case { l1, l2, .. }, last) = (self.case, self.case.columns());
        let (total, sum) = (self.hessian[last][last], self.hessian[last][column]);
        let (old, slope) = (self.weights[column], self.gradient[column]);
        let curvature = self.hessian[column][column] - sum * sum / total;
        let new = soft_threshold(curvature * old - slope, *l1) / (curvature + l2);
        let change = new - old;
        let penalty = |weight: f64| l1 * weight.abs() + l2 / 2.0 * weight * weight;
        let fall = penalty(old) - penalty(new) - change * (slope + curvature * change / 2.0);
        (change, -sum / total * change, fall)
    }

    fn update(&mut self, column: usize) {
        let (change, of_intercept, _) = self.best_move(column);
        self.shift(column, change);
        self.shift(self.case.columns(), of_intercept);
    }

    /// The columns by the fall that each promises.
    fn ranking(&self) -> Vec<usize> {
        let mut columns = Vec::from_iter(0..self.case.columns());
        columns.sort_by(|&a, &b| self.best_move(b).2.total_cmp(&self.best_move(a).2));
        columns
    }
}

/// The columns that each of some sweeps visits.
fn orders(case: &Case, options: Value, sweeps: usize) -> Vec<Vec<usize>> {
    let mut orders = Vec::new();
    case.inside(async |objective, point| {
        let mut method = CoordinateDescent::new(objective, &case.options(&options)).unwrap();
        for _ in 0..sweeps {
            method.step(objective, point).await.unwrap();
            orders.push(method.sweeper.visited.iter().map(|&at| at as usize).collect());
        }
    });
    orders
}

/// Tall cases are swept on their Gram matrix where that pays, and wide ones on their rows. The
/// columns' scales differ, so that the largest change is not the largest fall.
fn cases() -> impl Iterator<Item = Case> {
    [(Squared, 200, 8), (Logistic, 200, 8), (Squared, 20, 560)].into_iter().map(|(loss, n, p)| {
        let case = Case::new(loss, n, p).penalised(0.0, 1e-3);
        case.mapped(|column, value| value * [30.0, 1.0, 0.1][column % 3])
    })
}

#[test]
fn a_sweep_makes_the_plain_coordinate_updates() {
    let sparse = cases().take(2).map(|case| case.penalised(0.02, 1e-3));
    for (case, selector) in
        cases().take(2).chain(sparse).flat_map(|c| SELECTORS.map(|s| (c.clone(), s)))
    {
        let options = json!({ "algorithm": "cd", "selector": selector, "iterations": 1 });
        let mut plain = Plain::new(&case);
        orders(&case, options.clone(), 1)[0].iter().for_each(|&at| plain.update(at));
        assert_all_near(&weights_of(&case.train(&options)), &plain.weights, 1e-9);
    }
}

#[test]
fn blind_selectors_keep_their_orders() {
    let case = Case::new(Logistic, 100, 20);
    let of = |selector: &str| orders(&case, json!({ "selector": selector }), 2);
    let all = Vec::from_iter(0..20);
    let sorted = |order: &Vec<usize>| Vec::from_iter(BTreeSet::from_iter(order.clone()));
    assert_eq!(of("cyclic"), [all.clone(), all.clone()]);

    let shuffled = of("shuffle");
    assert!(shuffled[0] != shuffled[1] && shuffled[0] != all);
    assert!(shuffled.iter().all(|order| order.len() == 20 && sorted(order) == all));

    let drawn = of("random");
    assert!(drawn.iter().all(|order| order.len() == 20 && (8..20).contains(&sorted(order).len())));
}

#[test]
fn thrifty_ranks_once_and_greedy_anew_by_the_fall_in_the_objective() {
    for case in cases() {
        let of = |selector: &str| orders(&case, json!({ "selector": selector, "topK": 5 }), 1);
        let mut plain = Plain::new(&case);
        assert_eq!(of("thrifty")[0], plain.ranking()[..5]);
        let greedy = [(); 5].map(|()| {
            let best = plain.ranking()[0];
            plain.update(best);
            best
        });
        assert_eq!(of("greedy")[0], greedy);
    }
}

#[test]
fn a_lone_feature_is_learned_and_top_k_is_not_one_short() {
    for selector in ["greedy", "thrifty"] {
        let options = json!({ "algorithm": "cd", "selector": selector, "iterations": 1 });
        let lone = Case::new(Squared, 50, 1);
        assert_all_near(&weights_of(&lone.train(&options)), &lone.ridge(), 1e-12);

        let (case, one) = (Case::new(Logistic, 80, 6), with(&options, json!({ "topK": 1 })));
        assert_eq!(weights_of(&case.train(&one))[..6].iter().filter(|&&w| w != 0.0).count(), 1);
        let to_the_end = case.train(&with(&one, json!({ "iterations": 5000 })));
        assert_eq!(to_the_end.stop_reason(), StopReason::Converged);
    }
}

#[test]
fn mixed_sweeps_on_wide_correlated_rows_soon_reach_the_minimum_and_keep_their_scores() {
    for (loss, l1, l2) in [(Squared, 0.0, 0.05), (Logistic, 0.0, 0.01), (Logistic, 0.01, 0.0)] {
        let case = Case::new(loss, 40, 90).penalised(l1, l2);
        let model = case.train(&json!({ "algorithm": "cd", "tolerance": 1e-10 }));
        let weights = weights_of(&model);
        assert_eq!(model.stop_reason(), StopReason::Converged);
        assert_all_near(&case.violations(&weights), &[0.0; 91], 1e-5);
        assert_near(model.objective(), case.objective(&weights), 1e-12);
        let is_far = |at: &&Progress| at.objective > model.objective() * (1.0 + 1e-6);
        let sweeps = model.history().iter().filter(is_far).count();
        assert!(sweeps < 60, "{loss:?} {l1} {sweeps}");
    }
}

#[test]
fn a_feature_of_tiny_scale_is_not_frozen() {
    let case = Case::new(Squared, 50, 1).penalised(0.0, 0.0).mapped(|_, value| value * 1e-20);
    let model = case.train(&json!({ "algorithm": "cd", "iterations": 1 }));
    assert_all_near(&weights_of(&model), &case.ridge(), 1e-9);
}

#[test]
fn the_line_search_keeps_a_newton_step_from_overshooting() {
    for loss in [Logistic, Poisson] {
        // Offsets far out on the flat side make the first Newton step enormous.
        let mut case = Case::new(loss, 60, 3).penalised(0.0, 1e-6);
        case.offsets = case.rows.iter().map(|row| -12.0 * f64::from(row[0] > 0.0)).collect();
        let mut plain = Plain::new(&case);
        let start = case.objective(&plain.weights);
        plain.update(0);
        assert!(case.objective(&plain.weights) > start);

        let model = case.train(&json!({ "algorithm": "cd" }));
        let values = [start].into_iter().chain(model.history().iter().map(|at| at.objective));
        assert!(values.is_sorted_by(|before, after| *after <= before + 1e-12));
        let violations = case.violations(&weights_of(&model));
        assert_near(dot(&violations, &violations), 0.0, 1e-5);
    }
}

#[test]
fn damping_shortens_a_step_and_still_reaches_exact_zeros() {
    let damped = json!({ "algorithm": "cd", "selector": "shuffle", "learningRate": 0.3 });
    let lone = Case::new(Squared, 50, 1);
    let model = lone.train(&with(&damped, json!({ "iterations": 1 })));
    assert_near(weights_of(&model)[0], 0.3 * lone.ridge()[0], 1e-12);

    let case = Case::new(Squared, 100, 8).penalised(0.08, 0.0);
    let start = case.train(&json!({ "algorithm": "cd", "l1": 0.0 }));
    let (table, options) = (case.table(), case.options(&damped));
    let model = Training::new(&table, &options).init(&start).run().unwrap();
    let zeros = |model| weights_of(model).iter().map(|&weight| weight == 0.0).collect::<Vec<_>>();
    assert!(zeros(&model).contains(&true));
    assert_eq!(zeros(&model), zeros(&case.train(&json!({ "algorithm": "cd" }))));
}
