//! The caller's side of a run: the clock, the request to stop, and where progress goes.

use web_time::Instant;

use crate::model::{Progress, StopReason};

#[derive(Clone, Copy)]
pub struct Control<'a> {
    started: Instant,
    pub stop_requested: &'a dyn Fn() -> bool,
    pub on_progress: &'a dyn Fn(&Progress),
}

impl<'a> Control<'a> {
    /// Starts the clock.
    pub fn new(stop_requested: &'a dyn Fn() -> bool, on_progress: &'a dyn Fn(&Progress)) -> Self {
        Self { started: Instant::now(), stop_requested, on_progress }
    }

    /// The same clock and the same request to stop, with progress going elsewhere.
    pub fn reporting_to(self, on_progress: &'a dyn Fn(&Progress)) -> Self {
        Self { on_progress, ..self }
    }

    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Why the run must end now with what it has, if it must.
    pub fn interruption(&self, time_limit: Option<f64>) -> Option<StopReason> {
        if (self.stop_requested)() {
            return Some(StopReason::Stopped);
        }
        time_limit.filter(|&limit| self.seconds() >= limit).map(|_| StopReason::TimeLimit)
    }
}
