//! The size of the data, what work on it is likely to cost, and how much work it deserves.
//!
//! Costs are in rough nanoseconds. They are worked out and never measured, so that the plan is the
//! same on every machine. The `shapes` row of the benchmark checks them.

use super::members::{MEDIUM, SMALL};
use super::statistics::Categories;
use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::loss::{BuiltinLoss, Loss};
use crate::num::memory;

/// With more sparse features than this and no others, the data is wide.
const WIDE: usize = 500;
/// From this many levels on, a category costs trees more than a number does.
const MANY_LEVELS: usize = 256;
/// Trees pass over a sparse feature that is in fewer rows than this.
const FEWEST_ENTRIES: u8 = 5;

/// The budget is this many medium rounds, which is all that a plain table needs, within these ends.
const BUDGET_ROUNDS: f64 = 4500.0;
const LEAST_BUDGET: f64 = 5e9;
const MOST_BUDGET: f64 = 30e9;

#[derive(Clone, Debug)]
pub struct Shape {
    pub rows: usize,
    pub scores: usize,
    /// The dense features, and the levels of each that is a category.
    dense: usize,
    levels: Vec<usize>,
    /// The sparse features, those that trees can split on, and their entries.
    sparse: usize,
    common: usize,
    entries: usize,
}

impl Shape {
    pub fn of(frame: &Frame<'_>, loss: &BuiltinLoss) -> Result<Self> {
        let (dense, sparse) = (frame.kinds().len(), frame.features() - frame.kinds().len());
        let levels = frame.kinds().iter().filter_map(|kind| match *kind {
            FeatureKind::Category { levels } => Some(levels),
            FeatureKind::Number | FeatureKind::Cycle { .. } => None,
        });
        let indices = frame.sparse().map_or(&[][..], |sparse| &sparse.indices);
        let mut counts = memory::filled(0_u8, sparse, 1)?;
        for &index in indices {
            counts[index as usize] = counts[index as usize].saturating_add(1);
        }
        Ok(Self {
            rows: frame.rows(),
            scores: loss.scores(),
            dense,
            levels: levels.collect(),
            sparse,
            common: counts.iter().filter(|&&count| count >= FEWEST_ENTRIES).count(),
            entries: indices.len(),
        })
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

    pub fn most_levels(&self) -> usize {
        self.levels.iter().copied().max().unwrap_or(0)
    }

    /// The cost of one boosting round.
    pub fn round(&self, leaves: u32, categories: Categories) -> f64 {
        let (dense, kept) = self.seen_as(categories);
        // A level needs a few rows to get a bin.
        let bins = kept.filter(|&levels| levels >= MANY_LEVELS).map(|n| n.min(self.rows / 8));
        let by_column = if self.is_small() { 300.0 } else { 500.0 };
        let by_leaf =
            by_column * dense + 20.0 * bins.sum::<usize>() as f64 + 50.0 * self.common as f64;
        let leaves = f64::from(leaves).min((self.rows / 8 + 2) as f64);
        let tree = 15.0 * self.rows as f64 + 1.2 * self.cells(dense) + leaves * by_leaf;
        tree * self.scores as f64
    }

    /// The cost of one iteration of a linear solver.
    pub fn pass(&self, categories: Categories) -> f64 {
        let (dense, kept) = self.seen_as(categories);
        let slots = dense + kept.sum::<usize>() as f64 + self.sparse as f64;
        let (cells, scores) = (self.cells(dense), self.scores as f64);
        // With many classes, a rare term or level has weights only for those that it occurs in.
        let weights = (slots * scores).min(3.0 * cells);
        400.0 * slots + 10.0 * weights + (4.0 * cells + 10.0 * self.rows as f64) * scores
    }

    /// The work after which no more members are started.
    ///
    /// It follows what there is to learn, so levels and terms add nothing, and nor do more columns
    /// or classes than the rows can support.
    pub fn budget(&self) -> f64 {
        let plain = Self {
            rows: self.rows,
            scores: self.scores.min(self.rows / 1000).max(1),
            dense: self.dense.min(self.rows / 10),
            levels: Vec::new(),
            sparse: 0,
            common: 0,
            entries: 0,
        };
        let rounds = BUDGET_ROUNDS * 4.0 * plain.round(MEDIUM.leaves, Categories::Levels);
        // Every cell has to be looked at a few hundred times, whatever there is to learn.
        let cells = 5000.0 * self.rows as f64 * self.dense as f64 + 1000.0 * self.entries as f64;
        (rounds.max(LEAST_BUDGET) + cells).min(MOST_BUDGET)
    }

    /// How many folds get a model. With the model itself, an odd number shares out evenly among
    /// two threads.
    pub fn fold_models(&self) -> usize {
        let usual = match self.rows {
            25_000.. => 1,
            rows if rows.saturating_mul(self.scores) >= 2500 => 3,
            _ => 5,
        };
        // Costly data gets fewer, as long as they hold out about a hundred rows.
        let trees =
            if self.is_sparse() { 0.0 } else { self.round(MEDIUM.leaves, Categories::Levels) };
        let each = 100.0 * (trees + self.pass(Categories::Both));
        let fits = |count: usize| (count + 1) as f64 * each <= self.budget();
        let fewer = (1..usual).step_by(2).rev().filter(|count| count * self.rows / 5 >= 100);
        fewer.fold(usual, |count, fewer| if fits(count) { count } else { fewer })
    }

    /// The number of dense features that a member sees, and the levels of the categories among them.
    fn seen_as(&self, categories: Categories) -> (f64, impl Iterator<Item = usize>) {
        let (all, scores) = (self.levels.iter().copied(), self.scores);
        let statistics = all.clone().filter(|&levels| categories.has_statistic(levels, scores));
        let kept = all.filter(move |&levels| categories.keeps(levels, scores));
        let numbers = self.dense - self.levels.len() + statistics.count() * scores;
        ((numbers + kept.clone().count()) as f64, kept)
    }

    fn cells(&self, dense: f64) -> f64 {
        self.rows as f64 * dense + self.entries as f64
    }
}
