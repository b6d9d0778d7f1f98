//! The positive class and the threshold.

use std::ops::Range;

use serde_json::{Value, json};

use super::tables::draw;
use crate::num::mix;
use crate::testing::{lines, message, options, refusal, table, trained};
use crate::{ErrorCode, Label, Metrics, Model, Threshold, Training, WarningCode};

/// About one loan in ten is "bad", which sorts first, and none is likelier bad than good.
fn loans(rows: Range<usize>) -> String {
    lines("debt,y", rows.len(), |row| {
        let row = rows.start + row;
        let debt = (mix(9, row as u64) % 1_000_000) as f64 / 1e6;
        format!("{debt},{}", if draw(row, 1) < 0.2 * debt { "bad" } else { "good" })
    })
}

fn settings(mut json: Value) -> Value {
    for (name, usual) in [("target", json!("y")), ("algorithm", json!("cg")), ("seed", json!(1))] {
        json.as_object_mut().unwrap().entry(name).or_insert(usual);
    }
    json
}

fn validated(held_out: &str, json: Value) -> Model {
    let (rows, options) = (table(&loans(0..400)), options(settings(json)));
    Training::new(&rows, &options).validation(&table(held_out)).run().unwrap()
}

fn reloaded(model: &Model) -> Model {
    Model::load(&model.save().unwrap()).unwrap()
}

fn evaluated(model: &Model, text: &str) -> Metrics {
    model.evaluate(&table(text), None).unwrap().metrics
}

fn warns(model: &Model, code: WarningCode) -> bool {
    model.warnings().iter().any(|warning| warning.code == code)
}

#[test]
fn the_positive_class_says_yes_or_is_the_rarer() {
    let cases = [
        (["1", "0"], "1"),
        (["Yes", "No"], "Yes"),
        (["true", "false"], "true"),
        (["ham", "eggs"], "eggs"),
        (["1", "2"], "2"),
        (["2", "1"], "1"),
    ];
    for ([common, rare], expected) in cases {
        let label = |row| if row % 4 == 0 { rare } else { common };
        let text = lines("x,y", 40, |row| format!("{},{}", row % 7, label(row)));
        assert_eq!(trained(&text, settings(json!({}))).positive().unwrap().to_string(), expected);
    }
}

#[test]
fn predictions_and_counts_obey_the_threshold_after_saving() {
    let text = loans(0..300);
    let costs = json!({ "falsePositive": 1, "falseNegative": 7 });
    for (algorithm, loss) in [("cg", "logistic"), ("gbdt", "softmax"), ("auto", "logistic")] {
        let json =
            json!({ "algorithm": algorithm, "loss": loss, "threshold": costs, "iterations": 8 });
        let model = reloaded(&trained(&text, settings(json)));
        assert_eq!(model.threshold(), Some(0.125));
        let chances = model.predict_proba(&table(&text)).unwrap().values;
        let expected: Vec<f64> = chances.chunks(2).map(|row| f64::from(row[0] < 0.125)).collect();
        assert_eq!(model.predict(&table(&text)).unwrap().values, expected);
        let flagged = expected.iter().filter(|&&class| class == 0.0).count() as f64;
        let counts = evaluated(&model, &text).confusion.unwrap();
        assert!(flagged > 0.0 && counts[0][0] + counts[1][0] == flagged, "{algorithm}");
        assert!(model.held_out().is_none_or(|metrics| metrics.threshold == Some(0.125)));
    }
}

#[test]
fn another_threshold_restates_the_held_out_scores() {
    let unseen = loans(400..800);
    let mut model = validated(&unseen, json!({}));
    assert!(message(model.warnings(), WarningCode::NeverPredicted).contains("`threshold`"));
    for (threshold, positive) in [(0.1234, "bad"), (0.9, "good"), (0.05, "bad")] {
        let (threshold, positive) =
            (Threshold::Probability(threshold), Label::Text(positive.into()));
        model = reloaded(&model.with_threshold(threshold, Some(&positive)).unwrap());
        assert_eq!(model.held_out(), Some(&evaluated(&model, &unseen)));
        assert!(!warns(&model, WarningCode::NeverPredicted));
    }
    let strict = model.with_threshold(Threshold::Probability(0.99), None).unwrap();
    assert!(warns(&strict, WarningCode::NeverPredicted));
}

#[test]
fn many_held_out_rows_stay_exact_at_round_thresholds_and_on_the_curve() {
    let unseen = loans(400..5400);
    let model = reloaded(&validated(&unseen, json!({})));
    assert!(model.save().unwrap().len() < 20_000);
    let on_curve = model.held_out().unwrap().precision_recall.as_ref().unwrap()[40].threshold;
    for (threshold, class) in [(0.137, 0), (0.042, 0), (on_curve, 0), (0.911, 1), (1.0 / 13.0, 0)] {
        let at = |threshold| {
            let positive = Some(&model.classes()[class]);
            model.with_threshold(Threshold::Probability(threshold), positive).unwrap()
        };
        let held_out = at(threshold).held_out().unwrap().clone();
        let counted_at = held_out.threshold.unwrap();
        let slack = if threshold == 1.0 / 13.0 { 0.001 } else { 0.0 };
        assert!((threshold - slack..=threshold).contains(&counted_at), "{threshold}");
        assert_eq!(held_out.confusion, evaluated(&at(counted_at), &unseen).confusion);
    }
}

