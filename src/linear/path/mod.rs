//! A path of falling penalties, each solved from the last one's weights: on all rows, and in step
//! with that on each fold's training rows, whose held-out loss chooses the penalty.
//!
//! Friedman, Hastie and Tibshirani 2010, "Regularization paths for generalized linear models via
//! coordinate descent", sections 2.5 and 2.7. All fits share one design, in which a fold gives its
//! held-out rows no weight. So columns are scaled, and blanks filled, as for all rows.

mod least_squares;
mod schedule;

use least_squares::LeastSquares;
use schedule::Schedule;

use super::learner::Solver;
use super::limits;
use super::objective::Objective;
use crate::error::Result;
use crate::learner::Problem;
use crate::loss::Targets;
use crate::model::{Path, Progress, Scorer};
use crate::num::memory;
use crate::options::TrainOptions;

/// How near to their minima the folds' fits come, relatively. Their losses differ by far more.
const FOLD_TOLERANCE: f64 = 1e-5;

/// Rising positions among the training rows. Each side has some weight.
pub struct Fold {
    pub training: Vec<u32>,
    pub held_out: Vec<u32>,
}

pub struct Search<'a> {
    folds: &'a [Fold],
    held_out: Vec<Targets>,
    tolerance: f64,
    /// Of all rows.
    whole: Solver<'a>,
    fits: Fits<'a>,
    schedule: Schedule,
    path: Path,
    /// The weights at the chosen step: of all rows, and then of each fold.
    chosen: Vec<Vec<f64>>,
    /// Room for weights in the file's units.
    model: Scorer,
}

enum Fits<'a> {
    Sums(LeastSquares),
    /// A solver for each fold.
    Rows(Vec<Solver<'a>>),
}

impl<'a> Search<'a> {
    /// For a problem without `init`, one of whose penalties is [`TrainOptions::CV`].
    pub async fn new(problem: Problem<'a>, folds: &'a [Fold]) -> Result<Self> {
        limits::check(&problem)?;
        let (mut objective, mut start) = Objective::new(&problem).await?;
        objective.differentiate(&mut start).await?;
        let is_l1 = problem.options.l1 == Some(TrainOptions::CV);
        let has_sums = LeastSquares::suits(&objective);
        let schedule = Schedule::new(&objective, &start, is_l1, has_sums);
        let penalty = &mut objective.penalty;
        *(if is_l1 { &mut penalty.l1 } else { &mut penalty.l2 }) = schedule.penalty(0);

        let (mut held_out, mut solvers) = (Vec::new(), Vec::new());
        for fold in folds {
            held_out.push(problem.training.targets.subset(&fold.held_out)?);
            if !has_sums {
                let (objective, start) = objective.on_rows(&fold.training, &start).await?;
                solvers.push(Solver::at(problem, objective, start, FOLD_TOLERANCE).await?);
            }
        }
        let fits = match has_sums {
            true => Fits::Sums(LeastSquares::new(&objective, &start, folds).await?),
            false => Fits::Rows(solvers),
        };
        let tolerance = problem.options.tolerance();
        Ok(Self {
            model: objective.scaling.empty_model(objective.width())?,
            whole: Solver::at(problem, objective, start, tolerance).await?,
            path: Path { is_l1, ..Path::default() },
            chosen: Vec::new(),
            folds,
            held_out,
            tolerance,
            fits,
            schedule,
        })
    }

    pub fn is_over(&self) -> bool {
        self.schedule.is_over(&self.path.losses, self.path.chosen, self.whole.objective.lower_bound)
    }

    /// Both penalties at a step.
    fn penalties(&self, step: usize) -> [f64; 2] {
        let (searched, fixed) = (self.schedule.penalty(step), &self.whole.objective.penalty);
        if self.path.is_l1 { [searched, fixed.l2] } else { [fixed.l1, searched] }
    }

