//! The keys by which a block's rows are chosen, sixteen bits each.

use wide::{i16x8, u8x16};

use crate::error::Result;
use crate::num::{memory, mix};
use crate::trees::binning::{BinBlock, MOST_BLOCK_ROWS, WORD};
use crate::trees::rows::{RowBlock, set_bits};

/// A block's keys, which are negative for rows that cannot be chosen.
#[derive(Default)]
pub struct Keys {
    keys: Vec<i16x8>,
    first_row: usize,
    /// How many keys reach the one that was last tried, the one at which the choice ends, and the
    /// next higher.
    pub tried: usize,
    pub reaching: usize,
    pub above: usize,
    /// How many earlier rows have the key at which the choice ends.
    pub earlier_ties: usize,
}

impl Keys {
    pub fn new(block: &BinBlock) -> Result<Self> {
        let keys = memory::filled(i16x8::ZERO, block.padded_rows() / 8, 1)?;
        Ok(Self { keys, first_row: block.rows.start, ..Self::default() })
    }

    /// The sum over scores of |g h|, to the leading 15 bits of its single-precision form.
    pub fn of_importance(&mut self, block: &RowBlock) {
        const RUN: usize = 256;
        let keys: &mut [i16] = bytemuck::cast_slice_mut(&mut self.keys);
        for (index, keys) in keys[..block.rows].chunks_mut(RUN).enumerate() {
            let mut importance = [0.0f32; RUN];
            for gradients in block.gradients.chunks(block.rows) {
                let rows = importance.iter_mut().zip(&gradients[index * RUN..]);
                rows.for_each(|(sum, [gradient, hessian])| *sum += (gradient * hessian).abs());
            }
            keys.iter_mut()
                .zip(importance)
                .for_each(|(key, sum)| *key = (sum.to_bits() >> 16) as i16);
        }
    }

    /// Eleven bits leave few ties, and a last key that hardly moves from round to round.
    pub fn of_chance(&mut self, seed: u64) {
        let fours: &mut [u64] = bytemuck::cast_slice_mut(&mut self.keys);
        for (keys, index) in fours.iter_mut().zip(self.first_row as u64 / 4..) {
            *keys = mix(seed, index) & 0x07ff_07ff_07ff_07ff;
        }
    }

    /// Rules out rows without weight, and those that are in the sample already.
    pub fn keep_open_rows(&mut self, block: &RowBlock) {
        let lanes = i16x8::from_array(std::array::from_fn(|lane| 1 << lane));
        let open =
            block.weighted.iter().zip(&block.sample).map(|(weighted, taken)| weighted & !taken);
        for (keys, open) in self.keys.as_chunks_mut::<8>().0.iter_mut().zip(open) {
            if open != u64::MAX {
                for (keys, byte) in keys.iter_mut().zip(open.to_le_bytes()) {
                    *keys |= (i16x8::splat(byte.into()) & lanes).simd_eq(i16x8::ZERO);
                }
            }
        }
    }

    /// A bit for each key above the `last`, and for `wanted` of all the `ties` with it.
    pub fn chosen(
        &self,
        last: i16,
        (wanted, ties): (u64, u64),
        mut credit: u64,
    ) -> [u64; MOST_BLOCK_ROWS / WORD] {
        let (last, mut words) = (i16x8::splat(last), [0; _]);
        for (word, keys) in words.iter_mut().zip(self.keys.as_chunks().0) {
            *word = bits(keys, |keys| keys.simd_gt(last));
            for bit in set_bits(bits(keys, |keys| keys.simd_eq(last))) {
                credit += wanted;
                if credit >= ties {
                    (credit, *word) = (credit - ties, *word | 1 << bit);
                }
            }
        }
        words
    }

    /// How many keys are at least this one, which is not negative.
    pub fn count_from(&self, key: i16) -> usize {
        let (limit, mut counts) = (i16x8::splat(key - 1), i16x8::ZERO);
        for keys in self.keys.as_chunks::<8>().0 {
            counts -= keys.iter().fold(i16x8::ZERO, |sum, &keys| sum + keys.simd_gt(limit));
        }
        counts.to_array().iter().map(|&count| count as usize).sum()
    }
}

/// A bit for each of a word's rows that passes the test.
#[inline(always)]
fn bits(keys: &[i16x8; WORD / 8], test: impl Fn(i16x8) -> i16x8) -> u64 {
    let sixteen = |at: usize| {
        let narrow = |keys: i16x8| test(keys) & i16x8::splat(0xff);
        u64::from(u8x16::narrow_i16x8(narrow(keys[at]), narrow(keys[at + 1])).to_bitmask())
    };
    sixteen(0) | sixteen(2) << 16 | sixteen(4) << 32 | sixteen(6) << 48
}
