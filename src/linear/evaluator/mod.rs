//! The gradient evaluator: the one place that passes over the data for the gradient methods.

mod evaluation;
mod public;

use std::borrow::Cow;
use std::sync::Arc;

pub use evaluation::Evaluation;

use super::matrix::Design;
use super::matrix::kernels::{BLOCK, fetch};
use super::vectors;
use crate::error::Result;
use crate::loss::Loss;
use crate::num::{memory, parallel};

/// Evaluates the weighted mean loss of a linear model, and its gradient, on all threads.
///
/// Weights are a slice with [`Loss::scores`] entries for each feature and then for the intercept,
/// which counts as a feature whose value is always 1. No result depends on the number of threads.
///
/// This fits a line by gradient descent, under a loss that tabfit does not have:
///
/// ```
/// use tabfit::{Carried, GradientEvaluator, Loss, Table};
///
/// /// Squared near the label and linear far from it, without a kink.
/// struct PseudoHuber;
///
/// impl Loss for PseudoHuber {
///     fn value(&self, label: f64, scores: &[f64]) -> f64 {
///         (scores[0] - label).hypot(1.0) - 1.0
///     }
///
///     fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
///         let root = (scores[0] - label).hypot(1.0);
///         gradient[0] = (scores[0] - label) / root;
///         hessian[0] = root.powi(-3);
///     }
///
///     fn curvature_bound(&self) -> Option<f64> {
///         Some(1.0)
///     }
/// }
///
/// let mut carried = Carried::default();
/// carried.labels = Some(vec![-1.0, 1.0, 3.0, 5.0]);
/// let table = Table::from_dense(&[-1.0, 0.0, 1.0, 2.0], 1, carried)?;
/// let evaluator = GradientEvaluator::new(&table, PseudoHuber)?;
///
/// let step = 1.0 / evaluator.curvature_bound()?.expect("the loss has a bound");
/// let mut weights = vec![0.0; evaluator.dimension()];
/// for _ in 0..200 {
///     let gradient = evaluator.gradient(&weights)?;
///     weights.iter_mut().zip(gradient).for_each(|(weight, slope)| *weight -= step * slope);
/// }
/// assert!((weights[0] - 2.0).abs() < 1e-9 && (weights[1] - 1.0).abs() < 1e-9);
/// assert!(evaluator.loss(&weights)? < 1e-15);
/// # Ok::<(), tabfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GradientEvaluator<'a, L> {
    pub(super) design: Arc<Design<'a>>,
    pub(super) loss: L,
    pub(super) labels: Cow<'a, [f64]>,
    /// Each row's share of the weight.
    pub(super) shares: Vec<f64>,
    pub(super) offsets: Option<&'a [f64]>,
}

impl<L: Loss> GradientEvaluator<'_, L> {
    /// Scores all rows into `out`, and returns the mean loss.
    pub(super) async fn evaluate(&self, weights: &[f64], out: &mut Evaluation) -> f64 {
        self.score(weights, &mut out.scores).await;
        self.measure(out).await
    }

    /// Writes all rows' scores, offsets included.
    pub(super) async fn score(&self, weights: &[f64], scores: &mut [f64]) {
        self.design.multiply(weights, scores).await;
        if let Some(offsets) = self.offsets {
            vectors::update(scores, |row, score| score + offsets[row]);
        }
    }

    /// The mean loss at the scores in `out`, whose derivatives it brings up to date.
    pub(super) async fn measure(&self, out: &mut Evaluation) -> f64 {
        out.measure(&self.loss, &self.labels, &self.shares).await
    }

    /// Writes one row's scores and the unweighted derivatives of its loss into `out`.
    pub(super) fn evaluate_row(&self, row: usize, weights: &[f64], out: &mut Evaluation) {
        self.design.row(row).score(weights, &mut out.scores);
        self.derive_row(row, out);
    }

    /// Adds a row's offset to the scores in `out`, and writes the unweighted derivatives.
    #[inline]
    fn derive_row(&self, row: usize, out: &mut Evaluation) {
        out.scores[0] += self.offsets.map_or(0.0, |offsets| offsets[row]);
        self.loss.derivatives(self.labels[row], &out.scores, &mut out.gradients, &mut out.hessians);
    }

    /// Brings rows that lie far apart into the cache all at once, rather than one after another.
    pub(super) fn fetch(&self, rows: &[u32]) {
        for &row in rows {
            let (row, entries) = (row as usize, self.design.row(row as usize));
            fetch(entries.dense);
            fetch(entries.indices);
            fetch(entries.values);
            fetch(&self.labels[row..=row]);
        }
    }

    /// Each row's squared length, with each column's square counted `scales` times.
    pub(super) async fn row_norms(&self, scales: &[f64]) -> Result<Vec<f64>> {
        let mut norms = memory::filled(0.0, self.design.rows(), 1)?;
        let design = &self.design;
        let height = BLOCK.div_ceil(design.entries() / design.rows() + 1);
        parallel::paced(norms.chunks_mut(height).enumerate(), BLOCK, |(block, out)| {
            write_norms(design, block * height, scales, out);
        })
        .await;
        Ok(norms)
    }
}

fn write_norms(design: &Design<'_>, first_row: usize, scales: &[f64], out: &mut [f64]) {
    for (row, out) in (first_row..).zip(out) {
        let mut sum = scales[design.columns()];
        design.row(row).for_each(|column, value| sum += scales[column] * value * value);
        *out = sum;
    }
}
