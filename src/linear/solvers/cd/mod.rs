//! `cd`: coordinate descent inside a proximal Newton method.
//!
//! An iteration takes each score in turn. It builds a quadratic model of the loss, sweeps over the
//! model's coordinates, and searches the line to the result. With a weight's gradient G and
//! curvature H in the model, and S the soft threshold, an update is
//!
//! ```text
//! w = S(H w - G, l1) / (H + l2)
//! ```
//!
//! G and H come from the rows or, where those far outnumber the columns, from their Gram matrix.
//! Friedman, Hastie and Tibshirani 2010, "Regularization paths for generalized linear models via
//! coordinate descent"; Yuan, Ho and Lin 2012, "An improved GLMNET".

mod anderson;
mod columns;
mod gram;
mod gram_fit;
mod greedy;
mod quadratic;
mod selector;
mod small_system;
mod softmax;
mod subspace;
mod working_set;

use std::mem::swap;

use anderson::Anderson;
use columns::{Columns, GradientPair};
pub use gram::Gram;
pub use gram_fit::GramFit;
use quadratic::{Basis, Quadratic};
use selector::Sweeper;
use softmax::OneVsRest;
use subspace::{Subspace, Sweep};
use working_set::WorkingSet;

use super::step::{MAX_HALVINGS, Outcome};
use crate::error::Result;
use crate::linear::evaluator::Evaluation;
use crate::linear::objective::{Iterate, Objective, no_higher};
use crate::linear::vectors;
use crate::loss::{BuiltinLoss, Link};
use crate::num::memory;
use crate::num::vector::add_scaled;
use crate::options::{Selector, TrainOptions};

/// Most problems need no more sweeps than this, so up to here an iteration is a single one.
const SINGLE_SWEEPS: u32 = 20;
/// From this many entries on, a pass is dear enough to sweep a Gram matrix to its minimum at once.
const LARGE: usize = 1 << 20;
/// The most entries in all scores' Gram matrices.
const MAX_GRAM_ENTRIES: f64 = (1 << 23) as f64;
/// A sweep that adds less than this share to the iteration's decrease is its last.
const NEGLIGIBLE: f64 = 1e-10;
/// A Gram matrix serves on while the decrease that it promises is right to within this share.
const MISFIT: f64 = 0.1;
/// Rounding errors add up in scores that are mixed from earlier steps', so after this many steps
/// they are worked out afresh.
const SUBSPACE_STEPS: u32 = 50;
/// The share of each update that is made in sweeps that are mixed. Whole ones let the first columns
/// take what they have in common with later ones, and on topical words need twice the sweeps.
const MIXED_DAMPING: f64 = 0.7;

/// What the sweeps work on.
enum Mode {
    /// Room for the rows' derivatives, made when it is first needed.
    Rows(Vec<GradientPair>),
    /// A matrix for each score, made when it is first needed.
    Gram(Vec<Gram>),
}

pub struct CoordinateDescent {
    pub sweeper: Sweeper,
    is_damping_given: bool,
    mode: Mode,
    iterations: u32,
    /// The iteration from which the Gram matrices may be worked out anew, if they need to be.
    next_gram: u32,
    needs_gram: bool,
    working_set: WorkingSet,
    anderson: Anderson,
    /// It takes the place of `anderson` in sweeps on the rows, where they have one score.
    subspace: Option<Subspace>,
    /// One score's gradient, and its weights before and after the sweep. The intercept's come last.
    gradient: Vec<f64>,
    before: Vec<f64>,
    after: Vec<f64>,
    /// The rows' working Hessians, and then the change in their scores.
    change: Vec<f64>,
    trial: Evaluation,
}

/// One score's loss, with the other scores fixed.
struct Subproblem<'a> {
    score: usize,
    loss: BuiltinLoss,
    labels: &'a [f64],
    rows: &'a mut Evaluation,
    /// The mean loss at `rows`.
    value: f64,
}