    /// Solves for the next penalty. If it is dropped halfway, only [`Self::finish`] may follow.
    pub async fn step(&mut self) -> Result<Progress> {
        let step = self.path.penalties.len();
        let (penalty, penalties) = (self.schedule.penalty(step), self.penalties(step));
        let (mut losses, mut passes) = (Vec::new(), 0.0);
        let objective = match &mut self.fits {
            Fits::Sums(sums) => {
                let mut penalty = self.whole.objective.penalty.clone();
                [penalty.l1, penalty.l2] = penalties;
                losses = sums.solve(&penalty, self.schedule.ratio()).await?;
                sums.fits[0].objective.max(0.0)
            }
            Fits::Rows(solvers) => {
                for (at, solver) in solvers.iter_mut().enumerate() {
                    solver.solve(penalties, FOLD_TOLERANCE).await?;
                    // A solver need not keep the scores of rows without weight.
                    let Solver { objective, point, .. } = solver;
                    objective.reevaluate(point).await;
                    let scores = pick(objective, &point.rows.scores, &self.folds[at].held_out)?;
                    losses.push(self.held_out[at].mean_loss(&objective.loss(), &scores));
                    passes += objective.passes();
                }
                self.whole.solve(penalties, self.tolerance).await?;
                self.whole.point.objective
            }
        };

        let [loss, error] = self.mean_and_error(&losses);
        if step == 0 || loss < self.path.losses[self.path.chosen] {
            self.path.chosen = step;
            self.chosen = (0..=losses.len()).map(|fit| self.weights(fit)).collect::<Result<_>>()?;
        }
        self.whole.objective.scaling.export(&self.weights(0)?, &mut self.model);
        self.path.push([penalty, loss, error], &self.model);
        Ok(Progress {
            iteration: step as u32 + 1,
            passes: passes + self.whole.objective.passes(),
            objective,
            validation: Some(loss),
            trying: Some(format!("l{} = {penalty:.2e}", if self.path.is_l1 { 1 } else { 2 })),
            done: Some(self.schedule.done(step)),
            ..Progress::default()
        })
    }

    /// The current weights of all rows' fit, which is the first, or of a fold's.
    fn weights(&self, fit: usize) -> Result<Vec<f64>> {
        let solver = match &self.fits {
            Fits::Sums(sums) => return Ok(sums.weights(fit)),
            Fits::Rows(_) if fit == 0 => &self.whole,
            Fits::Rows(solvers) => &solvers[fit - 1],
        };
        memory::collect(solver.point.weights.iter().copied())
    }

    /// Of the folds' losses, each weighted by its rows, and kept finite so that they can be saved.
    fn mean_and_error(&self, losses: &[f64]) -> [f64; 2] {
        let total: f64 = self.held_out.iter().map(Targets::total_weight).sum();
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            let folds = self.held_out.iter().zip(losses);
            folds.map(|(rows, &loss)| rows.total_weight() / total * term(loss)).sum::<f64>()
        };
        let mean = mean_of(&|loss| loss);
        let variance = mean_of(&|loss| (loss - mean) * (loss - mean));
        [mean, (variance / (losses.len().max(2) - 1) as f64).sqrt()].map(|it| it.min(f64::MAX))
    }

    /// The scores of each fold's held-out rows in turn, at the chosen penalty.
    pub async fn held_out_scores(&self) -> Result<Vec<f64>> {
        let (objective, mut all) = (&self.whole.objective, Vec::new());
        let mut scores = objective.row_zeros()?;
        for (fold, weights) in self.folds.iter().zip(&self.chosen[1..]) {
            objective.evaluator.score(weights, &mut scores).await;
            let own = pick(objective, &scores, &fold.held_out)?;
            memory::reserve(&mut all, own.len())?;
            all.extend(own);
        }
        Ok(all)
    }

    /// The path so far, and a solver of all rows that stands at its chosen step.
    pub async fn finish(self) -> Result<(Path, Solver<'a>)> {
        let penalties = self.penalties(self.path.chosen);
        let Self { mut whole, fits, path, mut chosen, .. } = self;
        if let Fits::Sums(mut sums) = fits {
            whole.method.lend(sums.fits.swap_remove(0).gram);
        }
        whole.point.weights = chosen.swap_remove(0);
        whole.objective.reevaluate(&mut whole.point).await;
        whole.restart(penalties).await?;
        Ok((path, whole))
    }
}

/// The scores of some rows, in the labels' own terms.
fn pick(objective: &Objective<'_>, scores: &[f64], rows: &[u32]) -> Result<Vec<f64>> {
    let width = objective.width();
    let score =
        |at: usize| scores[rows[at / width] as usize * width + at % width] + objective.shift;
    memory::collect((0..rows.len() * width).map(score))
}
