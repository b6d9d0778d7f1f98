//! A cache of the hashes that came lately. Most features of a file are repeats, and this tells so
//! with one load, where a map takes several and a branch that is hard to predict.

const MOST_SLOTS: usize = 1 << 17;

#[derive(Debug)]
pub struct RecentHashes {
    slots: Vec<u32>,
    shift: u32,
}

impl RecentHashes {
    /// A cache for about this many hashes in all, repeats included.
    pub fn new(hashes: usize) -> Self {
        let mut slots = vec![0; hashes.clamp(2, MOST_SLOTS).next_power_of_two()];
        // Each slot starts with a hash that does not belong in it.
        slots[0] = 1;
        Self { shift: u32::BITS - slots.len().ilog2(), slots }
    }

    /// Notes a hash. It is true the first time, and again if the hash has been pushed out since.
    #[inline]
    pub fn may_be_new(&mut self, hash: u32) -> bool {
        let slot = &mut self.slots[(hash.wrapping_mul(0x9e37_79b9) >> self.shift) as usize];
        let differs = *slot != hash;
        if differs {
            *slot = hash;
        }
        differs
    }
}
