//! Running sums, in which a bin holds its own rows and those of all bins before it.

use std::cell::Cell;

use crate::trees::sums::Sums;

/// The sums of one bin, from running ones.
#[inline]
pub fn of_bin(running: &[Sums], bin: usize) -> Sums {
    if bin == 0 { running[0] } else { running[bin] - running[bin - 1] }
}

/// Writes the running form of a column's plain sums, which may be the same cells. Takes it from the
/// sibling's running sums, which were the parent's.
#[inline(always)]
pub fn cumulate(plain: &[Cell<Sums>], running: &[Cell<Sums>], sibling: Option<&mut [Sums]>) {
    let mut total = Sums::ZERO;
    let mut advance = |plain: &Cell<Sums>, running: &Cell<Sums>| {
        total += plain.get();
        running.set(total);
        total
    };
    let (plain, last_plain) = plain[..running.len()].as_chunks::<8>();
    let (running, last_running) = running.as_chunks::<8>();
    let (eights, rest) = (plain.iter().zip(running), last_plain.iter().zip(last_running));
    let Some(sibling) = sibling else {
        eights.for_each(|(plain, own)| (0..8).for_each(|at| _ = advance(&plain[at], &own[at])));
        return rest.for_each(|(plain, own)| _ = advance(plain, own));
    };
    let (other, last_other) = sibling.as_chunks_mut::<8>();
    for ((plain, own), other) in eights.zip(other) {
        // Writes to one cache line are quicker when they follow each other.
        let totals: [Sums; 8] = std::array::from_fn(|at| advance(&plain[at], &own[at]));
        (0..8).for_each(|at| other[at] -= totals[at]);
    }
    rest.zip(last_other).for_each(|((plain, own), other)| *other -= advance(plain, own));
}
