//! Shorthand for tests that go from text to a model.

use serde_json::Value;

use crate::{Error, Model, ReadOptions, Table, TrainOptions, Warning, WarningCode};

pub fn table(text: &str) -> Table {
    crate::read(text.as_bytes(), &ReadOptions::default()).unwrap()
}

/// A header, and then a line for each of `0..rows`.
pub fn lines(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

pub fn options(json: Value) -> TrainOptions {
    TrainOptions::from_json(json).unwrap()
}

pub fn trained(text: &str, json: Value) -> Model {
    crate::train(&table(text), &options(json)).unwrap()
}

pub fn refusal(text: &str, json: Value) -> Error {
    TrainOptions::from_json(json)
        .and_then(|options| crate::train(&table(text), &options))
        .unwrap_err()
}

/// New data, read as the model's training data was.
pub fn table_like(model: &Model, text: &str) -> Table {
    model.read(text.as_bytes(), &ReadOptions::default()).unwrap()
}

#[track_caller]
pub fn message(warnings: &[Warning], code: WarningCode) -> &str {
    let found = warnings.iter().find(|warning| warning.code == code);
    &found.unwrap_or_else(|| panic!("no {code:?} in {warnings:?}")).message
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
