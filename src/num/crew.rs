//! Pool threads that stay awake between one thread's jobs.
//!
//! A tree asks for a fork and join every few dozen microseconds, and waking a sleeping thread takes
//! as long. So a helper watches for the next job for a moment before it goes back to the pool. The
//! caller never waits for a helper to arrive, only for those that have taken up its job, so a busy
//! machine or a busy pool merely leaves it more of the work.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::thread::{self, Thread};

/// About 100 microseconds of watching. WebAssembly has no instruction that slows a spin.
const PATIENCE: u32 = if cfg!(target_arch = "wasm32") { 200_000 } else { 4000 };

/// The parts of [`Board::state`].
const INSIDE: u32 = OPEN - 1;
const OPEN: u32 = 1 << 15;
const NEXT_JOB: u32 = OPEN << 1;

type Job<'a> = &'a (dyn Fn() + Sync);

/// Where one thread posts its jobs.
struct Board {
    /// The job's number, whether helpers may still join it, and how many are inside it.
    state: AtomicU32,
    /// Points to a [`Job`] on the owner's stack.
    job: AtomicPtr<()>,
    /// Helpers that are watching or on their way.
    helpers: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    owner: Thread,
}

thread_local! {
    static BOARD: Arc<Board> = Arc::new(Board {
        state: AtomicU32::new(0),
        job: AtomicPtr::default(),
        helpers: AtomicUsize::new(0),
        panic: Mutex::new(None),
        owner: thread::current(),
    });
    static IN_A_JOB: Cell<bool> = const { Cell::new(false) };
}

/// How many threads can work on a job of this thread's. Jobs within jobs are not shared out.
pub fn size() -> usize {
    if IN_A_JOB.get() { 1 } else { rayon::current_num_threads() }
}

/// Calls `job` on this thread, and on any helper that comes by before it returns.
pub fn run(helpers: usize, job: Job) {
    BOARD.with(|board| {
        board.job.store((&raw const job).cast_mut().cast(), Relaxed);
        board.state.fetch_add(NEXT_JOB | OPEN, Release);
        for _ in board.helpers.load(Relaxed)..helpers {
            board.helpers.fetch_add(1, Relaxed);
            let board = board.clone();
            rayon::spawn(move || board.help());
        }
        board.attempt(job);
        board.close();
        if let Some(panic) = board.panic.lock().ok().and_then(|mut panic| panic.take()) {
            resume_unwind(panic);
        }
    });
}

impl Board {
    fn attempt(&self, job: Job) {
        IN_A_JOB.set(true);
        if let (Err(panic), Ok(mut slot)) = (catch_unwind(AssertUnwindSafe(job)), self.panic.lock())
        {
            *slot = Some(panic);
        }
        IN_A_JOB.set(false);
    }

    /// Turns further helpers away, and waits for those inside.
    fn close(&self) {
        self.state.fetch_and(!OPEN, AcqRel);
        let mut spins = 0;
        while self.state.load(Acquire) & INSIDE > 0 {
            if spins < PATIENCE {
                spins += 1;
                std::hint::spin_loop();
            } else {
                thread::park();
            }
        }
    }

    fn help(&self) {
        let (mut last_job, mut spins) = (None, 0);
        while spins < PATIENCE {
            let state = self.state.load(Relaxed);
            let job_number = Some(state / NEXT_JOB);
            if state & OPEN == 0 || job_number == last_job {
                spins += 1;
                std::hint::spin_loop();
            } else if self.state.compare_exchange_weak(state, state + 1, Acquire, Relaxed).is_ok() {
                // SAFETY: the owner stored the pointer before it opened the job, and keeps the job
                // alive until `close` has seen every helper that joined it leave.
                self.attempt(unsafe { *self.job.load(Relaxed).cast::<Job>() });
                if self.state.fetch_sub(1, Release) & (OPEN | INSIDE) == 1 {
                    self.owner.unpark();
                }
                (last_job, spins) = (job_number, 0);
            }
        }
        self.helpers.fetch_sub(1, Relaxed);
    }
}
