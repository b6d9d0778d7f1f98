//! Converts all the cells of a file's column, each distinct one once where that is cheap.

use super::cell::{self, Verbatim};
use super::remarks::Remarks;
use super::{by_cell, by_form};
use crate::error::{Result, Warning};
use crate::options::ColumnType;
use crate::read::cells::{Cells, Dictionary, Pace, SpelledOut, form};
use crate::table::{Cell, Column, ColumnSpec, Losses, Packed, Places, Strings, Values, Words};
use crate::task::pause;

const LEVELS_A_PAUSE: usize = 1 << 16;

/// A number or date column. A number column's cells must have been tallied.
pub async fn of_numbers(
    spec: ColumnSpec,
    cells: &Cells,
    places: &Places,
    warnings: &mut Vec<Warning>,
) -> Result<Column> {
    let mut remarks = Remarks::default();
    let mut column = if spec.kind == ColumnType::Number && !spec.durations {
        by_form::convert(spec, cells, &mut remarks).await?
    } else {
        by_cell::convert(spec, cells, &mut remarks).await?
    };
    remarks.report(&mut column, places, warnings);
    Ok(column)
}

/// A category or text column.
pub async fn of_words(spec: ColumnSpec, cells: SpelledOut) -> Result<Column> {
    let SpelledOut { strings, pages, counts: mut by_form, .. } = cells;
    let rows = pages.iter().map(Packed::len).sum();
    let missing = std::mem::take(&mut by_form[form::EMPTY as usize]) as usize;
    let levels = Levels::Distinct(Strings::default());
    let mut coder = Coder { strings, next: 0, levels, losses: Losses::default(), missing };
    for counts in by_form[form::LISTED as usize..].chunks_mut(LEVELS_A_PAUSE) {
        coder.replace(&spec, counts)?;
        pause().await;
    }

    let Coder { levels, losses, missing, .. } = coder;
    let levels = levels.into_strings();
    let mut codes = Packed::with_capacity(levels.len() as u64, rows)?;
    let mut pace = Pace::default();
    for page in pages {
        codes.extend_mapped(&page, &by_form)?;
        pace.spend(page.len()).await;
    }
    Ok(Column { spec, values: Values::Words(Words::new(levels, codes)), missing, losses })
}

/// Makes a column's distinct strings into its levels.
struct Coder {
    strings: Strings,
    next: usize,
    levels: Levels,
    losses: Losses,
    missing: usize,
}

impl Coder {
    /// Puts the codes of the next strings in place of their counts.
    #[inline(never)]
    fn replace(&mut self, spec: &ColumnSpec, counts: &mut [u32]) -> Result<()> {
        let verbatim = Verbatim::new(spec);
        for (index, slot) in (self.next..).zip(&mut *counts) {
            self.strings.release_before(index);
            if *slot == 0 {
                continue;
            }
            let text = self.strings.get(index);
            if verbatim.is_sure_of(text) {
                *slot = self.levels.add(text, false)? as u32 + 1;
                continue;
            }
            let word = cell::to_word(spec, Cell::Text(text));
            let is_changed = word.as_deref() != Some(text);
            if is_changed {
                self.losses.keep(Cell::Text(text));
            }
            *slot = match word {
                Some(word) => self.levels.add(&word, is_changed)? as u32 + 1,
                None => {
                    self.missing += *slot as usize;
                    0
                }
            };
        }
        self.next += counts.len();
        Ok(())
    }
}

/// Distinct cells give distinct levels, and need no index, until one of them is changed.
enum Levels {
    Distinct(Strings),
    Merging(Dictionary),
}

impl Levels {
    #[inline(always)]
    fn add(&mut self, word: &str, is_changed: bool) -> Result<usize> {
        if let (Self::Distinct(strings), true) = (&*self, is_changed) {
            let mut dictionary = Dictionary::default();
            strings.iter().try_for_each(|level| dictionary.intern(level).map(drop))?;
            *self = Self::Merging(dictionary);
        }
        match self {
            Self::Distinct(strings) => strings.push(word),
            Self::Merging(dictionary) => dictionary.intern(word),
        }
    }

    fn into_strings(self) -> Strings {
        match self {
            Self::Distinct(strings) => strings,
            Self::Merging(dictionary) => dictionary.into_strings(),
        }
    }
}
