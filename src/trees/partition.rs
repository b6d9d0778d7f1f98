//! Which leaf each row is in.
//!
//! Rows stay where they are, and carry their leaf's number. A split compares sixteen rows of one
//! column at a time, which beats moving row numbers about, and serves rows outside the sample and
//! validation rows as well.

use std::ops::RangeInclusive;

use wide::{u8x16, u16x8};

use super::binning::{BinBlock, BinMatrix, WORD};
use crate::error::Result;
use crate::model::Tree;
use crate::num::memory;

/// A split, as the bins whose rows leave one leaf for a new one.
#[derive(Clone, Debug)]
pub struct BinRule {
    pub column: usize,
    /// Never holds a sparse column's default bin.
    pub moving: BinSet,
    pub from: u16,
    pub to: u16,
}

#[derive(Clone, Debug)]
pub enum BinSet {
    Range(RangeInclusive<u8>),
    /// A bit for each bin, in at least 32 bytes.
    Bits(Vec<u8>),
}

impl BinSet {
    pub fn contains(&self, bin: usize) -> bool {
        match self {
            Self::Range(range) => range.contains(&(bin as u8)),
            Self::Bits(bits) => bits[bin / 8] >> (bin % 8) & 1 == 1,
        }
    }
}

/// The leaf of each row of a block, and a list of some of its rows.
pub struct Partition {
    low: Vec<u8>,
    /// The numbers' high bytes, unless no tree can have more than 256 leaves.
    high: Vec<u8>,
    picked: Vec<u16>,
    picked_count: usize,
}

impl Partition {
    pub fn new(block: &BinBlock, most: usize) -> Result<Self> {
        Ok(Self {
            low: memory::filled(0, block.padded_rows(), 1)?,
            high: memory::filled(0, block.padded_rows(), usize::from(most > 256))?,
            picked: memory::filled(0, block.padded_rows(), 1)?,
            picked_count: 0,
        })
    }

    /// Puts every row in the root.
    pub fn reset(&mut self) {
        self.low.fill(0);
        self.high.fill(0);
    }

    #[inline]
    pub fn of(&self, row: usize) -> u16 {
        u16::from_le_bytes([self.low[row], self.high.get(row).copied().unwrap_or(0)])
    }

    pub fn apply(&mut self, rule: &BinRule, bins: &BinMatrix, block: &BinBlock) {
        if let Some(column) = rule.column.checked_sub(bins.dense).map(|index| &bins.sparse[index]) {
            for entry in column.entries_within(block.rows.clone()) {
                let row = column.rows[entry] as usize - block.rows.start;
                let moves = rule.moving.contains(column.bins[entry].into());
                let leaf = self.of(row);
                let leaf = if moves & (leaf == rule.from) { rule.to } else { leaf };
                self.low[row] = leaf as u8;
                self.high.get_mut(row).into_iter().for_each(|high| *high = (leaf >> 8) as u8);
            }
            return;
        }
        let column = block.column(rule.column);
        if !bins.fits_cache() {
            // A block's column is too short for the processor to get ahead of the loop by itself.
            memory::fetch(column.as_chunks::<WORD>().0.iter().map(|line| line[0].into()));
        }
        let powers = u8x16::from_array(std::array::from_fn(|lane| 1 << (lane % 8)));
        match &rule.moving {
            BinSet::Range(range) => {
                let first = u8x16::splat(*range.start());
                let span = u8x16::splat(range.end() - range.start());
                self.move_where(rule, column, |bins| (bins - first).max(span).simd_eq(span));
            }
            // The first sixteen bins take one look-up.
            BinSet::Bits(bits) if bits[2..].iter().all(|&byte| byte == 0) => {
                let bytes = u8x16::from_array(std::array::from_fn(|lane| bits[lane / 8]));
                let masks = (bytes & powers).simd_eq(powers);
                self.move_where(rule, column, |bins| masks.shuffle_zeroing(bins));
            }
            BinSet::Bits(bits) => {
                let halves = bits.as_chunks::<16>().0;
                let (lower, upper) = (u8x16::from_array(halves[0]), u8x16::from_array(halves[1]));
                let (sixteen, seven) = (u8x16::splat(16), u8x16::splat(7));
                self.move_where(rule, column, |bins| {
                    let byte = bins >> 3u32;
                    let byte = lower.shuffle_zeroing(byte) | upper.shuffle_zeroing(byte - sixteen);
                    let bit = powers.shuffle_zeroing(bins & seven);
                    (byte & bit).simd_eq(bit)
                });
            }
        }
    }

