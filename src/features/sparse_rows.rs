//! Builds a frame's sparse features, on all threads.

use super::vocabulary::FeatureIndex;
use crate::error::Result;
use crate::num::{SparseMatrix, memory, parallel};
use crate::task::{self, pause};

/// About how many entries one thread handles between pauses.
pub const BLOCK_ENTRIES: usize = 1 << 16;

/// Rows whose sparse features can be written out.
pub trait SparseSource: Sync {
    /// At least as many as the entries that `write` pushes for this row.
    fn most_entries(&self, row: usize) -> usize;

    fn write(&self, row: usize, block: &mut Block);
}

/// One thread's share of the rows.
#[derive(Default)]
pub struct Block {
    /// The feature above the value's bits: plain integers sort fastest.
    entries: Vec<u64>,
    ends: Vec<u32>,
    unseen: usize,
}

impl Block {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Adds to a feature of the current row, or counts it as unseen.
    #[inline]
    pub fn push(&mut self, index: &FeatureIndex, id: u32, value: f32) {
        match index.get(id) {
            Some(feature) => self.entries.push(pack(feature, value)),
            None => self.unseen += 1,
        }
    }

    /// Orders the entries from `start` on, adds up repeats and drops zeros.
    pub fn merge_from(&mut self, start: usize) {
        let entries = &mut self.entries[start..];
        entries.sort_unstable();
        let (mut kept, mut next) = (0, 0);
        while let Some(&entry) = entries.get(next) {
            let (feature, mut sum) = unpack(entry);
            next += 1;
            while let Some((_, value)) =
                entries.get(next).map(|&e| unpack(e)).filter(|e| e.0 == feature)
            {
                sum += value;
                next += 1;
            }
            // A product or a sum of huge values can overflow; opposite infinities cancel.
            if sum.abs() > 0.0 {
                entries[kept] = pack(feature, sum.clamp(f32::MIN, f32::MAX));
                kept += 1;
            }
        }
        self.entries.truncate(start + kept);
    }

    /// Visits the entries from `start` on, and lets `change` replace each.
    pub fn update_from(&mut self, start: usize, mut change: impl FnMut(u32, f32) -> (u32, f32)) {
        for entry in &mut self.entries[start..] {
            let (feature, value) = unpack(*entry);
            let (feature, value) = change(feature, value);
            *entry = pack(feature, value);
        }
    }

    fn append_to(&self, matrix: &mut SparseMatrix) -> Result<()> {
        let before = matrix.indices.len();
        u32::try_from(before + self.len()).map_err(|_| memory::exhausted())?;
        memory::reserve(&mut matrix.indices, self.len())?;
        memory::reserve(&mut matrix.values, self.len())?;
        matrix.indices.extend(self.entries.iter().map(|&entry| unpack(entry).0));
        matrix.values.extend(self.entries.iter().map(|&entry| unpack(entry).1));
        matrix.starts.extend(self.ends.iter().map(|end| before as u32 + end));
        Ok(())
    }
}

fn pack(feature: u32, value: f32) -> u64 {
    u64::from(feature) << 32 | u64::from(value.to_bits())
}

fn unpack(entry: u64) -> (u32, f32) {
    ((entry >> 32) as u32, f32::from_bits(entry as u32))
}

/// The matrix of the source's `rows`, and how many entries it has no feature for. `expected` is
/// how many entries to make room for at the start.
pub async fn build(
    source: &dyn SparseSource,
    rows: &[u32],
    columns: usize,
    expected: usize,
) -> Result<(SparseMatrix, usize)> {
    let mut matrix = SparseMatrix::new(columns);
    memory::reserve(&mut matrix.starts, rows.len())?;
    memory::reserve(&mut matrix.indices, expected)?;
    memory::reserve(&mut matrix.values, expected)?;
    let mut blocks: Vec<(&[u32], Block)> = Vec::new();
    blocks.resize_with(2 * parallel::threads(), Default::default);
    let mut rest = rows;
    while !rest.is_empty() {
        for (share, block) in &mut blocks {
            let (mut count, mut entries) = (0, 0);
            while count < rest.len() && count + entries < BLOCK_ENTRIES {
                entries += source.most_entries(rest[count] as usize);
                count += 1;
            }
            (*share, rest) = rest.split_at(count);
            block.entries.clear();
            block.ends.clear();
            memory::reserve(&mut block.entries, entries)?;
            memory::reserve(&mut block.ends, count)?;
        }
        parallel::for_each(blocks.iter_mut(), |(share, block)| {
            for &row in *share {
                source.write(row as usize, block);
                block.ends.push(block.len() as u32);
            }
        });
        blocks.iter().try_for_each(|(_, block)| block.append_to(&mut matrix))?;
        pause().await;
    }
    Ok((matrix, blocks.iter().map(|(_, block)| block.unseen).sum()))
}

/// Rows that are sparse already, and only need their features renumbered.
pub struct Renumbered<'a> {
    pub matrix: &'a SparseMatrix,
    pub index: &'a FeatureIndex,
    /// Whether features are numbered in the order of their ids, so that rows stay in order.
    pub in_order: bool,
}

impl SparseSource for Renumbered<'_> {
    fn most_entries(&self, row: usize) -> usize {
        self.matrix.row(row).0.len()
    }

    fn write(&self, row: usize, block: &mut Block) {
        let start = block.len();
        let (ids, values) = self.matrix.row(row);
        ids.iter().zip(values).for_each(|(&id, &value)| block.push(self.index, id, value));
        if !self.in_order {
            block.merge_from(start);
        }
    }
}

pub type Pace = task::Pace<BLOCK_ENTRIES>;
