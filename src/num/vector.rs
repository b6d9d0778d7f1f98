//! Small vector operations, written so that V8 makes one or two instructions of each.

use wide::{f32x4, f64x2, i32x4};

/// Adding this to a number below 2^51 rounds it, and leaves the integer in the low bits.
pub const ROUNDER: f64 = (3u64 << 51) as f64;

/// A constant for a hot loop. V8 would build a visible one afresh at each use.
#[inline(always)]
pub fn constant(value: f64) -> f64x2 {
    std::hint::black_box(f64x2::splat(value))
}

/// Two neighbours as a vector.
#[inline(always)]
pub fn pair(values: &[f64], at: usize) -> f64x2 {
    // Two indexed values would be two loads.
    f64x2::from_array(values[at..at + 2].as_chunks().0[0])
}

/// The sum of each of `left` times its like in `right`, added in the same order on every platform.
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let (left_blocks, left_rest) = left.as_chunks::<8>();
    let (right_blocks, right_rest) = right[..left.len()].as_chunks::<8>();
    let mut sums = [f64x2::ZERO; 4];
    for (left, right) in left_blocks.iter().zip(right_blocks) {
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum += pair(left, 2 * lane) * pair(right, 2 * lane);
        }
    }
    let [even, odd] = ((sums[0] + sums[1]) + (sums[2] + sums[3])).to_array();
    left_rest.iter().zip(right_rest).fold(even + odd, |sum, (left, right)| sum + left * right)
}

/// Adds `factor` times the first of `values` to `out`.
pub fn add_scaled(out: &mut [f64], factor: f64, values: &[f64]) {
    add_scaled_inline(out, factor, values);
}

/// [`add_scaled`] for hot loops over short lines, where a call would cost as much as the work.
#[inline(always)]
pub fn add_scaled_inline(out: &mut [f64], factor: f64, values: &[f64]) {
    let (blocks, rest) = values[..out.len()].as_chunks::<4>();
    let (out_blocks, out_rest) = out.as_chunks_mut::<4>();
    for (out, values) in out_blocks.iter_mut().zip(blocks) {
        let low = pair(out, 0) + pair(values, 0) * factor;
        let high = pair(out, 2) + pair(values, 2) * factor;
        *out = bytemuck::cast([low, high]);
    }
    for (out, value) in out_rest.iter_mut().zip(rest) {
        *out += factor * value;
    }
}

/// Two numbers in double precision.
#[inline(always)]
pub fn widen(pair: &[f32; 2]) -> f64x2 {
    // The compiler does not find this instruction.
    #[cfg(target_feature = "simd128")]
    {
        use std::arch::wasm32::{f64x2_promote_low_f32x4, u64x2_splat};
        f64x2_promote_low_f32x4(u64x2_splat(bytemuck::cast(*pair))).into()
    }
    #[cfg(not(target_feature = "simd128"))]
    f64x2::from_array(pair.map(f64::from))
}

/// `[a[0], b[0], a[1], b[1]]` in single precision.
#[inline(always)]
pub fn narrow_and_interleave(a: f64x2, b: f64x2) -> f32x4 {
    #[cfg(target_feature = "simd128")]
    let narrow = |pair: f64x2| f32x4::from(std::arch::wasm32::f32x4_demote_f64x2_zero(pair.into()));
    #[cfg(not(target_feature = "simd128"))]
    let narrow = |pair: f64x2| f32x4::from_array([0, 1, 0, 1].map(|at| pair.to_array()[at] as f32));
    narrow(a).interleave_low(narrow(b))
}

/// `[a[0], a[2], b[0], b[2]]`
#[inline(always)]
pub fn even_lanes(a: i32x4, b: i32x4) -> i32x4 {
    #[cfg(target_feature = "simd128")]
    return std::arch::wasm32::i32x4_shuffle::<0, 2, 4, 6>(a.into(), b.into()).into();
    #[cfg(not(target_feature = "simd128"))]
    a.interleave_low(b).interleave_low(a.interleave_high(b))
}

/// `[a[1], a[3], b[1], b[3]]`
#[inline(always)]
pub fn odd_lanes(a: i32x4, b: i32x4) -> i32x4 {
    #[cfg(target_feature = "simd128")]
    return std::arch::wasm32::i32x4_shuffle::<1, 3, 5, 7>(a.into(), b.into()).into();
    #[cfg(not(target_feature = "simd128"))]
    a.interleave_low(b).interleave_high(a.interleave_high(b))
}
