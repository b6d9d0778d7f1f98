//! The matrix that the solvers see, and its products.
//!
//! Its features are the dense columns, then the sparse ones, then the intercept.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::dense::Dense;
use super::row::Row;
use super::sparse;
use crate::error::Result;
use crate::num::{SparseMatrix, Transposed, memory};

#[derive(Clone, Debug)]
pub struct Design<'a> {
    pub dense: Dense<'a>,
    /// The dense columns again, row by row, once a method that visits single rows has asked.
    dense_rows: Vec<f64>,
    /// Has every row, even without columns.
    pub sparse: Cow<'a, SparseMatrix>,
    /// The sparse columns again, one by one, once a method that visits single columns has asked.
    sparse_columns: OnceLock<Transposed<(u32, f32)>>,
    /// Without one, its weights stay zero.
    pub intercept: bool,
}

impl<'a> Design<'a> {
    pub fn new(dense: Dense<'a>, sparse: Cow<'a, SparseMatrix>, intercept: bool) -> Self {
        Self { dense, dense_rows: Vec::new(), sparse, sparse_columns: OnceLock::new(), intercept }
    }

    /// Makes [`Self::row`] possible.
    pub async fn lay_out_rows(&mut self) -> Result<()> {
        self.dense_rows = self.dense.by_rows().await?;
        Ok(())
    }

    /// Each sparse column's rows and values.
    pub async fn sparse_columns(&self) -> Result<&Transposed<(u32, f32)>> {
        if let Some(made) = self.sparse_columns.get() {
            return Ok(made);
        }
        let made = self.sparse.by_columns(0).await?;
        Ok(self.sparse_columns.get_or_init(|| made))
    }

    pub fn rows(&self) -> usize {
        self.sparse.rows()
    }

    /// The number of dense columns.
    #[inline(always)]
    pub fn dense_columns(&self) -> usize {
        self.dense.columns()
    }

    /// The number of columns, which is also the intercept's index as a feature.
    pub fn columns(&self) -> usize {
        self.dense_columns() + self.sparse.columns
    }

    pub fn entries(&self) -> usize {
        self.rows() * self.dense_columns() + self.sparse.indices.len()
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        let (indices, values) = self.sparse.row(row);
        Row {
            dense: &self.dense_rows[row * self.dense_columns()..][..self.dense_columns()],
            indices,
            values,
        }
    }

    /// Calls `visit` with the column and the value of each entry of a row, where they lie.
    #[inline(always)]
    pub fn for_each_entry(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        for column in 0..self.dense_columns() {
            visit(column, self.dense.value(row, column));
        }
        let (indices, values) = self.sparse.row(row);
        for (&index, &value) in indices.iter().zip(values) {
            visit(self.dense_columns() + index as usize, value.into());
        }
    }

    /// Writes each row's scores: X w + b.
    pub async fn multiply(&self, weights: &[f64], scores: &mut [f64]) {
        let (of_dense, of_sparse) =
            weights.split_at(self.dense_columns() * (scores.len() / self.rows()));
        sparse::multiply(&self.sparse, of_sparse, scores).await;
        self.dense.add_scores(of_dense, scores).await;
    }

    /// Writes each column's sum of its values times `factors`: X' r.
    pub async fn multiply_transposed(&self, factors: &[f64], out: &mut [f64]) -> Result<()> {
        let (of_dense, of_sparse) = self.split(out);
        self.dense.sums(factors, of_dense).await?;
        sparse::multiply_transposed(&self.sparse, factors, of_sparse).await?;
        self.clear_absent_intercept(out);
        Ok(())
    }

    /// For each column, the sums of `factors` times its values, then times their squares.
    pub async fn moments(&self, factors: &[f64], out: &mut [f64]) -> Result<()> {
        let (of_dense, of_sparse) = self.split(out);
        self.dense.sums(factors, of_dense).await?;
        sparse::moments(&self.sparse, factors, of_sparse).await?;
        self.clear_absent_intercept(out);
        Ok(())
    }

    /// For each column, the sum of `factors` over the rows that have an entry in it.
    pub async fn presence(&self, factors: &[f64]) -> Result<Vec<f64>> {
        let mut sums = memory::filled(0.0, self.columns() + 1, 1)?;
        let (of_dense, of_sparse) = self.split(&mut sums);
        sparse::presence(&self.sparse, factors, of_sparse).await?;
        of_dense.fill(of_sparse[self.sparse.columns]);
        self.clear_absent_intercept(&mut sums);
        Ok(sums)
    }

    /// The dense columns' part of a vector over the features, and the rest.
    fn split<'b>(&self, sums: &'b mut [f64]) -> (&'b mut [f64], &'b mut [f64]) {
        sums.split_at_mut(sums.len() / (self.columns() + 1) * self.dense_columns())
    }

    fn clear_absent_intercept(&self, sums: &mut [f64]) {
        if !self.intercept {
            let first = sums.len() / (self.columns() + 1) * self.columns();
            sums[first..].fill(0.0);
        }
    }
}
