//! A Hessian that is diagonal but for a full block of the commonest features, one for each score.
//!
//! The diagonal alone would mistake correlated columns for independent evidence: updates would
//! overshoot where the columns agree, and hardly move where they differ.

use crate::error::Result;
use crate::model::triangle;
use crate::num::memory;
use crate::num::vector::{add_scaled, dot};

/// Keeps the factor of a singular block finite.
const DAMPING: f64 = 1e-10;

/// The sum of its `diagonal` and its `blocks`.
pub struct Hessian {
    pub diagonal: Vec<f64>,
    /// For each score, the lower triangle.
    pub blocks: Vec<f64>,
    /// For each feature of the blocks, the position of its first score's weight.
    pub positions: Vec<usize>,
}

impl Hessian {
    pub fn copy(&self) -> Result<Self> {
        let diagonal = memory::collect(self.diagonal.iter().copied())?;
        Ok(Self { diagonal, blocks: self.blocks.clone(), positions: self.positions.clone() })
    }

    fn block_size(&self) -> usize {
        triangle(self.positions.len())
    }

    /// The curvature in a score's intercept, which is the last feature of its block.
    pub fn of_intercept(&self, score: usize) -> f64 {
        self.blocks[(score + 1) * self.block_size() - 1]
    }

    /// Adds `factor` times another on the same support.
    pub fn add(&mut self, factor: f64, other: &Self) {
        add_scaled(&mut self.diagonal, factor, &other.diagonal);
        add_scaled(&mut self.blocks, factor, &other.blocks);
    }

    /// Adds the Hessian times `vector` to `out`.
    pub fn add_product(&self, vector: &[f64], out: &mut [f64]) {
        for ((out, diagonal), entry) in out.iter_mut().zip(&self.diagonal).zip(vector) {
            *out += diagonal * entry;
        }
        for (score, block) in self.blocks.chunks(self.block_size()).enumerate() {
            for (row, first) in self.positions.iter().enumerate() {
                let (own, entries) = (first + score, &block[triangle(row)..triangle(row + 1)]);
                for (other, entry) in self.positions[..row].iter().zip(entries) {
                    out[own] += entry * vector[other + score];
                    out[other + score] += entry * vector[own];
                }
                out[own] += entries[row] * vector[own];
            }
        }
    }

    /// Drops all that is off the diagonal.
    pub fn decouple(&mut self) {
        for block in self.blocks.chunks_mut(triangle(self.positions.len())) {
            (0..self.positions.len()).for_each(|row| block[triangle(row)..][..row].fill(0.0));
        }
    }

    /// Makes the intercepts immovable.
    pub fn hold_intercepts(&mut self) {
        let last = self.positions.len() - 1;
        for (score, block) in self.blocks.chunks_mut(triangle(last + 1)).enumerate() {
            block[triangle(last)..].fill(0.0);
            self.diagonal[self.positions[last] + score] = 0.0;
        }
    }

    /// Its Cholesky factor. A weight without curvature gets an infinite pivot, and never moves.
    pub fn factor(mut self) -> Factor {
        for (score, block) in self.blocks.chunks_mut(triangle(self.positions.len())).enumerate() {
            for (row, first) in self.positions.iter().enumerate() {
                let (earlier, own) = block.split_at_mut(triangle(row));
                for column in 0..row {
                    let other = &earlier[triangle(column)..];
                    own[column] = (own[column] - dot(&own[..column], other)) / other[column];
                }
                let square = own[row] + self.diagonal[first + score];
                let left = (square - dot(&own[..row], own)).max(0.0) + DAMPING * square;
                own[row] = if left > 0.0 { left.sqrt() } else { f64::INFINITY };
            }
        }
        Factor(self)
    }
}

pub struct Factor(Hessian);

impl Factor {
    /// v'H⁻¹v, which is infinite if v points where there is no curvature.
    pub fn inverse_form(&self, vector: &[f64]) -> Result<f64> {
        let mut solved = memory::filled(0.0, vector.len(), 1)?;
        self.solve(vector, &mut solved);
        let is_flat = vector.iter().zip(&solved).any(|(&v, &solved)| v != 0.0 && solved == 0.0);
        Ok(if is_flat { f64::INFINITY } else { dot(vector, &solved) })
    }

    /// Writes the Hessian's inverse times `vector`.
    pub fn solve(&self, vector: &[f64], out: &mut [f64]) {
        let Hessian { diagonal, blocks, positions } = &self.0;
        for ((out, &diagonal), entry) in out.iter_mut().zip(diagonal).zip(vector) {
            *out = if diagonal > 0.0 { entry / diagonal } else { 0.0 };
        }
        let mut solved = Vec::with_capacity(positions.len());
        for (score, block) in blocks.chunks(self.0.block_size()).enumerate() {
            solved.clear();
            for (row, first) in positions.iter().enumerate() {
                let entries = &block[triangle(row)..];
                solved.push((vector[first + score] - dot(&solved, entries)) / entries[row]);
            }
            for (row, first) in positions.iter().enumerate().rev() {
                let entries = &block[triangle(row)..];
                out[first + score] = solved[row] / entries[row];
                add_scaled(&mut solved[..row], -out[first + score], entries);
            }
        }
    }
}
