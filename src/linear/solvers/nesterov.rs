//! Nesterov's momentum: an iteration starts from w + β (w - previous w), where β = (t - 1) / t' and
//! t' = (1 + √(1 + 4t²)) / 2. It restarts whenever the objective rises.
//!
//! O'Donoghue and Candès 2015, "Adaptive restart for accelerated gradient schemes".

use crate::error::Result;
use crate::linear::objective::{Iterate, Objective, no_higher};
use crate::linear::vectors;

/// Nesterov's sequence.
#[derive(Clone, Copy)]
pub struct Sequence(f64);

impl Sequence {
    pub const START: Self = Self(1.0);

    /// Moves on, and returns the share of the last step that is to be repeated.
    pub fn advance(&mut self) -> f64 {
        let now = self.0;
        self.0 = (1.0 + (1.0 + 4.0 * now * now).sqrt()) / 2.0;
        (now - 1.0) / self.0
    }
}

/// Momentum between whole iterations, for methods whose random or changing order gives Anderson
/// extrapolation no pattern to go by. Along a narrow valley it takes the root of their number.
pub struct Acceleration {
    /// The iterations that are left as they are, because most problems need no more.
    delay: u32,
    sequence: Sequence,
    /// The weights that the last iteration reached.
    origin: Vec<f64>,
    /// Their objective, while the point is ahead of them.
    to_beat: Option<f64>,
}

impl Acceleration {
    pub fn new(objective: &Objective<'_>, delay: u32) -> Result<Self> {
        Ok(Self { delay, sequence: Sequence::START, origin: objective.zeros()?, to_beat: None })
    }

    /// Before an iteration: moves the point on along the last one's step.
    pub async fn extrapolate(&mut self, objective: &Objective<'_>, point: &mut Iterate) {
        if self.delay > 0 {
            self.delay -= 1;
            return;
        }
        let share = self.sequence.advance();
        if share == 0.0 {
            return self.origin.copy_from_slice(&point.weights);
        }
        vectors::update(&mut self.origin, |at, earlier| match point.weights[at] {
            // What the L1 penalty has set to zero stays there.
            0.0 => 0.0,
            now => now + share * (now - earlier),
        });
        objective.penalty.hold_signs(&mut self.origin);
        std::mem::swap(&mut self.origin, &mut point.weights);
        let before = point.objective;
        self.to_beat = Some(before);
        objective.reevaluate(point).await;
        if objective.has_blown_up(point.objective, before) {
            self.restart_if_worse(objective, point).await;
        }
    }

    /// After an iteration: if the objective has risen, goes back and starts from rest.
    pub async fn restart_if_worse(&mut self, objective: &Objective<'_>, point: &mut Iterate) {
        if self.to_beat.take().is_some_and(|before| !no_higher(point.objective, before)) {
            point.weights.copy_from_slice(&self.origin);
            objective.reevaluate(point).await;
            self.sequence = Sequence::START;
        }
    }
}
