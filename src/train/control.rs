//! The caller's side of a run: the clock, the request to stop, and where progress goes.

use std::cell::Cell;

use web_time::Instant;

use crate::model::{Progress, StopReason};
use crate::task;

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

/// How many seconds a kind of work may go on once the run is due to end. They rise in the order of
/// the phases, so that each gets some time and all are over within a second.
#[derive(Clone, Copy)]
pub struct Grace(f64);

impl Grace {
    /// Checks of the data, which only warn.
    pub const CHECKS: Self = Self(0.2);
    /// An iteration, when there is an earlier one to return.
    pub const STEP: Self = Self(0.2);
    /// Weighing the members of `auto`, of which the best would do alone.
    pub const BLEND: Self = Self(0.5);
    /// All that leads to a first iteration.
    pub const START: Self = Self(0.6);
    /// What a later run with `init` needs to know of the rows.
    pub const EVIDENCE: Self = Self(0.7);
    /// The metrics of the finished model.
    pub const METRICS: Self = Self(0.85);
}

/// Ends work that outlasts `stop` or the time limit.
pub struct Deadline<'a> {
    control: Control<'a>,
    time_limit: Option<f64>,
    /// When the request to stop was first seen.
    stopped_at: Cell<Option<f64>>,
}

impl<'a> Deadline<'a> {
    pub fn new(control: &Control<'a>, time_limit: Option<f64>) -> Self {
        Self { control: *control, time_limit, stopped_at: Cell::new(None) }
    }

    pub fn reason(&self) -> Option<StopReason> {
        self.control.interruption(self.time_limit)
    }

    pub fn is_past(&self, Grace(grace): Grace) -> bool {
        if self.stopped_at.get().is_none() && (self.control.stop_requested)() {
            self.stopped_at.set(Some(self.control.seconds()));
        }
        let mut dues = self.time_limit.into_iter().chain(self.stopped_at.get());
        dues.any(|due| self.control.seconds() >= due + grace)
    }

    /// The result of the work, unless it had to be dropped.
    pub async fn allow<F: Future>(&self, grace: Grace, work: F) -> Option<F::Output> {
        task::unless(|| self.is_past(grace), work).await
    }
}