/// The iteration from which sweeps work on Gram matrices, if those ever pay.
fn first_gram(objective: &Objective<'_>, selector: Selector) -> u32 {
    let (design, is_greedy) = (objective.design(), selector == Selector::Greedy);
    let size = design.columns() as f64 * design.columns() as f64;
    // Greedy needs a row of the matrix for each update anyway.
    let largest = design.entries() as f64 * if is_greedy { 64.0 } else { 2.0 };
    if !(1.0..=largest).contains(&size) || size * objective.width() as f64 > MAX_GRAM_ENTRIES {
        return u32::MAX;
    }
    let cost = design.gram_cost() as u32;
    let is_wanted = objective.is_quadratic() || design.entries() >= LARGE;
    if is_greedy || is_wanted && cost <= SINGLE_SWEEPS { 0 } else { cost.max(SINGLE_SWEEPS) }
}

impl CoordinateDescent {
    pub fn new(objective: &Objective<'_>, options: &TrainOptions) -> Result<Self> {
        let (rows, features) = (objective.design().rows(), objective.features());
        Ok(Self {
            sweeper: Sweeper::new(options),
            is_damping_given: options.learning_rate.is_some(),
            mode: Mode::Rows(Vec::new()),
            iterations: 0,
            next_gram: first_gram(objective, options.selector()),
            needs_gram: true,
            subspace: None,
            working_set: WorkingSet::new(objective)?,
            anderson: Anderson::default(),
            gradient: memory::filled(0.0, features, 1)?,
            before: memory::filled(0.0, features, 1)?,
            after: memory::filled(0.0, features, 1)?,
            change: memory::filled(0.0, rows, 1)?,
            trial: Evaluation::new(rows, 1)?,
        })
    }

    /// Gets ready for another penalty.
    pub fn restart(&mut self) {
        self.anderson = Anderson::default();
        self.working_set.restart();
        self.subspace.iter_mut().for_each(Subspace::restart);
    }

    /// Takes the Gram matrix of a quadratic objective.
    pub fn lend(&mut self, gram: Gram) {
        (self.mode, self.next_gram, self.subspace) = (Mode::Gram(vec![gram]), u32::MAX, None);
    }

    pub async fn step(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Iterate,
    ) -> Result<Outcome> {
        if self.iterations >= self.next_gram && self.needs_gram {
            // Matrices of an earlier point serve until new ones cost no more than the sweeps since.
            let renewal = self.iterations + objective.design().gram_cost() as u32;
            self.next_gram = if objective.is_quadratic() { u32::MAX } else { renewal };
            (self.mode, self.subspace) = (Mode::Gram(Vec::new()), None);
        }
        self.needs_gram = matches!(self.mode, Mode::Rows(_));
        if self.needs_gradient(objective) {
            objective.differentiate(point).await?;
            self.gradient.copy_from_slice(&point.gradient);
        } else if let Mode::Rows(_) = self.mode {
            if self.sweeper.top_k.is_some() && objective.penalty.l1 > 0.0 {
                objective.differentiate(point).await?;
            }
            self.working_set.review(objective, point).await?;
        }
        if !self.is_damping_given {
            self.sweeper.damping = if self.subspace.is_some() { MIXED_DAMPING } else { 1.0 };
        }
        if self.improve_scores(objective, point).await? == Outcome::Diverged {
            return Ok(Outcome::Diverged);
        }
        self.iterations += 1;
        if self.subspace.is_some() {
            if self.iterations.is_multiple_of(SUBSPACE_STEPS) {
                objective.reevaluate(point).await;
            }
        } else if self.extrapolates()
            && let Some(mut weights) = self.anderson.record(&point.weights)?
        {
            objective.penalty.hold_signs(&mut weights);
            let mut rows = Evaluation::new(objective.design().rows(), objective.width())?;
            let value = objective.evaluate(&weights, &mut rows).await;
            if value < point.objective {
                (point.weights, point.rows, point.objective) = (weights, rows, value);
            }
        }
        Ok(Outcome::Moved)
    }

