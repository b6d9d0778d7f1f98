//! Writes a frame's rows into the matrix that the solvers see.

use std::borrow::Cow;

use super::blocks::{self, BLOCK, Pace};
use super::dense::Dense;
use super::design::Design;
use super::units::{Column, Recipe, Units};
use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::model::Slots;
use crate::num::{SparseMatrix, memory};

/// Marks a slot that has no column.
const ABSENT: u32 = u32::MAX;
impl Units {
    /// The design of the frame that these units were made for.
    pub async fn design<'a>(&self, frame: &'a Frame<'a>, recipe: Recipe<'_>) -> Result<Design<'a>> {
        let as_it_is = frame.sparse().filter(|_| self.keeps_sparse);
        let empty = SparseMatrix::new(self.columns.len() - self.numbers);
        let sparse = as_it_is.map_or(Cow::Owned(empty), Cow::Borrowed);
        let mut design =
            Design::new(self.dense(frame, recipe.shares).await?, sparse, recipe.intercept);
        if as_it_is.is_none() {
            self.fill_entries(frame, recipe.shares, &mut design).await?;
        }
        Ok(design)
    }

    /// The dense columns: the frame's numbers, and zeros for each full sparse column.
    async fn dense<'a>(&self, frame: &'a Frame<'a>, shares: &[f64]) -> Result<Dense<'a>> {
        let (rows, kinds) = (frame.rows(), frame.kinds());
        let features: Vec<usize> =
            (0..kinds.len()).filter(|&at| kinds[at] == FeatureKind::Number).collect();
        let in_place: Vec<_> = (features.iter().zip(&self.columns))
            .map_while(|(&feature, column)| Some(column.over(frame.singles(feature)?)))
            .collect();
        // Singles cannot overflow, even in a row that had no say in the scales.
        if in_place.len() == self.numbers {
            return Ok(Dense::in_place(rows, in_place));
        }
        Dense::copy(rows, self.numbers, &|column, start, out| {
            if let Some(&feature) = features.get(column) {
                frame.fill(feature, start, out);
                encode(self.columns[column], self.fills[feature], &shares[start..], out);
            }
        })
        .await
    }

    /// Writes the indicators and the sparse features.
    async fn fill_entries(
        &self,
        frame: &Frame<'_>,
        shares: &[f64],
        design: &mut Design<'_>,
    ) -> Result<()> {
        let (slots, numbers) = (Slots::new(frame.kinds()), design.numbers());
        let first_sparse = slots.first(frame.kinds().len());
        let mut column_of = memory::filled(ABSENT, self.slots, 1)?;
        (0..).zip(&self.columns).for_each(|(at, column)| column_of[column.slot] = at);
        let is_indicator = |at: &u32| *at != ABSENT && *at as usize >= numbers;
        let indicated: Vec<usize> = (0..frame.kinds().len())
            .filter(|&at| column_of[slots.first(at)..=slots.missing(at)].iter().any(is_indicator))
            .collect();

        let height = (BLOCK / indicated.len().max(1)).clamp(1, 256);
        let mut codes = memory::filled(0.0, indicated.len(), height)?;
        let (mut indices, mut values, mut pace) = (Vec::new(), Vec::new(), Pace::default());
        let matrix = design.sparse.to_mut();
        for rows in blocks::ranges(0..frame.rows(), height) {
            for (&feature, codes) in indicated.iter().zip(codes.chunks_mut(height)) {
                frame.fill(feature, rows.start, &mut codes[..rows.len()]);
            }
            for (within, row) in rows.enumerate() {
                indices.clear();
                values.clear();
                let mut put = |slot: usize, value: f32| match column_of[slot] as usize {
                    _ if shares[row] == 0.0 => {}
                    at if at < numbers => {
                        design.dense.set(row, at, self.columns[at].encode(value.into()));
                    }
                    at => {
                        indices.push((at - numbers) as u32);
                        values.push(value);
                    }
                };
                for (&feature, codes) in indicated.iter().zip(codes.chunks(height)) {
                    if codes[within].is_nan() {
                        put(slots.missing(feature), 1.0);
                    } else if frame.kinds()[feature] != FeatureKind::Number {
                        put(slots.first(feature) + codes[within] as usize, 1.0);
                    }
                }
                let (block_indices, block_values) =
                    frame.sparse().map_or((&[][..], &[][..]), |block| block.row(row));
                for (&index, &value) in block_indices.iter().zip(block_values) {
                    put(first_sparse + index as usize, value);
                }
                matrix.push_row(&indices, &values)?;
                pace.spend(4 * (indicated.len() + block_indices.len())).await;
            }
        }
        Ok(())
    }
}

/// Turns a number's values into its column's.
#[cfg_attr(for_size, optimize(speed), inline(never))]
fn encode(column: Column, fill: f64, shares: &[f64], values: &mut [f64]) {
    for (value, &share) in values.iter_mut().zip(shares) {
        let encoded = column.encode(if value.is_nan() { fill } else { *value });
        // A row without weight had no say in the scales, and could overflow.
        *value = if share == 0.0 { 0.0 } else { encoded };
    }
}
