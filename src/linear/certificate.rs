//! Upper bounds on F(w) - min F. The least of these counts:
//!
//! - With r the smallest subgradient, strong convexity gives Σ r_j² / (2 l2).
//! - Under L1, the duality gap at the gradient, rescaled until it is dual feasible (Fercoq,
//!   Gramfort and Salmon 2015, "Mind the duality gap: safer rules for the Lasso").
//! - Both assume the worst about the loss's curvature. Where they lag, a Newton step is solved for,
//!   though never taken: its decrement r'H⁻¹r / 2 (Boyd and Vandenberghe 2004, "Convex
//!   Optimization", 9.5), plus the first bound on what the solution leaves, is far closer.

use super::centring::RESOLUTION;
use super::matrix::kernels::sum_rows;
use super::objective::{Iterate, Objective};
use super::preconditioner::Preconditioner;
use super::vectors;
use crate::error::Result;
use crate::num::memory;

/// The intercept has no penalty to bound it. Its Newton step's decrease counts this many times.
const INTERCEPT_MARGIN: f64 = 100.0;
/// An objective below this share of the constant model's counts as zero.
const ABOUT_ZERO: f64 = 1e-6;

pub struct Certifier {
    tolerance: f64,
    /// For a loss whose curvature is 1: the columns' means and variances.
    unit_curvature: Preconditioner,
    /// The passes after which a Newton step may next be solved for.
    next_newton: f64,
}

/// What a gradient says about the distance to the minimum.
struct Distance {
    bound: f64,
    /// The distance if the columns were uncorrelated.
    estimate: f64,
}

impl Certifier {
    pub fn new(objective: &Objective<'_>, tolerance: f64) -> Result<Self> {
        let unit_curvature = Preconditioner::uniform(objective, 1.0)?;
        let next_newton = if objective.penalty.is_none() { 0.0 } else { 100.0 };
        Ok(Self { tolerance, unit_curvature, next_newton })
    }

    /// How far above the minimum a converged objective may be.
    pub fn allowance(&self, objective: &Objective<'_>, value: f64) -> f64 {
        self.tolerance * value.abs().max(ABOUT_ZERO * objective.constant.abs())
    }

    /// An upper bound on the distance to the minimum. At the `last` check, no effort is spared.
    pub async fn bound(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Iterate,
        last: bool,
    ) -> Result<f64> {
        objective.differentiate(point).await?;
        let allowance = self.allowance(objective, point.objective);
        let Distance { bound, estimate } = self.distance(objective, point, &point.gradient);
        let before = objective.passes();
        if bound <= allowance || estimate > allowance || !(last || before >= self.next_newton) {
            return Ok(bound);
        }
        let budget = if last { before.max(200.0) } else { (before / 3.0).max(20.0) };
        let decrement = self.newton_decrement(objective, point, allowance, budget as usize).await?;
        // These take at most a quarter of the work.
        self.next_newton = objective.passes() + 3.0 * (objective.passes() - before);
        Ok(bound.min(decrement))
    }

    fn distance(&self, objective: &Objective<'_>, point: &Iterate, gradient: &[f64]) -> Distance {
        let (width, columns, penalty) =
            (objective.width(), objective.design().columns(), &objective.penalty);
        let (weights, hessians) = (&point.weights, &point.rows.hessians);
        let mut curvatures = vec![0.0; width];
        sum_rows(hessians, &mut curvatures);
        let over = |square: f64, by: f64| if square == 0.0 { 0.0 } else { square / by };
        let of_intercept = &gradient[columns * width..];
        let intercept: f64 = (of_intercept.iter().zip(&curvatures))
            .map(|(slope, curvature)| over(slope * slope, 2.0 * curvature))
            .sum();

        let slope = |column, at| self.unit_curvature.centres.gradient(gradient, width, column, at);
        let [residual, estimate] = vectors::sum_2d(columns, width, |column, at| {
            let (term, weight, slope) = (penalty.of(column), weights[at], slope(column, at));
            let curvature = curvatures[at - column * width] * self.unit_curvature.diagonal[at];
            let residual = term.residual(weight, slope);
            let half_square = residual * residual / 2.0;
            // With an L2 penalty this bounds the duality gap. Without, it takes the columns to be
            // as nearly dependent as double precision can tell.
            let least = term.l2 + RESOLUTION * curvature;
            [over(half_square, least), over(half_square, term.l2 + curvature)]
        });
        let mut bound =
            (point.objective - objective.lower_bound).min(residual + INTERCEPT_MARGIN * intercept);

        if penalty.l1 > 0.0 {
            // The lasso's gap, with the L2 penalty counted as loss: shrink the gradient until it is
            // dual feasible. By convexity that costs at most the same share of the loss. It is a
            // divergence between labels and predictions, so χ² bounds it too, by the share's square.
            let slope =
                |column: usize, at: usize| slope(column, at) + penalty.of(column).l2 * weights[at];
            let [lasso, product] = vectors::sum_2d(columns, width, |column, at| {
                [penalty.of(column).l1 * weights[at].abs(), weights[at] * slope(column, at)]
            });
            let mut excess = 1.0;
            for column in 0..columns {
                for at in column * width..(column + 1) * width {
                    let term = penalty.of(column);
                    let ratio = term.open_slope(slope(column, at)).abs() / term.l1;
                    excess = if ratio > excess { ratio } else { excess };
                }
            }
            let smooth = point.objective - lasso - objective.lower_bound;
            let (share, gradients) = (1.0 - 1.0 / excess, &point.rows.gradients);
            let [chi_square] = vectors::sum(gradients.len(), |at| {
                [over(gradients[at] * gradients[at], hessians[at])]
            });
            let ridge = penalty.value(weights) - lasso;
            let gap = share * smooth.min(share * (chi_square + ridge)) + lasso + product / excess;
            bound = bound.min(gap + INTERCEPT_MARGIN * intercept);
        }
        Distance { bound, estimate: estimate + intercept }
    }

