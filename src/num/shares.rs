//! Deals the items of a job to the threads of the crew.
//!
//! Every kind of job has its own copy of [`share_out`], so that only hands over items by number.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use web_time::Instant;

use super::crew;

/// The time that jobs have taken so far.
pub static NANOSECONDS: AtomicU64 = AtomicU64::new(0);

/// Calls `work` on every item, with as many threads as there are workers.
pub fn share_out<W: Send, T: Send>(
    workers: &mut [W],
    items: impl Iterator<Item = T>,
    work: &(impl Fn(&mut W, T) + Sync),
) {
    let (workers, items) = (slots(workers.iter_mut()), slots(items));
    deal(workers.len(), items.len(), &|hand| {
        let Some(worker) = take(&workers[hand.seat]) else { return };
        while let Some(item) = hand.next().and_then(|index| take(&items[index])) {
            work(worker, item);
        }
    });
}

fn slots<T>(items: impl Iterator<Item = T>) -> Vec<Mutex<Option<T>>> {
    let mut slots = Vec::with_capacity(items.size_hint().0);
    for item in items {
        slots.push(Mutex::new(Some(item)));
    }
    slots
}

fn take<T>(slot: &Mutex<Option<T>>) -> Option<T> {
    slot.lock().ok()?.take()
}

fn deal(seats: usize, items: usize, play: &(dyn Fn(&mut Hand) + Sync)) {
    let start = |seat: usize| (items as u64 * seat as u64).div_ceil(seats as u64);
    let share = |seat: usize| Share(AtomicU64::new(start(seat + 1) << 32 | start(seat)));
    let (shares, began): (Vec<_>, _) = ((0..seats).map(share).collect(), Instant::now());
    crew::run(seats, &|seat| play(&mut Hand { shares: &shares, seat, emptied: 0 }));
    NANOSECONDS.fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
}

/// What is left of the items that one thread starts on: their end, above the first one's number.
/// A thread gets the same ones in every job of the same length, so their data is in its own cache.
#[repr(align(128))]
struct Share(AtomicU64);

/// One thread's way through the shares.
struct Hand<'a> {
    shares: &'a [Share],
    seat: usize,
    emptied: usize,
}

impl Hand<'_> {
    /// A thread that has finished its own items helps the others from the far end.
    fn next(&mut self) -> Option<usize> {
        while self.emptied < self.shares.len() {
            let (is_own, owner) =
                (self.emptied == 0, (self.seat + self.emptied) % self.shares.len());
            let shorten = |left: u64| {
                let any = (left as u32) < (left >> 32) as u32;
                any.then(|| if is_own { left + 1 } else { left - (1 << 32) })
            };
            match self.shares[owner].0.try_update(Relaxed, Relaxed, shorten) {
                Ok(left) if is_own => return Some(left as u32 as usize),
                Ok(left) => return Some((left >> 32) as usize - 1),
                Err(_) => self.emptied += 1,
            }
        }
        None
    }
}
