//! The forms of a column's short words, by their bytes as they stand in the file. Most cells that
//! are not numbers repeat a few such words, or a few patterns as dates do, and need not be trimmed
//! and split each time.

use hashbrown::HashTable;
use wide::{i8x16, u8x16};

use crate::read::values::float::MAX_DIGITS;

/// They fill a table of 48 kB.
const MOST_WORDS: usize = 896;

/// Up to 32 bytes, and then zeros, which no text holds.
#[derive(Clone, Copy, Debug)]
pub struct Spelling([u8x16; 2]);

impl Spelling {
    /// The first `length` bytes, if they fit.
    #[inline(always)]
    pub fn of(window: &[u8; 32], length: usize) -> Option<Self> {
        let (halves, wanted): ([u8x16; 2], _) = (bytemuck::cast(*window), first_bytes(length));
        (length <= window.len()).then(|| Self([halves[0] & wanted[0], halves[1] & wanted[1]]))
    }

    /// What `form::split` makes of a cell that has a pattern: that pattern, and its digits. Of any
    /// other cell it makes something that is no pattern of its column.
    #[inline(always)]
    pub fn pattern(self) -> (Self, u64) {
        let [low, high] = self.0;
        let is_exponent = |half: u8x16| (half | u8x16::splat(0x20)).simd_eq(u8x16::splat(b'e'));
        let bits = |low: u8x16, high: u8x16| u64::from(low.to_bitmask() | high.to_bitmask() << 16);
        let is_digit = [is_within(low, b'0', 10), is_within(high, b'0', 10)];
        let end = (bits(is_exponent(low), is_exponent(high)) | 1 << 32).trailing_zeros();
        let start =
            (bits(is_within(low, b'1', 9), is_within(high, b'1', 9)) | 1 << end).trailing_zeros();
        let mut open = bits(is_digit[0], is_digit[1]) & ((1 << end) - (1 << start));
        while open.count_ones() as usize > MAX_DIGITS {
            open &= open - 1;
        }
        let (before, until) =
            (first_bytes(open.trailing_zeros() as usize), first_bytes(end as usize));
        let masked = |at: usize| {
            let is_open = is_digit[at] & until[at] & !before[at];
            self.0[at].max(is_open & u8x16::splat(b'9'))
        };
        let (bytes, mut digits): ([u8; 32], _) = (bytemuck::cast(self.0), 0);
        while open != 0 {
            digits = digits * 10 + u64::from(bytes[open.trailing_zeros() as usize % 32] & 0xf);
            open &= open - 1;
        }
        (Self([masked(0), masked(1)]), digits)
    }

    pub fn is(&self, text: &str) -> bool {
        let bytes: [u8; 32] = bytemuck::cast(self.0);
        bytes.split(|&byte| byte == 0).next() == Some(text.as_bytes())
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        let mix = |word: u64| (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let [low, high]: [u64; 2] = bytemuck::cast(self.0[0] + self.0[1]);
        let hash = mix(mix(low) ^ high);
        hash ^ hash >> 32
    }
}

/// A mask of the bytes that are among the `count` from `least` on.
#[inline(always)]
pub fn is_within(bytes: u8x16, least: u8, count: u8) -> u8x16 {
    let above = bytes - u8x16::splat(least);
    above.min(u8x16::splat(count - 1)).simd_eq(above)
}

/// A mask of the first `count` of 32 bytes, for counts below 128.
#[inline(always)]
fn first_bytes(count: usize) -> [u8x16; 2] {
    const POSITIONS: i8x16 =
        i8x16::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
    let below = |count: i8| bytemuck::cast(i8x16::splat(count).simd_gt(POSITIONS));
    [below(count as i8), below((count as i8).wrapping_sub(16))]
}

#[derive(Debug, Default)]
pub struct Spellings(HashTable<(Spelling, u64)>);

impl Spellings {
    #[inline(always)]
    pub fn form(&self, spelling: &Spelling) -> Option<u64> {
        let is_same = |(Spelling([first, second]), _): &(Spelling, u64)| {
            (first.simd_eq(spelling.0[0]) & second.simd_eq(spelling.0[1])).to_bitmask() == 0xffff
        };
        Some(self.0.find(spelling.hash(), is_same)?.1)
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MOST_WORDS
    }

    pub fn note(&mut self, spelling: Spelling, form: u64) {
        if !self.is_full() && self.form(&spelling).is_none() {
            self.0.insert_unique(spelling.hash(), (spelling, form), |entry| entry.0.hash());
        }
    }
}