    pub fn acceleration_delay(&self) -> Option<u32> {
        let is_plain = self.sweeper.top_k.is_none() && self.sweeper.damping <= 1.0;
        (is_plain && !self.extrapolates()).then_some(SINGLE_SWEEPS + 2)
    }

    /// Whether an iteration works out the full gradient in any case.
    pub fn needs_gradient(&self, objective: &Objective<'_>) -> bool {
        objective.width() == 1 && matches!(self.mode, Mode::Gram(_))
    }

    fn extrapolates(&self) -> bool {
        self.sweeper.selector == Selector::Cyclic
    }

    async fn improve_scores(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Iterate,
    ) -> Result<Outcome> {
        let (loss, labels) = (objective.loss(), &*objective.evaluator.labels);
        let mut is_stable = true;
        let value = if loss.link() == Link::Softmax {
            let mut class = OneVsRest::new(labels.len())?;
            for score in 0..objective.width() {
                let value = class.enter(objective, &mut point.rows, score).await;
                let (loss, labels) = (OneVsRest::LOSS, &class.labels[..]);
                let mut part = Subproblem { score, loss, labels, rows: &mut class.rows, value };
                is_stable &= self.improve(objective, &mut part, &mut point.weights).await?;
                class.leave(&mut point.rows, score);
            }
            softmax::recentre(objective, point);
            objective.evaluator.measure(&mut point.rows).await
        } else {
            assert_eq!(objective.width(), 1, "only softmax has several scores");
            let value = point.objective - objective.penalty.value(&point.weights);
            let mut part = Subproblem { score: 0, loss, labels, rows: &mut point.rows, value };
            is_stable = self.improve(objective, &mut part, &mut point.weights).await?;
            part.value
        };
        point.objective = value + objective.penalty.value(&point.weights);
        point.has_gradient = false;
        Ok(if is_stable { Outcome::Moved } else { Outcome::Diverged })
    }

    /// Sweeps over one score's weights and searches the line. False if the damping overshoots.
    async fn improve(
        &mut self,
        objective: &Objective<'_>,
        part: &mut Subproblem<'_>,
        weights: &mut [f64],
    ) -> Result<bool> {
        let (width, score) = (objective.width(), part.score);
        vectors::update(&mut self.before, |column, _| weights[column * width + score]);
        self.after.copy_from_slice(&self.before);
        objective.working_hessians(part.value, part.rows, &mut self.change);
        let promised = match self.mode {
            Mode::Rows(_) => self.sweep_rows(objective, part).await.map(|()| None)?,
            Mode::Gram(_) => Some(self.sweep_gram(objective, part).await?),
        };

        let Self { before, after, change, trial, .. } = self;
        let start = part.value + objective.penalty.value(before);
        let mut length = 1.0;
        for _ in 0..MAX_HALVINGS {
            let scores = &part.rows.scores;
            vectors::update(&mut trial.scores, |row, _| scores[row] + length * change[row]);
            let value = trial.measure(&part.loss, part.labels, &objective.evaluator.shares).await;
            let end = value + objective.penalty.value(after);
            let is_kept = |promised: f64| (start - end - promised).abs() <= MISFIT * promised;
            self.needs_gram |= !promised.is_some_and(is_kept);
            if no_higher(end, start) {
                vectors::for_each_row(weights, width, |column, out| out[score] = after[column]);
                swap(part.rows, trial);
                part.value = value;
                break;
            }
            if self.sweeper.damping >= 2.0 {
                return Ok(false);
            }
            length /= 2.0;
            vectors::update(after, |at, after| before[at] + (after - before[at]) / 2.0);
        }
        Ok(true)
    }

