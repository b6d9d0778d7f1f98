//! The exponential and the logarithm, two numbers at a time.
//!
//! They use only operations that IEEE 754 defines exactly, so every platform gives the same bits.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use wide::f64x2;

/// Adding this to a number below 2^51 rounds it, and leaves the integer in the low bits.
pub const ROUNDER: f64 = (3u64 << 51) as f64;

/// ln 2 in two parts, the first so short that its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_145_751_953_125;
const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;

/// e^x for x of at most 0, to two units in the last place. Below -709 it gives 0.
#[inline(always)]
pub fn exp_of_negative(x: f64x2) -> f64x2 {
    let x = x.fast_max(f64x2::splat(-709.0));
    // The low bits come to hold the biased exponent, which is zero at the cut-off.
    let rounder = ROUNDER + 1023.0;
    let rounded = x * LOG2_E + rounder;
    let exponent = rounded - rounder;
    let rest = x - exponent * LN_2_HIGH - exponent * LN_2_LOW;
    // The [6/6] Padé approximant, (even + odd) / (even - odd).
    let square = rest * rest;
    let odd = rest * ((square * (1.0 / 15840.0) + 1.0 / 66.0) * square + 0.5);
    let even = ((square * (1.0 / 665_280.0) + 1.0 / 792.0) * square + 5.0 / 44.0) * square + 1.0;
    ((odd + odd) / (even - odd) + 1.0) * f64x2::from_bits(rounded.to_bits() << 52u32)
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

/// Replaces each value, which is at most 0, by its exponential.
pub fn exp_each_negative(values: &mut [f64]) {
    let (pairs, rest) = values.as_chunks_mut::<2>();
    pairs.iter_mut().for_each(|pair| *pair = exp_of_negative(f64x2::new(*pair)).to_array());
    rest.iter_mut().for_each(|last| *last = exp_of_negative(f64x2::splat(*last)).to_array()[0]);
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
            let outputs = ln_1p_of_fraction(f64x2::new(inputs)).to_array();
            for (x, output) in inputs.into_iter().zip(outputs) {
                assert!((output / ln_1p(x) - 1.0).abs() <= 3.0 * f64::EPSILON, "at {x}");
            }
        }
        let [low, high] = ln_1p_of_fraction(f64x2::new([0.0, 1.0])).to_array();
        assert_eq!((low, high), (0.0, LN_2));
    }
}
