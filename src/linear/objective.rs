//! The objective that every linear solver minimises, and an iterate on it:
//!
//! ```text
//! F(w, b) = Σ s_i loss(y_i, w·x_i + b + o_i) + l1 |w|₁ + (l2 / 2) |w|²
//! ```
//!
//! where s_i is a row's share of the weight, and o_i its offset.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering};

use super::default_penalty::l2_penalty;
use super::evaluator::{Evaluation, GradientEvaluator};
use super::matrix::{Design, Scaling, ScalingOptions, shares};
use super::penalty::{Penalty, signs};
use super::vectors;
use crate::error::{Error, ErrorCode, Result};
use crate::learner::Problem;
use crate::loss::{BuiltinLoss, Link, Loss, Smoothness};
use crate::model::Scorer;
use crate::num::memory;
use crate::num::vector::dot;
use crate::options::Algorithm;

/// The weighted mean loss plus the elastic net, in the design's units.
pub struct Objective<'a> {
    pub evaluator: GradientEvaluator<'a, BuiltinLoss>,
    pub penalty: Penalty,
    pub scaling: Scaling,
    /// What was taken off the labels, so that a large common part costs no precision.
    pub shift: f64,
    /// The objective of the best model without features.
    pub constant: f64,
    /// No model has a lower loss.
    pub lower_bound: f64,
    /// Entries read so far, times the scores that they were read for.
    work: AtomicU64,
}

/// Weights, with what is known about them.
#[derive(Clone, Debug)]
pub struct Iterate {
    pub weights: Vec<f64>,
    pub objective: f64,
    pub rows: Evaluation,
    /// Of the loss alone. It is up to date only where `has_gradient` says so.
    pub gradient: Vec<f64>,
    pub has_gradient: bool,
}

/// Whether a new objective is no higher than the old, rounding apart. False for NaN.
pub fn no_higher(new: f64, old: f64) -> bool {
    new <= old + 1e-14 * old.abs()
}

fn least_loss(loss: BuiltinLoss, labels: &[f64], shares: &[f64]) -> f64 {
    let least = |row: usize| match shares[row] {
        0.0 => [0.0],
        share => [share * loss.least_value(labels[row])],
    };
    vectors::sum(labels.len(), least)[0]
}

impl<'a> Objective<'a> {
    /// The objective of a problem, and the point to start from.
    pub async fn new(problem: &Problem<'a>) -> Result<(Self, Iterate)> {
        let (options, loss, targets) = (problem.options, problem.loss, problem.training.targets);
        let shares = shares(targets.weights.as_deref(), targets.rows())?;
        let layout = ScalingOptions {
            shares: &shares,
            intercept: options.intercept(),
            standardize: options.standardize.unwrap_or(false),
            init: problem.init.and_then(Scorer::linear),
        };
        let scaling = Scaling::new(problem.training.frame, layout).await?;
        let mut design = scaling.design(problem.training.frame, layout).await?;
        if matches!(options.algorithm(), Algorithm::Svrg | Algorithm::Sgd | Algorithm::Adagrad) {
            design.lay_out_rows().await?;
        }
        let (width, rows) = (loss.scores(), design.rows());

        let mut base =
            if design.intercept { targets.best_constant(&loss).await? } else { vec![0.0; width] };
        let (mut labels, mut shift) = (Cow::Borrowed(&targets.labels[..]), 0.0);
        if loss.properties().shift_invariant {
            (labels, shift) = (memory::filled(0.0, rows, 1)?.into(), std::mem::take(&mut base[0]));
            vectors::update(labels.to_mut(), |row, _| targets.labels[row] - shift);
        }
        let lower_bound = least_loss(loss, &labels, &shares);
        let mut factors = memory::filled(0.0, scaling.columns.len() + 1, 1)?;
        factors.iter_mut().zip(&scaling.columns).for_each(|(out, of)| *out = of.penalty_factor);
        let l2 = l2_penalty(problem).await?;

        let offsets = targets.offsets.as_deref();
        let evaluator = GradientEvaluator { design: design.into(), loss, labels, shares, offsets };
        let mut evaluation = Evaluation::new(rows, width)?;
        let start = |row: usize, at: usize, _| base[at - row * width] + targets.offset(row);
        vectors::update_2d(&mut evaluation.scores, width, start);
        let constant = evaluator.measure(&mut evaluation).await;
        if !constant.is_finite() {
            let message = "The labels or offsets are so large that the loss overflows. \
                           Divide them by a power of ten.";
            return Err(Error::new(ErrorCode::BadLabel, message));
        }
        let signs = signs(problem.training.frame, &scaling);
        let penalty = Penalty { l1: options.l1(), l2, factors, signs };
        let this =
            Self { evaluator, penalty, scaling, shift, constant, lower_bound, work: 0.into() };

        let (weights, gradient) = (this.zeros()?, this.zeros()?);
        let mut point = Iterate {
            weights,
            objective: constant,
            rows: evaluation,
            gradient,
            has_gradient: false,
        };
        let intercept = this.design().columns() * width;
        point.weights[intercept..].copy_from_slice(&base);
        if let Some(init) = problem.init {
            this.start_from(init, &mut point).await?;
        }
        Ok((this, point))
    }

