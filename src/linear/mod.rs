//! Linear models: six solvers of one objective. docs/algorithms.md gives an overview.
//!
//! Each module imports only from those before it: `vectors`, `matrix`, `evaluator`, `penalty`,
//! `default_penalty`, `objective`, `centring`, `preconditioner`, `certificate`, `solvers`,
//! `learner`, `path`, `summary`, `incremental`.
//!
//! Vectors are row-major, with `width` entries, one a score, for each row of the data or for each
//! feature. The intercept is the last feature. Only a pass over the data pauses.

mod centring;
mod certificate;
mod default_penalty;
mod evaluator;
mod incremental;
mod learner;
mod limits;
mod matrix;
mod objective;
mod path;
mod penalty;
mod preconditioner;
mod solvers;
mod summary;
#[cfg(test)]
mod tests;
mod vectors;

pub use default_penalty::l2_penalty;
pub use evaluator::GradientEvaluator;
pub use incremental::{Incremental, needs_sparse_weights, remember};
pub use learner::Solver;
pub use matrix::{Prepared, deviations};
pub use path::{Fold, Search};
pub use summary::{Estimate, Estimates};
