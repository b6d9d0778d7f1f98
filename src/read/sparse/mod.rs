//! What the readers of Vowpal Wabbit and LibSVM text share: one row a line, read in blocks on all
//! threads. Each block leaves a piece of its own, so that no large vector ever has to grow.

pub mod line;
pub mod simd;

use std::ops::Range;

use line::{Fault, Line};
use simd::Features;

use super::lines::{Batch, Extent, next_line};
use crate::error::Result;
use crate::num::{memory, parallel};
use crate::options::{Format, ReadOptions};
use crate::table::{Annotations, Body, Carried, Origin, Piece, Places, Table};

const BLOCK_BYTES: usize = 64 << 10;

/// A text format with one sparse row a line.
pub trait Syntax: Sync {
    const FORMAT: Format;
    /// The format's name in messages.
    const NAME: &str;
    /// What one thread notes about its block of lines, beside the rows.
    type Notes: Default + Send;

    /// Adds the line's row to `rows`, if it holds one.
    fn read_line(&self, line: Line, rows: &mut Rows, notes: &mut Self::Notes) -> Result<(), Fault>;

    /// Takes in a block's notes, in the order of the file. `before` rows come before the block.
    fn take_notes(
        &mut self,
        _notes: &mut Self::Notes,
        _heads: &mut [Head],
        _before: usize,
        _batch: &Batch,
    ) -> Result<()> {
        Ok(())
    }
}

/// What a line states before its features.
#[derive(Clone, Copy, Debug)]
pub struct Head {
    pub label: f64,
    pub weight: f64,
    pub offset: f64,
    pub query: f64,
}

impl Head {
    pub const UNSTATED: Self = Self { label: f64::NAN, weight: 1.0, offset: 0.0, query: f64::NAN };
    const PARTS: usize = 4;

    fn parts(self) -> [f64; Self::PARTS] {
        [self.label, self.weight, self.offset, self.query]
    }
}

/// The rows of one block.
#[derive(Default)]
pub struct Rows {
    pub heads: Vec<Head>,
    pub piece: Piece,
    /// Scratch space for the features that are being read.
    pub features: Features,
}

/// One thread's work on a block of lines.
#[derive(Default)]
struct Block<Notes> {
    rows: Rows,
    notes: Notes,
    /// The piece once it is whole, at its exact size.
    copy: Option<Result<Piece>>,
    lines: u64,
    /// The row and the line, both from 0, of each row that does not follow a row's line.
    jumps: Vec<(usize, u64)>,
    fault: Option<Fault>,
}

pub struct SparseReader<S: Syntax> {
    syntax: S,
    /// Kept between batches for their memory.
    blocks: Vec<Block<S::Notes>>,
    pieces: Vec<Piece>,
    /// Each part of the rows' heads. A list is empty until a row states that part.
    heads: [Vec<f64>; Head::PARTS],
    places: Places,
    rows: usize,
    entries: usize,
}

impl<S: Syntax> SparseReader<S> {
    pub fn new(syntax: S) -> Self {
        let (blocks, pieces, heads, places) = Default::default();
        Self { syntax, blocks, pieces, heads, places, rows: 0, entries: 0 }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The least memory that the rows so far take, with the copy that makes a matrix of them.
    pub fn bytes(&self) -> usize {
        self.entries.saturating_mul(12).saturating_add(32 * self.rows)
    }

    pub fn read(&mut self, batch: &Batch) -> Result<Extent> {
        let ranges: Vec<_> = batch.blocks(BLOCK_BYTES).collect();
        self.blocks.resize_with(self.blocks.len().max(ranges.len()), Block::default);
        let (blocks, syntax) = (&mut self.blocks[..ranges.len()], &self.syntax);
        parallel::for_each(blocks.iter_mut().zip(ranges), |(block, range)| {
            block.fault = block.read(batch.text, range, syntax).err();
            block.copy = Some(take_copy(&mut block.rows.piece));
        });
        let mut lines = 0;
        for block in blocks {
            if let Some(fault) = block.fault.take() {
                return Err(fault.error(batch, S::NAME));
            }
            self.syntax.take_notes(&mut block.notes, &mut block.rows.heads, self.rows, batch)?;
            add_heads(&mut self.heads, self.rows, &block.rows.heads)?;
            for &(row, line) in &block.jumps {
                self.places.note(self.rows + row, batch.line + lines + line);
            }
            let piece = block.copy.take().transpose()?.unwrap_or_default();
            self.rows += piece.row_ends.len();
            self.entries += piece.keys.len();
            self.pieces.push(piece);
            lines += block.lines;
        }
        Ok(Extent { bytes: batch.text.len(), lines })
    }

    /// The table, whose body `join` makes of the pieces.
    pub async fn into_table(
        self,
        options: &ReadOptions,
        join: impl AsyncFnOnce(&mut S, Vec<Piece>) -> Result<Body>,
    ) -> Result<(Table, S)> {
        let Self { mut syntax, pieces, heads, places, rows, .. } = self;
        let body = join(&mut syntax, pieces).await?;
        let [labels, weights, offsets, queries] =
            heads.map(|list| (!list.is_empty()).then_some(list));
        let options = ReadOptions { format: Some(S::FORMAT), ..options.clone() };
        let table = Table {
            carried: Carried { labels, weights, offsets },
            annotations: Annotations { queries, ..Annotations::default() },
            places,
            ..Table::new(rows, body, Origin::File(Box::new(options)))
        };
        Ok((table, syntax))
    }
}

impl<Notes> Block<Notes> {
    fn read(
        &mut self,
        text: &str,
        range: Range<usize>,
        syntax: &impl Syntax<Notes = Notes>,
    ) -> Result<(), Fault> {
        let (mut start, mut follows_row) = (range.start, false);
        self.lines = 0;
        self.rows.heads.clear();
        self.jumps.clear();
        while start < range.end {
            let (end, next) = next_line(text.as_bytes(), start);
            let line = Line { text: &text[..end], batch: text.as_bytes(), at: start };
            let row = self.rows.heads.len();
            syntax.read_line(line, &mut self.rows, &mut self.notes)?;
            let is_row = self.rows.heads.len() > row;
            if is_row && !follows_row {
                self.jumps.push((row, self.lines));
            }
            (start, self.lines, follows_row) = (next, self.lines + 1, is_row);
        }
        Ok(())
    }
}

/// Adds the heads of the rows that come after `before` others.
fn add_heads(lists: &mut [Vec<f64>; Head::PARTS], before: usize, heads: &[Head]) -> Result<()> {
    for (part, list) in lists.iter_mut().enumerate() {
        let unstated = Head::UNSTATED.parts()[part];
        let values = heads.iter().map(|head| head.parts()[part]);
        if !list.is_empty() || values.clone().any(|value| value.to_bits() != unstated.to_bits()) {
            memory::reserve(list, before + heads.len() - list.len())?;
            list.resize(before, unstated);
            list.extend(values);
        }
    }
    Ok(())
}

/// A copy of exactly the right size. The piece is left empty, with its capacity.
fn take_copy(piece: &mut Piece) -> Result<Piece> {
    fn take<T: Copy>(items: &mut Vec<T>) -> Result<Vec<T>> {
        let mut copy = memory::with_capacity(items.len())?;
        copy.append(items);
        Ok(copy)
    }
    Ok(Piece {
        row_ends: take(&mut piece.row_ends)?,
        runs: take(&mut piece.runs)?,
        keys: take(&mut piece.keys)?,
        values: take(&mut piece.values)?,
    })
}
