//! `svrg`: stochastic variance-reduced gradient. A stage takes a snapshot u and its full gradient
//! m, and then for each row i
//!
//! ```text
//! w = prox(w - step ((g_i(w) - g_i(u)) x_i + m))
//! ```
//!
//! Xiao and Zhang 2014, "A proximal stochastic gradient method with progressive variance
//! reduction". A step costs only the row's non-zeros, as in Pedregosa, Leblond and Lacoste-Julien
//! 2017, "Breaking the nonsmooth barrier".

use std::mem::swap;
use std::ops::Range;

use super::sampler::{BATCH, Sampler};
use super::step::{Outcome, Pace};
use crate::error::Result;
use crate::linear::centring::centre_all_classes;
use crate::linear::evaluator::Evaluation;
use crate::linear::objective::{Iterate, Objective, no_higher};
use crate::linear::penalty::soft_threshold;
use crate::linear::vectors;
use crate::num::{memory, parallel};

/// What a step does to one weight, with all that is fixed for the stage worked out: its size, the
/// step along the snapshot's full gradient, the L1 penalty's threshold and the L2 penalty's decay.
type Rule = [f64; 4];

pub struct Svrg {
    pub sampler: Sampler,
    pub step: f64,

    is_step_given: bool,
    stage_size: u32,
    stages: u32,
    rules: Vec<Rule>,
    weights: Vec<f64>,
    trial: Evaluation,
}

impl Svrg {
    pub fn new(
        objective: &Objective<'_>,
        sampler: Sampler,
        rate: Option<f64>,
        stage_size: u32,
    ) -> Result<Self> {
        Ok(Self {
            step: rate.unwrap_or(sampler.safe_step),
            is_step_given: rate.is_some(),
            sampler,
            stage_size,
            stages: 0,
            rules: memory::filled(Rule::default(), objective.features(), objective.width())?,
            weights: objective.zeros()?,
            trial: Evaluation::new(objective.design().rows(), objective.width())?,
        })
    }

    pub fn acceleration_delay(&self) -> Option<u32> {
        (!self.is_step_given).then_some(4)
    }

    /// Runs one stage, whose snapshot is the point.
    pub async fn step(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Iterate,
    ) -> Result<Outcome> {
        objective.differentiate(point).await?;
        // Where most rows are fitted with confidence, the loss's bound would keep steps far too short.
        let adapts = !self.is_step_given && !objective.is_quadratic();
        if adapts && self.stages >= 4 && self.stages.is_power_of_two() {
            self.sampler.renew(objective, point).await?;
            self.step = self.sampler.safe_step;
        }
        self.stages += 1;
        self.weights.copy_from_slice(&point.weights);
        let (width, mut pace) = (objective.width(), Pace::default());
        vectors::for_each_row(self.rules.as_flattened_mut(), 4 * width, |column, rules| {
            let (step, term) =
                (self.step * self.sampler.step_scales[column], objective.penalty.of(column));
            let spread = step * self.sampler.inverse_frequency[column];
            let (threshold, decay) = (spread * term.l1, 1.0 / (1.0 + spread * term.l2));
            for (rule, slope) in
                rules.as_chunks_mut().0.iter_mut().zip(&point.gradient[column * width..])
            {
                *rule = [step, spread * slope, threshold, decay];
            }
        });
        for _ in 0..self.stage_size {
            self.sampler.shuffle();
            let (mut scratch, length) = (Evaluation::new(1, width)?, self.sampler.order.len());
            for batch in parallel::ranges(0..length, BATCH) {
                pace.spend(self.visit(objective, &point.rows, batch, &mut scratch)).await;
            }
            objective.count(2 * objective.product_work());
        }
        if objective.sums_to_zero() {
            centre_all_classes(&mut self.weights, width);
        }

        let value = objective.evaluate(&self.weights, &mut self.trial).await;
        if no_higher(value, point.objective) {
            swap(&mut point.weights, &mut self.weights);
            swap(&mut point.rows, &mut self.trial);
            (point.objective, point.has_gradient) = (value, false);
            self.step = if self.is_step_given {
                self.step
            } else {
                (1.1 * self.step).min(self.sampler.safe_step)
            };
        } else if self.is_step_given && objective.has_blown_up(value, point.objective) {
            return Ok(Outcome::Diverged);
        } else {
            self.step /= 2.0;
        }
        Ok(Outcome::Moved)
    }

    /// Takes the steps of some visits, and returns the work done. `scratch` is room for one row.
    fn visit(
        &mut self,
        objective: &Objective<'_>,
        snapshot: &Evaluation,
        times: Range<usize>,
        scratch: &mut Evaluation,
    ) -> usize {
        let (evaluator, width) = (&objective.evaluator, objective.width());
        let (rows, rules, weights) =
            (&self.sampler.order[times], &self.rules[..], &mut self.weights[..]);
        evaluator.fetch(rows);
        let mut work = 0;
        for row in rows.iter().map(|&row| row as usize) {
            evaluator.evaluate_row(row, weights, scratch);
            for (now, then) in scratch.gradients.iter_mut().zip(&snapshot.gradients[row * width..])
            {
                *now = self.sampler.weights[row] * (*now - then / evaluator.shares[row]);
            }
            let entries = evaluator.design.row(row);
            entries.for_each_weight(
                weights.len(),
                &scratch.gradients,
                #[inline(always)]
                |_, at, slope| {
                    let [step, drift, threshold, decay] = rules[at];
                    weights[at] =
                        soft_threshold(weights[at] - (step * slope + drift), threshold) * decay;
                },
            );
            objective.penalty.hold_signs(weights);
            work += (2 * entries.len() + 16) * width;
        }
        work
    }
}
