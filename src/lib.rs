//! Boosted trees and linear models for tables.

mod error;
mod export;
mod features;
mod learner;
mod linear;
mod loss;
mod metrics;
mod model;
mod num;
mod options;
mod read;
mod table;
mod task;
mod train;
mod trees;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use error::{Error, ErrorCode, Result, Warning, WarningCode};
pub use options::{
    Algorithm, ColumnRef, ColumnType, DateOrder, Decimal, EarlyStopping, ExportFormat, Format,
    LossName, ReadOptions, Selector, TrainOptions,
};
pub use table::Table;
