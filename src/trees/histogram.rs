//! The sums of a leaf's rows in each bin.
//!
//! Columns are held in groups, each of which one thread can fill and scan by itself.

use std::cell::Cell;
use std::ops::Range;

use super::bins::{Bins, PANEL};
use super::columns::{Columns, DENSE_BINS};
use super::rows::RowBlock;
use super::sums::{Gradient, Grid, Sums};
use crate::error::Result;
use crate::num::{memory, parallel};
use crate::task::pause;

/// How many rows are gathered for each sweep. They and four columns' sums stay in the first cache.
const BATCH: usize = 256;

/// The most bins that a group of listed columns should have, so that its scan is short.
const GROUP_BINS: usize = 1 << 18;

/// The sums of each group's bins.
pub type Histogram = Vec<Vec<Sums>>;

/// Neighbouring columns: dense ones of one panel, or listed ones.
pub struct Group {
    pub columns: Range<usize>,
    /// Where each column's bins start, and after the last, where they end.
    starts: Vec<u32>,
    entries: Option<Entries>,
}

/// The entries of listed columns by row, as places in the group's histogram.
struct Entries {
    starts: Vec<u32>,
    places: Vec<u32>,
}

/// The rows that were last picked in some blocks, and how to sum them.
#[derive(Clone, Copy)]
pub struct Picked<'a> {
    pub bins: &'a Bins,
    pub rows: &'a [RowBlock],
    pub score: usize,
    pub grid: Grid,
    /// Which columns the tree has drawn.
    pub drawn: &'a [bool],
}

impl Group {
    /// Divides the columns so that every thread has a group. No result depends on how.
    pub async fn all(columns: &Columns, bins: &Bins) -> Result<Vec<Self>> {
        let threads = parallel::threads();
        let mut groups = Vec::new();
        for first in (0..columns.dense).step_by(PANEL) {
            let end = columns.dense.min(first + PANEL);
            let width = (end - first).div_ceil(threads.div_ceil(columns.dense.div_ceil(PANEL)));
            for first in (first..end).step_by(width) {
                groups.push(Self::new(columns, first..end.min(first + width))?);
            }
        }

        let dense_groups = groups.len();
        let list = |column: usize| &bins.lists[column - columns.dense];
        let work = |column: usize| (list(column).rows.len() / 32 + columns.all[column].bins) as u64;
        let listed = columns.dense..columns.all.len();
        let share = listed.clone().map(work).sum::<u64>().div_ceil(threads as u64);
        let (mut first, mut group_work, mut group_bins) = (listed.start, 0, 0);
        for column in listed.clone() {
            group_work += work(column);
            group_bins += columns.all[column].bins;
            if group_work >= share || group_bins >= GROUP_BINS || column + 1 == listed.end {
                groups.push(Self::new(columns, first..column + 1)?);
                (first, group_work, group_bins) = (column + 1, 0, 0);
            }
        }
        for group in &mut groups[dense_groups..] {
            group.entries = Some(group.entries_by_row(bins).await?);
        }
        Ok(groups)
    }

    fn new(columns: &Columns, range: Range<usize>) -> Result<Self> {
        let mut starts = memory::with_capacity(range.len() + 1)?;
        starts.push(0);
        for (index, column) in columns.all[range.clone()].iter().enumerate() {
            starts.push(starts[index] + column.bins as u32);
        }
        Ok(Self { columns: range, starts, entries: None })
    }

    async fn entries_by_row(&self, bins: &Bins) -> Result<Entries> {
        const STRETCH: usize = 1 << 18;
        let lists = &bins.lists[self.columns.start - bins.dense..self.columns.end - bins.dense];
        let rows = bins.blocks.last().map_or(0, |block| block.rows.end);
        let mut moved = 0;
        let mut is_due = |entries: usize| {
            moved += entries;
            let due = moved >= STRETCH;
            moved %= STRETCH;
            due
        };
        // Each row's start is kept one place on, and has become its end when the row is full.
        let mut starts = memory::filled(0u32, rows + 2, 1)?;
        for rows in lists.iter().flat_map(|list| list.rows.chunks(STRETCH)) {
            rows.iter().for_each(|&row| starts[row as usize + 2] += 1);
            if is_due(rows.len()) {
                pause().await;
            }
        }
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut places = memory::filled(0, starts[rows + 1] as usize, 1)?;
        for (list, first) in lists.iter().zip(&self.starts) {
            for (rows, bins) in list.rows.chunks(STRETCH).zip(list.bins.chunks(STRETCH)) {
                for (&row, &bin) in rows.iter().zip(bins) {
                    let next = &mut starts[row as usize + 1];
                    places[*next as usize] = first + u32::from(bin);
                    *next += 1;
                }
                if is_due(rows.len()) {
                    pause().await;
                }
            }
        }
        Ok(Entries { starts, places })
    }

