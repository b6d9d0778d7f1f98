//! Anderson extrapolation: the mix Σ c_k w_k of the last few iterates whose steps u_k cancel best.
//! With U the matrix of the steps, c is (U'U)⁻¹1, scaled to sum to one.
//!
//! Bertrand and Massias 2021, "Anderson acceleration of coordinate descent".

use super::small_system::solve;
use crate::error::Result;
use crate::linear::vectors;
use crate::num::memory;
use crate::num::vector::dot;

/// The steps that go into an extrapolation.
const DEPTH: usize = 5;
/// The iterates that they lie between.
const ITERATES: usize = DEPTH + 1;

#[derive(Default)]
pub struct Anderson {
    iterates: Vec<f64>,
}

impl Anderson {
    /// Records an iterate. Every fifth step, it returns a point that may be better, and starts anew.
    pub fn record(&mut self, iterate: &[f64]) -> Result<Option<Vec<f64>>> {
        let length = iterate.len();
        let room = ITERATES * length - self.iterates.len();
        memory::reserve(&mut self.iterates, room)?;
        self.iterates.extend_from_slice(iterate);
        if self.iterates.len() <= DEPTH * length {
            return Ok(None);
        }
        // All but the last become the steps that follow them.
        for index in 0..DEPTH {
            let (step, next) = self.iterates[index * length..].split_at_mut(length);
            vectors::update(step, |at, old| next[at] - old);
        }
        let step = |index: usize| &self.iterates[index * length..][..length];
        let mut products = [[0.0; DEPTH]; DEPTH];
        for (row, column) in (0..DEPTH).flat_map(|row| (0..=row).map(move |at| (row, at))) {
            let product = dot(step(row), step(column));
            (products[row][column], products[column][row]) = (product, product);
        }
        let mut better = None;
        if let Some(mix) = least_mix(products) {
            // Iterate k is the last one less the steps from k on.
            let undone: [f64; DEPTH] = std::array::from_fn(|index| mix[..index].iter().sum());
            let mut point = memory::filled(0.0, length, 1)?;
            vectors::update(&mut point, |at, _| match iterate[at] {
                // What the L1 penalty has set to zero stays there.
                0.0 => 0.0,
                last => (1..DEPTH).fold(last, |sum, index| sum - undone[index] * step(index)[at]),
            });
            better = Some(point);
        }
        self.iterates.clear();
        Ok(better)
    }
}

/// The weights, summing to one, that minimise c' `products` c.
fn least_mix(products: [[f64; DEPTH]; DEPTH]) -> Option<[f64; DEPTH]> {
    let mix = solve(products, [1.0; DEPTH]);
    let total: f64 = mix.iter().sum();
    // Larger weights would only magnify rounding.
    Some(mix.map(|share| share / total)).filter(|mix| mix.iter().all(|share| share.abs() < 1e7))
}
