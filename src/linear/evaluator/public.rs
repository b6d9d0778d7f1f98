//! The evaluator as other crates see it: on a matrix as it is, with checked arguments.

use std::borrow::Cow;

use super::{Evaluation, GradientEvaluator};
use crate::error::{Error, ErrorCode, Result};
use crate::linear::matrix::{Dense, Design, shares};
use crate::loss::Loss;
use crate::num::{SparseMatrix, memory};
use crate::table::{Body, Column, Table, Values};
use crate::task::finish;

impl<'a, L: Loss> GradientEvaluator<'a, L> {
    /// An evaluator for a dense matrix, a sparse one or a LibSVM file, with the labels, row weights
    /// and offsets that it carries. The features are neither centred nor scaled.
    pub fn new(table: &'a Table, loss: L) -> Result<Self> {
        let (weights, offsets) =
            (table.carried.weights.as_deref(), table.carried.offsets.as_deref());
        let rows = table.rows();
        let (dense, sparse, labels) = match (&table.body, &table.carried.labels) {
            (Body::Columns(columns), Some(labels)) => {
                (dense_of(columns, rows)?, Cow::Owned(SparseMatrix::empty(rows)?), labels)
            }
            (Body::Sparse(matrix), Some(labels)) => {
                (Dense::in_place(rows, Vec::new()), Cow::Borrowed(matrix), labels)
            }
            _ => {
                let message = "The evaluator needs a matrix with labels, or a LibSVM file.";
                return Err(Error::new(ErrorCode::InvalidSource, message));
            }
        };
        if loss.scores() == 0 {
            return Err(Error::new(ErrorCode::UnsupportedLoss, "A loss needs at least one score."));
        }
        if let Some(row) = labels.iter().position(|&label| !loss.accepts(label)) {
            let message = format!(
                "The loss, with its parameters, cannot use the label {} of row {row}, counted from 0.",
                labels[row]
            );
            return Err(Error::new(ErrorCode::BadLabel, message));
        }
        if let Some(weights) = weights
            && !(weights.iter().all(|weight| (0.0..f64::INFINITY).contains(weight))
                && weights.iter().any(|&weight| weight > 0.0))
        {
            let message = "Row weights must be finite, not negative, and not all zero.";
            return Err(Error::new(ErrorCode::BadWeight, message));
        }
        if offsets.is_some_and(|all| loss.scores() > 1 || !all.iter().all(|one| one.is_finite())) {
            let message = "Offsets must be finite, and need a loss with one score.";
            return Err(Error::new(ErrorCode::InvalidSource, message));
        }
        let (mut design, shares) = (Design::new(dense, sparse, true), shares(weights, rows)?);
        finish(design.lay_out_rows())?;
        Ok(Self { design: design.into(), loss, labels: Cow::Borrowed(labels), shares, offsets })
    }

    /// The number of weights, the intercept's included.
    pub fn dimension(&self) -> usize {
        (self.design.columns() + 1).saturating_mul(self.loss.scores())
    }

    /// The weighted mean loss of all rows.
    pub fn loss(&self, weights: &[f64]) -> Result<f64> {
        Ok(self.evaluate_all(weights)?.0)
    }

    /// The weighted mean loss of some rows. It is NaN if they have no weight.
    pub fn loss_on_rows(&self, weights: &[f64], rows: &[usize]) -> Result<f64> {
        self.check(weights, rows)?;
        let (mut evaluation, mut sum, mut total) =
            (Evaluation::new(1, self.loss.scores())?, 0.0, 0.0);
        for &row in rows.iter().filter(|&&row| self.shares[row] > 0.0) {
            self.evaluate_row(row, weights, &mut evaluation);
            sum += self.shares[row] * self.loss.value(self.labels[row], &evaluation.scores);
            total += self.shares[row];
        }
        Ok(sum / total)
    }

    /// The weighted mean loss of other data. Sparse features that have no weight count for nothing.
    pub fn loss_on(&self, weights: &[f64], other: &Table) -> Result<f64>
    where
        L: Clone,
    {
        self.check(weights, &[])?;
        let other = GradientEvaluator::new(other, self.loss.clone())?;
        if other.design.dense_columns() > 0 {
            return other.loss(weights);
        }
        let width = self.loss.scores();
        let mut resized = memory::filled(0.0, other.design.columns() + 1, width)?;
        let (shared, intercept) = (weights.len().min(resized.len()) - width, resized.len() - width);
        resized[..shared].copy_from_slice(&weights[..shared]);
        resized[intercept..].copy_from_slice(&weights[weights.len() - width..]);
        other.loss(&resized)
    }

