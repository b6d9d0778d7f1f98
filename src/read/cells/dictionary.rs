//! Distinct strings, numbered in the order in which they first came.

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
}

impl Dictionary {
    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }

    /// Whether it has outgrown the cache. Most strings that come then are new ones.
    pub fn is_large(&self) -> bool {
        self.shards.len() > 1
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
        let number = self.strings.push(text)?;
        if number == 0 || number == SPLIT_AT {
            self.shards = vec![HashTable::new(); if number == 0 { 1 } else { SHARDS }];
            for earlier in 0..number {
                self.index(earlier, Self::hash(self.strings.get(earlier)))?;
            }
        }
        self.index(number, hash).map(|()| number)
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

/// The table takes bits from both ends of a hash.
fn spread(half: u32) -> u64 {
    u64::from(half) << 32 | u64::from(half)
}
