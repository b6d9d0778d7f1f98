//! Boosted trees and linear models for tables. The same code runs natively and as WebAssembly,
//! and gives the same bits.
//!
//! ```
//! use tabfit::{Algorithm, Model, ReadOptions, TrainOptions};
//!
//! let flats = b"area,city,rent\n30,Oslo,900\n50,Oslo,1300\n30,Bergen,700\n50,Bergen,1100\n";
//! let table = tabfit::read(flats, &ReadOptions::default())?;
//!
//! let mut options = TrainOptions::default();
//! options.target = Some("rent".into());
//! options.algorithm = Some(Algorithm::Cd);
//! options.l2 = Some(1e-6);
//! let saved = tabfit::train(&table, &options)?.save()?;
//!
//! let model = Model::load(&saved)?;
//! let flat = model.read(b"city,area\nOslo,40\n", &ReadOptions::default())?;
//! assert_eq!(model.predict(&flat)?.values[0].round(), 1100.0);
//! # Ok::<(), tabfit::Error>(())
//! ```

mod error;
mod export;
mod features;
mod import;
mod labels;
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
#[cfg(not(all(target_arch = "wasm32", feature = "trainer")))]
mod wasm_only;
mod wording;
mod write;

pub use error::{Error, ErrorCode, Result, Warning, WarningCode};
pub use labels::Label;
pub use linear::{Estimate, Estimates, GradientEvaluator};
pub use loss::{BuiltinLoss, Loss};
pub use metrics::{CalibrationPoint, Metrics, PrecisionRecallPoint, Residual, RocPoint};
pub use model::{
    Coefficient, Coefficients, Effect, EffectOptions, Evaluation, Explanation, Importance, Member,
    Model, PathStep, Predictions, Progress, Reason, Reasons, Report, StopReason,
};
pub use options::{
    Algorithm, ColumnRef, ColumnType, DateOrder, Decimal, EarlyStopping, ExportFormat, Format,
    LossName, ReadOptions, Selector, Threshold, Time, TrainOptions,
};
pub use read::read;
pub use table::{Carried, Table};
pub use train::{CrossValidation, Training, train};
