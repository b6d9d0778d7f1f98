//! Trains one member on every part of the folds.

use std::ops::Range;

use super::candidate::Candidate;
use super::folds::{Folds, Rows};
use super::lockstep::{FoldResults, Lockstep, Stepping};
use super::members::Trees;
use super::plan::Assignment;
use super::separation::{self, separates};
use super::statistics::{Categories, Statistics};
use crate::error::{Result, Warning};
use crate::features::Frame;
use crate::learner::{Examples, Learner, Problem};
use crate::linear::{Incremental, Solver, l2_penalty, needs_sparse_weights};
use crate::loss::BuiltinLoss;
use crate::model::{Scorer, StopReason};
use crate::options::{Algorithm, EarlyStopping, TrainOptions};
use crate::train::Control;
use crate::train::driver::drive;
use crate::trees::{Binned, Booster};

/// The search for a linear model's penalty moves by this factor, at most this many times, and
/// while each move lowers the loss by this share.
const PENALTY_FACTOR: f64 = 6.0;
const PENALTY_MOVES: usize = 5;
const PENALTY_GAIN: f64 = 0.003;
/// The ends of a linear run's limit on iterations.
const FEWEST_PASSES: u32 = 25;
const MOST_PASSES: u32 = 100;

/// The folds, with their categories as a member sees them.
pub struct Trial<'a> {
    problem: Problem<'a>,
    /// The user's options, with a seed of this trial's own.
    options: TrainOptions,
    folds: &'a Folds<'a>,
    control: Control<'a>,
    views: Vec<View<'a>>,
    /// Each part's linear model, once there is one for trees to go on from.
    starts: Vec<Scorer>,
}

struct View<'a> {
    statistics: Statistics,
    training: Frame<'a>,
    held_out: Option<Frame<'a>>,
}

struct Outcome {
    results: FoldResults,
    loss: f64,
    /// The iterations of all its learners together, kept or not.
    steps: usize,
    stop_reason: StopReason,
    warnings: Vec<Warning>,
}

impl<'a> Trial<'a> {
    pub async fn new(
        problem: Problem<'a>,
        folds: &'a Folds<'a>,
        categories: Categories,
        seed: u64,
        control: Control<'a>,
    ) -> Result<Self> {
        let mut views = Vec::new();
        for part in &folds.parts {
            let (statistics, training) =
                Statistics::fit(part.training.examples(), &problem.loss, categories, seed).await?;
            let held_out = match &part.held_out {
                Some(rows) => Some(statistics.view(&rows.frame).await?),
                None => None,
            };
            views.push(View { statistics, training, held_out });
        }
        let options = TrainOptions { seed: Some(seed), ..problem.options.clone() };
        Ok(Self { problem, options, folds, control, views, starts: Vec::new() })
    }

    pub async fn trees(&self, assignment: &Assignment, trees: &Trees) -> Result<Candidate> {
        let options = trees.options(&Problem { options: &self.options, ..self.problem });
        let stepping =
            Stepping::new(self.views.len(), assignment.step_cost, self.folds.advantage());
        let mut boosters = Vec::new();
        for part in 0..self.views.len() {
            let problem = self.problem_of(part, &options, self.starts.get(part));
            let mut settings = trees.settings(&problem)?;
            if stepping.side_by_side {
                settings.threads = 1;
            }
            let binned = Binned::new(problem, settings).await?;
            boosters.push(Booster::new(binned, problem.training.targets).await?);
        }
        self.candidate(assignment, self.run(boosters, stepping, &options, true).await?).await
    }

    /// Looks for the best penalty with the fold models alone, and then trains the model with it.
    pub async fn linear(
        &mut self,
        assignment: &Assignment,
        trees_follow: bool,
    ) -> Result<Candidate> {
        let mut options = self.options.clone();
        if trees_follow {
            options.learning_rate = None;
        }
        let algorithm = *options.algorithm.insert(linear_algorithm(self.problem.loss, &options));
        let affordable = assignment.allowance / (assignment.step_cost * self.views.len() as f64);
        let most = if algorithm == Algorithm::Adagrad { FEWEST_PASSES } else { MOST_PASSES };
        options.iterations.get_or_insert((affordable as u32).clamp(FEWEST_PASSES, most));
        options.tolerance.get_or_insert(1e-3);
        options.early_stopping.get_or_insert(EarlyStopping::Off);

        let fold_models = usize::from(self.views.len() > 1)..self.views.len();
        let mut best = self.search_penalty(assignment, fold_models.clone(), &mut options).await?;
        if fold_models.start > 0 {
            let last = &best.results.scorers[fold_models.len() - 1..];
            let Outcome { results, steps, warnings, .. } =
                self.linear_run(assignment, 0..1, &options, last).await?;
            best.results.scorers.splice(..0, results.scorers);
            (best.steps, best.warnings) = (best.steps + steps, warnings);
        }
        if trees_follow {
            self.starts = best.results.scorers.clone();
        }
        Ok(Candidate { l2: options.l2, ..self.candidate(assignment, best).await? })
    }

