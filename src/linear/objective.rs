//! The one objective that every linear solver minimises, and a point on it.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering};

use super::blocks;
use super::design::Design;
use super::evaluator::{GradientEvaluator, shares};
use super::fit::Fit;
use super::penalty::Penalty;
use super::units::{Recipe, Units};
use crate::error::{Error, ErrorCode, Result};
use crate::learner::Problem;
use crate::loss::{BuiltinLoss, Loss};
use crate::model::Scorer;
use crate::num::vector::dot;
use crate::num::{ln, memory};
use crate::options::Algorithm;

/// The weighted mean loss plus the elastic net, in the design's units.
pub struct Objective<'a> {
    pub evaluator: GradientEvaluator<'a, BuiltinLoss>,
    pub penalty: Penalty,
    pub units: Units,
    /// What was taken off the labels, so that a large common part costs no precision.
    pub shift: f64,
    /// The objective of the best model without features.
    pub constant: f64,
    /// No model has a lower loss.
    pub floor: f64,
    /// Entries read so far, times the scores that they were read for.
    work: AtomicU64,
}

/// Weights, with what is known about them.
#[derive(Clone, Debug)]
pub struct Point {
    pub weights: Vec<f64>,
    pub objective: f64,
    pub fit: Fit,
    /// Of the loss alone.
    pub gradient: Vec<f64>,
    pub known: Known,
}

/// How much of a [`Point`] is up to date. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    Objective,
    Fit,
    Gradient,
}

/// What an iteration of a method came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Made,
    /// The method can get no further.
    Stuck,
    /// The user's `learningRate` is too large. The point is as it was.
    Diverged,
}

/// How often a step is halved before its direction is given up.
pub const MOST_HALVINGS: usize = 60;

/// Whether a new objective is no higher than the old, rounding apart. False for NaN.
pub fn no_higher(new: f64, old: f64) -> bool {
    new <= old + 1e-14 * old.abs()
}

impl<'a> Objective<'a> {
    /// The objective of a problem, and the point to start from.
    pub async fn new(problem: &Problem<'a>) -> Result<(Self, Point)> {
        let (options, loss, targets) = (problem.options, problem.loss, problem.training.targets);
        let shares = shares(targets.weights.as_deref(), targets.rows())?;
        let recipe = Recipe {
            shares: &shares,
            intercept: options.intercept(),
            standardize: options.standardize.unwrap_or(false),
            init: problem.init.and_then(Scorer::linear),
        };
        let units = Units::new(problem.training.frame, recipe).await?;
        let mut design = units.design(problem.training.frame, recipe).await?;
        if matches!(options.algorithm(), Algorithm::Svrg | Algorithm::Sgd | Algorithm::Adagrad) {
            design.lay_out_rows().await?;
        }
        let (width, rows) = (loss.scores(), design.rows());

        let mut base =
            if design.intercept { targets.best_constant(&loss).await? } else { vec![0.0; width] };
        let (mut labels, mut shift) = (Cow::Borrowed(&targets.labels[..]), 0.0);
        if loss.classes().is_none() && loss != BuiltinLoss::Poisson {
            (labels, shift) = (memory::filled(0.0, rows, 1)?.into(), std::mem::take(&mut base[0]));
            blocks::update(labels.to_mut(), |row, _| targets.labels[row] - shift).await;
        }
        let least = |row: usize| {
            let counts = loss == BuiltinLoss::Poisson && labels[row] > 0.0 && shares[row] > 0.0;
            [if counts { shares[row] * labels[row] * (1.0 - ln(labels[row])) } else { 0.0 }]
        };
        let [floor, ..] = blocks::total(rows, least).await;
        let mut factors = memory::filled(0.0, units.columns.len() + 1, 1)?;
        factors.iter_mut().zip(&units.columns).for_each(|(out, of)| *out = of.penalty_factor);
        let l2 = options.l2.unwrap_or(1.0 / targets.rows_with_weight() as f64);

        let offsets = targets.offsets.as_deref();
        let evaluator = GradientEvaluator { design, loss, labels, shares, offsets };
        let mut fit = Fit::new(rows, width)?;
        let start = |row: usize, at: usize, _| base[at - row * width] + targets.offset(row);
        blocks::update_lines(&mut fit.scores, width, start).await;
        let constant = evaluator.measure(&mut fit).await;
        if !constant.is_finite() {
            let message = "The labels or offsets are so large that the loss overflows. \
                           Divide them by a power of ten.";
            return Err(Error::new(ErrorCode::BadLabel, message));
        }
        let penalty = Penalty { l1: options.l1(), l2, factors };
        let this = Self { evaluator, penalty, units, shift, constant, floor, work: 0.into() };

        let (weights, gradient) = (this.zeros()?, this.zeros()?);
        let mut point = Point { weights, objective: constant, fit, gradient, known: Known::Fit };
        let intercept = this.design().columns() * width;
        point.weights[intercept..].copy_from_slice(&base);
        if let Some(init) = problem.init {
            this.start_from(init, &mut point).await?;
        }
        Ok((this, point))
    }

