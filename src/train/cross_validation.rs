//! Cross-validation: the whole of training, once for each fold, scored on the rows that it left out.

use serde::Serialize;

use super::control::{Control, Deadline, Grace};
use super::fit::fit;
use super::job::Job;
use super::split::Split;
use super::{Request, checks};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::labels::Labelled;
use crate::loss::{BuiltinLoss, Loss};
use crate::metrics::{self, Metrics};
use crate::model::{Model, Progress, StopReason, never_predicted_in};
use crate::num::memory;

const DEFAULT_FOLDS: usize = 5;
const MOST_FOLDS: usize = 1000;

/// How well models predict the rows that they have not seen.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct CrossValidation {
    /// The scores of all the folds' held-out rows together. These are the ones to report: a score
    /// such as R² or AUC means little on the few rows of one fold.
    pub pooled: Metrics,
    /// In the order of the rows, what the model that had not seen a row said of it: a number; of two
    /// classes, the probability of the last (under `hinge`, its margin); of more, one probability for
    /// each. NaN where a row was never held out.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Float64Array"))]
    pub predictions: Vec<f64>,
    /// One for each fold. When training was ended early, one for each fold that had finished, or
    /// for the first alone.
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
    let count = folds.unwrap_or(DEFAULT_FOLDS);
    if !(2..=MOST_FOLDS).contains(&count) {
        let message = format!("`folds` must be a whole number from 2 to {MOST_FOLDS}.");
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("folds"));
    }
    let mut job = Job::new(request, Some(count))?;
    checks::screen(&mut job, control).await?;
    let splits =
        job.splitter.folds(count, job.seed()).map_err(|error| error.settled_by("folds"))?;
    let deadline = Deadline::new(control, job.options.time_limit);
    let mut warnings = std::mem::take(&mut job.warnings);
    let (mut unseen, mut is_unfinished) = (OutOfFold::default(), false);
    for (split, number) in splits.iter().zip(1..) {
        let model = train_fold(&job, split, [number, count], control).await?;
        let stopped = (control.stop_requested)();
        is_unfinished |= stopped || model.stop_reason() == StopReason::TimeLimit;
        if stopped && number > 1 {
            break;
        }
        unseen.add(&job, &split.held_out, &model).await?;
        for warning in model.record.warnings {
            let is_alike =
                |known: &Warning| (known.code, &known.columns) == (warning.code, &warning.columns);
            // These are said below, of all the folds.
            let is_of_fold = warning.code == WarningCode::NoBetterThanConstant
                || warning.code == WarningCode::NeverPredicted
                || warning.code == WarningCode::Unfinished && is_unfinished;
            if !is_of_fold && !warnings.iter().any(is_alike) {
                warnings.push(warning);
            }
        }
        if stopped || deadline.is_past(Grace::STEP) {
            is_unfinished |= number < count;
            break;
        }
    }

    if is_unfinished {
        let message = format!(
            "`stop` or `timeLimit` ended training early. The scores are from {} of {count} folds, \
             and may be from unfinished models.",
            unseen.folds.len()
        );
        warnings.push(Warning::new(WarningCode::Unfinished, message));
    }
    if job.init.is_some() {
        let message = "Every fold goes on from the model in `init`. If that has seen these rows, \
                       the scores are better than new rows will get.";
        warnings.push(Warning::new(WarningCode::Leak, message).settled_by("init"));
    }
    let loss = job.loss()?;
    let pooled = unseen.pooled(&job, &loss).await?;
    warnings.extend(checks::against_constant(&pooled));
    warnings.extend(never_predicted_in(&pooled, &job.classes, &loss));
    let predictions = unseen.predictions(&job, &loss)?;
    let [mean, std] = Metrics::mean_and_deviation(&unseen.folds.iter().collect::<Vec<_>>());
    Ok(CrossValidation { pooled, predictions, folds: unseen.folds, mean, std, warnings })
}

