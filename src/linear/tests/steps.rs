//! The steps of `svrg`, `sgd`, `adagrad` and `momentum` against plain, dense transcriptions.

use serde_json::json;

use super::assert_all_near;
use super::case::{Case, weights_of};
use super::naive::{dot, plus, soft_threshold};
use crate::linear::objective::{Iterate, Objective};
use crate::linear::solvers::momentum::Momentum;
use crate::linear::solvers::sampler::Sampler;
use crate::linear::solvers::sgd::Sgd;
use crate::linear::solvers::svrg::Svrg;
use crate::loss::BuiltinLoss::{Logistic, Poisson, Softmax, Squared};
use crate::testing::{assert_near, lines, trained};
use crate::{Loss, StopReason};

fn cases() -> [Case; 3] {
    [Logistic, Poisson, Softmax { classes: 3 }].map(|loss| {
        let mut case = Case::new(loss, 50, 6).penalised(0.004, 0.01);
        case.weights[7] = 20.0;
        case
    })
}

/// The visits of a pass, worked out from their order alone.
struct Pass<'a> {
    case: &'a Case,
    visits: &'a Sampler,
}

impl Pass<'_> {
    fn rows(&self) -> impl Iterator<Item = usize> {
        self.visits.order.iter().map(|&row| row as usize)
    }

    /// The visits that `counts` says yes to, as a share of all.
    fn share(&self, counts: impl Fn(usize) -> bool) -> f64 {
        self.rows().filter(|&row| counts(row)).count() as f64 / self.rows().count() as f64
    }

    /// A visit's gradient, whose mean over the pass is the full one.
    fn gradient(&self, weights: &[f64], row: usize) -> Vec<f64> {
        let factor = self.case.shares()[row] / self.share(|other| other == row);
        self.case.row_gradient(weights, row).iter().map(|slope| factor * slope).collect()
    }

    /// How many visits' worth of what belongs to every step a weight gets at this one.
    fn portion(&self, row: usize, at: usize) -> f64 {
        let holds = |row: usize| self.case.features(row)[at / self.case.loss.scores()] != 0.0;
        if holds(row) { 1.0 / self.share(holds) } else { 0.0 }
    }

    fn step_scales(&self, at: usize) -> f64 {
        self.visits.step_scales[at / self.case.loss.scores()]
    }

    fn proximal(&self, at: usize, weight: f64, step: f64) -> f64 {
        let (l1, l2) = self.case.penalties(at);
        soft_threshold(weight, step * l1) / (1.0 + step * l2)
    }
}

async fn svrg(objective: &Objective<'_>, point: &Iterate, rate: Option<f64>) -> Svrg {
    Svrg::new(objective, Sampler::new(objective, point, 1).await.unwrap(), rate, 1).unwrap()
}

#[test]
fn svrg_steps_along_the_variance_reduced_gradient_from_a_snapshot_that_moves() {
    for case in cases() {
        case.inside(async |objective, point| {
            let mut method = svrg(objective, point, None).await;
            for _ in 0..3 {
                let (snapshot, step) = (point.weights.clone(), method.step);
                method.step(objective, point).await.unwrap();
                let pass = Pass { case: &case, visits: &method.sampler };
                let (mut weights, full) = (snapshot.clone(), case.gradient(&snapshot));
                for row in pass.rows() {
                    let change =
                        plus(&pass.gradient(&weights, row), -1.0, &pass.gradient(&snapshot, row));
                    for (at, weight) in weights.iter_mut().enumerate() {
                        let (step, portion) = (step * pass.step_scales(at), pass.portion(row, at));
                        let moved = *weight - step * (change[at] + portion * full[at]);
                        *weight = pass.proximal(at, moved, step * portion);
                    }
                }
                assert_all_near(&point.weights, &weights, 1e-10);
            }
        });
    }
}

#[test]
fn short_sparse_steps_add_up_to_dense_ones_that_touch_every_weight() {
    for case in cases().map(|case| case.penalised(0.0, 0.3)).into_iter().take(2) {
        case.inside(async |objective, point| {
            point.weights.fill(0.2);
            objective.reevaluate(point).await;
            let (start, rate) = (point.weights.clone(), 1e-8);
            let visits = Sampler::new(objective, point, 1).await.unwrap();
            let reach = |at: usize| -rate * visits.order.len() as f64 * visits.step_scales[at];
            let reach = Vec::from_iter((0..start.len()).map(reach));
            let assert_dense = |end: &[f64]| {
                let slopes = (0..end.len()).map(|at| (end[at] - start[at]) / reach[at]);
                assert_all_near(&Vec::from_iter(slopes), &case.violations(&start), 1e-4);
            };
            let mut sgd = Sgd::new(objective, point, visits, false, Some(rate), 0.0).unwrap();
            sgd.pass(objective).await.unwrap();
            assert_dense(&sgd.weights);
            svrg(objective, point, Some(rate)).await.step(objective, point).await.unwrap();
            assert_dense(&point.weights);
        });
    }
}