    async fn start_from(&self, init: &Scorer, point: &mut Point) -> Result<()> {
        let (width, columns) = (self.width(), &self.units.columns);
        self.units.import(init, &mut point.weights);
        point.weights[columns.len() * width] -= self.shift;
        // The penalty alone decides the weight of a column that these rows leave empty.
        blocks::update_lines(&mut point.weights, width, |column, _, weight| {
            let dropped = columns.get(column).map_or(!self.design().intercept, |column| {
                column.square == 0.0 && !self.penalty.is_none()
            });
            if dropped { 0.0 } else { weight }
        })
        .await;
        self.refit(point).await;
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

    /// The scores in a row.
    pub fn width(&self) -> usize {
        self.loss().scores()
    }

    /// The columns and the intercept.
    pub fn lines(&self) -> usize {
        self.design().columns() + 1
    }

    /// A vector over the columns.
    pub fn zeros(&self) -> Result<Vec<f64>> {
        memory::filled(0.0, self.lines(), self.width())
    }

    /// A vector over the rows.
    pub fn row_zeros(&self) -> Result<Vec<f64>> {
        memory::filled(0.0, self.design().rows(), self.width())
    }

    /// Whether adding one number to all of a column's weights changes only an L2 penalty, so that
    /// they sum to zero at the minimum.
    pub fn sums_to_zero(&self) -> bool {
        self.width() > 1 && self.penalty.l1 == 0.0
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
    pub async fn scores_along(&self, direction: &[f64], out: &mut [f64]) {
        self.count(self.product_work());
        self.design().multiply(direction, out).await;
    }

    /// The gradient in the weights, from the one in the scores.
    pub async fn gradient_from(&self, first: &[f64], out: &mut [f64]) -> Result<()> {
        self.count(self.product_work());
        self.design().transposed(first, out).await
    }

    /// The objective at `weights`, whose rows it scores into `fit`.
    pub async fn evaluate(&self, weights: &[f64], fit: &mut Fit) -> f64 {
        self.count(self.product_work());
        self.evaluator.fit(weights, fit).await + self.penalty.value(weights).await
    }

    /// Works out a point's fit and objective from its weights alone.
    pub async fn refit(&self, point: &mut Point) {
        point.objective = self.evaluate(&point.weights, &mut point.fit).await;
        point.known = Known::Fit;
    }

    /// Brings all of a point up to date.
    pub async fn differentiate(&self, point: &mut Point) -> Result<()> {
        if point.known < Known::Fit {
            self.refit(point).await;
        }
        if point.known < Known::Gradient {
            self.gradient_from(&point.fit.first, &mut point.gradient).await?;
        }
        point.known = Known::Gradient;
        Ok(())
    }

    /// Writes the loss's Hessian in the scores times `change`, and returns the curvature along it.
    pub async fn bend(&self, fit: &Fit, change: &[f64], out: &mut [f64]) -> f64 {
        let (width, GradientEvaluator { labels, shares, .. }) = (self.width(), &self.evaluator);
        if width == 1 {
            blocks::update(out, |row, _| fit.second[row] * change[row]).await;
        } else {
            // Softmax's Hessian is diag(p) - p p', and its first derivatives give p.
            blocks::lines(out, width, |row, out| {
                let change = &change[row * width..][..width];
                out.copy_from_slice(&fit.first[row * width..][..width]);
                out[labels[row] as usize] += shares[row];
                let mean = if shares[row] > 0.0 { dot(out, change) / shares[row] } else { 0.0 };
                out.iter_mut().zip(change).for_each(|(out, change)| *out *= change - mean);
            })
            .await;
        }
        blocks::total(change.len(), |at| [change[at] * out[at]]).await[0]
    }

    /// Writes second derivatives that a Newton step can divide by: where the loss is straight, or
    /// has underflowed, the true ones would send it to infinity.
    pub async fn working_curvature(&self, objective: f64, fit: &Fit, out: &mut [f64]) {
        let (of_share, of_slope) = match self.loss() {
            BuiltinLoss::Huber { delta } => (0.05 / (1.0 + objective / delta / delta), 0.0),
            BuiltinLoss::Squared => (0.0, 0.0),
            _ => (1e-100, 1e-5),
        };
        let (shares, width) = (&self.evaluator.shares, out.len() / self.design().rows());
        blocks::update_lines(out, width, |row, at, _| {
            let least = of_share * shares[row] + of_slope * fit.first[at].abs();
            if fit.second[at] > least { fit.second[at] } else { least }
        })
        .await;
    }

    /// For each row, a bound on its curvature in any direction at this point, times its share.
    pub async fn row_curvatures(&self, point: &Point) -> Result<Vec<f64>> {
        let (width, mut all) = (self.width(), self.row_zeros()?);
        self.working_curvature(point.objective, &point.fit, &mut all).await;
        if width == 1 {
            return Ok(all);
        }
        // The rest of a line of softmax's Hessian adds up to its diagonal entry.
        memory::collect(all.chunks(width).map(|line| 2.0 * line.iter().fold(0.0, |a, &b| b.max(a))))
    }

    /// Whether a step has blown the objective up.
    pub fn has_blown_up(&self, new: f64, old: f64) -> bool {
        let start = old.max(self.constant);
        !no_higher(new, start + 2.0 * (start - self.floor))
    }

    /// Whether the weights put every row on the right side, which shows that a loss that keeps
    /// falling with the margin has no minimum without a penalty.
    pub async fn separates(&self, fit: &Fit) -> bool {
        let (width, GradientEvaluator { labels, shares, offsets, .. }) =
            (self.width(), &self.evaluator);
        let wrong = |row: usize, at: usize| {
            let label = row * width + labels[row] as usize;
            let right = if width > 1 {
                at == label || fit.scores[at] < fit.scores[label]
            } else {
                (fit.scores[row] - offsets.map_or(0.0, |all| all[row])) * (labels[row] - 0.5) > 0.0
            };
            [f64::from(!right && shares[row] > 0.0)]
        };
        blocks::total_of_lines(labels.len(), width, wrong).await[0] == 0.0
    }
}