    /// The panel of a group of dense columns.
    pub fn panel(&self) -> Option<usize> {
        self.entries.is_none().then_some(self.columns.start / PANEL)
    }

    pub fn bins(&self) -> usize {
        self.starts[self.columns.len()] as usize
    }

    /// The length of its sums. Any byte must find a place from a dense column's first bin on.
    pub fn length(&self) -> usize {
        self.bins() + DENSE_BINS
    }

    pub fn clear(&self, sums: &mut [Sums]) {
        sums[..self.bins()].fill(Sums::ZERO);
    }

    /// About how many bins a row adds to.
    pub fn row_cost(&self) -> usize {
        let mean = |entries: &Entries| entries.places.len() / entries.starts.len();
        4 + self.entries.as_ref().map_or(self.columns.len(), |entries| 3 * mean(entries))
    }

    /// Each drawn column, with the places of its bins.
    pub fn drawn<'a>(&'a self, drawn: &'a [bool]) -> impl Iterator<Item = (usize, Range<usize>)> {
        let places = self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
        self.columns.clone().zip(places).filter(|(column, _)| drawn[*column])
    }
}

/// A dense column's place in its panel, and its sums. The windows of neighbours overlap.
type Window<'a> = (usize, &'a [Cell<Sums>; DENSE_BINS]);

impl Picked<'_> {
    /// Adds the picked rows of some blocks to the sums of one listed group, or of dense groups that
    /// share a panel.
    pub fn add_to(&self, groups: &[Group], sums: &mut [Vec<Sums>], blocks: Range<usize>) {
        if let Some(entries) = &groups[0].entries {
            return self.add_entries(entries, &mut sums[0], blocks);
        }
        let mut windows = [None; PANEL];
        let mut count = 0;
        for (group, sums) in groups.iter().zip(sums) {
            let cells = Cell::from_mut(&mut sums[..]).as_slice_of_cells();
            for (column, places) in group.drawn(self.drawn) {
                windows[count] = cells[places.start..].first_chunk().map(|w| (column % PANEL, w));
                count += 1;
            }
        }
        if let Some(first) = windows[0] {
            let windows = windows.map(|window| window.unwrap_or(first));
            self.add_panel(groups[0].columns.start / PANEL, &windows[..count], blocks);
        }
    }

    fn add_panel(&self, panel: usize, windows: &[Window], blocks: Range<usize>) {
        let mut batch = Batch { bins: [[0; PANEL]; BATCH], gradients: [[0.0; 2]; BATCH], rows: 0 };
        let mut sums = [Sums::ZERO; BATCH];
        let gather = match self.bins.stride(panel) {
            8 => Batch::gather::<8>,
            16 => Batch::gather::<16>,
            _ => Batch::gather::<PANEL>,
        };
        for (block, rows) in self.bins.blocks[blocks.clone()].iter().zip(&self.rows[blocks]) {
            let mut picked = rows.picked();
            while !picked.is_empty() {
                let now;
                (now, picked) = picked.split_at(picked.len().min(BATCH - batch.rows));
                gather(&mut batch, now, block.panel(panel), rows.gradients(self.score));
                if batch.rows == BATCH {
                    batch.flush(self.grid, &mut sums, windows);
                }
            }
        }
        batch.flush(self.grid, &mut sums, windows);
    }

    fn add_entries(&self, entries: &Entries, sums: &mut [Sums], blocks: Range<usize>) {
        for (block, rows) in self.bins.blocks[blocks.clone()].iter().zip(&self.rows[blocks]) {
            let (starts, gradients) =
                (&entries.starts[block.rows.start..], rows.gradients(self.score));
            for row in rows.picked().iter().map(|&row| usize::from(row)) {
                let row_sums = self.grid.round(&gradients[row]);
                for &place in &entries.places[starts[row] as usize..starts[row + 1] as usize] {
                    sums[place as usize] += row_sums;
                }
            }
        }
    }
}

