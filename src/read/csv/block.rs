//! Splits a block of lines into rows of one width. Blocks are split on all threads.

use std::ops::Range;

use super::layout::Layout;
use super::record::{self, BadQuote, Record, Span};
use crate::read::cells::form::ShortCell;

/// Some lines of a kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Noted {
    pub count: usize,
    pub first: u64,
}

impl Noted {
    /// Adds later ones, whose lines are counted from `line`.
    pub fn add(&mut self, later: Self, line: u64) {
        if self.count == 0 {
            self.first = line + later.first;
        }
        self.count += later.count;
    }

    fn add_one(&mut self, line: u32) {
        self.add(Self { count: 1, first: 0 }, line.into());
    }
}

/// Lines are counted from the block's first, which is 0.
#[derive(Debug, Default)]
pub struct Block {
    /// The bytes that were split: the rows that start within the range that was asked for.
    pub range: Range<usize>,
    pub lines: u32,
    /// `Layout::width` cells for each row.
    pub cells: Vec<Span>,
    /// The same cells column by column, read while their text is in this thread's cache.
    pub shorts: Vec<ShortCell>,
    /// The row and the line of each row that is not on the line after the previous row's.
    pub jumps: Vec<(u32, u32)>,
    /// The rows that end with needless separators.
    pub padded: Noted,
    /// The empty rows that could stand for a row of missing values.
    pub hollow: Noted,
    /// How many rows come before the first hollow one.
    pub rows_before_hollow: usize,
    /// The lines that are not rows.
    pub asides: Vec<u32>,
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
        let Self { mut cells, mut shorts, mut jumps, .. } = std::mem::take(self);
        cells.clear();
        shorts.clear();
        jumps.clear();
        *self = Self { range: range.start..range.start, cells, shorts, jumps, ..Self::default() };
        self.split_rows(text, range.end, layout);
        let rows = self.cells.chunks_exact(layout.width);
        for position in 0..layout.width {
            self.shorts.extend(rows.clone().map(|row| {
                let window = row[position].window(text);
                let short = window.and_then(|(bytes, length)| ShortCell::of(bytes, length));
                short.unwrap_or(ShortCell::OTHER)
            }));
        }
    }

    fn split_rows(&mut self, text: &str, end: usize, layout: &Layout) {
        let (mut rows, mut expected_line) = (0, u32::MAX);
        while self.range.end < end {
            let first = self.cells.len();
            let (record, is_aside) = match self.split_row(text, layout) {
                Ok(row) => row,
                Err(fault) => {
                    self.cells.truncate(first);
                    return self.fault = Some(fault);
                }
            };
            if is_aside {
                self.asides.push(self.lines);
                self.cells.truncate(first);
            } else if record.is_blank {
                if self.cells.len() - first == layout.width {
                    if self.hollow.count == 0 {
                        self.rows_before_hollow = rows;
                    }
                    self.hollow.add_one(self.lines);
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

    /// Adds the cells of the next row, and tells whether it is one to pass over.
    #[inline]
    fn split_row(&mut self, text: &str, layout: &Layout) -> Result<(Record, bool), Fault> {
        let (start, first) = (self.range.end, self.cells.len());
        let split = record::split(text, start, layout.delimiter, &mut self.cells);
        let (record, cells) = (split.map_err(Fault::Quote)?, self.cells.len() - first);
        let is_aside = layout.asides.holds(&text[start..record.next], cells < layout.least_width);
        if !is_aside && !record.is_blank && cells != layout.width {
            self.fit(text, first, layout)?;
        }
        Ok((record, is_aside))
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
            self.padded.add_one(self.lines);
        }
        self.cells.resize(first + layout.width, Span::default());
        Ok(())
    }
}
