//! Long loops, cut into fixed blocks that run on all threads between pauses.
//!
//! Blocks depend on the data alone and their sums are added in order, so the thread count changes
//! no bit. Each use compiles only the loop over one block: all the rest is [`Walk`].

use std::future::poll_fn;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::task::Poll;

use bytemuck::Zeroable;

use crate::error::Result;
use crate::num::{memory, parallel};
use crate::task;

/// The multiply-adds in a block of matrix work.
pub const BLOCK: usize = 1 << 16;
/// The blocks that one thread works on between pauses.
const BATCH: usize = 32;
/// The multiply-adds that one thread does between pauses.
pub const SLICE: usize = BATCH * BLOCK;
/// The entries in a block of a vector.
const ENTRIES: usize = 1 << 13;

/// What a block can add up.
pub type Sums = [f64; 4];

/// Two vectors with the same lines, of which a block gets its own. Either may be empty.
pub type Outputs<'a> = [&'a mut [f64]; 2];

/// The blocks that are left.
struct Walk<'a> {
    lines: Range<usize>,
    height: usize,
    outputs: Outputs<'a>,
    total: Sums,
}

impl<'a> Walk<'a> {
    #[inline(never)]
    fn new(count: usize, height: usize, outputs: Outputs<'a>) -> Self {
        Self { lines: 0..count, height, outputs, total: Sums::default() }
    }

    /// Over the lines of a vector.
    #[inline(never)]
    fn along(out: &'a mut [f64], width: usize) -> Self {
        Self::new(out.len() / width, ENTRIES.div_ceil(width), [out, &mut []])
    }

    fn adding(
        mut self,
        work: impl Fn(Range<usize>, Outputs) -> Sums + Sync,
    ) -> impl Future<Output = Sums> {
        poll_fn(move |_| self.advance(&work))
    }

    fn writing(
        mut self,
        work: impl Fn(Range<usize>, &mut [f64]) + Sync,
    ) -> impl Future<Output = ()> {
        poll_fn(move |_| self.advance_writing(&work))
    }

    #[inline(never)]
    fn advance_writing(&mut self, work: &(dyn Fn(Range<usize>, &mut [f64]) + Sync)) -> Poll<()> {
        let adding_nothing = |lines, [out, _]: Outputs| {
            work(lines, out);
            Sums::default()
        };
        self.advance(&adding_nothing).map(drop)
    }

    /// Works through a batch of blocks. A lone block is worth neither other threads nor a pause.
    #[inline(never)]
    fn advance(&mut self, work: &(dyn Fn(Range<usize>, Outputs) -> Sums + Sync)) -> Poll<Sums> {
        let Self { lines, height, outputs, total } = self;
        if lines.len() <= *height {
            add(total, &work(lines.clone(), std::mem::take(outputs)));
            return Poll::Ready(*total);
        }
        let widths = outputs.each_ref().map(|out| out.len() / lines.len());
        let count = lines.len().div_ceil(*height).min(BATCH * parallel::threads());
        let mut parts = vec![Sums::default(); count];
        let blocks = parts.iter_mut().map(|part| {
            let own = lines.start..lines.end.min(lines.start + *height);
            lines.start = own.end;
            let cut = |at: usize| outputs[at].split_off_mut(..own.len() * widths[at]);
            (part, [0, 1].map(cut).map(Option::unwrap_or_default), own)
        });
        parallel::for_each(blocks, |(part, outputs, lines)| *part = work(lines, outputs));
        parts.iter().for_each(|part| add(total, part));
        Poll::Pending
    }
}

/// Adds up `work` over `count` lines, in blocks of `height`. The last block may be empty.
pub fn sum(
    count: usize,
    height: usize,
    outputs: Outputs,
    work: impl Fn(Range<usize>, Outputs) -> Sums + Sync,
) -> impl Future<Output = Sums> {
    Walk::new(count, height, outputs).adding(work)
}

/// Calls `work` with each block of `height` of the `count` lines of `out`.
pub fn each(
    count: usize,
    height: usize,
    out: &mut [f64],
    work: impl Fn(Range<usize>, &mut [f64]) + Sync,
) -> impl Future<Output = ()> {
    Walk::new(count, height, [out, &mut []]).writing(work)
}

/// Calls `work` with the index and the contents of each line of `width` entries.
pub fn lines(
    out: &mut [f64],
    width: usize,
    work: impl Fn(usize, &mut [f64]) + Sync,
) -> impl Future<Output = ()> {
    fn block(out: &mut [f64], first: usize, width: usize, work: &impl Fn(usize, &mut [f64])) {
        for (line, out) in (first..).zip(out.chunks_exact_mut(width)) {
            work(line, out);
        }
    }
    Walk::along(out, width).writing(move |lines, out| block(out, lines.start, width, &work))
}

/// Replaces each entry with `value(index, entry)`.
pub fn update(
    out: &mut [f64],
    value: impl Fn(usize, f64) -> f64 + Sync,
) -> impl Future<Output = ()> {
    update_lines(out, 1, move |_, at, old| value(at, old))
}

