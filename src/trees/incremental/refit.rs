//! Moves the leaves of the trees that there are, by boosting through them once more.
//!
//! The earlier rows are fitted, so all that they ask is that their scores stay. If the trees before
//! have moved those in a leaf by d on average, their gradient there is H d. With g and h the sums
//! over the batch's rows in the leaf, it moves by
//!
//! ```text
//! -rate (g + H d) / (H + h)
//! ```
//!
//! and H then grows by h. Without d, every tree would take the same step again, and a batch would
//! count hundreds of times. H includes one more row, so that a leaf of certain rows still holds.

use super::hessians::{set_hessian, total_hessian};
use super::stand_ins::{STAND_INS, StandIns};
use super::stumps::is_stump;
use crate::error::Result;
use crate::learner::Examples;
use crate::loss::{BuiltinLoss, Loss, Smoothness};
use crate::model::{Child, Leaf, Scorer, SeenRows, Tree};
use crate::num::{memory, parallel};
use crate::task::pause;
use crate::trees::binning::FeatureValues;
use crate::trees::gradients::{caution, has_unit_hessian};
use crate::trees::monotone;

/// A tree's rate is this many times its shrinkage. New rows had no say in its splits, so they can
/// bear a longer step than the rows that grew it. That is less so for chances: the Hessians of rows
/// that are fitted closely fade, and understate their hold.
const BOLDNESS: f64 = 1.5;
const BOLDNESS_FOR_CHANCES: f64 = 1.15;

/// In showing how far a leaf has moved, a row of the batch counts as this much of an earlier one.
const OWN_ROWS: f64 = 0.1;

/// The rows that go down a tree together.
const BLOCK: usize = 1024;

/// The batch, and where boosting has taken it and the stand-ins. Lists of scores are row-major.
struct Refit<'a> {
    batch: Examples<'a>,
    loss: BuiltinLoss,
    /// The weight that counts as one row.
    unit: f64,
    /// The curvature that a Hessian of 1 stands for.
    curvature: f64,
    /// How many stand-ins one of the batch's rows counts for.
    row_share: f64,
    start: Vec<f64>,
    scores: Vec<f64>,
    gradients: Vec<f64>,
    hessians: Vec<f64>,
    /// How far the scores of the stand-ins have moved.
    moves: Vec<f64>,
}

/// What falls in one leaf.
#[derive(Clone, Copy, Default)]
struct LeafSums {
    gradient: f64,
    hessian: f64,
    rows: u32,
    /// How far its stand-ins have moved in all, and their number.
    moved: f64,
    stand_ins: f64,
}

impl LeafSums {
    fn add_rows_to(&self, leaf: &mut Leaf) {
        leaf.rows = leaf.rows.saturating_add(self.rows);
        set_hessian(leaf, f64::from(leaf.hessian) + self.hessian);
    }
}

/// Refits the `chosen` trees to a batch. `all` counts the batch too.
pub async fn refit(
    scorer: &mut Scorer,
    batch: Examples<'_>,
    loss: BuiltinLoss,
    all: &SeenRows,
    chosen: fn(&Tree) -> bool,
) -> Result<()> {
    if !scorer.trees().iter().any(chosen) {
        return Ok(());
    }
    let (Examples { frame, targets }, width) = (batch, loss.scores());
    let scores = scorer.scores(frame, targets.offsets.as_deref()).await?;
    let mut refit = Refit {
        batch,
        loss,
        unit: all.row_weight(),
        curvature: if loss.is_smooth() { 1.0 } else { loss.kink_curvature(all.loss) },
        row_share: OWN_ROWS * STAND_INS as f64 / all.rows,
        start: memory::collect(scores.iter().copied())?,
        scores,
        gradients: memory::filled(0.0, targets.rows(), width)?,
        hessians: memory::filled(0.0, targets.rows(), width)?,
        moves: memory::filled(0.0, STAND_INS, width)?,
    };
    let stand_ins = StandIns::new(frame.kinds(), all.fingerprint);
    let values = FeatureValues::new(frame, 0).await?;
    let mut leaves = memory::filled(0, targets.rows(), 1)?;
    let mut trees = scorer.edit_trees(std::mem::take);
    // A new value takes its own rows' residuals, before the other trees spread them. The stumps of
    // earlier ranges would too, as they have no far end.
    let (stumps, others): (Vec<_>, Vec<_>) =
        trees.iter_mut().filter(|tree| chosen(tree)).partition(|tree| is_stump(tree));
    // As in boosting, one set of derivatives serves one tree of each score.
    let mut is_stale = vec![true; width];
    for tree in stumps.into_iter().rev().chain(others) {
        if is_stale[tree.score as usize] {
            refit.differentiate();
            is_stale.fill(false);
        }
        is_stale[tree.score as usize] = true;
        parallel::for_chunks(&mut leaves, BLOCK, |start, leaves| {
            route(tree, &values, start, leaves)
        });
        if is_stump(tree) {
            refit.stump(tree, &leaves);
        } else {
            refit.tree(tree, &leaves, &stand_ins.leaves(tree));
        }
        pause().await;
    }
    scorer.edit_trees(|empty| *empty = trees);
    Ok(())
}

