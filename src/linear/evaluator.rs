//! The gradient evaluator: the one place that passes over the data for the gradient methods.

use std::borrow::Cow;

use super::blocks;
use super::design::Design;
use crate::error::Result;
use crate::loss::{Loss, Targets};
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
        let height = 2048_usize.div_ceil(width);
        let size = height * width;
        let pieces = self.first.chunks_mut(size).zip(self.second.chunks_mut(size)).enumerate();
        let [total, ..] = blocks::sum(pieces, &|(block, (first, second))| {
            let rows = block * height..block * height + first.len() / width;
            let scores = &self.scores[block * size..][..first.len()];
            let (labels, shares) = (&labels[rows.clone()], Some(&shares[rows]));
            let total = loss.total_with_derivatives(labels, shares, scores, first, second);
            [total, 0.0, 0.0, 0.0]
        })
        .await;
        total
    }
}

/// Each row's weight over the sum of all.
pub fn shares(targets: &Targets) -> Result<Vec<f64>> {
    let weights = || (0..targets.rows()).map(|row| targets.weight(row));
    // Dividing by the largest first keeps the sum finite.
    let largest = weights().fold(0.0, f64::max);
    let total: f64 = weights().map(|weight| weight / largest).sum();
    memory::collect(weights().map(|weight| weight / largest / total))
}

/// Evaluates the weighted mean loss of a linear model, and its gradient, on all threads.
#[derive(Clone, Debug)]
pub struct GradientEvaluator<'a, L> {
    pub(super) design: Design<'a>,
    pub(super) loss: L,
    pub(super) labels: Cow<'a, [f64]>,
    /// Each row's share of the weight.
    pub(super) shares: Vec<f64>,
    pub(super) offsets: Option<&'a [f64]>,
}

impl<L: Loss> GradientEvaluator<'_, L> {
    /// Scores all rows into `fit`, and returns the mean loss.
    pub(super) async fn fit(&self, weights: &[f64], fit: &mut Fit) -> f64 {
        self.design.multiply(weights, &mut fit.scores).await;
        if let Some(offsets) = self.offsets {
            blocks::update(&mut fit.scores, 1, |row, _, score| score + offsets[row]).await;
        }
        self.measure(fit).await
    }

    /// The mean loss at the scores in `fit`, whose derivatives it brings up to date.
    pub(super) async fn measure(&self, fit: &mut Fit) -> f64 {
        fit.measure(&self.loss, &self.labels, &self.shares).await
    }

    /// Writes one row's scores and the unweighted derivatives of its loss into `fit`.
    #[inline]
    pub(super) fn fit_row(&self, row: usize, weights: &[f64], scale: f64, fit: &mut Fit) {
        self.design.row(row).score(weights, &mut fit.scores);
        let offset = self.offsets.map_or(0.0, |offsets| offsets[row]);
        let intercepts = &weights[weights.len() - fit.scores.len()..];
        for (score, intercept) in fit.scores.iter_mut().zip(intercepts) {
            *score += (scale - 1.0) * (*score - intercept) + offset;
        }
        self.loss.derivatives(self.labels[row], &fit.scores, &mut fit.first, &mut fit.second);
    }

    /// Each row's squared length, with each column's square counted `metric` times.
    pub(super) async fn row_norms(&self, metric: &[f64]) -> Result<Vec<f64>> {
        let mut norms = memory::filled(0.0, self.design.rows(), 1)?;
        let design = &self.design;
        design
            .for_rows(&mut norms, 1, &|row, norm| {
                let mut sum = metric[design.columns()];
                design.row(row).for_each(|column, value| sum += metric[column] * value * value);
                norm[0] = sum;
            })
            .await;
        Ok(norms)
    }
}
