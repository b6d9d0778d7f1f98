//! `momentum`: parallel boosting with momentum. From the extrapolated point, every weight takes a
//! proximal step of size 1 / (ρ L_j), where L_j bounds its own curvature and ρ is the top
//! eigenvalue of the normalised Gram matrix.
//!
//! Mukherjee, Canini, Frongillo and Singer 2013, "Parallel boosting with momentum".

use std::mem::swap;

use super::nesterov::Sequence;
use super::step::{MAX_HALVINGS, Outcome};
use crate::error::Result;
use crate::linear::evaluator::Evaluation;
use crate::linear::objective::{Iterate, Objective, no_higher};
use crate::linear::preconditioner::Preconditioner;
use crate::linear::vectors;
use crate::loss::{Loss, Smoothness};
use crate::num::{memory, mix};

pub struct Momentum {
    /// Each weight's bound on the curvature, were it the only one to move.
    bounds: Preconditioner,
    /// How much moving all weights at once can add to those bounds.
    pub rho: f64,
    /// The user's `learningRate`, which scales every step.
    rate: Option<f64>,
    /// The last step, in the weights and in the scores.
    velocity: Vec<f64>,
    score_velocity: Vec<f64>,
    sequence: Sequence,
    gradient: Vec<f64>,
    candidate: Vec<f64>,
    trial: Evaluation,
    iterations: u32,
    next_refresh: u32,
}

impl Momentum {
    pub async fn new(objective: &Objective<'_>, rate: Option<f64>) -> Result<Self> {
        let bound = objective.loss().curvature_bound();
        let mut this = Self {
            bounds: Preconditioner::uniform(objective, bound.unwrap_or(1.0))?,
            rho: 1.0,
            rate,
            velocity: objective.zeros()?,
            score_velocity: objective.row_zeros()?,
            sequence: Sequence::START,
            gradient: objective.zeros()?,
            candidate: objective.zeros()?,
            trial: Evaluation::new(objective.design().rows(), objective.width())?,
            iterations: 0,
            next_refresh: match objective.loss().smoothness() {
                Smoothness::Quadratic => u32::MAX,
                Smoothness::Bounded(_) => 32,
                Smoothness::Unbounded | Smoothness::Kinked => 0,
            },
        };
        if let Some(bound) = bound {
            this.rho = bound * this.top_eigenvalue(objective, &objective.evaluator.shares).await?;
        }
        Ok(this)
    }

    /// The top eigenvalue of the centred Gram matrix over its diagonal, by power iteration.
    async fn top_eigenvalue(&self, objective: &Objective<'_>, row_weights: &[f64]) -> Result<f64> {
        let (design, features, width) =
            (objective.design(), objective.features(), objective.width());
        let Preconditioner { centres, diagonal } = &self.bounds;
        let root = |feature: usize| match diagonal[feature * width] {
            0.0 => 0.0,
            bound => 1.0 / bound.sqrt(),
        };
        // Mostly positive, as the top eigenvector of sparse data is, but never orthogonal to it.
        let start =
            |feature: usize| (mix(0, feature as u64) >> 40) as f64 / f64::from(1 << 24) - 0.25;
        let mut vector = memory::collect((0..features).map(start))?;
        let mut scores = memory::filled(0.0, design.rows(), 1)?;
        let mut product = memory::filled(0.0, features, 1)?;
        let mut value = 0.0;
        for round in 0..50 {
            let [length] = vectors::sum(features, |feature| [vector[feature] * vector[feature]]);
            let (length, old) = (length.sqrt(), value);
            value = if round == 0 { 0.0 } else { length };
            if length == 0.0 || round > 5 && value < 1.002 * old {
                break;
            }
            vectors::update(&mut vector, |feature, entry| entry * root(feature) / length);
            centres.carry_intercept(&mut vector);
            design.multiply(&vector, &mut scores).await;
            vectors::update(&mut scores, |row, score| score * row_weights[row]);
            design.multiply_transposed(&scores, &mut product).await?;
            objective.count(2 * design.entries() as u64);
            vectors::update(&mut vector, |j, _| centres.gradient(&product, 1, j, j) * root(j));
        }
        // Power iteration approaches it from below.
        Ok(if value > 0.0 { 1.05 * value } else { 1.0 })
    }

