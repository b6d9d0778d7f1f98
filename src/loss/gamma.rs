//! The gamma loss of a score z and an amount y above zero: y exp(-z) + z. It predicts the mean,
//! exp(z), of amounts whose spread is proportional to their mean.

use super::definition::{Definition, Domain, LightgbmObjective, Properties, Setup, Smoothness};
use super::link::Link;
use super::targets::Targets;
use crate::error::Result;
use crate::num::{exp, ln, ln_1p};

pub struct Gamma;

impl Definition for Gamma {
    fn new(_: Setup) -> Result<Self> {
        Ok(Self)
    }

    fn properties(&self) -> Properties {
        Properties {
            link: Link::Log,
            domain: Domain::at_least(f64::MIN_POSITIVE),
            smoothness: Smoothness::Unbounded,
            shift_invariant: false,
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        label * exp(-scores[0]) + scores[0]
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        let ratio = label * exp(-scores[0]);
        (gradient[0], hessian[0]) = (1.0 - ratio, ratio);
    }

    fn best_constant(&self, targets: &Targets) -> Result<Option<Vec<f64>>> {
        let total = targets.sum(|row| targets.labels[row] * exp(-targets.offset(row)));
        Ok(Some(vec![ln((total / targets.total_weight()).clamp(f64::MIN_POSITIVE, f64::MAX))]))
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        Some(LightgbmObjective::named("gamma"))
    }

    fn hessian_at_label(&self, _label: f64) -> f64 {
        1.0
    }

    /// Downward, this is the leaf's exact minimum. Upward, a Newton step is at most 1.
    fn bounded_step(&self, step: f64) -> f64 {
        if step < 0.0 { -ln_1p(-step) } else { step }
    }
}
