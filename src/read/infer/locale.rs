//! How the source writes things, as its unambiguous columns show.

use super::survey::Survey;
use crate::options::{ColumnType, DateOrder, Decimal};

#[derive(Debug)]
pub struct Locale {
    /// The decimal mark of all columns that prove one.
    pub decimal: Option<Decimal>,
    /// The date order of all columns that prove one.
    pub date_order: Option<DateOrder>,
    /// NA stands among numbers or dates, so it is this source's word for a missing value.
    pub na_is_missing: bool,
}

impl Locale {
    pub fn of(surveys: &[Survey]) -> Self {
        let of_kind = |kind| surveys.iter().filter(move |survey| survey.kind == kind);
        let (numbers, dates) = (of_kind(ColumnType::Number), of_kind(ColumnType::Date));
        Self {
            decimal: unanimous(numbers.clone().filter_map(|survey| survey.marks.shown())),
            date_order: unanimous(dates.clone().filter_map(|s| s.dates.as_ref()?.shown_order())),
            na_is_missing: numbers.chain(dates).any(|survey| survey.has_na),
        }
    }
}

fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    votes.next().filter(|first| votes.all(|vote| vote == *first))
}
