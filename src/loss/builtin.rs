//! The losses that `loss` names.

use serde::{Deserialize, Serialize};

use super::{Loss, blocks};
use crate::num::{exp, ln, ln_1p};

/// A loss with its parameters. Classes are labelled by their index.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum BuiltinLoss {
    /// Half the squared error.
    Squared,
    /// Log loss, with labels 0 and 1.
    Logistic,
    /// Log loss, with a score for every class.
    Softmax {
        /// The number of classes.
        classes: usize,
    },
    /// The negative log likelihood of a count, less the part that the score does not change.
    Poisson,
    /// Squared near the label, and linear further out.
    Huber {
        /// Where it turns linear.
        delta: f64,
    },
    /// The pinball loss.
    Quantile {
        /// The quantile to predict.
        level: f64,
    },
    /// The shortfall from a margin of 1, with labels 0 and 1.
    Hinge,
}

impl Loss for BuiltinLoss {
    #[inline]
    fn scores(&self) -> usize {
        if let Self::Softmax { classes } = *self { classes } else { 1 }
    }

    fn accepts(&self, label: f64) -> bool {
        match *self {
            Self::Logistic | Self::Hinge => [-1.0, 0.0, 1.0].contains(&label),
            Self::Softmax { classes } => {
                (0.0..classes as f64).contains(&label) && label.fract() == 0.0
            }
            Self::Poisson => (0.0..f64::INFINITY).contains(&label),
            Self::Squared => label.is_finite(),
            // With a parameter out of range, no label has a loss.
            Self::Huber { delta } => label.is_finite() && delta > 0.0,
            Self::Quantile { level } => label.is_finite() && (0.0..=1.0).contains(&level),
        }
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        let (score, error) = (scores[0], scores[0] - label);
        match *self {
            Self::Squared => error * error / 2.0,
            Self::Logistic => (-sign(label) * score).max(0.0) + ln_1p(exp(-score.abs())),
            Self::Softmax { .. } => {
                let top = largest(scores);
                ln(scores.iter().map(|score| exp(score - top)).sum())
                    + (top - scores[label as usize])
            }
            Self::Poisson => exp(score) - label * score,
            Self::Huber { delta } => {
                let inner = error.abs().min(delta);
                inner * (error.abs() - inner / 2.0)
            }
            Self::Quantile { level } => (-level * error).max((1.0 - level) * error),
            Self::Hinge => (1.0 - sign(label) * score).max(0.0),
        }
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], first: &mut [f64], second: &mut [f64]) {
        let (score, error) = (scores[0], scores[0] - label);
        (first[0], second[0]) = match *self {
            Self::Squared => (error, 1.0),
            Self::Logistic => {
                let wrong = sigmoid(-sign(label) * score);
                (-sign(label) * wrong, wrong * (1.0 - wrong))
            }
            Self::Softmax { .. } => {
                first.copy_from_slice(scores);
                softmax(first);
                second.iter_mut().zip(&*first).for_each(|(second, p)| *second = p * (1.0 - p));
                first[label as usize] -= 1.0;
                return;
            }
            Self::Poisson => {
                let mean = exp(score);
                (mean - label, mean)
            }
            Self::Huber { delta } => {
                (error.abs().min(delta).copysign(error), f64::from(error.abs() <= delta))
            }
            Self::Quantile { level } => (if error < 0.0 { -level } else { 1.0 - level }, 0.0),
            Self::Hinge => (if sign(label) * score < 1.0 { -sign(label) } else { 0.0 }, 0.0),
        };
    }

    fn total(&self, labels: &[f64], weights: Option<&[f64]>, scores: &[f64]) -> f64 {
        blocks::builtin(self, labels, weights, scores, None)
    }

    fn total_with_derivatives(
        &self,
        labels: &[f64],
        weights: Option<&[f64]>,
        scores: &[f64],
        first: &mut [f64],
        second: &mut [f64],
    ) -> f64 {
        blocks::builtin(self, labels, weights, scores, Some((first, second)))
    }

    fn curvature_bound(&self) -> Option<f64> {
        match self {
            Self::Squared | Self::Huber { .. } => Some(1.0),
            Self::Logistic => Some(0.25),
            Self::Softmax { .. } => Some(0.5),
            Self::Poisson | Self::Quantile { .. } | Self::Hinge => None,
        }
    }
}

impl BuiltinLoss {
    /// The number of classes, unless the labels are numbers.
    pub(crate) fn classes(&self) -> Option<usize> {
        match *self {
            Self::Logistic | Self::Hinge => Some(2),
            Self::Softmax { classes } => Some(classes),
            Self::Squared | Self::Poisson | Self::Huber { .. } | Self::Quantile { .. } => None,
        }
    }

    /// A row's prediction: a number, or the index of a class.
    pub(crate) fn prediction(&self, scores: &[f64]) -> f64 {
        match self {
            Self::Logistic | Self::Hinge => f64::from(scores[0] > 0.0),
            Self::Softmax { .. } => {
                let top = largest(scores);
                scores.iter().position(|&score| score == top).unwrap_or(0) as f64
            }
            Self::Poisson => exp(scores[0]),
            Self::Squared | Self::Huber { .. } | Self::Quantile { .. } => scores[0],
        }
    }

    pub(crate) fn has_probabilities(&self) -> bool {
        matches!(self, Self::Logistic | Self::Softmax { .. })
    }

    /// Writes a row's probability of each class, for a loss that has them.
    pub(crate) fn probabilities(&self, scores: &[f64], out: &mut [f64]) {
        if let Self::Softmax { .. } = self {
            out.copy_from_slice(scores);
            softmax(out);
        } else {
            (out[0], out[1]) = (sigmoid(-scores[0]), sigmoid(scores[0]));
        }
    }
}

fn sign(label: f64) -> f64 {
    if label > 0.0 { 1.0 } else { -1.0 }
}

fn sigmoid(score: f64) -> f64 {
    1.0 / (1.0 + exp(-score))
}

pub(super) fn largest(scores: &[f64]) -> f64 {
    scores
        .iter()
        .copied()
        .fold(f64::NEG_INFINITY, |top, score| if score > top { score } else { top })
}

fn softmax(scores: &mut [f64]) {
    let top = largest(scores);
    scores.iter_mut().for_each(|score| *score = exp(*score - top));
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}