#[test]
fn f1_finds_the_best_threshold_and_init_keeps_it() {
    let unseen = loans(400..700);
    let model = validated(&unseen, json!({ "threshold": "f1" }));
    let chances = model.predict_proba(&table(&unseen)).unwrap().values;
    let is_bad = unseen.lines().skip(1).map(|line| line.ends_with("bad"));
    let rows: Vec<(f64, bool)> = chances.into_iter().step_by(2).zip(is_bad).collect();
    let f1_at = |&(threshold, _): &(f64, bool)| {
        let hits = rows.iter().filter(|row| row.0 >= threshold && row.1).count() as f64;
        let mistakes = rows.iter().filter(|row| (row.0 >= threshold) != row.1).count() as f64;
        2.0 * hits / (2.0 * hits + mistakes)
    };
    let best = Some(rows.iter().map(f1_at).fold(0.0, f64::max));
    assert_eq!([model.held_out().unwrap().f1, evaluated(&model, &unseen).f1], [best; 2]);
    assert_eq!(model.options().threshold, model.threshold().map(Threshold::Probability));

    let go_on = |text, json| Training::new(&table(text), &options(json)).init(&model).run();
    let next = go_on("debt,y\n0.9,bad\n0.8,bad\n0.1,good\n", json!({})).unwrap();
    assert_eq!((next.positive(), next.threshold()), (model.positive(), model.threshold()));
    let by_share =
        trained(&loans(0..400), settings(json!({ "threshold": "f1", "validation": 0.5 })));
    let (batch, repeated) = (table(&loans(0..9)), options(json!({ "threshold": "f1" })));
    let next = Training::new(&batch, &repeated).init(&by_share).run().unwrap();
    assert_eq!(next.threshold(), by_share.threshold());
    let three = go_on("debt,y\n0.9,late\n", json!({})).unwrap();
    assert!(three.threshold().is_none() && warns(&three, WarningCode::ThresholdNotSet));
    let flipped = go_on("debt,y\n0.9,bad\n", json!({ "positive": "good" })).unwrap_err();
    assert_eq!(flipped.option(), Some("threshold"));
}

#[test]
fn cross_validation_counts_each_fold_at_its_own_threshold() {
    let options = options(settings(json!({ "threshold": "f1", "validation": 0.3 })));
    let found = Training::new(&table(&loans(0..450)), &options).cross_validate(3).unwrap();
    let hits = |metrics: &Metrics| metrics.confusion.as_ref().unwrap()[0][0];
    assert!(found.pooled.positive_index == Some(0) && hits(&found.pooled) > 0.0);
    assert_eq!(hits(&found.pooled), found.folds.iter().map(hits).sum::<f64>());
}

#[test]
fn without_held_out_rows_the_training_rows_show_a_class_that_is_never_predicted() {
    for algorithm in ["gbdt", "cd"] {
        let at = |threshold: f64| {
            let json = json!({ "algorithm": algorithm, "iterations": 3, "threshold": threshold });
            warns(&trained(&loans(0..300), settings(json)), WarningCode::NeverPredicted)
        };
        assert!(at(0.5) && !at(0.1), "{algorithm}");
    }
}

#[test]
fn what_cannot_work_is_refused() {
    let [two, numbers] = [loans(0..60), lines("x,y", 30, |row| format!("{},{row}", row % 4))];
    let three = lines("x,y", 30, |row| format!("{},c{}", row % 4, row % 3));
    let (invalid, unused) = (ErrorCode::InvalidOption, ErrorCode::UnusedOption);
    let cases = [
        (&two, json!({ "threshold": 1.5 }), invalid, "from 0 to 1"),
        (&two, json!({ "threshold": { "falsePositive": 1 } }), invalid, "falseNegative"),
        (&two, json!({ "threshold": "f1" }), invalid, "validation"),
        (&two, json!({ "positive": "ugly" }), invalid, "\"good\""),
        (
            &two,
            json!({ "threshold": 0.2, "loss": "hinge", "algorithm": "sgd" }),
            unused,
            "logistic",
        ),
        (&three, json!({ "threshold": 0.2 }), unused, "predictProba"),
        (&numbers, json!({ "threshold": 0.2 }), unused, "numbers"),
        (&numbers, json!({ "positive": 1 }), invalid, "numbers"),
    ];
    for (text, json, code, words) in cases {
        let error = refusal(text, settings(json));
        assert!(error.code() == code && error.to_string().contains(words), "{error}");
    }
}
