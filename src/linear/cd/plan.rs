//! When sweeps move from the rows to a Gram matrix, and when and how finely that is worked out anew.
//!
//! Large dense data starts on the cheapest matrix that gives good Newton steps: rounded values of a
//! sample of the rows, then of all rows, then exact ones. Line searches and certificates are always exact.

use super::gram::Gram;
use super::panels::Precision;
use crate::linear::objective::Objective;
use crate::loss::BuiltinLoss;

/// Up to here an iteration is one sweep, unless the data is large and dense.
pub const SINGLE_SWEEPS: u32 = 20;
/// The most entries in all scores' Gram matrices.
const MOST_GRAM_ENTRIES: f64 = (1 << 23) as f64;
/// A problem that takes more Newton steps than this on a rough matrix needs a finer one.
const ROUGH_STEPS: u32 = 10;
/// With this many rows for each column, a step on a sample leaves about a fiftieth of the distance.
const SAMPLED_ROWS: usize = 60;

/// What an iteration sweeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    Rows,
    /// A matrix that is rough, or of the curvature at an earlier point.
    Gram,
    /// The matrix of the squared loss, which says all that the rows could.
    Exact,
}

pub struct Plan {
    /// The iterations so far.
    pub iterations: u32,
    pub ground: Ground,
    /// How this iteration works out its matrices anew, if it does.
    pub renewal: Option<Precision>,
    next_renewal: u32,
    pub is_large_and_dense: bool,
    /// Rounded matrices take one row in this many.
    every: usize,
    /// When the present kind of rough matrix is given up.
    rough_until: u32,
}

impl Plan {
    pub fn new(objective: &Objective<'_>, is_greedy: bool) -> Self {
        let (design, is_squared) = (objective.design(), objective.loss() == BuiltinLoss::Squared);
        let (rows, numbers) = (design.rows(), design.numbers());
        let size = design.columns() as f64 * design.columns() as f64;
        // Greedy needs a line of the matrix for each update anyway.
        let reach = if is_greedy { 64.0 } else { 2.0 };
        let pays = (1.0..=reach * design.entries() as f64).contains(&size)
            && size * objective.width() as f64 <= MOST_GRAM_ENTRIES;
        let is_large_and_dense = design.sparse.columns == 0
            && numbers >= 16
            && rows >= 4 * numbers
            && design.entries() >= 1 << 20;
        let cost = Gram::cost(design) as u32;
        let at_once = is_greedy || is_squared && cost <= SINGLE_SWEEPS || is_large_and_dense;
        let first = if at_once { 0 } else { cost.max(SINGLE_SWEEPS) };
        // A thinner sample takes more steps. The squared loss needs only one matrix, so it saves less.
        let thinnest = match (is_large_and_dense, is_squared) {
            (true, false) => 8,
            (true, true) if numbers >= 100 => 4,
            _ => 1,
        };
        Self {
            iterations: 0,
            ground: Ground::Rows,
            renewal: None,
            next_renewal: if pays { first } else { u32::MAX },
            is_large_and_dense,
            every: (rows / SAMPLED_ROWS / numbers.max(1)).clamp(1, thinnest),
            rough_until: if is_large_and_dense { ROUGH_STEPS } else { 0 },
        }
    }

    /// Decides about the iteration that begins.
    pub fn begin(&mut self, objective: &Objective<'_>) {
        let now = self.iterations;
        self.renewal = None;
        if now != self.next_renewal {
            return;
        }
        if now >= self.rough_until && self.every > 1 {
            (self.every, self.rough_until) = (1, now + ROUGH_STEPS);
        }
        let (cost, every) = (Gram::cost(objective.design()) as u32, self.every);
        let rounds = now < self.rough_until;
        let rounded = Precision::Rounded { every, turn: now as usize };
        self.renewal = Some(if rounds { rounded } else { Precision::Double });
        (self.ground, self.next_renewal) = match (rounds, objective.loss()) {
            (true, BuiltinLoss::Squared) => (Ground::Gram, self.rough_until),
            (true, _) => (Ground::Gram, now + cost.div_ceil(8)),
            (false, BuiltinLoss::Squared) => (Ground::Exact, u32::MAX),
            (false, _) => (Ground::Gram, now + cost),
        };
    }

    /// Whether this is the first iteration, and on a sample.
    pub fn starts_on_sample(&self) -> bool {
        self.iterations == 0 && self.every > 1
    }

    /// Gives up a sample whose model `promised` a very different fall from the one that came.
    pub fn review(&mut self, promised: f64, fall: f64) {
        if self.every > 1 && !(0.7 * promised..=1.4 * promised).contains(&fall) {
            (self.rough_until, self.next_renewal) = (0, self.iterations + 1);
        }
    }

    /// The share of the fall so far below which a sweep is the last. A sample is wrong by far more.
    pub fn negligible(&self) -> f64 {
        if self.every > 1 { 1e-5 } else { 1e-10 }
    }

    /// Whether this iteration sweeps its matrix again and again.
    pub fn repeats(&self) -> bool {
        self.is_large_and_dense || self.iterations >= SINGLE_SWEEPS
    }
}
