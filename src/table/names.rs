//! The names of hashed features, as far as they are remembered.

use foldhash::fast::FixedState;
use hashbrown::HashMap;
use wide::u32x4;

use super::Strings;
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Names {
    /// In the order in which they came.
    hashes: Vec<u32>,
    names: Strings,
    positions: HashMap<u32, u32, FixedState>,
    /// Most of the hashes again, in buckets that end in zeros. Reading asks about every feature of
    /// a file, and a bucket answers with one load from a table that is small enough for the cache.
    buckets: Vec<[u32; 4]>,
}

impl Default for Names {
    fn default() -> Self {
        let (hashes, names, positions) = Default::default();
        Self { hashes, names, positions, buckets: vec![[0; 4]] }
    }
}

impl Names {
    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    /// A feature's name, as `namespace^feature`.
    pub fn get(&self, hash: u32) -> Option<&str> {
        self.positions.get(&hash).map(|&position| self.names.get(position as usize))
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        self.hashes.iter().copied().zip(self.names.iter())
    }

    /// The position of the first of these hashes, from `from` on, that has no name.
    pub fn first_unknown(&self, hashes: &[u32], mut from: usize) -> Option<usize> {
        loop {
            from += self.count_in_buckets(&hashes[from..]);
            if !self.positions.contains_key(hashes.get(from)?) {
                return Some(from);
            }
            from += 1;
        }
    }

    /// How many of the first hashes are in the buckets.
    fn count_in_buckets(&self, hashes: &[u32]) -> usize {
        let is_absent = |&hash: &u32| {
            let bucket = u32x4::from_array(self.buckets[self.bucket_of(hash)]);
            hash == 0 || !bucket.simd_eq(u32x4::splat(hash)).any()
        };
        hashes.iter().position(is_absent).unwrap_or(hashes.len())
    }

    /// Remembers the name of a hash that has none.
    pub fn add(&mut self, hash: u32, name: &str) -> Result<()> {
        let mut first_unplaced = self.names.push(name)?;
        self.positions.insert(hash, first_unplaced as u32);
        self.hashes.push(hash);
        if self.len() > 3 * self.buckets.len() / 2 {
            (self.buckets, first_unplaced) = (vec![[0; 4]; 2 * self.buckets.len()], 0);
        }
        // A full bucket turns the later hashes away, which are the rarer ones.
        for &hash in &self.hashes[first_unplaced..] {
            let bucket = self.bucket_of(hash);
            if let Some(free) = self.buckets[bucket].iter_mut().find(|slot| **slot == 0) {
                *free = hash;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn bucket_of(&self, hash: u32) -> usize {
        ((u64::from(hash.wrapping_mul(0x9e37_79b9)) * self.buckets.len() as u64) >> 32) as usize
    }
}
