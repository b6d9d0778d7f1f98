//! One row of the design, for the methods that visit rows singly.

use super::kernels::{add_weighted_rows, sparse_dot};
use crate::num::vector::{add_scaled, dot};

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub dense: &'a [f64],
    pub indices: &'a [u32],
    pub values: &'a [f32],
}

impl Row<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.dense.len() + self.indices.len()
    }

    /// Calls `visit` with each entry's column and value.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, f64)) {
        for (column, &value) in self.dense.iter().enumerate() {
            visit(column, value);
        }
        for (&index, &value) in self.indices.iter().zip(self.values) {
            visit(self.dense.len() + index as usize, value.into());
        }
    }

    /// Calls `visit` with the column, the position and the slope of each of the `count` weights that
    /// the row touches, the intercept's included, given the gradient in its scores.
    #[inline(always)]
    pub fn for_each_weight(
        &self,
        count: usize,
        gradient: &[f64],
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        let width = gradient.len();
        if let &[slope] = gradient {
            self.for_each(
                #[inline(always)]
                |column, value| visit(column, column, slope * value),
            );
            return visit(count - 1, count - 1, slope);
        }
        let mut visit_feature = |column: usize, value: f64| {
            for (at, slope) in (column * width..).zip(gradient) {
                visit(column, at, slope * value);
            }
        };
        self.for_each(&mut visit_feature);
        visit_feature(count / width - 1, 1.0);
    }

    /// Writes the row's scores, the intercept included.
    pub fn score(&self, weights: &[f64], scores: &mut [f64]) {
        let width = scores.len();
        let (of_dense, of_sparse) = weights.split_at(self.dense.len() * width);
        if let [score] = scores {
            *score = weights[weights.len() - 1]
                + dot(self.dense, of_dense)
                + sparse_dot(self.indices, self.values, of_sparse);
            return;
        }
        scores.copy_from_slice(&weights[weights.len() - width..]);
        for (&value, weights) in self.dense.iter().zip(of_dense.chunks_exact(width)) {
            add_scaled(scores, value, weights);
        }
        add_weighted_rows(scores, self.indices, self.values, of_sparse);
    }
}
