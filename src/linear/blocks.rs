//! Long loops, cut into fixed blocks that run on all threads between pauses.
//!
//! Blocks depend on the data alone and their sums are added in order, so the thread count changes
//! no bit.

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::error::Result;
use crate::num::{memory, parallel};
use crate::task::{self, pause};

/// The multiply-adds in a block of matrix work.
pub const BLOCK: usize = 1 << 16;
/// The multiply-adds that one thread does between pauses.
pub const SLICE: usize = 32 * BLOCK;
/// The entries in a block of a vector.
const ENTRIES: usize = 1 << 13;

/// What a block can add up.
type Sums = [f64; 4];

/// Adds up `work` over the blocks.
pub async fn sum<I: Iterator<Item: Send>>(
    mut blocks: I,
    work: &(dyn Fn(I::Item) -> Sums + Sync),
) -> Sums {
    let mut parts = Vec::new();
    let mut total = Sums::default();
    loop {
        let batch = SLICE / BLOCK * parallel::threads();
        parts.clear();
        parts.resize(batch.min(blocks.size_hint().1.unwrap_or(batch)), None);
        parallel::for_each(parts.iter_mut().zip(&mut blocks), |(part, block)| {
            *part = Some(work(block));
        });
        parts.iter().flatten().for_each(|part| add(&mut total, part));
        pause().await;
        if parts.len() < batch || parts[batch - 1].is_none() {
            return total;
        }
    }
}

/// Calls `work` on every block.
pub async fn each<I: Iterator<Item: Send>>(blocks: I, work: impl Fn(I::Item) + Sync) {
    sum(blocks, &|block| {
        work(block);
        Sums::default()
    })
    .await;
}

/// A vector of `count` lines. `work` gets the index and the zeros of each block of `height` lines.
///
/// Zeroing the whole vector first would cost a pass over memory, on one thread.
pub async fn written(
    (count, width): (usize, usize),
    height: usize,
    work: impl Fn(usize, &mut [f64]) + Sync,
) -> Result<Vec<f64>> {
    let length = count.checked_mul(width).ok_or_else(memory::exhausted)?;
    let mut all = memory::with_capacity(length)?;
    let blocks = all.spare_capacity_mut()[..length].chunks_mut((height * width).max(1));
    each(blocks.enumerate(), |(block, out)| {
        out.fill(MaybeUninit::new(0.0));
        // SAFETY: the line above has written every entry.
        work(block, unsafe { out.assume_init_mut() });
    })
    .await;
    // SAFETY: `each` has visited every block, and the blocks cover the first `length` entries.
    unsafe { all.set_len(length) };
    Ok(all)
}

/// Calls `work` with the index and the contents of each line of `width` entries.
pub async fn lines(out: &mut [f64], width: usize, work: impl Fn(usize, &mut [f64]) + Sync) {
    let height = ENTRIES.div_ceil(width);
    sum(out.chunks_mut(height * width).enumerate(), &|(block, out)| {
        (block * height..).zip(out.chunks_mut(width)).for_each(|(line, out)| work(line, out));
        Sums::default()
    })
    .await;
}

/// Replaces each entry with `value(line, index, entry)`.
pub async fn update(
    out: &mut [f64],
    width: usize,
    value: impl Fn(usize, usize, f64) -> f64 + Sync,
) {
    if width == 1 {
        let blocks = out.chunks_mut(ENTRIES).enumerate();
        return each(blocks, |(block, out)| {
            (block * ENTRIES..).zip(out).for_each(|(at, out)| *out = value(at, at, *out));
        })
        .await;
    }
    lines(out, width, |line, out| {
        (line * width..).zip(out).for_each(|(at, out)| *out = value(line, at, *out));
    })
    .await;
}

/// Adds up `terms(line, index)` over the entries of `count` lines.
pub async fn total<const N: usize>(
    count: usize,
    width: usize,
    terms: impl Fn(usize, usize) -> [f64; N] + Sync,
) -> [f64; N] {
    let sums = sum(ranges(count, ENTRIES.div_ceil(width)), &|lines| {
        let mut sums = Sums::default();
        if width == 1 {
            lines.for_each(|at| add(&mut sums, &terms(at, at)));
            return sums;
        }
        for line in lines {
            (line * width..(line + 1) * width).for_each(|at| add(&mut sums, &terms(line, at)));
        }
        sums
    })
    .await;
    std::array::from_fn(|index| sums[index])
}

/// `0..length` in pieces of `size`.
pub fn ranges(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> + Send + Clone {
    (0..length.div_ceil(size)).map(move |index| index * size..length.min((index + 1) * size))
}

#[inline]
fn add(sums: &mut Sums, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

pub type Pace = task::Pace<{ SLICE / 2 }>;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::finish;

    #[test]
    fn a_vector_written_by_blocks_equals_a_plain_one() {
        for (count, width) in [(0, 3), (5, 0), (64 * 7, 1), (1000, 3)] {
            let mark = |block: usize, out: &mut [f64]| out[0] += block as f64;
            let mut plain = vec![0.0; count * width];
            plain.chunks_mut((7 * width).max(1)).enumerate().for_each(|(at, out)| mark(at, out));
            assert_eq!(finish(written((count, width), 7, mark)).unwrap(), plain);
        }
    }
}
