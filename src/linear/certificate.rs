//! Bounds on how far the objective is above its minimum.
//!
//! The duality gap is cheap, but it assumes the worst about the loss's curvature, and without a
//! penalty it says nothing. Where it lags, a Newton step is solved for, though never taken: the fall
//! that it promises, plus the gap that would be left, is a far closer bound.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::blocks;
use super::kernels::sum_lines;
use super::objective::{Objective, Point};
use super::penalty::shrink;
use super::preconditioner::{Preconditioner, RESOLUTION};
use crate::error::Result;
use crate::loss::{BuiltinLoss, Loss};
use crate::num::memory;

/// The intercept has no penalty to bound it. Its Newton step's fall counts this many times.
const INTERCEPT_MARGIN: f64 = 100.0;
/// An objective below this share of the constant model's counts as zero.
const ABOUT_ZERO: f64 = 1e-6;

pub struct Certifier {
    tolerance: f64,
    /// The columns' means and variances.
    spreads: Preconditioner,
    /// The passes after which a Newton step may next be solved for.
    next_probe: f64,
}

/// What a gradient says about the distance to the minimum.
struct Distance {
    bound: f64,
    /// The distance if the columns were uncorrelated.
    estimate: f64,
}

impl Certifier {
    pub async fn new(objective: &Objective<'_>, tolerance: f64) -> Result<Self> {
        let spreads = Preconditioner::uniform(objective, 1.0).await?;
        let next_probe = if objective.penalty.is_none() { 0.0 } else { 100.0 };
        Ok(Self { tolerance, spreads, next_probe })
    }

    /// How far above the minimum a converged objective may be.
    pub fn allowance(&self, objective: &Objective<'_>, value: f64) -> f64 {
        self.tolerance * value.abs().max(ABOUT_ZERO * objective.constant.abs())
    }

    /// An upper bound on the distance to the minimum. At the `last` check, no effort is spared.
    pub async fn bound(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Point,
        last: bool,
    ) -> Result<f64> {
        objective.differentiate(point).await?;
        let allowance = self.allowance(objective, point.objective);
        let Distance { bound, estimate } = self.distance(objective, point, &point.gradient).await;
        let before = objective.passes();
        if bound <= allowance || estimate > allowance || !(last || before >= self.next_probe) {
            return Ok(bound);
        }
        let budget = if last { before.max(200.0) } else { (before / 3.0).max(20.0) };
        let probed = self.probe(objective, point, allowance, budget as usize).await?;
        // Probes take at most a quarter of the work.
        self.next_probe = objective.passes() + 3.0 * (objective.passes() - before);
        Ok(bound.min(probed))
    }

    async fn distance(
        &self,
        objective: &Objective<'_>,
        point: &Point,
        gradient: &[f64],
    ) -> Distance {
        let (width, columns, penalty) =
            (objective.width(), objective.design().columns(), &objective.penalty);
        let (weights, second) = (&point.weights, &point.fit.second);
        let mut curvatures = vec![0.0; width];
        sum_lines(second, &mut curvatures);
        let over = |square: f64, by: f64| if square == 0.0 { 0.0 } else { square / by };
        let of_intercept = &gradient[columns * width..];
        let intercept: f64 = (of_intercept.iter().zip(&curvatures))
            .map(|(slope, curvature)| over(slope * slope, 2.0 * curvature))
            .sum();

        let slope = |column: usize, at: usize| {
            gradient[at] - self.spreads.centres[column] * of_intercept[at - column * width]
        };
        let [residual, estimate, ..] = blocks::total_of_lines(columns, width, |column, at| {
            let (term, weight, slope) = (penalty.of(column), weights[at], slope(column, at));
            let curvature = curvatures[at - column * width] * self.spreads.diagonal[at];
            let residual = term.residual(weight, slope);
            let half_square = residual * residual / 2.0;
            // With an L2 penalty this bounds the duality gap. Without, it takes the columns to be
            // as nearly dependent as double precision can tell.
            let least = term.l2 + RESOLUTION * curvature;
            [over(half_square, least), over(half_square, term.l2 + curvature)]
        })
        .await;
        let mut bound =
            (point.objective - objective.floor).min(residual + INTERCEPT_MARGIN * intercept);

        if penalty.l1 > 0.0 {
            // The lasso's gap, with the L2 penalty counted as loss: shrink the gradient until it is
            // dual feasible. By convexity that costs at most the same share of the loss.
            let slope =
                |column: usize, at: usize| slope(column, at) + penalty.of(column).l2 * weights[at];
            let excess = AtomicU64::new(1_f64.to_bits());
            let [lasso, product, ..] = blocks::total_of_lines(columns, width, |column, at| {
                let (l1, slope) = (penalty.of(column).l1, slope(column, at));
                let ratio = slope.abs() / l1;
                if ratio > f64::from_bits(excess.load(Relaxed)) {
                    // The bits of positive numbers are in their order.
                    excess.fetch_max(ratio.to_bits(), Relaxed);
                }
                [l1 * weights[at].abs(), weights[at] * slope]
            })
            .await;
            let excess = f64::from_bits(excess.into_inner());
            let smooth = point.objective - lasso - objective.floor;
            let gap = (1.0 - 1.0 / excess) * smooth + lasso + product / excess;
            bound = bound.min(gap + INTERCEPT_MARGIN * intercept);
        }
        Distance { bound, estimate: estimate + intercept }
    }

