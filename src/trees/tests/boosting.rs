//! Whole runs: what they report, and what must not change their bits.

use super::*;

#[test]
fn every_loss_learns_and_reports_the_scores_that_its_model_gives() {
    for loss in LOSSES {
        let (mut data, mut held_out) = (Data::mixed(5000, loss, 1), Data::mixed(1500, loss, 2));
        if let BuiltinLoss::Softmax { .. } | BuiltinLoss::Quantile { .. } = loss {
            (data, held_out) = (data.without_sparse(), held_out.without_sparse());
        }
        data.targets.weights = Some(draws(5000, 3).iter().map(|u| (u * 8.0).floor()).collect());
        for options in [
            json!({ "iterations": 12, "learningRate": 0.3, "rowSample": 0.8, "columnSample": 0.8 }),
            json!({ "iterations": 12, "learningRate": 0.3, "algorithm": "goss", "leaves": 12 }),
            json!({ "iterations": 2, "leaves": 400, "minLeafRows": 2, "l2": 1 }),
        ] {
            let extras = Extras { validation: Some(&held_out), ..Extras::default() };
            let outcome = data.train_with(options, extras).unwrap();
            assert_near(outcome.steps.last().unwrap().objective, outcome.loss(&data), 1e-12);
            assert_eq!(outcome.validation_scores, outcome.scores(&held_out));
            let constant =
                crate::task::finish(held_out.targets.best_constant(&loss)).unwrap().repeat(1500);
            assert!(outcome.loss(&held_out) < held_out.targets.mean_loss(&loss, &constant));
            assert_eq!(outcome.warnings, []);
        }
    }
}

#[cfg(feature = "threads")]
#[test]
fn any_number_of_threads_gives_the_same_bits() {
    for (loss, algorithm) in [(LOSSES[1], "gbdt"), (LOSSES[2], "goss"), (LOSSES[5], "goss")] {
        let data = Data::mixed(20_000, loss, 4);
        let data = if loss == LOSSES[2] { data.without_sparse() } else { data };
        let options = json!({ "iterations": 4, "learningRate": 0.5, "algorithm": algorithm });
        let run = |threads: usize| {
            let outcome =
                crate::num::parallel::with_threads(threads, || data.train(options.clone()));
            (outcome.trees().to_vec(), outcome.steps[3].objective)
        };
        let alone = run(1);
        assert!([2, 3, 16].into_iter().all(|threads| run(threads) == alone));
    }
}

#[test]
fn going_on_from_a_model_equals_one_longer_run() {
    let data = Data::mixed(3000, BuiltinLoss::Logistic, 5);
    // The warm-up of four rounds ends in the second part.
    let goss = json!({ "algorithm": "goss", "learningRate": 0.25, "seed": 9 });
    for options in [goss, json!({ "rowSample": 0.5, "columnSample": 0.5, "seed": 9 })] {
        let run = |rounds: u32, init: Option<&Outcome>| {
            let mut options = options.clone();
            options["iterations"] = json!(rounds);
            data.train_with(options, Extras { init, ..Extras::default() }).unwrap()
        };
        assert_eq!(run(5, Some(&run(3, None))).trees(), run(8, None).trees());
    }
}

#[test]
fn the_seed_changes_the_draws() {
    let data = Data::mixed(1000, BuiltinLoss::Squared, 5);
    for option in ["rowSample", "columnSample"] {
        let run = |seed: u64| data.train(json!({ "iterations": 3, option: 0.5, "seed": seed }));
        assert_eq!(run(1).trees(), run(1).trees());
        assert_ne!(run(1).trees(), run(2).trees());
    }
}

#[test]
fn rows_of_weight_zero_have_no_say() {
    for loss in LOSSES {
        let (data, mut padded) = (Data::mixed(1000, loss, 6), Data::mixed(1500, loss, 6));
        padded.targets.weights = Some((0..1500).map(|row| f64::from(row < 1000)).collect());
        if loss.classes().is_none() {
            padded.targets.labels[1000..].fill(1e100);
        }
        let options = json!({ "iterations": 5 });
        let (expected, actual) = (data.train(options.clone()), padded.train(options));
        for (actual, expected) in actual.scores(&data).into_iter().zip(expected.scores(&data)) {
            assert_near(actual, expected, 1e-6);
        }
    }
}

