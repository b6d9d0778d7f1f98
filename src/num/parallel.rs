//! The only door to other threads.
//!
//! Work must not allocate much: the allocator has one lock, and V8 can trap when one thread grows
//! the memory while another touches the new pages. Allocate first, then share out the pieces.

use std::ops::Range;
use std::sync::Mutex;

/// How many threads share the work. Results must never depend on it.
pub fn threads() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}

/// Calls `work` on every item, on whichever thread is free.
pub fn for_each<I>(items: I, work: impl Fn(I::Item) + Sync)
where
    I: Iterator + Send,
{
    let most = items.size_hint().1.unwrap_or(usize::MAX);
    let queue = Mutex::new(items);
    let next = || queue.lock().ok()?.next();
    on_threads(threads().min(most), &|| {
        while let Some(item) = next() {
            work(item);
        }
    });
}

/// Calls `work` with the start and the contents of every chunk of `size` items.
pub fn for_chunks<T: Send>(items: &mut [T], size: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    for_each(items.chunks_mut(size).enumerate(), |(index, chunk)| work(index * size, chunk));
}

/// The results of `work` on `0..count`, in order.
pub fn map<R: Send>(count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let mut results: Vec<Option<R>> = (0..count).map(|_| None).collect();
    for_each(results.iter_mut().enumerate(), |(index, result)| *result = Some(work(index)));
    results.into_iter().flatten().collect()
}

/// Adds up `work` over fixed blocks of `0..length`, in fixed order.
pub fn sum(length: usize, block: usize, work: impl Fn(Range<usize>) -> f64 + Sync) -> f64 {
    let part = |index: usize| work(index * block..length.min((index + 1) * block));
    map(length.div_ceil(block), part).iter().sum()
}

fn on_threads(count: usize, work: &(dyn Fn() + Sync)) {
    match count {
        #[cfg(feature = "threads")]
        2.. => {
            rayon::join(|| on_threads(count / 2, work), || on_threads(count - count / 2, work));
        }
        _ => work(),
    }
}
