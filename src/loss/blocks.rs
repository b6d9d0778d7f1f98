//! Losses and their derivatives over a block of rows, in one pass.
//!
//! A block's total has the same bits with and without derivatives. A row of weight zero adds
//! nothing, even where its loss overflows.

use wide::f64x2;

use super::BuiltinLoss::{Logistic, Softmax, Squared};
use super::builtin::largest;
use super::{BuiltinLoss, Loss};
use crate::num::exponential::{exp_each_negative, ln_1p_of_fraction};
use crate::num::vector::constant;
use crate::num::{ln, ln_1p};

/// Where to write the first and second derivatives, if they are wanted.
type Derivatives<'a> = Option<(&'a mut [f64], &'a mut [f64])>;

/// How many values are worked on at a time: few enough that a product of as many 2s is finite.
const RUN: usize = 512;

/// The plain way, for any loss.
pub fn by_rows<L: Loss + ?Sized>(
    loss: &L,
    labels: &[f64],
    weights: Option<&[f64]>,
    scores: &[f64],
    mut derivatives: Derivatives,
) -> f64 {
    let width = loss.scores();
    let mut total = 0.0;
    for (row, (&label, scores)) in labels.iter().zip(scores.chunks_exact(width)).enumerate() {
        let weight = weights.map_or(1.0, |weights| weights[row]);
        let weigh = |value: f64| if weight == 0.0 { 0.0 } else { weight * value };
        total += weigh(loss.value(label, scores));
        if let Some((first, second)) = &mut derivatives {
            let at = row * width..(row + 1) * width;
            let (first, second) = (&mut first[at.clone()], &mut second[at]);
            loss.derivatives(label, scores, first, second);
            first.iter_mut().chain(second).for_each(|value| *value = weigh(*value));
        }
    }
    total
}

pub fn builtin(
    loss: &BuiltinLoss,
    labels: &[f64],
    weights: Option<&[f64]>,
    scores: &[f64],
    mut derivatives: Derivatives,
) -> f64 {
    let width = loss.scores();
    if width > RUN || !matches!(loss, Squared | Logistic | Softmax { .. }) {
        return by_rows(loss, labels, weights, scores, derivatives);
    }
    let mut unwanted = None;
    let mut total = 0.0;
    for (index, labels) in labels.chunks(RUN / width).enumerate() {
        let start = index * (RUN / width);
        let at = start * width..(start + labels.len()) * width;
        let (first, second) = match &mut derivatives {
            Some((first, second)) => (&mut first[at.clone()], &mut second[at.clone()]),
            None => {
                #[expect(clippy::unnecessary_lazy_evaluations, reason = "it clears 8 kB")]
                let [first, second] = unwanted.get_or_insert_with(|| [[0.0; RUN]; 2]);
                (&mut first[..at.len()], &mut second[..at.len()])
            }
        };
        let weights = weights.map(|weights| &weights[start..][..labels.len()]);
        let run = Run { labels, weights, scores: &scores[at], first, second };
        total += match loss {
            Squared => run.squared(),
            Logistic => run.logistic(),
            Softmax { .. } => run.softmax(width),
            _ => unreachable!("other losses go by rows"),
        };
    }
    total
}

/// The rows that hold at most [`RUN`] scores.
struct Run<'a> {
    labels: &'a [f64],
    weights: Option<&'a [f64]>,
    scores: &'a [f64],
    first: &'a mut [f64],
    second: &'a mut [f64],
}

