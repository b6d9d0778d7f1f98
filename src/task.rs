//! Long work as coroutines.
//!
//! Anything that can run for more than a few milliseconds is an `async fn` that awaits [`pause`]
//! between bounded pieces of work. Nothing ever waits for an event: the pauses only let the caller
//! report progress, serve other calls, or cancel by dropping the future. They change no result.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

/// Hands control to the caller once. It costs about as much as reading a clock.
pub async fn pause() {
    let mut paused = false;
    poll_fn(|_| if std::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending })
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

/// Runs a task up to its next pause.
pub fn resume<F: Future + ?Sized>(task: Pin<&mut F>) -> Poll<F::Output> {
    task.poll(&mut Context::from_waker(Waker::noop()))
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
