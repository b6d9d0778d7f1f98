//! How well some weights fit each row.

use super::blocks;
use crate::error::Result;
use crate::loss::Loss;
use crate::num::memory;

/// Each row's scores, with the first and second derivatives of the mean loss in them.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    pub scores: Vec<f64>,
    pub first: Vec<f64>,
    pub second: Vec<f64>,
}

impl Fit {
    pub fn new(rows: usize, width: usize) -> Result<Self> {
        let zeros = || memory::filled(0.0, rows, width);
        Ok(Self { scores: zeros()?, first: zeros()?, second: zeros()? })
    }

    /// Brings the derivatives up to date with the scores, and returns the mean loss.
    pub async fn measure(&mut self, loss: &impl Loss, labels: &[f64], shares: &[f64]) -> f64 {
        let width = loss.scores();
        let (scores, outputs) = (&self.scores, [&mut self.first[..], &mut self.second[..]]);
        let height = 2048_usize.div_ceil(width);
        let [total, ..] = blocks::sum(labels.len(), height, outputs, |rows, [first, second]| {
            let scores = &scores[rows.start * width..rows.end * width];
            let (labels, shares) = (&labels[rows.clone()], Some(&shares[rows]));
            [loss.total_with_derivatives(labels, shares, scores, first, second), 0.0, 0.0, 0.0]
        })
        .await;
        total
    }
}
