//! The rows and the columns that a tree learns from.

mod columns;
mod compact;
mod keys;
mod rows;

pub use columns::draw_columns;
pub use rows::Sampler;