impl Run<'_> {
    fn squared(self) -> f64 {
        let total = self.in_pairs(
            #[inline(always)]
            |[label, score, weight, _]| {
                let slope = (score - label) * weight;
                [slope * (score - label), slope, weight]
            },
        );
        total / 2.0
    }

    fn logistic(self) -> f64 {
        if self.weights.is_some() {
            self.logistic_rows::<true>()
        } else {
            self.logistic_rows::<false>()
        }
    }

    fn logistic_rows<const WEIGHTED: bool>(self) -> f64 {
        // The logarithms of unweighted rows are taken once, of a product. Keeping the product less
        // one keeps the digits of small losses.
        let mut excess = f64x2::ZERO;
        let [sign, one, half] = [-0.0, 1.0, 0.5].map(constant);
        // Two short loops overlap their rows' long chains of operations better than one.
        self.first.copy_from_slice(self.scores);
        exp_each_negative(self.first);
        let total = self.in_pairs(
            #[inline(always)]
            |[label, score, weight, odds]| {
                let flip = label.simd_gt(f64x2::ZERO) & sign;
                let against = score ^ flip;
                let likelier = one / (odds + one);
                let rarer = odds * likelier;
                let wrong = against.simd_gt(f64x2::ZERO).select(likelier, rarer);
                // Written so that a score that is NaN makes the loss NaN.
                let mut loss = (against - (against | sign)) * half;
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

    /// Gives a kernel the labels, scores, weights and what `first` holds. Adds up the first of its
    /// results and writes the other two as the derivatives. A last row is paired with zeros.
    #[inline(always)]
    fn in_pairs(self, mut kernel: impl FnMut([f64x2; 4]) -> [f64x2; 3]) -> f64 {
        static ONES: [f64; RUN] = [1.0; RUN];
        let rows = self.labels.len();
        let (labels, last_label) = self.labels.as_chunks::<2>();
        let (weights, last_weight) = self.weights.unwrap_or(&ONES)[..rows].as_chunks::<2>();
        let (scores, last_score) = self.scores.as_chunks::<2>();
        let (first, last_first) = self.first.as_chunks_mut::<2>();
        let (second, last_second) = self.second.as_chunks_mut::<2>();
        let mut total = f64x2::ZERO;
        let inputs = labels.iter().zip(scores).zip(weights);
        for (((label, score), weight), (first, second)) in inputs.zip(first.iter_mut().zip(second))
        {
            let results = kernel([*label, *score, *weight, *first].map(f64x2::from_array));
            total += results[0];
            (*first, *second) = (results[1].to_array(), results[2].to_array());
        }
        if rows % 2 == 1 {
            let alone = |last: &[f64]| f64x2::from_array([last[0], 0.0]);
            let results = kernel([last_label, last_score, last_weight, last_first].map(alone));
            total += results[0];
            (last_first[0], last_second[0]) = (results[1].to_array()[0], results[2].to_array()[0]);
        }
        let [even, odd] = total.to_array();
        even + odd
    }

    fn softmax(self, width: usize) -> f64 {
        let weight = |row: usize| self.weights.map_or(1.0, |weights| weights[row]);
        // The logarithms of unweighted rows are taken once, of a product.
        let (mut total, mut product) = (0.0, 1.0);
        let rows = self.scores.chunks_exact(width).zip(self.first.chunks_exact_mut(width));
        for (row, (scores, shifted)) in rows.enumerate() {
            let top = largest(scores);
            shifted.iter_mut().zip(scores).for_each(|(shifted, score)| *shifted = score - top);
            total -= weight(row) * shifted[self.labels[row] as usize];
        }
        exp_each_negative(self.first);
        let rows = self.first.chunks_exact_mut(width).zip(self.second.chunks_exact_mut(width));
        for (row, (first, second)) in rows.enumerate() {
            let (sum, weight): (f64, f64) = (first.iter().sum(), weight(row));
            match self.weights {
                Some(_) => total += weight * ln(sum),
                None => product *= sum,
            }
            let inverse = 1.0 / sum;
            for (first, second) in first.iter_mut().zip(second) {
                let probability = *first * inverse;
                *first = weight * probability;
                *second = *first * (1.0 - probability);
            }
            first[self.labels[row] as usize] -= weight;
        }
        total + ln(product)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::num::Random;

    #[test]
    fn blocks_equal_rows() {
        let mut random = Random::new(3, 0);
        let losses = [3, 77, 600].map(|classes| BuiltinLoss::Softmax { classes });
        for loss in [BuiltinLoss::Squared, BuiltinLoss::Logistic].iter().chain(&losses) {
            for (rows, reach) in [(0, 1.0), (1, 1.0), (1301, 5.0), (600, 1e-9), (64, 2000.0)] {
                let mut draw = |count: usize, of: &dyn Fn(f64) -> f64| -> Vec<f64> {
                    (0..count).map(|_| of(random.uniform())).collect()
                };
                let labels = draw(rows, &|u| (u * loss.classes().unwrap_or(9) as f64).floor());
                let weights = draw(rows, &|u| (u * 4.0).floor() / 2.0);
                let scores = draw(rows * loss.scores(), &|u| (u - 0.5) * reach);
                for weights in [None, Some(&weights[..])] {
                    let [mut g, mut h, mut plain_g, mut plain_h] = [(); 4].map(|()| scores.clone());
                    let total = builtin(loss, &labels, weights, &scores, Some((&mut g, &mut h)));
                    let plain = by_rows(
                        loss,
                        &labels,
                        weights,
                        &scores,
                        Some((&mut plain_g, &mut plain_h)),
                    );
                    assert_eq!(total, loss.total(&labels, weights, &scores));
                    assert!((total - plain).abs() <= 1e-13 * plain, "{loss:?}: {total} {plain}");
                    for (fast, plain) in g.iter().chain(&h).zip(plain_g.iter().chain(&plain_h)) {
                        assert!((fast - plain).abs() <= 1e-14 * plain.abs().max(1.0), "{loss:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn tiny_logistic_losses_keep_their_digits() {
        let total = BuiltinLoss::Logistic.total(&[1.0; 5], None, &[50.0; 5]);
        assert!((total / (5.0 * crate::num::exp(-50.0)) - 1.0).abs() < 1e-14);
    }

    #[test]
    fn a_score_that_is_not_a_number_shows_in_the_total() {
        for loss in [BuiltinLoss::Squared, BuiltinLoss::Logistic] {
            assert!(loss.total(&[1.0, 0.0], None, &[1.0, f64::NAN]).is_nan());
        }
    }
}
