//! The exponential and the logarithm, two numbers at a time.
//!
//! They use only operations that IEEE 754 defines exactly, so every platform gives the same bits.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use wide::f64x2;

use super::vector::{ROUNDER, constant};

/// ln 2 in two parts, the first so short that its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_145_751_953_125;
const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;

/// The exponential function, with its constants at hand.
#[derive(Clone, Copy)]
pub struct Exp([f64x2; 12]);

impl Exp {
    #[inline(always)]
    pub fn new() -> Self {
        #[rustfmt::skip]
        let constants = [
            -709.0, ROUNDER + 1023.0, LOG2_E, LN_2_HIGH, LN_2_LOW,
            1.0 / 15840.0, 1.0 / 66.0, 0.5,
            1.0 / 665_280.0, 1.0 / 792.0, 5.0 / 44.0, 1.0,
        ];
        Self(constants.map(constant))
    }

    /// e^x for x of at most 0, to two units in the last place. Below -709 it gives 0.
    #[inline(always)]
    pub fn of_negative(&self, x: f64x2) -> f64x2 {
        let [lowest, rounder, log2_e, ln_2_high, ln_2_low, c5, c3, c1, c6, c4, c2, one] = self.0;
        let x = x.fast_max(lowest);
        // The low bits come to hold the biased exponent, which is zero at the cut-off.
        let rounded = x * log2_e + rounder;
        let exponent = rounded - rounder;
        let rest = x - exponent * ln_2_high - exponent * ln_2_low;
        // The [6/6] Padé approximant, (even + odd) / (even - odd).
        let square = rest * rest;
        let odd = rest * ((square * c5 + c3) * square + c1);
        let even = ((square * c6 + c4) * square + c2) * square + one;
        ((odd + odd) / (even - odd) + one) * f64x2::from_bits(rounded.to_bits() << 52u32)
    }
}

/// ln(1 + x) for x from 0 to 1, to three units in the last place.
#[inline(always)]
pub fn ln_1p_of_fraction(x: f64x2) -> f64x2 {
    // ln y = 2 atanh((y - 1) / (y + 1)), whose series is short once a large y has been halved.
    let large = x.simd_gt(f64x2::splat(SQRT_2 - 1.0));
    let one_if_large = large & f64x2::ONE;
    let ratio = (x - one_if_large) / (x + one_if_large + 2.0);
    let square = ratio * ratio;
    let mut series = f64x2::splat(2.0 / 19.0);
    for odd in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * square + 2.0 / odd;
    }
    ratio * series + (large & f64x2::splat(LN_2))
}

/// Replaces each value x by e^-|x|.
pub fn exp_each_negative(values: &mut [f64]) {
    let (exp, sign, (fours, rest)) = (Exp::new(), constant(-0.0), values.as_chunks_mut::<4>());
    let of = |pair: [f64; 2]| exp.of_negative(f64x2::from_array(pair) | sign).to_array();
    for [a, b] in bytemuck::cast_slice_mut::<_, [[f64; 2]; 2]>(fours) {
        (*a, *b) = (of(*a), of(*b));
    }
    rest.iter_mut().for_each(|last| *last = of([*last; 2])[0]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::num::{Random, exp, ln_1p};

    #[test]
    fn exp_agrees_with_libm() {
        let mut random = Random::new(1, 0);
        for reach in [1e-9, 1.0, 30.0, 708.0] {
            let inputs: Vec<f64> = (0..9999).map(|_| -reach * random.uniform()).collect();
            let mut outputs = inputs.clone();
            exp_each_negative(&mut outputs);
            for (x, output) in inputs.into_iter().zip(outputs) {
                assert!((output / exp(x) - 1.0).abs() <= 2.0 * f64::EPSILON, "at {x}");
            }
        }
        let mut ends = [0.0, -709.5, -1e300, f64::NEG_INFINITY];
        exp_each_negative(&mut ends);
        assert_eq!(ends, [1.0, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn ln_1p_agrees_with_libm() {
        let mut random = Random::new(2, 0);
        for _ in 0..20_000 {
            let inputs = [random.uniform(), exp(-600.0 * random.uniform())];
            let outputs = ln_1p_of_fraction(f64x2::from_array(inputs)).to_array();
            for (x, output) in inputs.into_iter().zip(outputs) {
                assert!((output / ln_1p(x) - 1.0).abs() <= 3.0 * f64::EPSILON, "at {x}");
            }
        }
        let [low, high] = ln_1p_of_fraction(f64x2::from_array([0.0, 1.0])).to_array();
        assert_eq!((low, high), (0.0, LN_2));
    }
}
