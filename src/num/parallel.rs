//! The only door to other threads.
//!
//! Work must not allocate much: the allocator has one lock, and V8 can trap when one thread grows
//! the memory while another touches the new pages. Allocate first, then share out the pieces.

use std::ops::Range;

#[cfg(feature = "threads")]
use super::shares;
use crate::task::pause;

/// The work that each thread does between two pauses, in nanoseconds.
pub const SLICE: usize = 4_000_000;

/// The most items that each thread does between two pauses.
const MOST_ITEMS: usize = 4096;

/// Less work than this, in nanoseconds, takes longer to hand to another thread than to do.
const LEAST_SHARE: usize = 3000;

/// How many threads share the work. Results must never depend on it.
pub fn threads() -> usize {
    #[cfg(feature = "threads")]
    return super::crew::size();
    #[cfg(not(feature = "threads"))]
    1
}

/// How long all jobs so far were open to several threads. The rest of the time was serial.
#[cfg(all(target_arch = "wasm32", feature = "trainer"))]
pub fn shared_seconds() -> f64 {
    #[cfg(feature = "threads")]
    return shares::NANOSECONDS.load(std::sync::atomic::Ordering::Relaxed) as f64 / 1e9;
    #[cfg(not(feature = "threads"))]
    0.0
}

/// Calls `work` on every item, on whichever thread is free.
pub fn for_each<I>(items: I, work: impl Fn(I::Item) + Sync)
where
    I: Iterator<Item: Send>,
{
    for_each_with(&mut vec![(); threads()], items, |(), item| work(item));
}

/// Like [`for_each`], and lends each thread one of the `workers` as its scratch space.
pub fn for_each_with<W: Send, I>(workers: &mut [W], items: I, work: impl Fn(&mut W, I::Item) + Sync)
where
    I: Iterator<Item: Send>,
{
    #[cfg(feature = "threads")]
    if let seats @ 2.. = items.size_hint().1.unwrap_or(usize::MAX).min(workers.len()).min(threads())
    {
        return shares::share_out(&mut workers[..seats], items, &work);
    }
    for item in items {
        work(&mut workers[0], item);
    }
}

/// [`for_each`] with pauses, for items that take about `nanoseconds` each.
pub async fn paced<I>(items: I, nanoseconds: usize, work: impl Fn(I::Item) + Sync)
where
    I: ExactSizeIterator<Item: Send>,
{
    paced_with(&mut vec![(); threads()], items, nanoseconds, |(), item| work(item)).await;
}

/// [`paced`] with each item's index. It is compiled once for each type, whatever the work.
pub async fn paced_indexed<T: Send>(
    items: &mut [T],
    nanoseconds: usize,
    work: &(dyn Fn(usize, &mut T) + Sync),
) {
    paced(items.iter_mut().enumerate(), nanoseconds, |(index, item)| work(index, item)).await;
}

/// [`for_each_with`] with pauses, for items that take about `nanoseconds` each.
pub async fn paced_with<W: Send, I>(
    workers: &mut [W],
    mut items: I,
    nanoseconds: usize,
    work: impl Fn(&mut W, I::Item) + Sync,
) where
    I: ExactSizeIterator<Item: Send>,
{
    let (useful, wave) = pace(items.len(), nanoseconds, workers.len());
    loop {
        for_each_with(&mut workers[..useful], items.by_ref().take(wave), &work);
        if items.len() == 0 {
            return;
        }
        pause().await;
    }
}

/// How many workers are worth using, and how many items they do between two pauses.
fn pace(items: usize, nanoseconds: usize, workers: usize) -> (usize, usize) {
    let useful = (items.saturating_mul(nanoseconds) / LEAST_SHARE).max(1).min(workers);
    (useful, (SLICE / nanoseconds.max(1)).clamp(1, MOST_ITEMS) * useful.max(1))
}

/// Calls `work` with the start and the contents of every chunk of `size` items.
pub fn for_chunks<T: Send>(items: &mut [T], size: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    for_each(items.chunks_mut(size).enumerate(), |(index, chunk)| work(index * size, chunk));
}

/// Adds up `work` over fixed blocks of `0..length`, in fixed order.
pub fn sum(length: usize, block: usize, work: &(dyn Fn(Range<usize>) -> f64 + Sync)) -> f64 {
    let mut parts = vec![0.0; length.div_ceil(block)];
    for_each(parts.iter_mut().enumerate(), |(index, part)| {
        *part = work(index * block..length.min((index + 1) * block));
    });
    parts.iter().sum()
}

/// Runs `work` with a pool of its own.
#[cfg(all(test, feature = "threads"))]
pub fn with_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

#[cfg(all(test, feature = "threads"))]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::task;

    #[test]
    fn every_item_is_visited_once_in_many_small_jobs() {
        let mut visits = [0; 37];
        with_threads(5, || {
            (0..3000).for_each(|_| for_each(visits.iter_mut(), |count| *count += 1));
            task::finish(paced(visits.iter_mut(), SLICE, |count| *count += 1));
        });
        assert_eq!(visits, [3001; 37]);
    }

    #[test]
    fn all_threads_take_part_and_jobs_can_nest() {
        let everyone = Barrier::new(4);
        let nested = |outer: Range<usize>| {
            everyone.wait();
            sum(10, 3, &|range| range.map(|term| (term * outer.start) as f64).sum())
        };
        assert_eq!(with_threads(4, || sum(4, 1, &nested)), 45.0 + 90.0 + 135.0);
    }

    #[test]
    fn a_panic_reaches_the_caller_and_leaves_the_pool_working() {
        with_threads(3, || {
            assert!(
                std::panic::catch_unwind(|| for_each(0..50, |index| assert_ne!(index, 20)))
                    .is_err()
            );
            assert_eq!(sum(3, 1, &|range| range.end as f64), 6.0);
        });
    }
}
