//! Whole numbers, held in the narrowest type that fits them all.

use bytemuck::{Pod, cast};
use wide::{i32x4, u8x16, u64x2};

use crate::error::Result;
use crate::num::memory;
use crate::num::vector::even_lanes;

#[derive(Clone, Debug)]
pub enum Packed {
    /// This many zeros.
    Zeros(usize),
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    U64(Vec<u64>),
}

/// Evaluates one expression for zeros, and another for a vector of any width.
macro_rules! by_width {
    ($packed:expr, $count:pat => $zeros:expr, $items:ident => $each:expr) => {
        match $packed {
            Packed::Zeros($count) => $zeros,
            Packed::U8($items) => $each,
            Packed::U16($items) => $each,
            Packed::U32($items) => $each,
            Packed::U64($items) => $each,
        }
    };
}

impl Default for Packed {
    fn default() -> Self {
        Self::Zeros(0)
    }
}

// One arm of `by_width` converts u64 to itself.
#[allow(clippy::useless_conversion)]
impl Packed {
    /// Room for `capacity` numbers up to `largest`.
    pub fn with_capacity(largest: u64, capacity: usize) -> Result<Self> {
        Ok(match largest {
            0 => Self::Zeros(0),
            1..=0xff => Self::U8(memory::with_capacity(capacity)?),
            0x100..=0xffff => Self::U16(memory::with_capacity(capacity)?),
            0x1_0000..=0xffff_ffff => Self::U32(memory::with_capacity(capacity)?),
            _ => Self::U64(memory::with_capacity(capacity)?),
        })
    }

    pub fn len(&self) -> usize {
        by_width!(self, count => *count, items => items.len())
    }

    pub fn bytes(&self) -> usize {
        by_width!(self, _ => 0, items => size_of_val(&items[..]))
    }

    /// The largest number that fits the present type.
    pub fn ceiling(&self) -> u64 {
        match self {
            Self::Zeros(_) => 0,
            Self::U8(_) => u8::MAX.into(),
            Self::U16(_) => u16::MAX.into(),
            Self::U32(_) => u32::MAX.into(),
            Self::U64(_) => u64::MAX,
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        by_width!(self, _ => 0, items => items[index].into())
    }

    /// Fills `out` with the numbers from `start` on.
    pub fn fill(&self, start: usize, out: &mut [u64]) {
        by_width!(self, _ => out.fill(0), items => {
            let (eights, rest) = items[start..][..out.len()].as_chunks::<8>();
            let (out, out_rest) = out.as_chunks_mut::<8>();
            for (out, items) in out.iter_mut().zip(eights) {
                (0..8).for_each(|at| out[at] = items[at].into());
            }
            out_rest.iter_mut().zip(rest).for_each(|(out, &item)| *out = item.into());
        })
    }

    /// The same for numbers that fit in 32 bits, as doubles.
    pub fn fill_doubles(&self, start: usize, out: &mut [f64]) {
        by_width!(self, _ => out.fill(0.0), items => {
            for (out, &item) in out.iter_mut().zip(&items[start..]) {
                *out = (u64::from(item) as u32).into();
            }
        })
    }

    /// The same for the numbers at these `indices`.
    pub fn gather_doubles(&self, indices: &[u32], out: &mut [f64]) {
        by_width!(self, _ => out.fill(0.0), items => {
            for (out, &index) in out.iter_mut().zip(indices) {
                *out = (u64::from(items[index as usize]) as u32).into();
            }
        })
    }

    /// Adds one to the count of each number.
    #[inline(never)]
    pub fn count_into(&self, counts: &mut [u32]) {
        by_width!(self, count => counts[0] += *count as u32, items => {
            items.iter().for_each(|&item| counts[u64::from(item) as usize] += 1);
        })
    }

    /// Appends numbers, moving to a wider type if one of them needs it.
    pub fn extend(&mut self, numbers: &[u64]) -> Result<()> {
        let all_bits = all_bits(numbers);
        if all_bits > self.ceiling() {
            self.widen(all_bits, numbers.len())?;
        }
        by_width!(self, count => *count += numbers.len(), items => {
            memory::reserve(items, numbers.len())?;
            extend_narrowed(items, numbers);
        });
        Ok(())
    }

    /// Appends, for each number of `other`, the entry at that place in `table`.
    #[inline(never)]
    pub fn extend_mapped(&mut self, other: &Self, table: &[u32]) -> Result<()> {
        let mut buffer = [0; 512];
        for start in (0..other.len()).step_by(buffer.len()) {
            let run = &mut buffer[..(other.len() - start).min(512)];
            other.fill(start, run);
            run.iter_mut().for_each(|number| *number = table[*number as usize].into());
            self.extend(run)?;
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn widen(&mut self, largest: u64, more: usize) -> Result<()> {
        let capacity = by_width!(&*self, count => *count, items => items.capacity());
        let mut wider = Self::with_capacity(largest, capacity.max(self.len() + more))?;
        let mut buffer = [0; 64];
        for start in (0..self.len()).step_by(buffer.len()) {
            let part = &mut buffer[..(self.len() - start).min(64)];
            self.fill(start, part);
            wider.extend(part)?;
        }
        *self = wider;
        Ok(())
    }

    pub fn truncate(&mut self, length: usize) {
        by_width!(self, count => *count = length.min(*count), items => items.truncate(length))
    }
}

fn all_bits(numbers: &[u64]) -> u64 {
    let (eights, rest) = numbers.as_chunks::<8>();
    let add = |bits: u64x2, &eight: &[u64; 8]| {
        let [a, b, c, d]: [u64x2; 4] = cast(eight);
        bits | ((a | b) | (c | d))
    };
    let [even, odd] = eights.iter().fold(u64x2::ZERO, add).to_array();
    rest.iter().fold(even | odd, |bits, number| bits | number)
}

/// Appends numbers that fit the type.
#[inline(never)]
fn extend_narrowed<T: Pod + TryFrom<u64>>(items: &mut Vec<T>, numbers: &[u64]) {
    let (start, (blocks, rest)) = (items.len(), numbers.as_chunks::<16>());
    items.resize(start + numbers.len(), T::zeroed());
    let (out, out_rest) = items[start..].as_chunks_mut::<16>();
    for (out, &block) in out.iter_mut().zip(blocks) {
        let [a, b, c, d, e, f, g, h]: [i32x4; 8] = cast(block);
        let words = [even_lanes(a, b), even_lanes(c, d), even_lanes(e, f), even_lanes(g, h)];
        let paired =
            |at: usize| cast(cast::<_, u64x2>(words[at]) | cast::<_, u64x2>(words[at]) >> 16u32);
        let halves = [even_lanes(paired(0), paired(1)), even_lanes(paired(2), paired(3))];
        *out = match size_of::<T>() {
            1 => cast(u8x16::narrow_i16x8(cast(halves[0]), cast(halves[1]))),
            2 => cast(halves),
            4 => cast(words),
            _ => cast(block),
        };
    }
    for (out, &number) in out_rest.iter_mut().zip(rest) {
        *out = number.try_into().unwrap_or(*out);
    }
}

#[test]
fn numbers_of_every_width_come_back() {
    for bits in [0, 1, 8, 9, 16, 17, 32, 33, 64] {
        let number = |at: u64| crate::num::mix(at, 0).unbounded_shr(64 - bits);
        let (numbers, mut packed) = (Vec::from_iter((0..200).map(number)), Packed::default());
        numbers.chunks(67).for_each(|run| packed.extend(run).unwrap());
        assert!((0..200).map(|at| packed.get(at)).eq(numbers), "{bits} bits");
    }
}
