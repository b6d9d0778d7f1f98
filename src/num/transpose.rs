//! Turns sparse rows into sparse columns, by a counting sort.

use std::ops::Range;

use super::{memory, parallel};
use crate::error::Result;
use crate::task::pause;

/// How many entries are counted or moved between two pauses.
const STRETCH: usize = 1 << 19;

/// The entries of each column, by rising row.
#[derive(Clone, Debug, Default)]
pub struct Transposed<T> {
    /// Where each column's entries start, and after the last, where they end.
    pub starts: Vec<u32>,
    pub entries: Vec<T>,
}

impl<T> Transposed<T> {
    #[inline(always)]
    pub fn column(&self, column: usize) -> &[T] {
        &self.entries[self.starts[column] as usize..self.starts[column + 1] as usize]
    }
}

/// Neighbouring columns, which one thread fills from every row.
struct Band<'a, T> {
    first_column: usize,
    /// Where each column's next entry goes. That of a column left out lies past the end.
    cursors: &'a mut [u32],
    entries: &'a mut [T],
}

/// `row` gives a row's rising columns and their values. `entry` makes what a column keeps of a row's
/// number and its value. A column with fewer than `fewest` entries is given none.
pub async fn transpose<'a, V: Copy + 'a, T: Copy + Default + Send>(
    (rows, columns): (usize, usize),
    fewest: u32,
    row: impl Fn(usize) -> (&'a [u32], &'a [V]) + Sync,
    entry: impl Fn(usize, V) -> T + Sync,
) -> Result<Transposed<T>> {
    let stretches = stretches(rows, |at| row(at).0.len());
    let mut cursors = memory::filled(0u32, columns, 1)?;
    for stretch in &stretches {
        stretch.clone().for_each(|at| count(row(at).0, &mut cursors));
        pause().await;
    }
    let mut starts = memory::with_capacity(columns + 1)?;
    let mut total = 0u32;
    for cursor in &mut cursors {
        starts.push(total);
        let count = std::mem::replace(cursor, u32::MAX);
        if count >= fewest {
            (*cursor, total) = (total, total.checked_add(count).ok_or_else(memory::exhausted)?);
        }
    }
    starts.push(total);

    let mut entries = memory::with_capacity(total as usize)?;
    for stretch in parallel::ranges(0..total as usize, STRETCH) {
        memory::extend_on_threads(&mut entries, stretch.len())?;
        pause().await;
    }
    let mut bands = bands(&starts, &mut cursors, &mut entries);
    for stretch in &stretches {
        parallel::for_each(bands.iter_mut(), |band| {
            stretch.clone().for_each(|at| band.add(row(at), |value| entry(at, value)));
        });
        pause().await;
    }
    Ok(Transposed { starts, entries })
}

/// Divides the rows into runs of about [`STRETCH`] entries.
fn stretches(rows: usize, length: impl Fn(usize) -> usize) -> Vec<Range<usize>> {
    let (mut stretches, mut start, mut held) = (Vec::new(), 0, 0);
    for row in 0..rows {
        held += length(row) + 1;
        if held >= STRETCH || row + 1 == rows {
            stretches.push(start..row + 1);
            (start, held) = (row + 1, 0);
        }
    }
    stretches
}

#[inline(never)]
fn count(columns: &[u32], counts: &mut [u32]) {
    columns.iter().for_each(|&column| counts[column as usize] += 1);
}

/// A band for each thread, with about as many entries in each.
fn bands<'a, T>(
    starts: &[u32],
    mut cursors: &'a mut [u32],
    mut entries: &'a mut [T],
) -> Vec<Band<'a, T>> {
    let (columns, threads) = (cursors.len(), parallel::useful_threads(entries.len()));
    let (share, mut first_column) = (entries.len().div_ceil(threads), 0);
    let band = |index: usize| {
        let end = starts.partition_point(|&start| (start as usize) < share * index).min(columns);
        let length = (starts[end] - starts[first_column]) as usize;
        let cursors = cursors.split_off_mut(..end - first_column).unwrap_or_default();
        cursors.iter_mut().for_each(|cursor| *cursor -= starts[first_column]);
        let entries = entries.split_off_mut(..length).unwrap_or_default();
        Band { first_column: std::mem::replace(&mut first_column, end), cursors, entries }
    };
    (1..=threads).map(band).collect()
}

impl<T> Band<'_, T> {
    #[inline(never)]
    fn add<V: Copy>(&mut self, (columns, values): (&[u32], &[V]), entry: impl Fn(V) -> T) {
        let first = self.first_column;
        let from = if first == 0 { 0 } else { columns.partition_point(|&at| at < first as u32) };
        for (&column, &value) in columns[from..].iter().zip(&values[from..]) {
            let Some(cursor) = self.cursors.get_mut(column as usize - first) else { break };
            if let Some(place) = self.entries.get_mut(*cursor as usize) {
                *place = entry(value);
                *cursor += 1;
            }
        }
    }
}

#[cfg(all(test, feature = "threads"))]
mod tests {
    use crate::num::{Random, SparseMatrix, parallel};
    use crate::task::finish;

    #[test]
    fn each_column_holds_the_rows_that_name_it() {
        let (mut matrix, mut random) = (SparseMatrix::new(60), Random::new(1, 0));
        let mut expected = vec![Vec::new(); 60];
        for row in 0..3000 {
            let columns: Vec<u32> = (0..58)
                .filter(|at| random.below(1 + at % 7 * 9) == 0)
                .map(|at| at as u32)
                .collect();
            let values: Vec<f32> =
                columns.iter().map(|&column| (1 + row + column) as f32).collect();
            matrix.push_row(&columns, &values).unwrap();
            columns
                .iter()
                .zip(values)
                .for_each(|(&at, value)| expected[at as usize].push((row, value)));
        }
        for (threads, fewest) in [(1, 0), (4, 0), (3, 100), (2, 5000)] {
            let found =
                parallel::with_threads(threads, || finish(matrix.by_columns(fewest))).unwrap();
            for (column, entries) in expected.iter().enumerate() {
                let kept = if entries.len() < fewest as usize { &[] } else { &entries[..] };
                assert_eq!(found.column(column), kept);
            }
        }
    }
}
