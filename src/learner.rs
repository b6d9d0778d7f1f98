//! The one trait that every solver implements, and the problem that it is given.

use crate::error::{Result, Warning};
use crate::features::Frame;
use crate::loss::{BuiltinLoss, Targets};
use crate::model::Scorer;
use crate::options::TrainOptions;

/// Features with their targets.
#[derive(Clone, Copy, Debug)]
pub struct Examples<'a> {
    pub frame: &'a Frame<'a>,
    pub targets: &'a Targets,
}

impl Examples<'_> {
    /// A model's mean loss on these rows, kept finite so that it can be saved.
    pub async fn mean_loss(self, scorer: &Scorer, loss: &BuiltinLoss) -> Result<f64> {
        let scores = scorer.scores(self.frame, self.targets.offsets.as_deref()).await?;
        Ok(self.targets.mean_loss(loss, &scores).min(f64::MAX))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    pub training: Examples<'a>,
    pub validation: Option<Examples<'a>>,
    pub loss: BuiltinLoss,
    /// Checked already. `algorithm` is not `auto`; `seed` and `standardize` are settled.
    pub options: &'a TrainOptions,
    /// The model to go on from. Its weights already cover every feature of the frames.
    pub init: Option<&'a Scorer>,
    /// The share of the evidence in `init` that counts beside these rows. At 0, `init` is only a start.
    pub remembered: f64,
    /// How many iterations went into `init`.
    pub earlier_iterations: u32,
}

/// What an iteration reached.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The weighted mean training loss, plus a linear model's penalty.
    pub objective: f64,
    /// Passes over the training data so far.
    pub passes: f64,
    /// How many rows this iteration learned from, for solvers that can sample.
    pub rows: Option<u32>,
    pub outlook: Outlook,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    Improving,
    /// A certificate puts the objective within the tolerance of its minimum.
    Converged,
    /// More iterations would not help, but there is no certificate.
    Exhausted,
}

/// A solver knows only how to take its next step. The driver owns the clock, the stopping rules
/// and the history.
pub trait Learner {
    /// The most iterations to run when the user has not said.
    fn default_iterations(&self) -> u32;

    /// Runs one iteration, pausing every few milliseconds.
    async fn step(&mut self) -> Result<Step>;

    /// The current row-major scores of the validation rows, offsets included.
    async fn validation_scores(&mut self) -> Result<&[f64]>;

    /// Remembers the current model as the one to return. It may be called after every step.
    fn keep(&mut self);

    /// The model as it was last kept, or as it started, and what the user should know about the run.
    fn finish(self) -> Result<(Scorer, Vec<Warning>)>;
}
