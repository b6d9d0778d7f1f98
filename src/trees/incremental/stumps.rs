//! A split of its own for each level, word or range that no earlier row had. It starts at zero,
//! and the refit gives it its value, from this batch and every later one.

use std::collections::BTreeSet;

use super::hessians::{set_hessian, total_hessian};
use crate::error::Result;
use crate::learner::Examples;
use crate::loss::{BuiltinLoss, Loss};
use crate::model::{Child, Leaf, Scorer, Split, Test, Tree};
use crate::num::vector::dot;
use crate::num::{self, ascending, memory};
use crate::task::pause;
use crate::trees::binning::FeatureValues;

/// The most stumps that one batch adds. New trees find what else is common in a large one.
const MOST_STUMPS: usize = 256;

/// A stump starts as if this many rows had been in it, and fitted.
const PRIOR_ROWS: f64 = 2.0;

/// A score gets no stump if its gradient is below this share of the largest score's.
const LEAST_GRADIENT: f64 = 0.2;

/// A range gets a stump if its rows' gradient is this many standard errors from zero. Each batch of
/// dated rows brings a new range, and all later rows fall in its leaf, so noise must not set that.
const LEAST_ERRORS: f64 = 3.0;

/// Values of a feature that no earlier row had.
#[derive(Clone, Debug)]
pub enum Novelty {
    /// Some of a category's codes, in rising order.
    Levels(Vec<u32>),
    /// Numbers outside this range.
    Outside([f64; 2]),
    /// Any value of a new sparse feature but zero.
    Present,
}

/// A test that only new values pass, or only they fail.
struct Candidate {
    feature: u32,
    test: Test,
    new_go_left: bool,
    rows: Vec<u32>,
    /// The sum over its rows, for each score.
    gradients: Vec<f64>,
}

/// Adds stumps for the novelties, each given with its feature, whose rows are fitted worst.
pub async fn add_stumps(
    scorer: &mut Scorer,
    Examples { frame, targets }: Examples<'_>,
    loss: BuiltinLoss,
    novelties: &[(usize, Novelty)],
) -> Result<()> {
    if novelties.is_empty() {
        return Ok(());
    }
    let (width, weights) = (loss.scores(), targets.weights.as_deref());
    let scores = scorer.scores(frame, targets.offsets.as_deref()).await?;
    let room = || memory::filled(0.0, targets.rows(), width);
    let (mut gradients, mut hessians) = (room()?, room()?);
    loss.total_with_derivatives(&targets.labels, weights, &scores, &mut gradients, &mut hessians);

    let (values, mut best) = (FeatureValues::new(frame, 0).await?, Vec::new());
    for (feature, novelty) in novelties {
        for mut candidate in candidates(&values, *feature, novelty) {
            let sum = |score| {
                candidate.rows.iter().map(|&row| gradients[row as usize * width + score]).sum()
            };
            candidate.gradients = (0..width).map(sum).collect();
            let is_range = matches!(novelty, Novelty::Outside(_));
            if is_range && !candidate.is_clear(&gradients) {
                continue;
            }
            best.push(candidate);
            if best.len() == 4 * MOST_STUMPS {
                keep_best(&mut best);
            }
        }
        pause().await;
    }
    keep_best(&mut best);
    scorer.edit_trees(|trees| {
        let mut stumps = Vec::new();
        // The refit takes the latest stumps first.
        for candidate in best.iter().rev() {
            let is_pulled = |&score: &usize| {
                candidate.gradients[score].abs() > LEAST_GRADIENT * candidate.largest_gradient()
            };
            stumps.extend((0..width).filter(is_pulled).map(|score| candidate.stump(score, trees)));
        }
        trees.append(&mut stumps);
    });
    Ok(())
}

/// Whether a tree is one of these stumps: its first leaf is of the new value, and its second is 0.
pub fn is_stump(tree: &Tree) -> bool {
    tree.shrinkage == 1.0 && matches!(tree.leaves[..], [_, Leaf { value: 0.0, .. }])
}

