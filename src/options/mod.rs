//! Every option, once: its name, meaning, range and default.
//!
//! The checks, the TypeScript types, the page's form and the docs' tables all come from here.

#[macro_use]
mod define;
mod check;
mod read;
mod train;

pub use define::OptionSpec;
pub use read::{ColumnType, DateOrder, Decimal, Format, ReadOptions};
pub use train::{
    Algorithm, ColumnRef, EarlyStopping, ExportFormat, Family, LossName, Selector, TrainOptions,
};

pub(crate) use check::{to_map, unknown_option};
