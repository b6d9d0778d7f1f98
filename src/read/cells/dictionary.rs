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

    pub fn find(&self, text: &str) -> Option<usize> {
        let (shard, half) = self.locate(text);
        let is_text = |&(other, number): &(u32, u32)| {
            other == half && self.strings.bytes_of(number as usize) == text.as_bytes()
        };
        Some(self.shards.get(shard)?.find(spread(half), is_text)?.1 as usize)
    }

    /// The number of `text`, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> Result<usize> {
        self.find(text).map_or_else(|| self.add(text), Ok)
    }

    #[inline(always)]
    fn locate(&self, text: &str) -> (usize, u32) {
        let hash = FixedState::default().hash_one(text);
        // Shards of unequal size do not all fill up at the same moment.
        let uniform = (hash >> 52) as usize;
        let skewed = (uniform * 2 + ((uniform * uniform) >> 12)) / 3;
        ((skewed * self.shards.len()) >> 12, hash as u32)
    }

    fn add(&mut self, text: &str) -> Result<usize> {
        let number = self.strings.push(text)?;
        let mut first_unindexed = number;
        if number == 0 || number == SPLIT_AT {
            self.shards = vec![HashTable::new(); if number == 0 { 1 } else { SHARDS }];
            first_unindexed = 0;
        }
        for number in first_unindexed..=number {
            let (shard, half) = self.locate(self.strings.get(number));
            let rehash = |&(half, _): &(u32, u32)| spread(half);
            self.shards[shard].try_reserve(1, rehash).map_err(|_| memory::exhausted())?;
            self.shards[shard].insert_unique(spread(half), (half, number as u32), rehash);
        }
        Ok(number)
    }
}

/// The table takes bits from both ends of a hash.
fn spread(half: u32) -> u64 {
    u64::from(half) << 32 | u64::from(half)
}
