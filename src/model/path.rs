//! The penalties that `l1: "cv"` or `l2: "cv"` tried, and what came of each.

use serde::{Deserialize, Serialize};

use super::{Model, Scorer, Weights};
use crate::error::Result;
use crate::num::memory;

/// The most weights that a path keeps, and that it lists with the zeros among them.
const MAX_KEPT: usize = 1 << 20;
const MAX_LISTED: usize = 1 << 24;

/// The first four lists have an entry for each step, from the strongest penalty down.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Path {
    pub penalties: Vec<f64>,
    pub losses: Vec<f64>,
    pub errors: Vec<f64>,
    pub non_zero: Vec<u32>,
    /// Step after step, the slot-major position and the value of each weight that is not zero.
    /// Both are empty where that would be too many.
    pub positions: Vec<u32>,
    pub weights: Vec<f64>,
    /// The step with the least loss.
    pub chosen: usize,
    /// Whether the penalties are values of `l1`, rather than of `l2`.
    pub is_l1: bool,
}

/// One penalty of a path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathStep {
    /// The value of `l1` or `l2`.
    pub penalty: f64,
    /// The mean loss on the folds' held-out rows.
    pub loss: f64,
    /// The standard error of that loss, from its spread over the folds.
    pub error: f64,
    /// How many weights are not zero, without the intercept.
    pub non_zero: usize,
    /// Those of the model of all rows, in the order of [`Model::coefficients`]. Empty where the
    /// path has too many to keep.
    pub weights: Vec<f64>,
}

impl Path {
    pub fn penalty(&self) -> f64 {
        self.penalties[self.chosen]
    }

    /// Adds a step that led to this model.
    pub fn push(&mut self, [penalty, loss, error]: [f64; 3], model: &Scorer) {
        self.penalties.push(penalty);
        self.losses.push(loss);
        self.errors.push(error);
        self.non_zero.push(0);
        self.set_weights(self.penalties.len() - 1, model);
    }

    /// Gives a step the weights of a solver's model.
    pub fn set_weights(&mut self, step: usize, model: &Scorer) {
        let Some(Weights::Dense(weights)) = model.linear().map(|it| &it.weights) else { return };
        let entries = || (0..).zip(weights).filter(|(_, weight)| **weight != 0.0);
        let (count, old) = (entries().count(), self.non_zero[step] as usize);
        if self.has_weights() && self.weights.len() - old + count <= MAX_KEPT {
            let start = self.non_zero[..step].iter().sum::<u32>() as usize;
            let (positions, values): (Vec<u32>, Vec<f64>) = entries().unzip();
            self.positions =
                [&self.positions[..start], &positions, &self.positions[start + old..]].concat();
            self.weights = [&self.weights[..start], &values, &self.weights[start + old..]].concat();
        } else {
            self.drop_weights();
        }
        self.non_zero[step] = count as u32;
    }

    pub fn drop_weights(&mut self) {
        (self.positions, self.weights) = (Vec::new(), Vec::new());
    }

    fn has_weights(&self) -> bool {
        self.non_zero.iter().map(|&count| u64::from(count)).sum::<u64>()
            == self.weights.len() as u64
    }

    /// Whether a path from a file suits a model with this many weights.
    pub fn fits(&self, weights: usize) -> bool {
        [self.losses.len(), self.errors.len(), self.non_zero.len()] == [self.penalties.len(); 3]
            && self.chosen < self.penalties.len()
            && self.positions.len() == self.weights.len()
            && self.positions.iter().all(|&at| (at as usize) < weights)
            && self.penalty() > 0.0
    }
}

impl Model {
    /// The `l1` or `l2` that cross-validation chose, if it was asked to.
    pub fn penalty(&self) -> Option<f64> {
        self.record.path.as_ref().map(Path::penalty)
    }

    /// The penalties that cross-validation tried, from the strongest down. Empty if it tried none.
    pub fn path(&self) -> Result<Vec<PathStep>> {
        let Some(path) = &self.record.path else { return Ok(Vec::new()) };
        let (listed, width) = (self.listed_slots(), self.scorer.base.len());
        let size = listed.len().saturating_mul(width);
        let is_listed = path.has_weights() && size.saturating_mul(path.losses.len()) <= MAX_LISTED;
        let mut entries = path.positions.iter().zip(&path.weights);
        let mut steps = Vec::new();
        for (step, &count) in path.non_zero.iter().enumerate() {
            let mut weights = memory::filled(0.0, size, is_listed.into())?;
            for (&at, &weight) in entries.by_ref().take(count as usize).filter(|_| is_listed) {
                let (slot, score) = (at as usize / width, at as usize % width);
                if let Ok(place) = listed.binary_search_by_key(&slot, |&(_, slot)| slot) {
                    weights[place * width + score] = weight;
                }
            }
            steps.push(PathStep {
                penalty: path.penalties[step],
                loss: path.losses[step],
                error: path.errors[step],
                non_zero: count as usize,
                weights,
            });
        }
        Ok(steps)
    }
}
