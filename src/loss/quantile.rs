//! The pinball loss of an error e = z - y at a level τ: max(-τe, (1 - τ) e).
//!
//! Koenker and Bassett 1978, "Regression quantiles".

use super::definition::{Definition, Domain, LightgbmObjective, Properties, Setup, Smoothness};
use super::link::Link;
use super::targets::Targets;
use crate::error::Result;

pub struct Quantile {
    pub level: f64,
}

impl Definition for Quantile {
    fn new(setup: Setup) -> Result<Self> {
        Ok(Self { level: setup.options.quantile() })
    }

    fn properties(&self) -> Properties {
        Properties {
            link: Link::Identity,
            domain: Domain::ANY_NUMBER,
            smoothness: Smoothness::Kinked,
            shift_invariant: true,
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        let error = scores[0] - label;
        (-self.level * error).max((1.0 - self.level) * error)
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        gradient[0] = if scores[0] - label < 0.0 { -self.level } else { 1.0 - self.level };
        hessian[0] = 0.0;
    }

    fn best_constant(&self, targets: &Targets) -> Result<Option<Vec<f64>>> {
        Ok(Some(vec![targets.quantile_of(|row| targets.residual(row), self.level)?]))
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        Some(LightgbmObjective { name: "quantile".into(), parameter: Some(("alpha", self.level)) })
    }

    fn has_valid_parameters(&self) -> bool {
        (0.0..=1.0).contains(&self.level)
    }

    /// The kink acts like a parabola as wide as the residuals.
    fn kink_curvature(&self, mean_loss: f64) -> f64 {
        self.level * (1.0 - self.level) / mean_loss
    }

    fn quantile_level(&self) -> Option<f64> {
        Some(self.level)
    }
}
