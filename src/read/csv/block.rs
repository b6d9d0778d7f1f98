//! Splits the cells of a block of lines into forms and digits.

use std::ops::Range;

use super::cell::Span;
use super::layout::Layout;
use super::rows::Rows;
use crate::error::Result;
use crate::read::cells::{RUN, Spelling, form};
use crate::read::draft::Draft;

/// In place of the form of a cell that its column's dictionary may have to take in first.
const UNFAMILIAR: u64 = u64::MAX;

#[derive(Debug, Default)]
pub struct Block {
    pub rows: Rows,
    /// The rows' cells column by column, read while their text is in this thread's cache.
    forms: Vec<u64>,
    digits: Vec<u64>,
    /// For each column, whether any of its forms is [`UNFAMILIAR`].
    has_unfamiliar: Vec<bool>,
}

impl Block {
    pub fn split(&mut self, text: &str, range: Range<usize>, layout: &Layout, drafts: &[Draft]) {
        let Self { rows, forms, digits, has_unfamiliar } = self;
        rows.split(text, range, layout);
        forms.resize(forms.len().max(rows.cells.len()), 0);
        digits.resize(forms.len(), 0);
        let split = |(position, draft): (usize, &Draft)| {
            let column = position * rows.count..(position + 1) * rows.count;
            let cells = rows.cells.get(position..).unwrap_or_default();
            split_column(
                text,
                cells,
                layout.width,
                draft,
                &mut forms[column.clone()],
                &mut digits[column],
            )
        };
        *has_unfamiliar = drafts.iter().enumerate().map(split).collect();
    }

    /// Adds the cells at a position to their column.
    pub fn give(&self, text: &str, position: usize, draft: &mut Draft) -> Result<()> {
        let width = self.has_unfamiliar.len();
        let rows = self.rows.count;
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
                    UNFAMILIAR => take_in(text, self.rows.cells[row * width + position], draft)?,
                    form => (form, digits[row]),
                };
            }
            draft.cells.extend(&run_forms[..count], &run_digits[..count])?;
        }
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
