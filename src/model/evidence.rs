//! What a linear term keeps of its training rows, so that it can go on learning without them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Weights;

/// The most slots whose correlations are kept.
pub const MAX_BLOCK: usize = 64;

/// The entries of a lower triangle with this many rows, which is also where the next row starts.
pub fn triangle(rows: usize) -> usize {
    rows * (rows + 1) / 2
}

/// The mean loss of all rows so far, as a parabola about the term's weights. It is in the units of
/// [`Summary::numbers`].
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    pub summary: Summary,
    /// Each slot's mean and mean square.
    pub means: Vec<f32>,
    pub squares: Vec<f32>,
    /// The Hessian's diagonal. It has an entry wherever the term has a weight.
    pub curvature: Weights,
    /// For each score, the lower triangle of the Hessian of [`Summary::block`] and the intercept.
    pub blocks: Vec<f64>,
    /// Under an L1 penalty, the gradient where a weight is zero. Elsewhere the penalty implies it.
    pub gradient: Option<Weights>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The rows that have a weight, and the sum of their weights.
    pub rows: f64,
    pub weight: f64,
    pub loss: f64,
    /// The mean of 1 / Σ exp(score), which says how low a new class must start.
    pub inverse_normaliser: f64,
    /// The penalty that the weights were fitted under.
    pub l1: f64,
    pub l2: f64,
    pub standardize: bool,
    /// The slots that are centred and scaled: first the dense features', and then by rising slot.
    pub numbers: Vec<Number>,
    /// The slots whose correlations are kept.
    pub block: Vec<usize>,
}

/// A slot that counts as (value - `centre`) / `scale`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Number {
    pub slot: usize,
    pub centre: f64,
    pub scale: f64,
}

impl Evidence {
    /// The standard deviation of each slot's value, in the file's units.
    pub fn deviations(&self) -> Vec<f64> {
        let deviation = |(&mean, &square): (&f32, &f32)| {
            (f64::from(square) - f64::from(mean) * f64::from(mean)).max(0.0).sqrt()
        };
        let mut deviations: Vec<f64> =
            self.means.iter().zip(&self.squares).map(deviation).collect();
        self.summary.numbers.iter().for_each(|number| deviations[number.slot] *= number.scale);
        deviations
    }

    /// Whether a file can hold it.
    pub fn is_finite(&self) -> bool {
        let Summary { weight, loss, inverse_normaliser, l1, l2, .. } = self.summary;
        let finite = |values: &[f64]| values.iter().all(|value| value.is_finite());
        let all_finite = |weights: &Weights| match weights {
            Weights::Dense(values) => finite(values),
            Weights::Sparse(matrix) => matrix.values.iter().all(|value| value.is_finite()),
        };
        finite(&[weight, loss, inverse_normaliser, l1, l2])
            && finite(&self.blocks)
            && self.means.iter().chain(&self.squares).all(|value| value.is_finite())
            && self.gradient.iter().chain([&self.curvature]).all(all_finite)
    }

    /// Whether it suits a term whose numbers have the `dense` slots, and whose last are `sparse`.
    pub(super) fn fits(&self, dense: &[usize], sparse: Range<usize>, width: usize) -> bool {
        let slots = sparse.end;
        let Summary { rows, weight, numbers, block, .. } = &self.summary;
        let centred: Vec<usize> = numbers.iter().map(|number| number.slot).collect();
        let is_sparse = |slot: &usize| sparse.contains(slot);
        centred.strip_prefix(dense).is_some_and(|rest| rest.iter().all(is_sparse))
            && numbers.iter().all(|number| number.scale > 0.0)
            && rows.min(*weight) > 0.0
            && block.len() <= MAX_BLOCK
            && block.iter().all(|&slot| slot < slots)
            && self.blocks.len() == width * triangle(block.len() + 1)
            && [self.means.len(), self.squares.len()] == [slots; 2]
            && self.gradient.iter().chain([&self.curvature]).all(|it| it.has_shape(slots, width))
    }
}
