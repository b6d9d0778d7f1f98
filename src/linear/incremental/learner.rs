//! Minimises the objective of [`super::prior`] by L-BFGS. Under an L1 penalty or a constraint on its
//! sign, a step ends a weight at zero rather than cross it: Andrew and Gao 2007, "Scalable training
//! of L1-regularized log-linear models".

use std::collections::VecDeque;

use super::hessian::{Factor, Hessian};
use super::layout::{Layout, other_terms};
use super::lbfgs::Lbfgs;
use super::prior::{Parabola, Prior, earlier_evidence};
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::learner::{Learner, Outlook, Problem, Step};
use crate::linear::default_penalty::l2_penalty;
use crate::linear::penalty::ElasticNet;
use crate::model::Scorer;
use crate::num::memory;
use crate::num::vector::{add_scaled, dot};

const DEFAULT_ITERATIONS: u32 = 1000;
/// How often a step is shortened before its direction is given up.
const MAX_TRIALS: usize = 30;
/// The run ends when this many iterations together gain less than the tolerance.
const PATIENCE: usize = 5;

/// Weights on the support, with the objective there and the gradient of its smooth part.
struct Iterate {
    weights: Vec<f64>,
    gradient: Vec<f64>,
    objective: f64,
    /// The batch's mean loss.
    loss: f64,
}

/// The batch, the earlier rows and the penalty.
struct Objective<'a> {
    layout: Layout<'a>,
    prior: Prior<'a>,
    parabola: Parabola,
    /// For each weight.
    penalties: Vec<ElasticNet>,
}

impl Objective<'_> {
    async fn evaluate(&self, weights: Vec<f64>) -> Result<Iterate> {
        let batch = &self.layout.batch;
        let (mut gradient, mut of_batch) = (batch.support.zeros()?, batch.support.zeros()?);
        let loss = batch.gradient(&weights, &mut of_batch).await?;
        let mut objective =
            self.prior.share * loss + self.parabola.evaluate(&weights, &mut gradient)?;
        add_scaled(&mut gradient, self.prior.share, &of_batch);
        for ((slope, &weight), penalty) in gradient.iter_mut().zip(&weights).zip(&self.penalties) {
            *slope += penalty.l2 * weight;
            objective += penalty.value(weight);
        }
        if !batch.design.intercept {
            self.layout.intercepts().for_each(|(at, _)| gradient[at] = 0.0);
        }
        Ok(Iterate { weights, gradient, objective, loss })
    }

    /// The smallest subgradient.
    fn residual(&self, point: &Iterate) -> Result<Vec<f64>> {
        let terms = point.weights.iter().zip(&point.gradient).zip(&self.penalties);
        memory::collect(terms.map(|((&weight, &slope), penalty)| {
            ElasticNet { l2: 0.0, ..*penalty }.residual(weight, slope)
        }))
    }

    /// The Hessian of all but the batch. The objective curves at least as much everywhere.
    fn least_hessian(&self) -> Result<Hessian> {
        let mut hessian = self.parabola.hessian.copy()?;
        hessian.diagonal.iter_mut().zip(&self.penalties).for_each(|(out, it)| *out += it.l2);
        Ok(hessian)
    }

    async fn preconditioner(&self, point: &Iterate) -> Result<Factor> {
        let Self { layout, prior, .. } = self;
        let mean_loss = prior.kept * prior.summary.loss + prior.share * point.loss;
        let (curvature, _) = layout.batch.curvature(&point.weights, mean_loss).await?;
        let mut hessian = self.least_hessian()?;
        hessian.add(prior.share, &layout.batch.hessian(curvature.diagonal, curvature.blocks));
        if prior.summary.l1 > 0.0 {
            // A block would count on weights that the penalty holds at zero.
            hessian.decouple();
        }
        if !layout.batch.design.intercept {
            hessian.hold_intercepts();
        }
        Ok(hessian.factor())
    }

    /// Backtracks against `direction` until the objective falls enough. Counts its `passes`.
    async fn line_search(
        &self,
        from: &Iterate,
        residual: &[f64],
        direction: &[f64],
        passes: &mut f64,
    ) -> Result<Option<Iterate>> {
        let (slope, mut length) = (dot(residual, direction), 1.0);
        for _ in 0..if slope > 0.0 { MAX_TRIALS } else { 0 } {
            let moved = |(at, &old): (usize, &f64)| {
                let new = old - length * direction[at];
                let side = if old == 0.0 { -residual[at] } else { old };
                let term = self.penalties[at];
                if term.has_kink() && new * side <= 0.0 { 0.0 } else { term.allowed(new) }
            };
            let trial =
                self.evaluate(memory::collect(from.weights.iter().enumerate().map(moved))?).await?;
            *passes += 1.0;
            let decrease = from.objective - trial.objective;
            if decrease > 1e-4 * length * slope {
                return Ok(Some(trial));
            }
            // The minimum of the parabola through both ends, or a tenth if the trial overflowed.
            length *= f64::max(length * slope / (2.0 * (length * slope - decrease)), 0.1).min(0.5);
        }
        Ok(None)
    }
}

