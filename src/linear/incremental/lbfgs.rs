//! Limited-memory BFGS: the inverse Hessian that the last few steps s and changes y of the gradient
//! imply, starting from a preconditioner.
//!
//! Nocedal and Wright 2006, "Numerical Optimization", algorithm 7.4.

use std::collections::VecDeque;

use super::hessian::Factor;
use crate::error::Result;
use crate::num::memory;
use crate::num::vector::{add_scaled, dot};

const DEPTH: usize = 6;

struct Pair {
    step: Vec<f64>,
    change: Vec<f64>,
    /// s'y
    curvature: f64,
}

#[derive(Default)]
pub struct Lbfgs {
    /// The newest is the first.
    pairs: VecDeque<Pair>,
}

impl Lbfgs {
    /// Records a move between two points, each given as its weights and its gradient.
    pub fn record(&mut self, from: [&[f64]; 2], to: [&[f64]; 2]) -> Result<()> {
        self.pairs.truncate(DEPTH - 1);
        let difference =
            |at: usize| memory::collect(to[at].iter().zip(from[at]).map(|(a, b)| a - b));
        let (step, change) = (difference(0)?, difference(1)?);
        let curvature = dot(&step, &change);
        if curvature.is_normal() && curvature > 0.0 {
            self.pairs.push_front(Pair { step, change, curvature });
        }
        Ok(())
    }

    /// Forgets all steps, and says whether there were any.
    pub fn restart(&mut self) -> bool {
        !std::mem::take(&mut self.pairs).is_empty()
    }

    /// The inverse Hessian times a gradient.
    pub fn solve(&self, preconditioner: &Factor, gradient: &[f64]) -> Result<Vec<f64>> {
        let mut rest = memory::collect(gradient.iter().copied())?;
        let mut out = memory::filled(0.0, gradient.len(), 1)?;
        let mut alphas = [0.0; DEPTH];
        for (pair, alpha) in self.pairs.iter().zip(&mut alphas) {
            *alpha = dot(&pair.step, &rest) / pair.curvature;
            add_scaled(&mut rest, -*alpha, &pair.change);
        }
        if let Some(newest) = self.pairs.front() {
            preconditioner.solve(&newest.change, &mut out);
            let scale = newest.curvature / dot(&newest.change, &out);
            rest.iter_mut().for_each(|entry| *entry *= scale);
        }
        preconditioner.solve(&rest, &mut out);
        for (pair, alpha) in self.pairs.iter().zip(alphas).rev() {
            let beta = dot(&pair.change, &out) / pair.curvature;
            add_scaled(&mut out, alpha - beta, &pair.step);
        }
        Ok(out)
    }
}
