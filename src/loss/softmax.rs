//! The softmax loss of a score z for each class, and a label y: ln Σ exp(z_k) - z_y.

use super::chunk::{Chunk, Kernel, MOST_SCORES};
use super::definition::{Definition, Domain, LightgbmObjective, Properties, Setup, Smoothness};
use super::link::{Link, largest};
use super::targets::{Targets, log_share};
use crate::error::Result;
use crate::num::exponential::exp_each_negative;
use crate::num::{exp, ln};

pub struct Softmax {
    pub classes: usize,
}

impl Definition for Softmax {
    fn new(setup: Setup) -> Result<Self> {
        Ok(Self { classes: setup.classes })
    }

    fn properties(&self) -> Properties {
        Properties {
            link: Link::Softmax,
            domain: Domain::Classes,
            smoothness: Smoothness::Bounded(0.5),
            shift_invariant: false,
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        let top = largest(scores);
        ln(scores.iter().map(|score| exp(score - top)).sum()) + (top - scores[label as usize])
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        Link::Softmax.probabilities(scores, gradient);
        hessian.iter_mut().zip(&*gradient).for_each(|(hessian, p)| *hessian = p * (1.0 - p));
        gradient[label as usize] -= 1.0;
    }

    fn best_constant(&self, targets: &Targets) -> Result<Option<Vec<f64>>> {
        let mut weights = vec![0.0; self.classes];
        for (row, &label) in targets.labels.iter().enumerate() {
            weights[label as usize] += targets.weight(row);
        }
        let total = targets.total_weight();
        Ok(Some(weights.into_iter().map(|weight| log_share(weight, total)).collect()))
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        Some(LightgbmObjective::named(&format!("multiclass num_class:{}", self.classes)))
    }

    fn scores(&self) -> usize {
        self.classes
    }

    fn kernel(&self) -> Option<Kernel> {
        (self.classes <= MOST_SCORES).then_some(kernel)
    }
}

fn kernel(chunk: Chunk) -> f64 {
    let width = chunk.scores.len() / chunk.labels.len();
    let weight = |row: usize| chunk.weights.map_or(1.0, |weights| weights[row]);
    // The logarithms of unweighted rows are taken once, of a product.
    let (mut total, mut product) = (0.0, 1.0);
    let rows = chunk.scores.chunks_exact(width).zip(chunk.gradients.chunks_exact_mut(width));
    for (row, (scores, shifted)) in rows.enumerate() {
        let top = largest(scores);
        shifted.iter_mut().zip(scores).for_each(|(shifted, score)| *shifted = score - top);
        total -= weight(row) * shifted[chunk.labels[row] as usize];
    }
    exp_each_negative(chunk.gradients);
    let rows = chunk.gradients.chunks_exact_mut(width).zip(chunk.hessians.chunks_exact_mut(width));
    for (row, (gradients, hessians)) in rows.enumerate() {
        let (sum, weight): (f64, f64) = (gradients.iter().sum(), weight(row));
        match chunk.weights {
            Some(_) => total += weight * ln(sum),
            None => product *= sum,
        }
        let inverse = 1.0 / sum;
        for (gradient, hessian) in gradients.iter_mut().zip(hessians) {
            let probability = *gradient * inverse;
            *gradient = weight * probability;
            *hessian = *gradient * (1.0 - probability);
        }
        gradients[chunk.labels[row] as usize] -= weight;
    }
    total + ln(product)
}
