//! Pool threads that stay awake between one thread's jobs.
//!
//! A tree asks for a fork and join every few dozen microseconds, and waking a sleeping thread takes
//! as long. So a helper watches for the next job for a moment before it goes back to the pool. The
//! caller never waits for a helper to arrive, only for those that have taken up its job, so a busy
//! machine or a busy pool merely leaves it more of the work.
//!
//! With more threads than free cores, a watching helper only holds up one that works. Such a helper
//! leaves having done next to nothing, and for a while one fewer is called.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex};
use std::thread::{self, Thread};
use std::time::Duration;

use web_time::Instant;

/// How long a thread spins before it sleeps.
const PATIENCE: Duration = Duration::from_micros(100);

/// A helper that leaves after less work than this was not worth calling.
const WORTHWHILE: Duration = Duration::from_micros(200);

/// How long one fewer helper is called after that.
const REST: Duration = Duration::from_millis(2);

/// One for each bit of [`Board::taken`].
const SEATS: usize = 64;

/// The parts of [`Board::state`], from the lowest bits up: how many helpers are inside the job, how
/// many seats it has open, and its number.
const INSIDE: u32 = 0xff;
const ONE_SEAT: u32 = 1 << 8;
const OPEN_SEATS: u32 = 0xff * ONE_SEAT;
const NEXT_JOB: u32 = 1 << 16;

/// Takes the number of the thread's seat. The owner's is 0.
type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Where one thread posts its jobs.
struct Board {
    state: AtomicU32,
    /// Points to a [`Job`] on the owner's stack.
    job: AtomicPtr<()>,
    /// A bit for each seat whose thread is watching or on its way.
    taken: AtomicU64,
    /// Helpers that were not worth calling, since the owner last looked.
    wasted: AtomicU32,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    owner: Thread,
}

thread_local! {
    static BOARD: Arc<Board> = Arc::new(Board {
        state: AtomicU32::new(0),
        job: AtomicPtr::default(),
        taken: AtomicU64::new(1),
        wasted: AtomicU32::new(0),
        panic: Mutex::new(None),
        owner: thread::current(),
    });
    /// When the last of the resting helpers may be called again. They come back one at a time.
    static RESTED: Cell<Option<Instant>> = const { Cell::new(None) };
    static IN_A_JOB: Cell<bool> = const { Cell::new(false) };
}

/// How many threads can work on a job of this thread's. Jobs within jobs are not shared out.
pub fn size() -> usize {
    if IN_A_JOB.get() { 1 } else { rayon::current_num_threads().min(SEATS) }
}

/// Calls `job` on this thread, and on any helper that comes by before it returns. Each call gets
/// its own number below `seats`, which a thread keeps from job to job.
pub fn run(seats: usize, job: Job) {
    BOARD.with(|board| {
        board.job.store((&raw const job).cast_mut().cast(), Relaxed);
        board.state.fetch_add(NEXT_JOB + seats as u32 * ONE_SEAT, Release);
        if (board.taken.load(Relaxed).trailing_ones() as usize) < seats {
            board.call_helpers(seats);
        }
        board.attempt(job, 0);
        board.close();
        if let Some(panic) = board.panic.lock().ok().and_then(|mut panic| panic.take()) {
            resume_unwind(panic);
        }
    });
}

impl Board {
    fn call_helpers(self: &Arc<Self>, seats: usize) {
        let (now, helpers) = (Instant::now(), size() - 1);
        let rest = RESTED.get().unwrap_or(now).saturating_duration_since(now);
        let rest = (rest + REST * self.wasted.swap(0, Relaxed)).min(REST * helpers as u32);
        RESTED.set(Some(now + rest));
        let resting = rest.div_duration_f32(REST).ceil() as usize;
        for seat in 1..seats.min(1 + helpers.saturating_sub(resting)) {
            if self.taken.fetch_or(1 << seat, Relaxed) >> seat & 1 == 0 {
                let board = self.clone();
                rayon::spawn(move || board.help(seat));
            }
        }
    }

    fn attempt(&self, job: Job, seat: usize) {
        IN_A_JOB.set(true);
        let outcome = catch_unwind(AssertUnwindSafe(|| job(seat)));
        IN_A_JOB.set(false);
        if let Err(panic) = outcome
            && let Ok(mut slot) = self.panic.lock()
        {
            *slot = Some(panic);
        }
    }

    /// Turns further helpers away, and waits for those inside.
    fn close(&self) {
        self.state.fetch_and(!OPEN_SEATS, AcqRel);
        let is_empty = || self.state.load(Acquire) & INSIDE == 0;
        if !spin_until(is_empty) {
            while !is_empty() {
                thread::park();
            }
        }
    }

    fn help(&self, seat: usize) {
        let (mut last_job, mut worked) = (None, Duration::ZERO);
        let mut state = 0;
        while spin_until(|| {
            state = self.state.load(Relaxed);
            state & OPEN_SEATS > 0 && last_job != Some(state / NEXT_JOB)
        }) {
            if (state & OPEN_SEATS) / ONE_SEAT > seat as u32 {
                if self.state.compare_exchange(state, state + 1, Acquire, Relaxed).is_err() {
                    continue;
                }
                let began = (worked < WORTHWHILE).then(Instant::now);
                // SAFETY: the owner stored the pointer before it opened the job, and keeps the job
                // alive until `close` has seen every helper that joined it leave.
                self.attempt(unsafe { *self.job.load(Relaxed).cast::<Job>() }, seat);
                if self.state.fetch_sub(1, Release) & (OPEN_SEATS | INSIDE) == 1 {
                    self.owner.unpark();
                }
                worked += began.map_or(Duration::ZERO, |began| began.elapsed());
            }
            last_job = Some(state / NEXT_JOB);
        }
        self.wasted.fetch_add((worked < WORTHWHILE).into(), Relaxed);
        self.taken.fetch_and(!(1 << seat), Relaxed);
    }
}

/// Whether the condition came true in time.
fn spin_until(mut condition: impl FnMut() -> bool) -> bool {
    // A spin is far shorter in WebAssembly, which has no instruction that slows it.
    const SPINS: u32 = if cfg!(target_arch = "wasm32") { 8192 } else { 256 };
    let mut began = None;
    loop {
        for _ in 0..SPINS {
            if condition() {
                return true;
            }
            std::hint::spin_loop();
        }
        if began.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
    }
}
