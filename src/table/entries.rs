//! Puts the entries of a sparse row in order.

use wide::i32x4;

/// Rows up to this length are sorted by counting, if an index and a position fit in one key.
const MOST_RANKED: usize = 256;
const RANKED_INDICES: u32 = i32::MAX as u32 / MOST_RANKED as u32;
/// Keys that are ranked side by side.
const LANES: usize = 16;

/// Scratch space that is kept from row to row.
#[derive(Debug, Default)]
pub struct Sorter {
    keys: Vec<i32>,
    long_keys: Vec<u64>,
    values: Vec<f32>,
}

impl Sorter {
    /// Sorts by index. Equal ones keep their order.
    pub fn sort(&mut self, indices: &mut [u32], values: &mut [f32]) {
        self.values.clear();
        self.values.extend_from_slice(values);
        self.keys.resize(MOST_RANKED, 0);
        if indices.len() <= MOST_RANKED && rank(&mut self.keys, &self.values, indices, values) {
            return;
        }
        self.long_keys.clear();
        self.long_keys
            .extend(indices.iter().zip(0..).map(|(&index, at)| u64::from(index) << 32 | at));
        self.long_keys.sort_unstable();
        for ((index, value), &key) in indices.iter_mut().zip(values).zip(&self.long_keys) {
            (*index, *value) = ((key >> 32) as u32, self.values[key as u32 as usize]);
        }
    }

    /// Sorts, adds up repeats and drops zeros. Returns how many entries are left.
    pub fn tidy(&mut self, indices: &mut [u32], values: &mut [f32]) -> usize {
        let mut is_in_order = rises(indices);
        if !is_in_order {
            self.sort(indices, values);
            is_in_order = rises(indices);
        }
        if is_in_order && !has_zero(values) {
            return indices.len();
        }
        merge(indices, values)
    }
}

/// Puts each entry after as many as have a smaller key. That takes the square of the row's length,
/// but in vectors and with no branch to mispredict. Returns false if an index is too large.
fn rank(keys: &mut [i32], unsorted: &[f32], indices: &mut [u32], values: &mut [f32]) -> bool {
    let mut all_bits = 0;
    for (position, (key, &index)) in keys.iter_mut().zip(&*indices).enumerate() {
        *key = (index.wrapping_mul(MOST_RANKED as u32) | position as u32) as i32;
        all_bits |= index;
    }
    if all_bits > RANKED_INDICES {
        return false;
    }
    let row = &keys[..indices.len()];
    for (group, unsorted) in keys.as_chunks::<LANES>().0.iter().zip(unsorted.chunks(LANES)) {
        let own: [i32x4; LANES / 4] = bytemuck::cast(*group);
        let mut ranks = [i32x4::ZERO; LANES / 4];
        for &other in row {
            for part in 0..LANES / 4 {
                ranks[part] -= own[part].simd_gt(i32x4::splat(other));
            }
        }
        let ranks: [u32; LANES] = bytemuck::cast(ranks);
        for (lane, &value) in unsorted.iter().enumerate() {
            let rank = ranks[lane] as usize;
            (indices[rank], values[rank]) = (group[lane] as u32 / MOST_RANKED as u32, value);
        }
    }
    true
}

fn merge(indices: &mut [u32], values: &mut [f32]) -> usize {
    let (mut kept, mut sum) = (0, 0.0);
    for at in 0..indices.len() {
        sum += values[at];
        if indices.get(at + 1) != Some(&indices[at]) {
            (indices[kept], values[kept]) = (indices[at], sum);
            (kept, sum) = (kept + usize::from(sum != 0.0), 0.0);
        }
    }
    kept
}

pub fn rises(indices: &[u32]) -> bool {
    let later = indices.get(1..).unwrap_or_default();
    indices.iter().zip(later).fold(true, |all, (index, next)| all & (index < next))
}

fn has_zero(values: &[f32]) -> bool {
    values.iter().fold(false, |any, &value| any | (value == 0.0))
}

pub fn all_finite(values: &[f32]) -> bool {
    values.iter().fold(true, |all, value| all & (value.abs() < f32::INFINITY))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::num::Random;

    #[test]
    fn rows_are_sorted_as_the_standard_library_sorts_them() {
        let (mut random, mut sorter) = (Random::new(1, 0), Sorter::default());
        for length in 0..300 {
            for least in [0, RANKED_INDICES - 99, RANKED_INDICES - 50, u32::MAX - 99] {
                let mut indices: Vec<u32> =
                    (0..length).map(|_| least + random.below(100) as u32).collect();
                let mut values: Vec<f32> = (0..length).map(|at| at as f32).collect();
                let mut expected: Vec<_> =
                    indices.clone().into_iter().zip(values.clone()).collect();
                expected.sort_by_key(|entry| entry.0);
                sorter.sort(&mut indices, &mut values);
                assert_eq!(indices.into_iter().zip(values).collect::<Vec<_>>(), expected);
            }
        }
    }
}
