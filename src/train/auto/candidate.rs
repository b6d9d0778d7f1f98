//! A trained member, which the blend may or may not use.

use super::members::Role;
use crate::error::Warning;
use crate::model::{Scorer, StopReason};

pub struct Candidate {
    pub name: &'static str,
    pub role: Role,
    pub scorer: Scorer,
    /// The penalty that a linear member chose.
    pub l2: Option<f64>,
    /// The fold models' scores of their held-out rows, offsets included.
    pub scores: Vec<f64>,
    /// The mean loss on those rows or, without any, the training objective.
    pub loss: f64,
    /// Whether those scores leave no other member anything to win.
    pub separates_classes: bool,
    pub iterations: u32,
    /// The estimated cost of all its runs.
    pub cost: f64,
    pub stop_reason: StopReason,
    pub warnings: Vec<Warning>,
}

impl Candidate {
    pub fn has_trees(&self) -> bool {
        !self.scorer.trees().is_empty()
    }

    pub fn is_constant(&self) -> bool {
        self.scorer.linear().is_none()
            && self.scorer.trees().iter().all(|tree| tree.splits.is_empty())
    }

    /// How much of it counts as linear, when columns are given their importance.
    pub fn linear_share(&self) -> f64 {
        match self.scorer.linear() {
            None => 0.0,
            Some(_) if self.has_trees() => 0.5,
            Some(_) => 1.0,
        }
    }
}
