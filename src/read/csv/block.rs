//! Splits the cells of a block of lines into forms and digits.

use std::ops::Range;

use super::cell::Span;
use super::layout::Layout;
use super::rows::Rows;
use crate::error::Result;
use crate::read::cells::{Digits, RUN, Spelling, decimals, form};
use crate::read::draft::{Draft, Glance};
use crate::read::values::word;

/// In place of the form of a cell that its column's dictionary may have to take in first.
const UNFAMILIAR: u64 = decimals::OTHER;
/// The same for a [`Glance::Word`], whose hash is in place of its digits.
const WORD: u64 = UNFAMILIAR - 1;

#[derive(Debug, Default)]
pub struct Block {
    pub rows: Rows,
    /// The rows' cells column by column, read while their text is in this thread's cache.
    forms: Vec<u64>,
    digits: Vec<u64>,
    /// For each column, whether any of its forms is [`UNFAMILIAR`] or [`WORD`].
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
    #[inline(never)]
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
                let cell = || self.rows.cells[row * width + position];
                (run_forms[slot], run_digits[slot]) = match forms[row] {
                    UNFAMILIAR => take_in(text, cell(), draft)?,
                    WORD => {
                        let (cell, dictionary) = (cell().text(text), &mut draft.cells.dictionary);
                        let number = dictionary.intern_hashed(word::trim(&cell), digits[row])?;
                        (form::LISTED + number as u64, 0)
                    }
                    form => (form, digits[row]),
                };
            }
            draft.cells.extend(&run_forms[..count], &run_digits[..count])?;
        }
        Ok(())
    }
}

/// Splits every `width`th cell that is empty or of one sort, and tells whether all are.
#[inline(never)]
fn split_all(
    (cells, width): (&[Span], usize),
    forms: &mut [u64],
    digits: &mut [u64],
    split: impl Fn(Span) -> Option<(u64, u64)>,
) -> bool {
    let mut all = true;
    for row in 0..forms.len().min(digits.len()) {
        let cell = cells[row * width];
        match split(cell) {
            Some(both) => (forms[row], digits[row]) = both,
            None if cell.bytes() == 0 => (forms[row], digits[row]) = (form::EMPTY, 0),
            None => (forms[row], all) = (UNFAMILIAR, false),
        }
    }
    all
}

/// Splits every `width`th cell, and tells whether any is left for its column to take in.
fn split_column(
    text: &str,
    cells: &[Span],
    width: usize,
    draft: &Draft,
    forms: &mut [u64],
    digits: &mut [u64],
) -> bool {
    // The first two cells that are not empty say which sort to expect.
    let mut filled = (0..forms.len()).map(|row| cells[row * width]).filter(|cell| cell.bytes() > 0);
    let first = [(); 2].map(|()| filled.next().unwrap_or_default());
    let (column, kernel) = ((cells, width), Digits::new());
    let aligned = |cell: Span| {
        let align = |(window, length)| decimals::align_short(window, length);
        Some(cell.window(text).map_or((0, decimals::OTHER), align))
    };
    // The `missing` option may list numbers and dates, which only their text shows.
    let is_done = if draft.spec.missing.is_some() {
        forms.fill(UNFAMILIAR);
        false
    } else if first
        .iter()
        .any(|&cell| cell.bytes() > 8 && long_number(text, cell, &kernel).is_some())
    {
        split_all(column, forms, digits, move |cell| long_number(text, cell, &kernel))
    } else if first.iter().any(|&cell| known_pattern(text, cell, draft, &kernel).is_some()) {
        split_all(column, forms, digits, move |cell| known_pattern(text, cell, draft, &kernel))
    } else if first.iter().all(|&cell| known_form(text, cell, draft).is_some()) {
        split_all(column, forms, digits, |cell| Some((known_form(text, cell, draft)?, 0)))
    } else {
        split_all(column, forms, digits, aligned);
        decimals::split_short(forms, digits)
    };
    !is_done && split_rest(text, column, draft, forms, digits)
}

/// Splits the cells that are still [`UNFAMILIAR`], and tells whether any is left.
#[inline(never)]
fn split_rest(
    text: &str,
    (cells, width): (&[Span], usize),
    draft: &Draft,
    forms: &mut [u64],
    digits: &mut [u64],
) -> bool {
    let (mut has_unfamiliar, words_repeat) = (false, !draft.cells.dictionary.expects_new());
    for row in 0..forms.len().min(digits.len()) {
        if forms[row] == UNFAMILIAR {
            let cell = cells[row * width];
            (forms[row], digits[row]) =
                match words_repeat.then(|| known_form(text, cell, draft)).flatten() {
                    Some(form) => (form, 0),
                    None => match draft.glance(&cell.text(text)) {
                        Glance::Familiar(form, digits) => (form, digits),
                        Glance::Word(hash) => (WORD, hash),
                        Glance::Unfamiliar => (UNFAMILIAR, 0),
                    },
                };
            has_unfamiliar |= forms[row] >= WORD;
        }
    }
    has_unfamiliar
}

/// The form and digits of a cell that may be new to its column.
#[inline(never)]
fn take_in(text: &str, cell: Span, draft: &mut Draft) -> Result<(u64, u64)> {
    let (form, digits) = draft.split(&cell.text(text))?;
    match spelling_of(text, cell) {
        Some(spelling) if digits == 0 => draft.spellings.note(spelling, form),
        Some(_) if form >= form::LISTED => {
            let pattern = draft.cells.dictionary.strings().get((form - form::LISTED) as usize);
            draft.templates.note(pattern, form);
        }
        _ => {}
    }
    Ok((form, digits))
}

#[inline(always)]
fn long_number(text: &str, cell: Span, kernel: &Digits) -> Option<(u64, u64)> {
    let (window, length) = cell.window(text)?;
    decimals::split_long(window, length, kernel)
}

#[inline(always)]
fn known_pattern(text: &str, cell: Span, draft: &Draft, kernel: &Digits) -> Option<(u64, u64)> {
    let (window, length) = cell.window(text)?;
    draft.templates.split(window, length, kernel)
}

#[inline(always)]
fn known_form(text: &str, cell: Span, draft: &Draft) -> Option<u64> {
    draft.spellings.form(&spelling_of(text, cell)?)
}

#[inline(always)]
fn spelling_of(text: &str, cell: Span) -> Option<Spelling> {
    let (window, length) = cell.window(text)?;
    Spelling::of(window, length)
}
