//! The sparse features that training met, numbered without gaps, so that memory follows the
//! features in use and not the range of their ids.

use std::sync::OnceLock;

use foldhash::fast::FixedState;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::limits::MAX_NAMES;
use crate::num::memory;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    /// Each feature's index as written, or its masked hash. A model file has them as an array.
    #[serde(skip)]
    ids: Vec<u32>,
    /// The names of hashed features; empty for one that was not remembered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    names: Vec<String>,
    #[serde(skip)]
    index: OnceLock<FeatureIndex>,
}

impl Vocabulary {
    pub fn new(ids: Vec<u32>, names: Vec<String>) -> Self {
        Self { ids, names, index: OnceLock::new() }
    }

    pub fn set_ids(&mut self, ids: Vec<u32>) {
        (self.ids, self.index) = (ids, OnceLock::new());
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    pub fn name(&self, feature: usize) -> String {
        match self.names.get(feature) {
            None => self.ids[feature].to_string(),
            Some(name) if name.is_empty() => format!("#{}", self.ids[feature]),
            Some(name) => name.clone(),
        }
    }

    /// From id to feature.
    pub fn index(&self) -> &FeatureIndex {
        self.index.get_or_init(|| FeatureIndex::new(&self.ids))
    }

    /// Adds what a census found, after the features already known and in order of id. Returns the
    /// number of rows that hold each new feature.
    pub fn extend(&mut self, census: Census, named: bool) -> Vec<u32> {
        let Census { found, mut names, .. } = census;
        let new = found.iter().zip(0..).filter(|(entry, _)| self.index().get(entry.id).is_none());
        let mut keys: Vec<u64> =
            new.map(|(entry, order)| u64::from(entry.id) << 32 | order).collect();
        keys.sort_unstable();
        let orders = keys.iter().map(|&key| key as u32 as usize);
        for order in orders.clone() {
            self.ids.push(found[order].id);
            if named {
                self.names.push(names.get_mut(order).map(std::mem::take).unwrap_or_default());
            }
        }
        self.index = OnceLock::new();
        orders.map(|order| found[order].rows).collect()
    }

    pub fn is_sound(&self) -> bool {
        (self.names.is_empty() || self.names.len() == self.ids.len())
            && self.ids.iter().zip(0..).all(|(&id, feature)| self.index().get(id) == Some(feature))
    }
}

/// Finds an id's feature. Features are mostly numbered in the order of their ids, so the number is
/// a count of the ids below, and a bit for each id keeps that within the cache.
#[derive(Clone, Debug, Default)]
pub struct FeatureIndex {
    /// For each 32 ids, which of them are features, and how many features come before them.
    ranks: Vec<(u32, u32)>,
    /// The features after those that are in order.
    others: HashMap<u32, u32, FixedState>,
}

impl FeatureIndex {
    const RANKED_IDS: u32 = 1 << 24;

    fn new(ids: &[u32]) -> Self {
        let mut index = Self::default();
        for (feature, &id) in ids.iter().enumerate() {
            let rises = feature == 0 || ids[feature - 1] < id;
            if rises && id < Self::RANKED_IDS && index.others.is_empty() {
                index.ranks.resize(id as usize / 32 + 1, (0, feature as u32));
                index.ranks[id as usize / 32].0 |= 1 << (id % 32);
            } else {
                index.others.insert(id, feature as u32);
            }
        }
        index
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<u32> {
        let bit = 1 << (id % 32);
        match self.ranks.get(id as usize / 32) {
            Some(&(bits, before)) if bits & bit != 0 => {
                Some(before + (bits & (bit - 1)).count_ones())
            }
            _ => self.other(id),
        }
    }

    #[inline(never)]
    fn other(&self, id: u32) -> Option<u32> {
        self.others.get(&id).copied()
    }
}

/// A map from ids to small numbers: an array for the ids of usual files, and hashing beyond it.
#[derive(Clone, Debug, Default)]
struct IdMap {
    low: Vec<u32>,
    high: HashMap<u32, u32, FixedState>,
}

impl IdMap {
    const LOW_IDS: usize = 1 << 20;
    const ABSENT: u32 = u32::MAX;

    #[inline]
    fn get(&self, id: u32) -> Option<u32> {
        match self.low.get(id as usize) {
            Some(&Self::ABSENT) => None,
            Some(&value) => Some(value),
            None => self.high.get(&id).copied(),
        }
    }

    fn insert(&mut self, id: u32, value: u32) {
        let slot = id as usize;
        if slot < Self::LOW_IDS {
            self.low.resize(self.low.len().max(slot + 1), Self::ABSENT);
            self.low[slot] = value;
        } else {
            self.high.insert(id, value);
        }
    }
}

/// Counts the ids in the training rows, and remembers what they were called.
#[derive(Default)]
pub struct Census {
    index: IdMap,
    found: Vec<Found>,
    /// In order of first appearance, for the first `MAX_NAMES` features.
    names: Vec<String>,
    /// The whole hashes that share a slot with an earlier one, up to `MAX_NAMES` of them.
    collided: IdMap,
    collisions: usize,
}

struct Found {
    id: u32,
    first_hash: u32,
    last_row: u32,
    rows: u32,
}

impl Census {
    /// A slot's name stops growing at this length, however many features collide in it.
    const NAME_BYTES: usize = 120;

    /// How many features have been found.
    pub fn len(&self) -> usize {
        self.found.len()
    }

    /// Notes features that have no names but their ids.
    pub fn note_ids(&mut self, ids: &[u32]) -> Result<()> {
        for &id in ids {
            if self.index.get(id).is_none() {
                self.add(id, id, 0)?;
            }
        }
        Ok(())
    }

    /// Notes hashed features of a row. `name` takes a position among them, if that one is new.
    pub fn note(
        &mut self,
        row: u32,
        hashes: &[u32],
        mask: u32,
        name: &dyn Fn(usize) -> String,
    ) -> Result<()> {
        for (at, &hash) in hashes.iter().enumerate() {
            let Some(order) = self.index.get(hash & mask) else {
                if self.names.len() < MAX_NAMES {
                    self.names.push(name(at));
                }
                self.add(hash & mask, hash, row)?;
                continue;
            };
            let entry = &mut self.found[order as usize];
            entry.rows += u32::from(entry.last_row != row);
            entry.last_row = row;
            if entry.first_hash != hash && self.collisions < MAX_NAMES {
                self.note_collision(order, hash, &|| name(at));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn note_collision(&mut self, order: u32, hash: u32, name: &dyn Fn() -> String) {
        if let Some(known) = self.names.get_mut(order as usize)
            && (1..Self::NAME_BYTES).contains(&known.len())
            && self.collided.get(hash).is_none()
        {
            self.collided.insert(hash, order);
            self.collisions += 1;
            known.extend([" | ", &name()]);
        }
    }

    #[inline(never)]
    fn add(&mut self, id: u32, first_hash: u32, last_row: u32) -> Result<()> {
        let order = self.found.len() as u32;
        memory::reserve(&mut self.found, 1)?;
        self.index.insert(id, order);
        self.found.push(Found { id, first_hash, last_row, rows: 1 });
        Ok(())
    }
}
