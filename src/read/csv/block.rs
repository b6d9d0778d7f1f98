//! Splits a block of lines into rows of one width, and their cells into forms and digits.

use std::ops::Range;

use super::layout::Layout;
use super::record::{self, BadQuote, Record, Span};
use crate::error::Result;
use crate::read::cells::{RUN, Spelling, form};
use crate::read::draft::Draft;

/// In place of the form of a cell that its column's dictionary may have to take in first.
const UNFAMILIAR: u64 = u64::MAX;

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
    forms: Vec<u64>,
    digits: Vec<u64>,
    /// For each column, whether any of its forms is [`UNFAMILIAR`].
    has_unfamiliar: Vec<bool>,
    /// The row and the line of each row that is not on the line after the previous row's.
    pub jumps: Vec<(u32, u32)>,
    /// The rows that end with needless separators.
    pub padded: Noted,
    /// The empty rows that could stand for a row of missing values.
    pub empty: Noted,
    /// How many rows come before the first empty one.
    pub rows_before_empty: usize,
    /// The lines that are not rows.
    pub skipped: Vec<u32>,
    /// Why the row at the end of `range` could not be split.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Quote(BadQuote),
    Ragged { cells: usize },
}

impl Block {
    pub fn split(&mut self, text: &str, range: Range<usize>, layout: &Layout, drafts: &[Draft]) {
        let Self { mut cells, mut forms, mut digits, .. } = std::mem::take(self);
        cells.clear();
        *self = Self { range: range.start..range.start, cells, ..Self::default() };
        self.split_rows(text, range.end, layout);
        forms.resize(forms.len().max(self.cells.len()), 0);
        digits.resize(forms.len(), 0);
        let (width, rows) = (layout.width, self.cells.len() / layout.width);
        let split = |(position, draft): (usize, &Draft)| {
            let column = position * rows..(position + 1) * rows;
            let cells = self.cells.get(position..).unwrap_or_default();
            split_column(text, cells, width, draft, &mut forms[column.clone()], &mut digits[column])
        };
        self.has_unfamiliar = drafts.iter().enumerate().map(split).collect();
        (self.forms, self.digits) = (forms, digits);
    }

    /// Adds the cells at a position to their column.
    pub fn give(&self, text: &str, position: usize, draft: &mut Draft) -> Result<()> {
        let width = self.has_unfamiliar.len();
        let rows = self.cells.len() / width;
        let [forms, digits] =
            [&self.forms, &self.digits].map(|all| &all[position * rows..][..rows]);
        if !self.has_unfamiliar[position] {
            return draft.cells.extend(forms, digits);
        }
        let (mut run_forms, mut run_digits) = ([0; RUN], [0; RUN]);
        for start in (0..rows).step_by(RUN) {
            let count = RUN.min(rows - start);
            for (slot, row) in (start..start + count).enumerate() {
                (run_forms[slot], run_digits[slot]) = match forms[row] {
                    UNFAMILIAR => take_in(text, self.cells[row * width + position], draft)?,
                    form => (form, digits[row]),
                };
            }
            draft.cells.extend(&run_forms[..count], &run_digits[..count])?;
        }
        Ok(())
    }

    fn split_rows(&mut self, text: &str, end: usize, layout: &Layout) {
        let (mut rows, mut expected_line) = (0, u32::MAX);
        while self.range.end < end {
            let first = self.cells.len();
            let (record, is_skipped) = match self.split_row(text, layout) {
                Ok(row) => row,
                Err(fault) => {
                    self.cells.truncate(first);
                    return self.fault = Some(fault);
                }
            };
            if is_skipped {
                self.skipped.push(self.lines);
                self.cells.truncate(first);
            } else if record.is_blank {
                if self.cells.len() - first == layout.width {
                    if self.empty.count == 0 {
                        self.rows_before_empty = rows;
                    }
                    self.empty.add_one(self.lines);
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
        let is_skipped =
            layout.skipped.holds(&text[start..record.next], cells < layout.least_width);
        if !is_skipped && !record.is_blank && cells != layout.width {
            self.fit(text, first, layout)?;
        }
        Ok((record, is_skipped))
    }

    /// Brings the row whose cells start at `first` to the layout's width, if only blanks differ.
    #[inline(never)]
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

/// Splits every `width`th cell if it is a short number, and tells whether all are.
fn split_numbers(
    text: &str,
    cells: &[Span],
    width: usize,
    forms: &mut [u64],
    digits: &mut [u64],
) -> bool {
    let mut all = true;
    for row in 0..forms.len().min(digits.len()) {
        let window = cells[row * width].window(text);
        match window.and_then(|(window, length)| form::split_short(window, length)) {
            Some(short) => (forms[row], digits[row]) = short,
            None => (forms[row], all) = (UNFAMILIAR, false),
        }
    }
    all
}

/// Splits every `width`th cell, and tells whether any is left [`UNFAMILIAR`].
fn split_column(
    text: &str,
    cells: &[Span],
    width: usize,
    draft: &Draft,
    forms: &mut [u64],
    digits: &mut [u64],
) -> bool {
    let known_word = |row: usize| known_form(text, *cells.get(row * width)?, draft);
    // The `missing` option may list numbers, which only their text shows.
    if draft.spec.missing.is_some() || known_word(0).and(known_word(1)).is_some() {
        forms.fill(UNFAMILIAR);
    } else if split_numbers(text, cells, width, forms, digits) {
        return false;
    }
    let mut has_unfamiliar = false;
    for row in 0..forms.len().min(digits.len()) {
        if forms[row] == UNFAMILIAR {
            (forms[row], digits[row]) = match known_word(row) {
                Some(form) => (form, 0),
                None => {
                    draft.split_familiar(&cells[row * width].text(text)).unwrap_or((UNFAMILIAR, 0))
                }
            };
            has_unfamiliar |= forms[row] == UNFAMILIAR;
        }
    }
    has_unfamiliar
}

/// The form and digits of a cell that may be new to its column.
fn take_in(text: &str, cell: Span, draft: &mut Draft) -> Result<(u64, u64)> {
    let (form, digits) = draft.split(&cell.text(text))?;
    if let (0, Some(spelling)) = (digits, spelling_of(text, cell)) {
        draft.spellings.note(spelling, form);
    }
    Ok((form, digits))
}

fn known_form(text: &str, cell: Span, draft: &Draft) -> Option<u64> {
    draft.spellings.form(&spelling_of(text, cell)?)
}

#[inline(always)]
fn spelling_of(text: &str, cell: Span) -> Option<Spelling> {
    let (window, length) = cell.window(text)?;
    Spelling::of(window, length)
}