    /// The gradient of [`Self::loss`].
    pub fn gradient(&self, weights: &[f64]) -> Result<Vec<f64>> {
        let (_, evaluation) = self.evaluate_all(weights)?;
        let mut gradient = memory::filled(0.0, weights.len(), 1)?;
        finish(self.design.multiply_transposed(&evaluation.gradients, &mut gradient))?;
        Ok(gradient)
    }

    /// One row's gradient, as the position and the slope of each weight that the row touches. The
    /// mean of all rows' is the full gradient.
    ///
    /// It is taken with the features' weights times `scale`, so that an L2 penalty can shrink them
    /// all by changing one number. The intercept is not scaled.
    pub fn row_gradient(
        &self,
        weights: &[f64],
        scale: f64,
        row: usize,
    ) -> Result<Vec<(usize, f64)>> {
        self.check(weights, &[row])?;
        let (width, entries) = (self.loss.scores(), self.design.row(row));
        let mut evaluation = Evaluation::new(1, width)?;
        entries.score(weights, &mut evaluation.scores);
        for (score, intercept) in
            evaluation.scores.iter_mut().zip(&weights[weights.len() - width..])
        {
            *score = scale * (*score - intercept) + intercept;
        }
        self.derive_row(row, &mut evaluation);
        let mut gradient = memory::with_capacity((entries.len() + 1) * width)?;
        entries.for_each_weight(weights.len(), &evaluation.gradients, |_, at, slope| {
            gradient.push((at, self.row_weight(row) * slope));
        });
        Ok(gradient)
    }

    /// A bound on the curvature of any one row's weighted loss, and so of the mean, if the loss has
    /// one. Its inverse is a safe step along [`Self::row_gradient`] or [`Self::gradient`].
    pub fn curvature_bound(&self) -> Result<Option<f64>> {
        let Some(bound) = self.loss.curvature_bound() else { return Ok(None) };
        let norms = finish(self.row_norms(&memory::filled(1.0, self.design.columns() + 1, 1)?))?;
        let weighted = norms.iter().enumerate().map(|(row, norm)| self.row_weight(row) * norm);
        Ok(Some(bound * weighted.fold(0.0, f64::max)))
    }

    /// For each feature and then the intercept, a bound on the curvature of the mean loss when its
    /// weights alone move, if the loss has one.
    pub fn coordinate_curvature_bounds(&self) -> Result<Option<Vec<f64>>> {
        let Some(bound) = self.loss.curvature_bound() else { return Ok(None) };
        let mut moments = memory::filled(0.0, self.design.columns() + 1, 2)?;
        finish(self.design.moments(&self.shares, &mut moments))?;
        memory::collect(moments.chunks(2).map(|sums| bound * sums[1])).map(Some)
    }

    /// The most features in a row that are not zero, the intercept included. All weights can move at
    /// once, each by a step of one over this times its bound.
    pub fn sparsity(&self) -> usize {
        let non_zeros = |row: usize| {
            let mut count = 1;
            self.design.row(row).for_each(|_, value| count += usize::from(value != 0.0));
            count
        };
        (0..self.design.rows()).map(non_zeros).max().unwrap_or(1)
    }

    /// A row's weight, on a scale where the mean is 1.
    fn row_weight(&self, row: usize) -> f64 {
        self.shares[row] * self.design.rows() as f64
    }

    fn evaluate_all(&self, weights: &[f64]) -> Result<(f64, Evaluation)> {
        self.check(weights, &[])?;
        let mut evaluation = Evaluation::new(self.design.rows(), self.loss.scores())?;
        Ok((finish(self.evaluate(weights, &mut evaluation)), evaluation))
    }

    fn check(&self, weights: &[f64], rows: &[usize]) -> Result<()> {
        let (dimension, count) = (self.dimension(), self.design.rows());
        let message = if weights.len() != dimension {
            format!("The data needs {dimension} weights, but there are {}.", weights.len())
        } else if let Some(row) = rows.iter().find(|&&row| row >= count) {
            format!("There is no row {row}: the data has {count}, counted from 0.")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::InvalidOption, message))
    }
}

fn dense_of(columns: &[Column], rows: usize) -> Result<Dense<'static>> {
    let mut all = Vec::new();
    for column in columns {
        let (Values::Numbers(numbers), 0) = (&column.values, column.missing) else {
            let name = &column.spec.name;
            let message = format!("The evaluator needs a number in every row of \"{name}\".");
            return Err(Error::new(ErrorCode::InvalidSource, message).in_column(name));
        };
        all.push(numbers);
    }
    finish(Dense::copy(rows, all.len(), |at, start, out| all[at].fill(start, out)))
}
