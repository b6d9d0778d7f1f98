//! `momentum`: parallel boosting with momentum. Every weight takes an accelerated proximal step.

use std::mem::swap;

use super::blocks;
use super::fit::Fit;
use super::objective::{Known, Move, Objective, Point, no_higher};
use super::preconditioner::Preconditioner;
use crate::error::Result;
use crate::loss::Loss;
use crate::num::{memory, mix};

pub struct Momentum {
    /// Each weight's bound on the curvature, were it the only one to move.
    pub(super) bounds: Preconditioner,
    /// How much moving all weights at once can add to those bounds.
    pub(super) coupling: f64,
    /// The user's `learningRate`, which scales every step.
    rate: Option<f64>,
    /// The last step, in the weights and in the scores.
    velocity: Vec<f64>,
    score_velocity: Vec<f64>,
    /// Nesterov's sequence, which is 1 at a restart.
    clock: f64,
    gradient: Vec<f64>,
    candidate: Vec<f64>,
    trial: Fit,
    iterations: u32,
}

impl Momentum {
    pub async fn new(objective: &Objective<'_>, rate: Option<f64>) -> Result<Self> {
        let bound = objective.loss().curvature_bound();
        let mut this = Self {
            bounds: Preconditioner::uniform(objective, bound.unwrap_or(1.0)).await?,
            coupling: 1.0,
            rate,
            velocity: objective.zeros()?,
            score_velocity: objective.row_zeros()?,
            clock: 1.0,
            gradient: objective.zeros()?,
            candidate: objective.zeros()?,
            trial: Fit::new(objective.design().rows(), objective.width())?,
            iterations: 0,
        };
        if let Some(bound) = bound {
            this.coupling =
                bound * this.top_eigenvalue(objective, &objective.evaluator.shares).await?;
        }
        Ok(this)
    }

    /// The top eigenvalue of the centred Gram matrix over its diagonal, by power iteration.
    async fn top_eigenvalue(&self, objective: &Objective<'_>, row_weights: &[f64]) -> Result<f64> {
        let (design, lines, width) = (objective.design(), objective.lines(), objective.width());
        let Preconditioner { centres, diagonal } = &self.bounds;
        let root = |line: usize| match diagonal[line * width] {
            0.0 => 0.0,
            bound => 1.0 / bound.sqrt(),
        };
        // Mostly positive, as the top eigenvector of sparse data is, but never orthogonal to it.
        let start = |line: usize| (mix(0, line as u64) >> 40) as f64 / f64::from(1 << 24) - 0.25;
        let mut vector = memory::collect((0..lines).map(start))?;
        let mut scores = memory::filled(0.0, design.rows(), 1)?;
        let mut value = 0.0;
        for round in 0..50 {
            let [length] = blocks::total(lines, 1, |line, _| [vector[line] * vector[line]]).await;
            let (length, old) = (length.sqrt(), value);
            value = if round == 0 { 0.0 } else { length };
            if length == 0.0 || round > 5 && value < 1.002 * old {
                break;
            }
            blocks::update(&mut vector, 1, |line, _, entry| entry * root(line) / length).await;
            self.bounds.carry_intercept(&mut vector).await;
            design.multiply(&vector, &mut scores).await;
            blocks::update(&mut scores, 1, |row, _, score| score * row_weights[row]).await;
            design.transposed(&scores, &mut vector).await?;
            objective.count(2 * design.entries() as u64);
            let total = vector[lines - 1];
            blocks::update(&mut vector, 1, |j, _, sum| (sum - centres[j] * total) * root(j)).await;
        }
        // Power iteration approaches it from below.
        Ok(if value > 0.0 { 1.05 * value } else { 1.0 })
    }

    pub async fn step(&mut self, objective: &Objective<'_>, point: &mut Point) -> Result<Move> {
        if objective.loss().curvature_bound().is_none() && self.iterations.count_ones() <= 1 {
            // Without a bound, the curvature at the current point stands in.
            objective.working_curvature(point.objective, &point.fit, &mut self.trial.second).await;
            self.bounds.refresh(objective, &self.trial.second).await?;
            self.coupling = self.top_eigenvalue(objective, &self.trial.second).await?;
        }
        self.iterations += 1;
        for _ in 0..60 {
            let clock = (1.0 + (1.0 + 4.0 * self.clock * self.clock).sqrt()) / 2.0;
            let inertia = (self.clock - 1.0) / clock;
            let uphill = self.propose(objective, point, inertia).await?;
            let value = objective.evaluate(&self.candidate, &mut self.trial).await;
            if no_higher(value, point.objective) {
                self.clock = if uphill { 1.0 } else { clock };
                self.accept(point, value).await;
                return Ok(Move::Made);
            }
            if inertia > 0.0 {
                self.clock = 1.0;
            } else if self.rate.is_some_and(|rate| rate > 1.0)
                && !no_higher(value, point.objective + 1e-9 * point.objective.abs())
            {
                return Ok(Move::Diverged);
            } else {
                self.coupling *= 2.0;
            }
        }
        Ok(Move::Stuck)
    }

    /// Steps from the extrapolated point to the candidate. Returns whether momentum points uphill.
    async fn propose(
        &mut self,
        objective: &Objective<'_>,
        point: &Point,
        inertia: f64,
    ) -> Result<bool> {
        let (lines, width) = (objective.lines(), objective.width());
        let Self { bounds, velocity, score_velocity, gradient, candidate, trial, .. } = self;
        let ahead = |_, at: usize, _| point.fit.scores[at] + inertia * score_velocity[at];
        blocks::update(&mut trial.scores, 1, ahead).await;
        objective.evaluator.measure(trial).await;
        objective.gradient_from(&trial.first, gradient).await?;

        let stiffness = self.coupling / self.rate.unwrap_or(1.0);
        let from = |at: usize| point.weights[at] + inertia * velocity[at];
        blocks::update(candidate, width, |column, at, _| {
            let (slope, curvature) = (bounds.centred(gradient, column, at), bounds.diagonal[at]);
            objective.penalty.of(column).minimiser(from(at), slope, stiffness * curvature)
                - from(at)
        })
        .await;
        let [alignment] = blocks::total(lines - 1, width, |column, at| {
            let curvature = stiffness * bounds.diagonal[at] + objective.penalty.of(column).l2;
            [curvature * candidate[at] * (candidate[at] + inertia * velocity[at])]
        })
        .await;
        bounds.carry_intercept(candidate).await;
        blocks::update(candidate, 1, |_, at, change| from(at) + change).await;
        Ok(alignment < 0.0)
    }

    async fn accept(&mut self, point: &mut Point, value: f64) {
        swap(&mut point.weights, &mut self.candidate);
        swap(&mut point.fit, &mut self.trial);
        (point.objective, point.known) = (value, Known::Fit);
        let Self { velocity, score_velocity, candidate, trial, .. } = self;
        blocks::update(velocity, 1, |_, at, _| point.weights[at] - candidate[at]).await;
        blocks::update(score_velocity, 1, |_, at, _| point.fit.scores[at] - trial.scores[at]).await;
    }
}
