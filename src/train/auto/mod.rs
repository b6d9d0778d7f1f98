//! `auto`: a portfolio of trees and linear models, blended by their loss on unseen rows.
//!
//! The `plan` picks each member's `recipe`. A `trial` trains the member on all rows, in `lockstep`
//! with a twin for each of the `folds`. The twins say when to stop, and their scores of the rows
//! that they have not seen choose the `blend`. docs/auto.md gives the reasons.

mod blend;
mod folds;
mod journal;
mod lockstep;
mod plan;
mod recipe;
mod report;
mod shape;
mod statistics;
#[cfg(test)]
mod tests;
mod trial;

use blend::{Blend, Blender};
use folds::{Design, Folds};
use journal::Journal;
use plan::Plan;
use report::Summary;
use trial::{Candidate, LINEAR_NAME, Trial};

use super::driver::{Fit, solve};
use super::split::Splitter;
use super::{Control, checks};
use crate::error::{Result, Warning, WarningCode};
use crate::learner::Problem;
use crate::metrics::{self, Metrics};
use crate::model::{Member, Progress, Report, Scorer, StopReason};
use crate::num::mix;
use crate::options::TrainOptions;

/// What `auto` knows beyond a plain run.
pub struct Findings {
    pub report: Option<Report>,
    /// The scores on its own unseen rows, unless the user gave validation rows.
    pub held_out: Option<Metrics>,
    /// How much of a model with both trees and a linear part is owed to the latter.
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
    let folds = Folds::new(&problem, splitter).await?;
    let (mut plan, journal) = (Plan::new(problem, &folds), Journal::new(control.on_progress));
    let (tried, interruption) = try_all(&mut plan, problem, &folds, &journal, control).await?;

    let baseline = problem.training.targets.best_constant(&problem.loss).await?;
    let constant =
        if problem.options.intercept() { baseline.clone() } else { vec![0.0; baseline.len()] };
    let (blend, held_out) = choose(&tried, (&constant, &baseline), &problem, &folds).await?;
    let weighted = || tried.iter().zip(blend.weights.iter().copied());
    let leader = weighted().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(&tried[0], |most| most.0);
    let stop_reason = interruption.unwrap_or(leader.stop_reason);
    // A member's other warnings are about settings that the user did not choose.
    let is_constant = weighted().all(|(member, weight)| weight == 0.0 || member.is_constant());
    let mut warnings = leader.warnings.clone();
    warnings.retain(|warning| match warning.code {
        WarningCode::NoSplits => is_constant,
        code => code == WarningCode::Diverged,
    });
    if let Some((training, unseen)) = folds.last_split().filter(|_| held_out.is_some()) {
        warnings.extend(checks::duplicates(training, unseen).await?);
    }
    if folds.design == Design::Blind && (splitter.groups.is_some() || splitter.times.is_some()) {
        let message = "There are too few groups or distinct times to hold any out, so the model \
                       was not tuned and has no score on unseen rows. Check `group` and `time`.";
        warnings.push(Warning::new(WarningCode::NothingHeldOut, message));
    }
    let linear_share = weighted().map(|(member, weight)| weight * member.linear_share()).sum();
    let member = |(&Candidate { name, loss, iterations, .. }, weight)| Member {
        name: name.to_owned(),
        weight,
        loss,
        iterations,
    };
    let members: Vec<Member> = weighted().map(member).collect();
    let summary = Summary {
        rows: splitter.rows,
        design: folds.design,
        why_no_trees: plan.why_no_trees(),
        members: &members,
        was_cut_short: interruption.is_some(),
    };
    let report = Some(Report { summary: summary.text(), members, left_out: Vec::new() });

    let scorer = blend.merge(tried.into_iter().map(|member| member.scorer).collect(), &constant);
    let validation = match problem.validation {
        Some(rows) => Some(rows.mean_loss(&scorer, &problem.loss).await?),
        None => held_out.as_ref().map(|metrics| metrics.loss),
    };
    let objective = problem.training.mean_loss(&scorer, &problem.loss).await?;
    let seconds = control.seconds();
    let history = journal.close(Progress { seconds, objective, validation, ..Progress::default() });
    let kept = history[history.len() - 1].clone();
    let fit = Fit { scorer, history, kept, stop_reason, warnings, deviations: None };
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
    plan: &mut Plan<'_>,
    problem: Problem<'_>,
    folds: &Folds<'_>,
    journal: &Journal<'_>,
    control: &Control<'_>,
) -> Result<(Vec<Candidate>, Option<StopReason>)> {
    let note = |progress: &Progress| journal.note(progress);
    let control = control.reporting_to(&note);
    let interruption = || control.interruption(problem.options.time_limit);
    let mut tried = Vec::new();
    while let Some(stage) = plan.next(&tried) {
        let seed = problem.options.seed.map(|seed| mix(seed, tried.len() as u64));
        let options = TrainOptions { seed, ..problem.options.clone() };
        let problem = Problem { options: &options, ..problem };
        let mut trial = Trial::new(problem, folds, stage.categories, control).await?;
        let share = 1.0 / (plan.remaining() + 1) as f64;
        if stage.linear {
            journal.begin(
                LINEAR_NAME,
                100,
                if stage.trees.is_some() { share / 4.0 } else { share },
            );
            tried.push(trial.linear(stage.trees.is_some()).await?);
            if let Some(reason) = interruption() {
                return Ok((tried, Some(reason)));
            }
        }
        if let Some(recipe) = &stage.trees {
            journal.begin(recipe.name, recipe.rounds.div_ceil(2), share);
            tried.push(trial.trees(recipe).await?);
            if let Some(reason) = interruption() {
                return Ok((tried, Some(reason)));
            }
        }
    }
    Ok((tried, None))
}

/// The blend, and its scores on the folds where the user's validation rows will give none.
async fn choose(
    tried: &[Candidate],
    (constant, baseline): (&[f64], &[f64]),
    problem: &Problem<'_>,
    folds: &Folds<'_>,
) -> Result<(Blend, Option<Metrics>)> {
    let Some(unseen) = &folds.unseen else {
        return Ok((Blend { weights: vec![1.0], scale: 1.0, shift: 0.0 }, None));
    };
    let members: Vec<&[f64]> = tried.iter().map(|member| &member.scores[..]).collect();
    let (loss, targets) = (problem.loss, &unseen.targets);
    let blender = Blender { loss, constant, targets, members: &members };
    let mut held_out = None;
    if problem.validation.is_none() {
        let scores = blender.honest_scores().await?;
        held_out = Some(metrics::evaluate(&loss, targets, &scores, baseline, None).await?);
    }
    Ok((blender.blend().await?, held_out))
}
