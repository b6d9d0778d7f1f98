//! The inner loops. Each adds in a fixed order, whatever the platform's vector width.

use wide::f64x2;

use crate::num::memory;

/// The sum of products of two slices of one length.
#[inline]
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

/// Two neighbours as a vector.
#[inline(always)]
pub fn pair(values: &[f64], at: usize) -> f64x2 {
    f64x2::from_array([values[at], values[at + 1]])
}

/// Adds `factor` times `values` to `out`.
#[inline]
pub fn add_scaled(out: &mut [f64], factor: f64, values: &[f64]) {
    let (out_blocks, out_rest) = out.as_chunks_mut::<4>();
    let (blocks, rest) = values[..out_blocks.len() * 4 + out_rest.len()].as_chunks::<4>();
    for (out, values) in out_blocks.iter_mut().zip(blocks) {
        let low = pair(out, 0) + pair(values, 0) * factor;
        let high = pair(out, 2) + pair(values, 2) * factor;
        *out = bytemuck::cast([low, high]);
    }
    out_rest.iter_mut().zip(rest).for_each(|(out, value)| *out += factor * value);
}

/// The sum of each value times the weight at its index.
#[inline(always)]
pub fn sparse_dot(indices: &[u32], values: &[f32], weights: &[f64]) -> f64 {
    let (index_blocks, index_rest) = indices.as_chunks::<4>();
    let (value_blocks, value_rest) = values[..indices.len()].as_chunks::<4>();
    let term = |index: u32, value: f32| f64::from(value) * weights[index as usize];
    let mut sums = [0.0; 4];
    for (indices, values) in index_blocks.iter().zip(value_blocks) {
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum += term(indices[lane], values[lane]);
        }
    }
    let sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    index_rest.iter().zip(value_rest).fold(sum, |sum, (&index, &value)| sum + term(index, value))
}

/// Adds `factor` times each value at its index. `out` starts at index `first`.
#[inline(always)]
pub fn sparse_add(out: &mut [f64], first: usize, factor: f64, indices: &[u32], values: &[f32]) {
    let (index_blocks, index_rest) = indices.as_chunks::<4>();
    let (value_blocks, value_rest) = values[..indices.len()].as_chunks::<4>();
    let mut add = |index: u32, value: f32| out[index as usize - first] += factor * f64::from(value);
    for (indices, values) in index_blocks.iter().zip(value_blocks) {
        (0..4).for_each(|lane| add(indices[lane], values[lane]));
    }
    index_rest.iter().zip(value_rest).for_each(|(&index, &value)| add(index, value));
}

/// Moves each value toward zero by its threshold, and no further.
#[inline(always)]
pub fn shrink_pair(values: f64x2, thresholds: f64x2) -> f64x2 {
    values - values.fast_min(thresholds).fast_max(-thresholds)
}

/// Brings a slice into the cache, by a byte of each of its lines.
#[inline(always)]
pub fn fetch<T: bytemuck::NoUninit>(values: &[T]) {
    let bytes: &[u8] = bytemuck::cast_slice(values);
    let touched = bytes.iter().step_by(64).chain(bytes.last());
    memory::fetch(touched.map(|&byte| byte.into()));
}

/// Adds up lines of `out.len()` values into `out`.
pub fn sum_lines(values: &[f64], out: &mut [f64]) {
    if let [out] = out {
        *out += values.iter().sum::<f64>();
    } else {
        values.chunks(out.len()).for_each(|line| add_scaled(out, 1.0, line));
    }
}

/// Shifts the values so that they sum to zero.
#[inline]
pub fn centre(values: &mut [f64]) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
}
