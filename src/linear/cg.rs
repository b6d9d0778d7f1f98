//! `cg`: nonlinear conjugate gradient, preconditioned by the Hessian's diagonal.

use std::mem::swap;

use super::blocks;
use super::fit::Fit;
use super::kernels::sum;
use super::objective::{Known, MOST_HALVINGS, Move, Objective, Point, no_higher};
use super::preconditioner::Preconditioner;
use crate::error::Result;
use crate::loss::BuiltinLoss;

pub struct ConjugateGradient {
    pub(super) preconditioner: Preconditioner,
    pub(super) direction: Vec<f64>,
    /// The objective's gradient where the last step began, and before that.
    gradient: Vec<f64>,
    old_gradient: Vec<f64>,
    /// The preconditioned gradient.
    scaled: Vec<f64>,
    /// The last gradient times its preconditioned self; infinite at a restart.
    old_size: f64,
    /// The change in the scores along the direction.
    change: Vec<f64>,
    trial: Fit,
    iterations: u32,
    next_refresh: u32,
}

impl ConjugateGradient {
    pub async fn new(objective: &Objective<'_>, point: &Point) -> Result<Self> {
        // Where all rows have the same scores, the columns' variances give the diagonal.
        let is_flat =
            point.objective == objective.constant && objective.evaluator.offsets.is_none();
        let curvature = sum(&point.fit.second) / objective.width() as f64;
        Ok(Self {
            preconditioner: Preconditioner::uniform(objective, curvature).await?,
            direction: objective.zeros()?,
            gradient: objective.zeros()?,
            old_gradient: objective.zeros()?,
            scaled: objective.zeros()?,
            old_size: f64::INFINITY,
            change: objective.row_zeros()?,
            trial: Fit::new(objective.design().rows(), objective.width())?,
            iterations: 0,
            next_refresh: match objective.loss() {
                BuiltinLoss::Squared => u32::MAX,
                _ if is_flat && curvature > 0.0 => 2,
                _ => 0,
            },
        })
    }

    pub async fn step(&mut self, objective: &Objective<'_>, point: &mut Point) -> Result<Move> {
        objective.differentiate(point).await?;
        if self.iterations == self.next_refresh {
            // Each change of the preconditioner costs some conjugacy, so they come ever more rarely.
            self.next_refresh = (4 * self.iterations).max(2);
            objective.working_curvature(point.objective, &point.fit, &mut self.change).await;
            self.preconditioner.refresh(objective, &self.change).await?;
        }
        self.iterations += 1;
        let restarted = self.old_size.is_infinite();
        self.turn(objective, point).await;
        if self.search(objective, point).await {
            return Ok(Move::Made);
        }
        self.old_size = f64::INFINITY;
        Ok(if restarted { Move::Stuck } else { Move::Made })
    }

    /// Finds the next direction, by Polak and Ribière's rule.
    async fn turn(&mut self, objective: &Objective<'_>, point: &Point) {
        let (lines, width) = (objective.lines(), objective.width());
        swap(&mut self.gradient, &mut self.old_gradient);
        blocks::update_lines(&mut self.gradient, width, |column, at, _| {
            point.gradient[at] + objective.penalty.of(column).l2 * point.weights[at]
        })
        .await;
        self.preconditioner.apply(objective, &self.gradient, None, &mut self.scaled).await;
        let Self { gradient, old_gradient, scaled, direction, .. } = self;
        let [size, overlap, slope, ..] = blocks::total(lines * width, |at| {
            [gradient[at] * scaled[at], old_gradient[at] * scaled[at], gradient[at] * direction[at]]
        })
        .await;
        let beta = ((size - overlap) / self.old_size).max(0.0);
        let beta = if beta * slope < size { beta } else { 0.0 };
        blocks::update_lines(direction, width, |_, at, old| beta * old - scaled[at]).await;
        self.old_size = size;
    }

    /// Takes a Newton step along the direction, halved while the objective rises.
    async fn search(&mut self, objective: &Objective<'_>, point: &mut Point) -> bool {
        let (lines, width) = (objective.lines(), objective.width());
        let Self { gradient, direction, change, trial, .. } = self;
        objective.scores_along(direction, change).await;
        let [slope, ridge, ridge_slope, ridge_curvature] =
            blocks::total_of_lines(lines, width, |j, at| {
                let (l2, weight, along) =
                    (objective.penalty.of(j).l2, point.weights[at], direction[at]);
                [
                    gradient[at] * along,
                    l2 * weight * weight / 2.0,
                    l2 * weight * along,
                    l2 * along * along,
                ]
            })
            .await;
        let mut curvature = objective.bend(&point.fit, change, &mut trial.scores).await;
        if width == 1 {
            objective.working_curvature(point.objective, &point.fit, &mut trial.scores).await;
            let term = |at: usize| [trial.scores[at] * change[at] * change[at]];
            [curvature, ..] = blocks::total(change.len(), term).await;
        }
        let mut step = -slope / (curvature + ridge_curvature);
        for _ in 0..if step > 0.0 { MOST_HALVINGS } else { 0 } {
            let scores = &point.fit.scores;
            blocks::update(&mut trial.scores, |at, _| scores[at] + step * change[at]).await;
            let penalty = ridge + step * (ridge_slope + step * ridge_curvature / 2.0);
            let value = objective.evaluator.measure(trial).await + penalty;
            if no_higher(value, point.objective) {
                blocks::update(&mut point.weights, |at, old| old + step * direction[at]).await;
                swap(&mut point.fit, trial);
                (point.objective, point.known) = (value, Known::Fit);
                return true;
            }
            step /= 2.0;
        }
        false
    }
}
