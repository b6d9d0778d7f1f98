//! Converts all the cells of a file's column, each distinct one once where that is cheap.

use super::by_form;
use super::by_layout::Layouts;
use super::cell;
use super::converted::{Converted, Notation};
use super::remarks::Remarks;
use crate::error::{Result, Warning};
use crate::num::memory;
use crate::options::ColumnType;
use crate::read::cells::{Cells, Dictionary, Recent, SpelledOut, form};
use crate::table::{
    Cell, Column, ColumnSpec, Losses, Numbers, Packed, Places, Strings, Values, Words,
};
use crate::task::pause;

const LEVELS_A_PAUSE: usize = 1 << 14;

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
        cell_by_cell(spec, cells, &mut remarks).await?
    };
    remarks.report(&mut column, places, warnings);
    Ok(column)
}

/// For dates and durations, whose cells of one form need not all be valid.
async fn cell_by_cell(spec: ColumnSpec, cells: &Cells, remarks: &mut Remarks) -> Result<Column> {
    let (mut values, mut missing) = (memory::with_capacity(cells.len())?, 0);
    let mut losses = Losses { spelling: true, ..Losses::default() };
    // A sample is kept of each notation of dates, and of each form's other cells by their outcome.
    let mut sampled = memory::filled(false, Notation::DATES + 2 * cells.form_count(), 1)?;
    let mut recent = Recent::new(cells.len(), Converted::MISSING);
    let (mut layouts, mut buffer) = (Layouts::new(cells)?, Vec::new());
    cells
        .scan(|chunk| {
            for (row, packed) in (chunk.first_row..).zip(chunk.cells()) {
                let Converted { value, remark, .. } = recent.get_or(packed, || {
                    let converted = layouts.convert(&spec, packed).unwrap_or_else(|| {
                        let cell = cells.cell(packed, &mut buffer);
                        let converted = cell::to_number(&spec, cell);
                        if let (Cell::Text(text), Notation::Date(_)) = (cell, converted.notation) {
                            layouts.learn(packed, text);
                        }
                        converted
                    });
                    let class = match converted {
                        Converted { notation: Notation::Date(class), .. } => usize::from(class),
                        Converted { value, .. } => {
                            Notation::DATES + 2 * packed.0 as usize + usize::from(value.is_nan())
                        }
                    };
                    if !std::mem::replace(&mut sampled[class], true) {
                        losses.keep(cells.cell(packed, &mut buffer));
                    }
                    Ok(converted)
                })?;
                if let Some(remark) = remark {
                    remarks.add(remark, row, &|| cells.text(row));
                }
                missing += usize::from(value.is_nan());
                values.push(value);
            }
            Ok(())
        })
        .await?;
    Ok(Column { spec, values: Values::Numbers(Numbers::Double(values)), missing, losses })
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
    for page in pages {
        codes.extend_mapped(&page, &by_form)?;
        pause().await;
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
        for (index, slot) in (self.next..).zip(&mut *counts) {
            self.strings.release_before(index);
            if *slot == 0 {
                continue;
            }
            let text = self.strings.get(index);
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
