//! The logistic loss of a score z and a label y of -1 or 1: ln(1 + exp(-yz)).

use wide::f64x2;

use super::chunk::{Chunk, Kernel};
use super::definition::{Definition, Domain, LightgbmObjective, Properties, Setup, Smoothness};
use super::link::{Link, sigmoid, sign};
use super::targets::{Targets, log_share};
use crate::error::Result;
use crate::num::exponential::{exp_each_negative, ln_1p_of_fraction};
use crate::num::vector::constant;
use crate::num::{exp, ln_1p};

pub struct Logistic;

impl Definition for Logistic {
    fn new(_: Setup) -> Result<Self> {
        Ok(Self)
    }

    fn properties(&self) -> Properties {
        Properties {
            link: Link::Logit,
            domain: Domain::TwoClasses,
            smoothness: Smoothness::Bounded(0.25),
            shift_invariant: false,
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        (-sign(label) * scores[0]).max(0.0) + ln_1p(exp(-scores[0].abs()))
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        let wrong = sigmoid(-sign(label) * scores[0]);
        (gradient[0], hessian[0]) = (-sign(label) * wrong, wrong * (1.0 - wrong));
    }

    fn best_constant(&self, targets: &Targets) -> Result<Option<Vec<f64>>> {
        if targets.offsets.is_some() {
            return Ok(None);
        }
        let (positive, total) = (targets.sum(|row| targets.labels[row]), targets.total_weight());
        Ok(Some(vec![log_share(positive, total) - log_share(total - positive, total)]))
    }

    fn lightgbm(&self) -> Option<LightgbmObjective> {
        Some(LightgbmObjective::named("binary sigmoid:1"))
    }

    fn kernel(&self) -> Option<Kernel> {
        Some(
            |chunk| {
                if chunk.weights.is_some() { kernel::<true>(chunk) } else { kernel::<false>(chunk) }
            },
        )
    }
}

fn kernel<const WEIGHTED: bool>(chunk: Chunk) -> f64 {
    // The logarithms of unweighted rows are taken once, of a product. Keeping the product less
    // one keeps the digits of small losses.
    let mut excess = f64x2::ZERO;
    let [sign_bit, one, half] = [-0.0, 1.0, 0.5].map(constant);
    // Two short loops overlap their rows' long chains of operations better than one.
    chunk.gradients.copy_from_slice(chunk.scores);
    exp_each_negative(chunk.gradients);
    let total = chunk.in_pairs(
        #[inline(always)]
        |[label, score, weight, odds]| {
            let flip = label.simd_gt(f64x2::ZERO) & sign_bit;
            let against = score ^ flip;
            let likelier = one / (odds + one);
            let rarer = odds * likelier;
            let wrong = against.simd_gt(f64x2::ZERO).select(likelier, rarer);
            // Written so that a score that is NaN makes the loss NaN.
            let mut loss = (against - (against | sign_bit)) * half;
            if !WEIGHTED {
                excess = excess * (odds + one) + odds;
                return [loss, wrong ^ flip, likelier * rarer];
            }
            loss += ln_1p_of_fraction(odds);
            [loss * weight, (wrong ^ flip) * weight, likelier * rarer * weight]
        },
    );
    let [even, odd] = excess.to_array();
    total + ln_1p(even + odd + even * odd)
}
