//! From a job to a model: hold rows out, fit the encoder on the rest, and run the algorithm.

use std::cell::Cell;

use super::auto::{self, Findings};
use super::control::{Control, Deadline, Grace};
use super::decision::{self, RareRows};
use super::driver::{RunSettings, drive};
use super::job::{Job, standardizes};
use super::linear_fit::{fit_linear, linear_deviations, remember};
use super::target::loss_of_constant;
use super::timeline::Timeline;
use super::validation::{validate, validation_frame};
use super::warm_start::{self, Start};
use super::{checks, init, intervals, monotone, path};
use crate::error::{Result, Warning, WarningCode};
use crate::features::Encoder;
use crate::labels::Labelled;
use crate::learner::{Examples, Problem};
use crate::loss::BuiltinLoss;
use crate::model::{Evidence, Model, Progress, Record, Scorer, SeenRows, importance_by_column};
use crate::options::{Family, TrainOptions};
use crate::task;
use crate::trees::{self, Binned, Booster, Settings};

/// Trains a job that has been screened.
pub async fn fit(mut job: Job<'_>, control: &Control<'_>) -> Result<Model> {
    let deadline = Deadline::new(control, job.options.time_limit);
    job.hold_out()?;
    task::pause().await;
    let (mut model, init) = (untrained(&job, &deadline).await?, job.init);

    // From its first iteration on, the driver ends a run in time and with something to show.
    let has_stepped = Cell::new(false);
    let relay = |progress: &Progress| {
        has_stepped.set(true);
        (control.on_progress)(progress);
    };
    let control = control.reporting_to(&relay);
    let is_too_late = || deadline.is_past(Grace::START) && !has_stepped.get();
    match task::unless(is_too_late, learn(job, &mut model, &control, &deadline)).await {
        Some(learned) => learned?,
        None => {
            model = init.cloned().unwrap_or(model);
            let start = if init.is_some() { "the one in `init`" } else { "a constant" };
            let message = format!(
                "`stop` or `timeLimit` ended training before its first iteration was done, so the \
                 model is {start}. Give it more time."
            );
            let warning = Warning::new(WarningCode::Unfinished, message).settled_by("timeLimit");
            model.record.warnings.push(warning);
            model.record.stop_reason = deadline.reason().unwrap_or_default();
        }
    }
    Ok(model)
}

/// The job's best constant model, with the encoder that training will use.
async fn untrained(job: &Job<'_>, deadline: &Deadline<'_>) -> Result<Model> {
    let (Labelled { rows, targets }, loss) = (&job.labelled, job.loss()?);
    let mut warnings = job.warnings.clone();
    let with_codes = async {
        let mut encoder = encoder(job, rows, &mut warnings).await?;
        auto::add_codes(&mut encoder, job, &loss).await.map(|()| encoder)
    };
    let encoder = match deadline.allow(Grace::START, with_codes).await {
        Some(encoder) => encoder?,
        // There is no time left to train, and a constant can do with any encoder.
        None => encoder(job, &rows[..1], &mut Vec::new()).await?,
    };
    let constant = targets.best_constant(&loss).await?;
    let scorer = Scorer::constant(constant.clone());
    let mut options = job.options.for_record(job.situation)?;
    loss.record_parameters(&mut options);
    let record = Record {
        options,
        warnings,
        objective: loss_of_constant(targets, &loss, &constant),
        importance: importance_by_column(&encoder, &scorer, &[], 0.0),
        constant,
        ..Record::default()
    };
    let (roles, classes) = (job.roles.clone(), job.classes.clone());
    let (bounds, decision) = (auto::bounds(job, loss), job.decision);
    Ok(Model { encoder, roles, loss, classes, scorer, bounds, decision, intervals: None, record })
}

async fn encoder(job: &Job<'_>, rows: &[u32], warnings: &mut Vec<Warning>) -> Result<Encoder> {
    let Some(init) = job.init else {
        let mut encoder =
            Encoder::fit(&job.table, rows, &job.indices.features, &job.options, warnings).await?;
        encoder.schema.target = job.indices.target;
        monotone::constrain(&mut encoder, job)?;
        return Ok(encoder);
    };
    let mut encoder = init.encoder.clone();
    let earlier_rows = init.record.seen_rows.as_ref().map_or(0.0, |seen| seen.rows);
    encoder.grow(&job.table, rows, earlier_rows).await?;
    Ok(encoder)
}

