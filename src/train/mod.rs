//! Training: from a table and options to a model, through one driver.

mod auto;
mod checks;
mod columns;
mod control;
mod cross_validation;
mod decision;
mod driver;
mod fit;
mod init;
mod intervals;
mod job;
mod linear_fit;
mod monotone;
mod path;
mod split;
mod target;
#[cfg(test)]
mod tests;
mod timeline;
mod unseen;
mod validation;
mod warm_start;

pub use control::Control;
pub use cross_validation::{CrossValidation, cross_validate};
pub use job::Request;

use job::Job;
use serde::Serialize;

use crate::error::Result;
use crate::features::Held;
use crate::labels::Label;
use crate::loss::{BuiltinLoss, Link, Properties, Setup};
use crate::model::{Model, Progress, class_position};
use crate::options::{LossName, TrainOptions};
use crate::table::Table;
use crate::task::finish;

/// Trains a model. [`Training`] adds validation data, a model to go on from, progress and stopping.
pub fn train(table: &Table, options: &TrainOptions) -> Result<Model> {
    Training::new(table, options).run()
}

/// A training run, with what cannot be said in [`TrainOptions`].
#[must_use]
pub struct Training<'a> {
    request: Request<'a>,
    stop_when: &'a dyn Fn() -> bool,
    on_progress: &'a dyn Fn(&Progress),
}

impl<'a> Training<'a> {
    /// A run on this table.
    pub fn new(table: &'a Table, options: &'a TrainOptions) -> Self {
        let request =
            Request { table: Held::Borrowed(table), options, validation: None, init: None };
        Self { request, stop_when: &|| false, on_progress: &|_| {} }
    }

    /// Validates on other data, rather than on a share of the rows.
    pub fn validation(mut self, table: &'a Table) -> Self {
        self.request.validation = Some(table);
        self
    }

    /// Goes on from a model. Options that are left out are the model's.
    pub fn init(mut self, model: &'a Model) -> Self {
        self.request.init = Some(model);
        self
    }

    /// Is called after each iteration.
    pub fn on_progress(self, on_progress: &'a dyn Fn(&Progress)) -> Self {
        Self { on_progress, ..self }
    }

    /// Is asked every few milliseconds whether to end with the best model so far.
    pub fn stop_when(self, stop_when: &'a dyn Fn() -> bool) -> Self {
        Self { stop_when, ..self }
    }

    /// Trains the model.
    pub fn run(self) -> Result<Model> {
        finish(run(self.request, &Control::new(self.stop_when, self.on_progress)))
    }

    /// Trains once for each of `folds` parts of the rows, and scores each model on the part that it
    /// has not seen. The parts are stratified by class, and follow `group` and `time`.
    pub fn cross_validate(self, folds: usize) -> Result<CrossValidation> {
        let control = Control::new(self.stop_when, self.on_progress);
        finish(cross_validate(self.request, Some(folds), &control))
    }
}

pub async fn run(request: Request<'_>, control: &Control<'_>) -> Result<Model> {
    let mut job = Job::new(request, None)?;
    checks::screen(&mut job, control).await?;
    fit::fit(job, control).await
}

/// The kind of problem that data and options make.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Task {
    pub loss: LossName,
    pub link: Link,
    /// Absent when the target is a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<Vec<Label>>,
    /// Of two classes, the one that thresholds and constraints speak of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<Label>,
    /// The columns that `auto` leaves out as identifiers.
    pub identifiers: Vec<String>,
}

/// What training would make of the table.
pub fn task(table: &Table, options: &TrainOptions) -> Result<Task> {
    let indices = columns::ColumnIndices::new(table, options)?;
    let roles = indices.roles(table);
    let labels = roles.raw_labels(table, &mut Vec::new())?;
    let (loss, classes) = target::loss_and_classes(&labels, options.loss)?;
    let link = Properties::of(loss, classes.len()).link;
    let positive = match &options.positive {
        Some(label) => Some(class_position(&classes, label)?),
        None if classes.len() == 2 => {
            let loss = BuiltinLoss::new(loss, Setup { options, classes: 2, targets: None })?;
            // Training names any fault in the weights or offsets.
            let rows = roles.labelled(table, labels, (&loss, &classes), &mut Vec::new()).ok();
            rows.and_then(|rows| decision::usual_positive(&classes, &rows.targets))
        }
        None => None,
    };
    let positive = positive.map(|class| classes[class].clone());
    let classes = Some(classes).filter(|classes| !classes.is_empty());
    Ok(Task { loss, link, classes, positive, identifiers: checks::identifiers(table, &indices) })
}
