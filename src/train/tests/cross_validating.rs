use std::cell::Cell;

use serde_json::{Value, json};

use super::tables::{draw, noise, patients, shops};
use crate::testing::{assert_near, lines, message, options, table};
use crate::{CrossValidation, ErrorCode, Progress, Result, Training, WarningCode};

fn scored(text: &str, folds: usize, json: Value) -> Result<CrossValidation> {
    Training::new(&table(text), &options(json)).cross_validate(folds)
}

#[test]
fn each_row_is_scored_once_in_stratified_folds() {
    let text = lines("a,y", 200, |row| format!("{},{}", draw(row, 0), u8::from(row < 20)));
    let found = scored(&text, 4, json!({"target": "y", "algorithm": "cd", "seed": 1})).unwrap();
    for fold in &found.folds {
        let positives: f64 = fold.confusion.as_ref().unwrap()[1].iter().sum();
        assert_eq!((fold.rows, positives), (50, 5.0));
    }
    let entropy = -(0.1 * 0.1f64.ln() + 0.9 * 0.9f64.ln());
    assert_near(found.mean.baseline.unwrap().loss, entropy, 1e-12);
    assert_near(
        found.mean.loss,
        found.folds.iter().map(|fold| fold.loss).sum::<f64>() / 4.0,
        1e-12,
    );
}

#[test]
fn auto_makes_its_choices_inside_each_fold() {
    let found = scored(&noise(300, 2), 3, json!({"target": "y", "seed": 1})).unwrap();
    assert!(found.mean.loss > 0.99 * 2f64.ln(), "{}", found.mean.loss);
    assert!(found.warnings.iter().any(|warning| warning.code == WarningCode::NoBetterThanConstant));
}

#[test]
fn groups_stay_on_one_side() {
    let r2 = |mut json: Value| {
        (json["target"], json["algorithm"], json["seed"]) = ("y".into(), "gbdt".into(), 1.into());
        json["minLeafRows"] = 2.into();
        scored(&patients(), 4, json).unwrap().mean.r2.unwrap()
    };
    assert!(r2(json!({"ignore": ["patient"]})) > 0.9);
    assert!(r2(json!({"group": "patient"})) < 0.1);
}

#[test]
fn folds_in_time_learn_only_from_the_past() {
    let text = lines("day,y", 120, |row| format!("{0},{0}", row * 37 % 120));
    let json = json!({"target": "y", "algorithm": "gbdt", "time": "day"});
    for fold in scored(&text, 3, json).unwrap().folds {
        assert_eq!(fold.rows, 30);
        assert!(fold.residuals.unwrap().iter().all(|row| row.residual > 0.0));
    }
}

#[test]
fn a_request_to_stop_keeps_the_finished_folds() {
    let done = Cell::new(0.0);
    let (table, options) =
        (table(&shops(0..200)), options(json!({"target": "y", "algorithm": "gbdt"})));
    let found = Training::new(&table, &options)
        .on_progress(&|progress: &Progress| done.set(progress.done.unwrap()))
        .stop_when(&|| done.get() >= 0.5)
        .cross_validate(4);
    let found = found.unwrap();
    assert_eq!(found.folds.len(), 2);
    assert!(message(&found.warnings, WarningCode::Unfinished).contains("2 of 4"));
}

#[test]
fn impossible_folds_are_refused() {
    let code = |folds| scored(&shops(0..5), folds, json!({"target": "y"})).unwrap_err().code();
    assert_eq!([code(1), code(6)], [ErrorCode::InvalidOption, ErrorCode::TooFewRows]);
}

#[test]
fn going_on_from_a_model_is_reported_as_a_possible_leak() {
    let table = table(&shops(0..200));
    let options = options(json!({"target": "y", "algorithm": "gbdt", "iterations": 2}));
    let init = crate::train(&table, &options).unwrap();
    let found = Training::new(&table, &options).init(&init).cross_validate(2).unwrap();
    assert!(message(&found.warnings, WarningCode::Leak).contains("`init`"));
}

#[test]
fn left_out_one_at_a_time_the_rows_give_the_known_press_statistic() {
    let (xs, ys) = ([1.0, 2.0, 4.0, 5.0, 8.0], [1.5, 1.0, 4.5, 4.0, 8.5]);
    let text = lines("x,y", 5, |row| format!("{},{}", xs[row], ys[row])) + "3,\n";
    let json = json!({"target": "y", "algorithm": "cg", "l2": 0, "tolerance": 1e-14});
    let found = scored(&text, 5, json).unwrap();
    // The least-squares line goes through (4, 3.9) with slope 31.5 / 30. Without a row, its residual
    // grows by 1 / (1 - leverage).
    let residual = |row: usize| {
        let x: f64 = xs[row] - 4.0;
        (ys[row] - 3.9 - x * 31.5 / 30.0) / (0.8 - x * x / 30.0)
    };
    (0..5).for_each(|row| assert_near(found.predictions[row], ys[row] - residual(row), 1e-5));
    assert!(found.predictions[5].is_nan());
    let press: f64 = (0..5).map(|row| residual(row) * residual(row)).sum();
    assert_near(found.pooled.r2.unwrap(), 1.0 - press / 35.7, 1e-5);
}

#[test]
fn predictions_of_classes_are_the_probabilities_that_were_scored() {
    for (classes, width) in [(2, 1), (3, 3)] {
        let class = |row: usize| (draw(row, 0) * classes as f64) as usize;
        let text =
            lines("a,y", 60, |row| format!("{},c{}", draw(row, 0) + draw(row, 1), class(row)));
        let found = scored(&text, 3, json!({"target": "y", "algorithm": "cg"})).unwrap();
        assert_eq!(found.predictions.len(), 60 * width);
        let surprise = |(row, chances): (usize, &[f64])| match chances {
            [last] => -[1.0 - last, *last][class(row)].ln(),
            _ => -chances[class(row)].ln(),
        };
        let total: f64 = found.predictions.chunks(width).enumerate().map(surprise).sum();
        assert_near(found.pooled.log_loss.unwrap(), total / 60.0, 1e-9);
    }
}
