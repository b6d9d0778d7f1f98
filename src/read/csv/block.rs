//! Splits a block of lines into rows of one width. Blocks are split on all threads.

use std::ops::Range;

use super::layout::Layout;
use super::record::{self, BadQuote, Span};

/// Lines are counted from the block's first, which is 0.
#[derive(Debug, Default)]
pub struct Block {
    /// The bytes that were split: the rows that start within the range that was asked for.
    pub range: Range<usize>,
    pub lines: u32,
    /// `Layout::width` cells for each row.
    pub cells: Vec<Span>,
    /// The row and the line of each row that is not on the line after the previous row's.
    pub jumps: Vec<(u32, u32)>,
    /// The rows that end with needless separators: how many, and the first one's line.
    pub padded: (usize, u32),
    /// The empty rows that could stand for a row of missing values: how many, the first one's
    /// line, and how many rows came before it.
    pub hollow: (usize, u32, usize),
    /// Why the row at the end of `range` could not be split.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Quote(BadQuote),
    Ragged { cells: usize },
}

impl Block {
    pub fn split(&mut self, text: &str, range: Range<usize>, layout: &Layout) {
        let (mut cells, mut jumps) =
            (std::mem::take(&mut self.cells), std::mem::take(&mut self.jumps));
        cells.clear();
        jumps.clear();
        *self = Self { range: range.start..range.start, cells, jumps, ..Self::default() };
        let (mut rows, mut expected_line) = (0, u32::MAX);
        while self.range.end < range.end {
            let first = self.cells.len();
            let split = record::split(text, self.range.end, layout.delimiter, &mut self.cells);
            let record = match split.map_err(Fault::Quote).and_then(|record| {
                if !record.is_blank && self.cells.len() - first != layout.width {
                    self.fit(text, first, layout)?;
                }
                Ok(record)
            }) {
                Ok(record) => record,
                Err(fault) => {
                    self.cells.truncate(first);
                    return self.fault = Some(fault);
                }
            };
            if record.is_blank {
                if self.cells.len() - first == layout.width {
                    if self.hollow.0 == 0 {
                        self.hollow = (0, self.lines, rows);
                    }
                    self.hollow.0 += 1;
                }
                self.cells.truncate(first);
            } else {
                if self.lines != expected_line {
                    self.jumps.push((rows as u32, self.lines));
                }
                (rows, expected_line) = (rows + 1, self.lines + 1);
            }
            self.lines += record.lines;
            self.range.end = record.next;
        }
    }

    /// Brings the row whose cells start at `first` to the layout's width, if only blanks differ.
    fn fit(&mut self, text: &str, first: usize, layout: &Layout) -> Result<(), Fault> {
        let row = &self.cells[first..];
        if row.len() < layout.least_width
            || !row.iter().skip(layout.width).all(|c| c.is_blank(text))
        {
            return Err(Fault::Ragged { cells: row.len() });
        }
        if row.len() > layout.width {
            self.padded =
                (self.padded.0 + 1, if self.padded.0 == 0 { self.lines } else { self.padded.1 });
        }
        self.cells.resize(first + layout.width, Span::default());
        Ok(())
    }
}
