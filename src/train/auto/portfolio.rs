//! Trains the plan's members in turn, and keeps what each came to.

use super::candidate::Candidate;
use super::folds::Folds;
use super::members::Method;
use super::plan::{Assignment, Plan};
use super::progress::ProgressLog;
use super::trial::Trial;
use crate::error::{Error, ErrorCode, Result};
use crate::learner::Problem;
use crate::model::{Progress, StopReason};
use crate::num::mix;
use crate::task::unless;
use crate::train::Control;

#[derive(Default)]
pub struct Portfolio {
    pub tried: Vec<Candidate>,
    /// The members that met a limit.
    pub failed: Vec<(&'static str, Error)>,
    pub interruption: Option<StopReason>,
}

impl Portfolio {
    /// Trains at least one member, and goes on until the plan or the caller ends it.
    pub async fn train(
        plan: &mut Plan<'_>,
        problem: Problem<'_>,
        folds: &Folds<'_>,
        log: &ProgressLog<'_>,
        control: &Control<'_>,
    ) -> Result<Self> {
        let record = |progress: &Progress| log.record(progress);
        let control = control.reporting_to(&record);
        let interruption = || control.interruption(problem.options.time_limit);
        let (mut portfolio, mut of_linear) = (Self::default(), None);
        while let Some(assignment) = plan.next(&portfolio.tried) {
            let Assignment { recipe, .. } = assignment;
            let position = portfolio.tried.len();
            let seed = mix(problem.options.seed.unwrap_or_default(), position as u64);
            let (trees_follow, share) = (plan.remaining() > 0, 1.0 / (plan.remaining() + 1) as f64);
            match recipe.method {
                Method::Linear if trees_follow => log.begin(recipe.name, 100, share / 4.0),
                Method::Linear => log.begin(recipe.name, 100, share),
                Method::Trees(trees) => log.begin(recipe.name, trees.rounds.div_ceil(2), share),
            }
            let member = async {
                let mut trial = match of_linear.take() {
                    Some(trial) => trial,
                    None => Trial::new(problem, folds, recipe.categories, seed, control).await?,
                };
                match &recipe.method {
                    Method::Trees(trees) => trial.trees(&assignment, trees).await,
                    Method::Linear => {
                        let candidate = trial.linear(&assignment, trees_follow).await?;
                        of_linear = Some(trial);
                        Ok(candidate)
                    }
                }
            };
            // Until its first step a member has nothing to lose. After it, the driver ends it.
            let is_due = || position > 0 && !log.member_has_stepped() && interruption().is_some();
            if let Some(outcome) = unless(is_due, member).await {
                portfolio.add(recipe.name, outcome)?;
            }
            portfolio.interruption = interruption();
            if portfolio.interruption.is_some() && !portfolio.tried.is_empty() {
                break;
            }
        }
        portfolio.finish()
    }

    /// A member that meets a limit is left out, since the others are still of use.
    pub(super) fn add(&mut self, name: &'static str, outcome: Result<Candidate>) -> Result<()> {
        match outcome {
            Ok(candidate) => self.tried.push(candidate),
            Err(error) if matches!(error.code(), ErrorCode::Limit | ErrorCode::OutOfMemory) => {
                self.failed.push((name, error));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Self> {
        if self.tried.is_empty() { Err(self.failed.swap_remove(0).1) } else { Ok(self) }
    }
}
