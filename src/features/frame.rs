//! Rows as the solvers and the model see them: a view of a table through an encoder.

use std::sync::Arc;

use super::dates::DatePart;
use crate::error::Result;
use crate::num::{SparseMatrix, memory};
use crate::table::{Numbers, Words};
use crate::task::pause;

/// What a dense feature's values mean. NaN is always missing; all else is finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureKind {
    Number,
    /// Codes in `0..levels`, without order.
    Category {
        levels: usize,
    },
    /// Codes in `0..levels`, such as months: numbers to trees, categories to linear models.
    Cycle {
        levels: usize,
    },
}

/// Where a dense feature's values come from, by the table's row numbers.
#[derive(Clone, Debug)]
pub(super) enum Source<'a> {
    Numbers(&'a Numbers),
    Date(&'a Numbers, DatePart),
    /// The table's levels, and the encoder's code for each.
    Codes(&'a Words, Arc<[f64]>),
}

/// Dense features come first; sparse column `j` is feature `kinds().len() + j`.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    pub(super) kinds: Vec<FeatureKind>,
    pub(super) sources: Vec<Source<'a>>,
    /// The table's rows that are in view, unless all are.
    pub(super) chosen: Option<Arc<Vec<u32>>>,
    pub(super) rows: usize,
    /// Without rows when it has no columns.
    pub(super) sparse: Arc<SparseMatrix>,
}

impl Frame<'_> {
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The kind of each dense feature.
    pub fn kinds(&self) -> &[FeatureKind] {
        &self.kinds
    }

    /// The sparse features, if there are any. An absent entry is zero, not missing.
    pub fn sparse(&self) -> Option<&SparseMatrix> {
        Some(&*self.sparse).filter(|sparse| sparse.columns > 0)
    }

    /// The number of features, dense and sparse.
    pub fn features(&self) -> usize {
        self.kinds.len() + self.sparse.columns
    }

    /// One value of a dense feature. For runs of rows, [`Self::fill`] is faster.
    pub fn value(&self, feature: usize, row: usize) -> f64 {
        let mut value = [0.0];
        self.fill(feature, row, &mut value);
        value[0]
    }

    /// Fills `out` with a dense feature's values in the rows from `start` on.
    pub fn fill(&self, feature: usize, start: usize, out: &mut [f64]) {
        match &self.sources[feature] {
            Source::Numbers(numbers) if self.chosen.is_none() => numbers.fill(start, out),
            Source::Numbers(numbers) => self.fill_with(start, out, |row| numbers.get(row)),
            Source::Date(seconds, part) => {
                self.fill_with(start, out, |row| part.of(seconds.get(row)))
            }
            Source::Codes(words, codes) => self.fill_with(start, out, |row| {
                words.code(row).map_or(f64::NAN, |level| codes[level])
            }),
        }
    }

    fn fill_with(&self, start: usize, out: &mut [f64], value: impl Fn(usize) -> f64) {
        match &self.chosen {
            Some(rows) => {
                out.iter_mut()
                    .zip(&rows[start..])
                    .for_each(|(out, &row)| *out = value(row as usize));
            }
            None => out.iter_mut().zip(start..).for_each(|(out, row)| *out = value(row)),
        }
    }

    /// Some of this frame's rows. Dense values are not copied.
    pub async fn subset(&self, rows: &[u32]) -> Result<Self> {
        let in_table = |row: u32| self.chosen.as_ref().map_or(row, |chosen| chosen[row as usize]);
        let mut sparse = SparseMatrix::new(self.sparse.columns);
        if let Some(whole) = self.sparse() {
            for block in rows.chunks(8192) {
                for &row in block {
                    let (indices, values) = whole.row(row as usize);
                    sparse.push_row(indices, values)?;
                }
                pause().await;
            }
        }
        Ok(Self {
            kinds: self.kinds.clone(),
            sources: self.sources.clone(),
            chosen: Some(Arc::new(memory::collect(rows.iter().map(|&row| in_table(row)))?)),
            rows: rows.len(),
            sparse: Arc::new(sparse),
        })
    }
}

#[cfg(test)]
impl<'a> Frame<'a> {
    /// A frame of columns that hold their values or codes as they are.
    pub fn of(
        dense: &'a [(FeatureKind, Numbers)],
        sparse: Option<SparseMatrix>,
        rows: usize,
    ) -> Self {
        Self {
            kinds: dense.iter().map(|(kind, _)| *kind).collect(),
            sources: dense.iter().map(|(_, numbers)| Source::Numbers(numbers)).collect(),
            chosen: None,
            rows,
            sparse: Arc::new(sparse.unwrap_or_else(|| SparseMatrix::new(0))),
        }
    }
}
