//! What was made of the latest cells. Days and codes recur, and need not be worked out again.

use super::form;
use crate::error::Result;

const MOST_SLOTS: usize = 4096;

pub struct Recent<T>(Vec<((u64, u64), T)>);

impl<T: Copy> Recent<T> {
    /// For a column of so many cells, given what an empty one comes to.
    pub fn new(cells: usize, of_empty: T) -> Self {
        Self(vec![((form::EMPTY, 0), of_empty); cells.next_power_of_two().min(MOST_SLOTS)])
    }

    /// What a form with its digits came to, or else what `work` makes of it.
    #[inline]
    pub fn get_or(&mut self, packed: (u64, u64), work: impl FnOnce() -> Result<T>) -> Result<T> {
        let hash = (packed.1 ^ packed.0 << 56).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52;
        let at = hash as usize & (self.0.len() - 1);
        let slot = &mut self.0[at];
        if slot.0 != packed {
            *slot = (packed, work()?);
        }
        Ok(slot.1)
    }
}
