//! The one way to share out a loop: hand an iterator of independent items to [`for_each`].
//!
//! | | Returns at once | A long pass, which pauses |
//! | --- | --- | --- |
//! | Items hold their own output | [`for_each`] | [`paced`] |
//! | Each thread has scratch space | [`for_each_with`] | [`paced_with`] |
//! | Each item gives a result | [`map`] | [`paced_map`] |
//!
//! Items are usually [`ranges`], zipped with the `chunks_mut` of an output. They must depend on the
//! data alone, and results be added in order ([`total`]), so that the thread count changes no bit.
//! A loop inside another's item stays on that item's thread.
//!
//! Work must not allocate much: the allocator has one lock, and V8 can trap when one thread grows
//! the memory while another touches the new pages. Allocate first, then share out the pieces.

#[cfg(feature = "threads")]
mod pool;
#[cfg(feature = "threads")]
mod queues;

use std::ops::Range;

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
    return pool::size();
    #[cfg(not(feature = "threads"))]
    1
}

/// How many threads are worth using on work that takes one thread about `nanoseconds`.
pub fn useful_threads(nanoseconds: usize) -> usize {
    (nanoseconds / LEAST_SHARE).clamp(1, threads())
}

/// `whole` in pieces of `size`, of which the last may be shorter.
pub fn ranges(whole: Range<usize>, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    whole.clone().step_by(size).map(move |start| start..whole.end.min(start.saturating_add(size)))
}

/// Calls `work` on every item, on whichever thread is free.
pub fn for_each<I>(items: I, work: impl Fn(I::Item) + Sync)
where
    I: Iterator<Item: Send>,
{
    for_each_with(&mut vec![(); threads()], items, |(), item| work(item));
}

/// [`for_each`] for a loop that may be too short to share. It takes about `nanoseconds` in all.
pub fn for_each_if_worth<I>(nanoseconds: usize, items: I, work: impl Fn(I::Item) + Sync)
where
    I: Iterator<Item: Send>,
{
    for_each_with(&mut vec![(); useful_threads(nanoseconds)], items, |(), item| work(item));
}

/// Like [`for_each`], and lends each thread one of `scratch`. No more threads than that take part.
pub fn for_each_with<S: Send, I>(
    scratch: &mut [S],
    mut items: I,
    work: impl Fn(&mut S, I::Item) + Sync,
) where
    I: Iterator<Item: Send>,
{
    let useful = items.size_hint().1.unwrap_or(usize::MAX).min(scratch.len());
    visit(&mut scratch[..useful], &mut || items.next(), &work);
}

/// Through `dyn`, so that `work` is compiled once, and this only for each type of item.
#[inline(never)]
fn visit<S: Send, T: Send>(
    scratch: &mut [S],
    next: &mut dyn FnMut() -> Option<T>,
    work: &(dyn Fn(&mut S, T) + Sync),
) {
    let items = std::iter::from_fn(next);
    #[cfg(feature = "threads")]
    if let count @ 2.. = scratch.len().min(threads()) {
        return queues::share_out(&mut scratch[..count], items, work);
    }
    for item in items {
        work(&mut scratch[0], item);
    }
}

/// The result of `work` on every item, in the items' order.
pub fn map<I, R: Send>(items: I, work: impl Fn(I::Item) -> R + Sync) -> Vec<R>
where
    I: ExactSizeIterator<Item: Send>,
{
    let mut results = no_results(items.len());
    for_each(items.zip(&mut results), |(item, result)| *result = Some(work(item)));
    results.into_iter().flatten().collect()
}

/// [`for_each`] with pauses, for items that take about `nanoseconds` each.
pub async fn paced<I>(items: I, nanoseconds: usize, work: impl Fn(I::Item) + Sync)
where
    I: ExactSizeIterator<Item: Send>,
{
    paced_with(&mut vec![(); threads()], items, nanoseconds, |(), item| work(item)).await;
}

/// [`for_each_with`] with pauses, for items that take about `nanoseconds` each.
pub async fn paced_with<S: Send, I>(
    scratch: &mut [S],
    mut items: I,
    nanoseconds: usize,
    work: impl Fn(&mut S, I::Item) + Sync,
) where
    I: ExactSizeIterator<Item: Send>,
{
    let useful = useful_threads(items.len().saturating_mul(nanoseconds));
    let wave = (SLICE / nanoseconds.max(1)).clamp(1, MOST_ITEMS) * useful;
    let useful = useful.min(scratch.len());
    loop {
        for_each_with(&mut scratch[..useful], items.by_ref().take(wave), &work);
        if items.len() == 0 {
            return;
        }
        pause().await;
    }
}

/// [`map`] with pauses, for items that take about `nanoseconds` each.
pub async fn paced_map<I, R: Send>(
    items: I,
    nanoseconds: usize,
    work: impl Fn(I::Item) -> R + Sync,
) -> Vec<R>
where
    I: ExactSizeIterator<Item: Send>,
{
    let mut results = no_results(items.len());
    paced(items.zip(&mut results), nanoseconds, |(item, result)| *result = Some(work(item))).await;
    results.into_iter().flatten().collect()
}

fn no_results<R>(count: usize) -> Vec<Option<R>> {
    std::iter::repeat_with(|| None).take(count).collect()
}

/// [`for_each`] with the start and the contents of every chunk of `size` items.
pub fn for_chunks<T: Send>(items: &mut [T], size: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    for_each(items.chunks_mut(size).enumerate(), |(index, chunk)| work(index * size, chunk));
}

/// Adds up `work` over `0..length`, in blocks of `size`.
pub fn sum<S: Summand>(length: usize, size: usize, work: impl Fn(Range<usize>) -> S + Sync) -> S {
    if (1..=size).contains(&length) {
        return total([work(0..length)]);
    }
    total(map(ranges(0..length, size), work))
}

/// Adds up the items' results in their order.
pub fn total<S: Summand>(parts: impl IntoIterator<Item = S>) -> S {
    parts.into_iter().fold(S::ZERO, S::plus)
}

/// One sum, or several that are taken in the same pass.
pub trait Summand: Send {
    const ZERO: Self;
    fn plus(self, other: Self) -> Self;
}

impl Summand for f64 {
    const ZERO: Self = 0.0;

    fn plus(self, other: Self) -> Self {
        self + other
    }
}

impl<const N: usize> Summand for [f64; N] {
    const ZERO: Self = [0.0; N];

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        std::array::from_fn(|at| self[at] + other[at])
    }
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
            sum(10, 3, |range| range.map(|term| (term * outer.start) as f64).sum::<f64>())
        };
        assert_eq!(with_threads(4, || sum(4, 1, nested)), 45.0 + 90.0 + 135.0);
    }

    #[test]
    fn results_come_in_the_order_of_their_items() {
        with_threads(4, || {
            assert_eq!(map(ranges(2..9, 3), |range| range), [2..5, 5..8, 8..9]);
            assert_eq!(task::finish(paced_map(0..20, SLICE, |at| at)), Vec::from_iter(0..20));
            assert_eq!(sum(10, 4, |range| [1.0, range.len() as f64]), [3.0, 10.0]);
        });
    }

    #[test]
    fn a_panic_reaches_the_caller_and_leaves_the_pool_working() {
        with_threads(3, || {
            assert!(
                std::panic::catch_unwind(|| for_each(0..50, |index| assert_ne!(index, 20)))
                    .is_err()
            );
            assert_eq!(sum(3, 1, |range| range.end as f64), 6.0);
        });
    }
}
