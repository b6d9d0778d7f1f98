//! Cells to a [`ColumnSpec`](crate::table::ColumnSpec): what a column holds, and how it is written.
//! This is only for columns that no model knows. It decides, and converts nothing.
//!
//! Every column is surveyed first, so that one whose own cells leave the decimal mark or the date
//! order open can follow the `Locale` of the others. Throughout, the weight of evidence decides.

mod dates;
mod evidence;
mod keys;
mod locale;
pub mod lookalikes;
mod numbers;
mod survey;
pub mod words;

pub use locale::Locale;
pub use survey::Survey;
