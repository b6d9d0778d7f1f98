//! Writes a frame's rows into the matrix that the solvers see.

use std::borrow::Cow;

use super::blocks::{self, BLOCK, Pace};
use super::design::Design;
use super::units::{Recipe, Units};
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
        let mut design = Design {
            numbers: self.numbers,
            dense: self.dense_rows(frame, recipe.shares).await?,
            sparse: as_it_is.map_or(Cow::Owned(empty), Cow::Borrowed),
            intercept: recipe.intercept,
        };
        if as_it_is.is_none() {
            self.fill_entries(frame, recipe.shares, &mut design).await?;
        }
        Ok(design)
    }

    /// The dense columns: the frame's numbers, and a zero for each full sparse column.
    async fn dense_rows(&self, frame: &Frame<'_>, shares: &[f64]) -> Result<Vec<f64>> {
        const RUN: usize = 256;
        let count = self.numbers;
        let height = (BLOCK / count.max(1)).clamp(8, RUN);
        blocks::written((frame.rows(), count), height, |block, out| {
            let mut values = [0.0; RUN];
            let values = &mut values[..out.len() / count];
            let kinds = frame.kinds().iter().enumerate();
            let mut numbers = kinds.filter(|(_, kind)| **kind == FeatureKind::Number);
            for (at, &column) in self.columns[..count].iter().enumerate() {
                let mut fill = 0.0;
                if let Some((feature, _)) = numbers.next() {
                    frame.fill(feature, block * height, values);
                    fill = self.fills[feature];
                } else {
                    values.fill(0.0);
                }
                for value in &mut *values {
                    *value = column.encode(if value.is_nan() { fill } else { *value });
                }
                out.chunks_exact_mut(count).zip(&*values).for_each(|(row, &value)| row[at] = value);
            }
            // A row without weight had no say in the scales, and could overflow.
            for (row, &share) in out.chunks_exact_mut(count).zip(&shares[block * height..]) {
                if share == 0.0 {
                    row.fill(0.0);
                }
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
        let (slots, numbers) = (Slots::new(frame.kinds()), design.numbers);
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
        for rows in blocks::ranges(frame.rows(), height) {
            for (&feature, codes) in indicated.iter().zip(codes.chunks_mut(height)) {
                frame.fill(feature, rows.start, &mut codes[..rows.len()]);
            }
            for (within, row) in rows.enumerate() {
                indices.clear();
                values.clear();
                let mut put = |slot: usize, value: f32| match column_of[slot] as usize {
                    _ if shares[row] == 0.0 => {}
                    at if at < numbers => {
                        design.dense[row * numbers + at] = self.columns[at].encode(value.into());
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
