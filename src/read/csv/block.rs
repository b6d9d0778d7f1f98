//! Splits the cells of a block of lines into forms and digits.

use std::ops::Range;

use super::cell::Span;
use super::layout::Layout;
use super::rows::Rows;
use crate::error::Result;
use crate::read::cells::{RUN, Spelling, form};
use crate::read::draft::{Draft, Glance};
use crate::read::values::word;

/// In place of the form of a cell that its column's dictionary may have to take in first.
const UNFAMILIAR: u64 = u64::MAX;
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

/// Splits every `width`th cell that is of one sort, and tells whether all are.
#[inline(never)]
fn split_all(
    (cells, width): (&[Span], usize),
    forms: &mut [u64],
    digits: &mut [u64],
    split: impl Fn(Span) -> Option<(u64, u64)>,
) -> bool {
    let mut all = true;
    for row in 0..forms.len().min(digits.len()) {
        match split(cells[row * width]) {
            Some(both) => (forms[row], digits[row]) = both,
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
    let first = || cells.iter().step_by(width).take(2);
    let is_known_word = |&cell: &Span| known_form(text, cell, draft).is_some();
    let known_pattern = |cell: Span| {
        let (pattern, digits) = spelling_of(text, cell)?.pattern();
        Some((draft.patterns.form(&pattern).filter(|_| digits > 0)?, digits))
    };
    let short_number =
        |cell: Span| cell.window(text).and_then(|(bytes, length)| form::split_short(bytes, length));
    let long_number =
        |cell: Span| cell.window(text).and_then(|(bytes, length)| form::split_long(bytes, length));
    // The `missing` option may list numbers and dates, which only their text shows.
    let is_done = if draft.spec.missing.is_some() || first().all(is_known_word) {
        forms.fill(UNFAMILIAR);
        false
    } else if first().any(|cell| cell.bytes() > 8 && long_number(*cell).is_some()) {
        split_all((cells, width), forms, digits, long_number)
    } else if first().any(|&cell| known_pattern(cell).is_some()) {
        split_all((cells, width), forms, digits, known_pattern)
    } else {
        split_all((cells, width), forms, digits, short_number)
    };
    !is_done && split_rest(text, (cells, width), draft, forms, digits)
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
        Some(spelling) if form >= form::LISTED => {
            let (pattern, listed) = (spelling.pattern().0, (form - form::LISTED) as usize);
            if pattern.is(draft.cells.dictionary.strings().get(listed)) {
                draft.patterns.note(pattern, form);
            }
        }
        _ => {}
    }
    Ok((form, digits))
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
