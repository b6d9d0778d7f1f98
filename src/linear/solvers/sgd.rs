//! `sgd` and `adagrad`: stochastic gradient descent, w = prox(w - step g_i(w) x_i).
//!
//! `adagrad` divides each weight's step by the root of its summed squared gradients (Duchi, Hazan
//! and Singer 2011). The step is held through a pass, whose mean iterate is the result (Polyak and
//! Juditsky 1992). When those stop getting better, the step is halved.

use std::mem::swap;
use std::ops::Range;

use super::sampler::{BATCH, Sampler};
use super::step::{Outcome, Pace};
use crate::error::Result;
use crate::linear::centring::centre_all_classes;
use crate::linear::evaluator::Evaluation;
use crate::linear::matrix::kernels::sum;
use crate::linear::objective::{Iterate, Objective};
use crate::linear::vectors;
use crate::num::parallel;

/// The run ends after this many halvings.
const MAX_HALVINGS: u32 = 24;
/// Or when this many steps running each gain less than `IDLE_GAIN` of the decrease so far.
const MAX_IDLE_STEPS: u32 = 3;
const IDLE_GAIN: f64 = 1e-4;
/// Passes vary by chance, so a step is given up only after a run of them without a new best. The
/// run is longer where they are cheap: about this many entries, and between 1 and 30 passes.
const PATIENCE: u64 = 1 << 22;

/// Says when to halve the step, and when to end.
struct Schedule {
    tolerance: f64,
    most_patience: u32,
    passes: u32,
    /// The lowest objective with this step and with the one before, and the passes since the first.
    best: f64,
    earlier_best: f64,
    since_best: u32,
    halvings: u32,
    idle_steps: u32,
}

impl Schedule {
    /// Takes a pass's objective, and the decrease from the constant model's so far.
    fn halves(&mut self, value: f64, decrease: f64) -> bool {
        self.passes += 1;
        let is_better = value < self.best - self.tolerance * decrease;
        self.best = self.best.min(value);
        self.since_best = if is_better { 0 } else { self.since_best + 1 };
        // A run that has been short so far is not creeping along a valley.
        if self.since_best < (self.passes / 10).clamp(1, self.most_patience) {
            return false;
        }
        let is_idle = (self.earlier_best - self.best).abs() <= IDLE_GAIN * decrease;
        self.idle_steps = if is_idle { self.idle_steps + 1 } else { 0 };
        self.earlier_best = std::mem::replace(&mut self.best, f64::INFINITY);
        (self.since_best, self.halvings) = (0, self.halvings + 1);
        true
    }

    fn is_over(&self) -> bool {
        self.halvings >= MAX_HALVINGS || self.idle_steps >= MAX_IDLE_STEPS
    }
}

pub struct Sgd {
    pub sampler: Sampler,
    pub step: f64,

    is_step_given: bool,
    /// For `adagrad`, each weight's summed squared gradients.
    squares: Option<Vec<f64>>,
    pub weights: Vec<f64>,
    /// Each change of a weight in this pass, times the visits before it. The mean iterate follows
    /// from that without touching a weight that has not moved.
    pub mean: Vec<f64>,
    trial: Evaluation,
    schedule: Schedule,
}

impl Sgd {
    pub fn new(
        objective: &Objective<'_>,
        point: &Iterate,
        sampler: Sampler,
        adaptive: bool,
        rate: Option<f64>,
        tolerance: f64,
    ) -> Result<Self> {
        let mut weights = objective.zeros()?;
        weights.copy_from_slice(&point.weights);
        let derived =
            if adaptive { base_step(objective, point, &sampler) } else { sampler.safe_step };
        Ok(Self {
            step: rate.unwrap_or(derived),
            is_step_given: rate.is_some(),
            sampler,
            squares: adaptive.then(|| objective.zeros()).transpose()?,
            weights,
            mean: objective.zeros()?,
            trial: Evaluation::new(objective.design().rows(), objective.width())?,
            schedule: Schedule {
                tolerance,
                most_patience: (PATIENCE / objective.product_work()).clamp(1, 30) as u32,
                passes: 0,
                best: point.objective,
                earlier_best: f64::INFINITY,
                since_best: 0,
                halvings: 0,
                idle_steps: 0,
            },
        })
    }

