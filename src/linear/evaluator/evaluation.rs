//! The loss and its derivatives, row by row, at some weights.

use crate::error::Result;
use crate::loss::Loss;
use crate::num::{memory, parallel};

/// The scores that one thread takes at a time, and about how many nanoseconds they cost.
const BLOCK: usize = 2048;
const BLOCK_COST: usize = 16 * BLOCK;

/// Each row's scores, with the gradient of the mean loss in them and its Hessian's diagonal.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    pub scores: Vec<f64>,
    pub gradients: Vec<f64>,
    pub hessians: Vec<f64>,
}

impl Evaluation {
    pub fn new(rows: usize, width: usize) -> Result<Self> {
        let zeros = || memory::filled(0.0, rows, width);
        Ok(Self { scores: zeros()?, gradients: zeros()?, hessians: zeros()? })
    }

    /// Brings the derivatives up to date with the scores, and returns the mean loss.
    pub async fn measure(&mut self, loss: &impl Loss, labels: &[f64], shares: &[f64]) -> f64 {
        let height = BLOCK.div_ceil(loss.scores());
        let size = height * loss.scores();

        let inputs = parallel::ranges(0..labels.len(), height).zip(self.scores.chunks(size));
        let outputs = self.gradients.chunks_mut(size).zip(self.hessians.chunks_mut(size));
        let blocks = inputs.zip(outputs);
        let totals =
            parallel::paced_map(blocks, BLOCK_COST, |((rows, scores), (gradients, hessians))| {
                let (labels, shares) = (&labels[rows.clone()], Some(&shares[rows]));
                loss.total_with_derivatives(labels, shares, scores, gradients, hessians)
            });
        parallel::total(totals.await)
    }
}
