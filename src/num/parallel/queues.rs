//! Gives each thread a queue of a job's items. One that has emptied its own steals from the others.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::pool;

/// Calls `work` on every item, with as many threads as there is scratch space for.
pub fn share_out<S: Send, T: Send>(
    scratch: &mut [S],
    items: impl Iterator<Item = T>,
    work: &(dyn Fn(&mut S, T) + Sync),
) {
    let (scratch, items) = (to_take(scratch.iter_mut()), to_take(items));
    run(scratch.len(), items.len(), &|thread, next| {
        let Some(scratch) = take(&scratch[thread]) else { return };
        while let Some(item) = next().and_then(|index| take(&items[index])) {
            work(scratch, item);
        }
    });
}

/// Gives the index of a thread's next item.
type Next<'a> = &'a dyn Fn() -> Option<usize>;

fn run(threads: usize, items: usize, job: &(dyn Fn(usize, Next) + Sync)) {
    let start = |thread: usize| (items as u64 * thread as u64).div_ceil(threads as u64);
    let queue = |thread: usize| Queue(AtomicU64::new(start(thread + 1) << 32 | start(thread)));
    let queues: Vec<_> = (0..threads).map(queue).collect();
    pool::run(threads, &|thread| {
        let steal =
            || queues[thread + 1..].iter().chain(&queues[..thread]).find_map(Queue::pop_back);
        job(thread, &|| queues[thread].pop_front().or_else(steal));
    });
}

fn to_take<T>(items: impl Iterator<Item = T>) -> Vec<Mutex<Option<T>>> {
    items.map(|item| Mutex::new(Some(item))).collect()
}

fn take<T>(item: &Mutex<Option<T>>) -> Option<T> {
    item.lock().ok()?.take()
}

/// The indices that are left of a thread's items: their end in the high half, their start in the low.
/// A thread gets the same ones in every job of the same length, so their data is in its own cache.
#[repr(align(128))]
struct Queue(AtomicU64);

impl Queue {
    fn pop_front(&self) -> Option<usize> {
        self.shorten(|left| left + 1).map(|left| left as u32 as usize)
    }

    fn pop_back(&self) -> Option<usize> {
        self.shorten(|left| left - (1 << 32)).map(|left| (left >> 32) as usize - 1)
    }

    /// What was left before, unless that was nothing.
    fn shorten(&self, shorter: impl Fn(u64) -> u64) -> Option<u64> {
        let unless_empty = |left: u64| ((left as u32) < (left >> 32) as u32).then(|| shorter(left));
        self.0.try_update(Relaxed, Relaxed, unless_empty).ok()
    }
}
