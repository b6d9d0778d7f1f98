//! A cell and a [`ColumnSpec`](crate::table::ColumnSpec) to a value. No other code does that, and
//! nothing is decided here, so a cell means the same in any batch and on every path.
//!
//! `cell` converts one cell, with `number` and `date`. The other modules only bring cells to them:
//! `column` and `by_form` a file's, `rows` the small predictor's, and `conform` those of a column
//! that was read without the model.

mod builder;
mod by_form;
mod cell;
pub mod column;
mod conform;
mod converted;
mod date;
mod number;
mod remarks;
#[cfg(any(test, not(feature = "trainer")))]
mod rows;

pub use builder::absent_column;
pub use conform::conform;
#[cfg(any(test, not(feature = "trainer")))]
pub use rows::RowConverter;
