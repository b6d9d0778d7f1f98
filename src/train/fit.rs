//! From a job to a model: hold rows out, fit the encoder on the rest, and run the algorithm.

use super::auto::{self, Findings};
use super::driver::{Fit, RunSettings, drive};
use super::job::{Job, standardizes};
use super::{Control, checks};
use crate::error::{Result, Warning, WarningCode};
use crate::features::{Encoder, Frame, Held};
use crate::learner::{Examples, Problem};
use crate::loss::BuiltinLoss;
use crate::model::{
    Bounds, Evidence, Labelled, Model, Record, Report, Scorer, Slots, importance_by_column,
};
use crate::options::{Family, Situation, TrainOptions};
use crate::table::Table;
use crate::task::pause;
use crate::trees::{Binned, Booster, Settings};
use crate::{linear, metrics};

pub async fn fit(mut job: Job<'_>, control: &Control<'_>) -> Result<Model> {
    job.hold_out()?;
    pause().await;
    let mut warnings = std::mem::take(&mut job.warnings);
    let left_out = checks::choose_columns(&mut job, &mut warnings).await?;
    let loss = job.loss()?;
    let encoder = encoder_for(&job, &mut warnings).await?;
    let (rows, targets) = (&job.labelled.rows, &job.labelled.targets);
    let frame = encoder.frame(&job.table, Some(rows), &mut warnings).await?;
    let held_frame =
        validation_frame(&job.validation, &job.options, &encoder, &mut warnings).await?;
    let validation = (held_frame.as_ref().zip(job.validation.as_ref()))
        .map(|(frame, (_, labelled))| Examples { frame, targets: &labelled.targets });
    let init = job.init.map(|init| widened(init, &frame)).transpose()?;

    let mut options = job.options.clone();
    options.standardize.get_or_insert(standardizes(&job.table, &job.indices.features));
    let mut findings = Findings::default();
    if let Some(init) = init.as_ref().filter(|_| options.algorithm().family() == Family::Auto) {
        findings = auto::go_on(init, loss, &mut options);
    }
    let (options, init) = (&options, init.as_ref());
    let earlier_iterations = job.init.map_or(0, |init| init.record.iterations);
    let training = Examples { frame: &frame, targets };
    let problem =
        Problem { training, validation, loss, options, init, remembered: 0.0, earlier_iterations };
    warnings.extend(checks::examples(&job, &encoder, &problem).await?);
    let deviations;
    let run = match options.algorithm().family() {
        Family::Auto => {
            let mut run;
            (run, findings) = auto::run(problem, &job.splitter, control).await?;
            linear::remember(&problem, &mut run.scorer, None).await?;
            deviations = linear_deviations(training, Some(&run.scorer)).await?;
            run
        }
        Family::Linear => {
            let run;
            (run, deviations) = fit_linear(problem, control).await?;
            run
        }
        Family::Trees => {
            deviations = linear_deviations(training, init).await?;
            let binned = Binned::new(problem, Settings::new(&problem)?).await?;
            // Unless something else holds the table, boosting reuses its memory.
            drop(frame);
            drop((job.table, job.labelled.rows));
            let validation = validation.map(|rows| rows.targets);
            let settings = RunSettings { options, loss, validation, earlier_iterations };
            drive(Booster::new(binned, targets).await?, settings, control).await?
        }
    };
    let Fit { scorer, history, kept, stop_reason, warnings: of_run } = run;
    let Findings { report, mut held_out, linear_share } = findings;
    warnings.extend(of_run);

    let constant = targets.best_constant(&loss).await?;
    if let Some(Examples { frame, targets }) = validation {
        let scores = scorer.scores(frame, targets.offsets.as_deref()).await?;
        held_out = Some(metrics::evaluate(&loss, targets, &scores, &constant, None).await?);
    }
    warnings.extend(held_out.as_ref().and_then(checks::against_constant));
    if let (Some(held_out), Some(init), Some(rows)) = (&held_out, init, validation) {
        warnings.extend(against_init(rows.mean_loss(init, &loss).await?, held_out.loss));
    }
    let importance = importance_by_column(&encoder, &scorer, &deviations, linear_share);
    let record = Record {
        options: recorded_options(&job.options, job.situation, loss)?,
        warnings,
        history,
        stop_reason,
        objective: kept.objective,
        iterations: kept.iteration,
        constant,
        importance,
        held_out,
        report: report.map(|report| Report { left_out, ..report }),
        ..Record::default()
    };
    let bounds = Bounds::default();
    Ok(Model { encoder, roles: job.roles, loss, classes: job.classes, scorer, bounds, record })
}

