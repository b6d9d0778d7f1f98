//! The bins of some rows' dense columns, held both by column and by row.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use wide::{u8x16, u8x32};

use super::columns::{Binning, Column, level_bin};
use super::lookup::BinLookup;
use super::values::FeatureValues;
use crate::error::Result;
use crate::num::memory;

/// How many dense columns lie side by side in a panel.
pub const PANEL: usize = 32;

/// Blocks are padded to whole words of a bit set.
pub const WORD: usize = 64;

pub const MOST_BLOCK_ROWS: usize = 8192;

/// How many values are binned at a time.
const RUN: usize = 1024;

pub struct BinBlock {
    pub rows: Range<usize>,
    width: usize,
    /// Column by column, for partitions.
    columns: Vec<u8>,
    /// Panel by panel and then row by row, for histograms. The type keeps rows within cache lines.
    panels: Vec<u8x32>,
}

impl BinBlock {
    /// Room for the columns. Its pages are first touched by the thread that fills it.
    pub fn new(rows: Range<usize>, width: usize) -> Result<Self> {
        let columns = memory::with_capacity(rows.len().next_multiple_of(WORD) * width)?;
        Ok(Self { rows, width, columns, panels: Vec::new() })
    }

    pub fn reserve_panels(&mut self) -> Result<()> {
        let length = self.panels_length();
        memory::reserve(&mut self.panels, length)
    }

    fn panels_length(&self) -> usize {
        let strides: usize = (0..self.width.div_ceil(PANEL)).map(|panel| self.stride(panel)).sum();
        self.padded_rows() / PANEL * strides
    }

    /// Takes up the room for both layouts.
    fn occupy(&mut self) {
        let (columns, panels) = (self.padded_rows() * self.width, self.panels_length());
        self.columns.resize(columns, 0);
        self.panels.resize(panels, u8x32::ZERO);
    }

    pub fn padded_rows(&self) -> usize {
        self.rows.len().next_multiple_of(WORD)
    }

    pub fn column(&self, column: usize) -> &[u8] {
        &self.columns[column * self.padded_rows()..][..self.padded_rows()]
    }

    /// The bytes from a panel's first row on, and how far apart its rows lie.
    pub fn panel(&self, panel: usize) -> (&[u8], usize) {
        (cast_slice(&self.panels[panel * self.padded_rows()..]), self.stride(panel))
    }

    fn stride(&self, panel: usize) -> usize {
        (self.width - panel * PANEL).clamp(8, PANEL).next_power_of_two()
    }

    pub fn fill(&mut self, source: &FeatureValues, columns: &[Column]) {
        let (rows, padded) = (self.rows.len(), self.padded_rows());
        self.columns.resize(padded * self.width, 0);
        let mut values = [0.0; RUN];
        for (column, bins) in columns.iter().zip(self.columns.chunks_mut(padded)) {
            let mut each_run = |find: &dyn Fn(&[f64], &mut [u8])| {
                for (start, bins) in (0..rows).step_by(RUN).zip(bins.chunks_mut(RUN)) {
                    let known = RUN.min(rows - start);
                    source.fill(column.feature, self.rows.start + start, &mut values[..known]);
                    values[known..bins.len()].fill(f64::NAN);
                    find(&values, bins);
                }
            };
            match &column.binning {
                Binning::Cuts(cuts) => {
                    let lookup = BinLookup::new(cuts);
                    each_run(&|values, bins| lookup.find(values, bins));
                }
                Binning::Levels(levels) => {
                    each_run(&|codes, bins| find_levels(levels, codes, bins))
                }
            }
        }
    }

    /// Writes rows of another block to the panels, from row `at` on.
    pub fn copy_rows(&mut self, at: usize, source: &Self, rows: &[u16]) {
        fn copy<const STRIDE: usize>(from: &[u8], rows: &[u16], to: &mut [u8]) {
            let (from, to) = (from.as_chunks::<STRIDE>().0, to.as_chunks_mut().0);
            memory::fetch(rows.iter().map(|&row| from[usize::from(row)][0].into()));
            to.iter_mut().zip(rows).for_each(|(to, &row)| *to = from[usize::from(row)]);
        }
        self.occupy();
        let padded = self.padded_rows();
        for panel in 0..self.width.div_ceil(PANEL) {
            let (from, stride) = source.panel(panel);
            let to = &mut cast_slice_mut(&mut self.panels[panel * padded..])[at * stride..];
            match stride {
                8 => copy::<8>(from, rows, to),
                16 => copy::<16>(from, rows, to),
                _ => copy::<PANEL>(from, rows, to),
            }
        }
    }

    pub fn panels_from_columns(&mut self) {
        self.occupy();
        self.transpose::<true>();
    }

    pub fn columns_from_panels(&mut self) {
        self.transpose::<false>();
    }

    fn transpose<const TO_PANELS: bool>(&mut self) {
        let padded = self.padded_rows();
        for index in 0..self.width.div_ceil(PANEL) {
            let (stride, end) = (self.stride(index), self.width.min((index + 1) * PANEL));
            let columns = self.columns[index * PANEL * padded..end * padded].as_chunks_mut().0;
            let panel =
                cast_slice_mut(&mut self.panels[index * padded..][..padded / PANEL * stride]);
            match stride {
                8 => transpose::<8, TO_PANELS>(columns, panel),
                16 => transpose::<16, TO_PANELS>(columns, panel),
                _ => transpose::<PANEL, TO_PANELS>(columns, panel),
            }
        }
    }
}

fn find_levels(levels: &[u32], codes: &[f64], bins: &mut [u8]) {
    bins.iter_mut().zip(codes).for_each(|(bin, &code)| *bin = level_bin(levels, code) as u8);
}

/// Copies between a panel and its columns, sixteen rows at a time.
fn transpose<const STRIDE: usize, const TO_PANEL: bool>(
    columns: &mut [[u8; 16]],
    panel: &mut [u8x16],
) {
    // Each riffle rotates the bits of every byte's position by one.
    let riffle = |from: &[u8x16; STRIDE], to: &mut [u8x16; STRIDE]| {
        for at in 0..STRIDE / 2 {
            let (a, b) = (from[at], from[at + STRIDE / 2]);
            (to[2 * at], to[2 * at + 1]) = (a.interleave_low(b), a.interleave_high(b));
        }
    };
    let tiles = panel.as_chunks_mut::<STRIDE>().0;
    let (height, mut one, mut other) = (tiles.len(), [u8x16::ZERO; STRIDE], [u8x16::ZERO; STRIDE]);
    for (index, tile) in tiles.iter_mut().enumerate() {
        let pieces = columns[index..].iter_mut().step_by(height);
        if TO_PANEL {
            pieces.zip(&mut *tile).for_each(|(piece, out)| *out = u8x16::from_array(*piece));
            for _ in 0..STRIDE.ilog2() {
                riffle(tile, &mut one);
                *tile = one;
            }
        } else {
            riffle(tile, &mut one);
            riffle(&one, &mut other);
            riffle(&other, &mut one);
            riffle(&one, &mut other);
            pieces.zip(&other).for_each(|(piece, bins)| *piece = bins.to_array());
        }
    }
}
