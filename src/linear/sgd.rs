//! `sgd` and `adagrad`: stochastic gradient descent, with one step for all or one for each weight.
//!
//! The step is held through a pass, whose mean iterate is the result. When those stop getting
//! better, the step is halved.

use std::mem::swap;
use std::ops::Range;

use super::blocks::{self, Pace};
use super::fit::Fit;
use super::kernels::{centre, sum};
use super::objective::{Known, Move, Objective, Point};
use super::visits::{BATCH, Visits, typical_curvature};
use crate::error::Result;

/// The run ends after this many halvings.
const MOST_HALVINGS: u32 = 24;
/// Or when this many steps running each gain less than `IDLE_GAIN` of the fall so far.
const MOST_IDLE_STEPS: u32 = 3;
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
    /// Takes a pass's objective, and the fall from the constant model's so far.
    fn halves(&mut self, value: f64, fall: f64) -> bool {
        self.passes += 1;
        let is_better = value < self.best - self.tolerance * fall;
        self.best = self.best.min(value);
        self.since_best = if is_better { 0 } else { self.since_best + 1 };
        // A run that has been short so far is not creeping along a valley.
        if self.since_best < (self.passes / 10).clamp(1, self.most_patience) {
            return false;
        }
        let is_idle = (self.earlier_best - self.best).abs() <= IDLE_GAIN * fall;
        self.idle_steps = if is_idle { self.idle_steps + 1 } else { 0 };
        self.earlier_best = std::mem::replace(&mut self.best, f64::INFINITY);
        (self.since_best, self.halvings) = (0, self.halvings + 1);
        true
    }

    fn is_over(&self) -> bool {
        self.halvings >= MOST_HALVINGS || self.idle_steps >= MOST_IDLE_STEPS
    }
}

pub struct Sgd {
    pub(super) visits: Visits,
    pub(super) step: f64,
    /// Whether the step is the user's.
    given: bool,
    /// For `adagrad`, each weight's summed squared gradients.
    squares: Option<Vec<f64>>,
    pub(super) weights: Vec<f64>,
    /// Each change of a weight in this pass, times the visits before it. The mean iterate follows
    /// from that without touching a weight that has not moved.
    pub(super) mean: Vec<f64>,
    trial: Fit,
    schedule: Schedule,
}

impl Sgd {
    pub fn new(
        objective: &Objective<'_>,
        point: &Point,
        visits: Visits,
        adaptive: bool,
        (rate, tolerance): (Option<f64>, f64),
    ) -> Result<Self> {
        let mut weights = objective.zeros()?;
        weights.copy_from_slice(&point.weights);
        let derived =
            if adaptive { base_step(objective, point, &visits) } else { visits.safe_step };
        Ok(Self {
            step: rate.unwrap_or(derived),
            given: rate.is_some(),
            visits,
            squares: adaptive.then(|| objective.zeros()).transpose()?,
            weights,
            mean: objective.zeros()?,
            trial: Fit::new(objective.design().rows(), objective.width())?,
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
    pub async fn step(&mut self, objective: &Objective<'_>, point: &mut Point) -> Result<Move> {
        self.visits.shuffle().await;
        self.pass(objective).await?;
        if objective.sums_to_zero() {
            for weights in [&mut self.weights, &mut self.mean] {
                blocks::lines(weights, objective.width(), |_, line| centre(line)).await;
            }
        }
        let value = objective.evaluate(&self.mean, &mut self.trial).await;
        if value < point.objective {
            swap(&mut point.weights, &mut self.mean);
            swap(&mut point.fit, &mut self.trial);
            (point.objective, point.known) = (value, Known::Fit);
        } else if objective.has_blown_up(value, point.objective) {
            if self.given {
                return Ok(Move::Diverged);
            }
            self.weights.copy_from_slice(&point.weights);
            self.squares.iter_mut().for_each(|squares| squares.fill(0.0));
            self.step /= 2.0;
            return Ok(Move::Made);
        }
        if self.schedule.halves(value, (objective.constant - point.objective).abs()) {
            self.step /= 2.0;
        }
        Ok(if self.schedule.is_over() { Move::Stuck } else { Move::Made })
    }

    /// Steps through the visits, and leaves their mean iterate in `mean`.
    pub(super) async fn pass(&mut self, objective: &Objective<'_>) -> Result<()> {
        let (mut fit, mut pace) = (Fit::new(1, objective.width())?, Pace::default());
        let length = self.visits.order.len();
        self.mean.fill(0.0);
        for batch in blocks::ranges(0..length, BATCH) {
            pace.spend(self.visit(objective, batch, &mut fit)).await;
        }
        blocks::update(&mut self.mean, |at, lag| self.weights[at] - lag / length as f64).await;
        objective.count(2 * objective.product_work());
        Ok(())
    }

    /// Takes the steps of some visits, and returns the work done. `fit` is room for one row.
    fn visit(&mut self, objective: &Objective<'_>, times: Range<usize>, fit: &mut Fit) -> usize {
        let (evaluator, visits, step) = (&objective.evaluator, &self.visits, self.step);
        let (weights, mean) = (&mut self.weights[..], &mut self.mean[..]);
        let (metric, rarity) = (&visits.metric[..], &visits.rarity[..]);
        let mut squares = self.squares.as_deref_mut();
        evaluator.fetch(&visits.order[times.clone()]);
        let mut work = 0;
        for time in times {
            let (row, time) = (visits.order[time] as usize, time as f64);
            evaluator.fit_row(row, weights, fit);
            fit.first.iter_mut().for_each(|first| *first *= visits.weights[row]);
            let entries = evaluator.design.row(row);
            entries.for_each_weight(
                weights.len(),
                &fit.first,
                #[inline(always)]
                |column, at, slope| {
                    let mut rate = step * metric[column];
                    if let Some(squares) = &mut squares {
                        squares[at] += metric[column] * slope * slope;
                        rate = if squares[at] > 0.0 { rate / squares[at].sqrt() } else { 0.0 };
                    }
                    let term = objective.penalty.of(column);
                    let moved = term.proximal(weights[at] - rate * slope, rate * rarity[column]);
                    mean[at] += (moved - weights[at]) * time;
                    weights[at] = moved;
                },
            );
            work += (4 * entries.len() + 16) * fit.first.len();
        }
        work
    }
}

/// `adagrad`'s first step: a typical Newton step in the score, over a typical row's length.
fn base_step(objective: &Objective<'_>, point: &Point, visits: &Visits) -> f64 {
    let (width, columns) = (objective.width(), &objective.units.columns);
    let rows = point.fit.first.chunks(width).zip(&objective.evaluator.shares);
    let squares: f64 = (rows.filter(|(_, share)| **share > 0.0))
        .map(|(first, share)| first.iter().map(|slope| slope / share * slope).sum::<f64>())
        .sum();
    let second = sum(&point.fit.second);
    let curvature = if second > 0.0 { second } else { typical_curvature(objective, point) };
    let length: f64 = (columns.iter().map(|column| column.square).chain([1.0]))
        .zip(&visits.metric)
        .map(|(square, metric)| square * metric)
        .sum();
    let step = squares.sqrt() / (curvature * length.sqrt());
    if step.is_normal() { step } else { 1.0 }
}
