//! Runs a loss's vector kernel over a block of rows, a chunk at a time.
//!
//! A block's total has the same bits with and without derivatives.

use wide::f64x2;

use super::Derivatives;

/// How many scores a chunk holds: few enough that a product of as many 2s is finite.
pub const MOST_SCORES: usize = 512;

/// Gives the weighted sum of a chunk's losses, and writes its weighted derivatives.
pub type Kernel = fn(Chunk) -> f64;

/// Whole rows that hold at most [`MOST_SCORES`] scores.
pub struct Chunk<'a> {
    pub labels: &'a [f64],
    pub weights: Option<&'a [f64]>,
    pub scores: &'a [f64],
    pub gradients: &'a mut [f64],
    pub hessians: &'a mut [f64],
}

pub fn total(
    kernel: Kernel,
    width: usize,
    labels: &[f64],
    weights: Option<&[f64]>,
    scores: &[f64],
    mut derivatives: Derivatives,
) -> f64 {
    let mut unwanted = None;
    let mut total = 0.0;
    for (index, labels) in labels.chunks(MOST_SCORES / width).enumerate() {
        let start = index * (MOST_SCORES / width);
        let at = start * width..(start + labels.len()) * width;
        let (gradients, hessians) = match &mut derivatives {
            Some((gradients, hessians)) => (&mut gradients[at.clone()], &mut hessians[at.clone()]),
            None => {
                #[expect(clippy::unnecessary_lazy_evaluations, reason = "it clears 8 kB")]
                let [gradients, hessians] = unwanted.get_or_insert_with(|| [[0.0; MOST_SCORES]; 2]);
                (&mut gradients[..at.len()], &mut hessians[..at.len()])
            }
        };
        let weights = weights.map(|weights| &weights[start..][..labels.len()]);
        total += kernel(Chunk { labels, weights, scores: &scores[at], gradients, hessians });
    }
    total
}

impl Chunk<'_> {
    /// For one score a row. Gives `of_pair` two rows' labels, scores, weights and what `gradients`
    /// holds, and takes their losses, gradients and Hessians. A last row is paired with zeros.
    #[inline(always)]
    pub fn in_pairs(self, mut of_pair: impl FnMut([f64x2; 4]) -> [f64x2; 3]) -> f64 {
        static ONES: [f64; MOST_SCORES] = [1.0; MOST_SCORES];
        let rows = self.labels.len();
        let (labels, last_label) = self.labels.as_chunks::<2>();
        let (weights, last_weight) = self.weights.unwrap_or(&ONES)[..rows].as_chunks::<2>();
        let (scores, last_score) = self.scores.as_chunks::<2>();
        let (gradients, last_gradient) = self.gradients.as_chunks_mut::<2>();
        let (hessians, last_hessian) = self.hessians.as_chunks_mut::<2>();
        let mut total = f64x2::ZERO;
        let inputs = labels.iter().zip(scores).zip(weights);
        for (((label, score), weight), (gradient, hessian)) in
            inputs.zip(gradients.iter_mut().zip(hessians))
        {
            let results = of_pair([*label, *score, *weight, *gradient].map(f64x2::from_array));
            total += results[0];
            (*gradient, *hessian) = (results[1].to_array(), results[2].to_array());
        }
        if rows % 2 == 1 {
            let alone = |last: &[f64]| f64x2::from_array([last[0], 0.0]);
            let results = of_pair([last_label, last_score, last_weight, last_gradient].map(alone));
            total += results[0];
            (last_gradient[0], last_hessian[0]) =
                (results[1].to_array()[0], results[2].to_array()[0]);
        }
        let [even, odd] = total.to_array();
        even + odd
    }
}
