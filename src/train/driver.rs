//! Runs any learner: validation, early stopping, the time limit, progress and history.

use super::control::{Control, Deadline, Grace};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::learner::{Learner, Outlook, Problem};
use crate::loss::{BuiltinLoss, Targets};
use crate::model::{Progress, Scorer, StopReason};
use crate::num::memory;
use crate::options::{EarlyStopping, TrainOptions};
use crate::task::{pause, unless};

/// What a run came to.
#[derive(Clone, Debug)]
pub struct Fit {
    pub scorer: Scorer,
    pub history: Vec<Progress>,
    /// Where the run stood when `scorer` was its model.
    pub kept: Progress,
    pub stop_reason: StopReason,
    pub warnings: Vec<Warning>,
    /// The scores that `scorer` gave the validation rows, if they were to be kept.
    pub validation_scores: Option<Vec<f64>>,
}

/// What the driver needs of a problem. It has no frames, so it can outlive the table.
#[derive(Clone, Copy)]
pub struct RunSettings<'a> {
    pub options: &'a TrainOptions,
    pub loss: BuiltinLoss,
    pub validation: Option<&'a Targets>,
    pub earlier_iterations: u32,
    /// Whether to return the kept model's validation scores.
    pub keeps_scores: bool,
}

impl<'a> From<Problem<'a>> for RunSettings<'a> {
    fn from(Problem { options, loss, validation, earlier_iterations, .. }: Problem<'a>) -> Self {
        let validation = validation.map(|rows| rows.targets);
        Self { options, loss, validation, earlier_iterations, keeps_scores: false }
    }
}

/// Steps a learner at least once, and on until one of the options or the caller ends it. A
/// later step that outlasts the time is dropped halfway, and only `finish` follows it.
pub async fn drive(
    mut learner: impl Learner,
    settings: RunSettings<'_>,
    control: &Control<'_>,
) -> Result<Fit> {
    let options = settings.options;
    let patience = match options.early_stopping() {
        EarlyStopping::After(iterations) if settings.validation.is_some() => Some(iterations),
        _ => None,
    };
    let deadline = Deadline::new(control, options.time_limit);
    let (mut history, mut kept, mut validation_scores) = (Vec::new(), None::<Progress>, None);
    let (mut stop_reason, mut diverged) = (StopReason::Iterations, false);
    let iterations = options.iterations.unwrap_or_else(|| learner.default_iterations());
    for count in 1..=iterations {
        let is_too_late = || count > 1 && deadline.is_past(Grace::STEP);
        let Some(step) = unless(is_too_late, learner.step()).await.transpose()? else {
            stop_reason = deadline.reason().unwrap_or(stop_reason);
            break;
        };
        if !step.objective.is_finite() {
            diverged = true;
            break;
        }
        let (mut scores, mut validation) = (None, None);
        if let Some(targets) = settings.validation {
            let scores = *scores.insert(learner.validation_scores().await?);
            let loss = targets.mean_loss(&settings.loss, scores);
            validation = Some(if loss.is_finite() { loss } else { f64::MAX });
        }
        let progress = Progress {
            iteration: settings.earlier_iterations.saturating_add(count),
            passes: step.passes,
            seconds: control.seconds(),
            objective: step.objective,
            validation,
            rows: step.rows,
            ..Progress::default()
        };
        (control.on_progress)(&progress);
        let best = kept.as_ref().filter(|kept| patience.is_some() && kept.validation <= validation);
        let since_best = best.map(|best| progress.iteration - best.iteration);
        if since_best.is_none() {
            if let Some(scores) = scores.filter(|_| settings.keeps_scores) {
                let copy: &mut Vec<f64> = validation_scores.get_or_insert_default();
                copy.clear();
                memory::reserve(copy, scores.len())?;
                copy.extend(scores);
            }
            learner.keep();
            kept = Some(progress.clone());
        }
        history.push(progress);
        pause().await;

        let ending = match step.outlook {
            // The certificate is for the last model, so it says nothing of an earlier, better one.
            Outlook::Converged if since_best.is_some() => Some(StopReason::EarlyStopping),
            Outlook::Converged => Some(StopReason::Converged),
            _ if since_best.is_some() && since_best >= patience => Some(StopReason::EarlyStopping),
            Outlook::Exhausted => Some(StopReason::Iterations),
            Outlook::Improving if count == iterations => None,
            Outlook::Improving => deadline.reason(),
        };
        if let Some(reason) = ending {
            stop_reason = reason;
            break;
        }
    }
    let kept = kept.ok_or_else(|| {
        let message = "The loss overflowed at the first step. Lower `learningRate`, or rescale the \
                       labels, weights or offsets.";
        Error::new(ErrorCode::InvalidOption, message).settled_by("learningRate")
    })?;
    let (scorer, mut warnings) = learner.finish()?;
    if diverged {
        let message = format!(
            "Training diverged, and the model is the one from iteration {}. Lower `learningRate`.",
            kept.iteration
        );
        warnings.push(Warning::new(WarningCode::Diverged, message).settled_by("learningRate"));
    }
    Ok(Fit { scorer, history, kept, stop_reason, warnings, validation_scores })
}
