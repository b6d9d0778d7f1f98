//! The hinge loss of a score z and a label y of -1 or 1: max(0, 1 - yz).

use super::definition::{Definition, Domain, LightgbmObjective, Properties, Setup, Smoothness};
use super::link::{Link, sign};
use super::targets::Targets;
use crate::error::Result;

pub struct Hinge;

impl Definition for Hinge {
    fn new(_: Setup) -> Result<Self> {
        Ok(Self)
    }

    fn properties(&self) -> Properties {
        Properties {
            link: Link::Margin,
            domain: Domain::TwoClasses,
            smoothness: Smoothness::Kinked,
            shift_invariant: false,
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        (1.0 - sign(label) * scores[0]).max(0.0)
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        gradient[0] = if sign(label) * scores[0] < 1.0 { -sign(label) } else { 0.0 };
        hessian[0] = 0.0;
    }

    fn best_constant(&self, _: &Targets) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        None
    }
}
