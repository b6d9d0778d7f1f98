//! Strings, numbered in the order in which they came. They are distinct unless it is told that they
//! are keys: an index of those would cost more than all the rest of reading them, and find nothing.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::error::Result;
use crate::num::memory;
use crate::table::Strings;

/// Past this many strings the index is split, so that no table takes long to grow.
const SPLIT_AT: usize = 1 << 16;
const SHARDS: usize = 96;

#[derive(Debug, Default)]
pub struct Dictionary {
    strings: Strings,
    /// Half of each string's hash, and its number.
    shards: Vec<HashTable<(u32, u32)>>,
    indexed: usize,
    /// The same half of the hash of every string.
    halves: Vec<u32>,
    /// Whether new strings stay out of the index, so that they are listed again if they recur.
    pub takes_keys: bool,
}

impl Dictionary {
    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }

    /// Whether most strings that come are likely to be new ones.
    pub fn expects_new(&self) -> bool {
        self.takes_keys || self.shards.len() > 1
    }

    /// It needs no dictionary, so any thread can work it out beforehand.
    #[inline(always)]
    pub fn hash(text: &str) -> u64 {
        FixedState::default().hash_one(text)
    }

    #[inline]
    pub fn find(&self, text: &str, hash: u64) -> Option<usize> {
        let half = hash as u32;
        let is_text = |&(other, number): &(u32, u32)| {
            other == half && self.strings.bytes_of(number as usize) == text.as_bytes()
        };
        Some(self.shards.get(self.shard_of(hash))?.find(spread(half), is_text)?.1 as usize)
    }

    /// The number of `text`, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> Result<usize> {
        self.intern_hashed(text, Self::hash(text))
    }

    pub fn intern_hashed(&mut self, text: &str, hash: u64) -> Result<usize> {
        if let Some(number) = self.find(text, hash) {
            return Ok(number);
        }
        memory::reserve(&mut self.halves, 1)?;
        let number = self.strings.push(text)?;
        self.halves.push(hash as u32);
        if self.takes_keys {
            return Ok(number);
        }
        if self.indexed == 0 || self.indexed == SPLIT_AT {
            let shards = vec![HashTable::new(); if self.indexed == 0 { 1 } else { SHARDS }];
            for (_, earlier) in std::mem::replace(&mut self.shards, shards).into_iter().flatten() {
                self.index(earlier as usize, Self::hash(self.strings.get(earlier as usize)))?;
            }
        }
        self.indexed += 1;
        self.index(number, hash).map(|()| number)
    }

    /// Each string that was listed again, and the number that it first had.
    pub fn repeats(&self) -> Result<Vec<(u32, u32)>> {
        let strings = &self.strings;
        if self.indexed == strings.len() {
            return Ok(Vec::new());
        }
        let mut by_hash = perhaps_shared(&self.halves)?;
        by_hash.sort_unstable();
        let (mut repeats, mut firsts) = (Vec::new(), Vec::new());
        for alike in by_hash.chunk_by(|a, b| a >> 32 == b >> 32).filter(|alike| alike.len() > 1) {
            memory::reserve(&mut repeats, alike.len())?;
            firsts.clear();
            for number in alike.iter().map(|&both| both as u32) {
                let text = |number: u32| strings.get(number as usize);
                match firsts.iter().find(|&&first| text(first) == text(number)) {
                    Some(&first) => repeats.push((number, first)),
                    None => firsts.push(number),
                }
            }
        }
        Ok(repeats)
    }

    #[inline(always)]
    fn shard_of(&self, hash: u64) -> usize {
        // Shards of unequal size do not all fill up at the same moment.
        let uniform = (hash >> 52) as usize;
        let skewed = (uniform * 2 + ((uniform * uniform) >> 12)) / 3;
        (skewed * self.shards.len()) >> 12
    }

    #[inline]
    fn index(&mut self, number: usize, hash: u64) -> Result<()> {
        let (shard, half) = (self.shard_of(hash), hash as u32);
        let rehash = |&(half, _): &(u32, u32)| spread(half);
        self.shards[shard].try_reserve(1, rehash).map_err(|_| memory::exhausted())?;
        self.shards[shard].insert_unique(spread(half), (half, number as u32), rehash);
        Ok(())
    }
}

/// The halves that may occur twice, each above its position. Each marks one of many slots of two bits,
/// which stay in the cache far better than a hash table would.
#[inline(never)]
fn perhaps_shared(halves: &[u32]) -> Result<Vec<u64>> {
    let mut words = memory::filled(0u32, halves.len().next_power_of_two(), 1)?;
    let mask = words.len() - 1;
    // The lower bit says that the slot was hit, and the upper that it was hit again.
    let slot = |half: u32| (half as usize & mask, 1 << (2 * (half >> 28)));
    for (word, bit) in halves.iter().map(|&half| slot(half)) {
        words[word] |= bit | (words[word] & bit) << 1;
    }
    let mut found = Vec::new();
    for (position, &half) in (0..).zip(halves) {
        let (word, bit) = slot(half);
        if words[word] & bit << 1 != 0 {
            memory::reserve(&mut found, 1)?;
            found.push(u64::from(half) << 32 | position);
        }
    }
    Ok(found)
}

/// The table takes bits from both ends of a hash.
fn spread(half: u32) -> u64 {
    u64::from(half) << 32 | u64::from(half)
}
