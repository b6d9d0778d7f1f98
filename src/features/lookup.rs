//! Finds columns by name, and holds them as a model's training read them.

use std::ops::Deref;
use std::sync::Arc;

use crate::error::{Error, ErrorCode, Result, Warning};
use crate::read;
use crate::table::{Column, ColumnSpec, Table};
use crate::wording::quoted_list;

/// A table or a part of one: borrowed, or owned with others, as a conversion of a column is.
#[derive(Clone, Debug)]
pub enum Held<'a, T = Column> {
    Borrowed(&'a T),
    Shared(Arc<T>),
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Borrowed(held) => held,
            Self::Shared(held) => held,
        }
    }
}

/// The position of a column. The search starts at `likely`, which keeps wide tables linear.
pub fn find_column(table: &Table, name: &str, likely: usize) -> Result<usize> {
    let columns = table.columns();
    let mut order = (likely..columns.len()).chain(0..likely.min(columns.len()));
    order.find(|&position| columns[position].spec.name == name).ok_or_else(|| {
        let names = quoted_list(columns.iter().map(|column| column.spec.name.as_str()));
        let message = format!("The data has no column \"{name}\". Its columns are {names}.");
        Error::new(ErrorCode::MissingColumn, message).in_column(name)
    })
}

/// A column as `spec` would have read it.
pub fn column_like<'a>(
    column: &'a Column,
    spec: &ColumnSpec,
    warnings: &mut Vec<Warning>,
) -> Result<Held<'a>> {
    let converted = read::conform(column, spec, warnings)?;
    Ok(converted.map_or(Held::Borrowed(column), |column| Held::Shared(Arc::new(column))))
}
