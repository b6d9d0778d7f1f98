//! The Tweedie loss of a score z and an amount y from zero up, for a power p between 1 and 2:
//!
//! ```text
//! exp((2 - p) z) / (2 - p) + y exp((1 - p) z) / (p - 1)
//! ```
//!
//! It predicts the mean, exp(z), of a sum of a Poisson number of gamma amounts, which is often zero.
//! Jørgensen 1987, "Exponential dispersion models".

use super::definition::{Definition, Domain, LightgbmObjective, Properties, Setup, Smoothness};
use super::link::Link;
use super::targets::{Targets, log_share};
use crate::error::Result;
use crate::num::{exp, ln_1p};
use crate::options::TrainOptions;

pub struct Tweedie {
    pub power: f64,
}

impl Tweedie {
    /// The gradient is the first of these less the second.
    #[inline]
    fn terms(&self, label: f64, score: f64) -> (f64, f64) {
        let observed = if label > 0.0 { label * exp((1.0 - self.power) * score) } else { 0.0 };
        (exp((2.0 - self.power) * score), observed)
    }
}

impl Definition for Tweedie {
    fn new(setup: Setup) -> Result<Self> {
        Ok(Self { power: setup.options.tweedie_power() })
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
        let (expected, observed) = self.terms(label, scores[0]);
        expected / (2.0 - self.power) + observed / (self.power - 1.0)
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        let (expected, observed) = self.terms(label, scores[0]);
        gradient[0] = expected - observed;
        hessian[0] = (2.0 - self.power) * expected + (self.power - 1.0) * observed;
    }

    fn best_constant(&self, targets: &Targets) -> Result<Option<Vec<f64>>> {
        let terms = |row: usize| self.terms(targets.labels[row], targets.offset(row));
        let (expected, observed) =
            (targets.sum(|row| terms(row).0), targets.sum(|row| terms(row).1));
        Ok(Some(vec![log_share(observed, expected)]))
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        let parameter = Some(("tweedie_variance_power", self.power));
        Some(LightgbmObjective { name: "tweedie".into(), parameter })
    }

    fn has_valid_parameters(&self) -> bool {
        1.0 < self.power && self.power < 2.0
    }

    fn record_parameters(&self, options: &mut TrainOptions) {
        options.tweedie_power = Some(self.power);
    }

    /// The Newton step, or the leaf's exact minimum if that is nearer.
    fn bounded_step(&self, step: f64) -> f64 {
        let (up, down) = (2.0 - self.power, self.power - 1.0);
        let step = step.clamp(-1.0 / up, 1.0 / down);
        let exact = ln_1p(up * step) - ln_1p(-down * step);
        if exact.abs() < step.abs() { exact } else { step }
    }
}
