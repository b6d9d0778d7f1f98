//! What a model remembers of its training. Prediction needs none of it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Path, SeenRows};
use crate::error::Warning;
use crate::metrics::{Metrics, Tally};
use crate::options::TrainOptions;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub options: TrainOptions,
    pub warnings: Vec<Warning>,
    pub history: Vec<Progress>,
    pub stop_reason: StopReason,
    pub objective: f64,
    /// The number of the iteration that the model is from, which `init` counts on from.
    pub iterations: u32,
    /// The scores of the best constant model, which every metric stands beside.
    pub constant: Vec<f64>,
    /// Each of the encoder's columns' share.
    pub importance: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<Metrics>,
    /// Of the held-out rows, if there are two classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tally: Option<Tally>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Path>,
    /// Format 1 and imported models have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen_rows: Option<SeenRows>,
    /// The fields of a loaded record that this release could not read whole, as they were written.
    /// They are saved again in place of what was read.
    #[serde(skip)]
    pub unrecognised: Map<String, Value>,
}

impl Record {
    /// All the warnings, including those with a code that this release does not have.
    pub fn warnings_as_written(&self) -> Value {
        let Some(Value::Array(written)) = self.unrecognised.get("warnings") else {
            return serde_json::to_value(&self.warnings).expect("plain data");
        };
        let is_warning = |item: &&Value| item["code"].is_string() && item["message"].is_string();
        written.iter().filter(is_warning).cloned().collect()
    }
}

/// Where training stood after an iteration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Progress {
    /// From 1, and counting on from `init`.
    pub iteration: u32,
    /// Passes over the training data so far.
    pub passes: f64,
    /// Since training began.
    pub seconds: f64,
    /// The mean training loss, plus a linear model's penalty.
    pub objective: f64,
    /// The mean loss on the validation rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validation: Option<f64>,
    /// How many rows a boosting round used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<u32>,
    /// What `auto` is trying.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trying: Option<String>,
    /// How much of `auto`'s plan is done, from 0 to 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub done: Option<f64>,
}

/// Why training ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StopReason {
    /// A certificate puts the objective within the tolerance of its minimum.
    Converged,
    /// The iterations ran out, or more of them would not have helped.
    #[default]
    Iterations,
    /// The validation loss stopped improving.
    EarlyStopping,
    /// The time limit was reached.
    TimeLimit,
    /// The caller asked to stop.
    Stopped,
}

/// What `auto` chose, and why.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// The plan and its reasons, in plain words.
    pub summary: String,
    /// What was tried.
    pub members: Vec<Member>,
    /// The columns that were left out.
    pub left_out: Vec<String>,
}

/// One setting that `auto` tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Member {
    /// What it is.
    pub name: String,
    /// Its weight in the blend.
    pub weight: f64,
    /// Its mean loss on rows that it did not learn from.
    pub loss: f64,
    /// How many iterations it took.
    pub iterations: u32,
}
