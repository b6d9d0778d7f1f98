//! The squared loss of a score z and a label y: (z - y)² / 2. It predicts the mean.

use super::chunk::{Chunk, Kernel};
use super::definition::{Definition, Domain, LightgbmObjective, Properties, Setup, Smoothness};
use super::link::Link;
use super::targets::Targets;
use crate::error::Result;

pub struct Squared;

impl Definition for Squared {
    fn new(_: Setup) -> Result<Self> {
        Ok(Self)
    }

    fn properties(&self) -> Properties {
        Properties {
            link: Link::Identity,
            domain: Domain::ANY_NUMBER,
            smoothness: Smoothness::Quadratic,
            shift_invariant: true,
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        let error = scores[0] - label;
        error * error / 2.0
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        (gradient[0], hessian[0]) = (scores[0] - label, 1.0);
    }

    fn best_constant(&self, targets: &Targets) -> Result<Option<Vec<f64>>> {
        Ok(Some(vec![targets.sum(|row| targets.residual(row)) / targets.total_weight()]))
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        Some(LightgbmObjective::named("regression"))
    }

    fn kernel(&self) -> Option<Kernel> {
        Some(kernel)
    }
}

fn kernel(chunk: Chunk) -> f64 {
    let total = chunk.in_pairs(
        #[inline(always)]
        |[label, score, weight, _]| {
            let gradient = (score - label) * weight;
            [gradient * (score - label), gradient, weight]
        },
    );
    total / 2.0
}
