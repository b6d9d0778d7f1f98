//! The forms of a column's short words, by their bytes as they stand in the file. Most cells that
//! are not numbers repeat a few such words, and need not be trimmed and split each time.

use hashbrown::HashTable;
use wide::{i8x16, u8x16};

/// They fill a table of 48 kB.
const MOST_WORDS: usize = 896;

/// Up to 32 bytes, and then zeros, which no text holds.
#[derive(Clone, Copy, Debug)]
pub struct Spelling([u8x16; 2]);

impl Spelling {
    /// The first `length` bytes, if they fit.
    #[inline(always)]
    pub fn of(window: &[u8; 32], length: usize) -> Option<Self> {
        const POSITIONS: i8x16 =
            i8x16::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let halves: [u8x16; 2] = bytemuck::cast(*window);
        let first = |half: u8x16, length: i8| {
            half & bytemuck::cast::<_, u8x16>(i8x16::splat(length).simd_gt(POSITIONS))
        };
        (length <= window.len())
            .then(|| Self([first(halves[0], length as i8), first(halves[1], length as i8 - 16)]))
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        let mix = |word: u64| (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let [low, high]: [u64; 2] = bytemuck::cast(self.0[0] + self.0[1]);
        let hash = mix(mix(low) ^ high);
        hash ^ hash >> 32
    }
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

    pub fn note(&mut self, spelling: Spelling, form: u64) {
        if self.0.len() < MOST_WORDS && self.form(&spelling).is_none() {
            self.0.insert_unique(spelling.hash(), (spelling, form), |entry| entry.0.hash());
        }
    }
}
