//! Writes a frame's rows into the matrix that the solvers see.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::dense::Dense;
use super::design::Design;
use super::kernels::BLOCK;
use super::scaling::{ScaledColumn, Scaling, ScalingOptions};
use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::model::Slots;
use crate::num::{SparseMatrix, memory, parallel};
use crate::task::pause;

/// Marks a slot that has no column.
const ABSENT: u32 = u32::MAX;

/// A design with its scaling, which later passes over the same rows need not make again.
pub struct Prepared<'a> {
    pub scaling: Scaling,
    pub design: Arc<Design<'a>>,
}

impl Scaling {
    /// The design of the frame that this scaling was made for.
    pub async fn design<'a>(
        &self,
        frame: &'a Frame<'a>,
        options: ScalingOptions<'_>,
    ) -> Result<Design<'a>> {
        let mut dense = self.dense(frame, options.shares).await?;
        let sparse = match frame.sparse() {
            Some(matrix) if self.borrows_sparse => Cow::Borrowed(matrix),
            None if self.borrows_sparse => Cow::Owned(SparseMatrix::empty(frame.rows())?),
            _ => Cow::Owned(self.entries(frame, options.shares, &mut dense).await?),
        };
        Ok(Design::new(dense, sparse, options.intercept))
    }

    /// The dense columns: the frame's numbers, and each nearly full sparse one as if it were empty.
    async fn dense<'a>(&self, frame: &'a Frame<'a>, shares: &[f64]) -> Result<Dense<'a>> {
        let (rows, kinds) = (frame.rows(), frame.kinds());
        let features: Vec<usize> = (0..kinds.len())
            .filter(|&at| kinds[at] == FeatureKind::Number && frame.suits_linear(at))
            .collect();
        let in_place: Vec<_> = (features.iter().zip(&self.columns))
            .map_while(|(&feature, column)| Some(column.over(frame.singles(feature)?)))
            .collect();
        // Singles cannot overflow, even in a row that had no say in the scales.
        if in_place.len() == self.dense_columns {
            return Ok(Dense::in_place(rows, in_place));
        }
        Dense::copy(rows, self.dense_columns, |column, start, out| {
            let mut fill = 0.0;
            if let Some(&feature) = features.get(column) {
                frame.fill(feature, start, out);
                fill = self.fills[feature];
            }
            encode(self.columns[column], fill, &shares[start..], out);
        })
        .await
    }

    /// The indicators and the sparse features. Those that are nearly full go into `dense`.
    async fn entries(
        &self,
        frame: &Frame<'_>,
        shares: &[f64],
        dense: &mut Dense<'_>,
    ) -> Result<SparseMatrix> {
        let slots = Slots::new(frame.kinds());
        let mut column_of = memory::filled(ABSENT, self.slots, 1)?;
        (0..).zip(&self.columns).for_each(|(at, column)| column_of[column.slot] = at);
        let is_indicator = |at: &u32| *at != ABSENT && *at as usize >= self.dense_columns;
        let indicated: Vec<usize> = (0..frame.kinds().len())
            .filter(|&at| column_of[slots.first(at)..=slots.missing(at)].iter().any(is_indicator))
            .collect();
        let widest =
            indicated.len() + frame.sparse().map_or(0, |all| all.indices.len() / frame.rows());
        let height = (BLOCK / widest.max(1)).clamp(1, 256);
        let mut writer = Writer {
            scaling: self,
            frame,
            codes: memory::filled(0.0, indicated.len(), height)?,
            matrix: SparseMatrix::new(self.columns.len() - self.dense_columns),
            slots,
            column_of,
            indicated,
        };
        memory::reserve(&mut writer.matrix.starts, frame.rows())?;
        for rows in parallel::ranges(0..frame.rows(), height) {
            writer.write(rows, shares, dense)?;
            pause().await;
        }
        Ok(writer.matrix)
    }
}

/// Writes a frame's entries, some rows at a time.
struct Writer<'a> {
    scaling: &'a Scaling,
    frame: &'a Frame<'a>,
    slots: Slots,
    /// Of each slot.
    column_of: Vec<u32>,
    /// The dense features that have an indicator, and room for their values.
    indicated: Vec<usize>,
    codes: Vec<f64>,
    matrix: SparseMatrix,
}

impl Writer<'_> {
    fn write(&mut self, rows: Range<usize>, shares: &[f64], dense: &mut Dense<'_>) -> Result<()> {
        let Self { scaling, frame, slots, column_of, indicated, codes, matrix } = self;
        let SparseMatrix { starts, indices, values, .. } = matrix;
        let (height, first_sparse) = (rows.len(), slots.first(frame.kinds().len()));
        for (&feature, codes) in indicated.iter().zip(codes.chunks_mut(height)) {
            frame.fill(feature, rows.start, codes);
        }
        for (within, row) in rows.enumerate() {
            let (own_indices, own_values) =
                frame.sparse().map_or((&[][..], &[][..]), |all| all.row(row));
            let count = if shares[row] == 0.0 { 0 } else { indicated.len() + own_indices.len() };
            memory::reserve(indices, count)?;
            memory::reserve(values, count)?;
            for at in 0..count {
                let (slot, value) = match at.checked_sub(indicated.len()) {
                    Some(at) => (first_sparse + own_indices[at] as usize, own_values[at]),
                    None => match (codes[at * height + within], indicated[at]) {
                        (code, feature) if code.is_nan() => (slots.missing(feature), 1.0),
                        (_, feature) if frame.kinds()[feature] == FeatureKind::Number => continue,
                        (code, feature) => (slots.first(feature) + code as usize, 1.0),
                    },
                };
                let column = column_of[slot] as usize;
                if column < scaling.dense_columns {
                    dense.set(row, column, scaling.columns[column].encode(value.into()));
                } else {
                    indices.push((column - scaling.dense_columns) as u32);
                    values.push(value);
                }
            }
            starts.push(u32::try_from(indices.len()).map_err(|_| memory::exhausted())?);
        }
        Ok(())
    }
}

/// Turns a number's values into its column's.
fn encode(column: ScaledColumn, fill: f64, shares: &[f64], values: &mut [f64]) {
    for (value, &share) in values.iter_mut().zip(shares) {
        let encoded = column.encode(if value.is_nan() { fill } else { *value });
        // A row without weight had no say in the scales, and could overflow.
        *value = if share == 0.0 { 0.0 } else { encoded };
    }
}
