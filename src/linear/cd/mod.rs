//! `cd`: coordinate descent inside a proximal Newton method.
//!
//! An iteration takes each score in turn: it builds a quadratic model of the loss, sweeps over the
//! model's coordinates, and searches the line to the result.

mod anderson;
mod classes;
mod columns;
mod gram;
mod greedy;
mod minorant;
mod panels;
mod plan;
mod quadratic;
mod selector;
mod working_set;

use std::mem::swap;

use anderson::{Anderson, ITERATES};
use classes::OneClass;
use columns::{Columns, RowState, Transposed};
use gram::Gram;
use minorant::Minorant;
use panels::Precision;
use plan::{Ground, Plan, SINGLE_SWEEPS};
use quadratic::{Basis, Quadratic};
use selector::Sweeper;
use working_set::WorkingSet;

use super::blocks;
use super::fit::Fit;
use super::objective::{Known, MOST_HALVINGS, Move, Objective, Point, no_higher};
use crate::error::Result;
use crate::loss::BuiltinLoss;
use crate::num::memory;
use crate::num::vector::add_scaled;
use crate::options::{Selector, TrainOptions};

pub struct CoordinateDescent {
    pub(super) sweeper: Sweeper,
    plan: Plan,
    /// Built when first needed.
    transposed: Option<Transposed>,
    states: Vec<RowState>,
    /// One for each score, once they pay.
    grams: Vec<Gram>,
    /// Of the squared loss, from its rounded matrix.
    minorant: Option<Minorant>,
    /// Whether this iteration takes its gradient from a sample, too.
    guesses: bool,
    /// One score's slopes, and the intercept's.
    slopes: Vec<f64>,
    working_set: WorkingSet,
    /// Of the iterations, and of the sweeps on a Gram matrix.
    outer: Anderson,
    inner: Anderson,
    /// One score's weights and intercept, before and after the sweep.
    before: Vec<f64>,
    after: Vec<f64>,
    /// The rows' working curvature, and then the change in their scores.
    change: Vec<f64>,
    trial: Fit,
    /// The objective when it was last summed over the rows.
    measured: f64,
}

/// One score's loss, with the other scores fixed.
struct Part<'a> {
    score: usize,
    loss: BuiltinLoss,
    labels: &'a [f64],
    fit: &'a mut Fit,
    /// The mean loss at `fit`.
    value: f64,
}

impl CoordinateDescent {
    pub fn new(objective: &Objective<'_>, options: &TrainOptions) -> Result<Self> {
        let (design, lines) = (objective.design(), objective.lines());
        let sweeper = Sweeper::new(options);
        Ok(Self {
            plan: Plan::new(objective, sweeper.selector == Selector::Greedy),
            sweeper,
            transposed: None,
            states: Vec::new(),
            grams: Vec::new(),
            minorant: None,
            guesses: false,
            slopes: memory::filled(0.0, lines, 1)?,
            working_set: WorkingSet::new(objective)?,
            outer: Anderson::default(),
            inner: Anderson::default(),
            before: memory::filled(0.0, lines, 1)?,
            after: memory::filled(0.0, lines, 1)?,
            change: memory::filled(0.0, design.rows(), 1)?,
            trial: Fit::new(design.rows(), 1)?,
            measured: f64::INFINITY,
        })
    }

    pub async fn step(&mut self, objective: &Objective<'_>, point: &mut Point) -> Result<Move> {
        self.plan.begin(objective);
        if self.plan.renewal.is_some() {
            (self.transposed, self.states, self.grams) = (None, Vec::new(), Vec::new());
        }
        let is_exact = self.plan.ground == Ground::Exact;
        let made = if is_exact {
            self.step_on_gram(objective, point).await?
        } else {
            self.step_by_scores(objective, point).await?
        };
        if !made {
            return Ok(Move::Diverged);
        }
        self.plan.iterations += 1;
        if !is_exact
            && self.extrapolates()
            && let Some(weights) = self.outer.record(&point.weights).await?
        {
            let mut fit = Fit::new(objective.design().rows(), objective.width())?;
            let value = objective.evaluate(&weights, &mut fit).await;
            if value < point.objective {
                (point.weights, point.fit, point.objective) = (weights, fit, value);
            }
        }
        Ok(Move::Made)
    }

    /// After how many iterations momentum is to speed the sweeps up, if at all.
    pub fn inertia_delay(&self) -> Option<u32> {
        let is_plain = self.sweeper.top_k.is_none() && self.sweeper.damping <= 1.0;
        (is_plain && !self.extrapolates()).then_some(SINGLE_SWEEPS + 2)
    }

    /// Whether the next iteration works out the full gradient in any case.
    pub fn needs_gradient(&self, objective: &Objective<'_>) -> bool {
        objective.width() == 1 && self.plan.ground == Ground::Gram
    }

