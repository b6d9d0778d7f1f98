//! The rows at hand, and the passes over them. With several scores a row, a pass holds those of
//! only a few rows at a time.

use std::ops::Range;
use std::sync::Arc;

use super::hessian::Hessian;
use super::support::Support;
use crate::error::Result;
use crate::linear::evaluator::Evaluation;
use crate::linear::matrix::Design;
use crate::linear::matrix::kernels::gather;
use crate::loss::{BuiltinLoss, Link, Loss};
use crate::model::triangle;
use crate::num::vector::add_scaled;
use crate::num::{exp, memory, mix, parallel};
use crate::task::pause;

/// About the multiply-adds of the rows that are scored together, at most.
const SLAB: usize = 1 << 21;
/// The most multiply-adds that go into the Hessian's blocks. More rows than that are sampled.
const BLOCK_WORK: usize = 1 << 24;

pub struct Batch<'a> {
    pub design: Arc<Design<'a>>,
    pub support: Support,
    /// The features of the Hessian's blocks. The intercept is the last.
    pub block: Vec<usize>,
    pub loss: BuiltinLoss,
    pub labels: &'a [f64],
    pub shares: Vec<f64>,
    /// The part of each score that is not the linear term's: offsets and trees.
    pub fixed: Option<Vec<f64>>,
}

/// What the rows say at some weights, beside their gradient.
pub struct Curvature {
    /// The Hessian's exact diagonal.
    pub diagonal: Vec<f64>,
    pub blocks: Vec<f64>,
    /// The mean of 1 / Σ exp(score), for a loss with probabilities.
    pub inverse_normaliser: f64,
}

