//! Splits a block of lines into rows of one width.

use std::ops::Range;

use super::cell::{BadQuote, Span};
use super::layout::Layout;
use super::record::{self, Record};
use crate::error::{Warning, WarningCode};
use crate::limits::MAX_CELL_BYTES;

/// Lines are counted from the block's first, which is 0.
#[derive(Debug, Default)]
pub struct Rows {
    /// The bytes that were split: the rows that start within the range that was asked for.
    pub range: Range<usize>,
    pub lines: u32,
    pub count: usize,
    /// `Layout::width` cells for each row.
    pub cells: Vec<Span>,
    /// The row and the line of each row that is not on the line after the previous row's.
    pub jumps: Vec<(u32, u32)>,
    pub oddities: Oddities,
    /// Why the row at the end of `range` could not be split.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Quote(BadQuote),
    Ragged { cells: usize },
    LongCell { position: usize },
}

/// What was odd about some lines, though they could be read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Oddities {
    /// Rows that end with needless separators.
    padded: Tally,
    /// Rows that leave cells off their end.
    short: Tally,
    /// Lines that are not rows.
    skipped: Tally,
    /// Blank lines in a table of one column, where they could stand for missing values.
    blank: Tally,
    rows_before_blank: usize,
    /// The rows up to the last that is not empty.
    pub filled_rows: usize,
}

/// How many lines are of a kind, and the first of them.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    count: usize,
    first: u64,
}

impl Rows {
    #[inline(never)]
    pub fn split(&mut self, text: &str, range: Range<usize>, layout: &Layout) {
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        *self = Self { range: range.start..range.start, cells, ..Self::default() };
        let mut expected_line = u32::MAX;
        while self.range.end < range.end && self.fault.is_none() {
            match self.add_row(text, layout) {
                Ok((record, is_row)) => {
                    if is_row && self.lines != expected_line {
                        self.jumps.push((self.count as u32, self.lines));
                    }
                    if is_row {
                        (self.count, expected_line) = (self.count + 1, self.lines + 1);
                    }
                    (self.lines, self.range.end) = (self.lines + record.lines, record.next);
                }
                Err(fault) => self.fault = Some(fault),
            }
            self.cells.truncate(self.count * layout.width);
        }
    }

    /// Adds the cells of the next record, and tells whether it is a row.
    #[inline]
    fn add_row(&mut self, text: &str, layout: &Layout) -> Result<(Record, bool), Fault> {
        let (start, first) = (self.range.end, self.cells.len());
        let split = record::split(text, start, &layout.dialect, &mut self.cells);
        let (record, cells) = (split.map_err(Fault::Quote)?, self.cells.len() - first);
        if record.is_blank {
            return Ok((record, self.add_blank(first, layout)));
        }
        let is_ragged = !(layout.least_width..=layout.width).contains(&cells);
        if layout.skipped.holds(&text[start..record.next], is_ragged) {
            self.oddities.skipped.add_one(self.lines);
            return Ok((record, false));
        }
        if cells != layout.width || record.next - start > MAX_CELL_BYTES {
            self.fit(text, first, layout)?;
        }
        self.oddities.filled_rows = self.count + 1;
        Ok((record, true))
    }

    /// Separators alone are a row of missing values; a line without any is no row.
    fn add_blank(&mut self, first: usize, layout: &Layout) -> bool {
        let is_row = self.cells.len() - first > 1;
        if is_row {
            self.cells.resize(first + layout.width, Span::default());
        } else if layout.width == 1 {
            if self.oddities.blank.count == 0 {
                self.oddities.rows_before_blank = self.count;
            }
            self.oddities.blank.add_one(self.lines);
        }
        is_row
    }

    /// Brings the row whose cells start at `first` to the layout's width, if no cell is lost.
    #[inline(never)]
    fn fit(&mut self, text: &str, first: usize, layout: &Layout) -> Result<(), Fault> {
        let row = &self.cells[first..];
        let is_short = row.len() < layout.least_width;
        if (is_short && !layout.allows_short_rows)
            || !row.iter().skip(layout.width).all(|cell| cell.is_blank(text))
        {
            return Err(Fault::Ragged { cells: row.len() });
        }
        if let Some(position) =
            row.iter().take(layout.width).position(|cell| cell.bytes() > MAX_CELL_BYTES)
        {
            return Err(Fault::LongCell { position });
        }
        if is_short {
            self.oddities.short.add_one(self.lines);
        } else if row.len() > layout.width {
            self.oddities.padded.add_one(self.lines);
        }
        self.cells.resize(first + layout.width, Span::default());
        Ok(())
    }
}

impl Oddities {
    /// Adds those of a later block, which starts at this row and line.
    pub fn add(&mut self, later: &Self, row: usize, line: u64) {
        if self.blank.count == 0 {
            self.rows_before_blank = row + later.rows_before_blank;
        }
        if later.filled_rows > 0 {
            self.filled_rows = row + later.filled_rows;
        }
        self.padded.add(later.padded, line);
        self.short.add(later.short, line);
        self.skipped.add(later.skipped, line);
        self.blank.add(later.blank, line);
    }

    pub fn warnings(&self) -> Vec<Warning> {
        use WarningCode::{Ambiguous, SkippedRows};
        let rows = self.filled_rows;
        let blank = if self.rows_before_blank < rows { self.blank } else { Tally::default() };
        let padded = if self.padded.count < rows { self.padded } else { Tally::default() };
        let kinds = [
            (
                self.short,
                Ambiguous,
                "Some rows have too few cells, and those at their end count as missing",
                " If another cell was left out, or one holds a line break without quotes, correct the row.",
            ),
            (
                padded,
                Ambiguous,
                "Some rows end with more separators than there are columns",
                " If a cell there holds the separator, put it in quotes.",
            ),
            (
                self.skipped,
                SkippedRows,
                "Comments, drawn lines or repeats of the header were passed over among the rows",
                "",
            ),
            (
                blank,
                SkippedRows,
                "Blank lines were passed over",
                " To keep one as a missing value, write \"\" on it.",
            ),
        ];
        let found = kinds.into_iter().filter(|(tally, ..)| tally.count > 0);
        let warning = |(Tally { count, first }, code, what, remedy)| {
            Warning::new(code, format!("{what}: {count} in all, first on line {first}.{remedy}"))
        };
        found.map(warning).collect()
    }
}

impl Tally {
    /// Adds later ones, whose lines are counted from `line`.
    fn add(&mut self, later: Self, line: u64) {
        if self.count == 0 {
            self.first = line + later.first;
        }
        self.count += later.count;
    }

    fn add_one(&mut self, line: u32) {
        self.add(Self { count: 1, first: 0 }, line.into());
    }
}
