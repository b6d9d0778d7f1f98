use super::*;
use crate::num::Random;
use crate::options::{LossName, TrainOptions};
use crate::task::finish;

/// Every loss that the options name, so that a new one is tested without a word here.
fn every_loss() -> impl Iterator<Item = BuiltinLoss> {
    let named = LossName::CHOICES.iter().map(|choice| {
        let name = serde_json::from_value(choice.value.into()).unwrap();
        let setup = Setup { options: &TrainOptions::default(), classes: 3, targets: None };
        BuiltinLoss::new(name, setup).unwrap()
    });
    named.chain([BuiltinLoss::Share, BuiltinLoss::Tweedie { power: 1.9 }])
}

fn labels_for(loss: &BuiltinLoss) -> Vec<f64> {
    let candidates = [0.0, 1.0, 1.0, 2.0, 0.0, 1.0, 0.25, 7.5, -3.5];
    candidates.into_iter().filter(|&label| loss.accepts(label)).collect()
}

#[test]
fn derivatives_equal_finite_differences_and_keep_their_bound() {
    const STEP: f64 = 1e-4;
    for loss in every_loss() {
        for (label, start) in labels_for(&loss).into_iter().zip([-1.7, 0.3, 2.6].iter().cycle()) {
            let scores: Vec<f64> = (0..loss.scores()).map(|at| start + 0.4 * at as f64).collect();
            let (mut gradient, mut hessian) = (scores.clone(), scores.clone());
            loss.derivatives(label, &scores, &mut gradient, &mut hessian);
            for at in 0..scores.len() {
                let [below, here, above] = [-STEP, 0.0, STEP].map(|step| {
                    let mut moved = scores.clone();
                    moved[at] += step;
                    loss.value(label, &moved)
                });
                assert!((gradient[at] - (above - below) / (2.0 * STEP)).abs() < 1e-6, "{loss:?}");
                let curvature = (above - 2.0 * here + below) / (STEP * STEP);
                assert!((hessian[at] - curvature).abs() < 1e-4, "{loss:?}");
                assert!(hessian[at] <= loss.curvature_bound().unwrap_or(f64::MAX), "{loss:?}");
                assert!(here >= loss.least_value(label), "{loss:?}");
            }
        }
    }
}

#[test]
fn a_loss_is_shift_invariant_just_when_it_says_so() {
    for loss in every_loss().filter(|loss| loss.classes().is_none()) {
        let is_unmoved = loss.value(2.0, &[0.5]) == loss.value(5.0, &[3.5]);
        assert_eq!(is_unmoved, loss.properties().shift_invariant, "{loss:?}");
    }
}

#[test]
fn no_constant_nearby_is_better_than_the_best() {
    for (loss, offset) in every_loss().flat_map(|loss| [(loss, 0.0), (loss, 0.3)]) {
        let labels = labels_for(&loss);
        let by_row = |step: f64| (1..=labels.len()).map(|row| step * row as f64).collect();
        let offsets = (offset > 0.0 && loss.scores() == 1).then(|| by_row(offset));
        let targets = Targets { weights: Some(by_row(0.5)), offsets, labels };
        let mean_loss = |constant: &[f64]| {
            let of_row = |row| constant.iter().map(|c| c + targets.offset(row)).collect::<Vec<_>>();
            targets.mean_loss(&loss, &(0..targets.rows()).flat_map(of_row).collect::<Vec<_>>())
        };
        let best = finish(targets.best_constant(&loss)).unwrap();
        for step in [-1e-3, 1e-3] {
            let mut moved = best.clone();
            moved[0] += step;
            assert!(mean_loss(&moved) >= mean_loss(&best) - 1e-15, "{loss:?}");
        }
    }
}

#[test]
fn a_bounded_step_under_a_log_link_goes_downhill_and_never_past_the_minimum() {
    for loss in every_loss().filter(|loss| loss.link() == Link::Log) {
        for label in [1e-6, 0.1, 0.9, 1.2, 30.0, 1e6] {
            let (mut gradient, mut hessian) = ([0.0], [0.0]);
            loss.derivatives(label, &[0.0], &mut gradient, &mut hessian);
            let share = loss.bounded_step(-gradient[0] / hessian[0]) / crate::num::ln(label);
            assert!(share > 0.05 && share < 1.0 + 1e-6, "{loss:?} at {label}: {share}");
        }
    }
}

#[test]
fn kernels_equal_rows() {
    let mut random = Random::new(3, 0);
    let losses = [3, 77, 600].map(|classes| BuiltinLoss::Softmax { classes });
    for loss in [BuiltinLoss::Squared, BuiltinLoss::Logistic].iter().chain(&losses) {
        for (rows, reach) in [(0, 1.0), (1, 1.0), (1301, 5.0), (600, 1e-9), (64, 2000.0)] {
            let mut draw = |count: usize, of: &dyn Fn(f64) -> f64| -> Vec<f64> {
                (0..count).map(|_| of(random.uniform())).collect()
            };
            let labels = draw(rows, &|u| (u * loss.classes().unwrap_or(9) as f64).floor());
            let weights = draw(rows, &|u| (u * 4.0).floor() / 2.0);
            let scores = draw(rows * loss.scores(), &|u| (u - 0.5) * reach);
            for weights in [None, Some(&weights[..])] {
                let [mut g, mut h, mut plain_g, mut plain_h] = [(); 4].map(|()| scores.clone());
                let total = loss.total_with_derivatives(&labels, weights, &scores, &mut g, &mut h);
                let plain = total_by_rows(
                    loss,
                    &labels,
                    weights,
                    &scores,
                    Some((&mut plain_g, &mut plain_h)),
                );
                assert_eq!(total, loss.total(&labels, weights, &scores));
                assert!((total - plain).abs() <= 1e-13 * plain, "{loss:?}: {total} {plain}");
                for (fast, plain) in g.iter().chain(&h).zip(plain_g.iter().chain(&plain_h)) {
                    assert!((fast - plain).abs() <= 1e-14 * plain.abs().max(1.0), "{loss:?}");
                }
            }
        }
    }
}

#[test]
fn tiny_logistic_losses_keep_their_digits() {
    let total = BuiltinLoss::Logistic.total(&[1.0; 5], None, &[50.0; 5]);
    assert!((total / (5.0 * crate::num::exp(-50.0)) - 1.0).abs() < 1e-14);
}

#[test]
fn a_score_that_is_not_a_number_shows_in_the_total() {
    for loss in [BuiltinLoss::Squared, BuiltinLoss::Logistic] {
        assert!(loss.total(&[1.0, 0.0], None, &[1.0, f64::NAN]).is_nan());
    }
}