#[test]
fn the_scale_of_weights_and_labels_changes_nothing() {
    for loss in LOSSES {
        let mut data = Data::mixed(1000, loss, 7);
        data.targets.weights = Some(draws(1000, 8));
        let options = json!({ "iterations": 5 });
        let expected = data.train(options.clone()).scores(&data);
        for scale in [2f64.powi(-150), 2f64.powi(150)] {
            let mut scaled = data.clone();
            scaled.targets.weights.iter_mut().flatten().for_each(|weight| *weight *= scale);
            let mut label_scale = scale;
            match &mut scaled.loss {
                BuiltinLoss::Huber { delta } => *delta *= scale,
                BuiltinLoss::Squared | BuiltinLoss::Quantile { .. } => {}
                _ => label_scale = 1.0,
            }
            scaled.targets.labels.iter_mut().for_each(|label| *label *= label_scale);
            let actual = scaled.train(options.clone()).scores(&scaled);
            actual.iter().zip(&expected).for_each(|(a, e)| assert_near(a / label_scale, *e, 1e-9));
        }
    }
}

#[test]
fn any_units_of_features_and_labels_give_the_same_predictions() {
    let table = |loss, seed: u64, unit: f64, label_unit: f64| {
        let whole = |column: u64, top: f64| {
            draws(300, seed + column).into_iter().map(move |u| (u * top).floor())
        };
        let mut dense: Vec<_> =
            (0..4).map(|at| numbers(whole(at, 400.0).map(|x| x * unit))).collect();
        dense.push(codes(12, whole(4, 12.0)));
        let labels = whole(0, 3.0).zip(whole(4, 12.0)).zip(whole(5, 2.0));
        let labels = labels.map(|((x, code), noise)| (x + code % 2.0 + noise) * label_unit);
        Data { loss, ..Data::new(dense, labels) }
    };
    for loss in [LOSSES[0], LOSSES[3], LOSSES[5]] {
        let predictions = |unit: f64, label_unit: f64| {
            let outcome = table(loss, 0, unit, label_unit).train(json!({ "iterations": 8 }));
            let scores = outcome.scores(&table(loss, 10, unit, label_unit));
            Vec::from_iter(scores.chunks(1).map(|score| loss.prediction(score) / label_unit))
        };
        let expected = predictions(1.0, 1.0);
        for (unit, label_unit) in [(1e-5, 1e6), (37.1, 0.003)] {
            let actual = predictions(unit, label_unit);
            actual.iter().zip(&expected).for_each(|(a, e)| assert_near(*a, *e, 1e-6));
        }
    }
}

/// Rows alternate between two groups, which the one feature tells apart.
fn two_groups(rows: u32, loss: BuiltinLoss, label: impl Fn(u32) -> f64) -> Data {
    let groups = numbers((0..rows).map(|row| (row % 2).into()));
    Data { loss, ..Data::new(vec![groups], (0..rows).map(label)) }
}

#[test]
fn one_huge_label_does_not_drown_the_others() {
    let label = |row: u32| if row == 0 { 1e9 } else { f64::from(row % 4 == 1) };
    let mut data = two_groups(4000, BuiltinLoss::Squared, label);
    data.dense.push(numbers((0..4000).map(|row| f64::from(row % 4 == 1))));
    let scores = data.train(json!({ "learningRate": 0.5 })).scores(&data);
    assert!((scores[1] - 1.0).abs() < 1e-3 && scores[3].abs() < 1e-3, "{:?}", &scores[..4]);
}

#[test]
fn poisson_finds_rates_of_any_size_from_exposures_without_overshooting() {
    for rare in [1e-9, 1.0, 1e9] {
        let exposure = |row: u32| f64::from(1 + row % 7);
        let rate = |row: u32| if row.is_multiple_of(2) { rare } else { rare * 200.0 };
        let mut data = two_groups(400, BuiltinLoss::Poisson, |row| rate(row) * exposure(row));
        data.targets.offsets = Some((0..400).map(|row| exposure(row).ln()).collect());
        data.targets.weights = Some((0..400).map(|row| [1.0, 0.01][row % 2]).collect());
        let outcome = data.train(json!({ "learningRate": 1, "iterations": 10 }));
        let slack = 1e-12 * outcome.steps[0].objective.abs();
        assert!(outcome.steps.is_sorted_by(|a, b| a.objective + slack >= b.objective));
        let scores = outcome.scores(&data);
        scores.iter().zip(&data.targets.labels).for_each(|(s, y)| assert_near(s.exp(), *y, 1e-5));
    }
}

#[test]
fn quantile_leaves_are_quantiles_of_their_rows() {
    let label = |row: u32| f64::from(row / 2 + row % 2 * 1000);
    let data = two_groups(202, BuiltinLoss::Quantile { level: 0.9 }, label);
    let scores = data.train(json!({ "learningRate": 1, "iterations": 1 })).scores(&data);
    assert_eq!(scores[..2], [90.0, 1090.0]);
}

#[test]
fn a_quantile_that_starts_on_the_commonest_label_still_learns() {
    let label = |row: u32| f64::from(row.is_multiple_of(2) || row % 10 == 1);
    let data = two_groups(400, BuiltinLoss::Quantile { level: 0.5 }, label);
    let scores = data.train(json!({})).scores(&data);
    assert!(scores[0] == 1.0 && scores[1] < 1e-3, "{:?}", &scores[..2]);
}

