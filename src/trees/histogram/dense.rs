//! Adds rows to the bins of dense columns, where training spends most of its time.
//!
//! Each addition is six instructions, because the columns' bins in a row, and their sums, both lie
//! at fixed distances that the compiler knows.

use std::ops::Range;

use crate::error::Result;
use crate::num::memory;
use crate::trees::binning::{BinBlock, BinMatrix, Column, DENSE_BINS, PANEL};
use crate::trees::sums::{GradientPair, Grid, Sums};

/// How many scattered rows are fetched at a time. So many keep the memory busy.
const BATCH: usize = 512;

/// The sums of one column. The padding keeps equal bins of neighbours in different cache sets.
type Lane = [Sums; LANE];
const LANE: usize = DENSE_BINS + 4;

/// One thread's sums of a panel's columns.
pub struct DenseBuilder {
    lanes: Vec<Lane>,
    /// The neighbouring columns that each pass adds to.
    passes: Vec<Range<usize>>,
    fits_cache: bool,
}

impl DenseBuilder {
    pub fn new(bins: &BinMatrix) -> Result<Self> {
        Ok(Self {
            lanes: memory::filled([Sums::ZERO; _], bins.dense.min(PANEL), 1)?,
            passes: memory::with_capacity(PANEL)?,
            fits_cache: bins.fits_cache(),
        })
    }

    /// Starts afresh on the drawn ones of some columns of one panel.
    pub fn start(&mut self, range: Range<usize>, columns: &[Column], drawn: &[bool]) {
        self.passes.clear();
        for column in range.filter(|&column| drawn[column]) {
            match self.passes.last_mut() {
                // To add to two columns that are not wanted costs less than another pass.
                Some(pass) if column <= pass.end + 2 => pass.end = column + 1,
                _ => self.passes.push(column..column + 1),
            }
            self.lanes[column % PANEL][..columns[column].bins].fill(Sums::ZERO);
        }
    }

    pub fn sums(&self, column: usize) -> &[Sums] {
        &self.lanes[column % PANEL]
    }

    pub fn sums_mut(&mut self, column: usize) -> &mut [Sums] {
        &mut self.lanes[column % PANEL]
    }

    /// Adds some of a block's rows.
    pub fn add(&mut self, block: &BinBlock, gradients: &[GradientPair], rows: &[u16], grid: &Grid) {
        let Some(first) = self.passes.first() else { return };
        let (panel, stride) = block.panel(first.start / PANEL);
        // The processor fetches ahead by itself only where hardly a row is left out.
        let is_scattered = rows.len() < gradients.len() / 8 * 7 && !self.fits_cache;
        for rows in rows.chunks(BATCH) {
            if is_scattered {
                let read =
                    |row: usize| u32::from(panel[row * stride]) ^ gradients[row][0].to_bits();
                memory::fetch(rows.iter().map(|&row| read(row.into())));
            }
            for pass in &self.passes {
                let first = pass.start % PANEL;
                let input = PassInput { bins: &panel[first..], stride, gradients, grid };
                PASSES[pass.len() - 1](&input, rows, &mut self.lanes[first..]);
            }
        }
    }
}

/// A block's rows, as one pass sees them.
struct PassInput<'a> {
    /// From the first row's bin of the pass's first column on.
    bins: &'a [u8],
    stride: usize,
    gradients: &'a [GradientPair],
    grid: &'a Grid,
}

type Pass = fn(&PassInput, &[u16], &mut [Lane]);

#[inline(always)]
fn add(lanes: &mut [Sums], bins: &[u8], column: usize, sums: Sums) {
    if let Some(&bin) = bins.get(column) {
        // In this order, the lane's distance becomes part of the load and of the store.
        lanes[usize::from(bin)..][column * LANE] += sums;
    }
}

/// Writes out a pass for every number of columns. The compiler would not unroll so long a loop.
macro_rules! passes {
    ($($column:literal)*) => {
        const PASSES: [Pass; PANEL] = [$(pass::<{ $column + 1 }>),*];

        fn pass<const COLUMNS: usize>(input: &PassInput, rows: &[u16], lanes: &mut [Lane]) {
            let (&PassInput { bins, stride, gradients, .. }, grid) = (input, *input.grid);
            let lanes = lanes[..COLUMNS].as_flattened_mut();
            for row in rows.iter().map(|&row| usize::from(row)) {
                let sums = grid.round(&gradients[row]);
                let bins = &bins[row * stride..][..COLUMNS];
                $(add(lanes, bins, $column, sums);)*
            }
        }
    };
}

passes!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
