//! The weights worth sweeping: those that the L1 penalty does not hold at zero.

use super::columns::Columns;
use crate::error::Result;
use crate::linear::objective::{Iterate, Objective};
use crate::num::memory;

pub struct WorkingSet {
    /// Whether each weight would leave zero, when last looked at.
    active: Vec<bool>,
    iterations: u32,
    next_review: u32,
}

impl WorkingSet {
    pub fn new(objective: &Objective<'_>) -> Result<Self> {
        Ok(Self {
            active: memory::filled(true, objective.features(), objective.width())?,
            iterations: 0,
            next_review: 0,
        })
    }

    pub fn restart(&mut self) {
        (self.iterations, self.next_review) = (0, 0);
    }

    /// The columns to sweep for one of `width` scores, whose `weights` end with its intercept.
    pub fn columns(
        &self,
        columns: Columns,
        score: usize,
        width: usize,
        weights: &[f64],
    ) -> Vec<u32> {
        let mut active = Vec::new();
        for (column, &weight) in weights[..weights.len() - 1].iter().enumerate() {
            if (weight != 0.0 || self.active[column * width + score]) && columns.len(column) > 0 {
                active.push(column as u32);
            }
        }
        active
    }

    /// Looks at the gradient if that is known, and otherwise ever more rarely.
    pub async fn review(&mut self, objective: &Objective<'_>, point: &mut Iterate) -> Result<()> {
        let iteration = self.iterations;
        self.iterations += 1;
        let is_due = iteration >= self.next_review || point.has_gradient;
        if objective.penalty.l1 == 0.0 || !is_due {
            return Ok(());
        }
        objective.differentiate(point).await?;
        let (width, mut was_enough) = (objective.width(), iteration > 0);
        for at in 0..self.active.len() {
            let (slope, l1) = (point.gradient[at].abs(), objective.penalty.of(at / width).l1);
            was_enough &= self.active[at] || slope <= l1 || l1 == 0.0;
            // Those that are near to leaving zero may do so before the next look.
            self.active[at] = point.weights[at] != 0.0 || slope > 0.9 * l1;
        }
        let wait = if was_enough { 2 * iteration } else { (1 + iteration / 2).min(10) };
        self.next_review = iteration + wait;
        Ok(())
    }
}
