//! The weights worth sweeping: those that the L1 penalty does not hold at zero.

use crate::error::Result;
use crate::linear::blocks;
use crate::linear::objective::{Known, Objective, Point};
use crate::num::memory;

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

    pub fn holds(&self, at: usize, weight: f64) -> bool {
        weight != 0.0 || self.restless[at]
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
        let width = objective.width();
        blocks::each(self.restless.chunks_mut(4096).enumerate(), |(block, flags)| {
            for (at, restless) in (block * 4096..).zip(flags) {
                // Those that are near to leaving zero may do so before the next look.
                let threshold = 0.9 * objective.penalty.of(at / width).l1;
                *restless = point.weights[at] != 0.0 || point.gradient[at].abs() > threshold;
            }
        })
        .await;
        Ok(())
    }
}
