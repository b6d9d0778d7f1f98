//! `l1: "cv"` and `l2: "cv"`: go down a path of penalties, and train the model with the best.

use super::auto::Findings;
use super::control::{Control, Deadline, Grace};
use super::driver::{Fit, RunSettings, drive};
use super::split::{Split, Splitter};
use super::unseen::Unseen;
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::learner::{Examples, Problem};
use crate::linear::{self, Fold, Search};
use crate::loss::Targets;
use crate::metrics::{self, Decision};
use crate::model::{Bounds, Path, Progress, Report};

const FOLDS: usize = 5;

/// What a search came to.
pub struct Searched {
    pub run: Fit,
    pub path: Path,
    /// The standard deviation of each slot.
    pub deviations: Vec<f64>,
    pub findings: Findings,
}

pub async fn search(
    problem: Problem<'_>,
    splitter: &Splitter,
    output: (Bounds, Decision),
    settings: RunSettings<'_>,
    control: &Control<'_>,
    deadline: &Deadline<'_>,
) -> Result<Searched> {
    let (targets, name) = (problem.training.targets, problem.options.searched().unwrap_or("l1"));
    let folds = folds(splitter, targets, problem.options.seed.unwrap_or_default(), name)?;
    let mut search = Search::new(Problem { init: None, ..problem }, &folds).await?;
    let (mut history, mut interruption) = (Vec::<Progress>::new(), None);
    while interruption.is_none() && !search.is_over() {
        let step = match history.is_empty() {
            true => Some(search.step().await),
            false => deadline.allow(Grace::STEP, search.step()).await,
        };
        if let Some(step) = step.transpose()? {
            let iteration = settings.earlier_iterations.saturating_add(step.iteration);
            let progress = Progress { iteration, seconds: control.seconds(), ..step };
            (control.on_progress)(&progress);
            history.push(progress);
        }
        interruption = deadline.reason().filter(|_| !search.is_over());
    }

    let mut findings = Findings::default();
    if problem.validation.is_none() {
        let measure = out_of_fold(&search, &folds, problem, output);
        findings = deadline.allow(Grace::BLEND, measure).await.transpose()?.unwrap_or_default();
    }

    let (mut path, solver) = search.finish().await?;
    let (prepared, last) = (solver.prepared(), history[history.len() - 1].clone());
    let counted_on = |progress: &Progress| Progress { passes: last.passes, ..progress.clone() };
    let relay = |progress: &Progress| (control.on_progress)(&counted_on(progress));
    let settings = RunSettings { earlier_iterations: last.iteration, ..settings };
    let mut run = drive(solver, settings, &control.reporting_to(&relay)).await?;
    history.extend(run.history.iter().map(counted_on));
    run.history = history;
    path.set_weights(path.chosen, &run.scorer);

    let deviations = prepared.scaling.deviations()?;
    let options = &problem.options.with_found(path.penalty());
    let settled = Problem { options, ..problem };
    let evidence = linear::remember(&settled, &mut run.scorer, None, Some(prepared));
    deadline.allow(Grace::EVIDENCE, evidence).await.transpose()?;

    let found = format!("{:.2e} from {} values", path.penalty(), path.penalties.len());
    if let Some(reason) = interruption {
        let message = format!(
            "`stop` or `timeLimit` ended the path of `{name}` early, which chose {found}. A smaller \
             one may be better."
        );
        run.warnings.push(Warning::new(WarningCode::Unfinished, message).settled_by("timeLimit"));
        run.stop_reason = reason;
    }
    let summary = format!(
        "`{name}: \"cv\"` asks for a linear model, so no trees were tried. Its loss on {} folds \
         chose {found}.",
        folds.len()
    );
    findings.report = Some(Report { summary, ..Report::default() });
    Ok(Searched { run, path, deviations, findings })
}

/// What the folds' models say of their held-out rows, at the chosen penalty.
async fn out_of_fold(
    search: &Search<'_>,
    folds: &[Fold],
    Problem { training, loss, .. }: Problem<'_>,
    (bounds, decision): (Bounds, Decision),
) -> Result<Findings> {
    let rows: Vec<u32> = folds.iter().flat_map(|fold| &fold.held_out).copied().collect();
    let (frame, targets) = (&training.frame.subset(&rows).await?, &training.targets.subset(&rows)?);
    let mut scores = search.held_out_scores().await?;
    bounds.clamp_all(&mut scores);
    let constant = training.targets.best_constant(&loss).await?;
    let metrics = metrics::evaluate(&loss, targets, &scores, &constant, decision, None).await?;
    let unseen = Unseen::new(Examples { frame, targets }, scores, &loss).await?;
    Ok(Findings { held_out: Some(metrics), positions: rows, unseen, ..Findings::default() })
}

/// The usual number of folds, or as many as the rows allow.
fn folds(splitter: &Splitter, targets: &Targets, seed: u64, name: &str) -> Result<Vec<Fold>> {
    let splits = (2..=FOLDS).rev().find_map(|count| splitter.folds(count, seed).ok());
    let has_weight = |rows: &[u32]| rows.iter().any(|&row| targets.weight(row as usize) > 0.0);
    let fold = |Split { training, held_out }| Fold { training, held_out };
    let mut folds: Vec<Fold> = splits.into_iter().flatten().map(fold).collect();
    folds.retain(|fold| has_weight(&fold.training) && has_weight(&fold.held_out));
    if folds.is_empty() {
        let message = format!(
            "`{name}: \"cv\"` must hold rows out, and there are too few rows, groups or distinct \
             times for that. Give `{name}` a number."
        );
        let option = if name == "l1" { "l1" } else { "l2" };
        return Err(Error::new(ErrorCode::TooFewRows, message).settled_by(option));
    }
    Ok(folds)
}
