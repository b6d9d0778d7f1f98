//! The literal expected values are scikit-learn's, with `sample_weight`.

use super::*;
use crate::loss::Loss;
use crate::num::Random;
use crate::task::finish;

const WEIGHTS: [f64; 8] = [1.0, 2.0, 0.5, 3.0, 1.0, 0.0, 1.5, 2.0];

fn weighted(labels: [u8; 8]) -> Targets {
    Targets { labels: labels.map(f64::from).into(), weights: Some(WEIGHTS.into()), offsets: None }
}

fn plain(labels: &[f64]) -> Targets {
    Targets { labels: labels.into(), ..Targets::default() }
}

fn scored(
    loss: BuiltinLoss,
    targets: &Targets,
    scores: &[f64],
    positive: Option<usize>,
) -> Metrics {
    finish(evaluate(
        &loss,
        targets,
        scores,
        &vec![0.25; loss.scores()],
        Decision::default(),
        positive,
    ))
    .unwrap()
}

#[track_caller]
fn assert_near<const N: usize>(found: [Option<f64>; N], expected: [f64; N]) {
    let near = |(found, expected): (&Option<f64>, f64)| (found.unwrap() - expected).abs() < 1e-12;
    assert!(found.iter().zip(expected).all(near), "{found:?} is not {expected:?}");
}

#[test]
fn two_classes_with_ties_and_weights() {
    let targets = weighted([0, 1, 1, 0, 1, 0, 0, 1]);
    let scores = [-1.0, 0.5, 0.5, 0.5, 2.0, 3.0, -1.0, -1.0];
    let found = scored(BuiltinLoss::Logistic, &targets, &scores, None);
    assert_near(
        [found.log_loss, found.accuracy, found.auc],
        [0.6949117288968693, 0.5454545454545454, 0.5950413223140496],
    );
    assert_eq!(found.confusion.unwrap(), [[2.5, 3.0], [2.0, 3.5]]);
    let baseline = found.baseline.unwrap();
    assert_near([baseline.log_loss, baseline.auc], [0.7009394198788436, 0.5]);

    let other_side = scored(BuiltinLoss::Logistic, &targets, &scores, Some(0));
    let margins = scored(BuiltinLoss::Hinge, &plain(&targets.labels), &scores, None);
    assert_near([other_side.auc, margins.auc], [0.5950413223140496, 0.5625]);
    assert_eq!((margins.log_loss, margins.calibration), (None, None));
}

#[test]
fn precision_and_recall_of_either_class_at_a_threshold() {
    let targets = weighted([0, 1, 1, 0, 1, 0, 0, 1]);
    let scores = [-1.0, 0.5, 0.5, 0.5, 2.0, 3.0, -1.0, -1.0];
    let decision = Decision { positive: Some(1), threshold: Some(0.7) };
    let of = |class| {
        finish(evaluate(&BuiltinLoss::Logistic, &targets, &scores, &[0.0], decision, Some(class)))
    };
    let [first, last] = [0, 1].map(|class| of(class).unwrap());
    let four = |it: &Metrics| [it.precision, it.recall, it.f1, it.average_precision];
    assert_near(four(&last), [1.0, 0.18181818181818182, 0.3076923076923077, 0.6083916083916083]);
    assert_near(four(&first), [0.55, 1.0, 0.7096774193548387, 0.5525252525252525]);
    let expected = [
        [0.8807970779778823, 1.0, 0.18181818181818182],
        [0.6224593312018546, 0.5384615384615384, 0.6363636363636364],
        [0.2689414213699951, 0.5, 1.0],
    ];
    let curve = last.precision_recall.unwrap();
    assert_eq!(curve.len(), expected.len());
    for (point, expected) in curve.iter().zip(expected) {
        assert_near([point.threshold, point.precision, point.recall].map(Some), expected);
    }
}

#[test]
fn the_curve_resolves_the_thresholds_of_a_very_rare_class() {
    let mut random = Random::new(2, 0);
    let scores: Vec<f64> = (0..20_000).map(|_| random.uniform() * 6.0 - 12.0).collect();
    let labels: Vec<f64> = (0..20_000).map(|row| f64::from(row % 2000 == 0)).collect();
    let roc = scored(BuiltinLoss::Logistic, &plain(&labels), &scores, None).roc.unwrap();
    for wanted in [0.002, 0.00047, 0.000013] {
        let point = roc.iter().rfind(|point| point.threshold >= wanted).unwrap();
        let called =
            scores.iter().filter(|&&score| 1.0 / (1.0 + crate::num::exp(-score)) >= wanted);
        assert_eq!(point.true_positives + point.false_positives, called.count() as f64);
    }
}

