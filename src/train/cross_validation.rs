//! Cross-validation: the whole of training, once for each fold, scored on the rows that it left out.

use serde::Serialize;

use super::fit::fit;
use super::job::Job;
use super::split::Split;
use super::{Control, Request, checks};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::learner::Examples;
use crate::metrics::Metrics;
use crate::model::{Labelled, Model, Progress, StopReason};

const DEFAULT_FOLDS: usize = 5;
const MOST_FOLDS: usize = 1000;

/// The scores on each fold's unseen rows.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct CrossValidation {
    /// One for each fold. After a request to stop, one for each fold that had finished, or for the
    /// first alone.
    pub folds: Vec<Metrics>,
    /// The mean of each score over the folds.
    pub mean: Metrics,
    /// Its standard deviation, in the population form.
    pub std: Metrics,
    /// What reading and training noticed, each kind once.
    pub warnings: Vec<Warning>,
}

pub async fn cross_validate(
    request: Request<'_>,
    folds: Option<usize>,
    control: &Control<'_>,
) -> Result<CrossValidation> {
    let folds = folds.unwrap_or(DEFAULT_FOLDS);
    let job = Job::new(request, Some(folds))?;
    let splits = splits(&job, folds)?;
    let count = splits.len() as f64;
    let (mut folds, mut warnings) = (Vec::new(), Vec::<Warning>::new());
    let mut is_unfinished = false;
    for (split, number) in splits.iter().zip(1u32..) {
        let mut part = job.clone();
        part.keep(&split.training)?;
        // All folds run on one clock, and each may use its share of the time.
        part.options.time_limit =
            job.options.time_limit.map(|limit| limit * f64::from(number) / count);
        let relay = |progress: &Progress| {
            let fold = format!("fold {number} of {count}");
            let within = progress.trying.as_ref().map(|trying| format!("{fold}: {trying}"));
            let done = (f64::from(number - 1) + progress.done.unwrap_or(0.0)) / count;
            let trying = within.or(Some(fold));
            (control.on_progress)(&Progress { trying, done: Some(done), ..progress.clone() });
        };
        let model = fit(part, &control.reporting_to(&relay)).await?;
        let stopped = (control.stop_requested)();
        is_unfinished |= stopped || model.stop_reason() == StopReason::TimeLimit;
        if stopped && !folds.is_empty() {
            break;
        }
        let held_out = job.rows_at(&split.held_out)?;
        folds.push(model.metrics_on(&job.table, &held_out, None, &mut Vec::new()).await?);
        let copies = if number == 1 { copies(&job, split, &held_out, &model).await? } else { None };
        for warning in model.record.warnings.into_iter().chain(copies) {
            let is_alike = |known: &Warning| {
                (known.code, &known.columns) == (warning.code, &warning.columns)
                    && (number > 1 || known.code == WarningCode::DuplicateRows)
            };
            if warning.code != WarningCode::NoBetterThanConstant && !warnings.iter().any(is_alike) {
                warnings.push(warning);
            }
        }
        if stopped {
            break;
        }
    }
    if is_unfinished {
        let message = format!(
            "`stop` or `timeLimit` ended training early. The scores are from {} of {count} folds, \
             and may be from unfinished models.",
            folds.len()
        );
        warnings.push(Warning::new(WarningCode::Unfinished, message));
    }
    if job.init.is_some() {
        let message = "Every fold goes on from the model in `init`. If that has seen these rows, \
                       the scores are better than new rows will get.";
        warnings.push(Warning::new(WarningCode::Leak, message).settled_by("init"));
    }
    let [mean, std] = Metrics::mean_and_deviation(&folds.iter().collect::<Vec<_>>());
    warnings.extend(checks::against_constant(&mean));
    Ok(CrossValidation { folds, mean, std, warnings })
}

fn splits(job: &Job<'_>, count: usize) -> Result<Vec<Split>> {
    if !(2..=MOST_FOLDS).contains(&count) {
        let message = format!("`folds` must be a whole number from 2 to {MOST_FOLDS}.");
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("folds"));
    }
    job.splitter.folds(count, job.seed()).map_err(|error| error.settled_by("folds"))
}

/// Looks for identical rows on both sides of a fold.
async fn copies(
    job: &Job<'_>,
    split: &Split,
    held_out: &Labelled,
    model: &Model,
) -> Result<Option<Warning>> {
    let (training, unheard) = (job.rows_at(&split.training)?, &mut Vec::new());
    let seen = model.encoder.frame(&job.table, Some(&training.rows), unheard).await?;
    let unseen = model.encoder.frame(&job.table, Some(&held_out.rows), unheard).await?;
    checks::duplicates(
        Examples { frame: &seen, targets: &training.targets },
        Examples { frame: &unseen, targets: &held_out.targets },
    )
    .await
}
