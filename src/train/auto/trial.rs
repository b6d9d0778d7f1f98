//! Trains one member on every part of the folds.

use super::folds::{Folds, Rows};
use super::lockstep::{Lockstep, Pace, Remains};
use super::plan::{self, Shape, Trees};
use super::statistics::{Rule, Statistics};
use crate::error::{Result, Warning};
use crate::features::Frame;
use crate::learner::{Examples, Learner, Problem};
use crate::model::{Scorer, StopReason};
use crate::options::{EarlyStopping, TrainOptions};
use crate::train::Control;
use crate::train::driver::drive;
use crate::{linear, trees};

/// The search for a linear model's penalty moves by this factor, at most this many times.
const PENALTY_FACTOR: f64 = 6.0;
const PENALTY_MOVES: usize = 5;

/// A trained member.
pub struct Candidate {
    pub scorer: Scorer,
    /// The scores of the folds' unseen rows, offsets included.
    pub scores: Vec<f64>,
    /// The mean loss on those rows or, without any, the training objective.
    pub loss: f64,
    pub iterations: u32,
    pub stop_reason: StopReason,
    pub warnings: Vec<Warning>,
}

/// The folds, as the members of one encoding see them.
pub struct Trial<'a> {
    problem: Problem<'a>,
    folds: &'a Folds<'a>,
    control: Control<'a>,
    shape: Shape,
    views: Vec<View<'a>>,
    /// Each part's linear model, once there is one. Trees then go on from it.
    starts: Vec<Scorer>,
}

struct View<'a> {
    statistics: Statistics,
    training: Frame<'a>,
    unseen: Option<Frame<'a>>,
}

struct Run {
    remains: Remains,
    loss: f64,
    stop_reason: StopReason,
    warnings: Vec<Warning>,
}

impl<'a> Trial<'a> {
    pub async fn new(
        problem: Problem<'a>,
        folds: &'a Folds<'a>,
        rule: Rule,
        control: Control<'a>,
    ) -> Result<Self> {
        let (mut views, seed) = (Vec::new(), problem.options.seed.unwrap_or_default());
        for part in &folds.parts {
            let (statistics, training) =
                Statistics::fit(part.training.examples(), &problem.loss, rule, seed).await?;
            let unseen = match &part.unseen {
                Some(rows) => Some(statistics.view(&rows.frame).await?),
                None => None,
            };
            views.push(View { statistics, training, unseen });
        }
        let shape = Shape::of(&views[0].training, &problem.loss);
        Ok(Self { problem, folds, control, shape, views, starts: Vec::new() })
    }

    pub async fn trees(&self, recipe: &Trees) -> Result<Candidate> {
        let options = recipe.options(&self.problem);
        let mut boosters = Vec::new();
        for part in 0..self.views.len() {
            let problem = self.problem_of(part, &options, self.starts.get(part));
            let settings = recipe.refine(trees::Settings::new(&problem)?);
            boosters.push(trees::Booster::new(problem, settings).await?);
        }
        let side_by_side = self.shape.round_is_short(options.leaves());
        let pace = Pace { side_by_side, stretch: self.folds.advantage() };
        self.candidate(self.run(boosters, pace, &options).await?).await
    }

    /// Looks for the best penalty with the twins alone, and then trains the model with it.
    pub async fn linear(&mut self) -> Result<Candidate> {
        let (given, parts) = (self.problem.options.l2, self.views.len());
        let twins = usize::from(parts > 1)..parts;
        let usual = if self.shape.is_sparse() { 1.0 } else { PENALTY_FACTOR };
        let mut l2 = given.unwrap_or(usual / self.shape.rows as f64);
        let mut best = self.linear_run(twins.clone(), l2, &[]).await?;
        let searches = given.is_none() && self.folds.unseen.is_some();
        let mut factor = 1.0 / PENALTY_FACTOR;
        for moves in 0..if searches { PENALTY_MOVES } else { 0 } {
            if self.control.interruption(self.problem.options.time_limit).is_some() {
                break;
            }
            let next = self.linear_run(twins.clone(), l2 * factor, &best.remains.scorers).await?;
            let gain = (best.loss - next.loss) / best.loss.abs();
            if gain > 0.0 {
                (best, l2) = (next, l2 * factor);
            }
            if gain <= 0.0 && moves == 0 {
                factor = PENALTY_FACTOR;
            } else if gain < 0.002 {
                break;
            }
        }
        if twins.start > 0 {
            let last = &best.remains.scorers[twins.len() - 1..];
            let Run { remains, warnings, .. } = self.linear_run(0..1, l2, last).await?;
            best.remains.scorers.splice(..0, remains.scorers);
            (best.remains.iterations, best.warnings) = (remains.iterations, warnings);
        }
        if self.shape.suits_trees() {
            self.starts = best.remains.scorers.clone();
        }
        self.candidate(best).await
    }

    async fn linear_run(
        &self,
        parts: std::ops::Range<usize>,
        l2: f64,
        starts: &[Scorer],
    ) -> Result<Run> {
        let options = self.linear_options(l2);
        let mut solvers = Vec::new();
        for (index, part) in parts.clone().enumerate() {
            let problem = self.problem_of(part, &options, starts.get(index));
            solvers.push(linear::Solver::new(problem).await?);
        }
        let pace = Pace { side_by_side: self.shape.pass_is_short(), stretch: 1.0 };
        let is_judged = parts.end == self.views.len();
        self.drive(solvers, pace, &options, is_judged).await
    }

    fn linear_options(&self, l2: f64) -> TrainOptions {
        let given = self.problem.options;
        // Beside trees, the user's rate is theirs.
        let learning_rate = given.learning_rate.filter(|_| !self.shape.suits_trees());
        TrainOptions {
            algorithm: Some(plan::linear_algorithm(&self.problem)),
            l2: Some(l2),
            learning_rate,
            iterations: given.iterations.or(Some(100)),
            tolerance: given.tolerance.or(Some(1e-3)),
            early_stopping: given.early_stopping.or(Some(EarlyStopping::Enabled(false))),
            ..given.clone()
        }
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

    async fn run(
        &self,
        learners: Vec<impl Learner + Send>,
        pace: Pace,
        options: &TrainOptions,
    ) -> Result<Run> {
        self.drive(learners, pace, options, true).await
    }

    async fn drive(
        &self,
        learners: Vec<impl Learner + Send>,
        pace: Pace,
        options: &TrainOptions,
        is_judged: bool,
    ) -> Result<Run> {
        let validation = self.folds.unseen.as_ref().filter(|_| is_judged).map(Rows::examples);
        let problem = Problem { validation, options, ..self.problem };
        let mut remains = Remains::default();
        let fit =
            drive(Lockstep::new(learners, pace, &mut remains), &problem, &self.control).await?;
        let loss = fit.kept.validation.unwrap_or(fit.kept.objective);
        Ok(Run { remains, loss, stop_reason: fit.stop_reason, warnings: fit.warnings })
    }

    async fn candidate(&self, run: Run) -> Result<Candidate> {
        let Run { remains, loss, stop_reason, warnings } = run;
        let Remains { mut scorers, scores, iterations } = remains;
        let scorer = self.views[0].statistics.restore(scorers.remove(0)).await?;
        Ok(Candidate { scorer, scores, loss, iterations, stop_reason, warnings })
    }
}
