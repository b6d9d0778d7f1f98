//! The meaning of one cell.

use std::borrow::Cow;

use super::converted::Converted;
use super::{date, number};
use crate::options::ColumnType;
use crate::read::values::{unicode, word};
use crate::table::{Cell, ColumnSpec};

/// A cell of a number or date column.
pub fn to_number(spec: &ColumnSpec, cell: Cell) -> Converted {
    let cell = cell.map(|&text| word::trim(text));
    if spec.kind == ColumnType::Date {
        return date::convert(spec, cell);
    }
    let converted = number::convert(spec, cell);
    if number::markers(spec).any(|marker| marker == converted.value) {
        return Converted::MISSING;
    }
    converted
}

/// A cell of a category or text column, unless it is missing.
pub fn to_word<'a>(spec: &'a ColumnSpec, cell: Cell<'a>) -> Option<Cow<'a, str>> {
    let text = cell.map(|&text| word::trim(text)).spelled();
    if spec.is_missing(&text) {
        return None;
    }
    let folded = match &spec.no_yes {
        Some(pair) => spec.words.answer(&text).map(|yes| pair[usize::from(yes)].as_str().into()),
        None if spec.boolean => spec.words.answer(&text).map(|yes| Cell::Boolean(yes).spelled()),
        None => None,
    };
    Some(match text {
        Cow::Borrowed(text) if !spec.literal => folded.unwrap_or_else(|| unicode::composed(text)),
        text => folded.unwrap_or(text),
    })
}
