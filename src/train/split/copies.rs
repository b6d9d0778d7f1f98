//! Rows that are copies of each other, label and all.
//!
//! Equal rows also arise by chance, where the columns are few and coarse. New rows repeat those
//! too, so keeping them together would make the scores too low. Chance is measured in two ways:
//! by rows made up of unrelated cells, and by rows that are equal in all but their label.

use hashbrown::HashTable;

use crate::error::Result;
use crate::num::{Random, memory, mix};
use crate::options::ColumnType;
use crate::table::{Body, Table};
use crate::task::pause;

const BLOCK: usize = 1 << 14;
/// Fewer copies than this share of the rows change no score.
const LEAST_SHARE: f64 = 0.01;
/// Where rows with equal features mostly differ in label, a close fit makes this many agree by luck.
const LUCKY_SHARE: f64 = 0.1;
/// Features that more than this share of the rows have are a common case rather than a copy.
const COMMON: f64 = 0.1;
/// How many times more copies there must be than among made-up rows.
const ABOVE_MADE_UP: usize = 4;
/// Text, a sparse row or a lone number cannot be made up of parts. Such rows are copies unless they
/// recur more often than this, as stock phrases do.
const MOST_RECURRENCES: usize = 5;
/// How many times better the odds of one label must be for rows with equal features than for any two.
const ABOVE_ANY_TWO: f64 = 10.0;

/// The classes of equal values in a list.
pub struct Equals {
    /// For each value, the position of the first that equals it.
    pub firsts: Vec<u32>,
    /// At a first position, how many values equal it.
    sizes: Vec<u32>,
}

impl Equals {
    async fn among(hashes: &[u64]) -> Result<Self> {
        let hash_at = |&at: &u32| hashes[at as usize];
        let mut seen = HashTable::new();
        seen.try_reserve(hashes.len(), hash_at).map_err(|_| memory::exhausted())?;
        let mut firsts = memory::with_capacity(hashes.len())?;
        let mut sizes = memory::filled(0, hashes.len(), 1)?;
        for (at, &hash) in (0..).zip(hashes) {
            let entry = seen.entry(hash, |first| hash_at(first) == hash, hash_at);
            let first = *entry.or_insert(at).get();
            firsts.push(first);
            sizes[first as usize] += 1;
            if firsts.len() % BLOCK == 0 {
                pause().await;
            }
        }
        Ok(Self { firsts, sizes })
    }

    /// How many values equal an earlier one.
    pub fn repeats(&self) -> usize {
        self.sizes.iter().filter(|&&size| size == 0).count()
    }

    /// How many other values equal this one.
    fn others(&self, at: usize) -> f64 {
        f64::from(self.sizes[self.firsts[at] as usize] - 1)
    }
}

/// The rows that are equal in these columns and their label, if they are far more than chance gives.
pub async fn copies(
    table: &Table,
    columns: &[usize],
    rows: &[u32],
    labels: &[f64],
) -> Result<Option<Equals>> {
    let count = rows.len();
    let are_few = |repeats: usize| (repeats as f64) < (LEAST_SHARE * count as f64).max(2.0);
    let mut hashes = hash_rows(table, columns, memory::collect(rows.iter().copied())?, 0).await?;
    let alike = Equals::among(&hashes).await?;
    if are_few(alike.repeats()) {
        return Ok(None);
    }
    let is_common = |at: usize| alike.others(at) >= COMMON * count as f64;
    for (at, hash) in hashes.iter_mut().enumerate() {
        *hash = mix(*hash, if is_common(at) { at as u64 } else { bits(labels[at]) });
    }
    let copies = Equals::among(&hashes).await?;
    if are_few(copies.repeats()) {
        return Ok(None);
    }

    let hashes = memory::collect(labels.iter().map(|&label| mix(0, bits(label))))?;
    let labelled = Equals::among(&hashes).await?;
    let mean = |sum: f64, terms: usize| sum / terms as f64;
    let any_two = mean((0..count).map(|at| mean(labelled.others(at), count - 1)).sum(), count);
    let repeated = || (0..count).filter(|&at| alike.others(at) > 0.0 && !is_common(at));
    let agreeing = repeated().map(|at| copies.others(at) / alike.others(at)).sum();
    let alike_two = mean(agreeing, repeated().count());
    let share_labels = alike_two * (1.0 - any_two) > ABOVE_ANY_TWO * any_two * (1.0 - alike_two);
    let labels_differ = alike_two < 0.5;
    if labels_differ && (copies.repeats() as f64) < LUCKY_SHARE * count as f64 {
        return Ok(None);
    }
    // A label that follows from the features makes a match no less likely.
    let labels = labels_differ.then_some(labels);
    let are_real = share_labels && beyond_chance(table, columns, rows, labels, &copies).await?;
    Ok(are_real.then_some(copies))
}

async fn beyond_chance(
    table: &Table,
    columns: &[usize],
    rows: &[u32],
    labels: Option<&[f64]>,
    copies: &Equals,
) -> Result<bool> {
    let kinds = || columns.iter().map(|&column| table.columns()[column].spec.kind);
    let is_free = !matches!(table.body, Body::Columns(_))
        || kinds().any(|kind| kind == ColumnType::Text)
        || kinds().eq([ColumnType::Number]);
    if is_free && (rows.len() - copies.repeats()) * MOST_RECURRENCES >= rows.len() {
        return Ok(true);
    }
    let mut shuffled = memory::collect(rows.iter().copied())?;
    Random::new(0, 0).shuffle(&mut shuffled);
    let mut hashes = hash_rows(table, columns, shuffled, 1).await?;
    for (hash, &label) in hashes.iter_mut().zip(labels.unwrap_or_default()) {
        *hash = mix(*hash, bits(label));
    }
    Ok(copies.repeats() > ABOVE_MADE_UP * Equals::among(&hashes).await?.repeats())
}

/// A hash of each row's features. With a `shift`, each column is taken from that many rows further
/// down the list than the one before.
async fn hash_rows(
    table: &Table,
    columns: &[usize],
    mut rows: Vec<u32>,
    shift: usize,
) -> Result<Vec<u64>> {
    let mut hashes = memory::filled(0, rows.len(), 1)?;
    if !matches!(table.body, Body::Columns(_)) {
        for (hashes, rows) in hashes.chunks_mut(BLOCK / 16).zip(rows.chunks(BLOCK / 16)) {
            hashes.iter_mut().zip(rows).for_each(|(hash, &row)| *hash = hash_sparse(table, row));
            pause().await;
        }
    }
    let mut cells = vec![0.0; BLOCK];
    for &column in columns {
        for (hashes, rows) in hashes.chunks_mut(BLOCK).zip(rows.chunks(BLOCK)) {
            table.columns()[column].values.gather(rows, &mut cells);
            hashes.iter_mut().zip(&cells).for_each(|(hash, &cell)| *hash = mix(*hash, bits(cell)));
            pause().await;
        }
        rows.rotate_left(shift);
    }
    Ok(hashes)
}

fn hash_sparse(table: &Table, row: u32) -> u64 {
    let (keys, values) = match &table.body {
        Body::Sparse(matrix) => matrix.row(row as usize),
        Body::Hashed(hashed) => hashed.features(row as usize),
        Body::Columns(_) => Default::default(),
    };
    let add = |hash, (&key, &value): (&u32, &f32)| mix(mix(hash, key.into()), bits(value.into()));
    keys.iter().zip(values).fold(0, add)
}

/// Equal for values that training cannot tell apart.
pub fn bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}