    /// A bound of its own on the distance to the minimum, for a point whose gradient is known.
    pub fn bound(&self, objective: &Objective<'_>, point: &Point) -> f64 {
        self.minorant.as_ref().map_or(f64::INFINITY, |minorant| minorant.bound(objective, point))
    }

    fn extrapolates(&self) -> bool {
        self.sweeper.selector == Selector::Cyclic
    }

    /// For the squared loss the model is exact, so an iteration needs no row at all.
    async fn step_on_gram(&mut self, objective: &Objective<'_>, point: &mut Point) -> Result<bool> {
        if point.known > Known::Objective {
            objective.differentiate(point).await?;
            self.slopes.copy_from_slice(&point.gradient);
            self.measured = point.objective;
        }
        if self.grams.is_empty() {
            let Fit { first, second, .. } = &point.fit;
            self.grams.push(Gram::new(objective, first, second, Precision::Double).await?);
        }
        self.after.copy_from_slice(&point.weights);
        let fall = self.sweep_gram(objective, 0).await?;
        if self.sweeper.damping > 1.0 && !no_higher(point.objective - fall, point.objective) {
            return Ok(false);
        }
        point.weights.copy_from_slice(&self.after);
        (point.objective, point.known) = (point.objective - fall, Known::Objective);
        // Taking falls off the objective loses the digits that they cancel.
        if point.objective < 1e-4 * self.measured {
            objective.refit(point).await;
        }
        Ok(true)
    }

    async fn step_by_scores(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Point,
    ) -> Result<bool> {
        // Far from the minimum, a sample's own minimum is about as good as a Newton step on it.
        let is_fresh = objective.width() == 1 && point.objective == objective.constant;
        self.guesses = is_fresh && self.plan.starts_on_sample();
        if self.needs_gradient(objective) && !self.guesses {
            objective.differentiate(point).await?;
            self.slopes.copy_from_slice(&point.gradient);
        } else if self.plan.ground == Ground::Rows {
            if self.sweeper.top_k.is_some() && objective.penalty.l1 > 0.0 {
                objective.differentiate(point).await?;
            }
            self.working_set.review(objective, point, self.plan.iterations).await?;
        }
        let (loss, labels) = (objective.loss(), &*objective.evaluator.labels);
        let mut made = true;
        let value = if objective.width() == 1 {
            let value = point.objective - objective.penalty.value(&point.weights).await;
            let mut part = Part { score: 0, loss, labels, fit: &mut point.fit, value };
            made = self.improve(objective, &mut part, &mut point.weights).await?;
            part.value
        } else {
            let mut one = OneClass::new(labels.len())?;
            for score in 0..objective.width() {
                let value = one.enter(objective, &mut point.fit, score).await;
                let (loss, labels) = (BuiltinLoss::Logistic, &one.labels[..]);
                let mut part = Part { score, loss, labels, fit: &mut one.fit, value };
                made &= self.improve(objective, &mut part, &mut point.weights).await?;
                one.leave(&mut point.fit, score).await;
            }
            classes::level(objective, point).await;
            objective.evaluator.measure(&mut point.fit).await
        };
        point.objective = value + objective.penalty.value(&point.weights).await;
        point.known = Known::Fit;
        Ok(made)
    }

    /// Sweeps over one score's weights and searches the line. False if the damping overshoots.
    async fn improve(
        &mut self,
        objective: &Objective<'_>,
        part: &mut Part<'_>,
        weights: &mut [f64],
    ) -> Result<bool> {
        let (design, width, score) = (objective.design(), objective.width(), part.score);
        blocks::update(&mut self.before, |column, _| weights[column * width + score]).await;
        self.after.copy_from_slice(&self.before);
        objective.working_curvature(part.value, part.fit, &mut self.change).await;
        let mut promised = 0.0;
        if self.plan.ground != Ground::Rows {
            if let Some(precision) = self.plan.renewal {
                self.renew(objective, &part.fit.first, precision).await?;
            }
            if !self.needs_gradient(objective) {
                design.transposed(&part.fit.first, &mut self.slopes).await?;
                objective.count(design.entries() as u64);
            }
            self.inner = Anderson::default();
            promised = self.sweep_gram(objective, score).await?;
            let Self { slopes: direction, before, after, .. } = self;
            blocks::update(direction, |at, _| after[at] - before[at]).await;
            design.multiply(direction, &mut self.change).await;
            objective.count(design.entries() as u64);
        } else {
            self.sweep_rows(objective, part).await?;
        }

        let Self { before, after, change, trial, .. } = self;
        let start = part.value + objective.penalty.value(before).await;
        let mut length = 1.0;
        for _ in 0..MOST_HALVINGS {
            let scores = &part.fit.scores;
            blocks::update(&mut trial.scores, |row, _| scores[row] + length * change[row]).await;
            let value = trial.measure(&part.loss, part.labels, &objective.evaluator.shares).await;
            let end = value + objective.penalty.value(after).await;
            // A fall that rounding could explain says nothing of the model.
            if promised > 1e-12 * start.abs() && !self.guesses {
                self.plan.review(std::mem::take(&mut promised), start - end);
            }
            if no_higher(end, start) {
                blocks::lines(weights, width, |column, line| line[score] = after[column]).await;
                swap(part.fit, trial);
                part.value = value;
                break;
            }
            if self.guesses {
                break;
            }
            if self.sweeper.damping >= 2.0 {
                return Ok(false);
            }
            length /= 2.0;
            blocks::update(after, |at, after| before[at] + (after - before[at]) / 2.0).await;
        }
        Ok(true)
    }