/// Goes on from the evidence in `init`, or else trains from the rows alone.
pub struct Incremental<'a> {
    problem: Problem<'a>,
    objective: Objective<'a>,
    point: Iterate,
    lbfgs: Lbfgs,
    preconditioner: Factor,
    /// For an update: r' (its inverse) r / 2 bounds the distance to the minimum.
    least_hessian: Option<Factor>,
    /// The part of the objective that is the earlier rows' share of the penalty.
    earlier_penalty: f64,
    iterations: u32,
    passes: f64,
    /// The objectives of the last iterations.
    recent: VecDeque<f64>,
    kept: Vec<f64>,
    limits: Vec<[f64; 2]>,
    validation_scores: Vec<f64>,
}

impl<'a> Incremental<'a> {
    /// Whether a problem has earlier rows to take into account.
    pub fn has_earlier_rows(problem: &Problem<'_>) -> bool {
        earlier_evidence(problem).is_some()
    }

    pub async fn new(problem: Problem<'a>) -> Result<Self> {
        let earlier = earlier_evidence(&problem);
        let layout = Layout::new(&problem, problem.training, problem.init, earlier, None).await?;

        let prior = Prior::new(&problem, &layout, earlier, l2_penalty(&problem).await?).await?;
        let start = match problem.init {
            Some(init) => layout.import(init)?,
            None if layout.batch.design.intercept => {
                let base = problem.training.targets.best_constant(&problem.loss).await?;
                layout.import(&Scorer::constant(base))?
            }
            None => layout.batch.support.zeros()?,
        };
        let mut penalties = memory::filled(ElasticNet::default(), start.len(), 1)?;
        for (feature, column) in layout.scaling.columns.iter().enumerate() {
            let number = Some(feature).filter(|_| feature < layout.scaling.dense_columns);
            penalties[layout.batch.support.positions(feature)]
                .fill(prior.penalty(column.slot, number));
        }
        let penalty: f64 = penalties.iter().zip(&start).map(|(it, &weight)| it.value(weight)).sum();
        let parabola = prior.parabola(&layout, start)?;
        let kept = memory::collect(parabola.centre.iter().copied())?;
        let objective = Objective { layout, prior, parabola, penalties };
        let point = objective.evaluate(memory::collect(kept.iter().copied())?).await?;
        if !point.objective.is_finite() {
            let message =
                "The loss of the `init` model overflows on these rows. Train without `init`.";
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("init"));
        }
        Ok(Self {
            problem,
            lbfgs: Lbfgs::default(),
            preconditioner: objective.preconditioner(&point).await?,
            least_hessian: earlier
                .map(|_| objective.least_hessian().map(Hessian::factor))
                .transpose()?,
            earlier_penalty: objective.prior.kept * penalty,
            iterations: 0,
            passes: 2.0,
            recent: [point.objective].into(),
            kept,
            limits: widened_limits(&problem)?,
            validation_scores: Vec::new(),
            objective,
            point,
        })
    }

    /// Moves the point, unless no direction leads down.
    async fn descend(&mut self) -> Result<bool> {
        let Self { objective, point, lbfgs, preconditioner, passes, .. } = self;
        let residual = objective.residual(point)?;
        loop {
            let direction = lbfgs.solve(preconditioner, &residual)?;
            if let Some(next) = objective.line_search(point, &residual, &direction, passes).await? {
                lbfgs.record([&point.weights, &point.gradient], [&next.weights, &next.gradient])?;
                *point = next;
                return Ok(true);
            }
            if !lbfgs.restart() {
                return Ok(false);
            }
        }
    }

    fn outlook(&mut self, has_moved: bool) -> Result<Outlook> {
        // A small batch can gain only its own share of the objective.
        let Prior { kept, share, summary, .. } = &self.objective.prior;
        let size = kept * summary.loss.abs() + share * self.point.loss.abs();
        let allowance = self.problem.options.tolerance() * share * size;
        if let Some(hessian) = self.least_hessian.as_ref().filter(|_| self.problem.loss.is_smooth())
        {
            let residual = self.objective.residual(&self.point)?;
            if hessian.inverse_form(&residual)? / 2.0 <= allowance {
                return Ok(Outlook::Converged);
            }
        }
        self.recent.truncate(PATIENCE);
        self.recent.push_front(self.point.objective);
        let gains =
            self.recent.get(PATIENCE).is_none_or(|old| old - self.point.objective > allowance);
        Ok(if has_moved && gains { Outlook::Improving } else { Outlook::Exhausted })
    }

    /// The whole model. A weight that the batch lacks only follows the change in the penalty.
    fn model(&self, weights: &[f64]) -> Result<Scorer> {
        let Objective { layout, prior, .. } = &self.objective;
        let before = self.problem.init.and_then(Scorer::linear);
        let inside = |feature: usize, at: usize| {
            layout.rounded(
                weights[at] / layout.scaling.columns[feature].scale,
                prior.earlier.is_none(),
            )
        };
        let outside = |slot: usize, score: usize, curvature: f64| {
            let old = before.map_or(0.0, |it| it.weights.get(slot, layout.width(), score));
            let slope = prior.gradient(slot, None, score, old);
            prior.penalty(slot, None).minimiser(old, slope, prior.kept * curvature)
        };
        let stored = layout.scatter(inside, prior.earlier.map(|it| &it.curvature), outside)?;
        Ok(layout.model(weights, stored, self.limits.clone(), other_terms(self.problem.init)))
    }
}

