//! A frame's values by feature, the sparse ones too.

use crate::error::Result;
use crate::features::Frame;
use crate::num::Transposed;

pub struct FeatureValues<'a> {
    pub frame: &'a Frame<'a>,
    sparse: Transposed<(u32, f32)>,
}

impl<'a> FeatureValues<'a> {
    /// Sparse features with fewer than `fewest` entries are given none.
    pub async fn new(frame: &'a Frame<'a>, fewest: u32) -> Result<Self> {
        let sparse = match frame.sparse() {
            Some(matrix) => matrix.by_columns(fewest).await?,
            None => Transposed::default(),
        };
        Ok(Self { frame, sparse })
    }

    /// A sparse feature's rising rows, each with its value.
    pub fn entries(&self, feature: usize) -> Option<&[(u32, f32)]> {
        feature.checked_sub(self.frame.kinds().len()).map(|column| self.sparse.column(column))
    }

    /// How many rows hold any feature.
    pub fn count(&self, feature: usize) -> usize {
        self.entries(feature).map_or(self.frame.rows(), <[_]>::len)
    }

    /// Fills `out` with any feature's values in the rows from `start` on.
    pub fn fill(&self, feature: usize, start: usize, out: &mut [f64]) {
        let Some(entries) = self.entries(feature) else {
            return self.frame.fill(feature, start, out);
        };
        out.fill(0.0);
        for &(row, value) in &entries[entries.partition_point(|&(row, _)| row < start as u32)..] {
            let Some(out) = out.get_mut(row as usize - start) else { break };
            *out = value.into();
        }
    }

    /// Calls `visit` with each run of a dense feature's values, and its first row.
    pub fn runs(&self, feature: usize, mut visit: impl FnMut(usize, &[f64])) {
        let mut values = [0.0; 1024];
        for start in (0..self.frame.rows()).step_by(values.len()) {
            let values = &mut values[..1024.min(self.frame.rows() - start)];
            self.frame.fill(feature, start, values);
            visit(start, values);
        }
    }
}
