//! What the readers of Vowpal Wabbit and LibSVM text share: one row a line, read in blocks on all
//! threads, and joined once at the end so that no large vector ever has to grow.

mod libsvm;
mod notes;
mod vw;

use std::ops::Range;

use super::lines::{Batch, Extent, next_line};
use crate::error::{Error, ErrorCode, Result};
use crate::num::{SparseMatrix, memory, parallel};
use crate::options::{Format, ReadOptions};
use crate::table::{Body, Carried, HashedRows, Names, Origin, Table};
use crate::task::pause;

const BLOCK_BYTES: usize = 64 << 10;

/// Some rows. Positions count from the piece's own start.
#[derive(Debug, Default)]
struct Piece {
    labels: Vec<f64>,
    weights: Vec<f64>,
    offsets: Vec<f64>,
    /// Where each row's runs end, or in LibSVM its features.
    row_ends: Vec<u32>,
    runs: Vec<(u8, u32)>,
    keys: Vec<u32>,
    values: Vec<f32>,
}

/// One thread's work on a block of lines.
#[derive(Debug, Default)]
struct Block {
    piece: Piece,
    /// The piece once it is whole, at its exact size.
    copy: Option<Result<Piece>>,
    lines: u64,
    notes: notes::Notes,
    fault: Option<Fault>,
}

/// What is wrong at a byte of the batch.
#[derive(Debug)]
struct Fault(usize, String);

#[derive(Debug)]
pub struct SparseReader {
    format: Format,
    /// Kept between batches for their memory.
    blocks: Vec<Block>,
    pieces: Vec<Piece>,
    rows: usize,
    findings: notes::Findings,
}