#[test]
fn several_classes_are_each_ranked_against_the_rest() {
    let (loss, targets) = (BuiltinLoss::Softmax { classes: 3 }, weighted([0, 1, 2, 0, 1, 2, 2, 1]));
    let scores = [
        [2.0, 0.0, 0.0],
        [0.0, 1.0, 0.5],
        [0.0, 1.0, 0.5],
        [0.0, 1.0, 0.5],
        [1.0, 3.0, 0.0],
        [5.0, 0.0, 0.0],
        [-1.0, 0.0, 1.0],
        [2.0, 0.0, 0.0],
    ];
    let all = scored(loss, &targets, scores.as_flattened(), None);
    let last = scored(loss, &targets, scores.as_flattened(), Some(2));
    assert_near(
        [all.log_loss, all.accuracy, all.auc, last.auc],
        [1.1355793139470955, 0.5, 0.6877645502645503, 0.9305555555555556],
    );
    assert_near(
        [all.precision, all.recall, all.f1],
        [0.5982905982905983, 0.5333333333333333, 0.5548654244306418],
    );
    assert!(all.roc.is_none() && last.roc.is_some());
}

#[test]
fn numbers_are_scored_as_predicted() {
    let targets = weighted([3, 0, 2, 7, 4, 100, 1, 5]);
    let scores = [2.5, 0.5, 2.0, 8.0, 3.0, 0.0, -1.0, 5.5];
    let found = finish(evaluate(
        &BuiltinLoss::Squared,
        &targets,
        &scores,
        &[3.0],
        Decision::default(),
        None,
    ))
    .unwrap();
    let counts = scored(BuiltinLoss::Poisson, &targets, &scores.map(|score| score / 4.0), None);
    let three = |metrics: &Metrics| [metrics.rmse, metrics.mae, metrics.r2];
    assert_near(three(&found), [1.0112997936948631, 0.8636363636363636, 0.8527224040464148]);
    assert_near(three(&counts), [0.9614157293555482, 0.8223185430074892, 0.8668934903148783]);
    assert_near(
        three(&found.baseline.unwrap()),
        [2.7219645311963396, 2.409090909090909, -0.06694436179708418],
    );
    let residuals = found.residuals.unwrap();
    assert_eq!(residuals.len(), 7);
    assert_eq!(residuals[0], Residual { predicted: 2.5, actual: 3.0, residual: 0.5, time: None });
}

#[test]
fn the_baseline_keeps_the_offsets() {
    let targets = Targets { offsets: Some(vec![0.75, 1.75]), ..plain(&[1.0, 2.0]) };
    let found = scored(BuiltinLoss::Squared, &targets, &[0.0, 0.0], None);
    assert_eq!(found.baseline.unwrap().rmse, Some(0.0));
}

#[test]
fn curves_are_thin_and_exact() {
    let mut random = Random::new(1, 0);
    let scores: Vec<f64> = (0..20_000).map(|_| random.uniform() * 8.0 - 4.0).collect();
    let chance = |score: f64| 1.0 / (1.0 + crate::num::exp(-score));
    let labels: Vec<f64> =
        scores.iter().map(|&s| f64::from(random.uniform() < chance(s))).collect();
    let found = scored(BuiltinLoss::Logistic, &plain(&labels), &scores, None);

    let roc = found.roc.unwrap();
    assert!((200..500).contains(&roc.len()), "{}", roc.len());
    assert!(roc.windows(2).all(|pair| pair[0].threshold > pair[1].threshold));
    assert!(roc.iter().any(|point| point.threshold == 0.37));
    assert_eq!((roc[0].true_positive_rate, roc[roc.len() - 1].false_positive_rate), (0.0, 1.0));
    for point in roc.iter().step_by(7) {
        let called = |label: f64| {
            let rows = scores.iter().zip(&labels);
            rows.filter(|&(&s, &l)| l == label && chance(s) >= point.threshold).count() as f64
        };
        assert_eq!((point.true_positives, point.false_positives), (called(1.0), called(0.0)));
    }
    let calibration = found.calibration.unwrap();
    assert_eq!(calibration.iter().map(|point| point.weight).collect::<Vec<_>>(), [2000.0; 10]);
    assert!(calibration.iter().all(|point| (point.predicted - point.observed).abs() < 0.04));
    let residuals = scored(BuiltinLoss::Squared, &plain(&labels), &scores, None).residuals;
    assert_eq!(residuals.unwrap().len(), 500);
}