#[test]
fn a_stage_is_stage_size_passes_for_one_full_gradient() {
    let case = Case::new(Logistic, 200, 6).penalised(0.0, 1e-3);
    let [one, four] = [1, 4].map(|size| {
        let model = case.train(&json!({ "algorithm": "svrg", "stageSize": size, "iterations": 1 }));
        model.history()[0].clone()
    });
    assert_eq!(four.passes - one.passes, 3.0);
    assert_ne!(four.objective, one.objective);
}

#[test]
fn a_feature_repeated_in_a_row_counts_once_with_its_values_added() {
    let file = |spell: fn(usize) -> String| {
        lines("1 |f a", 30, |row| format!("{} |f {} c{}", row % 4, spell(row % 3), row % 5))
    };
    let [repeated, added] = [file(|at| format!("b{at} b{at}")), file(|at| format!("b{at}:2"))]
        .map(|text| trained(&text, json!({ "algorithm": "svrg", "seed": 1 })));
    assert_eq!(weights_of(&repeated), weights_of(&added));
    assert_eq!(repeated.stop_reason(), StopReason::Converged);
}

#[test]
fn sgd_and_adagrad_report_the_mean_of_their_plain_iterates() {
    for (case, adaptive) in cases().iter().flat_map(|case| [(case, false), (case, true)]) {
        case.inside(async |objective, point| {
            let visits = Sampler::new(objective, point, 1).await.unwrap();
            let mut method = Sgd::new(objective, point, visits, adaptive, None, 0.0).unwrap();
            method.pass(objective).await.unwrap();

            let pass = Pass { case, visits: &method.sampler };
            let mut weights = point.weights.clone();
            let [mut mean, mut squares] = [(); 2].map(|()| vec![0.0; weights.len()]);
            for row in pass.rows() {
                for (at, slope) in pass.gradient(&weights, row).into_iter().enumerate() {
                    squares[at] += pass.step_scales(at) * slope * slope;
                    let root = if adaptive { squares[at].sqrt().max(1e-100) } else { 1.0 };
                    let step = method.step * pass.step_scales(at) / root;
                    weights[at] =
                        pass.proximal(at, weights[at] - step * slope, step * pass.portion(row, at));
                }
                mean = plus(&mean, 1.0 / pass.rows().count() as f64, &weights);
            }
            assert_all_near(&method.weights, &weights, 1e-10);
            assert_all_near(&method.mean, &mean, 1e-10);
        });
    }
}

#[test]
fn the_default_step_is_one_over_the_largest_curvature_of_a_visit() {
    let [case, ..] = cases();
    case.inside(async |objective, point| {
        let visits = Sampler::new(objective, point, 1).await.unwrap();
        let pass = Pass { case: &case, visits: &visits };
        let bound = |row: usize| {
            let squares = Vec::from_iter(case.features(row).iter().map(|x| x * x));
            0.25 * dot(&squares, &visits.step_scales) * case.shares()[row]
                / pass.share(|r| r == row)
        };
        assert_near(visits.safe_step * pass.rows().map(bound).fold(0.0, f64::max), 1.0, 1e-12);
        assert!(pass.rows().filter(|&row| row == 7).count() > 1, "a heavy row is split");
    });
}

#[test]
fn momentum_takes_accelerated_proximal_steps_from_the_extrapolated_point() {
    let case = Case::new(Logistic, 80, 6).penalised(0.004, 1e-3);
    let shares = case.shares();
    let moment = |at: usize, power: i32| -> f64 {
        (0..80).map(|row| shares[row] * case.features(row)[at].powi(power)).sum()
    };
    case.inside(async |objective, point| {
        let mut method = Momentum::new(objective, None).await.unwrap();
        let (mut weights, mut before, mut clock) =
            (point.weights.clone(), point.weights.clone(), 1.0);
        for _ in 0..4 {
            let next_clock = (1.0 + f64::sqrt(1.0 + 4.0 * clock * clock)) / 2.0;
            let ahead = plus(&weights, (clock - 1.0) / next_clock, &plus(&weights, -1.0, &before));
            let (gradient, stiffness) = (case.gradient(&ahead), method.rho * 0.25);
            (before, weights, clock) = (weights, ahead.clone(), next_clock);
            weights[6] -= gradient[6] / stiffness;
            for at in 0..6 {
                let mean = moment(at, 1);
                let bound = stiffness * (moment(at, 2) - mean * mean);
                let pulled = bound * ahead[at] - (gradient[at] - mean * gradient[6]);
                weights[at] = soft_threshold(pulled, case.l1) / (bound + case.l2);
                weights[6] -= mean * (weights[at] - ahead[at]);
            }
            method.step(objective, point).await.unwrap();
            assert_all_near(&point.weights, &weights, 1e-10);
        }
    });
}

#[test]
fn momentum_couples_copies_of_a_column_by_their_number() {
    let mut case = Case::new(Squared, 80, 5);
    case.rows.iter_mut().for_each(|row| *row = vec![row[0]; 5]);
    case.inside(async |objective, _| {
        assert!((5.0..5.5).contains(&Momentum::new(objective, None).await.unwrap().rho));
    });
}
