//! What scores mean: the way from a row's raw scores to its prediction.

use serde::Serialize;
use wide::f64x2;

use crate::num::{exp, ln};

/// How a prediction follows from the raw scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Link {
    /// The score is the prediction.
    Identity,
    /// The score is the logarithm of the prediction.
    Log,
    /// The score is the log odds of the second of two classes.
    Logit,
    /// The score is the log odds of the prediction, which is a share from 0 to 1.
    Share,
    /// A score above zero means the second of two classes, and gives no probability.
    Margin,
    /// Each class has a score: the logarithm of its probability, up to a constant.
    Softmax,
}

impl Link {
    /// A row's prediction: a number, or the index of a class.
    pub(crate) fn prediction(self, scores: &[f64]) -> f64 {
        match self {
            Self::Identity => scores[0],
            Self::Log => exp(scores[0]),
            Self::Share => sigmoid(scores[0]),
            Self::Logit | Self::Margin => f64::from(scores[0] > 0.0),
            Self::Softmax => {
                let top = largest(scores);
                scores.iter().position(|&score| score == top).unwrap_or(0) as f64
            }
        }
    }

    /// The score that predicts exactly this label, if a finite one does.
    pub(crate) fn score(self, label: f64) -> Option<f64> {
        match self {
            Self::Identity => Some(label),
            Self::Log => (label > 0.0).then(|| ln(label)),
            Self::Share => (0.0 < label && label < 1.0).then(|| ln(label / (1.0 - label))),
            Self::Logit | Self::Margin | Self::Softmax => None,
        }
    }

    /// Whether each class has a probability.
    pub(crate) fn has_probabilities(self) -> bool {
        match self {
            Self::Logit | Self::Softmax => true,
            Self::Identity | Self::Log | Self::Share | Self::Margin => false,
        }
    }

    /// Whether the scores are log odds, of classes or of a share.
    pub(crate) fn has_log_odds(self) -> bool {
        self.has_probabilities() || self == Self::Share
    }

    /// Writes a row's probability of each class, or the rest and the share, from log odds.
    pub(crate) fn probabilities(self, scores: &[f64], out: &mut [f64]) {
        match self {
            Self::Logit | Self::Share => {
                (out[0], out[1]) = (sigmoid(-scores[0]), sigmoid(scores[0]))
            }
            Self::Softmax => {
                let top = largest(scores);
                out.iter_mut().zip(scores).for_each(|(out, score)| *out = exp(score - top));
                let total: f64 = out.iter().sum();
                out.iter_mut().for_each(|out| *out /= total);
            }
            Self::Identity | Self::Log | Self::Margin => unreachable!("it has no probabilities"),
        }
    }
}

/// 1 for the second of two classes, and -1 for the first.
pub fn sign(label: f64) -> f64 {
    if label > 0.0 { 1.0 } else { -1.0 }
}

pub fn sigmoid(score: f64) -> f64 {
    1.0 / (1.0 + exp(-score))
}

#[inline]
pub fn largest(scores: &[f64]) -> f64 {
    // V8 chooses between two numbers by a branch, which cannot foresee a row's likeliest class.
    let larger = |top: f64x2, other: f64x2| other.simd_gt(top).select(other, top);
    let (pairs, last) = scores.as_chunks();
    let pairs = pairs.iter().map(|&pair| f64x2::from_array(pair));
    let lowest = f64x2::splat(f64::NEG_INFINITY);
    let top =
        pairs.fold(last.first().map_or(lowest, |&last| larger(lowest, f64x2::splat(last))), larger);
    larger(top, top.interleave_high(top)).to_array()[0]
}
