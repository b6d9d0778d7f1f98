//! The progress of many runs, reported as that of one.

use std::cell::RefCell;

use crate::model::Progress;
use crate::num::exp;

/// Of a member's iterations, the first and then one in this many are reported.
const STRIDE: u32 = 10;

pub struct ProgressLog<'a> {
    listener: &'a dyn Fn(&Progress),
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    history: Vec<Progress>,
    /// Totals over all runs, up to the latest iteration.
    iterations: u32,
    passes: f64,
    passes_before_run: f64,
    /// The member at hand: its name, the iterations before it, and those that it should take.
    name: String,
    iterations_before: u32,
    expected: f64,
    /// The share of the plan that is done before it and after it.
    span: [f64; 2],
}

impl<'a> ProgressLog<'a> {
    pub fn new(listener: &'a dyn Fn(&Progress)) -> Self {
        Self { listener, state: RefCell::default() }
    }

    /// Starts a member, which has this `share` of what is left of the plan.
    pub fn begin(&self, name: &str, expected_iterations: u32, share: f64) {
        let state = &mut *self.state.borrow_mut();
        let done = state.span[1];
        state.span = [done, done + (1.0 - done) * share];
        (state.name, state.expected) = (name.to_owned(), expected_iterations.into());
        state.iterations_before = state.iterations;
    }

    pub fn member_has_stepped(&self) -> bool {
        let state = self.state.borrow();
        state.iterations > state.iterations_before
    }

    /// Records one of the driver's iterations.
    pub fn record(&self, of_run: &Progress) {
        let state = &mut *self.state.borrow_mut();
        if of_run.iteration == 1 {
            state.passes_before_run = state.passes;
        }
        state.iterations += 1;
        state.passes = state.passes_before_run + of_run.passes;
        let own = state.iterations - state.iterations_before;
        if own == 1 || own.is_multiple_of(STRIDE) {
            // A member may run past what was expected, so its share only nears 1.
            let share = 1.0 - exp(-2.0 * f64::from(own) / state.expected);
            let [start, end] = state.span;
            let done = Some((start + share * (end - start)).min(0.99));
            self.report(state, Progress { trying: Some(state.name.clone()), done, ..*of_run });
        }
    }

    pub fn last_objective(&self) -> f64 {
        self.state.borrow().history.last().map_or(0.0, |progress| progress.objective)
    }

    /// Reports the finished model, and returns all that was reported.
    pub fn close(self, last: Progress) -> Vec<Progress> {
        let state = &mut *self.state.borrow_mut();
        state.iterations += 1;
        self.report(state, Progress { trying: Some("the blend".into()), done: Some(1.0), ..last });
        std::mem::take(&mut state.history)
    }

    fn report(&self, state: &mut State, progress: Progress) {
        let progress = Progress { iteration: state.iterations, passes: state.passes, ..progress };
        (self.listener)(&progress);
        state.history.push(progress);
    }
}
