//! Cells that come as values, not as text: from row objects, JSON, Arrow, Parquet or a workbook.

use hashbrown::HashMap;

use crate::error::{Error, ErrorCode};
use crate::table::Cell;

/// What a cell's value means. js/cells/batch.ts has the same list, where 0 is a missing cell.
pub mod kind {
    pub const NUMBER: u8 = 1;
    /// The value is a position in `texts`.
    pub const TEXT: u8 = 2;
    /// The same, for what was an array of words.
    pub const WORDS: u8 = 3;
    pub const BOOLEAN: u8 = 4;
    pub const INSTANT: u8 = 5;
    pub const LOCAL_TIME: u8 = 6;
    pub const PERCENT: u8 = 7;
    /// Bytes, an array of numbers, a function or the like.
    pub const UNUSABLE: u8 = 8;
}

/// Some cells of one column, with a kind and a value for each.
#[derive(Debug, Default)]
pub struct TypedCells {
    pub kinds: Vec<u8>,
    pub values: Vec<f64>,
    pub texts: Vec<String>,
}

impl TypedCells {
    #[inline]
    pub fn get(&self, row: usize) -> Cell<'_> {
        let value = self.values[row];
        match self.kinds[row] {
            kind::NUMBER => Cell::Number(value),
            kind::TEXT | kind::WORDS => Cell::Text(&self.texts[value as usize]),
            kind::BOOLEAN => Cell::Boolean(value != 0.0),
            kind::INSTANT => Cell::Date(value),
            kind::LOCAL_TIME => Cell::LocalTime(value),
            kind::PERCENT => Cell::Percent(value),
            _ => Cell::Missing,
        }
    }
}

/// Some rows of a table, by the names of its columns. A column that is absent is missing in them.
#[derive(Debug, Default)]
pub struct RowGroup {
    pub rows: usize,
    pub columns: HashMap<String, TypedCells, foldhash::fast::FixedState>,
}

impl RowGroup {
    /// Each row's cells in these columns.
    pub fn cells<'a>(&'a self, names: &[String]) -> impl Iterator<Item = Vec<Cell<'a>>> + use<'a> {
        let columns: Vec<_> = names.iter().map(|name| self.columns.get(name)).collect();
        (0..self.rows).map(move |row| {
            columns
                .iter()
                .map(|cells| cells.map_or(Cell::Missing, |cells| cells.get(row)))
                .collect()
        })
    }
}

/// The error for a value that no cell can hold.
pub fn unusable_cell(column: &str) -> Error {
    let message = format!(
        "Column \"{column}\" holds something that is no cell, such as bytes, an array of numbers \
         or an instance of a class. A cell must be a number, a string, a boolean, a date, an array \
         of words or null: convert the column, or leave it out."
    );
    Error::new(ErrorCode::BadValue, message).in_column(column)
}