    /// The same on the same design, where only these rows have weight. `start` is the constant model.
    pub async fn on_rows(&self, rows: &[u32], start: &Iterate) -> Result<(Self, Iterate)> {
        let mut own = memory::filled(0.0, self.design().rows(), 1)?;
        rows.iter().for_each(|&row| own[row as usize] = self.evaluator.shares[row as usize]);
        let shares = shares(Some(&own), own.len())?;
        let evaluator = GradientEvaluator { shares, ..self.evaluator.clone() };
        let mut rows = Evaluation::new(own.len(), self.width())?;
        rows.scores.copy_from_slice(&start.rows.scores);
        let constant = evaluator.measure(&mut rows).await;
        let this = Self {
            lower_bound: least_loss(self.loss(), &evaluator.labels, &evaluator.shares),
            penalty: self.penalty.clone(),
            scaling: self.scaling.clone(),
            shift: self.shift,
            work: 0.into(),
            evaluator,
            constant,
        };
        let (weights, gradient) = (memory::collect(start.weights.iter().copied())?, this.zeros()?);
        Ok((this, Iterate { weights, objective: constant, rows, gradient, has_gradient: false }))
    }

    async fn start_from(&self, init: &Scorer, point: &mut Iterate) -> Result<()> {
        let (width, columns) = (self.width(), &self.scaling.columns);
        self.scaling.import(init, &mut point.weights);
        point.weights[columns.len() * width] -= self.shift;
        // The penalty alone decides the weight of a column that these rows leave empty.
        vectors::update_2d(&mut point.weights, width, |column, _, weight| {
            let dropped = columns.get(column).map_or(!self.design().intercept, |column| {
                column.square == 0.0 && !self.penalty.is_none()
            });
            if dropped { 0.0 } else { weight }
        });
        self.reevaluate(point).await;
        if point.objective.is_finite() {
            return Ok(());
        }
        let message = "The loss of the `init` model overflows on these rows. Train without `init`.";
        Err(Error::new(ErrorCode::InvalidOption, message).settled_by("init"))
    }