/// Scattered rows, side by side.
struct Batch {
    bins: [[u8; PANEL]; BATCH],
    gradients: [Gradient; BATCH],
    rows: usize,
}

impl Batch {
    /// Does nothing but copy, so that many cache misses are in flight at once.
    fn gather<const STRIDE: usize>(&mut self, rows: &[u16], panel: &[u8], gradients: &[Gradient]) {
        let panel = &panel.as_chunks::<STRIDE>().0[..gradients.len()];
        let copy = |&row: &u16, bins: &mut [u8; PANEL], gradient: &mut Gradient| {
            *gradient = gradients[usize::from(row)];
            bins[..STRIDE].copy_from_slice(&panel[usize::from(row)]);
        };
        let places = self.rows..self.rows + rows.len();
        let (fours, rest) = rows.as_chunks::<4>();
        let (bins, last_bins) = self.bins[places.clone()].as_chunks_mut::<4>();
        let (out, last_out) = self.gradients[places.clone()].as_chunks_mut::<4>();
        for ((rows, bins), out) in fours.iter().zip(bins).zip(out) {
            (0..4).for_each(|at| copy(&rows[at], &mut bins[at], &mut out[at]));
        }
        rest.iter().zip(last_bins).zip(last_out).for_each(|((row, bins), out)| copy(row, bins, out));
        self.rows = places.end;
    }

    /// Adds the rows to the columns' sums, four columns at a time, and empties the batch.
    #[inline(never)]
    fn flush(&mut self, grid: Grid, sums: &mut [Sums; BATCH], windows: &[Window]) {
        let rows = std::mem::take(&mut self.rows);
        let padded = rows.next_multiple_of(4);
        for (sums, gradients) in sums[..padded].as_chunks_mut().0.iter_mut().zip(self.gradients.as_chunks::<4>().0) {
            *sums = gradients.each_ref().map(|gradient| grid.round(gradient));
        }
        sums[rows..padded].fill(Sums::ZERO);
        let (bins, sums) = (self.bins.as_chunks().0, sums[..padded].as_chunks().0);
        let (fours, rest) = windows.as_chunks::<4>();
        fours.iter().for_each(|&windows| sweep(bins, sums, windows));
        match *rest {
            [a] => sweep(bins, sums, [a]),
            [a, b] => sweep(bins, sums, [a, b]),
            [a, b, c] => sweep(bins, sums, [a, b, c]),
            _ => {}
        }
    }
}

#[inline(never)]
fn sweep<const N: usize>(bins: &[[[u8; PANEL]; 4]], sums: &[[Sums; 4]], windows: [Window; N]) {
    for (bins, sums) in bins.iter().zip(sums) {
        for (bins, &sums) in bins.iter().zip(sums) {
            for (place, window) in windows {
                let cell = &window[usize::from(bins[place % PANEL])];
                cell.set(cell.get() + sums);
            }
        }
    }
}

/// Turns a column's sums into running ones, and takes them from those of its sibling, which held
/// the parent's.
#[inline(always)]
pub fn cumulate(sums: &mut [Sums], sibling: Option<&mut [Sums]>) {
    let mut running = Sums::ZERO;
    let mut advance = |sums: &mut Sums| {
        running += *sums;
        *sums = running;
        running
    };
    let (eights, rest) = sums.as_chunks_mut::<8>();
    let Some(sibling) = sibling else {
        eights.iter_mut().for_each(|eight| (0..8).for_each(|at| _ = advance(&mut eight[at])));
        return rest.iter_mut().for_each(|own| _ = advance(own));
    };
    let (other_eights, other_rest) = sibling.as_chunks_mut::<8>();
    for (own, other) in eights.iter_mut().zip(other_eights) {
        (0..8).for_each(|at| other[at] -= advance(&mut own[at]));
    }
    rest.iter_mut().zip(other_rest).for_each(|(own, other)| *other -= advance(own));
}
