//! The Cholesky factor L of a matrix A = L L', built row by row, so that a row which depends on
//! the earlier ones can be left out.

use crate::num::vector::{add_scaled, dot};

/// A row is dependent when the earlier ones leave no more than this share of its diagonal entry.
const DEPENDENT: f64 = 1e-10;

#[derive(Default)]
pub struct Cholesky {
    /// Each as far as the diagonal.
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Adds a row of A, given its entries `before` the `diagonal`, unless it is dependent.
    pub fn push(&mut self, before: &[f64], diagonal: f64) -> bool {
        let mut row = self.forward(before);
        let left = diagonal - dot(&row, &row);
        let is_independent = left > DEPENDENT * diagonal;
        if is_independent {
            row.push(left.sqrt());
            self.rows.push(row);
        }
        is_independent
    }

    /// L⁻¹ b
    fn forward(&self, b: &[f64]) -> Vec<f64> {
        let mut solution = Vec::with_capacity(b.len() + 1);
        for (at, (row, value)) in self.rows.iter().zip(b).enumerate() {
            solution.push((value - dot(&solution, row)) / row[at]);
        }
        solution
    }

    /// A⁻¹ b
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut solution = self.forward(b);
        for (at, row) in self.rows.iter().enumerate().rev() {
            let value = solution[at] / row[at];
            solution[at] = value;
            add_scaled(&mut solution[..at], -value, row);
        }
        solution
    }

    /// b' A⁻¹ b
    pub fn inverse_form(&self, b: &[f64]) -> f64 {
        let half = self.forward(b);
        dot(&half, &half)
    }
}