#[test]
fn awkward_rows_give_scores_that_survive_json() {
    let one_class = scored(BuiltinLoss::Logistic, &plain(&[1.0, 1.0]), &[900.0, 0.0], None);
    let overflow = scored(BuiltinLoss::Poisson, &plain(&[1.0, 2.0]), &[900.0, 0.0], None);
    let level = scored(BuiltinLoss::Squared, &plain(&[0.1; 3]), &[0.2; 3], None);
    let lone = scored(BuiltinLoss::Squared, &plain(&[1.0]), &[0.0], None);
    assert_eq!((one_class.auc, level.r2, lone.r2), (None, Some(0.0), None));
    for metrics in [one_class, overflow, level, lone] {
        let json = serde_json::to_string(&metrics).unwrap();
        assert_eq!(serde_json::from_str::<Metrics>(&json).unwrap(), metrics);
    }
    let empty = finish(evaluate(
        &BuiltinLoss::Squared,
        &plain(&[]),
        &[],
        &[0.0],
        Decision::default(),
        None,
    ));
    assert_eq!(empty.unwrap_err().code(), ErrorCode::EmptyData);
}

#[test]
fn parts_are_summarised_by_mean_and_deviation() {
    let part = |error: f64| scored(BuiltinLoss::Squared, &plain(&[1.25]), &[1.25 + error], None);
    let [mean, deviation] = Metrics::mean_and_deviation(&[&part(1.0), &part(5.0)]);
    assert_eq!((mean.rows, mean.rmse, deviation.rmse, mean.auc), (2, Some(3.0), Some(2.0), None));
    assert_eq!(
        (mean.baseline.unwrap().mae, deviation.baseline.unwrap().mae),
        (Some(1.0), Some(0.0))
    );
}

#[test]
fn blocks_of_many_classes_give_what_counting_every_pair_gives() {
    // Three blocks, with few distinct rows, so that beliefs tie; most classes never occur.
    let (rows, classes, mut random) = (700, 1000, Random::new(1, 0));
    let loss = BuiltinLoss::Softmax { classes };
    let labels = (0..rows).map(|_| random.below(5) as f64).collect();
    let weights = Some((0..rows).map(|row| (row % 3) as f64).collect());
    let targets = Targets { labels, weights, offsets: None };
    let mut scores = vec![0.0; rows * classes];
    for (scores, &label) in scores.chunks_mut(classes).zip(&targets.labels) {
        scores[random.below(5)] += 1.0;
        scores[label as usize] += random.below(2) as f64;
    }
    let mut beliefs = scores.clone();
    let pairs = scores.chunks(classes).zip(beliefs.chunks_mut(classes));
    pairs.for_each(|(scores, out)| loss.probabilities(scores, out));
    let area = |class: usize| {
        let (own, others): (Vec<usize>, _) =
            (0..rows).partition(|&row| targets.labels[row] == class as f64);
        let (mut won, mut all) = (0.0, 0.0);
        for (&first, &second) in
            own.iter().flat_map(|own| others.iter().map(move |other| (own, other)))
        {
            let weight = targets.weight(first) * targets.weight(second);
            let [first, second] = [first, second].map(|row| beliefs[row * classes + class]);
            won += weight * (f64::from(first > second) + f64::from(first >= second)) / 2.0;
            all += weight;
        }
        won / all
    };
    let metrics = scored(loss, &targets, &scores, None);
    let expected = [(0..5).map(area).sum::<f64>() / 5.0, targets.mean_loss(&loss, &scores), 0.5];
    assert_near([metrics.auc, metrics.log_loss, metrics.baseline.unwrap().auc], expected);
}