    /// Returns the best run, and leaves its penalty in the options.
    async fn search_penalty(
        &self,
        assignment: &Assignment,
        parts: Range<usize>,
        options: &mut TrainOptions,
    ) -> Result<Outcome> {
        let searches = options.l2.is_none() && options.l1() == 0.0 && self.folds.held_out.is_some();
        let usual = if self.views[0].training.sparse().is_some() { 1.0 } else { PENALTY_FACTOR };
        let default = l2_penalty(&self.problem_of(0, options, None)).await?;
        let mut l2 = *options.l2.get_or_insert(usual * default);
        let mut best = self.linear_run(assignment, parts.clone(), options, &[]).await?;
        let (mut factor, mut steps) = (1.0 / PENALTY_FACTOR, best.steps);
        let least_loss = self.folds.least_loss(&self.problem.loss);
        for moves in 0..PENALTY_MOVES {
            // Another run and the model's own will cost about as much as those so far.
            let is_spent = 2.0 * steps as f64 * assignment.step_cost > assignment.allowance;
            let is_solved = self.separates(&best.results.scores, separation::TO_STOP);
            if !searches
                || is_spent
                || is_solved
                || self.control.interruption(options.time_limit).is_some()
            {
                break;
            }
            options.l2 = Some(l2 * factor);
            let next =
                self.linear_run(assignment, parts.clone(), options, &best.results.scorers).await?;
            let gain = (best.loss - next.loss) / (best.loss - least_loss).abs();
            steps += next.steps;
            if gain > 0.0 {
                (best, l2) = (next, l2 * factor);
            }
            if gain <= 0.0 && moves == 0 {
                factor = PENALTY_FACTOR;
            } else if gain < PENALTY_GAIN {
                break;
            }
        }
        options.l2 = Some(l2);
        Ok(Outcome { steps, ..best })
    }

    async fn linear_run(
        &self,
        assignment: &Assignment,
        parts: Range<usize>,
        options: &TrainOptions,
        starts: &[Scorer],
    ) -> Result<Outcome> {
        let stepping = Stepping::new(parts.len(), assignment.step_cost, 1.0);
        let is_judged = parts.end == self.views.len();
        let problems =
            parts.enumerate().map(|(at, part)| self.problem_of(part, options, starts.get(at)));
        if needs_sparse_weights(&self.views[0].training, self.problem.loss) {
            let mut learners = Vec::new();
            for problem in problems {
                learners.push(Incremental::new(problem).await?);
            }
            return self.run(learners, stepping, options, is_judged).await;
        }
        let mut solvers = Vec::new();
        for problem in problems {
            solvers.push(Solver::new(problem).await?);
        }
        self.run(solvers, stepping, options, is_judged).await
    }

    fn problem_of<'b>(
        &'b self,
        part: usize,
        options: &'b TrainOptions,
        init: Option<&'b Scorer>,
    ) -> Problem<'b> {
        let (view, part) = (&self.views[part], &self.folds.parts[part]);
        let held_out = view.held_out.as_ref().zip(part.held_out.as_ref());
        Problem {
            training: Examples { frame: &view.training, targets: &part.training.targets },
            validation: held_out.map(|(frame, rows)| Examples { frame, targets: &rows.targets }),
            options,
            init,
            ..self.problem
        }
    }

    /// A run that `is_judged` has a learner for every part with held-out rows.
    async fn run(
        &self,
        learners: Vec<impl Learner + Send>,
        stepping: Stepping,
        options: &TrainOptions,
        is_judged: bool,
    ) -> Result<Outcome> {
        let validation = self.folds.held_out.as_ref().filter(|_| is_judged).map(Rows::examples);
        let problem = Problem { validation, options, ..self.problem };
        let mut results = FoldResults::default();
        let may_stop = self.options.early_stopping != Some(EarlyStopping::Off);
        let to_separate = validation.filter(|_| may_stop).map(|rows| (problem.loss, rows.targets));
        let count = learners.len();
        let together = Lockstep::new(learners, stepping, to_separate, &mut results);
        let fit = drive(together, problem.into(), &self.control).await?;
        let loss = fit.kept.validation.unwrap_or(fit.kept.objective);
        Ok(Outcome {
            results,
            loss,
            steps: count * fit.history.len(),
            stop_reason: fit.stop_reason,
            warnings: fit.warnings,
        })
    }

    fn separates(&self, scores: &[f64], nats: f64) -> bool {
        let held_out = self.folds.held_out.as_ref();
        held_out.is_some_and(|rows| separates(&self.problem.loss, &rows.targets, scores, nats))
    }

    async fn candidate(&self, assignment: &Assignment, outcome: Outcome) -> Result<Candidate> {
        let Outcome { results, loss, steps, stop_reason, warnings } = outcome;
        let FoldResults { mut scorers, scores, iterations } = results;
        let scorer = self.views[0].statistics.restore(scorers.swap_remove(0)).await?;
        Ok(Candidate {
            name: assignment.recipe.name,
            role: assignment.recipe.role,
            l2: None,
            scorer,
            separates_classes: self.separates(&scores, separation::TO_START_NO_MORE),
            scores,
            loss,
            iterations,
            cost: steps as f64 * assignment.step_cost,
            stop_reason,
            warnings,
        })
    }
}

pub fn linear_algorithm(loss: BuiltinLoss, options: &TrainOptions) -> Algorithm {
    if !loss.is_smooth() {
        Algorithm::Adagrad
    } else if options.l1() > 0.0 || options.learning_rate.is_some() || options.is_monotone() {
        Algorithm::Cd
    } else {
        Algorithm::Cg
    }
}
