//! The meaning of one cell.

use std::borrow::Cow;

use super::converted::Converted;
use super::{date, number};
use crate::options::ColumnType;
use crate::read::values::unicode;
use crate::read::values::word::{self, Sieve};
use crate::table::{Cell, ColumnSpec, WordLists};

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

/// Tells at a glance most of the trimmed texts that [`to_word`] leaves as they are.
pub struct Verbatim(Option<Sieve>);

impl Verbatim {
    pub fn new(spec: &ColumnSpec) -> Self {
        let WordLists { markers, markers_in_any_case, .. } = &*spec.words;
        let markers =
            markers.iter().chain(markers_in_any_case).chain(spec.missing.iter().flatten());
        let folds = spec.no_yes.is_some() || spec.boolean;
        Self((!folds).then(|| Sieve::of(markers.map(String::as_str).chain([""]))))
    }

    #[inline]
    pub fn is_sure_of(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|markers| !markers.may_hold(text)) && text.is_ascii()
    }
}
