//! What the readers of Vowpal Wabbit and LibSVM text share: one row a line, read in blocks on all
//! threads. Each block leaves a piece of its own, so that no large vector ever has to grow.

mod libsvm;
mod line;
mod notes;
mod usual;
mod vw;

use std::ops::Range;

use line::{Fault, Line};

use super::lines::{Batch, Extent, next_line};
use crate::error::{Error, ErrorCode, Result};
use crate::num::{memory, parallel};
use crate::options::{Format, ReadOptions};
use crate::table::{Body, Carried, HashedRows, Names, Origin, Piece, Sorter, Table};

const BLOCK_BYTES: usize = 64 << 10;

/// One thread's work on a block of lines.
#[derive(Debug, Default)]
struct Block {
    piece: Piece,
    /// Each row's label, weight and offset.
    carried: Vec<[f64; 3]>,
    /// The piece once it is whole, at its exact size.
    copy: Option<Result<Piece>>,
    lines: u64,
    notes: notes::Notes,
    run: usual::Run,
    sorter: Sorter,
    fault: Option<Fault>,
}

/// The label, weight and offset of a row that gives none.
const UNSTATED: [f64; 3] = [f64::NAN, 1.0, 0.0];

#[derive(Debug)]
pub struct SparseReader {
    format: Format,
    /// Kept between batches for their memory.
    blocks: Vec<Block>,
    pieces: Vec<Piece>,
    /// The labels, weights and offsets. Each list is empty until a row states one.
    carried: [Vec<f64>; 3],
    rows: usize,
    entries: usize,
    findings: notes::Findings,
}

impl SparseReader {
    pub fn new(format: Format) -> Self {
        let (blocks, pieces, carried, findings) = Default::default();
        Self { format, blocks, pieces, carried, rows: 0, entries: 0, findings }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The least memory that the rows so far take, with the copy that makes a matrix of them.
    pub fn bytes(&self) -> usize {
        self.entries.saturating_mul(12).saturating_add(32 * self.rows)
    }

    pub fn read(&mut self, batch: &Batch) -> Result<Extent> {
        let ranges = batch.blocks(0, BLOCK_BYTES);
        self.blocks.resize_with(self.blocks.len().max(ranges.len()), Block::default);
        let blocks = &mut self.blocks[..ranges.len()];
        parallel::for_each(blocks.iter_mut().zip(ranges), |(block, range)| {
            block.fault = block.read(batch.text, range, self.format, &self.findings.names).err();
            block.copy = Some(take_copy(&mut block.piece));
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
            for (part, list) in self.carried.iter_mut().enumerate() {
                let values = block.carried.iter().map(|row| row[part]);
                let is_stated = |value: f64| value.to_bits() != UNSTATED[part].to_bits();
                if !list.is_empty() || values.clone().any(is_stated) {
                    memory::reserve(list, self.rows + block.carried.len() - list.len())?;
                    list.resize(self.rows, UNSTATED[part]);
                    list.extend(values);
                }
            }
            let piece = block.copy.take().transpose()?.unwrap_or_default();
            self.rows += piece.row_ends.len();
            self.entries += piece.keys.len();
            self.pieces.push(piece);
            lines += block.lines;
        }
        Ok(Extent { bytes: batch.text.len(), lines })
    }

    pub async fn finish(self, options: &ReadOptions) -> Result<Table> {
        let Self { format, pieces, carried, rows, entries, findings, .. } = self;
        let warnings = findings.warnings();
        let body = if format == Format::Vw {
            let notes::Findings { names, namespace_names, .. } = findings;
            Body::Hashed(HashedRows::new(pieces, names, namespace_names).await?)
        } else {
            Body::Sparse(libsvm::join(pieces, rows, entries).await?)
        };
        let [labels, weights, offsets] = carried.map(|list| (!list.is_empty()).then_some(list));
        let options = ReadOptions { format: Some(format), ..options.clone() };
        let table = Table::new(rows, body, Origin::File(Box::new(options)));
        Ok(Table { carried: Carried { labels, weights, offsets }, warnings, ..table })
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
        self.carried.clear();
        while start < range.end {
            let (end, next) = next_line(text.as_bytes(), start);
            let line = Line { text: &text[..end], batch: text.as_bytes(), at: start };
            if format == Format::Vw {
                vw::read_line(line, self, names)?;
            } else {
                libsvm::read_line(line, self)?;
            }
            (start, self.lines) = (next, self.lines + 1);
        }
        Ok(())
    }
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