#[test]
fn huber_learns_prices_and_passes_over_outliers() {
    let label =
        |row: u32| if row.is_multiple_of(101) { 1e12 } else { f64::from(1 + row % 2) * 2e5 };
    let data = two_groups(2000, BuiltinLoss::Huber { delta: 1e5 }, label);
    let scores = data.train(json!({})).scores(&data);
    assert_near(scores[0], 2e5, 0.01);
    assert_near(scores[1], 4e5, 0.01);
}

#[test]
fn a_softmax_step_allows_for_all_classes_moving() {
    let classes = (0..90).map(|row| f64::from(row % 3));
    let mut data = Data::new(vec![numbers(classes.clone())], classes);
    data.loss = BuiltinLoss::Softmax { classes: 3 };
    let outcome = data.train(json!({ "learningRate": 1, "iterations": 1 }));
    // With p = 1/3, h = p (1 - p) 3/2 = 1/3, and g is -2/3 for the row's class and else 1/3.
    for (score, step) in outcome.scores(&data).into_iter().zip([2.0, -1.0, -1.0]) {
        assert_near(score - outcome.scorer.base[0], step, 1e-6);
    }
}

#[test]
fn a_tiny_table_is_learned() {
    let hours = (1..=12).map(f64::from);
    let data = Data::new(vec![numbers(hours.clone())], hours.map(|hours| 10.0 * hours));
    let outcome = data.train(json!({}));
    assert!(outcome.scores(&data).is_sorted_by(|a, b| a < b) && outcome.warnings.is_empty());
}

#[test]
fn a_model_without_splits_warns() {
    let unsplittable = [
        (two_groups(30, BuiltinLoss::Squared, f64::from), json!({ "minLeafRows": 16 })),
        (two_groups(30, BuiltinLoss::Squared, |_| 0.1), json!({})),
        (Data::new(vec![numbers([7.0; 30]), numbers([f64::NAN; 30])], draws(30, 1)), json!({})),
        (Data::new(vec![numbers([1.0])], [3.0]), json!({ "rowSample": 0.1 })),
    ];
    for (data, options) in unsplittable {
        let outcome = data.train(options);
        assert_eq!(outcome.warnings, [WarningCode::NoSplits]);
        let mean = data.targets.labels.iter().sum::<f64>() / data.targets.rows() as f64;
        assert_near(outcome.scores(&data)[0], mean, 1e-6);
    }
}

#[test]
fn a_rate_that_diverges_ends_in_a_finite_model_and_a_warning() {
    for (loss, rate) in [(LOSSES[0], 3.0), (LOSSES[0], 1e4), (LOSSES[1], 1e308), (LOSSES[3], 900.0)]
    {
        let data = Data::mixed(300, loss, 9);
        let outcome = data.train(json!({ "learningRate": rate }));
        assert_eq!(outcome.warnings, [WarningCode::Diverged], "{loss:?} at {rate}");
        assert!(outcome.scores(&data).iter().all(|score| score.is_finite()));
        assert!(outcome.steps.iter().all(|step| step.objective.is_finite()));
    }
}

#[test]
fn impossible_requests_are_refused_by_name() {
    let refusal = |loss: BuiltinLoss, options: Value| {
        let data = two_groups(10, loss, |row| (row % 2).into());
        data.train_with(options, Extras::default()).err().map(|error| error.to_string())
    };
    let hinge = refusal(BuiltinLoss::Hinge, json!({})).unwrap();
    assert!(hinge.contains("`sgd`") && hinge.contains("`adagrad`"));
    let goss =
        |top: f64, other: f64| json!({ "algorithm": "goss", "topRate": top, "otherRate": other });
    assert!(refusal(LOSSES[0], goss(0.7, 0.4)).unwrap().contains("`topRate` and `otherRate`"));
    assert_eq!(refusal(LOSSES[0], goss(0.7, 0.3)), None);
    let both = json!({ "algorithm": "goss", "rowSample": 0.5 });
    assert!(refusal(LOSSES[0], both).unwrap().contains("`rowSample`"));
}

#[test]
fn boosting_ends_before_the_model_is_too_large_to_save() {
    let data = Data::new(vec![numbers(draws(200, 1))], draws(200, 2));
    // A stump takes at most 100 bytes.
    let extras = Extras { hidden: Some(|settings| settings.most_bytes = 300), ..Extras::default() };
    let outcome = data.train_with(json!({ "iterations": 9, "leaves": 2 }), extras).unwrap();
    assert_eq!(outcome.scorer.trees().len(), 3);
    assert_eq!(outcome.steps[2].outlook, crate::learner::Outlook::Exhausted);
    assert_eq!(outcome.warnings, [WarningCode::Unfinished]);
}
