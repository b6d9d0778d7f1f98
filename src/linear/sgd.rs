//! `sgd` and `adagrad`: stochastic gradient descent, with one step for all or one for each weight.
//!
//! The step is held through a pass, whose mean iterate is the result. When that is no better than
//! the last, the step is halved.

use std::mem::swap;

use super::blocks::{self, Pace};
use super::fit::Fit;
use super::kernels::centre;
use super::objective::{Known, Move, Objective, Point};
use super::visits::{Visits, typical_curvature};
use crate::error::Result;

/// The run ends after this many halvings.
const MOST_HALVINGS: u32 = 16;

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
    /// The objective of the last pass's mean iterate.
    last: f64,
    halvings: u32,
    tolerance: f64,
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
            last: point.objective,
            halvings: 0,
            tolerance,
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
        let fell = value < self.last - self.tolerance * self.last.abs();
        self.last = value;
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
            (self.last, self.step) = (point.objective, self.step / 2.0);
            return Ok(Move::Made);
        }
        if !fell {
            self.step /= 2.0;
            self.halvings += 1;
        }
        Ok(if self.halvings < MOST_HALVINGS { Move::Made } else { Move::Stuck })
    }

    /// Steps through the visits, and leaves their mean iterate in `mean`.
    pub(super) async fn pass(&mut self, objective: &Objective<'_>) -> Result<()> {
        let (evaluator, width) = (&objective.evaluator, objective.width());
        let Self { visits, weights, mean, squares, step, .. } = self;
        let (mut fit, mut pace) = (Fit::new(1, width)?, Pace::default());
        mean.fill(0.0);
        for (time, &row) in visits.order.iter().enumerate() {
            let row = row as usize;
            evaluator.fit_row(row, weights, &mut fit);
            let mut update = |column: usize, value: f64| {
                let (term, metric) = (objective.penalty.of(column), visits.metric[column]);
                for (at, first) in (column * width..).zip(&fit.first) {
                    let slope = visits.weights[row] * first * value;
                    let mut rate = *step * metric;
                    if let Some(squares) = squares {
                        squares[at] += metric * slope * slope;
                        rate = if squares[at] > 0.0 { rate / squares[at].sqrt() } else { 0.0 };
                    }
                    let moved =
                        term.proximal(weights[at] - rate * slope, rate * visits.rarity[column]);
                    mean[at] += (moved - weights[at]) * time as f64;
                    weights[at] = moved;
                }
            };
            let entries = evaluator.design.row(row);
            entries.for_each(&mut update);
            update(evaluator.design.columns(), 1.0);
            pace.spend((4 * entries.len() + 16) * width).await;
        }
        let length = visits.order.len() as f64;
        blocks::update(mean, 1, |_, at, lag| weights[at] - lag / length).await;
        objective.count(2 * objective.product_work());
        Ok(())
    }
}

/// `adagrad`'s first step: a typical Newton step in the score, over a typical row's length.
fn base_step(objective: &Objective<'_>, point: &Point, visits: &Visits) -> f64 {
    let (width, columns) = (objective.width(), &objective.units.columns);
    let rows = point.fit.first.chunks(width).zip(&objective.evaluator.shares);
    let squares: f64 = (rows.filter(|(_, share)| **share > 0.0))
        .map(|(first, share)| first.iter().map(|slope| slope / share * slope).sum::<f64>())
        .sum();
    let second: f64 = point.fit.second.iter().sum();
    let curvature = if second > 0.0 { second } else { typical_curvature(objective, point) };
    let length: f64 = (columns.iter().map(|column| column.square).chain([1.0]))
        .zip(&visits.metric)
        .map(|(square, metric)| square * metric)
        .sum();
    let step = squares.sqrt() / (curvature * length.sqrt());
    if step.is_normal() { step } else { 1.0 }
}