    /// Runs one pass. The point moves only to a lower objective.
    pub async fn step(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Iterate,
    ) -> Result<Outcome> {
        self.sampler.shuffle();
        self.pass(objective).await?;
        if objective.sums_to_zero() {
            for weights in [&mut self.weights, &mut self.mean] {
                centre_all_classes(weights, objective.width());
            }
        }
        let value = objective.evaluate(&self.mean, &mut self.trial).await;
        if value < point.objective {
            swap(&mut point.weights, &mut self.mean);
            swap(&mut point.rows, &mut self.trial);
            (point.objective, point.has_gradient) = (value, false);
        } else if objective.has_blown_up(value, point.objective) {
            if self.is_step_given {
                return Ok(Outcome::Diverged);
            }
            self.weights.copy_from_slice(&point.weights);
            self.squares.iter_mut().for_each(|squares| squares.fill(0.0));
            self.step /= 2.0;
            return Ok(Outcome::Moved);
        }
        if self.schedule.halves(value, (objective.constant - point.objective).abs()) {
            self.step /= 2.0;
        }
        Ok(if self.schedule.is_over() { Outcome::Stuck } else { Outcome::Moved })
    }

    /// Steps through the visits, and leaves their mean iterate in `mean`.
    pub async fn pass(&mut self, objective: &Objective<'_>) -> Result<()> {
        let (mut scratch, mut pace) = (Evaluation::new(1, objective.width())?, Pace::default());
        let length = self.sampler.order.len();
        self.mean.fill(0.0);
        for batch in parallel::ranges(0..length, BATCH) {
            pace.spend(self.visit(objective, batch, &mut scratch)).await;
        }
        vectors::update(&mut self.mean, |at, lag| self.weights[at] - lag / length as f64);
        // Rounding can take the mean across zero.
        objective.penalty.hold_signs(&mut self.mean);
        objective.count(2 * objective.product_work());
        Ok(())
    }

    /// Takes the steps of some visits, and returns the work done. `scratch` is room for one row.
    fn visit(
        &mut self,
        objective: &Objective<'_>,
        times: Range<usize>,
        scratch: &mut Evaluation,
    ) -> usize {
        let (evaluator, sampler, step) = (&objective.evaluator, &self.sampler, self.step);
        let (weights, mean) = (&mut self.weights[..], &mut self.mean[..]);
        let (step_scales, inverse_frequency) =
            (&sampler.step_scales[..], &sampler.inverse_frequency[..]);
        let mut squares = self.squares.as_deref_mut();
        evaluator.fetch(&sampler.order[times.clone()]);
        let mut work = 0;
        for time in times {
            let (row, time) = (sampler.order[time] as usize, time as f64);
            evaluator.evaluate_row(row, weights, scratch);
            scratch.gradients.iter_mut().for_each(|gradient| *gradient *= sampler.weights[row]);
            let entries = evaluator.design.row(row);
            entries.for_each_weight(
                weights.len(),
                &scratch.gradients,
                #[inline(always)]
                |column, at, slope| {
                    let mut rate = step * step_scales[column];
                    if let Some(squares) = &mut squares {
                        squares[at] += step_scales[column] * slope * slope;
                        rate = if squares[at] > 0.0 { rate / squares[at].sqrt() } else { 0.0 };
                    }
                    let term = objective.penalty.of(column);
                    let moved =
                        term.proximal(weights[at] - rate * slope, rate * inverse_frequency[column]);
                    mean[at] += (moved - weights[at]) * time;
                    weights[at] = moved;
                },
            );
            work += (4 * entries.len() + 16) * scratch.gradients.len();
        }
        work
    }
}

/// `adagrad`'s first step: a typical Newton step in the score, over a typical row's length.
fn base_step(objective: &Objective<'_>, point: &Iterate, sampler: &Sampler) -> f64 {
    let (width, columns) = (objective.width(), &objective.scaling.columns);
    let rows = point.rows.gradients.chunks(width).zip(&objective.evaluator.shares);
    let squares: f64 = (rows.filter(|(_, share)| **share > 0.0))
        .map(|(gradient, share)| gradient.iter().map(|slope| slope / share * slope).sum::<f64>())
        .sum();
    let hessian = sum(&point.rows.hessians);
    let curvature =
        if hessian > 0.0 { hessian } else { objective.typical_curvature(point.objective) };
    let length: f64 = (columns.iter().map(|column| column.square).chain([1.0]))
        .zip(&sampler.step_scales)
        .map(|(square, step_scales)| square * step_scales)
        .sum();
    let step = squares.sqrt() / (curvature * length.sqrt());
    if step.is_normal() { step } else { 1.0 }
}
