//! Whole numbers, held in the narrowest type that fits them all.

use crate::error::Result;
use crate::num::memory;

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
            out.iter_mut().zip(&items[start..]).for_each(|(out, &item)| *out = item.into());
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

    /// Adds one to the count of each number.
    #[inline(never)]
    pub fn count_into(&self, counts: &mut [u32]) {
        by_width!(self, count => counts[0] += *count as u32, items => {
            items.iter().for_each(|&item| counts[u64::from(item) as usize] += 1);
        })
    }

    /// Appends numbers, moving to a wider type if one of them needs it.
    pub fn extend(&mut self, numbers: &[u64]) -> Result<()> {
        let all_bits = numbers.iter().fold(0, |bits, number| bits | number);
        if all_bits > self.ceiling() {
            self.widen(all_bits, numbers.len())?;
        }
        by_width!(self, count => *count += numbers.len(), items => {
            memory::reserve(items, numbers.len())?;
            Narrow::extend(items, numbers);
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

trait Narrow: Sized {
    fn narrow(number: u64) -> Self;

    fn extend(items: &mut Vec<Self>, numbers: &[u64]) {
        items.extend(numbers.iter().map(|&number| Self::narrow(number)));
    }
}

macro_rules! narrow {
    ($($type:ty),+) => {$(
        impl Narrow for $type {
            fn narrow(number: u64) -> Self {
                number as Self
            }
        }
    )+};
}
narrow!(u8, u16, u32, u64);
