//! What the rows should score, and the sums over them that every solver needs.

use std::ops::Range;

use super::Loss;
use crate::error::Result;
use crate::num::{ln, memory, parallel, quantile};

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

    /// The label less the offset.
    #[inline]
    pub fn residual(&self, row: usize) -> f64 {
        self.labels[row] - self.offset(row)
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
        parallel::sum(self.rows(), 2048, total) / self.total_weight()
    }

    /// The weighted sum of a term of each row.
    pub fn sum(&self, term: impl Fn(usize) -> f64 + Sync) -> f64 {
        let weighted = |row: usize| self.weight(row) * term(row);
        parallel::sum(self.rows(), 8192, |rows| rows.map(weighted).sum::<f64>())
    }

    /// The least value that has this share of the weight at or below it.
    pub fn quantile_of(&self, value: impl Fn(usize) -> f64, level: f64) -> Result<f64> {
        let mut rows = memory::collect((0..self.rows()).map(|row| (value(row), self.weight(row))))?;
        Ok(quantile(&mut rows, level) + 0.0)
    }

    pub fn median(&self, value: impl Fn(usize) -> f64) -> Result<f64> {
        let lower = self.quantile_of(&value, 0.5)?;
        Ok(lower.midpoint(-self.quantile_of(|row| -value(row), 0.5)?))
    }

    /// The standard deviation that normal residuals with this median absolute deviation have. Where
    /// most are equal that is zero, and the mean absolute deviation stands in.
    pub fn robust_deviation(&self) -> Result<f64> {
        let centre = self.median(|row| self.residual(row))?;
        let distance = |row: usize| (self.residual(row) - centre).abs();
        let mean = (0..self.rows()).map(|row| self.weight(row) * distance(row)).sum::<f64>()
            / self.total_weight();
        let deviations = [1.4826 * self.median(distance)?, 1.2533 * mean];
        Ok(deviations.into_iter().find(|&deviation| deviation > 0.0).unwrap_or(1.0))
    }
}

/// The logarithm of a share, kept finite for a class or a count that never occurs.
pub fn log_share(part: f64, total: f64) -> f64 {
    ln((part / total).max(1e-15))
}