/// Replaces each entry, in lines of `width`, with `value(line, index, entry)`.
pub fn update_lines(
    out: &mut [f64],
    width: usize,
    value: impl Fn(usize, usize, f64) -> f64 + Sync,
) -> impl Future<Output = ()> {
    fn block(out: &mut [f64], mut place: Place, value: &impl Fn(usize, usize, f64) -> f64) {
        for out in out {
            *out = value(place.line, place.index, *out);
            place.advance();
        }
    }
    Walk::along(out, width)
        .writing(move |lines, out| block(out, Place::new(lines.start, width), &value))
}

/// Adds up to four `terms(index)` over `0..count`.
pub fn total<const N: usize>(
    count: usize,
    terms: impl Fn(usize) -> [f64; N] + Sync,
) -> impl Future<Output = Sums> {
    total_of_lines(count, 1, move |_, at| terms(at))
}

/// Adds up to four `terms(line, index)` over the entries of `count` lines.
pub fn total_of_lines<const N: usize>(
    count: usize,
    width: usize,
    terms: impl Fn(usize, usize) -> [f64; N] + Sync,
) -> impl Future<Output = Sums> {
    fn block<const N: usize>(
        mut place: Place,
        end: usize,
        terms: &impl Fn(usize, usize) -> [f64; N],
    ) -> Sums {
        let mut sums = Sums::default();
        while place.index < end {
            add(&mut sums, &terms(place.line, place.index));
            place.advance();
        }
        sums
    }
    Walk::new(count, ENTRIES.div_ceil(width), Outputs::default())
        .adding(move |lines, _| block(Place::new(lines.start, width), lines.end * width, &terms))
}

/// An entry in a vector of lines. One flat loop over these is fast for lines of any width.
struct Place {
    line: usize,
    index: usize,
    next_line: usize,
    width: usize,
}

impl Place {
    fn new(line: usize, width: usize) -> Self {
        Self { line, index: line * width, next_line: (line + 1) * width, width }
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.index += 1;
        if self.index == self.next_line {
            (self.line, self.next_line) = (self.line + 1, self.next_line + self.width);
        }
    }
}

/// A vector of `count` lines. `work` gets the start and the zeros of each block of `size` entries.
///
/// Zeroing the whole vector first would cost a pass over memory, on one thread.
pub async fn written<T: Zeroable + Copy + Send>(
    (count, width): (usize, usize),
    size: usize,
    work: &(dyn Fn(usize, &mut [T]) + Sync),
) -> Result<Vec<T>> {
    fn zeros<T: Zeroable + Copy>(out: &mut [MaybeUninit<T>]) -> &mut [T] {
        out.fill(MaybeUninit::new(T::zeroed()));
        // SAFETY: the line above has written every entry.
        unsafe { out.assume_init_mut() }
    }
    let length = count.checked_mul(width).ok_or_else(memory::exhausted)?;
    let mut all = memory::with_capacity(length)?;
    let blocks = all.spare_capacity_mut()[..length].chunks_mut(size.max(1));
    parallel::paced(blocks.enumerate(), 2 * size, |(block, out)| work(block * size, zeros(out)))
        .await;
    // SAFETY: `paced` has visited every block, and the blocks cover the first `length` entries.
    unsafe { all.set_len(length) };
    Ok(all)
}

/// `whole` in pieces of `size`.
pub fn ranges(whole: Range<usize>, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let Range { start, end } = whole;
    (0..whole.len().div_ceil(size))
        .map(move |at| start + at * size..end.min(start + (at + 1) * size))
}

#[inline(always)]
fn add<const N: usize>(sums: &mut Sums, terms: &[f64; N]) {
    for at in 0..N {
        sums[at] += terms[at];
    }
}

pub type Pace = task::Pace<{ SLICE / 2 }>;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::finish;

    #[test]
    fn a_vector_written_by_blocks_equals_a_plain_one() {
        for (count, width) in [(0, 3), (5, 0), (64 * 7, 1), (1000, 3)] {
            let mark = |start: usize, out: &mut [f64]| out[0] += start as f64;
            let mut plain = vec![0.0; count * width];
            plain.chunks_mut(7).enumerate().for_each(|(block, out)| mark(7 * block, out));
            assert_eq!(finish(written((count, width), 7, &mark)).unwrap(), plain);
        }
    }

    #[test]
    fn every_entry_is_met_once_with_its_line_and_index() {
        for (count, width) in [(0, 1), (5, 3), (2 * ENTRIES, 1), (200_001, 7), (3, 2 * ENTRIES)] {
            let mut entries = vec![1.0; count * width];
            finish(update_lines(&mut entries, width, |line, at, old| old + (line + at) as f64));
            let plain = || (0..count * width).map(|at| (1 + at / width + at) as f64);
            assert!(plain().eq(entries.iter().copied()));
            let sums = finish(total_of_lines(count, width, |line, at| [1.0, (line + at) as f64]));
            assert_eq!(sums[0] + sums[1], plain().sum::<f64>());
        }
    }
}