    /// Moves `after`, and turns `change` from the rows' Hessians into the change in their scores.
    async fn sweep_rows(&mut self, objective: &Objective<'_>, part: &Subproblem<'_>) -> Result<()> {
        let (design, gradients) = (objective.design(), &part.rows.gradients);
        if self.subspace.is_none() && self.extrapolates() && objective.width() == 1 {
            self.subspace = Some(Subspace::new(objective)?);
        }
        let Self { mode: Mode::Rows(pairs), change, before, after, working_set, .. } = self else {
            unreachable!("the caller has looked at the mode")
        };
        if pairs.is_empty() {
            *pairs = memory::filled(GradientPair::ZERO, design.rows(), 1)?;
        }
        let columns = Columns { dense: &design.dense, sparse: design.sparse_columns().await? };
        vectors::for_each_row(bytemuck::cast_slice_mut(pairs), 2, |row, pair| {
            [pair[0], pair[1]] = [gradients[row], change[row]];
        });
        let [slope, total] = vectors::sum(gradients.len(), |row| [gradients[row], change[row]]);
        let inverse_total = if design.intercept && total > 0.0 { 1.0 / total } else { 0.0 };
        let active = working_set.columns(columns, part.score, objective.width(), after);

        let (weights, intercept) = after.split_at_mut(design.columns());
        let basis = Basis::Rows { columns, pairs };
        let mut model = Quadratic::new(basis, &objective.penalty, weights, slope, inverse_total);
        self.sweeper.sweep(design, &mut model, &active).await?;
        objective.count(model.read);
        let shift = model.shift;
        intercept[0] += shift;
        vectors::update(change, |row, hessian| {
            let moved = pairs[row].to_array()[0] - gradients[row];
            if hessian > 0.0 { moved / hessian + shift } else { 0.0 }
        });
        if let Some(subspace) = &mut self.subspace {
            let sweep = Sweep { columns, gradients, pairs, before, after, change };
            subspace.extend(&objective.penalty, sweep).await;
        }
        Ok(())
    }

    /// The same as [`Self::sweep_rows`], on the score's Gram matrix. Returns the model's decrease.
    async fn sweep_gram(
        &mut self,
        objective: &Objective<'_>,
        part: &Subproblem<'_>,
    ) -> Result<f64> {
        let (design, columns) = (objective.design(), objective.design().columns());
        if !self.needs_gradient(objective) {
            design.multiply_transposed(&part.rows.gradients, &mut self.gradient).await?;
            objective.count(design.entries() as u64);
        }
        let mut anderson = self.extrapolates().then(Anderson::default);
        let Self { mode: Mode::Gram(grams), sweeper, gradient, before, after, change, .. } = self
        else {
            unreachable!("the caller has looked at the mode")
        };
        if grams.len() == part.score {
            grams.push(Gram::new(objective, change).await?);
        }
        let (gram, slope) = (&grams[part.score], gradient[columns]);
        let ((weights, intercept), slopes) =
            (after.split_at_mut(columns), &mut gradient[..columns]);
        add_scaled(slopes, -slope * gram.inverse_total, gram.sums());
        let basis = Basis::Gram { gram, slopes };
        let mut model =
            Quadratic::new(basis, &objective.penalty, weights, slope, gram.inverse_total);

        let repeats = self.iterations >= SINGLE_SWEEPS || design.entries() >= LARGE;
        // About as much work as a few passes over the rows.
        let affordable = (design.entries() / (columns * columns) * 8).clamp(1, 2000);
        let all: Vec<u32> = (0..columns as u32).collect();
        for _ in 0..if repeats && sweeper.top_k.is_none() { affordable } else { 1 } {
            let earlier = model.decrease;
            sweeper.sweep(design, &mut model, &all).await?;
            if let Some(anderson) = &mut anderson
                && let Some(goals) = anderson.record(model.weights)?
            {
                model.try_point(&goals);
            }
            if model.decrease - earlier <= NEGLIGIBLE * model.decrease {
                break;
            }
        }
        intercept[0] += model.shift;
        let decrease = model.decrease;
        vectors::update(gradient, |at, _| after[at] - before[at]);
        design.multiply(gradient, change).await;
        objective.count(design.entries() as u64);
        Ok(decrease)
    }
}