    /// Solves for the Newton step by linear conjugate gradient, for at most `budget` passes.
    async fn newton_decrement(
        &self,
        objective: &Objective<'_>,
        point: &Iterate,
        allowance: f64,
        budget: usize,
    ) -> Result<f64> {
        let (width, features, penalty) =
            (objective.width(), objective.features(), &objective.penalty);
        let mut preconditioner = Preconditioner::uniform(objective, 1.0)?;
        preconditioner.refresh(objective, &point.rows.hessians).await?;
        let (mut residual, mut scaled) = (objective.zeros()?, objective.zeros()?);
        let (mut direction, mut product) = (objective.zeros()?, objective.zeros()?);
        let (mut change, mut curved) = (objective.row_zeros()?, objective.row_zeros()?);

        // A weight that the L1 penalty or its sign holds at zero stays there, and keeps its bare slope.
        let mut free = memory::filled(true, features, width)?;
        for (at, free) in free.iter_mut().enumerate().filter(|(at, _)| point.weights[*at] == 0.0) {
            let (term, slope) = (penalty.of(at / width), point.gradient[at]);
            *free = slope.abs() >= term.l1 && term.open_slope(slope) == slope;
        }
        vectors::update_2d(&mut residual, width, |column, at, _| {
            let slope = point.gradient[at];
            if free[at] { penalty.of(column).residual(point.weights[at], slope) } else { slope }
        });

        // Far along an exponential tail, the true decrease is twice what a parabola promises.
        let margin = if objective.is_quadratic() { 1.0 } else { 2.0 };
        let (mut decrease, mut old_size) = (0.0, f64::INFINITY);
        for _ in 0..budget {
            let [left] = vectors::sum_2d(features, width, |column, at| {
                let term = penalty.of(column);
                let slope = preconditioner.centres.gradient(&residual, width, column, at);
                let slope = if free[at] { slope } else { term.residual(0.0, slope) };
                let floor =
                    if column + 1 == features { 1.0 / INTERCEPT_MARGIN } else { RESOLUTION };
                let least = term.l2 + floor * preconditioner.diagonal[at];
                [if slope == 0.0 { 0.0 } else { slope * slope / 2.0 / least }]
            });
            if margin * decrease + left <= allowance {
                return Ok(margin * decrease + left);
            }
            preconditioner.apply(objective, &residual, Some(&free), &mut scaled);
            let [size] = vectors::sum(features * width, |at| [residual[at] * scaled[at]]);
            vectors::update_2d(&mut direction, width, |_, at, old| {
                size / old_size * old - scaled[at]
            });
            objective.multiply(&direction, &mut change).await;
            let curvature = objective.hessian_product(&point.rows, &change, &mut curved);
            objective.multiply_transposed(&curved, &mut product).await?;
            let ridge = |column, at: usize| penalty.of(column).l2 * direction[at];
            let [of_ridge] =
                vectors::sum_2d(features, width, |j, at| [ridge(j, at) * direction[at]]);
            let step = size / (curvature + of_ridge);
            decrease += step * size / 2.0;
            if !(step > 0.0 && margin * decrease <= allowance) {
                break;
            }
            vectors::update_2d(&mut residual, width, |j, at, old| {
                old + step * (product[at] + ridge(j, at))
            });
            old_size = size;
        }
        Ok(f64::INFINITY)
    }
}
