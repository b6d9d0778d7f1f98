//! What the rows should score, and the sums over them that every solver needs.

use std::ops::Range;

use super::{BuiltinLoss, Loss};
use crate::error::Result;
use crate::num::{exp, from_ordered_bits, ln, memory, ordered_bits, parallel, quantile};
use crate::task::pause;

/// One finite label a row, with weights that are not negative and not all zero.
#[derive(Clone, Debug, Default)]
pub struct Targets {
    /// A number, or the index of a class.
    pub labels: Vec<f64>,
    /// As the user gave them, unscaled.
    pub weights: Option<Vec<f64>>,
    /// Never present where a row has several scores.
    pub offsets: Option<Vec<f64>>,
}

impl Targets {
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub fn weights_of(&self, rows: Range<usize>) -> Option<&[f64]> {
        self.weights.as_ref().map(|weights| &weights[rows])
    }

    #[inline]
    pub fn offset(&self, row: usize) -> f64 {
        self.offsets.as_ref().map_or(0.0, |offsets| offsets[row])
    }

    /// How many rows have a weight above zero.
    pub fn rows_with_weight(&self) -> usize {
        let count = |weights: &Vec<f64>| weights.iter().filter(|&&weight| weight > 0.0).count();
        self.weights.as_ref().map_or(self.rows(), count)
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.rows() as f64, |weights| weights.iter().sum())
    }

    pub fn subset(&self, rows: &[u32]) -> Result<Self> {
        let pick =
            |values: &Vec<f64>| memory::collect(rows.iter().map(|&row| values[row as usize]));
        Ok(Self {
            labels: pick(&self.labels)?,
            weights: self.weights.as_ref().map(pick).transpose()?,
            offsets: self.offsets.as_ref().map(pick).transpose()?,
        })
    }

    /// The weighted mean loss of row-major scores that include the offsets.
    pub fn mean_loss(&self, loss: &impl Loss, scores: &[f64]) -> f64 {
        let width = loss.scores();
        let total = |rows: Range<usize>| {
            let scores = &scores[rows.start * width..rows.end * width];
            loss.total(&self.labels[rows.clone()], self.weights_of(rows), scores)
        };
        parallel::sum(self.rows(), 2048, &total) / self.total_weight()
    }

    /// The weighted sum of a term of each row.
    fn sum(&self, term: impl Fn(usize) -> f64 + Sync) -> f64 {
        parallel::sum(self.rows(), 8192, &|rows| self.sum_over(rows, &term))
    }

    fn sum_over(&self, rows: Range<usize>, term: &impl Fn(usize) -> f64) -> f64 {
        rows.map(|row| self.weight(row) * term(row)).sum()
    }

    /// The least value that has this share of the weight at or below it.
    pub async fn quantile(&self, value: &(dyn Fn(usize) -> f64 + Sync), level: f64) -> Result<f64> {
        let mut rows = memory::collect((0..self.rows()).map(|row| (value(row), self.weight(row))))?;
        pause().await;
        let found = quantile(&mut rows, level);
        pause().await;
        Ok(found + 0.0)
    }

    /// The scores of the best model that uses no feature, offsets apart.
    pub async fn best_constant(&self, loss: &BuiltinLoss) -> Result<Vec<f64>> {
        let total = self.total_weight();
        let residual = |row: usize| self.labels[row] - self.offset(row);
        // A class or a count that never occurs would otherwise have an infinite score.
        let log_share = |weight: f64| ln((weight / total).max(1e-15));
        Ok(match *loss {
            BuiltinLoss::Squared => vec![self.sum(residual) / total],
            BuiltinLoss::Quantile { level } => vec![self.quantile(&residual, level).await?],
            BuiltinLoss::Poisson => {
                let exposure = self.sum(|row| exp(self.offset(row)));
                vec![log_share(self.sum(|row| self.labels[row])) - ln(exposure / total)]
            }
            BuiltinLoss::Softmax { classes } => {
                let mut weights = vec![0.0; classes];
                (0..self.rows())
                    .for_each(|row| weights[self.labels[row] as usize] += self.weight(row));
                weights.into_iter().map(log_share).collect()
            }
            BuiltinLoss::Logistic if self.offsets.is_none() => {
                let positive = self.sum(|row| self.labels[row]);
                vec![log_share(positive) - log_share(total - positive)]
            }
            _ => {
                let slope = |constant: f64| {
                    self.sum(|row| {
                        let (mut first, mut second) = ([0.0], [0.0]);
                        let score = [constant + self.offset(row)];
                        loss.derivatives(self.labels[row], &score, &mut first, &mut second);
                        first[0]
                    })
                };
                let reach =
                    (0..self.rows()).map(|row| residual(row).abs()).fold(0.0, f64::max) + 40.0;
                vec![first_not_negative(slope, -reach, reach).await]
            }
        })
    }
}

/// The first number at which a rising function is not negative. Bisecting the bits finds it
/// exactly, whatever its size.
async fn first_not_negative(function: impl Fn(f64) -> f64, low: f64, high: f64) -> f64 {
    let (mut low, mut high) = (ordered_bits(low), ordered_bits(high));
    while high - low > 1 {
        let middle = low.midpoint(high);
        if function(from_ordered_bits(middle)) < 0.0 {
            low = middle
        } else {
            high = middle
        }
        pause().await;
    }
    from_ordered_bits(high) + 0.0
}
