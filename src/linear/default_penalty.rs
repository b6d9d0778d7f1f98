//! The L2 penalty of a run.

use crate::error::Result;
use crate::learner::Problem;

/// The `l2` of the options, or else the default.
pub async fn l2_penalty(problem: &Problem<'_>) -> Result<f64> {
    Ok(problem.options.l2.unwrap_or(1.0 / problem.training.targets.rows_with_weight() as f64))
}
