//! The logistic loss of a score z and a share y from 0 to 1: ln(1 + exp(z)) - yz. It predicts the
//! mean share.
//!
//! Papke and Wooldridge 1996, "Econometric methods for fractional response variables".

use super::definition::{Definition, Domain, LightgbmObjective, Properties, Setup, Smoothness};
use super::link::{Link, sigmoid};
use super::logistic::Logistic;
use super::targets::Targets;
use crate::error::Result;
use crate::num::{exp, ln_1p};

pub struct Share;

impl Definition for Share {
    fn new(_: Setup) -> Result<Self> {
        Ok(Self)
    }

    fn properties(&self) -> Properties {
        let domain = Domain::Numbers { least: 0.0, most: 1.0 };
        Properties {
            link: Link::Share,
            domain,
            smoothness: Smoothness::Bounded(0.25),
            shift_invariant: false,
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        let score = scores[0];
        (f64::from(score > 0.0) - label) * score + ln_1p(exp(-score.abs()))
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        // The smaller of the two chances keeps its digits.
        let rarer = sigmoid(-scores[0].abs());
        gradient[0] = if scores[0] > 0.0 { 1.0 - label - rarer } else { rarer - label };
        hessian[0] = rarer * (1.0 - rarer);
    }

    fn best_constant(&self, targets: &Targets) -> Result<Option<Vec<f64>>> {
        Logistic.best_constant(targets)
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        Some(LightgbmObjective::named("cross_entropy"))
    }
}
