//! `auto`: a portfolio of trees and linear models, blended by their loss on unseen rows.
//!
//! The `plan` lists the members. A `trial` trains each on all rows, in `lockstep` with a twin for
//! each of the `folds`. The twins say when to stop, and their scores choose the `blend`.

mod blend;
mod columns;
mod folds;
mod journal;
mod lockstep;
mod plan;
mod report;
mod statistics;
#[cfg(test)]
mod tests;
mod trial;

pub use columns::choose_columns;

use blend::Blender;
use folds::{Design, Folds};
use journal::Journal;
use plan::Shape;
use trial::{Candidate, Trial};

use super::driver::{Fit, solve};
use super::split::Splitter;
use super::{Control, checks};
use crate::error::{Result, WarningCode};
use crate::learner::{Examples, Problem};
use crate::metrics::{self, Metrics};
use crate::model::{Member, Progress, Report, Scorer, StopReason};
use crate::num::mix;
use crate::options::TrainOptions;

/// What `auto` knows beyond a plain run.
pub struct Findings {
    pub report: Option<Report>,
    /// The scores on its own unseen rows, unless the user gave validation rows.
    pub held_out: Option<Metrics>,
    /// The linear members' weight in the blend.
    pub linear_share: f64,
}

impl Default for Findings {
    fn default() -> Self {
        Self { report: None, held_out: None, linear_share: 0.5 }
    }
}

pub async fn run(
    problem: Problem<'_>,
    splitter: &Splitter,
    control: &Control<'_>,
) -> Result<(Fit, Findings)> {
    if let Some(init) = problem.init {
        return go_on(problem, init, control).await;
    }
    let Problem { training, loss, .. } = problem;
    let shape = Shape::of(training.frame, &loss);
    let folds = Folds::new(&problem, splitter, shape.folds()).await?;
    let journal = Journal::new(control.on_progress);
    let (candidates, interruption) = try_all(problem, &folds, &journal, control).await?;

    let scores: Vec<&[f64]> = candidates.iter().map(|(_, member)| &member.scores[..]).collect();
    let (mut weights, mut held_out, mut warnings) = (vec![1.0], None, Vec::new());
    if let Some(unseen) = &folds.unseen {
        let blender = Blender { loss, targets: &unseen.targets, members: &scores };
        weights = blender.weights().await?;
        if problem.validation.is_none() {
            let constant = training.targets.best_constant(&loss);
            let scores = blender.honest_scores().await?;
            held_out =
                Some(metrics::evaluate(&loss, &unseen.targets, &scores, &constant, None).await?);
            let part = &folds.parts[folds.parts.len() - 1];
            if let Some(unseen) = &part.unseen {
                warnings
                    .extend(checks::duplicates(part.training.examples(), unseen.examples()).await?);
            }
        }
    }

    let (mut members, mut scorers, mut linear_share) = (Vec::new(), Vec::new(), 0.0);
    let (mut stop_reason, mut heaviest) = (StopReason::Iterations, 0.0);
    let mut of_heaviest = Vec::new();
    for ((name, candidate), weight) in candidates.into_iter().zip(weights) {
        let Candidate { scorer, loss, iterations, .. } = candidate;
        if weight > heaviest {
            (heaviest, stop_reason, of_heaviest) =
                (weight, candidate.stop_reason, candidate.warnings);
        }
        if scorer.linear.is_some() {
            linear_share += if scorer.forest.trees().is_empty() { weight } else { weight / 2.0 };
        }
        members.push(Member { name, weight, loss, iterations });
        scorers.push((scorer, weight));
    }
    let concerns_user = [WarningCode::NoSplits, WarningCode::Diverged];
    warnings.extend(of_heaviest.into_iter().filter(|w| concerns_user.contains(&w.code)));
    let scorer = blend::merge(scorers, training.frame.kinds());

    let validation = match problem.validation {
        Some(rows) => Some(mean_loss(&scorer, rows, &problem).await?),
        None => held_out.as_ref().map(|metrics| metrics.loss),
    };
    let objective = mean_loss(&scorer, training, &problem).await?;
    let last =
        Progress { seconds: control.seconds(), objective, validation, ..Progress::default() };
    let history = journal.close(last);
    let kept = history[history.len() - 1].clone();
    let summary = report::summary(&shape, folds.design, &members, interruption.is_some());
    let report = Some(Report { summary, members, left_out: Vec::new() });
    let stop_reason = interruption.unwrap_or(stop_reason);
    let fit = Fit { scorer, history, kept, stop_reason, warnings };
    Ok((fit, Findings { report, held_out, linear_share }))
}

/// The model in `init` may have seen any row, so none can judge a portfolio: one solver goes on.
async fn go_on(
    problem: Problem<'_>,
    init: &Scorer,
    control: &Control<'_>,
) -> Result<(Fit, Findings)> {
    let options = plan::going_on(&problem, init);
    let fit = solve(Problem { options: &options, ..problem }, control).await?;
    let summary =
        format!("Training went on from the model in `init`, with `{}`.", options.algorithm());
    let report = Some(Report { summary, ..Report::default() });
    Ok((fit, Findings { report, ..Findings::default() }))
}

/// Trains the plan's members in order: at least one, and on until the caller ends it.
async fn try_all(
    problem: Problem<'_>,
    folds: &Folds<'_>,
    journal: &Journal<'_>,
    control: &Control<'_>,
) -> Result<(Vec<(String, Candidate)>, Option<StopReason>)> {
    let mut stages = plan::stages(&Shape::of(problem.training.frame, &problem.loss), &problem);
    if folds.design == Design::Blind {
        stages.truncate(1);
    }
    let note = |progress: &Progress| journal.note(progress);
    let control = control.reporting_to(&note);
    let interruption = || control.interruption(problem.options.time_limit);
    let mut candidates = Vec::new();
    for (index, stage) in stages.iter().enumerate() {
        let seed = problem.options.seed.map(|seed| mix(seed, index as u64));
        let options = TrainOptions { seed, ..problem.options.clone() };
        let problem = Problem { options: &options, ..problem };
        let mut trial = Trial::new(problem, folds, stage.rule, control).await?;
        let remaining = stages.len() - index;
        if stage.linear {
            let name = "a linear model";
            journal.begin(name, 60, remaining * if stage.trees.is_some() { 4 } else { 1 });
            candidates.push((name.to_owned(), trial.linear().await?));
            if let Some(reason) = interruption() {
                return Ok((candidates, Some(reason)));
            }
        }
        if let Some(trees) = &stage.trees {
            journal.begin(&trees.name, trees.rounds / 2, remaining);
            candidates.push((trees.name.clone(), trial.trees(trees).await?));
            if let Some(reason) = interruption() {
                return Ok((candidates, Some(reason)));
            }
        }
    }
    Ok((candidates, None))
}

async fn mean_loss(scorer: &Scorer, rows: Examples<'_>, problem: &Problem<'_>) -> Result<f64> {
    let scores = scorer.scores(rows.frame, rows.targets.offsets.as_deref()).await?;
    Ok(rows.targets.mean_loss(&problem.loss, &scores).min(f64::MAX))
}
