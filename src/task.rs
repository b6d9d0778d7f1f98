//! Long work as coroutines.
//!
//! A pass over the data, a tree or a chunk of input is an `async fn` that awaits [`pause`] between
//! its pieces, which are ordinary functions. Nothing ever waits for an event: the pauses only let
//! the caller report progress, serve other calls, or cancel by dropping the future. They change no
//! result.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

thread_local! {
    /// Says whether the task that this thread is running may pass over a pause.
    static HAS_TIME: Cell<fn() -> bool> = const { Cell::new(|| false) };
}

/// Hands control to the caller once, if it wants it. It costs about as much as reading a clock.
pub async fn pause() {
    let mut goes_on = HAS_TIME.get()();
    poll_fn(|_| if std::mem::replace(&mut goes_on, true) { Poll::Ready(()) } else { Poll::Pending })
        .await
}

/// Counts the work of a serial loop, and pauses after every `SLICE` of it.
#[derive(Default)]
pub struct Pace<const SLICE: usize>(usize);

impl<const SLICE: usize> Pace<SLICE> {
    /// What a turn of the loop costs, even with no work in it.
    const TURN: usize = 16;

    #[inline]
    pub async fn spend(&mut self, work: usize) {
        self.0 += work + Self::TURN;
        if self.0 >= SLICE {
            self.0 = 0;
            pause().await;
        }
    }
}

/// The task's result, unless `is_due` says at one of its pauses that it must be dropped.
pub async fn unless<F: Future>(is_due: impl Fn() -> bool, task: F) -> Option<F::Output> {
    let mut task = Box::pin(task);
    poll_fn(|context| match task.as_mut().poll(context) {
        Poll::Ready(output) => Poll::Ready(Some(output)),
        Poll::Pending if is_due() => Poll::Ready(None),
        Poll::Pending => Poll::Pending,
    })
    .await
}

/// Runs a task up to its next pause.
pub fn resume<F: Future + ?Sized>(task: Pin<&mut F>) -> Poll<F::Output> {
    resume_while(|| false, task)
}

/// Runs a task up to the first pause at which there is no more time.
pub fn resume_while<F: Future + ?Sized>(
    has_time: fn() -> bool,
    task: Pin<&mut F>,
) -> Poll<F::Output> {
    let outer = HAS_TIME.replace(has_time);
    let state = task.poll(&mut Context::from_waker(Waker::noop()));
    HAS_TIME.set(outer);
    state
}

/// Runs a task to its end.
pub fn finish<F: Future>(task: F) -> F::Output {
    let mut task = pin!(task);
    loop {
        if let Poll::Ready(output) = resume(task.as_mut()) {
            return output;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_are_passed_over_while_there_is_time_but_not_those_of_an_inner_task() {
        let task = pin!(async {
            let inner = resume(pin!(pause()));
            pause().await;
            inner
        });
        assert_eq!(resume_while(|| true, task), Poll::Ready(Poll::Pending));
    }

    #[test]
    fn a_task_is_dropped_at_the_first_pause_after_it_is_due() {
        for (due, expected) in [(3, (None, 3)), (9, (Some(()), 5))] {
            let steps = Cell::new(0);
            let count = async {
                for step in 1..=5 {
                    steps.set(step);
                    pause().await;
                }
            };
            assert_eq!((finish(unless(|| steps.get() >= due, count)), steps.get()), expected);
        }
    }
}