impl Refit<'_> {
    fn differentiate(&mut self) {
        let Self { batch: Examples { targets, .. }, loss, scores, gradients, hessians, .. } = self;
        let weights = targets.weights.as_deref();
        loss.total_with_derivatives(&targets.labels, weights, scores, gradients, hessians);
        if has_unit_hessian(loss) {
            hessians.iter_mut().enumerate().for_each(|(row, out)| *out = targets.weight(row));
        }
    }

    /// Moves a tree's leaves, given those of the batch's rows and of the stand-ins.
    fn tree(&mut self, tree: &mut Tree, of_rows: &[u32], of_stand_ins: &[u32]) {
        let (score, width) = (tree.score as usize, self.loss.scores());
        let (sums, one_row) = (self.sums(tree, of_rows, of_stand_ins), self.one_row(tree));
        let boldness =
            if self.loss.link().has_log_odds() { BOLDNESS_FOR_CHANCES } else { BOLDNESS };
        let rate = (boldness * f64::from(tree.shrinkage)).min(1.0);
        let mut steps = Vec::with_capacity(sums.len());
        for (leaf, sums) in tree.leaves.iter_mut().zip(sums) {
            let hold = f64::from(leaf.hessian) + one_row;
            let moved = sums.moved / sums.stand_ins.max(f64::MIN_POSITIVE);
            let step = rate * self.step(&sums, hold, moved);
            steps.push(step);
            leaf.value += step;
            sums.add_rows_to(leaf);
        }
        let free = tree.leaves.clone();
        monotone::enforce(tree, &|feature| self.batch.frame.monotone(feature));
        for ((step, held), free) in steps.iter_mut().zip(&tree.leaves).zip(free) {
            *step += held.value - free.value;
        }
        for (scores, leaves) in [(&mut self.scores, of_rows), (&mut self.moves, of_stand_ins)] {
            let rows = scores[score..].iter_mut().step_by(width).zip(leaves);
            rows.for_each(|(score, &leaf)| *score += steps[leaf as usize]);
        }
    }

    /// Moves the leaf of a stump's new value. That moves no other rows, so it needs no stand-ins.
    fn stump(&mut self, tree: &mut Tree, of_rows: &[u32]) {
        let sums = self.sums(tree, of_rows, &[]);
        let hold = f64::from(tree.leaves[0].hessian) + f64::from(self.loss.link().has_log_odds());
        let (mut step, split) = (self.step(&sums[0], hold, 0.0), &tree.splits[0]);
        // The other leaf stays at zero, so a monotone constraint gives this one a sign.
        let order = monotone::order(&split.test, self.batch.frame.monotone(split.feature as usize));
        let sign = if split.right == Child::Leaf(0) { order } else { -order };
        if sign * (tree.leaves[0].value + step) < 0.0 {
            step = -tree.leaves[0].value;
        }
        tree.leaves[0].value += step;
        tree.leaves.iter_mut().zip(&sums).for_each(|(leaf, sums)| sums.add_rows_to(leaf));
        for row in (0..of_rows.len()).filter(|&row| of_rows[row] == 0) {
            let at = row * self.loss.scores() + tree.score as usize;
            self.scores[at] += step;
            self.start[at] += step;
        }
    }

    /// The Newton step of a leaf that is held so firmly, and has moved so far.
    fn step(&self, sums: &LeafSums, hold: f64, moved: f64) -> f64 {
        let newton = -(sums.gradient / self.curvature + hold * moved) / (hold + sums.hessian);
        if newton.is_finite() { self.loss.bounded_step(newton) } else { 0.0 }
    }

    fn sums(&self, tree: &Tree, of_rows: &[u32], of_stand_ins: &[u32]) -> Vec<LeafSums> {
        let (score, width) = (tree.score as usize, self.loss.scores());
        let (caution, is_chance) = (caution(&self.loss), self.loss.link().has_log_odds());
        let mut all = vec![LeafSums::default(); tree.leaves.len()];
        for (row, &leaf) in of_rows.iter().enumerate() {
            let (sums, at) = (&mut all[leaf as usize], row * width + score);
            let weight = self.batch.targets.weight(row);
            if weight == 0.0 {
                continue;
            }
            let (gradient, hessian) = (self.gradients[at], self.hessians[at]);
            // A row that the model thought impossible has no curvature, yet is firm evidence.
            let surprise = if is_chance { gradient * (gradient / weight) } else { 0.0 };
            sums.gradient += gradient / self.unit;
            sums.hessian += (caution * hessian).max(surprise) / self.unit;
            sums.rows += 1;
            // In a leaf too small for stand-ins, the batch's own rows show how far it has moved.
            sums.moved += self.row_share * (self.scores[at] - self.start[at]);
            sums.stand_ins += self.row_share;
        }
        for (&leaf, moved) in of_stand_ins.iter().zip(self.moves[score..].iter().step_by(width)) {
            all[leaf as usize].moved += moved;
            all[leaf as usize].stand_ins += 1.0;
        }
        all
    }

    /// The Hessian of one more row.
    fn one_row(&self, tree: &Tree) -> f64 {
        if self.loss.smoothness() != Smoothness::Unbounded {
            return 1.0;
        }
        total_hessian(tree) / tree.leaves.iter().map(|leaf| f64::from(leaf.rows)).sum::<f64>()
    }
}

/// Finds the leaves of the rows from `start` on, a split at a time.
fn route(tree: &Tree, values: &FeatureValues, start: usize, leaves: &mut [u32]) {
    let mut column = vec![0.0; leaves.len()];
    leaves.fill(tree.root().number());
    for (split, index) in tree.splits.iter().zip(0..) {
        let here = Child::Split(index).number();
        if leaves.contains(&here) {
            values.fill(split.feature as usize, start, &mut column);
            for (node, &value) in leaves.iter_mut().zip(&column).filter(|row| *row.0 == here) {
                *node = split.child_for(value).number();
            }
        }
    }
    leaves.iter_mut().for_each(|node| *node /= 2);
}
