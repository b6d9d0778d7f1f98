//! The size of the data, and what work on it is likely to cost.
//!
//! Costs are in rough nanoseconds. They are worked out and never measured, so that the plan is the
//! same on every machine.

use crate::features::Frame;
use crate::learner::Problem;
use crate::loss::Loss;

/// From this many rows on, one holdout is precise enough and GOSS loses little.
pub const LARGE: usize = 100_000;
/// Below this many rows, an answer at once matters more than its last percent.
pub const SMALL: usize = 1200;
/// With more sparse features than this and no others, the data is wide.
const WIDE: usize = 500;
/// With passes that cost more than this, a linear model gets one fold model only.
const LONG_PASS: f64 = 8e6;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub rows: usize,
    pub scores: usize,
    dense: usize,
    sparse: usize,
    /// Dense values and sparse entries.
    cells: f64,
}

impl Shape {
    pub fn of(frame: &Frame<'_>, problem: &Problem<'_>) -> Self {
        let (rows, dense) = (frame.rows(), frame.kinds().len());
        let entries = frame.sparse().map_or(0, |sparse| sparse.values.len());
        let cells = rows as f64 * dense as f64 + entries as f64;
        Self { rows, scores: problem.loss.scores(), dense, sparse: frame.features() - dense, cells }
    }

    pub fn is_small(&self) -> bool {
        self.rows < SMALL
    }

    pub fn is_sparse(&self) -> bool {
        self.sparse > 0
    }

    /// Whether the data is text or wide sparse rows, and nothing else.
    pub fn is_wide(&self) -> bool {
        self.dense == 0 && self.sparse > WIDE
    }

    /// The cost of one boosting round.
    pub fn round(&self, leaves: u32) -> f64 {
        let by_leaf = 500.0 * self.dense as f64 + 4.0 * self.sparse as f64;
        let tree = 15.0 * self.rows as f64 + 1.2 * self.cells + f64::from(leaves) * by_leaf;
        tree * self.scores as f64
    }

    /// The cost of one iteration of a linear solver.
    pub fn pass(&self) -> f64 {
        4.0 * (self.cells + self.sparse as f64) * self.scores as f64
    }

    /// How many folds get a model. With the model itself, an odd number shares out evenly among
    /// two threads.
    pub fn fold_models(&self) -> usize {
        let is_heavy = self.is_sparse() && self.pass() > LONG_PASS && self.rows >= 5000;
        if is_heavy || self.rows >= 25_000 {
            1
        } else if self.rows.saturating_mul(self.scores) >= 2500 {
            3
        } else {
            5
        }
    }
}
