//! The Huber loss of an error e: e² / 2 up to |e| = δ, and δ (|e| - δ / 2) beyond.
//!
//! Huber 1964, "Robust estimation of a location parameter".

use super::definition::{Definition, Domain, LightgbmObjective, Properties, Setup, Smoothness};
use super::link::Link;
use super::targets::Targets;
use crate::error::Result;
use crate::options::TrainOptions;

/// The threshold, in standard deviations, that keeps 95% of the squared loss's efficiency.
const USUAL_DELTA: f64 = 1.35;

pub struct Huber {
    pub delta: f64,
}

impl Definition for Huber {
    fn new(setup: Setup) -> Result<Self> {
        let delta = match (setup.options.huber_delta, setup.targets) {
            (Some(delta), _) => delta,
            (None, Some(targets)) => USUAL_DELTA * targets.robust_deviation()?,
            (None, None) => USUAL_DELTA,
        };
        Ok(Self { delta })
    }

    fn properties(&self) -> Properties {
        Properties {
            link: Link::Identity,
            domain: Domain::ANY_NUMBER,
            smoothness: Smoothness::Bounded(1.0),
            shift_invariant: true,
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        let size = (scores[0] - label).abs();
        let inner = size.min(self.delta);
        inner * (size - inner / 2.0)
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        let error = scores[0] - label;
        gradient[0] = error.abs().min(self.delta).copysign(error);
        hessian[0] = f64::from(error.abs() <= self.delta);
    }

    fn best_constant(&self, _: &Targets) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        Some(LightgbmObjective { name: "huber".into(), parameter: Some(("alpha", self.delta)) })
    }

    fn has_valid_parameters(&self) -> bool {
        self.delta > 0.0
    }

    fn record_parameters(&self, options: &mut TrainOptions) {
        options.huber_delta = Some(self.delta);
    }

    fn straight_beyond(&self) -> Option<f64> {
        Some(self.delta)
    }
}