    /// Solves for the Newton step by linear conjugate gradient, for at most `budget` passes.
    async fn probe(
        &self,
        objective: &Objective<'_>,
        point: &Point,
        allowance: f64,
        budget: usize,
    ) -> Result<f64> {
        let (width, lines, penalty) = (objective.width(), objective.lines(), &objective.penalty);
        let mut preconditioner = Preconditioner::uniform(objective, 1.0).await?;
        preconditioner.refresh(objective, &point.fit.second).await?;
        let (mut residual, mut scaled) = (objective.zeros()?, objective.zeros()?);
        let (mut direction, mut product) = (objective.zeros()?, objective.zeros()?);
        let (mut change, mut bent) = (objective.row_zeros()?, objective.row_zeros()?);

        // A weight that the L1 penalty holds at zero stays there, and keeps its bare slope.
        let mut free = memory::filled(true, lines, width)?;
        for (at, free) in free.iter_mut().enumerate().filter(|_| penalty.l1 > 0.0) {
            *free =
                point.weights[at] != 0.0 || point.gradient[at].abs() >= penalty.of(at / width).l1;
        }
        blocks::update_lines(&mut residual, width, |column, at, _| {
            let slope = point.gradient[at];
            if free[at] { penalty.of(column).residual(point.weights[at], slope) } else { slope }
        })
        .await;

        // Far along an exponential tail, the true fall is twice what a parabola promises.
        let margin = if objective.loss() == BuiltinLoss::Squared { 1.0 } else { 2.0 };
        let (mut fall, mut old_size) = (0.0, f64::INFINITY);
        for _ in 0..budget {
            let [left, ..] = blocks::total_of_lines(lines, width, |column, at| {
                let term = penalty.of(column);
                let slope = preconditioner.centred(&residual, column, at);
                let slope = if free[at] { slope } else { shrink(slope, term.l1) };
                let floor = if column + 1 == lines { 1.0 / INTERCEPT_MARGIN } else { RESOLUTION };
                let least = term.l2 + floor * preconditioner.diagonal[at];
                [if slope == 0.0 { 0.0 } else { slope * slope / 2.0 / least }]
            })
            .await;
            if margin * fall + left <= allowance {
                return Ok(margin * fall + left);
            }
            preconditioner.apply(objective, &residual, Some(&free), &mut scaled).await;
            let [size, ..] = blocks::total(lines * width, |at| [residual[at] * scaled[at]]).await;
            blocks::update_lines(&mut direction, width, |_, at, old| {
                size / old_size * old - scaled[at]
            })
            .await;
            objective.scores_along(&direction, &mut change).await;
            let curvature = objective.bend(&point.fit, &change, &mut bent).await;
            objective.gradient_from(&bent, &mut product).await?;
            let ridge = |column, at: usize| penalty.of(column).l2 * direction[at];
            let [of_ridge, ..] =
                blocks::total_of_lines(lines, width, |j, at| [ridge(j, at) * direction[at]]).await;
            let step = size / (curvature + of_ridge);
            fall += step * size / 2.0;
            if !(step > 0.0 && margin * fall <= allowance) {
                break;
            }
            blocks::update_lines(&mut residual, width, |j, at, old| {
                old + step * (product[at] + ridge(j, at))
            })
            .await;
            old_size = size;
        }
        Ok(f64::INFINITY)
    }
}

/// Whether the loss has a gradient that a certificate can rest on.
pub fn is_smooth(loss: &BuiltinLoss) -> bool {
    loss.curvature_bound().is_some() || *loss == BuiltinLoss::Poisson
}
