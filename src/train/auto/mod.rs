//! `auto`: a portfolio of trees and linear models, blended by their loss on unseen rows.
//!
//! The `plan` picks among the `members` by their `cost`. A `trial` trains one on all rows, in
//! `lockstep` with a model for each of the `folds`. These fold models say when to stop, and their
//! scores of the held-out rows choose the `blend` of the `portfolio`. `codes` adds features before
//! all that, and `guards` keep the result sensible. docs/auto.md gives the reasons.

mod blend;
mod candidate;
mod closing;
mod codes;
mod cost;
mod folds;
mod guards;
mod lockstep;
mod members;
mod plan;
mod portfolio;
mod progress;
mod report;
mod separation;
mod statistics;
#[cfg(test)]
mod tests;
mod trial;

pub use codes::add_codes;
pub use guards::{Limits, bounds, hold_strays};
pub use trial::linear_algorithm;

use blend::Blender;
use candidate::Candidate;
use closing::Closing;
use cost::Shape;
use folds::{Folds, Resampling};
use plan::Plan;
use portfolio::Portfolio;
use progress::ProgressLog;
use report::Summary;

use super::control::{Control, Deadline};
use super::driver::Fit;
use super::split::Splitter;
use super::unseen::Unseen;
use crate::error::{Result, Warning, WarningCode};
use crate::learner::Problem;
use crate::loss::BuiltinLoss;
use crate::metrics::{Decision, Metrics};
use crate::model::{Bounds, Member, Progress, Report, Scorer};
use crate::options::{Algorithm, TrainOptions};

/// What `auto` knows beyond a plain run.
pub struct Findings {
    pub report: Option<Report>,
    /// The scores on its own held-out rows, unless the user gave validation rows.
    pub held_out: Option<Metrics>,
    /// The positions of those rows among the training rows.
    pub positions: Vec<u32>,
    pub unseen: Option<Unseen>,
    /// How much of a model with both trees and a linear part is owed to the latter.
    pub linear_share: f64,
    /// The penalty of that linear part.
    pub l2: Option<f64>,
}

impl Default for Findings {
    fn default() -> Self {
        Self {
            report: None,
            held_out: None,
            positions: Vec::new(),
            unseen: None,
            linear_share: 0.5,
            l2: None,
        }
    }
}

pub async fn run(
    problem: Problem<'_>,
    splitter: &Splitter,
    limits: &Limits,
    output: (Bounds, Decision),
    control: &Control<'_>,
    deadline: &Deadline<'_>,
) -> Result<(Fit, Findings)> {
    let shape = Shape::of(problem.training.frame, &problem.loss)?;
    let folds = Folds::new(&problem, &shape, splitter, limits).await?;
    let (mut plan, log) =
        (Plan::new(problem, &folds, &shape), ProgressLog::new(control.on_progress));
    let Portfolio { tried, failed, interruption } =
        Portfolio::train(&mut plan, problem, &folds, &log, control).await?;

    let baseline = problem.training.targets.best_constant(&problem.loss).await?;
    let constant =
        if problem.options.intercept() { baseline.clone() } else { vec![0.0; baseline.len()] };
    let members: Vec<&[f64]> = tried.iter().map(|member| &member.scores[..]).collect();
    let blender = folds.held_out.as_ref().map(|rows| Blender {
        loss: problem.loss,
        constant: &constant,
        targets: &rows.targets,
        members: &members,
    });
    let mut closing = Closing { deadline, was_hurried: false };
    let blend = closing.blend(&tried, blender).await?;
    let weighted = || tried.iter().zip(blend.weights.iter().copied());
    let leader = weighted().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(&tried[0], |most| most.0);
    let (mut held_out, mut unseen) = (None, None);
    if let Some(blender) = blender.filter(|_| problem.validation.is_none()) {
        let (metrics, scores) = closing.metrics(blender, &baseline, output, leader).await?;
        held_out = Some(metrics);
        if let Some((rows, scores)) = folds.held_out.as_ref().zip(scores) {
            unseen = Unseen::new(rows.examples(), scores, &problem.loss).await?;
        }
    }
    let stop_reason = interruption.unwrap_or(leader.stop_reason);
    // A member's other warnings are about settings that the user did not choose.
    let is_constant = weighted().all(|(member, weight)| weight == 0.0 || member.is_constant());
    let mut warnings = leader.warnings.clone();
    warnings.retain(|warning| match warning.code {
        WarningCode::NoSplits => is_constant,
        code => code == WarningCode::Diverged,
    });
    if folds.resampling == Resampling::None
        && (splitter.groups.is_some() || splitter.times.is_some())
    {
        let message = "There are too few groups or distinct times to hold any out, so the model \
                       was not tuned and has no score on unseen rows. Check `group` and `time`.";
        warnings.push(Warning::new(WarningCode::NothingHeldOut, message));
    }
    let l2 = tried.iter().find_map(|member| member.l2);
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
        resampling: folds.resampling,
        why_no_trees: plan.why_no_trees(),
        members: &members,
        failed: &failed,
        was_over_budget: plan.was_over_budget,
        was_cut_short: interruption.is_some(),
    };
    let report = Some(Report { summary: summary.text(), members, left_out: Vec::new() });

    let leader_loss = leader.loss;
    let scorer = blend.merge(tried.into_iter().map(|member| member.scorer).collect(), &constant);
    let validation = match problem.validation {
        Some(rows) => Some(closing.or(leader_loss, rows.mean_loss(&scorer, &problem.loss)).await?),
        None => held_out.as_ref().map(|metrics| metrics.loss),
    };
    let objective = problem.training.mean_loss(&scorer, &problem.loss);
    let objective = closing.or(log.last_objective(), objective).await?;
    warnings.extend(closing.warning());
    let seconds = control.seconds();
    let history = log.close(Progress { seconds, objective, validation, ..Progress::default() });
    let kept = history[history.len() - 1].clone();
    let fit = Fit { scorer, history, kept, stop_reason, warnings, validation_scores: None };
    Ok((fit, Findings { report, held_out, positions: folds.positions, unseen, linear_share, l2 }))
}

/// The model in `init` may have seen any row, so none can judge a portfolio: one solver goes on.
/// This writes it into the options.
pub fn go_on(
    init: &Scorer,
    loss: BuiltinLoss,
    needs_trees: bool,
    options: &mut TrainOptions,
) -> Findings {
    if init.linear().is_some() && init.trees().is_empty() && !needs_trees {
        options.algorithm = Some(linear_algorithm(loss, options));
    } else {
        // Its trees are already tuned, so further ones step gently.
        options.algorithm = Some(Algorithm::Gbdt);
        options.learning_rate.get_or_insert(0.03);
    }
    let summary =
        format!("Training went on from the model in `init`, with `{}`.", options.algorithm());
    Findings { report: Some(Report { summary, ..Report::default() }), ..Findings::default() }
}
