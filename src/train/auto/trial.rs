//! Trains one member on every part of the folds.

use std::ops::Range;

use super::folds::{Folds, Rows};
use super::lockstep::{FoldResults, Lockstep, Stepping};
use super::plan::linear_algorithm;
use super::recipe::Recipe;
use super::shape::Shape;
use super::statistics::{Categories, Statistics};
use crate::error::{Result, Warning};
use crate::features::Frame;
use crate::learner::{Examples, Learner, Problem};
use crate::linear::Solver;
use crate::model::{Scorer, StopReason};
use crate::options::{Algorithm, EarlyStopping, TrainOptions};
use crate::train::Control;
use crate::train::driver::drive;
use crate::trees::{Binned, Booster};

pub const LINEAR_NAME: &str = "a linear model";

/// The search for a linear model's penalty moves by this factor, at most this many times, and
/// while each move lowers the loss by this share.
const PENALTY_FACTOR: f64 = 6.0;
const PENALTY_MOVES: usize = 5;
const PENALTY_GAIN: f64 = 0.003;

/// A trained member.
pub struct Candidate {
    pub name: &'static str,
    pub scorer: Scorer,
    /// The scores of the folds' unseen rows, offsets included.
    pub scores: Vec<f64>,
    /// The mean loss on those rows or, without any, the training objective.
    pub loss: f64,
    pub iterations: u32,
    pub stop_reason: StopReason,
    pub warnings: Vec<Warning>,
}

impl Candidate {
    pub fn has_trees(&self) -> bool {
        !self.scorer.trees().is_empty()
    }

    pub fn is_constant(&self) -> bool {
        self.scorer.linear().is_none()
            && self.scorer.trees().iter().all(|tree| tree.splits.is_empty())
    }

    /// How much of it counts as linear, when columns are given their importance.
    pub fn linear_share(&self) -> f64 {
        match self.scorer.linear() {
            None => 0.0,
            Some(_) if self.has_trees() => 0.5,
            Some(_) => 1.0,
        }
    }
}

/// The folds, as the members of one stage see them.
pub struct Trial<'a> {
    problem: Problem<'a>,
    folds: &'a Folds<'a>,
    control: Control<'a>,
    shape: Shape,
    views: Vec<View<'a>>,
    /// Each part's linear model, once there is one for trees to go on from.
    starts: Vec<Scorer>,
}

struct View<'a> {
    statistics: Statistics,
    training: Frame<'a>,
    unseen: Option<Frame<'a>>,
}

struct MemberRun {
    results: FoldResults,
    loss: f64,
    stop_reason: StopReason,
    warnings: Vec<Warning>,
}

impl<'a> Trial<'a> {
    pub async fn new(
        problem: Problem<'a>,
        folds: &'a Folds<'a>,
        categories: Categories,
        control: Control<'a>,
    ) -> Result<Self> {
        let (mut views, seed) = (Vec::new(), problem.options.seed.unwrap_or_default());
        for part in &folds.parts {
            let (statistics, training) =
                Statistics::fit(part.training.examples(), &problem.loss, categories, seed).await?;
            let unseen = match &part.unseen {
                Some(rows) => Some(statistics.view(&rows.frame).await?),
                None => None,
            };
            views.push(View { statistics, training, unseen });
        }
        let shape = Shape::of(&views[0].training, &problem);
        Ok(Self { problem, folds, control, shape, views, starts: Vec::new() })
    }

    pub async fn trees(&self, recipe: &Recipe) -> Result<Candidate> {
        let options = recipe.options(&self.problem);
        let cost = self.shape.round(options.leaves());
        let stepping = Stepping::new(self.views.len(), cost, self.folds.advantage());
        let mut boosters = Vec::new();
        for part in 0..self.views.len() {
            let problem = self.problem_of(part, &options, self.starts.get(part));
            let mut settings = recipe.settings(&problem)?;
            if stepping.side_by_side {
                settings.threads = 1;
            }
            let binned = Binned::new(problem, settings).await?;
            boosters.push(Booster::new(binned, problem.training.targets).await?);
        }
        self.candidate(recipe.name, self.run(boosters, stepping, &options, true).await?).await
    }