impl Batch<'_> {
    /// Calls `visit` with each feature of a row and its value, the intercept included.
    #[inline(always)]
    fn for_each_entry(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        self.design.for_each_entry(row, &mut visit);
        if self.design.intercept {
            visit(self.design.columns(), 1.0);
        }
    }

    /// Evaluates slab after slab of rows for `visit`, and returns the mean loss. `sums` gets its
    /// gradient or, given `squares`, the diagonal of the Hessians that `visit` has left.
    async fn pass(
        &self,
        weights: &[f64],
        (sums, squares): (&mut [f64], bool),
        visit: &mut (dyn FnMut(Range<usize>, &mut Evaluation) + Send),
    ) -> Result<f64> {
        let (width, rows) = (self.loss.scores(), self.design.rows());
        // One score has every weight, so the design's own kernels serve. This holds each row's
        // score, and then its factor in the sums.
        let mut all = memory::filled(0.0, rows, usize::from(width == 1 && self.design.intercept))?;
        if !all.is_empty() {
            self.design.multiply(weights, &mut all).await;
            self.fixed.iter().for_each(|fixed| add_scaled(&mut all, 1.0, fixed));
        }
        sums.fill(0.0);
        let row_work = (self.design.entries() / rows + 32).saturating_mul(width);
        let height = (SLAB / row_work).clamp(1, rows);
        let (mut slab, mut total) = (Evaluation::default(), 0.0);
        for rows in parallel::ranges(0..rows, height) {
            if slab.scores.len() != rows.len() * width {
                slab = Evaluation::new(rows.len(), width)?;
            }
            match all.get(rows.clone()) {
                Some(scores) => slab.scores.copy_from_slice(scores),
                None => {
                    parallel::for_chunks(&mut slab.scores, height.div_ceil(8) * width, |at, out| {
                        self.score(rows.start + at / width, weights, out);
                    })
                }
            }
            let (labels, shares) = (&self.labels[rows.clone()], &self.shares[rows.clone()]);
            total += slab.measure(&self.loss, labels, shares).await;
            visit(rows.clone(), &mut slab);
            let factors = if squares { &slab.hessians } else { &slab.gradients };
            match all.get_mut(rows.clone()) {
                Some(out) => out.copy_from_slice(factors),
                None => self.add_rows(rows, factors, squares, sums),
            }
            pause().await;
        }
        if !all.is_empty() && squares {
            let mut moments = memory::filled(0.0, sums.len(), 2)?;
            self.design.moments(&all, &mut moments).await?;
            gather(sums, &moments[1..], 2);
        } else if !all.is_empty() {
            self.design.multiply_transposed(&all, sums).await?;
        }
        Ok(total)
    }

    fn score(&self, first_row: usize, weights: &[f64], scores: &mut [f64]) {
        let width = self.loss.scores();
        match &self.fixed {
            Some(fixed) => scores.copy_from_slice(&fixed[first_row * width..][..scores.len()]),
            None => scores.fill(0.0),
        }
        for (row, scores) in (first_row..).zip(scores.chunks_mut(width)) {
            self.for_each_entry(row, |feature, value| {
                self.support.add_to_row(feature, value, weights, scores);
            });
        }
    }

    /// Adds each row's `factors`, times its values or their `squares`, to the sums of its features.
    fn add_rows(&self, rows: Range<usize>, factors: &[f64], squares: bool, sums: &mut [f64]) {
        for (row, factors) in rows.zip(factors.chunks(self.loss.scores())) {
            self.for_each_entry(row, |feature, value| {
                let value = if squares { value * value } else { value };
                self.support.add_from_row(feature, value, factors, sums);
            });
        }
    }

    /// Writes the gradient of the mean loss, and returns that loss.
    pub async fn gradient(&self, weights: &[f64], out: &mut [f64]) -> Result<f64> {
        self.pass(weights, (out, false), &mut |_, _| {}).await
    }

    /// The curvature at `weights`, and the mean loss. A kink is smoothed over the typical size of
    /// a residual, which `mean_loss` gives.
    pub async fn curvature(&self, weights: &[f64], mean_loss: f64) -> Result<(Curvature, f64)> {
        let (width, size) = (self.loss.scores(), triangle(self.block.len()));
        let (mut diagonal, mut blocks) = (self.support.zeros()?, vec![0.0; width * size]);
        let stride = self.design.rows().div_ceil(BLOCK_WORK / blocks.len());
        let (mut totals, mut inverse_normaliser) = (vec![0.0; width], 0.0);
        let mut places = memory::filled(None, self.design.columns(), 1)?;
        for (place, &feature) in self.block[..self.block.len() - 1].iter().enumerate() {
            places[feature] = Some(place as u8);
        }
        let mut values = vec![0.0; self.block.len()];
        let mut visit = |rows: Range<usize>, slab: &mut Evaluation| {
            for (within, row) in rows.enumerate().filter(|(_, row)| self.shares[*row] > 0.0) {
                let own = within * width..(within + 1) * width;
                let (scores, hessians) =
                    (&slab.scores[own.clone()], &mut slab.hessians[own.clone()]);
                inverse_normaliser += self.inverse_normaliser(row, scores, &slab.gradients[own]);
                self.adjust_hessians(row, scores, mean_loss, hessians);
                add_scaled(&mut totals, 1.0, hessians);
                if stride == 1 || mix(0, row as u64).is_multiple_of(stride as u64) {
                    values.fill(0.0);
                    values[self.block.len() - 1] = 1.0;
                    self.design.for_each_entry(row, |feature, value| {
                        places[feature].inspect(|&place| values[usize::from(place)] = value);
                    });
                    add_outer_products(&values, hessians, &mut blocks);
                }
            }
        };
        let loss = self.pass(weights, (&mut diagonal, true), &mut visit).await?;
        // The sample stands for all rows.
        for (block, total) in blocks.chunks_mut(size).zip(totals) {
            let factor = if block[size - 1] > 0.0 { total / block[size - 1] } else { 0.0 };
            block.iter_mut().for_each(|entry| *entry *= factor);
            block[size - 1] = total;
        }
        Ok((Curvature { diagonal, blocks, inverse_normaliser }, loss))
    }

    /// Makes a row's Hessians fit to stand for it in a parabola with no terms across scores.
    fn adjust_hessians(&self, row: usize, scores: &[f64], mean_loss: f64, hessians: &mut [f64]) {
        if self.loss.link() == Link::Softmax {
            // What one class gains the others lose, which the diagonal leaves out.
            let factor = scores.len() as f64 / (scores.len() - 1).max(1) as f64;
            hessians.iter_mut().for_each(|hessian| *hessian *= factor);
        } else if !self.loss.is_smooth() {
            let reach = 0.5 / self.loss.kink_curvature(mean_loss);
            let [low, high] = [-reach, reach].map(|shift| {
                let mut gradient = [0.0];
                self.loss.derivatives(
                    self.labels[row],
                    &[scores[0] + shift],
                    &mut gradient,
                    &mut [0.0],
                );
                gradient[0]
            });
            hessians[0] =
                if reach > 0.0 { self.shares[row] * (high - low) / (2.0 * reach) } else { 0.0 };
        }
    }

    /// A row's share of the mean of 1 / Σ exp(score). Two classes count as scores of ∓ z / 2.
    fn inverse_normaliser(&self, row: usize, scores: &[f64], gradients: &[f64]) -> f64 {
        let share = self.shares[row];
        match self.loss.link() {
            Link::Logit => {
                let half = exp(scores[0] / 2.0);
                share / (half + 1.0 / half)
            }
            Link::Softmax => {
                // It is any class's probability over its exp(score).
                let top = self.loss.prediction(scores);
                let chance = gradients[top as usize] + share * f64::from(top == self.labels[row]);
                chance * exp(-scores[top as usize].max(-600.0))
            }
            Link::Identity | Link::Log | Link::Share | Link::Margin => 0.0,
        }
    }

    /// The Hessian with these blocks, and this diagonal outside them.
    pub fn hessian(&self, mut diagonal: Vec<f64>, blocks: Vec<f64>) -> Hessian {
        let positions: Vec<_> =
            self.block.iter().map(|&at| self.support.positions(at).start).collect();
        for (score, block) in blocks.chunks(triangle(positions.len())).enumerate() {
            for (row, first) in positions.iter().enumerate() {
                let (exact, sampled) = (&mut diagonal[first + score], block[triangle(row) + row]);
                // A sample can miss the few rows that give a feature its curvature.
                *exact = if *exact > 2.0 * sampled { *exact - sampled } else { 0.0 };
            }
        }
        Hessian { diagonal, blocks, positions }
    }
}

/// Adds h x x' to each score's lower triangle.
fn add_outer_products(values: &[f64], hessians: &[f64], blocks: &mut [f64]) {
    for (row, value) in values.iter().enumerate().filter(|(_, value)| **value != 0.0) {
        for (block, hessian) in blocks.chunks_mut(triangle(values.len())).zip(hessians) {
            add_scaled(&mut block[triangle(row)..triangle(row + 1)], hessian * value, values);
        }
    }
}
