//! What a split gains.

use super::categories::Members;
use super::ceiling::Ceiling;
use super::gradients::Units;
use super::settings::{CategoryRules, Settings};
use super::sums::{Grid, Sums};

/// The least Hessian of a leaf, in rows of mean weight.
const MIN_HESSIAN: f64 = 1e-3;

/// A gain below this share of the leaf's own score is rounding error.
pub const NOISE: f64 = 1e-12;

/// A way to split a leaf.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// In steps of the grid.
    pub gain: f64,
    pub cut: Cut,
    /// The sums of the rows that the cut names.
    pub left: Sums,
    /// The penalty on the two new leaves.
    pub l2: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Cut {
    /// The bins of numbers up to `last` go left.
    Threshold {
        last: u8,
        missing_left: bool,
    },
    Categories(Members),
}

/// One tree's penalties and limits, in steps of its grid.
#[derive(Clone, Copy, Debug)]
pub struct Criterion {
    pub grid: Grid,
    l1: f64,
    pub l2: f64,
    pub min_hessian: f64,
    min_rows: u32,
    pub categories: CategoryRules,
}

impl Criterion {
    pub fn new(settings: &Settings, grid: Grid, units: &Units) -> Self {
        let [gradient_steps, hessian_steps] = grid.steps();
        let rows = |rows: f64| rows * units.row_hessian * hessian_steps;
        let rules = settings.categories;
        Self {
            grid,
            l1: settings.l1 / units.weight / units.label * gradient_steps,
            // A larger penalty changes nothing, but would overflow.
            l2: (settings.l2 / units.weight * hessian_steps).min(1e100),
            min_hessian: rows(MIN_HESSIAN).max(1.0),
            min_rows: settings.min_leaf_rows.max(1),
            categories: CategoryRules {
                smoothing: rows(rules.smoothing),
                l2: rows(rules.l2),
                ..rules
            },
        }
    }

    #[inline]
    pub fn has_rows(&self, sums: &Sums) -> bool {
        self.grid.rows(sums) >= self.min_rows
    }

    /// Whether these rows may be a leaf.
    #[inline]
    pub fn allows(&self, sums: &Sums) -> bool {
        self.has_rows(sums) & (self.grid.hessian(sums) >= self.min_hessian)
    }

    /// Whether these rows could be two leaves.
    pub fn can_split(&self, sums: &Sums) -> bool {
        self.grid.rows(sums) / 2 >= self.min_rows
            && self.grid.hessian(sums) / 2.0 >= self.min_hessian
    }

    #[inline]
    fn shrunk_gradient(&self, sums: &Sums) -> f64 {
        let size = sums.gradient().abs() - self.l1;
        if size > 0.0 { size.copysign(sums.gradient()) } else { 0.0 }
    }

    /// Twice the fall in loss that a leaf of these rows promises.
    #[inline]
    pub fn score(&self, sums: &Sums, l2: f64) -> f64 {
        let gradient = self.shrunk_gradient(sums);
        gradient * gradient / (self.grid.hessian(sums) + l2)
    }

    /// The Newton step of a leaf, in the units of the gradients.
    pub fn step(&self, sums: &Sums, l2: f64) -> f64 {
        let [gradient_steps, hessian_steps] = self.grid.steps();
        let hessian = self.grid.hessian(sums).max(self.min_hessian) + l2;
        -self.shrunk_gradient(sums) / hessian * (hessian_steps / gradient_steps)
    }

    /// A gain in the units of the loss.
    pub fn plain_gain(&self, gain: f64, units: &Units) -> f64 {
        let [gradient_steps, hessian_steps] = self.grid.steps();
        let gain = gain * hessian_steps / gradient_steps / gradient_steps;
        gain * units.weight * units.label * units.label
    }
}

/// The search of one leaf, column by column. Every histogram that it reads holds running sums.
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    pub criterion: &'a Criterion,
    pub total: Sums,
    /// The score of the leaf as it is.
    unsplit: f64,
    /// For left sides that are running sums as they stand.
    pub ceiling: Ceiling,
}

impl<'a> Scan<'a> {
    pub fn new(criterion: &'a Criterion, total: Sums) -> Self {
        let unsplit = criterion.score(&total, criterion.l2);
        Self { criterion, total, unsplit, ceiling: Ceiling::new(criterion, total, Sums::ZERO) }
    }

    /// The gain of splitting off these rows, if it is real and reaches `floor`.
    #[inline]
    pub fn gain(&self, left: Sums, l2: f64, floor: f64) -> Option<f64> {
        let score =
            self.criterion.score(&left, l2) + self.criterion.score(&(self.total - left), l2);
        Some(score - self.unsplit).filter(|&gain| gain >= floor && gain > NOISE * self.unsplit)
    }

    /// Whether a side has at least half the rows.
    pub fn is_larger(&self, side: Sums) -> bool {
        self.criterion.grid.rows(&side) >= self.criterion.grid.rows(&(self.total - side))
    }
}
