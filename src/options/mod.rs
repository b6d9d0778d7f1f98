//! Every option, once: its name, meaning, range and default, and when it applies.
//!
//! The checks, the TypeScript types, the page's form and the docs' tables all come from here.

#[macro_use]
mod define;
mod applies;
mod check;
mod label;
mod penalty;
mod read;
mod suggest;
mod threshold;
mod train;

pub use define::OptionSpec;
pub use label::Label;
pub use read::{ColumnType, DateOrder, Decimal, Format, ReadOptions};
pub use threshold::Threshold;
pub use train::{
    Algorithm, ColumnRef, EarlyStopping, ExportFormat, Family, LossName, Selector, Time,
    TrainOptions,
};

pub(crate) use applies::Situation;
pub(crate) use define::Need;
pub(crate) use suggest::unknown_option;