/// The ranges that `init` clamps numbers to, widened to hold the values that are learned from.
fn widened_limits(problem: &Problem<'_>) -> Result<Vec<[f64; 2]>> {
    let frame = problem.training.frame;
    let mut limits =
        problem.init.and_then(Scorer::linear).map_or(Vec::new(), |it| it.limits.clone());
    let mut values = memory::filled(0.0, frame.rows(), 1)?;
    for (feature, [low, high]) in limits.iter_mut().enumerate() {
        frame.fill(feature, 0, &mut values);
        values.iter().for_each(|&value| (*low, *high) = (low.min(value), high.max(value)));
    }
    Ok(limits)
}

impl Learner for Incremental<'_> {
    fn default_iterations(&self) -> u32 {
        DEFAULT_ITERATIONS
    }

    async fn step(&mut self) -> Result<Step> {
        if [4, 16, 64].contains(&self.iterations) {
            self.preconditioner = self.objective.preconditioner(&self.point).await?;
            self.passes += 1.0;
        }
        self.iterations += 1;
        let has_moved = self.descend().await?;
        let objective = (self.point.objective - self.earlier_penalty) / self.objective.prior.share;
        Ok(Step { objective, passes: self.passes, rows: None, outlook: self.outlook(has_moved)? })
    }

    async fn validation_scores(&mut self) -> Result<&[f64]> {
        if let Some(rows) = self.problem.validation {
            let model = self.model(&self.point.weights)?;
            self.validation_scores = Vec::new();
            self.validation_scores =
                model.scores(rows.frame, rows.targets.offsets.as_deref()).await?;
        }
        Ok(&self.validation_scores)
    }

    fn keep(&mut self) {
        self.kept.copy_from_slice(&self.point.weights);
    }

    fn finish(self) -> Result<(Scorer, Vec<Warning>)> {
        Ok((self.model(&self.kept)?, Vec::new()))
    }
}
