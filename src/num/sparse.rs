//! Compressed sparse rows.

use super::{Transposed, memory, transpose};
use crate::error::Result;

/// Rows of `(column, value)` entries. Within a row, columns rise and values are finite, not zero.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix {
    pub columns: usize,
    /// Where each row's entries start, and after the last row, where they end.
    pub starts: Vec<u32>,
    pub indices: Vec<u32>,
    pub values: Vec<f32>,
}

impl SparseMatrix {
    /// A matrix without rows.
    pub fn new(columns: usize) -> Self {
        Self { columns, starts: vec![0], indices: Vec::new(), values: Vec::new() }
    }

    /// A matrix without columns.
    pub fn empty(rows: usize) -> Result<Self> {
        Ok(Self { starts: memory::filled(0, rows + 1, 1)?, ..Self::new(0) })
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The columns and values of one row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (&[u32], &[f32]) {
        let entries = self.starts[row] as usize..self.starts[row + 1] as usize;
        (&self.indices[entries.clone()], &self.values[entries])
    }

    /// Each column's `(row, value)` entries. A column with fewer than `fewest` is given none.
    pub async fn by_columns(&self, fewest: u32) -> Result<Transposed<(u32, f32)>> {
        let entry = |row: usize, value| (row as u32, value);
        transpose((self.rows(), self.columns), fewest, |row| self.row(row), entry).await
    }

    /// Appends a row whose entries are in order already.
    pub fn push_row(&mut self, indices: &[u32], values: &[f32]) -> Result<()> {
        memory::reserve(&mut self.indices, indices.len())?;
        memory::reserve(&mut self.values, values.len())?;
        memory::reserve(&mut self.starts, 1)?;
        self.indices.extend_from_slice(indices);
        self.values.extend_from_slice(values);
        self.starts.push(u32::try_from(self.indices.len()).map_err(|_| memory::exhausted())?);
        Ok(())
    }
}
