//! Runs a linear solver, and keeps what `init` and importance need of its rows.

use super::control::{Control, Deadline, Grace};
use super::driver::{Fit, RunSettings, drive};
use crate::error::Result;
use crate::learner::{Examples, Problem};
use crate::linear;
use crate::model::{Evidence, Scorer};

/// Fits a linear term or, if it has earlier rows to count, updates that of `init` and leaves any
/// trees as they are. Also returns the standard deviation of each slot.
pub async fn fit_linear(
    problem: Problem<'_>,
    settings: RunSettings<'_>,
    control: &Control<'_>,
    deadline: &Deadline<'_>,
) -> Result<(Fit, Vec<f64>)> {
    let (mut run, prepared) = if linear::Incremental::has_earlier_rows(&problem) {
        let learner = linear::Incremental::new(problem).await?;
        (drive(learner, settings, control).await?, None)
    } else {
        let solver = linear::Solver::new(problem).await?;
        let prepared = solver.prepared();
        (drive(solver, settings, control).await?, Some(prepared))
    };
    let deviations = prepared.as_ref().map(|it| it.scaling.deviations()).transpose()?;
    remember(&problem, &mut run, None, prepared, deadline).await?;
    let evidence = run.scorer.linear().and_then(|linear| linear.evidence.as_ref());
    let deviations = match deviations.or_else(|| evidence.map(Evidence::deviations)) {
        Some(deviations) => deviations,
        None => linear_deviations(problem.training, Some(&run.scorer)).await?,
    };
    Ok((run, deviations))
}

/// Gives a linear term the evidence of its rows, which `init` goes on from, if there is time.
pub async fn remember(
    problem: &Problem<'_>,
    run: &mut Fit,
    l2: Option<f64>,
    prepared: Option<linear::Prepared<'_>>,
    deadline: &Deadline<'_>,
) -> Result<()> {
    let work = linear::remember(problem, &mut run.scorer, l2, prepared);
    deadline.allow(Grace::EVIDENCE, work).await.unwrap_or(Ok(()))
}

/// The standard deviation of each slot of a model's linear part, which its importance needs.
pub async fn linear_deviations(rows: Examples<'_>, scorer: Option<&Scorer>) -> Result<Vec<f64>> {
    match scorer.and_then(Scorer::linear) {
        Some(model) => linear::deviations(rows.frame, rows.targets, model).await,
        None => Ok(Vec::new()),
    }
}
