//! One row of the design, for the methods that visit rows singly.

use super::kernels::{add_lines, sparse_dot};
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
    /// the row touches, the intercept's included, given the slopes in its scores.
    #[inline(always)]
    pub fn for_each_weight(
        &self,
        count: usize,
        first: &[f64],
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        let (width, mut done) = (first.len(), 0);
        if let &[slope] = first {
            self.for_each(
                #[inline(always)]
                |column, value| visit(column, column, slope * value),
            );
            done = self.len();
        }
        for entry in done..=self.len() {
            let (column, value) = match entry.checked_sub(self.dense.len()) {
                None => (entry, self.dense[entry]),
                Some(at) if at == self.indices.len() => (count / width - 1, 1.0),
                Some(at) => (self.dense.len() + self.indices[at] as usize, self.values[at].into()),
            };
            for (at, slope) in (column * width..).zip(first) {
                visit(column, at, slope * value);
            }
        }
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
        for (&value, line) in self.dense.iter().zip(of_dense.chunks_exact(width)) {
            add_scaled(scores, value, line);
        }
        add_lines(scores, self.indices, self.values, of_sparse);
    }
}
