//! What the build makes TypeScript from: see scripts/schema.mjs.

use serde_json::json;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::options::{Need, ReadOptions, TrainOptions};
use crate::{error, labels, linear, loss, metrics, model, table, train};

/// The declaration of each type that crosses to JavaScript as it is.
const TYPES: &[&str] = &[
    error::ErrorCode::DECL,
    error::ErrorDetails::DECL,
    error::Place::DECL,
    error::Warning::DECL,
    error::WarningCode::DECL,
    metrics::CalibrationPoint::DECL,
    metrics::Metrics::DECL,
    metrics::PrecisionRecallPoint::DECL,
    metrics::Residual::DECL,
    metrics::RocPoint::DECL,
    model::Coefficient::DECL,
    model::Coefficients::DECL,
    model::Importance::DECL,
    labels::Label::DECL,
    linear::Estimate::DECL,
    loss::Link::DECL,
    model::Member::DECL,
    model::Progress::DECL,
    model::Report::DECL,
    model::StopReason::DECL,
    table::ColumnInfo::DECL,
    table::ColumnSummary::DECL,
    table::Frequent::DECL,
    table::Histogram::DECL,
    table::Times::DECL,
    train::CrossValidation::DECL,
    train::Task::DECL,
    Need::DECL,
];

/// As JSON: every option's name, meaning, range and default, and the types of results.
#[wasm_bindgen]
pub fn schema() -> String {
    let options = json!({ "train": TrainOptions::SPECS, "read": ReadOptions::SPECS });
    json!({ "options": options, "types": TYPES }).to_string()
}
