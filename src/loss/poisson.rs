//! The Poisson loss of a score z and a count y: exp(z) - yz. It predicts the mean, exp(z).

use super::definition::{
    Definition, Dispersion, Domain, LightgbmObjective, Properties, Setup, Smoothness,
};
use super::link::Link;
use super::targets::{Targets, log_share};
use crate::error::Result;
use crate::num::{exp, ln, ln_1p};

pub struct Poisson;

impl Definition for Poisson {
    fn new(_: Setup) -> Result<Self> {
        Ok(Self)
    }

    fn properties(&self) -> Properties {
        Properties {
            link: Link::Log,
            domain: Domain::at_least(0.0),
            smoothness: Smoothness::Unbounded,
            shift_invariant: false,
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        exp(scores[0]) - label * scores[0]
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        let mean = exp(scores[0]);
        (gradient[0], hessian[0]) = (mean - label, mean);
    }

    fn best_constant(&self, targets: &Targets) -> Result<Option<Vec<f64>>> {
        let (count, total) = (targets.sum(|row| targets.labels[row]), targets.total_weight());
        let exposure = targets.sum(|row| exp(targets.offset(row)));
        Ok(Some(vec![log_share(count, total) - ln(exposure / total)]))
    }

    fn dispersion(&self) -> Option<Dispersion> {
        Some(Dispersion::One)
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        Some(LightgbmObjective::named("poisson"))
    }

    fn hessian_at_label(&self, label: f64) -> f64 {
        label
    }

    /// Upward, this is the leaf's exact minimum. Downward, a Newton step is at most 1.
    fn bounded_step(&self, step: f64) -> f64 {
        if step > 0.0 { ln_1p(step) } else { step }
    }
}
