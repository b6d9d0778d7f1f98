//! `momentum`: parallel boosting with momentum. Every weight takes an accelerated proximal step.

use std::mem::swap;

use super::blocks;
use super::fit::Fit;
use super::inertia::Clock;
use super::objective::{Known, MOST_HALVINGS, Move, Objective, Point, no_higher};
use super::preconditioner::Preconditioner;
use crate::error::Result;
use crate::loss::{BuiltinLoss, Loss};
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
    clock: Clock,
    gradient: Vec<f64>,
    candidate: Vec<f64>,
    trial: Fit,
    iterations: u32,
    next_survey: u32,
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
            clock: Clock::START,
            gradient: objective.zeros()?,
            candidate: objective.zeros()?,
            trial: Fit::new(objective.design().rows(), objective.width())?,
            iterations: 0,
            next_survey: match objective.loss() {
                BuiltinLoss::Squared => u32::MAX,
                BuiltinLoss::Poisson => 0,
                _ => 32,
            },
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
            let [length, ..] = blocks::total(lines, |line| [vector[line] * vector[line]]).await;
            let (length, old) = (length.sqrt(), value);
            value = if round == 0 { 0.0 } else { length };
            if length == 0.0 || round > 5 && value < 1.002 * old {
                break;
            }
            blocks::update(&mut vector, |line, entry| entry * root(line) / length).await;
            self.bounds.carry_intercept(&mut vector).await;
            design.multiply(&vector, &mut scores).await;
            blocks::update(&mut scores, |row, score| score * row_weights[row]).await;
            design.transposed(&scores, &mut vector).await?;
            objective.count(2 * design.entries() as u64);
            let total = vector[lines - 1];
            blocks::update(&mut vector, |j, sum| (sum - centres[j] * total) * root(j)).await;
        }
        // Power iteration approaches it from below.
        Ok(if value > 0.0 { 1.05 * value } else { 1.0 })
    }

    /// Takes the bounds from the curvature at the point. Where most rows are fitted with
    /// confidence, that is far below the loss's own bound; and Poisson has none.
    async fn survey(&mut self, objective: &Objective<'_>, point: &Point) -> Result<()> {
        self.next_survey = (2 * self.iterations).max(1);
        let curvatures = objective.row_curvatures(point).await?;
        blocks::update_lines(&mut self.trial.second, objective.width(), |row, _, _| {
            curvatures[row]
        })
        .await;
        self.bounds.refresh(objective, &self.trial.second).await?;
        self.coupling = self.top_eigenvalue(objective, &curvatures).await?;
        Ok(())
    }

    pub async fn step(&mut self, objective: &Objective<'_>, point: &mut Point) -> Result<Move> {
        if self.iterations == self.next_survey {
            self.survey(objective, point).await?;
        }
        self.iterations += 1;
        for _ in 0..MOST_HALVINGS {
            let inertia = self.clock.tick();
            let uphill = self.propose(objective, point, inertia).await?;
            let value = objective.evaluate(&self.candidate, &mut self.trial).await;
            if no_higher(value, point.objective) {
                self.clock = if uphill { Clock::START } else { self.clock };
                self.accept(point, value).await;
                return Ok(Move::Made);
            }
            self.clock = Clock::START;
            if inertia == 0.0 {
                let rose = !no_higher(value, point.objective + 1e-9 * point.objective.abs());
                if rose && self.rate.is_some_and(|rate| rate > 1.0) {
                    return Ok(Move::Diverged);
                }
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
        let ahead = |at: usize, _| point.fit.scores[at] + inertia * score_velocity[at];
        blocks::update(&mut trial.scores, ahead).await;
        objective.evaluator.measure(trial).await;
        objective.gradient_from(&trial.first, gradient).await?;

        let stiffness = self.coupling / self.rate.unwrap_or(1.0);
        let from = |at: usize| point.weights[at] + inertia * velocity[at];
        blocks::update_lines(candidate, width, |column, at, _| {
            let (slope, curvature) = (bounds.centred(gradient, column, at), bounds.diagonal[at]);
            objective.penalty.of(column).minimiser(from(at), slope, stiffness * curvature)
                - from(at)
        })
        .await;
        let [alignment, ..] = blocks::total_of_lines(lines - 1, width, |column, at| {
            let curvature = stiffness * bounds.diagonal[at] + objective.penalty.of(column).l2;
            [curvature * candidate[at] * (candidate[at] + inertia * velocity[at])]
        })
        .await;
        bounds.carry_intercept(candidate).await;
        blocks::update(candidate, |at, change| from(at) + change).await;
        Ok(alignment < 0.0)
    }

    async fn accept(&mut self, point: &mut Point, value: f64) {
        swap(&mut point.weights, &mut self.candidate);
        swap(&mut point.fit, &mut self.trial);
        (point.objective, point.known) = (value, Known::Fit);
        let Self { velocity, score_velocity, candidate, trial, .. } = self;
        blocks::update(velocity, |at, _| point.weights[at] - candidate[at]).await;
        blocks::update(score_velocity, |at, _| point.fit.scores[at] - trial.scores[at]).await;
    }
}