/// The options that the run goes by. Where `auto` has no portfolio, they name its one algorithm.
fn chosen_options(
    job: &Job<'_>,
    loss: BuiltinLoss,
    start: Option<&Start>,
    seen: &SeenRows,
) -> (TrainOptions, Findings) {
    let (mut options, mut findings) = (job.options.clone(), Findings::default());
    options.standardize.get_or_insert(standardizes(&job.table, &job.indices.features));
    let is_auto = options.algorithm().family() == Family::Auto;
    if is_auto && options.searched().is_some() {
        options.algorithm = Some(auto::linear_algorithm(loss, &options));
    } else if let Some(start) = start.filter(|_| is_auto) {
        // A linear term's evidence says little of where a new class must not be. Trees can.
        let needs_trees = !start.new_classes.is_empty() && seen.marginals.is_some();
        findings = auto::go_on(&start.scorer, loss, needs_trees, &mut options);
    }
    (options, findings)
}

/// Runs the algorithm, and writes what it learns into the untrained model.
async fn learn(
    job: Job<'_>,
    model: &mut Model,
    control: &Control<'_>,
    deadline: &Deadline<'_>,
) -> Result<()> {
    let (encoder, loss, warnings) = (&model.encoder, model.loss, &mut model.record.warnings);
    let (rows, targets) = (&job.labelled.rows, &job.labelled.targets);
    let mut frame = encoder.frame(&job.table, Some(rows), warnings).await?;
    let held_frame = validation_frame(&job.validation, &job.options, encoder, warnings).await?;
    let validation = (held_frame.as_ref().zip(job.validation.as_ref()))
        .map(|(frame, (_, labelled))| Examples { frame, targets: &labelled.targets });
    let start = job.init.map(|init| Start::new(&job, init, encoder, warnings)).transpose()?;
    let init = start.as_ref().map(|start| &start.scorer);
    let remembered = start.as_ref().map_or(0.0, |start| start.remembered);
    init.iter().filter(|_| remembered > 0.0).for_each(|init| auto::hold_strays(&mut frame, init));
    let mut seen =
        start.as_ref().map_or_else(|| warm_start::own_rows(&job), |start| start.all.clone());

    let (options, mut findings) = chosen_options(&job, loss, start.as_ref(), &seen);
    let limits = auto::Limits::new(&job, encoder);
    let is_auto = job.options.algorithm().family() == Family::Auto;
    let options = &options;
    let earlier_iterations = job.init.map_or(0, |init| init.record.iterations);
    let training = Examples { frame: &frame, targets };
    let problem =
        Problem { training, validation, loss, options, init, remembered, earlier_iterations };
    // A batch may be too small to judge, and can no longer change the columns.
    if remembered == 0.0
        && let Some(found) =
            deadline.allow(Grace::CHECKS, checks::examples(encoder, &problem)).await
    {
        warnings.extend(found?);
    }

    let settings = RunSettings {
        options,
        loss,
        validation: job.validation.as_ref().map(|(_, labelled)| &labelled.targets),
        earlier_iterations,
        keeps_scores: true,
    };
    let family = options.algorithm().family();
    let may_get_trees = is_auto && frame.sparse().is_none();
    let mut path =
        start.as_ref().and_then(|it| it.path.clone()).filter(|_| family == Family::Linear);
    let marginals =
        ((family != Family::Linear || may_get_trees) && loss.classes().is_some()).then(|| {
            trees::marginals(seen.marginals.as_ref(), &frame, targets.total_weight() / seen.weight)
        });
    let has_folds = family == Family::Auto || options.searched().is_some();
    let is_unjudged = validation.is_none() && !has_folds && job.folds.is_none();
    let rare_rows = match loss.classes() {
        Some(2) if is_unjudged && remembered == 0.0 => RareRows::new(training).await?,
        _ => None,
    };
    let timeline = if is_unjudged { None } else { Timeline::of(&job)? };
    let output = (model.bounds, model.decision);
    let (mut run, deviations) = match (family, &start) {
        (Family::Auto, _) => {
            let mut run;
            (run, findings) =
                auto::run(problem, &job.splitter, &limits, output, control, deadline).await?;
            remember(&problem, &mut run, findings.l2, None, deadline).await?;
            let deviations = linear_deviations(training, Some(&run.scorer)).await?;
            (run, deviations)
        }
        (Family::Linear, _) if options.searched().is_some() => {
            let search = path::search(problem, &job.splitter, output, settings, control, deadline);
            let mut found = search.await?;
            found.findings.report.take_if(|_| !is_auto);
            (findings, path) = (found.findings, Some(found.path));
            (found.run, found.deviations)
        }
        (Family::Linear, _) => fit_linear(problem, settings, control, deadline).await?,
        (Family::Trees, Some(start)) if remembered > 0.0 => {
            let run =
                warm_start::update_trees(problem, start, &mut seen, settings, control).await?;
            let evidence = run.scorer.linear().and_then(|linear| linear.evidence.as_ref());
            let deviations = match evidence.map(Evidence::deviations) {
                Some(deviations) => deviations,
                None => linear_deviations(training, init).await?,
            };
            (run, deviations)
        }
        (Family::Trees, _) => {
            let deviations = linear_deviations(training, init).await?;
            let binned = Binned::new(problem, Settings::new(&problem)?).await?;
            // Unless something else holds the table, boosting reuses its memory.
            drop(frame);
            drop((job.table, job.labelled.rows));
            let booster = Booster::new(binned, targets).await?;
            (drive(booster, settings, control).await?, deviations)
        }
    };
    limits.apply(&mut run.scorer);
    warnings.append(&mut run.warnings);

    let Findings { report, held_out, positions, mut unseen, linear_share, .. } = findings;
    let record = &mut model.record;
    (record.held_out, record.path) = (held_out, path);
    if remembered == 0.0 {
        (seen.loss, seen.first_trees) = (run.kept.objective, run.scorer.trees().len());
        seen.linear_share = linear_share;
    }
    seen.marginals = marginals.filter(|_| may_get_trees || !run.scorer.trees().is_empty());
    record.importance = importance_by_column(encoder, &run.scorer, &deviations, seen.linear_share);
    record.seen_rows = Some(seen);
    start.iter().for_each(|start| start.merge_constant(&loss, &mut record.constant));
    record.report = report.map(|report| checks::reported(report, job.left_out, &record.warnings));
    if let Some(rows) = validation {
        unseen = validate(&mut run, rows, model, deadline).await?;
        if let Some((earlier, scorer)) = job.init.zip(init)
            && let Some(before) =
                deadline.allow(Grace::METRICS, rows.mean_loss(scorer, &loss)).await
            && init::fall_back(model, &mut run, (earlier, before?), options)
            && let Some(frame) =
                validation_frame(&job.validation, options, &earlier.encoder, &mut Vec::new())
                    .await?
        {
            unseen =
                validate(&mut run, Examples { frame: &frame, ..rows }, model, deadline).await?;
        }
    }
    let record = &mut model.record;
    if let Some((timeline, metrics)) = timeline.zip(record.held_out.as_mut()) {
        match validation {
            Some(rows) => timeline.mark(metrics, rows.targets, &|row| row),
            None => {
                timeline.mark(metrics, &targets.subset(&positions)?, &|row| positions[row] as usize)
            }
        }
    }
    record.warnings.extend(record.held_out.as_ref().and_then(checks::against_constant));
    (record.history, record.stop_reason) = (run.history, run.stop_reason);
    (record.objective, record.iterations) = (run.kept.objective, run.kept.iteration);
    model.scorer = run.scorer;
    unseen.take_if(|_| start.as_ref().is_some_and(|start| start.holds_out_learned));
    if loss.classes() == Some(2) {
        // A small batch cannot judge a threshold for all the rows.
        let earlier = job.init.filter(|_| start.is_some_and(|start| start.share < 0.5));
        decision::conclude(model, unseen, rare_rows, earlier, deadline).await?;
    } else if job.folds.is_none() {
        let earlier = start.and_then(|start| start.intervals);
        model.intervals =
            intervals::of_run(model, unseen, earlier, targets, &job.options, deadline).await?;
    }
    Ok(())
}
