//! Runs any learner: validation, early stopping, the time limit, progress and history.

use super::Control;
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::learner::{Learner, Outlook, Problem};
use crate::loss::{BuiltinLoss, Targets};
use crate::model::{Progress, Scorer, StopReason};
use crate::options::{EarlyStopping, TrainOptions};
use crate::task::pause;

/// What a run came to.
#[derive(Clone, Debug)]
pub struct Fit {
    pub scorer: Scorer,
    pub history: Vec<Progress>,
    /// Where the run stood when `scorer` was its model.
    pub kept: Progress,
    pub stop_reason: StopReason,
    pub warnings: Vec<Warning>,
}

/// What the driver needs of a problem. It has no frames, so it can outlive the table.
#[derive(Clone, Copy)]
pub struct RunSettings<'a> {
    pub options: &'a TrainOptions,
    pub loss: BuiltinLoss,
    pub validation: Option<&'a Targets>,
    pub earlier_iterations: u32,
}

impl<'a> From<Problem<'a>> for RunSettings<'a> {
    fn from(Problem { options, loss, validation, earlier_iterations, .. }: Problem<'a>) -> Self {
        Self { options, loss, validation: validation.map(|rows| rows.targets), earlier_iterations }
    }
}

/// Steps a learner at least once, and on until one of the options or the caller ends it.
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
    let (mut history, mut kept) = (Vec::new(), None::<Progress>);
    let (mut stop_reason, mut diverged) = (StopReason::Iterations, false);
    let iterations = options.iterations.unwrap_or_else(|| learner.default_iterations());
    for count in 1..=iterations {
        let step = learner.step().await?;
        if !step.objective.is_finite() {
            diverged = true;
            break;
        }
        let mut validation = None;
        if let Some(targets) = settings.validation {
            let loss = targets.mean_loss(&settings.loss, learner.validation_scores().await?);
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
            Outlook::Improving => control.interruption(options.time_limit),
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
    Ok(Fit { scorer, history, kept, stop_reason, warnings })
}
