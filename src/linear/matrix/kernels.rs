//! The inner loops. Each adds in a fixed order, whatever the platform's vector width.

use wide::f64x2;

use crate::num::memory;
use crate::num::vector::{add_scaled_inline, widen};

/// The multiply-adds that one thread takes at a time, each about a nanosecond.
pub const BLOCK: usize = 1 << 16;

/// Fills `out` with every `stride`th value.
pub fn gather(out: &mut [f64], values: &[f64], stride: usize) {
    for (at, out) in out.iter_mut().enumerate() {
        *out = values[at * stride];
    }
}

/// Adds the values to every `stride`th entry of `out`.
pub fn scatter_add(out: &mut [f64], stride: usize, values: &[f64]) {
    for (at, value) in values.iter().enumerate() {
        out[at * stride] += value;
    }
}

/// The sum of each value times the weight at its index.
#[inline(always)]
pub fn sparse_dot(indices: &[u32], values: &[f32], weights: &[f64]) -> f64 {
    let (index_blocks, index_rest) = indices.as_chunks::<4>();
    let (value_blocks, value_rest) = values[..indices.len()].as_chunks::<4>();
    let term = |index: u32, value: f32| f64::from(value) * weights[index as usize];
    let mut sums = [f64x2::ZERO; 2];
    for (indices, values) in index_blocks.iter().zip(value_blocks) {
        for half in 0..2 {
            let weight = |lane: usize| weights[indices[2 * half + lane] as usize];
            let weights = f64x2::from_array([weight(0), weight(1)]);
            sums[half] += widen(&values.as_chunks().0[half]) * weights;
        }
    }
    let [a, b, c, d]: [f64; 4] = bytemuck::cast(sums);
    let sum = (a + b) + (c + d);
    index_rest.iter().zip(value_rest).fold(sum, |sum, (&index, &value)| sum + term(index, value))
}

/// Adds `factor` times each value at its index. `out` starts at index `first`.
#[inline(always)]
pub fn sparse_add(out: &mut [f64], first: usize, factor: f64, indices: &[u32], values: &[f32]) {
    let (index_blocks, index_rest) = indices.as_chunks::<4>();
    let (value_blocks, value_rest) = values[..indices.len()].as_chunks::<4>();
    let mut add = |index: u32, value: f32| out[index as usize - first] += factor * f64::from(value);
    for (indices, values) in index_blocks.iter().zip(value_blocks) {
        for lane in 0..4 {
            add(indices[lane], values[lane]);
        }
    }
    for (&index, &value) in index_rest.iter().zip(value_rest) {
        add(index, value);
    }
}

/// Adds each value times the weights of the feature at its index to `out`.
pub fn add_weighted_rows(out: &mut [f64], indices: &[u32], values: &[f32], weights: &[f64]) {
    for (&index, &value) in indices.iter().zip(values) {
        add_scaled_inline(out, value.into(), &weights[index as usize * out.len()..]);
    }
}

/// Moves each value toward zero by its threshold, and no further.
#[inline(always)]
pub fn soft_threshold_pair(values: f64x2, thresholds: f64x2) -> f64x2 {
    values - values.fast_min(thresholds).fast_max(-thresholds)
}

/// Brings a slice into the cache, by a byte of each cache line.
#[inline(always)]
pub fn fetch<T: bytemuck::NoUninit>(values: &[T]) {
    let bytes: &[u8] = bytemuck::cast_slice(values);
    let Some(last) = bytes.len().checked_sub(1) else { return };
    memory::fetch((0..last / 64 + 2).map(|line| bytes[last.min(64 * line)].into()));
}

/// Adds rows of `out.len()` values to `out`, one after another.
pub fn sum_rows(values: &[f64], out: &mut [f64]) {
    match out {
        [] => {}
        [out] => *out = values.iter().fold(*out, |sum, value| sum + value),
        _ => values.chunks(out.len()).for_each(|row| add_scaled_inline(out, 1.0, row)),
    }
}

/// The sum of the values, in order.
pub fn sum(values: &[f64]) -> f64 {
    let mut total = [0.0];
    sum_rows(values, &mut total);
    total[0]
}
