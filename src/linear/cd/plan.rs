//! When sweeps move from the rows to a Gram matrix, and when that is worked out anew.

use super::gram::Gram;
use crate::linear::objective::Objective;
use crate::loss::BuiltinLoss;

/// Up to here an iteration is one sweep, unless the data is large and dense.
pub const SINGLE_SWEEPS: u32 = 20;
/// The most entries in all scores' Gram matrices.
const MOST_GRAM_ENTRIES: f64 = (1 << 23) as f64;
/// A problem that takes more Newton steps than this needs the digits that rounding loses.
const ROUNDED_STEPS: u32 = 10;

/// What an iteration sweeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    Rows,
    /// A matrix of rounded values.
    Rounded,
    /// A matrix of the curvature at an earlier point.
    Gram,
    /// The matrix of the squared loss, which says all that the rows could.
    Exact,
}

pub struct Plan {
    /// The iterations so far.
    pub iterations: u32,
    pub ground: Ground,
    /// Whether this iteration works out its matrices anew.
    pub renews: bool,
    next_renewal: u32,
    is_large_and_dense: bool,
}

impl Plan {
    pub fn new(objective: &Objective<'_>, is_greedy: bool) -> Self {
        let design = objective.design();
        let size = design.columns() as f64 * design.columns() as f64;
        // Greedy needs a line of the matrix for each update anyway.
        let reach = if is_greedy { 64.0 } else { 2.0 };
        let pays = (1.0..=reach * design.entries() as f64).contains(&size)
            && size * objective.width() as f64 <= MOST_GRAM_ENTRIES;
        let is_large_and_dense = design.sparse.columns == 0
            && design.numbers() >= 16
            && design.rows() >= 4 * design.numbers()
            && design.entries() >= 1 << 20;
        let cost = Gram::cost(design) as u32;
        let is_cheap = objective.loss() == BuiltinLoss::Squared && cost <= SINGLE_SWEEPS;
        let at_once = is_greedy || is_cheap || is_large_and_dense;
        let first = if at_once { 0 } else { cost.max(SINGLE_SWEEPS) };
        let next_renewal = if pays { first } else { u32::MAX };
        Self {
            iterations: 0,
            ground: Ground::Rows,
            renews: false,
            next_renewal,
            is_large_and_dense,
        }
    }

    /// Decides about the iteration that begins.
    pub fn begin(&mut self, objective: &Objective<'_>) {
        self.renews = self.iterations == self.next_renewal;
        if !self.renews {
            return;
        }
        let cost = Gram::cost(objective.design()) as u32;
        let rounds = self.is_large_and_dense && self.iterations < ROUNDED_STEPS;
        (self.ground, self.next_renewal) = match (rounds, objective.loss()) {
            (true, BuiltinLoss::Squared) => (Ground::Rounded, ROUNDED_STEPS),
            (true, _) => (Ground::Rounded, self.iterations + cost.div_ceil(8)),
            (false, BuiltinLoss::Squared) => (Ground::Exact, u32::MAX),
            (false, _) => (Ground::Gram, self.iterations + cost),
        };
    }

    /// Whether this iteration sweeps its matrix again and again.
    pub fn repeats(&self) -> bool {
        self.is_large_and_dense || self.iterations >= SINGLE_SWEEPS
    }
}
