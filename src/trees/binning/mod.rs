//! Binning: trees see a feature only as the number of its bin.
//!
//! `columns` chooses each feature's bins, by `cuts` for a number. `matrix` then holds every row's
//! bins, those of dense columns in a `block` for each run of rows.

mod block;
mod columns;
mod cuts;
mod lookup;
mod matrix;
#[cfg(test)]
mod tests;
mod values;

pub use block::{BinBlock, MOST_BLOCK_ROWS, PANEL, WORD};
pub use columns::{Binning, Column, Columns, DENSE_BINS};
pub use matrix::BinMatrix;
pub use values::FeatureValues;
#[cfg(test)]
pub use {columns::level_bin, lookup::find_bin};
