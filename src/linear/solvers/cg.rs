//! `cg`: nonlinear conjugate gradient. With g the gradient and P the Jacobi preconditioner,
//!
//! ```text
//! β = max(0, g'P(g - old g) / old g'P old g)      d = β d - P g      step = -g'd / d'Hd
//! ```
//!
//! Polak and Ribière 1969; Nocedal and Wright 2006, "Numerical Optimization", 5.2.

use std::mem::swap;

use super::step::{MAX_HALVINGS, Outcome};
use crate::error::Result;
use crate::linear::evaluator::Evaluation;
use crate::linear::matrix::kernels::sum;
use crate::linear::objective::{Iterate, Objective, no_higher};
use crate::linear::preconditioner::Preconditioner;
use crate::linear::vectors;
use crate::loss::Link;

pub struct ConjugateGradient {
    preconditioner: Preconditioner,
    direction: Vec<f64>,
    /// The objective's gradient where the last step began, and before that.
    gradient: Vec<f64>,
    old_gradient: Vec<f64>,
    /// The preconditioned gradient.
    scaled: Vec<f64>,
    /// The last gradient times its preconditioned self; infinite at a restart.
    old_size: f64,
    /// The change in the scores along the direction.
    change: Vec<f64>,
    trial: Evaluation,
    iterations: u32,
    next_refresh: u32,
}

impl ConjugateGradient {
    pub fn new(objective: &Objective<'_>, point: &Iterate) -> Result<Self> {
        // Where all rows have the same scores, the columns' variances give the diagonal.
        let is_flat =
            point.objective == objective.constant && objective.evaluator.offsets.is_none();
        let curvature = sum(&point.rows.hessians) / objective.width() as f64;
        Ok(Self {
            preconditioner: Preconditioner::uniform(objective, curvature)?,
            direction: objective.zeros()?,
            gradient: objective.zeros()?,
            old_gradient: objective.zeros()?,
            scaled: objective.zeros()?,
            old_size: f64::INFINITY,
            change: objective.row_zeros()?,
            trial: Evaluation::new(objective.design().rows(), objective.width())?,
            iterations: 0,
            next_refresh: if objective.is_quadratic() {
                u32::MAX
            } else if is_flat && curvature > 0.0 {
                2
            } else {
                0
            },
        })
    }

    pub async fn step(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Iterate,
    ) -> Result<Outcome> {
        objective.differentiate(point).await?;
        if self.iterations == self.next_refresh {
            // Each change of the preconditioner costs some conjugacy, so they come ever more rarely.
            self.next_refresh = (4 * self.iterations).max(2);
            objective.working_hessians(point.objective, &point.rows, &mut self.change);
            self.preconditioner.refresh(objective, &self.change).await?;
        }
        self.iterations += 1;
        let restarted = self.old_size.is_infinite();
        self.update_direction(objective, point);
        if self.line_search(objective, point).await {
            return Ok(Outcome::Moved);
        }
        self.old_size = f64::INFINITY;
        Ok(if restarted { Outcome::Stuck } else { Outcome::Moved })
    }

    /// Finds the next direction, by Polak and Ribière's rule.
    fn update_direction(&mut self, objective: &Objective<'_>, point: &Iterate) {
        let (features, width) = (objective.features(), objective.width());
        swap(&mut self.gradient, &mut self.old_gradient);
        vectors::update_2d(&mut self.gradient, width, |column, at, _| {
            point.gradient[at] + objective.penalty.of(column).l2 * point.weights[at]
        });
        self.preconditioner.apply(objective, &self.gradient, None, &mut self.scaled);
        let Self { gradient, old_gradient, scaled, direction, .. } = self;
        let [size, overlap, slope] = vectors::sum(features * width, |at| {
            [gradient[at] * scaled[at], old_gradient[at] * scaled[at], gradient[at] * direction[at]]
        });
        let beta = ((size - overlap) / self.old_size).max(0.0);
        let beta = if beta * slope < size { beta } else { 0.0 };
        vectors::update_2d(direction, width, |_, at, old| beta * old - scaled[at]);
        self.old_size = size;
    }

    /// Takes a Newton step along the direction, halved while the objective rises.
    async fn line_search(&mut self, objective: &Objective<'_>, point: &mut Iterate) -> bool {
        let (features, width) = (objective.features(), objective.width());
        let Self { gradient, direction, change, trial, .. } = self;
        objective.multiply(direction, change).await;
        let [slope, ridge, ridge_slope, ridge_curvature] =
            vectors::sum_2d(features, width, |j, at| {
                let (l2, weight, along) =
                    (objective.penalty.of(j).l2, point.weights[at], direction[at]);
                [
                    gradient[at] * along,
                    l2 * weight * weight / 2.0,
                    l2 * weight * along,
                    l2 * along * along,
                ]
            });
        let curvature = if objective.loss().link() == Link::Softmax {
            objective.hessian_product(&point.rows, change, &mut trial.scores)
        } else {
            objective.working_hessians(point.objective, &point.rows, &mut trial.hessians);
            vectors::sum(change.len(), |at| [trial.hessians[at] * change[at] * change[at]])[0]
        };
        let mut step = -slope / (curvature + ridge_curvature);
        for _ in 0..if step > 0.0 { MAX_HALVINGS } else { 0 } {
            let scores = &point.rows.scores;
            vectors::update(&mut trial.scores, |at, _| scores[at] + step * change[at]);
            let penalty = ridge + step * (ridge_slope + step * ridge_curvature / 2.0);
            let value = objective.evaluator.measure(trial).await + penalty;
            if no_higher(value, point.objective) {
                vectors::update(&mut point.weights, |at, old| old + step * direction[at]);
                swap(&mut point.rows, trial);
                (point.objective, point.has_gradient) = (value, false);
                return true;
            }
            step /= 2.0;
        }
        false
    }
}
