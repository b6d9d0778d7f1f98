//! Builds a frame's sparse features, on all threads.

use super::vocabulary::FeatureIndex;
use crate::error::Result;
use crate::num::{SparseMatrix, memory, parallel};
use crate::table::{Sorter, all_finite};
use crate::task::{self, pause};

/// About how many entries a block holds.
const BLOCK_ENTRIES: usize = 1 << 15;

/// Rows whose sparse features can be written out.
pub trait SparseSource: Sync {
    /// At least as many as the entries that `write` pushes for this row.
    fn most_entries(&self, row: usize) -> usize;

    fn write(&self, row: usize, block: &mut Block);
}

/// One thread's share of the rows.
#[derive(Default)]
pub struct Block {
    /// Room for all entries, of which the first `len` are written.
    features: Vec<u32>,
    values: Vec<f32>,
    len: usize,
    ends: Vec<u32>,
    unseen: usize,
    sorter: Sorter,
}

impl Block {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds to features of the current row, by their masked ids, or counts them as unseen.
    pub fn push(&mut self, index: &FeatureIndex, mask: u32, ids: &[u32], values: &[f32]) {
        let room = self.len..self.len + ids.len();
        let (features, kept) = (&mut self.features[room.clone()], &mut self.values[room]);
        let mut count = 0;
        for (&id, &value) in ids.iter().zip(values) {
            if let Some(feature) = index.get(id & mask) {
                (features[count], kept[count]) = (feature, value);
                count += 1;
            }
        }
        self.len += count;
        self.unseen += ids.len() - count;
    }

    /// The entries from `start` on.
    pub fn entries_from(&mut self, start: usize) -> (&mut [u32], &mut [f32]) {
        (&mut self.features[start..self.len], &mut self.values[start..self.len])
    }

    /// Orders the entries from `start` on, adds up repeats and drops zeros.
    pub fn merge_from(&mut self, start: usize) {
        let row = start..self.len;
        self.len = start + self.sorter.tidy(&mut self.features[row.clone()], &mut self.values[row]);
        // A product or a sum of huge values can overflow; opposite infinities cancel.
        let (_, values) = self.entries_from(start);
        if !all_finite(values) {
            for value in values {
                *value = if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX) };
            }
            self.merge_from(start);
        }
    }

    fn clear_for(&mut self, rows: usize, entries: usize) -> Result<()> {
        if self.features.len() < entries {
            self.features = memory::filled(0, entries + entries / 16, 1)?;
            self.values = memory::filled(0.0, self.features.len(), 1)?;
        }
        (self.len, self.unseen) = (0, 0);
        self.ends.clear();
        memory::reserve(&mut self.ends, rows)
    }

    fn append_to(&self, matrix: &mut SparseMatrix) {
        let before = matrix.indices.len();
        matrix.indices.extend_from_slice(&self.features[..self.len]);
        matrix.values.extend_from_slice(&self.values[..self.len]);
        matrix.starts.extend(self.ends.iter().map(|end| before as u32 + end));
    }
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
    let [mut writing, mut written] = [(); 2].map(|()| {
        (0..4 * parallel::threads()).map(|_| (&rows[..0], Block::default())).collect::<Vec<_>>()
    });
    let (mut rest, mut unseen) = (rows, 0);
    while matrix.rows() < rows.len() {
        for (share, block) in &mut writing {
            let (mut count, mut entries) = (0, 0);
            while count < rest.len() && count + entries < BLOCK_ENTRIES {
                entries += source.most_entries(rest[count] as usize);
                count += 1;
            }
            (*share, rest) = rest.split_at(count);
            block.clear_for(count, entries)?;
        }
        let entries: usize = written.iter().map(|(_, block)| block.len).sum();
        u32::try_from(matrix.indices.len() + entries).map_err(|_| memory::exhausted())?;
        memory::reserve(&mut matrix.indices, entries)?;
        memory::reserve(&mut matrix.values, entries)?;
        // One thread copies the last round's blocks while the others start on this round's.
        let tasks = writing.iter_mut().map(|(share, block)| Task::Write(share, block));
        parallel::for_each(
            [Task::Append(&mut matrix)].into_iter().chain(tasks),
            |task| match task {
                Task::Append(matrix) => {
                    written.iter().for_each(|(_, block)| block.append_to(matrix))
                }
                Task::Write(share, block) => {
                    for &row in share {
                        source.write(row as usize, block);
                        block.ends.push(block.len as u32);
                    }
                }
            },
        );
        unseen += writing.iter().map(|(_, block)| block.unseen).sum::<usize>();
        (writing, written) = (written, writing);
        pause().await;
    }
    Ok((matrix, unseen))
}

enum Task<'a> {
    Append(&'a mut SparseMatrix),
    Write(&'a [u32], &'a mut Block),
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
        block.push(self.index, u32::MAX, ids, values);
        if !self.in_order {
            block.merge_from(start);
        }
    }
}

pub type Pace = task::Pace<{ 1 << 16 }>;
