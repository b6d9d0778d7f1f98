//! A cell and a [`ColumnSpec`](crate::table::ColumnSpec) to a value. No other code does that, and
//! nothing is decided here, so a cell means the same in any batch and on every path.
//!
//! `cell` converts one cell, with `number` and `date`. The other modules only bring cells to them:
//! `column`, `by_form` and `by_cell` a file's, `rows` the small predictor's, and `conform` those of
//! a column that was read without the model.

mod builder;
mod by_cell;
mod by_form;
mod cell;
pub mod column;
mod conform;
mod converted;
mod date;
mod number;
mod remarks;
#[cfg(any(test, feature = "predictor"))]
mod rows;

pub use builder::absent_column;
#[cfg(test)]
pub use cell::{Verbatim, to_number, to_word};
pub use conform::conform;
#[cfg(any(test, feature = "predictor"))]
pub use rows::RowConverter;
