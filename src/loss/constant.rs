//! The best model that uses no feature: where training starts, and the baseline of every score.

use super::Loss;
use super::builtin::BuiltinLoss;
use super::targets::Targets;
use crate::error::Result;
use crate::task::pause;

impl Targets {
    /// The constant scores with the least loss, offsets apart.
    pub async fn best_constant(&self, loss: &BuiltinLoss) -> Result<Vec<f64>> {
        if let Some(scores) = loss.best_constant(self)? {
            return Ok(scores);
        }
        let slope = |constant: f64| {
            self.sum(|row| {
                let (mut gradient, mut hessian) = ([0.0], [0.0]);
                let score = [constant + self.offset(row)];
                loss.derivatives(self.labels[row], &score, &mut gradient, &mut hessian);
                gradient[0]
            })
        };
        let link = loss.link();
        let distance = |row: usize| link.score(self.labels[row]).unwrap_or(0.0) - self.offset(row);
        // Beyond 40, a probability rounds to 0 or 1.
        let reach = (0..self.rows()).map(|row| distance(row).abs()).fold(0.0, f64::max) + 40.0;
        Ok(vec![first_not_negative(slope, -reach, reach).await])
    }
}

/// The first number at which a rising function is not negative. Bisecting the doubles by their
/// rank finds it exactly in 64 passes, whatever its size.
async fn first_not_negative(function: impl Fn(f64) -> f64, low: f64, high: f64) -> f64 {
    let rank = |value: f64| value.abs().to_bits() as i64 * value.signum() as i64;
    let value = |rank: i64| f64::from_bits(rank.unsigned_abs()).copysign(rank as f64);
    let (mut low, mut high) = (rank(low), rank(high));
    while high.abs_diff(low) > 1 {
        let middle = low.midpoint(high);
        if function(value(middle)) < 0.0 {
            low = middle;
        } else {
            high = middle;
        }
        pause().await;
    }
    value(high)
}