    /// Looks for the best penalty with the twins alone, and then trains the model with it.
    pub async fn linear(&mut self, trees_follow: bool) -> Result<Candidate> {
        let mut options = self.problem.options.clone();
        if trees_follow {
            options.learning_rate = None;
        }
        let algorithm = *options.algorithm.insert(linear_algorithm(self.problem.loss, &options));
        options.iterations.get_or_insert(if algorithm == Algorithm::Adagrad { 25 } else { 100 });
        options.tolerance.get_or_insert(1e-3);
        options.early_stopping.get_or_insert(EarlyStopping::Off);

        let twins = usize::from(self.views.len() > 1)..self.views.len();
        let mut best = self.search_penalty(twins.clone(), &mut options).await?;
        if twins.start > 0 {
            let last = &best.results.scorers[twins.len() - 1..];
            let MemberRun { results, warnings, .. } = self.linear_run(0..1, &options, last).await?;
            best.results.scorers.splice(..0, results.scorers);
            best.warnings = warnings;
        }
        if trees_follow {
            self.starts = best.results.scorers.clone();
        }
        self.candidate(LINEAR_NAME, best).await
    }

    /// Returns the best run, and leaves its penalty in the options.
    async fn search_penalty(
        &self,
        parts: Range<usize>,
        options: &mut TrainOptions,
    ) -> Result<MemberRun> {
        let searches = options.l2.is_none() && self.folds.unseen.is_some();
        let usual = if self.shape.is_sparse() { 1.0 } else { PENALTY_FACTOR };
        let mut l2 = *options.l2.get_or_insert(usual / self.shape.rows as f64);
        let mut best = self.linear_run(parts.clone(), options, &[]).await?;
        let mut factor = 1.0 / PENALTY_FACTOR;
        for moves in 0..PENALTY_MOVES {
            if !searches || self.control.interruption(options.time_limit).is_some() {
                break;
            }
            options.l2 = Some(l2 * factor);
            let next = self.linear_run(parts.clone(), options, &best.results.scorers).await?;
            let gain = (best.loss - next.loss) / best.loss.abs();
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
        Ok(best)
    }

    async fn linear_run(
        &self,
        parts: Range<usize>,
        options: &TrainOptions,
        starts: &[Scorer],
    ) -> Result<MemberRun> {
        let mut solvers = Vec::new();
        for (index, part) in parts.clone().enumerate() {
            solvers.push(Solver::new(self.problem_of(part, options, starts.get(index))).await?);
        }
        let stepping = Stepping::new(solvers.len(), self.shape.pass(), 1.0);
        self.run(solvers, stepping, options, parts.end == self.views.len()).await
    }

    fn problem_of<'b>(
        &'b self,
        part: usize,
        options: &'b TrainOptions,
        init: Option<&'b Scorer>,
    ) -> Problem<'b> {
        let (view, part) = (&self.views[part], &self.folds.parts[part]);
        let unseen = view.unseen.as_ref().zip(part.unseen.as_ref());
        Problem {
            training: Examples { frame: &view.training, targets: &part.training.targets },
            validation: unseen.map(|(frame, rows)| Examples { frame, targets: &rows.targets }),
            options,
            init,
            ..self.problem
        }
    }

    /// A run that `is_judged` has a learner for every part with unseen rows.
    async fn run(
        &self,
        learners: Vec<impl Learner + Send>,
        stepping: Stepping,
        options: &TrainOptions,
        is_judged: bool,
    ) -> Result<MemberRun> {
        let validation = self.folds.unseen.as_ref().filter(|_| is_judged).map(Rows::examples);
        let problem = Problem { validation, options, ..self.problem };
        let mut results = FoldResults::default();
        let together = Lockstep::new(learners, stepping, &mut results);
        let fit = drive(together, problem.into(), &self.control).await?;
        let loss = fit.kept.validation.unwrap_or(fit.kept.objective);
        Ok(MemberRun { results, loss, stop_reason: fit.stop_reason, warnings: fit.warnings })
    }

    async fn candidate(&self, name: &'static str, run: MemberRun) -> Result<Candidate> {
        let MemberRun { results, loss, stop_reason, warnings } = run;
        let FoldResults { mut scorers, scores, iterations } = results;
        let scorer = self.views[0].statistics.restore(scorers.swap_remove(0)).await?;
        Ok(Candidate { name, scorer, scores, loss, iterations, stop_reason, warnings })
    }
}
