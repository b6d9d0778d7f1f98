//! Settles the options as a whole: what `init` passes on, and what would be ignored.

use serde_json::{Map, Value};

use crate::error::{Error, ErrorCode, Result};
use crate::model::Model;
use crate::options::{Algorithm, EarlyStopping, LossName, OptionSpec, TrainOptions};
use crate::options::{ColumnType, Family, to_map};
use crate::table::{Body, Table};

/// These say how one run goes or where its columns are, so `init` does not pass them on.
const NOT_INHERITED: [&str; 10] = [
    "iterations",
    "validation",
    "earlyStopping",
    "timeLimit",
    "group",
    "time",
    "target",
    "weight",
    "offset",
    "ignore",
];
/// These mean one thing to trees and another to linear solvers, or differ from solver to solver.
const BY_FAMILY: [&str; 3] = ["l1", "l2", "learningRate"];

/// The options, with whatever `init` had for those that are left out.
pub fn inherit(given: &TrainOptions, init: &Model) -> Result<TrainOptions> {
    let earlier = init.options();
    let (before, now) = (earlier.algorithm(), given.algorithm.unwrap_or(earlier.algorithm()));
    if now.family() == Family::Linear && !init.scorer.trees().is_empty() {
        let message = format!(
            "The model in `init` has trees, which `{now}` cannot go on from. Use `gbdt` or `goss`, \
             or train afresh."
        );
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("algorithm"));
    }
    let loss_changes = given.loss.is_some_and(|loss| Some(loss) != earlier.loss);
    let grows_trees = |algorithm: Algorithm| algorithm.family() == Family::Trees;
    let mut options = to_map(given);
    for (name, value) in to_map(earlier) {
        let passes_on = match name.as_str() {
            name if NOT_INHERITED.contains(&name) => false,
            "learningRate" if !grows_trees(now) => now == before,
            name if BY_FAMILY.contains(&name) => grows_trees(now) == grows_trees(before),
            "huberDelta" | "quantile" => !loss_changes,
            "topK" => now == before && given.selector.is_none(),
            name => spec(name).is_some_and(|spec| spec.applies_to(now)),
        };
        if passes_on {
            options.entry(name).or_insert(value);
        }
    }
    let options = TrainOptions::from_json(options.into())?;
    let crossed = |options: &TrainOptions| options.interactions.clone().unwrap_or_default();
    if options.bits() != earlier.bits() || crossed(&options) != crossed(earlier) {
        let message = "With `init`, the model's encoding is kept, so `bits` and `interactions` \
                       cannot change. Leave them out, or train afresh.";
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("init"));
    }
    Ok(options)
}

/// Whether a table's features are standardised when the user has not said.
pub fn standardizes(table: &Table, features: &[usize]) -> bool {
    features.iter().any(|&column| table.columns()[column].spec.kind != ColumnType::Text)
}

/// Refuses any option that this run would ignore, unless it is at its default.
pub fn refuse_unused(
    options: &TrainOptions,
    table: &Table,
    features: &[usize],
    splits: Splits,
    goes_on: bool,
) -> Result<()> {
    let algorithm = options.algorithm();
    let has_text =
        features.iter().any(|&column| table.columns()[column].spec.kind == ColumnType::Text);
    let is_hashed = matches!(table.body, Body::Hashed(_));
    // With `init`, `auto` runs one solver, and holds out no rows of its own.
    let holds_out = algorithm == Algorithm::Auto && !goes_on || options.validation.is_some();
    for (name, value) in to_map(options) {
        let Some(spec) = spec(&name) else { continue };
        let at_default = match name.as_str() {
            "minLeafRows" => value == 20,
            "standardize" => value == standardizes(table, features),
            "interactions" => value == Value::Array(Vec::new()),
            "earlyStopping" if options.early_stopping() == EarlyStopping::Off => true,
            _ => default_of(spec).is_some_and(|default| {
                default == value || default.as_f64().is_some_and(|d| Some(d) == value.as_f64())
            }),
        };
        let needs = match name.as_str() {
            _ if at_default => continue,
            _ if !spec.applies_to(algorithm) => {
                let users: Vec<String> =
                    spec.algorithms.iter().map(|user| format!("`{user}`")).collect();
                format!("by `{algorithm}`: it is for {}", users.join(", "))
            }
            "huberDelta" if options.loss != Some(LossName::Huber) => {
                "without the loss `huber`".into()
            }
            "quantile" if options.loss != Some(LossName::Quantile) => {
                "without the loss `quantile`".into()
            }
            "earlyStopping" if !holds_out && splits != Splits::OtherData => {
                "without `validation`".into()
            }
            "group" | "time" if !holds_out && splits != Splits::Folds => {
                "without a `validation` share".into()
            }
            "validation" if splits == Splits::OtherData => "beside validation data".into(),
            "bits" if !is_hashed && !has_text => "without Vowpal Wabbit input or free text".into(),
            "interactions" if !is_hashed => "without Vowpal Wabbit input".into(),
            _ => continue,
        };
        let message = format!("`{name}` would be ignored {needs}. Leave it out.");
        return Err(Error::new(ErrorCode::UnusedOption, message).settled_by(spec.name));
    }
    Ok(())
}

/// Where rows to validate on come from, apart from the `validation` share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Splits {
    None,
    OtherData,
    Folds,
}

/// The options with the fixed defaults of their algorithm written out, so that they stay the same
/// even if a default changes.
pub fn spelled_out(options: &TrainOptions) -> Result<TrainOptions> {
    let mut map: Map<String, Value> = to_map(options);
    let algorithm = options.algorithm();
    for spec in TrainOptions::SPECS.iter().filter(|spec| spec.algorithms.contains(&algorithm)) {
        if let Some(default) = default_of(spec).filter(|_| algorithm != Algorithm::Auto) {
            map.entry(spec.name).or_insert(default);
        }
    }
    TrainOptions::from_json(map.into())
}

fn spec(name: &str) -> Option<&'static OptionSpec> {
    TrainOptions::SPECS.iter().find(|spec| spec.name == name)
}

fn default_of(spec: &OptionSpec) -> Option<Value> {
    serde_json::from_str(spec.default?).ok()
}
