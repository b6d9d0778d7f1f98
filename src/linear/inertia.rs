//! Nesterov's momentum between whole iterations, for methods whose random or changing order gives
//! an extrapolation no pattern to go by. Along a narrow valley it takes the root of their number.

use super::blocks;
use super::objective::{Objective, Point, no_higher};
use crate::error::Result;

/// Nesterov's sequence.
#[derive(Clone, Copy)]
pub struct Clock(f64);

impl Clock {
    pub const START: Self = Self(1.0);

    /// Moves on, and returns the share of the last step that is to be repeated.
    pub fn tick(&mut self) -> f64 {
        let now = self.0;
        self.0 = (1.0 + (1.0 + 4.0 * now * now).sqrt()) / 2.0;
        (now - 1.0) / self.0
    }
}

pub struct Inertia {
    /// The iterations that are left as they are, because most problems need no more.
    delay: u32,
    clock: Clock,
    /// The weights that the last iteration reached.
    origin: Vec<f64>,
    /// Their objective, while the point is ahead of them.
    to_beat: Option<f64>,
}

impl Inertia {
    pub fn new(objective: &Objective<'_>, delay: u32) -> Result<Self> {
        Ok(Self { delay, clock: Clock::START, origin: objective.zeros()?, to_beat: None })
    }

    /// Before an iteration: moves the point on along the last one's step.
    pub async fn lean(&mut self, objective: &Objective<'_>, point: &mut Point) {
        if self.delay > 0 {
            self.delay -= 1;
            return;
        }
        let share = self.clock.tick();
        if share == 0.0 {
            return self.origin.copy_from_slice(&point.weights);
        }
        blocks::update(&mut self.origin, |at, earlier| match point.weights[at] {
            // What the L1 penalty has set to zero stays there.
            0.0 => 0.0,
            now => now + share * (now - earlier),
        })
        .await;
        std::mem::swap(&mut self.origin, &mut point.weights);
        let before = point.objective;
        self.to_beat = Some(before);
        objective.refit(point).await;
        if objective.has_blown_up(point.objective, before) {
            self.settle(objective, point).await;
        }
    }

    /// After an iteration: if the objective has risen, goes back and starts from rest.
    pub async fn settle(&mut self, objective: &Objective<'_>, point: &mut Point) {
        if self.to_beat.take().is_some_and(|before| !no_higher(point.objective, before)) {
            point.weights.copy_from_slice(&self.origin);
            objective.refit(point).await;
            self.clock = Clock::START;
        }
    }
}
