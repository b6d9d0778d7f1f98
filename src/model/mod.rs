//! Prediction: what a trained model holds, how it scores rows, and its saved file.

mod annotate;
mod bounds;
mod check;
mod decision;
mod evidence;
mod explain;
mod file;
mod forest;
mod importance;
mod intervals;
mod linear;
mod path;
mod predict;
mod record;
mod scorer;
mod seen_rows;
#[cfg(test)]
mod tests;
mod tree;
mod weights;

pub use bounds::Bounds;
pub use decision::{
    class_position, never_predicted, never_predicted_in, rare_class, require_threshold,
    takes_threshold,
};
pub use evidence::{Evidence, MAX_BLOCK, Number, Summary, triangle};
pub use explain::{Effect, EffectOptions, Explanation, Reason, Reasons};
pub use forest::Forest;
pub use importance::{Coefficient, Coefficients, Importance, importance_by_column};
pub use intervals::{Curve, Intervals};
pub use linear::{Linear, Slots};
pub use path::{Path, PathStep};
pub use predict::{Evaluation, Predictions};
pub use record::{Member, Progress, Record, Report, StopReason};
pub use scorer::{Scorer, Term};
pub use seen_rows::{Marginals, SeenRows, UsualLabels};
pub use tree::{Child, Leaf, NEAR_ZERO, Split, Test, Tree, before_rounding, rows_at_splits};
pub use weights::Weights;

use crate::error::Warning;
use crate::features::Encoder;
use crate::labels::{Label, Roles};
use crate::loss::BuiltinLoss;
use crate::metrics::{Decision, Metrics};
use crate::options::TrainOptions;

/// A trained model, with all that it needs to score raw rows.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) encoder: Encoder,
    pub(crate) roles: Roles,
    pub(crate) loss: BuiltinLoss,
    /// Empty when the target is a number.
    pub(crate) classes: Vec<Label>,
    pub(crate) scorer: Scorer,
    pub(crate) bounds: Bounds,
    pub(crate) decision: Decision,
    pub(crate) intervals: Option<Intervals>,
    pub(crate) record: Record,
}

impl Model {
    /// The classes, numbers by value and text by code point. Empty when the target is a number.
    pub fn classes(&self) -> &[Label] {
        &self.classes
    }

    /// The options that repeat the training run.
    pub fn options(&self) -> &TrainOptions {
        &self.record.options
    }

    /// What reading and training noticed.
    pub fn warnings(&self) -> &[Warning] {
        &self.record.warnings
    }

    /// One entry for each iteration. A saved model keeps no timings, so a loaded one has 0 seconds.
    pub fn history(&self) -> &[Progress] {
        &self.record.history
    }

    /// Why training ended.
    pub fn stop_reason(&self) -> StopReason {
        self.record.stop_reason
    }

    /// The objective on the training rows.
    pub fn objective(&self) -> f64 {
        self.record.objective
    }

    /// The scores on rows that training did not learn from, if there were any.
    pub fn held_out(&self) -> Option<&Metrics> {
        self.record.held_out.as_ref()
    }

    /// What `auto` chose, and why.
    pub fn report(&self) -> Option<&Report> {
        self.record.report.as_ref()
    }
}
