//! A hash of a table's rows, by which `init` knows the rows that it has learned from.
//!
//! It is the sum of the rows' own hashes. So their order does not count, and the batches'
//! fingerprints add up to that of one table with all of them.

use crate::num::{mix, parallel};
use crate::table::{Body, Column, Table, Values};
use crate::train::columns::ColumnIndices;

/// A large table is known by some of its columns, with about this many cells.
const MOST_CELLS: usize = 1 << 20;
/// A sparse row is known by its length and this many of its features.
const MOST_ENTRIES: usize = 16;
const BLOCK: usize = 1024;

pub async fn fingerprint(table: &Table, indices: &ColumnIndices) -> u64 {
    let step = indices.features.len().div_ceil((MOST_CELLS / table.rows()).max(2)).max(1);
    let positions = indices.features.iter().step_by(step).chain(&indices.target);
    let columns: Vec<&Column> = positions.map(|&position| &table.columns()[position]).collect();
    let of_block = |rows: std::ops::Range<usize>| {
        let mut hashes: Vec<u64> = rows.clone().map(|row| of_sparse_row(table, row)).collect();
        for column in &columns {
            add_cells(column, rows.start, &mut hashes);
        }
        hashes.iter().fold(0, |sum: u64, &hash| sum.wrapping_add(mix(hash, 0)))
    };
    let cost = BLOCK * 10 * (columns.len() + MOST_ENTRIES);
    let blocks =
        parallel::paced_map(parallel::ranges(0..table.rows(), BLOCK), cost, of_block).await;
    blocks.into_iter().fold(0, u64::wrapping_add)
}

/// The hash of what a row has apart from columns: sparse features, and a label that it carries.
fn of_sparse_row(table: &Table, row: usize) -> u64 {
    let (ids, values) = match &table.body {
        Body::Columns(_) => (&[][..], &[][..]),
        Body::Sparse(matrix) => matrix.row(row),
        Body::Hashed(rows) => rows.features(row),
    };
    let label = table.carried.labels.as_ref().map_or(0, |labels| of_number(labels[row]));
    let entries = ids.iter().zip(values).step_by(ids.len().div_ceil(MOST_ENTRIES).max(1));
    let bits = entries.map(|(&id, value)| u64::from(id) << 32 | u64::from(value.to_bits()));
    bits.fold(mix(label, ids.len() as u64), mix)
}

/// Adds a column's cells to their rows' hashes, so that the order of the columns does not count.
fn add_cells(column: &Column, start: usize, hashes: &mut [u64]) {
    let name = of_text(&column.spec.name);
    for (row, hash) in (start..).zip(hashes) {
        let cell = match &column.values {
            Values::Numbers(numbers) => of_number(numbers.get(row)),
            Values::Words(words) => {
                words.code(row).map_or(u64::MAX, |code| of_text(words.level(code)))
            }
        };
        *hash = hash.wrapping_add(mix(name, cell));
    }
}

/// Engines differ in the bits of a NaN.
fn of_number(number: f64) -> u64 {
    if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() }
}

/// A long text is known by its length and its start.
fn of_text(text: &str) -> u64 {
    let start = text.bytes().take(64);
    start.fold(text.len() as u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