    pub fn design(&self) -> &Design<'a> {
        &self.evaluator.design
    }

    pub fn loss(&self) -> BuiltinLoss {
        self.evaluator.loss
    }

    /// Whether the Hessian is the same everywhere.
    pub fn is_quadratic(&self) -> bool {
        self.loss().smoothness() == Smoothness::Quadratic
    }

    /// The scores in a row.
    pub fn width(&self) -> usize {
        self.loss().scores()
    }

    /// The columns and the intercept.
    pub fn features(&self) -> usize {
        self.design().columns() + 1
    }

    /// A vector over the features.
    pub fn zeros(&self) -> Result<Vec<f64>> {
        memory::filled(0.0, self.features(), self.width())
    }

    /// A vector over the rows.
    pub fn row_zeros(&self) -> Result<Vec<f64>> {
        memory::filled(0.0, self.design().rows(), self.width())
    }

    /// Whether adding one number to all of a column's weights changes only an L2 penalty, so that
    /// they sum to zero at the minimum.
    pub fn sums_to_zero(&self) -> bool {
        self.loss().link() == Link::Softmax && self.penalty.l1 == 0.0
    }

    /// Records that entries were read, each for one score.
    pub fn count(&self, entries: u64) {
        self.work.fetch_add(entries, Ordering::Relaxed);
    }

    /// The work of scoring every row once, or of summing one gradient.
    pub fn product_work(&self) -> u64 {
        self.design().entries().max(1) as u64 * self.width() as u64
    }

    /// Passes over the data so far. A pass scores every row and sums a gradient.
    pub fn passes(&self) -> f64 {
        self.work.load(Ordering::Relaxed) as f64 / (2 * self.product_work()) as f64
    }

    /// The change in the scores along a direction in the weights.
    pub async fn multiply(&self, direction: &[f64], out: &mut [f64]) {
        self.count(self.product_work());
        self.design().multiply(direction, out).await;
    }

    /// The gradient in the weights, from the one in the scores.
    pub async fn multiply_transposed(&self, gradients: &[f64], out: &mut [f64]) -> Result<()> {
        self.count(self.product_work());
        self.design().multiply_transposed(gradients, out).await
    }

    /// The objective at `weights`, whose rows it scores into `rows`.
    pub async fn evaluate(&self, weights: &[f64], rows: &mut Evaluation) -> f64 {
        self.count(self.product_work());
        self.evaluator.evaluate(weights, rows).await + self.penalty.value(weights)
    }

    /// Works out a point's rows and objective from its weights alone.
    pub async fn reevaluate(&self, point: &mut Iterate) {
        point.objective = self.evaluate(&point.weights, &mut point.rows).await;
        point.has_gradient = false;
    }

    /// Brings a point's gradient up to date.
    pub async fn differentiate(&self, point: &mut Iterate) -> Result<()> {
        if !point.has_gradient {
            self.multiply_transposed(&point.rows.gradients, &mut point.gradient).await?;
            point.has_gradient = true;
        }
        Ok(())
    }

    /// Writes the loss's Hessian in the scores times `change`, and returns the curvature along it.
    pub fn hessian_product(&self, rows: &Evaluation, change: &[f64], out: &mut [f64]) -> f64 {
        let (width, GradientEvaluator { labels, shares, .. }) = (self.width(), &self.evaluator);
        if self.loss().link() == Link::Softmax {
            // The Hessian is diag(p) - p p', and the gradient gives p.
            vectors::for_each_row(out, width, |row, out| {
                let change = &change[row * width..][..width];
                out.copy_from_slice(&rows.gradients[row * width..][..width]);
                out[labels[row] as usize] += shares[row];
                let mean = if shares[row] > 0.0 { dot(out, change) / shares[row] } else { 0.0 };
                out.iter_mut().zip(change).for_each(|(out, change)| *out *= change - mean);
            });
        } else {
            vectors::update(out, |at, _| rows.hessians[at] * change[at]);
        }
        vectors::sum(change.len(), |at| [change[at] * out[at]])[0]
    }

    /// Writes Hessians that a Newton step can divide by: where the loss is straight, or has
    /// underflowed, the true ones would send it to infinity.
    pub fn working_hessians(&self, objective: f64, rows: &Evaluation, out: &mut [f64]) {
        let (of_share, of_gradient) = match self.loss().straight_beyond() {
            Some(reach) => (0.05 / (1.0 + objective / reach / reach), 0.0),
            None if self.is_quadratic() => (0.0, 0.0),
            None => (1e-100, 1e-5),
        };
        let (shares, width) = (&self.evaluator.shares, out.len() / self.design().rows());
        vectors::update_2d(out, width, |row, at, _| {
            let least = of_share * shares[row] + of_gradient * rows.gradients[at].abs();
            if rows.hessians[at] > least { rows.hessians[at] } else { least }
        });
    }

    /// For each row, a bound on its curvature in any direction at this point, times its share.
    pub fn row_curvatures(&self, point: &Iterate) -> Result<Vec<f64>> {
        let (width, mut all) = (self.width(), self.row_zeros()?);
        self.working_hessians(point.objective, &point.rows, &mut all);
        // The rest of a row of softmax's Hessian adds up to its diagonal entry.
        let factor = if self.loss().link() == Link::Softmax { 2.0 } else { 1.0 };
        memory::collect(
            all.chunks(width).map(|row| factor * row.iter().fold(0.0, |a, &b| b.max(a))),
        )
    }

    /// The loss's bound on its curvature or, where it has none, a typical value at this mean loss.
    pub fn typical_curvature(&self, mean_loss: f64) -> f64 {
        let GradientEvaluator { loss, labels, shares, .. } = &self.evaluator;
        let typical = match loss.smoothness() {
            Smoothness::Quadratic => 1.0,
            Smoothness::Bounded(bound) => bound,
            Smoothness::Kinked => loss.kink_curvature(mean_loss),
            Smoothness::Unbounded => loss.hessian_at_label(dot(labels, shares)),
        };
        if typical.is_normal() { typical } else { 1.0 }
    }

    /// Whether a step has blown the objective up.
    pub fn has_blown_up(&self, new: f64, old: f64) -> bool {
        let start = old.max(self.constant);
        !no_higher(new, start + 2.0 * (start - self.lower_bound))
    }

    /// Whether the weights put every row on the right side, which shows that a loss that keeps
    /// falling with the margin has no minimum without a penalty.
    pub fn separates(&self, rows: &Evaluation) -> bool {
        let (width, GradientEvaluator { labels, shares, offsets, .. }) =
            (self.width(), &self.evaluator);
        let wrong = |row: usize, at: usize| {
            let label = row * width + labels[row] as usize;
            let right = if self.loss().link() == Link::Softmax {
                at == label || rows.scores[at] < rows.scores[label]
            } else {
                (rows.scores[row] - offsets.map_or(0.0, |all| all[row])) * (labels[row] - 0.5) > 0.0
            };
            [f64::from(!right && shares[row] > 0.0)]
        };
        vectors::sum_2d(labels.len(), width, wrong)[0] == 0.0
    }
}
