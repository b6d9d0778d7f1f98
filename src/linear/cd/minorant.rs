//! A quadratic that lies below the squared loss, and so bounds the distance to the minimum.
//!
//! Leaving rows out of a Gram matrix can only flatten it, and rounding can steepen it only so much.
//! The bound is then a few times the distance, however weak the L2 penalty is.

use super::gram::Gram;
use super::panels::ROUNDING;
use crate::error::Result;
use crate::linear::blocks::Pace;
use crate::linear::objective::{Objective, Point};
use crate::num::memory;
use crate::num::vector::dot;

/// For any rounded value r with error e, (r - e)² ≥ (1 - `SLACK`) r² - e² / `SLACK`.
const SLACK: f64 = 0.1;

pub struct Minorant {
    /// The weights, and the intercept if there is one.
    size: usize,
    /// The lower Cholesky factor of its Hessian.
    factor: Vec<f64>,
}

impl Minorant {
    /// From a rounded matrix. There is none where columns are too nearly dependent.
    pub async fn new(objective: &Objective<'_>, gram: &Gram) -> Result<Option<Self>> {
        let (design, penalty) = (objective.design(), &objective.penalty);
        let size = design.columns() + usize::from(design.intercept);
        let (mut factor, mut pace) = (memory::filled(0.0, size, size)?, Pace::default());
        for line in 0..size {
            let (earlier, own) = factor.split_at_mut(line * size);
            for (other, earlier) in earlier.chunks(size).enumerate() {
                let product = (1.0 - SLACK) * gram.share * gram.uncentred(line, other);
                own[other] = (product - dot(&own[..other], earlier)) / earlier[other];
            }
            let kept = 1.0 - SLACK - size as f64 * ROUNDING / SLACK;
            let square = kept * gram.share * gram.uncentred(line, line) + penalty.of(line).l2;
            own[line] = (square - dot(&own[..line], own)).sqrt();
            if !own[line].is_normal() {
                return Ok(None);
            }
            pace.spend(line * line).await;
        }
        Ok(Some(Self { size, factor }))
    }

    /// How far a point whose gradient is known can be above the minimum.
    pub fn bound(&self, objective: &Objective<'_>, point: &Point) -> f64 {
        let mut solved = Vec::with_capacity(self.size);
        for (at, line) in self.factor.chunks(self.size).enumerate() {
            // Any subgradient gives a bound, so a weight at zero takes the one that adds least.
            let slope = point.gradient[at] - dot(&solved, line);
            solved.push(objective.penalty.of(at).residual(point.weights[at], slope) / line[at]);
        }
        dot(&solved, &solved) / 2.0
    }
}
