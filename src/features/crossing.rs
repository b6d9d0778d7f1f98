//! Interactions of namespaces, spelled out and hashed as Vowpal Wabbit does it.

use super::namespaces::KeptRows;
use crate::error::{Error, ErrorCode, Result};
use crate::limits::{MAX_CROSSED_PER_ROW, MAX_CROSSES};

const FNV_PRIME: u32 = 16_777_619;
const ANY: u8 = b':';
const MOST_NAMESPACES: usize = 4;
/// The most crossed features in a [`FeatureGroup`].
const RUN: usize = 64;

/// The initials of the namespaces that one interaction crosses.
pub type Cross = Vec<u8>;

/// Spells out wildcards over the initials that are `present`, and drops crosses that differ only
/// in order. Which order survives decides the hashes, so it follows Vowpal Wabbit, except that
/// several wildcards in a longer cross are always filled in ascending order.
pub fn spell_out(interactions: &[String], present: &[u8]) -> Result<Vec<Cross>> {
    let mut spelled = Vec::new();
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
    let mut seen = Vec::new();
    let distinct = spelled.into_iter().filter_map(|cross| {
        let mut sorted = Cross::new();
        for &initial in &cross {
            sorted.insert(sorted.partition_point(|&other| other < initial), initial);
        }
        let repeats = sorted.windows(2).any(|pair| pair[0] == pair[1]);
        insert(&mut seen, sorted.clone()).then_some(if repeats { sorted } else { cross })
    });
    Ok(distinct.collect())
}

/// Adds a cross to a sorted list, and tells whether it is new there.
fn insert(crosses: &mut Vec<Cross>, cross: Cross) -> bool {
    crosses.binary_search(&cross).map_err(|place| crosses.insert(place, cross)).is_err()
}

pub fn initial_of(letter: char) -> u8 {
    letter.encode_utf8(&mut [0; 4]).as_bytes()[0]
}

pub fn is_sound(cross: &Cross) -> bool {
    (2..=MOST_NAMESPACES).contains(&cross.len())
}

fn fill_wildcards(pattern: Cross, initials: &[u8], spelled: &mut Vec<Cross>) -> Result<()> {
    let Some(wildcard) = pattern.iter().position(|&initial| initial == ANY) else {
        insert(spelled, pattern);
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
pub fn count(rows: KeptRows, row: usize, crosses: &[Cross]) -> f64 {
    // A namespace of n features crossed with itself k times gives (n + k - 1) choose k.
    let choices = |same: &[u8]| {
        let spaces = rows.namespaces(row).filter(|space| space.initial == same[0]);
        let size = spaces.map(|space| space.hashes.len()).sum::<usize>() as f64;
        (1..=same.len()).fold(1.0, |ways, k| ways * (size + k as f64 - 1.0) / k as f64)
    };
    let crossed = |cross: &Cross| cross.chunk_by(|a, b| a == b).map(choices).product::<f64>();
    let mut plain = 0;
    rows.for_features(row, |hashes, _| plain += hashes.len());
    plain as f64 + crosses.iter().map(crossed).sum::<f64>()
}

/// The number of features in these rows, unless one of them is past the limit.
pub fn checked_total(rows: KeptRows, chosen: &[u32], crosses: &[Cross]) -> Result<f64> {
    chosen.iter().try_fold(0.0, |total, &row| {
        let count = count(rows, row as usize, crosses);
        if count > MAX_CROSSED_PER_ROW as f64 && !crosses.is_empty() {
            let places = &rows.all.places;
            let place = places.name(row as usize);
            let what =
                format!("features: {count} on {place}, past the limit of {MAX_CROSSED_PER_ROW}");
            return Err(places
                .line(row as usize)
                .into_iter()
                .fold(too_many(&what), Error::at_line));
        }
        Ok(total + count)
    })
}

/// Features of a row that are alike but for their last part.
pub struct FeatureGroup<'a> {
    pub hashes: &'a [u32],
    pub values: &'a [f32],
    /// The hashes of the parts that they share; none if they are not crossed.
    pub first_parts: &'a [u32],
    pub last_parts: &'a [u32],
}

/// Visits a row's features, plain and crossed.
pub fn for_each_group(
    rows: KeptRows,
    row: usize,
    crosses: &[Cross],
    visit: &mut dyn FnMut(FeatureGroup),
) {
    rows.for_features(row, |hashes, values| {
        visit(FeatureGroup { hashes, values, first_parts: &[], last_parts: hashes });
    });
    if crosses.is_empty() {
        return;
    }
    let (parts, hashes, values) = ([0; MOST_NAMESPACES], [0; RUN], [0.0; RUN]);
    let mut walk = Walk { rows, row, parts, hashes, values, visit };
    crosses.iter().for_each(|cross| walk.descend(cross, 0, 0, 0, 1.0));
}

struct Walk<'a> {
    rows: KeptRows<'a>,
    row: usize,
    parts: [u32; MOST_NAMESPACES],
    hashes: [u32; RUN],
    values: [f32; RUN],
    visit: &'a mut dyn FnMut(FeatureGroup),
}

impl Walk<'_> {
    /// Crosses a product of `depth` parts with the features of the next, from position `from` on.
    fn descend(&mut self, cross: &[u8], depth: usize, from: usize, hash: u32, value: f32) {
        let (initial, hash, mut position) = (cross[depth], hash.wrapping_mul(FNV_PRIME), 0);
        for space in self.rows.namespaces(self.row).filter(|space| space.initial == initial) {
            let skipped = from.saturating_sub(position).min(space.hashes.len());
            let (parts, factors) = (&space.hashes[skipped..], &space.values[skipped..]);
            position += skipped;
            if let Some(&next) = cross.get(depth + 1) {
                for (&part, &factor) in parts.iter().zip(factors) {
                    self.parts[depth] = part;
                    // Within one namespace, each combination comes once.
                    let from = if next == initial { position } else { 0 };
                    self.descend(cross, depth + 1, from, hash ^ part, value * factor);
                    position += 1;
                }
                continue;
            }
            position += parts.len();
            for (last_parts, factors) in parts.chunks(RUN).zip(factors.chunks(RUN)) {
                let count = last_parts.len();
                let (hashes, values) = (&mut self.hashes[..count], &mut self.values[..count]);
                for at in 0..count {
                    (hashes[at], values[at]) = (hash ^ last_parts[at], value * factors[at]);
                }
                (self.visit)(FeatureGroup {
                    hashes,
                    values,
                    first_parts: &self.parts[..depth],
                    last_parts,
                });
            }
        }
    }
}
