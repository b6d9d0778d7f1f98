//! One row of the design, and its products with a vector over the columns.

use super::kernels::{add_scaled, dot, sparse_add, sparse_dot};

/// A row, or the part of it that lies in some columns.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub dense: &'a [f64],
    pub indices: &'a [u32],
    pub values: &'a [f32],
    /// The column of `dense[0]`.
    pub first_dense: usize,
    /// The column of index 0.
    pub first_sparse: usize,
}

impl Row<'_> {
    pub fn len(&self) -> usize {
        self.dense.len() + self.indices.len()
    }

    /// Calls `visit` with each entry's column and value.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, f64)) {
        for (column, &value) in (self.first_dense..).zip(self.dense) {
            visit(column, value);
        }
        for (&index, &value) in self.indices.iter().zip(self.values) {
            visit(self.first_sparse + index as usize, value.into());
        }
    }

    /// Calls `visit` with the column, the position and the slope of each of the `count` weights that
    /// a whole row touches, the intercept's included, given the slopes in its scores.
    #[inline(always)]
    pub fn for_each_weight(
        &self,
        count: usize,
        first: &[f64],
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        let width = first.len();
        if let &[slope] = first {
            self.for_each(
                #[inline(always)]
                |column, value| visit(column, column, slope * value),
            );
        } else {
            self.for_each(
                #[inline(always)]
                |column, value| {
                    for (at, slope) in (column * width..).zip(first) {
                        visit(column, at, slope * value);
                    }
                },
            );
        }
        (count - width..).zip(first).for_each(|(at, &slope)| visit(count / width - 1, at, slope));
    }

    /// Writes a whole row's scores, the intercept included.
    #[inline(always)]
    pub fn score(&self, weights: &[f64], scores: &mut [f64]) {
        let width = scores.len();
        if let [score] = scores {
            let (dense, sparse) = weights.split_at(self.first_sparse);
            *score = weights[weights.len() - 1]
                + dot(self.dense, dense)
                + sparse_dot(self.indices, self.values, sparse);
        } else {
            scores.copy_from_slice(&weights[weights.len() - width..]);
            self.for_each(|column, value| add_scaled(scores, value, &weights[column * width..]));
        }
    }

    /// Adds the row times `factors` to lines that start at column `first`.
    #[inline(always)]
    pub fn add_to(&self, out: &mut [f64], first: usize, factors: &[f64]) {
        let width = factors.len();
        if let &[factor] = factors {
            let (dense, sparse) = out.split_at_mut(self.dense.len());
            add_scaled(dense, factor, self.dense);
            let first = first.saturating_sub(self.first_sparse);
            sparse_add(sparse, first, factor, self.indices, self.values);
        } else {
            self.for_each(|column, value| {
                add_scaled(&mut out[(column - first) * width..][..width], value, factors);
            });
        }
    }
}
