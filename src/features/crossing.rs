//! Interactions of namespaces, spelled out and hashed as Vowpal Wabbit does it.

use std::collections::BTreeSet;

use crate::error::{Error, ErrorCode, Result};
use crate::limits::{MAX_CROSSED_PER_ROW, MAX_CROSSES};
use crate::table::HashedRows;

const FNV_PRIME: u32 = 16_777_619;
const ANY: u8 = b':';
const MOST_NAMESPACES: usize = 4;

/// The initials of the namespaces that one interaction crosses.
pub type Cross = Vec<u8>;

/// Spells out wildcards over the initials that are `present`, and drops crosses that differ only
/// in order. Which order survives decides the hashes, so it follows Vowpal Wabbit, except that
/// several wildcards in a longer cross are always filled in ascending order.
pub fn spell_out(interactions: &[String], present: &[u8]) -> Result<Vec<Cross>> {
    let mut spelled: BTreeSet<Cross> = BTreeSet::new();
    for interaction in interactions {
        let pattern: Cross = interaction.chars().map(initial_of).collect();
        if !is_sound(&pattern) {
            let message = format!(
                "The interaction \"{interaction}\" must be the first letters of 2 to \
                 {MOST_NAMESPACES} namespaces, such as \"ui\" for user and item."
            );
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("interactions"));
        }
        fill_wildcards(pattern, present, &mut spelled)?;
    }
    let mut seen: BTreeSet<Cross> = BTreeSet::new();
    let distinct = spelled.into_iter().filter_map(|cross| {
        let mut sorted = cross.clone();
        sorted.sort_unstable();
        let repeats = sorted.windows(2).any(|pair| pair[0] == pair[1]);
        seen.insert(sorted.clone()).then_some(if repeats { sorted } else { cross })
    });
    Ok(distinct.collect())
}

pub fn initial_of(letter: char) -> u8 {
    letter.encode_utf8(&mut [0; 4]).as_bytes()[0]
}

pub fn is_sound(cross: &Cross) -> bool {
    (2..=MOST_NAMESPACES).contains(&cross.len())
}

fn fill_wildcards(pattern: Cross, initials: &[u8], spelled: &mut BTreeSet<Cross>) -> Result<()> {
    let Some(wildcard) = pattern.iter().position(|&initial| initial == ANY) else {
        spelled.insert(pattern);
        return if spelled.len() > MAX_CROSSES {
            Err(too_many(&format!("namespaces: over {MAX_CROSSES} ways")))
        } else {
            Ok(())
        };
    };
    for (index, &initial) in initials.iter().enumerate().filter(|(_, initial)| **initial != ANY) {
        let mut filled = pattern.clone();
        filled[wildcard] = initial;
        fill_wildcards(filled, &initials[index..], spelled)?;
    }
    Ok(())
}

fn too_many(what: &str) -> Error {
    let message =
        format!("`interactions` crosses too many {what}. Cross fewer or smaller namespaces.");
    Error::new(ErrorCode::Limit, message).settled_by("interactions")
}

/// How many features a row has, crossed ones included.
pub fn count(rows: &HashedRows, row: usize, crosses: &[Cross]) -> f64 {
    let size = |initial: Option<u8>| -> f64 {
        let chosen =
            rows.namespaces(row).filter(|space| initial.is_none_or(|i| i == space.initial));
        chosen.map(|space| space.hashes.len()).sum::<usize>() as f64
    };
    // A namespace of n features crossed with itself k times gives (n + k - 1) choose k.
    let choices = |same: &[u8]| {
        let size = size(Some(same[0]));
        (1..=same.len()).fold(1.0, |ways, k| ways * (size + k as f64 - 1.0) / k as f64)
    };
    let crossed = |cross: &Cross| cross.chunk_by(|a, b| a == b).map(choices).product::<f64>();
    size(None) + crosses.iter().map(crossed).sum::<f64>()
}

/// The number of features in these rows, unless one of them is past the limit.
pub fn checked_total(rows: &HashedRows, chosen: &[u32], crosses: &[Cross]) -> Result<f64> {
    chosen.iter().try_fold(0.0, |total, &row| {
        let count = count(rows, row as usize, crosses);
        if count > MAX_CROSSED_PER_ROW as f64 && !crosses.is_empty() {
            let row = row + 1;
            let what =
                format!("features: {count} in row {row}, past the limit of {MAX_CROSSED_PER_ROW}");
            return Err(too_many(&what));
        }
        Ok(total + count)
    })
}

/// Visits a row's features, plain and crossed, with the hash, the value and the parts' hashes.
pub fn for_each_feature(
    rows: &HashedRows,
    row: usize,
    crosses: &[Cross],
    visit: &mut impl FnMut(u32, f32, &[u32]),
) {
    for space in rows.namespaces(row) {
        space
            .hashes
            .iter()
            .zip(space.values)
            .for_each(|(&hash, &value)| visit(hash, value, &[hash]));
    }
    for cross in crosses {
        Walk { rows, row, cross, parts: [0; MOST_NAMESPACES], visit }.descend(0, 0, 0, 1.0);
    }
}

struct Walk<'a, V> {
    rows: &'a HashedRows,
    row: usize,
    cross: &'a [u8],
    parts: [u32; MOST_NAMESPACES],
    visit: &'a mut V,
}

impl<V: FnMut(u32, f32, &[u32])> Walk<'_, V> {
    fn descend(&mut self, depth: usize, skipped: usize, hash: u32, value: f32) {
        let initial = self.cross[depth];
        let spaces = self.rows.namespaces(self.row).filter(|space| space.initial == initial);
        let features = spaces.flat_map(|space| space.hashes.iter().zip(space.values));
        for (position, (&part, &factor)) in features.enumerate().skip(skipped) {
            self.parts[depth] = part;
            let (hash, value) = (hash.wrapping_mul(FNV_PRIME) ^ part, value * factor);
            match self.cross.get(depth + 1) {
                None => (self.visit)(hash, value, &self.parts[..=depth]),
                // Within one namespace, each combination comes once.
                Some(&next) => {
                    self.descend(
                        depth + 1,
                        if next == initial { position } else { 0 },
                        hash,
                        value,
                    );
                }
            }
        }
    }
}
