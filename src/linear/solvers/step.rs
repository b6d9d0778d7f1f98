//! What the solvers' iterations have in common.

use crate::task;

/// Pauses a serial pass after about a million multiply-adds.
pub type Pace = task::Pace<{ 1 << 20 }>;

/// How often a line search halves a step before it gives its direction up.
pub const MAX_HALVINGS: usize = 60;

/// What an iteration came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Moved,
    /// The solver can get no further.
    Stuck,
    /// The user's `learningRate` is too large. The iterate is as it was.
    Diverged,
}