    #[inline(always)]
    fn move_where(&mut self, rule: &BinRule, column: &[u8], moves: impl Fn(u8x16) -> u8x16) {
        let [from, from_high] = rule.from.to_le_bytes().map(u8x16::splat);
        let [change, change_high] = (rule.from ^ rule.to).to_le_bytes().map(u8x16::splat);
        if self.high.is_empty() {
            let words = self.low.as_chunks_mut::<WORD>().0.iter_mut();
            for (leaves, bins) in words.zip(column.as_chunks::<WORD>().0) {
                for (leaves, bins) in leaves.as_chunks_mut().0.iter_mut().zip(bins.as_chunks().0) {
                    let old = u8x16::from_array(*leaves);
                    let moving = moves(u8x16::from_array(*bins)) & old.simd_eq(from);
                    *leaves = (old ^ (moving & change)).to_array();
                }
            }
            return;
        }
        let leaves = self.low.as_chunks_mut().0.iter_mut().zip(self.high.as_chunks_mut().0);
        for ((low, high), bins) in leaves.zip(column.as_chunks().0) {
            let old = (u8x16::from_array(*low), u8x16::from_array(*high));
            let moving =
                moves(u8x16::from_array(*bins)) & old.0.simd_eq(from) & old.1.simd_eq(from_high);
            *low = (old.0 ^ (moving & change)).to_array();
            *high = (old.1 ^ (moving & change_high)).to_array();
        }
    }

    /// Lists the rows of a leaf that are in the `sample`.
    pub fn pick(&mut self, leaf: u16, sample: &[u64]) {
        let [low, high] = leaf.to_le_bytes().map(u8x16::splat);
        let words = self.low.as_chunks().0.iter().zip(sample);
        let words = words.map(|(lows, sample)| sample & matches(lows, low));
        self.picked_count = if self.high.is_empty() {
            list_rows(words, &mut self.picked)
        } else {
            let words = words.zip(self.high.as_chunks().0);
            list_rows(words.map(|(word, highs)| word & matches(highs, high)), &mut self.picked)
        };
    }

    /// Lists the whole `sample`.
    pub fn pick_all(&mut self, sample: &[u64]) {
        self.picked_count = list_words(sample, &mut self.picked);
    }

    /// The rows that were last listed.
    #[inline]
    pub fn picked(&self) -> &[u16] {
        &self.picked[..self.picked_count]
    }

    /// Sends every row down a tree.
    pub fn route(&mut self, rules: &[BinRule], bins: &BinMatrix, block: &BinBlock) {
        self.reset();
        rules.iter().for_each(|rule| self.apply(rule, bins, block));
    }

    /// Adds each row's leaf value to one of its row-major scores.
    pub fn add_values(&self, values: &[f64], scores: &mut [f64], score: usize, width: usize) {
        match values.first_chunk::<256>() {
            Some(values) if self.high.is_empty() && width == 1 => {
                let (fours, rest) = scores.as_chunks_mut::<4>();
                let add = |scores: &mut [f64], leaves: &[u8]| {
                    let rows = scores.iter_mut().zip(leaves);
                    rows.for_each(|(score, &leaf)| *score += values[usize::from(leaf)]);
                };
                add(rest, &self.low[4 * fours.len()..]);
                let rows = fours.iter_mut().zip(self.low.as_chunks::<4>().0);
                rows.for_each(|(scores, leaves)| add(scores, leaves));
            }
            _ => (scores.chunks_exact_mut(width).enumerate())
                .for_each(|(row, scores)| scores[score] += values[usize::from(self.of(row))]),
        }
    }
}

/// A tree's leaf values, in a list long enough for any byte to index.
pub fn padded_values(tree: &Tree) -> Vec<f64> {
    let mut values: Vec<f64> = tree.leaves.iter().map(|leaf| leaf.value).collect();
    values.resize(values.len().max(256), 0.0);
    values
}

/// A bit for each byte that equals the wanted one.
#[inline(always)]
fn matches(bytes: &[u8; WORD], wanted: u8x16) -> u64 {
    let quarters = bytes.as_chunks::<16>().0;
    let bits = |index: usize| u8x16::from_array(quarters[index]).simd_eq(wanted).to_bitmask();
    u64::from(bits(0) | bits(1) << 16) | u64::from(bits(2) | bits(3) << 16) << 32
}

/// Lists the set bits of a block's words, and returns their number. `out` has room for all bits.
pub fn list_words(words: &[u64], out: &mut [u16]) -> usize {
    list_rows(words.iter().copied(), out)
}

#[inline(always)]
fn list_rows(words: impl Iterator<Item = u64>, out: &mut [u16]) -> usize {
    let mut count = 0;
    for (index, word) in words.enumerate() {
        let Some(out) = out[count..].first_chunk_mut() else { break };
        list_bits(word, (index * WORD) as u16, out);
        count += word.count_ones() as usize;
    }
    count
}

/// The positions of the set bits of each byte.
static POSITIONS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u16;
        }
        index += 1;
    }
    table
};

/// Writes `first` plus the position of each set bit, and then some numbers of no meaning. Writing
/// more than is needed spares a branch for each bit, which could not be predicted.
#[inline(always)]
fn list_bits(mut word: u64, first: u16, out: &mut [u16; WORD]) {
    const FEW: usize = 6;
    if word.count_ones() <= FEW as u32 {
        for out in &mut out[..FEW] {
            *out = first + word.trailing_zeros() as u16;
            word &= word.wrapping_sub(1);
        }
        return;
    }
    let (mut count, mut first, eight) = (0, u16x8::splat(first), u16x8::splat(8));
    for byte in word.to_le_bytes() {
        let rows = u16x8::from_array(POSITIONS[usize::from(byte)]) + first;
        out[count..count + 8].copy_from_slice(rows.as_array());
        count += byte.count_ones() as usize;
        first += eight;
    }
}