    /// Works out the next score's Gram matrix, for the curvature in `change`.
    async fn renew(
        &mut self,
        objective: &Objective<'_>,
        first: &[f64],
        precision: Precision,
    ) -> Result<()> {
        let (design, gram) =
            (objective.design(), Gram::new(objective, first, &self.change, precision).await?);
        if self.guesses {
            self.slopes.copy_from_slice(&gram.slopes);
        }
        // Factoring the matrix is to cost less than an iteration.
        if objective.loss() == BuiltinLoss::Squared && design.columns().pow(2) <= 2 * design.rows()
        {
            self.minorant = Minorant::new(objective, &gram).await?;
        }
        self.grams.push(gram);
        Ok(())
    }

    /// Moves `after`, and turns `change` from the rows' curvature into the change in their scores.
    async fn sweep_rows(&mut self, objective: &Objective<'_>, part: &Part<'_>) -> Result<()> {
        let (design, width, first) = (objective.design(), objective.width(), &part.fit.first);
        let Self { transposed, states, change, after, working_set, .. } = self;
        let sparse = match transposed {
            Some(sparse) => sparse,
            none => {
                *states = memory::filled(RowState::ZERO, design.rows(), 1)?;
                none.insert(Transposed::new(&design.sparse).await?)
            }
        };
        let columns = Columns { dense: &design.dense, sparse };
        let pairs = bytemuck::cast_slice_mut(states);
        blocks::lines(pairs, 2, |row, state| [state[0], state[1]] = [first[row], change[row]])
            .await;
        let [slope, total, ..] = blocks::total(first.len(), |row| [first[row], change[row]]).await;
        let inverse_total = if design.intercept && total > 0.0 { 1.0 / total } else { 0.0 };
        let active = working_set.active(columns, (part.score, width), after);

        let (weights, intercept) = after.split_at_mut(design.columns());
        let basis = Basis::Rows { columns, states };
        let mut model = Quadratic::new(basis, &objective.penalty, weights, (slope, inverse_total));
        self.sweeper.sweep(self.sweeper.selector, design, &mut model, &active).await?;
        objective.count(model.read);
        let shift = model.shift;
        intercept[0] += shift;
        blocks::update(change, |row, second| {
            if second > 0.0 {
                (states[row].to_array()[0] - first[row]) / second + shift
            } else {
                0.0
            }
        })
        .await;
        Ok(())
    }

    /// Moves `after` and `slopes` on a score's Gram matrix, and returns the fall in the model.
    async fn sweep_gram(&mut self, objective: &Objective<'_>, score: usize) -> Result<f64> {
        let (design, extrapolates) = (objective.design(), self.extrapolates());
        let (gram, count) = (&self.grams[score], design.columns());
        let (weights, intercept) = self.after.split_at_mut(count);
        let (slopes, of_intercept) = self.slopes.split_at_mut(count);
        let total_slope = std::mem::take(&mut of_intercept[0]);
        add_scaled(slopes, -total_slope * gram.inverse_total, gram.sums());
        let basis = Basis::Gram { gram, slopes };
        let mut model =
            Quadratic::new(basis, &objective.penalty, weights, (total_slope, gram.inverse_total));

        let active: Vec<u32> = (0..count as u32).collect();
        let single = !self.plan.repeats() || self.sweeper.top_k.is_some();
        // About as much work as a few passes over the rows.
        let sweeps =
            if single { 1 } else { (design.entries() / (count * count) * 8).clamp(1, 2000) };
        for sweep in 0..sweeps {
            let before = model.fall;
            // One fixed order crawls where many columns share a factor, so such runs take turns.
            let shuffles =
                extrapolates && self.plan.is_large_and_dense && sweep / ITERATES % 2 == 1;
            let selector = if shuffles { Selector::Shuffle } else { self.sweeper.selector };
            self.sweeper.sweep(selector, design, &mut model, &active).await?;
            if extrapolates
                && !shuffles
                && let Some(goals) = self.inner.record(model.weights).await?
            {
                model.try_point(&goals).await;
            }
            if model.fall - before <= self.plan.negligible() * model.fall {
                break;
            }
        }
        intercept[0] += model.shift;
        Ok(model.fall)
    }
}
