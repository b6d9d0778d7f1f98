//! Where a run with `init` begins.
//!
//! New rows count beside the evidence that the model keeps of the earlier ones. They may bring new
//! classes and features, for which the model must `regrow` before the run can `start`.

mod regrow;
mod start;
mod update;

pub use start::{Start, own_rows, remembered, resumes};
pub use update::update_trees;