impl SparseReader {
    pub fn new(format: Format) -> Self {
        let (blocks, pieces, findings) = Default::default();
        Self { format, blocks, pieces, rows: 0, findings }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The least memory that the rows so far take. Joining holds their keys twice.
    pub fn bytes(&self) -> usize {
        let of_piece = |piece: &Piece| 12 * piece.keys.len() + 28 * piece.labels.len();
        self.pieces.iter().map(of_piece).sum()
    }

    pub fn read(&mut self, batch: &Batch) -> Result<Extent> {
        let ranges = batch.blocks(0, BLOCK_BYTES);
        self.blocks.resize_with(self.blocks.len().max(ranges.len()), Block::default);
        let blocks = &mut self.blocks[..ranges.len()];
        parallel::for_each(blocks.iter_mut().zip(ranges), |(block, range)| {
            block.fault = block.read(batch.text, range, self.format, &self.findings.names).err();
            block.copy = Some(block.piece.take_copy());
        });
        let mut lines = 0;
        for block in blocks {
            if let Some(Fault(offset, fault)) = &block.fault {
                let (line, position) = batch.place(*offset);
                let format = if self.format == Format::Vw { "Vowpal Wabbit" } else { "LibSVM" };
                let message =
                    format!("Line {line}, column {position} of this {format} text: {fault}");
                return Err(Error::new(ErrorCode::BadLine, message)
                    .at_line(line)
                    .at_position(position));
            }
            self.findings.take(&mut block.notes, batch)?;
            let piece = block.copy.take().transpose()?.unwrap_or_default();
            self.rows += piece.labels.len();
            self.pieces.push(piece);
            lines += block.lines;
        }
        Ok(Extent { bytes: batch.text.len(), lines })
    }

    pub async fn finish(mut self, options: &ReadOptions) -> Result<Table> {
        self.blocks = Vec::new();
        let (mut keys_before, mut runs_before, mut widest) = (0usize, 0usize, 0);
        for piece in &mut self.pieces {
            if keys_before + piece.keys.len() > u32::MAX as usize {
                return Err(memory::exhausted());
            }
            let shift = if self.format == Format::Vw { runs_before } else { keys_before };
            piece.row_ends.iter_mut().for_each(|end| *end += shift as u32);
            piece.runs.iter_mut().for_each(|(_, end)| *end += keys_before as u32);
            if self.format == Format::Libsvm {
                widest = piece.keys.iter().copied().fold(widest, u32::max);
            }
            (keys_before, runs_before) =
                (keys_before + piece.keys.len(), runs_before + piece.runs.len());
            pause().await;
        }
        let pieces = &mut self.pieces;
        let unless_all = |usual: f64, values: Vec<f64>| {
            values.iter().any(|value| value.to_bits() != usual.to_bits()).then_some(values)
        };
        let carried = Carried {
            labels: unless_all(f64::NAN, join(pieces, |piece| &mut piece.labels).await?),
            weights: unless_all(1.0, join(pieces, |piece| &mut piece.weights).await?),
            offsets: unless_all(0.0, join(pieces, |piece| &mut piece.offsets).await?),
        };
        let mut row_ends = join(pieces, |piece| &mut piece.row_ends).await?;
        let keys = join(pieces, |piece| &mut piece.keys).await?;
        let values = join(pieces, |piece| &mut piece.values).await?;
        let warnings = self.findings.warnings();
        let body = if self.format == Format::Vw {
            let runs = join(pieces, |piece| &mut piece.runs).await?;
            let notes::Findings { names, namespace_names, .. } = self.findings;
            Body::Hashed(HashedRows {
                row_ends,
                runs,
                hashes: keys,
                values,
                names,
                namespace_names,
            })
        } else {
            row_ends.insert(0, 0);
            let columns = widest as usize + 1;
            Body::Sparse(SparseMatrix { columns, starts: row_ends, indices: keys, values })
        };
        let options = ReadOptions { format: Some(self.format), ..options.clone() };
        let table = Table::new(self.rows, body, Origin::File(Box::new(options)));
        Ok(Table { carried, warnings, ..table })
    }
}

impl Block {
    fn read(
        &mut self,
        text: &str,
        range: Range<usize>,
        format: Format,
        names: &Names,
    ) -> Result<(), Fault> {
        let mut start = range.start;
        self.lines = 0;
        while start < range.end {
            let (end, next) = next_line(text.as_bytes(), start);
            let line = Line { text: &text[..end], at: start };
            if format == Format::Vw {
                vw::read_line(line, &mut self.piece, &mut self.notes, names)?;
            } else {
                libsvm::read_line(line, &mut self.piece)?;
            }
            (start, self.lines) = (next, self.lines + 1);
        }
        Ok(())
    }
}

impl Piece {
    /// A copy of exactly the right size. This piece is left empty, with its capacity.
    fn take_copy(&mut self) -> Result<Self> {
        fn take<T: Copy>(items: &mut Vec<T>) -> Result<Vec<T>> {
            let mut copy = memory::with_capacity(items.len())?;
            copy.append(items);
            Ok(copy)
        }
        Ok(Self {
            labels: take(&mut self.labels)?,
            weights: take(&mut self.weights)?,
            offsets: take(&mut self.offsets)?,
            row_ends: take(&mut self.row_ends)?,
            runs: take(&mut self.runs)?,
            keys: take(&mut self.keys)?,
            values: take(&mut self.values)?,
        })
    }
}

/// One part of all pieces, end to end. The pieces give it up.
async fn join<T>(pieces: &mut [Piece], part: fn(&mut Piece) -> &mut Vec<T>) -> Result<Vec<T>> {
    let length: usize = pieces.iter_mut().map(|piece| part(piece).len()).sum();
    let mut joined = memory::with_capacity(length + 1)?;
    for some in pieces.chunks_mut(64) {
        some.iter_mut().for_each(|piece| joined.append(&mut std::mem::take(part(piece))));
        pause().await;
    }
    Ok(joined)
}

/// A position within a line. `text` is the batch up to the line's end, so positions are the batch's.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Line<'a> {
    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Passes over spaces and tabs, and returns the next byte.
    #[inline]
    fn skip_spaces(&mut self) -> Option<u8> {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        self.peek()
    }

    /// The text up to the next space or tab.
    fn word(self) -> &'a str {
        self.text[self.at..].split([' ', '\t']).next().unwrap_or_default()
    }

    /// The number that starts here, if it is finite in single precision and `ends` the word.
    #[inline(always)]
    fn value(&mut self, ends: u8) -> Option<f32> {
        let (value, end) = super::values::float::scan(self.text.as_bytes(), self.at)?;
        let next = self.text.as_bytes().get(end).copied().unwrap_or(b' ');
        let value = Some(value as f32).filter(|value| value.is_finite())?;
        (next == b' ' || next == b'\t' || next == ends).then(|| {
            self.at = end;
            value
        })
    }

    /// The fault that the word here `is_wrong` in the way described.
    #[cold]
    fn fault(self, is_wrong: &str) -> Fault {
        Fault(self.at, format!("{} {is_wrong}", super::values::word::quote(self.word())))
    }
}

const NOT_A_VALUE: &str = "is not a finite number that single precision can hold.";

/// Puts a row's entries in the order of their indices. Equal ones keep their order.
pub fn sort_entries(indices: &mut [u32], values: &mut [f32]) {
    let order = indices.iter().zip(0..).map(|(&index, at)| u64::from(index) << 32 | at);
    let mut order: Vec<u64> = order.collect();
    order.sort_unstable();
    let unsorted = values.to_vec();
    for ((index, value), entry) in indices.iter_mut().zip(values).zip(order) {
        (*index, *value) = ((entry >> 32) as u32, unsorted[entry as u32 as usize]);
    }
}
