//! The thread pool, whose workers stay awake between one thread's jobs.
//!
//! A tree asks for a fork and join every few dozen microseconds, and waking a sleeping thread takes
//! as long. So a worker watches for the next job for a moment before it goes back to the pool. The
//! caller never waits for a worker to arrive, only for those that have taken up its job, so a busy
//! machine or a busy pool merely leaves it more of the work.
//!
//! With more threads than free cores, a watching worker only holds up one that works. Such a worker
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
const SPIN_TIME: Duration = Duration::from_micros(100);

/// A worker that leaves after less work than this was not worth calling.
const WORTHWHILE: Duration = Duration::from_micros(200);

/// How long one fewer worker is called after that.
const REST: Duration = Duration::from_millis(2);

/// One for each bit of [`JobSlot::present`].
const MOST_THREADS: usize = 64;

/// The parts of [`JobSlot::state`], from the lowest bits up: how many workers are inside the job, how
/// many threads it wants, and its number.
const INSIDE: u32 = 0xff;
const ONE_THREAD: u32 = 1 << 8;
const THREADS_WANTED: u32 = 0xff * ONE_THREAD;
const NEXT_JOB: u32 = 1 << 16;

/// Takes the index of the thread that runs it. The owner's is 0.
type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Where one thread posts its jobs.
struct JobSlot {
    state: AtomicU32,
    /// Points to a [`Job`] on the owner's stack.
    job: AtomicPtr<()>,
    /// A bit for each index whose thread is watching or on its way.
    present: AtomicU64,
    /// Workers that were not worth calling, since the owner last looked.
    wasted: AtomicU32,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    owner: Thread,
}

thread_local! {
    static SLOT: Arc<JobSlot> = Arc::new(JobSlot {
        state: AtomicU32::new(0),
        job: AtomicPtr::default(),
        present: AtomicU64::new(1),
        wasted: AtomicU32::new(0),
        panic: Mutex::new(None),
        owner: thread::current(),
    });
    /// When the last of the resting workers may be called again. They come back one at a time.
    static RESTED: Cell<Option<Instant>> = const { Cell::new(None) };
    static IN_A_JOB: Cell<bool> = const { Cell::new(false) };
}

/// How many threads can work on a job of this thread's. Jobs within jobs are not shared out.
pub fn size() -> usize {
    if IN_A_JOB.get() { 1 } else { rayon::current_num_threads().min(MOST_THREADS) }
}

/// Calls `job` on this thread, and on any worker that comes by before it returns. Each call gets
/// its own index below `threads`, which a thread keeps from job to job.
pub fn run(threads: usize, job: Job) {
    SLOT.with(|slot| {
        slot.job.store((&raw const job).cast_mut().cast(), Relaxed);
        slot.state.fetch_add(NEXT_JOB + threads as u32 * ONE_THREAD, Release);
        if (slot.present.load(Relaxed).trailing_ones() as usize) < threads {
            slot.call_workers(threads);
        }
        slot.attempt(job, 0);
        slot.close();
        if let Some(panic) = slot.panic.lock().ok().and_then(|mut panic| panic.take()) {
            resume_unwind(panic);
        }
    });
}

impl JobSlot {
    fn call_workers(self: &Arc<Self>, threads: usize) {
        let (now, workers) = (Instant::now(), size() - 1);
        let rest = RESTED.get().unwrap_or(now).saturating_duration_since(now);
        let rest = (rest + REST * self.wasted.swap(0, Relaxed)).min(REST * workers as u32);
        RESTED.set(Some(now + rest));
        let resting = rest.div_duration_f32(REST).ceil() as usize;
        for index in 1..threads.min(1 + workers.saturating_sub(resting)) {
            if self.present.fetch_or(1 << index, Relaxed) >> index & 1 == 0 {
                let slot = self.clone();
                rayon::spawn(move || slot.work(index));
            }
        }
    }

    fn attempt(&self, job: Job, index: usize) {
        IN_A_JOB.set(true);
        let outcome = catch_unwind(AssertUnwindSafe(|| job(index)));
        IN_A_JOB.set(false);
        if let Err(panic) = outcome
            && let Ok(mut kept) = self.panic.lock()
        {
            *kept = Some(panic);
        }
    }

    /// Turns further workers away, and waits for those inside.
    fn close(&self) {
        self.state.fetch_and(!THREADS_WANTED, AcqRel);
        let is_empty = || self.state.load(Acquire) & INSIDE == 0;
        if !spin_until(is_empty) {
            while !is_empty() {
                thread::park();
            }
        }
    }

    fn work(&self, index: usize) {
        let (mut last_job, mut worked) = (None, Duration::ZERO);
        let mut state = 0;
        while spin_until(|| {
            state = self.state.load(Relaxed);
            state & THREADS_WANTED > 0 && last_job != Some(state / NEXT_JOB)
        }) {
            if (state & THREADS_WANTED) / ONE_THREAD > index as u32 {
                if self.state.compare_exchange(state, state + 1, Acquire, Relaxed).is_err() {
                    continue;
                }
                let began = (worked < WORTHWHILE).then(Instant::now);
                // SAFETY: the owner stored the pointer before it opened the job, and keeps the job
                // alive until `close` has seen every worker that joined it leave.
                self.attempt(unsafe { *self.job.load(Relaxed).cast::<Job>() }, index);
                if self.state.fetch_sub(1, Release) & (THREADS_WANTED | INSIDE) == 1 {
                    self.owner.unpark();
                }
                worked += began.map_or(Duration::ZERO, |began| began.elapsed());
            }
            last_job = Some(state / NEXT_JOB);
        }
        self.wasted.fetch_add((worked < WORTHWHILE).into(), Relaxed);
        self.present.fetch_and(!(1 << index), Relaxed);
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
        if began.get_or_insert_with(Instant::now).elapsed() > SPIN_TIME {
            return false;
        }
    }
}
