//! The forms of a column's short words, by their bytes as they stand in the file. Most cells that
//! are not numbers repeat a few such words, and need not be trimmed and split each time.

use bytemuck::cast;
use hashbrown::HashTable;
use wide::u8x16;

use super::digits::Window;

/// They fill a table of 48 kB.
const MOST_WORDS: usize = 896;
/// Up to so many keep their table half empty, so that a word is nearly always where it is first sought.
const FEW_WORDS: usize = 110;

/// Up to 32 bytes, and then zeros, which no text holds.
#[derive(Clone, Copy, Debug)]
pub struct Spelling([u8x16; 2]);

impl Spelling {
    /// The first `length` bytes, if they fit.
    #[inline(always)]
    pub fn of(window: &Window, length: usize) -> Option<Self> {
        static MASKS: [Window; 2] = [[u8::MAX; _], [0; _]];
        let mask: &Window =
            MASKS.as_flattened()[window.len().checked_sub(length)?..].first_chunk()?;
        let ([low, high], mask): ([u8x16; 2], [u8x16; 2]) = (cast(*window), cast(*mask));
        Some(Self([low & mask[0], high & mask[1]]))
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        let mix = |word: u64| (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let [low, high]: [u64; 2] = cast(self.0[0] + self.0[1]);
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

    pub fn is_full(&self) -> bool {
        self.0.len() >= MOST_WORDS
    }

    pub fn note(&mut self, spelling: Spelling, form: u64) {
        if !self.is_full() && self.form(&spelling).is_none() {
            let spare = if self.0.len() < FEW_WORDS { self.0.len() } else { 0 };
            self.0.reserve(1 + spare, |entry| entry.0.hash());
            self.0.insert_unique(spelling.hash(), (spelling, form), |entry| entry.0.hash());
        }
    }
}
