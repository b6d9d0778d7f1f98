//! How the source writes things, as its unambiguous columns show.

use crate::options::{DateOrder, Decimal};

#[derive(Clone, Copy, Debug, Default)]
pub struct Locale {
    /// The decimal mark of all columns that prove one.
    pub decimal: Option<Decimal>,
    /// The date order of all columns that prove one.
    pub date_order: Option<DateOrder>,
    /// NA stands among numbers or dates, so it is this source's word for a missing value.
    pub na_is_missing: bool,
    /// The separator of a CSV file.
    pub delimiter: Option<u8>,
}

impl Locale {
    /// What the `columns` agree on, given what each shows by itself.
    pub fn of(columns: &[Self], delimiter: Option<u8>) -> Self {
        Self {
            decimal: unanimous(columns.iter().filter_map(|column| column.decimal)),
            date_order: unanimous(columns.iter().filter_map(|column| column.date_order)),
            na_is_missing: columns.iter().any(|column| column.na_is_missing),
            delimiter,
        }
    }
}

fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    votes.next().filter(|first| votes.all(|vote| vote == *first))
}
