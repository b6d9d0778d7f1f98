//! Allocations whose size follows the data. They fail with an error where a plain one would trap.

use super::parallel;
use crate::error::{Error, ErrorCode, Result};

/// The error for a job that does not fit.
pub fn exhausted() -> Error {
    Error::new(
        ErrorCode::OutOfMemory,
        "This job does not fit in memory (WebAssembly has at most 4 GiB). \
         Use fewer rows or columns, or dispose of data sets that are no longer needed.",
    )
}

/// Makes room for `more` further items.
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).map_err(|_| exhausted())
}

/// An empty vector with room for `capacity` items.
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, capacity)?;
    Ok(items)
}

/// `rows` times `width` copies of `value`.
pub fn filled<T: Clone>(value: T, rows: usize, width: usize) -> Result<Vec<T>> {
    let length = rows.checked_mul(width).ok_or_else(exhausted)?;
    let mut items = with_capacity(length)?;
    items.resize(length, value);
    Ok(items)
}

/// Appends `count` default values. All threads touch the new pages first, which the system takes
/// far longer over than it takes to fill them.
pub fn extend_on_threads<T: Copy + Default + Send>(items: &mut Vec<T>, count: usize) -> Result<()> {
    let page = 4096 / size_of::<T>();
    reserve(items, count)?;
    parallel::for_chunks(&mut items.spare_capacity_mut()[..count], 32 * page, |_, room| {
        room.iter_mut().step_by(page).for_each(|first| _ = first.write(T::default()));
    });
    items.resize(items.len() + count, T::default());
    Ok(())
}

/// Reads values and does nothing else, so that many cache misses are in flight at once.
/// WebAssembly has no instruction to prefetch.
#[inline(always)]
pub fn fetch(values: impl Iterator<Item = u32>) {
    std::hint::black_box(values.fold(0, |all, value| all ^ value));
}

/// Collects an iterator of known length.
pub fn collect<T>(source: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = with_capacity(source.len())?;
    items.extend(source);
    Ok(items)
}