/// The tests of a novelty that have any rows.
fn candidates(values: &FeatureValues, feature: usize, novelty: &Novelty) -> Vec<Candidate> {
    let [low, high] = if let Novelty::Outside(range) = *novelty { range } else { [0.0; 2] };
    let tests = match *novelty {
        Novelty::Levels(ref codes) => {
            codes.iter().map(|&code| (Test::OneOf(vec![code]), true)).collect()
        }
        Novelty::Outside(_) | Novelty::Present => {
            vec![(Test::AtMost(low.next_down()), true), (Test::AtMost(high), false)]
        }
    };
    let candidate = |(test, new_go_left)| Candidate {
        feature: feature as u32,
        test,
        new_go_left,
        rows: Vec::new(),
        gradients: Vec::new(),
    };
    let mut candidates: Vec<Candidate> = tests.into_iter().map(candidate).collect();
    let mut add = |row: usize, value: f64| {
        let place = match *novelty {
            _ if value.is_nan() => None,
            Novelty::Levels(ref codes) => codes.binary_search(&(value as u32)).ok(),
            Novelty::Outside(_) | Novelty::Present => {
                [value < low, value > high].iter().position(|&is| is)
            }
        };
        place.into_iter().for_each(|place| candidates[place].rows.push(row as u32));
    };
    match values.entries(feature) {
        Some(entries) => entries.iter().for_each(|&(row, value)| add(row as usize, value.into())),
        None => values.runs(feature, |start, run| {
            (start..).zip(run).for_each(|(row, &value)| add(row, value))
        }),
    }
    candidates.retain(|candidate| !candidate.rows.is_empty());
    candidates
}

/// Of candidates with the same rows, such as the new words of one text, one is enough.
fn keep_best(candidates: &mut Vec<Candidate>) {
    let gain =
        |one: &Candidate| one.largest_gradient() / (one.rows.len() as f64 + PRIOR_ROWS).sqrt();
    num::sort_by(candidates, |a, b| ascending(gain(b), gain(a)));
    let mut seen = BTreeSet::new();
    candidates.retain(|candidate| seen.insert(candidate.rows.clone()));
    candidates.truncate(MOST_STUMPS);
}

impl Candidate {
    /// Whether its rows agree more than noise would, given all rows' gradients.
    fn is_clear(&self, gradients: &[f64]) -> bool {
        let width = self.gradients.len();
        let of_row = |&row: &u32| &gradients[row as usize * width..][..width];
        let noise: f64 = self.rows.iter().map(of_row).map(|row| dot(row, row)).sum();
        dot(&self.gradients, &self.gradients) > LEAST_ERRORS * LEAST_ERRORS * noise
    }

    fn largest_gradient(&self) -> f64 {
        self.gradients.iter().fold(0.0, |largest, gradient| gradient.abs().max(largest))
    }

    /// All earlier rows lie in its second leaf, as they do in the leaves of any of the `trees`.
    fn stump(&self, score: usize, trees: &[Tree]) -> Tree {
        let like = trees.iter().find(|tree| tree.score as usize == score).or(trees.first());
        let rows = like.map_or(1, |tree| tree.leaves.iter().map(|leaf| leaf.rows).sum());
        let hessian = like.map_or(1.0, total_hessian);
        let mut leaves = [1, rows].map(|rows| Leaf { value: 0.0, rows, hessian: 0.0 });
        set_hessian(&mut leaves[0], PRIOR_ROWS * hessian / f64::from(rows));
        set_hessian(&mut leaves[1], hessian);
        let [left, right] = if self.new_go_left { [0, 1] } else { [1, 0] }.map(Child::Leaf);
        let (feature, test, missing_left) = (self.feature, self.test.clone(), !self.new_go_left);
        let splits = vec![Split { feature, test, missing_left, left, right, gain: 0.0 }];
        Tree { score: score as u32, shrinkage: 1.0, splits, leaves: leaves.into() }
    }
}
