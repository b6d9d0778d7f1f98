//! A value for each slot of a linear term and each of a row's scores.

use crate::error::Result;
use crate::num::{SparseMatrix, memory};

/// Methods take the number of scores as `width`.
#[derive(Clone, Debug, PartialEq)]
pub enum Weights {
    /// Slot by slot.
    Dense(Vec<f64>),
    /// A row for each slot and a column for each score, for when most are zero. It may hold zeros.
    /// A file takes 16 bits for a value if the low 16 bits of every one are zero.
    Sparse(SparseMatrix),
}

impl Weights {
    /// `of_slot(slot, visit)` calls `visit` with a slot's entries. Sparse ones leave out zeros.
    pub fn collect(
        slots: usize,
        width: usize,
        is_sparse: bool,
        mut of_slot: impl FnMut(usize, &mut dyn FnMut(usize, f64)),
    ) -> Result<Self> {
        if !is_sparse {
            let mut values = memory::filled(0.0, slots, width)?;
            for (slot, out) in values.chunks_mut(width).enumerate() {
                of_slot(slot, &mut |score, value| out[score] = value);
            }
            return Ok(Self::Dense(values));
        }
        let (mut matrix, mut scores, mut values) = (SparseMatrix::new(width), vec![], vec![]);
        for slot in 0..slots {
            scores.clear();
            values.clear();
            of_slot(slot, &mut |score, value| {
                let single = (value as f32).clamp(f32::MIN, f32::MAX);
                if single != 0.0 {
                    let place = scores.partition_point(|&other| other < score as u32);
                    scores.insert(place, score as u32);
                    values.insert(place, single);
                }
            });
            matrix.push_row(&scores, &values)?;
        }
        Ok(Self::Sparse(matrix))
    }

    pub fn is_sparse(&self) -> bool {
        matches!(self, Self::Sparse(_))
    }

    pub fn slots(&self, width: usize) -> usize {
        match self {
            Self::Dense(values) => values.len() / width,
            Self::Sparse(matrix) => matrix.rows(),
        }
    }

    /// One weight.
    pub fn get(&self, slot: usize, width: usize, score: usize) -> f64 {
        match self {
            Self::Dense(values) => values[slot * width + score],
            Self::Sparse(matrix) => {
                let (scores, weights) = matrix.row(slot);
                scores.binary_search(&(score as u32)).map_or(0.0, |at| weights[at].into())
            }
        }
    }

    /// Calls `visit` with the score and the weight of each of a slot's entries, in order.
    #[inline(always)]
    pub fn for_each(&self, slot: usize, width: usize, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(values) => {
                let weights = values[slot * width..][..width].iter();
                weights.enumerate().for_each(|(score, &weight)| visit(score, weight));
            }
            Self::Sparse(matrix) => {
                let (scores, weights) = matrix.row(slot);
                let entries = scores.iter().zip(weights);
                entries.for_each(|(&score, &weight)| visit(score as usize, weight.into()));
            }
        }
    }

    /// The number of scores, given that of slots.
    pub fn width(&self, slots: usize) -> usize {
        match self {
            Self::Dense(values) => values.len() / slots.max(1),
            Self::Sparse(matrix) => matrix.columns,
        }
    }

    /// Adds a slot's weights, times a factor, to one row's scores.
    #[inline(always)]
    pub fn add_to(&self, scores: &mut [f64], slot: usize, factor: f64) {
        self.for_each(slot, scores.len(), |score, weight| scores[score] += factor * weight);
    }

    /// A slot's weight for each score.
    pub fn of_slot(&self, slot: usize, width: usize) -> Vec<f64> {
        let mut weights = vec![0.0; width];
        self.for_each(slot, width, |score, weight| weights[score] = weight);
        weights
    }

    /// Slot by slot, with the zeros.
    pub fn to_dense(&self) -> Result<Vec<f64>> {
        match self {
            Self::Dense(values) => memory::collect(values.iter().copied()),
            Self::Sparse(matrix) => {
                let mut values = memory::filled(0.0, matrix.rows(), matrix.columns)?;
                for (slot, out) in values.chunks_mut(matrix.columns).enumerate() {
                    self.add_to(out, slot, 1.0);
                }
                Ok(values)
            }
        }
    }

    pub fn scale(&mut self, factor: f64) {
        match self {
            Self::Dense(values) => values.iter_mut().for_each(|value| *value *= factor),
            Self::Sparse(matrix) => {
                let scaled = |value: f32| (f64::from(value) * factor) as f32;
                matrix.values.iter_mut().for_each(|value| *value = scaled(*value));
            }
        }
    }

    /// Adds others of the same shape. The sum is sparse if both are.
    pub fn add(&mut self, other: Self, width: usize) {
        match (&mut *self, other) {
            (Self::Dense(sum), other) => sum
                .chunks_mut(width)
                .enumerate()
                .for_each(|(slot, sum)| other.add_to(sum, slot, 1.0)),
            (Self::Sparse(own), Self::Sparse(other)) => *own = sparse_sum(own, &other),
            (Self::Sparse(_), dense) => {
                let sparse = std::mem::replace(self, dense);
                self.add(sparse, width);
            }
        }
    }

    pub fn has_shape(&self, slots: usize, width: usize) -> bool {
        match self {
            Self::Dense(values) => slots.checked_mul(width) == Some(values.len()),
            Self::Sparse(matrix) => {
                let fits = |scores: &[u32]| {
                    scores.is_sorted_by(|a, b| a < b)
                        && scores.last().is_none_or(|&score| (score as usize) < width)
                };
                (matrix.rows(), matrix.columns) == (slots, width)
                    && matrix.starts.is_sorted()
                    && [matrix.indices.len(), matrix.values.len()]
                        == [matrix.starts[slots] as usize; 2]
                    && (0..slots).all(|slot| fits(matrix.row(slot).0))
            }
        }
    }
}

fn sparse_sum(first: &SparseMatrix, second: &SparseMatrix) -> SparseMatrix {
    let (mut sum, mut entries) = (SparseMatrix::new(first.columns), Vec::<(u32, f32)>::new());
    for slot in 0..first.rows() {
        entries.clear();
        for (scores, weights) in [first.row(slot), second.row(slot)] {
            entries.extend(scores.iter().copied().zip(weights.iter().copied()));
        }
        entries.sort_by_key(|&(score, _)| score);
        for same in entries.chunk_by(|a, b| a.0 == b.0) {
            sum.indices.push(same[0].0);
            sum.values.push(same.iter().map(|&(_, weight)| weight).sum());
        }
        sum.starts.push(sum.indices.len() as u32);
    }
    sum
}
