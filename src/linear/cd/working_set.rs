//! The weights worth sweeping: those that the L1 penalty does not hold at zero.

use std::ops::Range;

use super::columns::Columns;
use crate::error::Result;
use crate::linear::blocks::{self, BLOCK};
use crate::linear::objective::{Known, Objective, Point};
use crate::num::memory;
use crate::task::pause;

pub struct WorkingSet {
    /// Whether each weight would leave zero, when last looked at.
    restless: Vec<bool>,
    next_look: u32,
}

impl WorkingSet {
    pub fn new(objective: &Objective<'_>) -> Result<Self> {
        Ok(Self {
            restless: memory::filled(true, objective.lines(), objective.width())?,
            next_look: 0,
        })
    }

    /// The columns to sweep for one of `width` scores, whose `weights` end with its intercept.
    pub fn active(
        &self,
        columns: Columns,
        (score, width): (usize, usize),
        weights: &[f64],
    ) -> Vec<u32> {
        let mut active = Vec::new();
        for (column, &weight) in weights[..weights.len() - 1].iter().enumerate() {
            if (weight != 0.0 || self.restless[column * width + score]) && columns.len(column) > 0 {
                active.push(column as u32);
            }
        }
        active
    }

    /// Looks at the gradient if that is known, and otherwise ever more rarely.
    pub async fn review(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Point,
        iteration: u32,
    ) -> Result<()> {
        let is_due = iteration >= self.next_look || point.known == Known::Gradient;
        if objective.penalty.l1 == 0.0 || !is_due {
            return Ok(());
        }
        objective.differentiate(point).await?;
        self.next_look = iteration + (1 + iteration / 2).min(10);
        for weights in blocks::ranges(0..self.restless.len(), 8 * BLOCK) {
            self.look(objective, point, weights);
            pause().await;
        }
        Ok(())
    }

    fn look(&mut self, objective: &Objective<'_>, point: &Point, weights: Range<usize>) {
        let width = objective.width();
        for at in weights {
            // Those that are near to leaving zero may do so before the next look.
            let threshold = 0.9 * objective.penalty.of(at / width).l1;
            self.restless[at] = point.weights[at] != 0.0 || point.gradient[at].abs() > threshold;
        }
    }
}