/// Fits a linear term or, if it has earlier rows to count, updates that of `init` and leaves any
/// trees as they are. Also returns the standard deviation of each slot.
async fn fit_linear(problem: Problem<'_>, control: &Control<'_>) -> Result<(Fit, Vec<f64>)> {
    let (mut run, deviations) = if linear::Incremental::has_earlier_rows(&problem) {
        (drive(linear::Incremental::new(problem).await?, problem.into(), control).await?, None)
    } else {
        let solver = linear::Solver::new(problem).await?;
        let deviations = solver.deviations()?;
        (drive(solver, problem.into(), control).await?, Some(deviations))
    };
    linear::remember(&problem, &mut run.scorer, None).await?;
    let evidence = run.scorer.linear().and_then(|linear| linear.evidence.as_ref());
    let deviations = match deviations.or_else(|| evidence.map(Evidence::deviations)) {
        Some(deviations) => deviations,
        None => linear_deviations(problem.training, Some(&run.scorer)).await?,
    };
    Ok((run, deviations))
}

/// The standard deviation of each slot of a model's linear part, which its importance needs.
async fn linear_deviations(rows: Examples<'_>, scorer: Option<&Scorer>) -> Result<Vec<f64>> {
    match scorer.and_then(Scorer::linear) {
        Some(model) => linear::deviations(rows.frame, rows.targets, model).await,
        None => Ok(Vec::new()),
    }
}

async fn encoder_for(job: &Job<'_>, warnings: &mut Vec<Warning>) -> Result<Encoder> {
    let rows = &job.labelled.rows;
    let Some(init) = job.init else {
        let mut encoder =
            Encoder::fit(&job.table, rows, &job.indices.features, &job.options, warnings).await?;
        encoder.schema.target = job.indices.target;
        return Ok(encoder);
    };
    let mut encoder = init.encoder.clone();
    encoder.learn_more(&job.table, rows).await?;
    Ok(encoder)
}

async fn validation_frame<'a>(
    validation: &'a Option<(Held<'_, Table>, Labelled)>,
    options: &TrainOptions,
    encoder: &Encoder,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Frame<'a>>> {
    let Some((table, labelled)) = validation else { return Ok(None) };
    // A share of the same table always has a few rare values to itself, which is not news.
    let warnings = if options.validation.is_some() { &mut Vec::new() } else { warnings };
    encoder.frame(table, Some(&labelled.rows), warnings).await.map(Some)
}

/// Training takes at least one step, so it can end behind the model that it went on from.
fn against_init(before: f64, loss: f64) -> Option<Warning> {
    let message = "The model in `init` has a lower loss on the validation rows than this one. Keep \
                   that model, or go on with other rows or settings.";
    let is_worse = loss - before > 1e-4 * before.abs();
    is_worse.then(|| Warning::new(WarningCode::WorseThanInit, message).settled_by("init"))
}

/// A model to go on from, with zero weights for the sparse features that it never saw.
fn widened(init: &Model, frame: &Frame) -> Result<Scorer> {
    let (mut scorer, width) = (init.scorer.clone(), init.scorer.base.len());
    if let Some(linear) = scorer.linear_mut() {
        let slots = Slots::new(frame.kinds());
        let [old, new] = [init.encoder.features(), frame.features()].map(|end| slots.first(end));
        let slots: Vec<_> = (0..new).map(|slot| (slot < old).then_some(slot)).collect();
        *linear = linear.regrown(width, &slots, &Vec::from_iter((0..width).map(Some)))?;
    }
    Ok(scorer)
}

/// The options that repeat this run, and that `train` accepts on their own.
fn recorded_options(
    given: &TrainOptions,
    situation: Situation,
    loss: BuiltinLoss,
) -> Result<TrainOptions> {
    let mut options = given.for_record(situation)?;
    loss.record_parameters(&mut options);
    Ok(options)
}
