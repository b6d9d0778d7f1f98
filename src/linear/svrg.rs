//! `svrg`: stochastic variance-reduced gradient, with proximal steps that cost a row's non-zeros.

use std::mem::swap;
use std::ops::Range;

use super::blocks::{self, Pace};
use super::fit::Fit;
use super::kernels::centre;
use super::objective::{Known, Move, Objective, Point, no_higher};
use super::penalty::shrink;
use super::visits::{BATCH, Visits};
use crate::error::Result;
use crate::loss::BuiltinLoss;
use crate::num::memory;

/// What a step does to one weight, with all that is fixed for the stage worked out: its size, the
/// step along the snapshot's full gradient, the L1 penalty's threshold and the L2 penalty's decay.
type Rule = [f64; 4];

pub struct Svrg {
    pub(super) visits: Visits,
    pub(super) step: f64,
    /// Whether the step is the user's.
    given: bool,
    stage_size: u32,
    stages: u32,
    rules: Vec<Rule>,
    weights: Vec<f64>,
    trial: Fit,
}

impl Svrg {
    pub fn new(
        objective: &Objective<'_>,
        visits: Visits,
        rate: Option<f64>,
        stage_size: u32,
    ) -> Result<Self> {
        Ok(Self {
            step: rate.unwrap_or(visits.safe_step),
            given: rate.is_some(),
            visits,
            stage_size,
            stages: 0,
            rules: memory::filled(Rule::default(), objective.lines(), objective.width())?,
            weights: objective.zeros()?,
            trial: Fit::new(objective.design().rows(), objective.width())?,
        })
    }

    /// Runs one stage, whose snapshot is the point.
    pub async fn step(&mut self, objective: &Objective<'_>, point: &mut Point) -> Result<Move> {
        objective.differentiate(point).await?;
        // Where most rows are fitted with confidence, the loss's bound would keep steps far too short.
        let adapts = !self.given && objective.loss() != BuiltinLoss::Squared;
        if adapts && self.stages >= 4 && self.stages.is_power_of_two() {
            self.visits.renew(objective, point).await?;
            self.step = self.visits.safe_step;
        }
        self.stages += 1;
        self.weights.copy_from_slice(&point.weights);
        let (width, mut pace) = (objective.width(), Pace::default());
        blocks::lines(self.rules.as_flattened_mut(), 4 * width, |column, rules| {
            let (step, term) =
                (self.step * self.visits.metric[column], objective.penalty.of(column));
            let spread = step * self.visits.rarity[column];
            let (threshold, decay) = (spread * term.l1, 1.0 / (1.0 + spread * term.l2));
            for (rule, slope) in
                rules.as_chunks_mut().0.iter_mut().zip(&point.gradient[column * width..])
            {
                *rule = [step, spread * slope, threshold, decay];
            }
        })
        .await;
        for _ in 0..self.stage_size {
            self.visits.shuffle().await;
            let (mut fit, length) = (Fit::new(1, width)?, self.visits.order.len());
            for batch in blocks::ranges(0..length, BATCH) {
                pace.spend(self.visit(objective, &point.fit, batch, &mut fit)).await;
            }
            objective.count(2 * objective.product_work());
        }
        if objective.sums_to_zero() {
            blocks::lines(&mut self.weights, width, |_, line| centre(line)).await;
        }

        let value = objective.evaluate(&self.weights, &mut self.trial).await;
        if no_higher(value, point.objective) {
            swap(&mut point.weights, &mut self.weights);
            swap(&mut point.fit, &mut self.trial);
            (point.objective, point.known) = (value, Known::Fit);
            self.step =
                if self.given { self.step } else { (1.1 * self.step).min(self.visits.safe_step) };
        } else if self.given && objective.has_blown_up(value, point.objective) {
            return Ok(Move::Diverged);
        } else {
            self.step /= 2.0;
        }
        Ok(Move::Made)
    }

    /// Takes the steps of some visits, and returns the work done. `fit` is room for one row.
    fn visit(
        &mut self,
        objective: &Objective<'_>,
        snapshot: &Fit,
        times: Range<usize>,
        fit: &mut Fit,
    ) -> usize {
        let (evaluator, width) = (&objective.evaluator, objective.width());
        let (rows, rules, weights) =
            (&self.visits.order[times], &self.rules[..], &mut self.weights[..]);
        evaluator.fetch(rows);
        let mut work = 0;
        for row in rows.iter().map(|&row| row as usize) {
            evaluator.fit_row(row, weights, fit);
            for (now, then) in fit.first.iter_mut().zip(&snapshot.first[row * width..]) {
                *now = self.visits.weights[row] * (*now - then / evaluator.shares[row]);
            }
            let entries = evaluator.design.row(row);
            entries.for_each_weight(
                weights.len(),
                &fit.first,
                #[inline(always)]
                |_, at, slope| {
                    let [step, drift, threshold, decay] = rules[at];
                    weights[at] = shrink(weights[at] - (step * slope + drift), threshold) * decay;
                },
            );
            work += (2 * entries.len() + 16) * width;
        }
        work
    }
}