/// Trains the fold with this `number`, from 1, of `count`.
async fn train_fold(
    job: &Job<'_>,
    split: &Split,
    [number, count]: [usize; 2],
    control: &Control<'_>,
) -> Result<Model> {
    let mut fold = job.clone();
    fold.keep(&split.training)?;
    let done_with = |share: f64| ((number - 1) as f64 + share) / count as f64;
    // All folds run on one clock, and each may use its share of the time.
    fold.options.time_limit = job.options.time_limit.map(|limit| limit * done_with(1.0));
    let relay = |progress: &Progress| {
        let name = format!("fold {number} of {count}");
        let within = progress.trying.as_ref().map(|trying| format!("{name}: {trying}"));
        let done = Some(done_with(progress.done.unwrap_or(0.0)));
        (control.on_progress)(&Progress { trying: within.or(Some(name)), done, ..*progress });
    };
    fit(fold, &control.reporting_to(&relay)).await
}

/// What the folds so far have said of their held-out rows.
#[derive(Default)]
struct OutOfFold {
    folds: Vec<Metrics>,
    /// Positions among the job's labelled rows, and the raw scores of each.
    positions: Vec<u32>,
    scores: Vec<f64>,
    /// The sum of the folds' best constants.
    constants: Vec<f64>,
}

impl OutOfFold {
    async fn add(&mut self, job: &Job<'_>, held_out: &[u32], model: &Model) -> Result<()> {
        let Labelled { rows, targets } = job.rows_at(held_out)?;
        let frame = model.encoder.frame(&job.table, Some(&rows), &mut Vec::new()).await?;
        let mut scores = model.scorer.scores(&frame, targets.offsets.as_deref()).await?;
        model.bounds.clamp_all(&mut scores);
        let constant = &model.record.constant;
        let metrics =
            metrics::evaluate(&model.loss, &targets, &scores, constant, model.decision, None);
        self.folds.push(metrics.await?);
        self.positions.extend(held_out);
        memory::reserve(&mut self.scores, scores.len())?;
        self.scores.extend(scores);
        self.constants.resize(constant.len(), 0.0);
        self.constants.iter_mut().zip(constant).for_each(|(sum, score)| *sum += score);
        Ok(())
    }

    async fn pooled(&self, job: &Job<'_>, loss: &BuiltinLoss) -> Result<Metrics> {
        let targets = job.labelled.targets.subset(&self.positions)?;
        let count = self.folds.len() as f64;
        let constant: Vec<f64> = self.constants.iter().map(|sum| sum / count).collect();
        let mut pooled =
            metrics::evaluate(loss, &targets, &self.scores, &constant, job.decision, None).await?;
        // Where each fold has found its own threshold, its rows count at that one.
        if self.folds.iter().any(|fold| fold.threshold != pooled.threshold) {
            let counts = || self.folds.iter().filter_map(|fold| fold.confusion.as_ref());
            let sum = |actual: usize, said: usize| counts().map(|fold| fold[actual][said]).sum();
            pooled.set_confusion(Some(
                [0, 1].map(|actual| vec![sum(actual, 0), sum(actual, 1)]).into(),
            ));
            pooled.threshold = None;
        }
        Ok(pooled)
    }

    fn predictions(&self, job: &Job<'_>, loss: &BuiltinLoss) -> Result<Vec<f64>> {
        let classes = job.classes.len();
        let width = if classes > 2 { classes } else { 1 };
        let mut predictions = memory::filled(f64::NAN, job.table.rows(), width)?;
        let mut probabilities = vec![0.0; classes];
        for (&at, scores) in self.positions.iter().zip(self.scores.chunks(loss.scores())) {
            let row = job.labelled.rows[at as usize] as usize;
            let out = &mut predictions[row * width..][..width];
            if loss.has_probabilities() {
                loss.probabilities(scores, &mut probabilities);
                out.copy_from_slice(&probabilities[classes - width..]);
            } else {
                out[0] = if classes > 0 { scores[0] } else { loss.prediction(scores) };
            }
        }
        Ok(predictions)
    }
}