    /// Takes the bounds from the curvature at the point. Where most rows are fitted with
    /// confidence, that is far below the loss's own bound; and some losses have none.
    async fn refresh_bounds(&mut self, objective: &Objective<'_>, point: &Iterate) -> Result<()> {
        self.next_refresh = (2 * self.iterations).max(1);
        let curvatures = objective.row_curvatures(point)?;
        vectors::update_2d(&mut self.trial.hessians, objective.width(), |row, _, _| {
            curvatures[row]
        });
        self.bounds.refresh(objective, &self.trial.hessians).await?;
        self.rho = self.top_eigenvalue(objective, &curvatures).await?;
        Ok(())
    }

    pub async fn step(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Iterate,
    ) -> Result<Outcome> {
        if self.iterations == self.next_refresh {
            self.refresh_bounds(objective, point).await?;
        }
        self.iterations += 1;
        for _ in 0..MAX_HALVINGS {
            let beta = self.sequence.advance();
            let uphill = self.propose(objective, point, beta).await?;
            let value = objective.evaluate(&self.candidate, &mut self.trial).await;
            if no_higher(value, point.objective) {
                self.sequence = if uphill { Sequence::START } else { self.sequence };
                self.accept(point, value);
                return Ok(Outcome::Moved);
            }
            self.sequence = Sequence::START;
            if beta == 0.0 {
                let rose = !no_higher(value, point.objective + 1e-9 * point.objective.abs());
                if rose && self.rate.is_some_and(|rate| rate > 1.0) {
                    return Ok(Outcome::Diverged);
                }
                self.rho *= 2.0;
            }
        }
        Ok(Outcome::Stuck)
    }

    /// Steps from the extrapolated point to the candidate. Returns whether momentum points uphill.
    async fn propose(
        &mut self,
        objective: &Objective<'_>,
        point: &Iterate,
        beta: f64,
    ) -> Result<bool> {
        let (features, width) = (objective.features(), objective.width());
        let Self { bounds, velocity, score_velocity, gradient, candidate, trial, .. } = self;
        let ahead = |at: usize, _| point.rows.scores[at] + beta * score_velocity[at];
        vectors::update(&mut trial.scores, ahead);
        objective.evaluator.measure(trial).await;
        objective.multiply_transposed(&trial.gradients, gradient).await?;

        let stiffness = self.rho / self.rate.unwrap_or(1.0);
        let from = |at: usize| point.weights[at] + beta * velocity[at];
        vectors::update_2d(candidate, width, |column, at, _| {
            let (slope, curvature) =
                (bounds.centres.gradient(gradient, width, column, at), bounds.diagonal[at]);
            objective.penalty.of(column).minimiser(from(at), slope, stiffness * curvature)
                - from(at)
        });
        let [alignment] = vectors::sum_2d(features - 1, width, |column, at| {
            let curvature = stiffness * bounds.diagonal[at] + objective.penalty.of(column).l2;
            [curvature * candidate[at] * (candidate[at] + beta * velocity[at])]
        });
        bounds.centres.carry_intercept(candidate);
        vectors::update(candidate, |at, change| from(at) + change);
        Ok(alignment < 0.0)
    }

    fn accept(&mut self, point: &mut Iterate, value: f64) {
        swap(&mut point.weights, &mut self.candidate);
        swap(&mut point.rows, &mut self.trial);
        (point.objective, point.has_gradient) = (value, false);
        let Self { velocity, score_velocity, candidate, trial, .. } = self;
        vectors::update(velocity, |at, _| point.weights[at] - candidate[at]);
        vectors::update(score_velocity, |at, _| point.rows.scores[at] - trial.scores[at]);
    }
}
