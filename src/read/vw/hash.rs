//! VW's hash of a name: digits count as their value, and anything else is hashed with MurmurHash3.

use crate::read::sparse::simd::Window;
use crate::read::values::float;

/// The seed of the hashes of a namespace's features.
pub fn namespace_hash(name: &str) -> u32 {
    hash(name.as_bytes(), 0)
}

pub fn hash(name: &[u8], seed: u32) -> u32 {
    let mut value = 0;
    if float::scan_digits(name, 0, &mut value) == name.len() {
        (value as u32).wrapping_add(seed)
    } else {
        murmur3::murmur3_32_of_slice(name, seed)
    }
}

/// [`hash`] of a window's first bytes. The last few are masked, which saves a branch on their number.
#[inline(always)]
pub fn hash_window(window: &Window, length: usize, seed: u32) -> u32 {
    let mut value = 0;
    if window[0].is_ascii_digit() && float::scan_digits(window, 0, &mut value) == length {
        return (value as u32).wrapping_add(seed);
    }
    let scramble =
        |word: u32| word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    let (mut rest, mut left, mut state) = (&window[..], length, seed);
    while let Some((&word, later)) = rest.split_first_chunk() {
        let word = u32::from_le_bytes(word);
        if left < 4 {
            state ^= scramble(word & !(u32::MAX << (8 * left)));
            break;
        }
        state = (state ^ scramble(word)).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
        (rest, left) = (later, left - 4);
    }
    state ^= length as u32;
    state = (state ^ state >> 16).wrapping_mul(0x85eb_ca6b);
    state = (state ^ state >> 13).wrapping_mul(0xc2b2_ae35);
    state ^ state >> 16
}
