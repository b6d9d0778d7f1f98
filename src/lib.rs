//! Boosted trees and linear models for tables.

mod error;
mod export;
mod features;
mod learner;
mod limits;
mod linear;
mod loss;
mod metrics;
mod model;
mod num;
mod options;
mod read;
mod table;
mod task;
#[cfg(test)]
mod testing;
mod train;
mod trees;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use error::{Error, ErrorCode, Result, Warning, WarningCode};
pub use metrics::{CalibrationPoint, Metrics, Residual, RocPoint};
pub use model::{
    Coefficient, Coefficients, Evaluation, Explanation, Importance, Label, Member, Model, Predictions, Progress,
    Report, StopReason,
};
pub use options::{
    Algorithm, ColumnRef, ColumnType, DateOrder, Decimal, EarlyStopping, ExportFormat, Format,
    LossName, ReadOptions, Selector, TrainOptions,
};
pub use read::read;
pub use table::{Carried, Table};
pub use train::{Training, train};
