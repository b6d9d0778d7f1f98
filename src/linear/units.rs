//! From a frame to the matrix that the solvers see, and from their weights back to the file's units.
//!
//! Numbers are centred and scaled, whatever `standardize` says: it only decides where the penalty
//! falls. Indicators and sparse features keep their values, and stay sparse.

use std::borrow::Cow;

use super::blocks::{self, BLOCK, Pace};
use super::design::Design;
use super::kernels::add_scaled;
use super::statistics::{Spread, summarise};
use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::model::{Linear, Scorer, Slots};
use crate::num::{SparseMatrix, memory};

/// One column of the design: (a slot's value - `centre`) / `scale`.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    slot: usize,
    centre: f64,
    scale: f64,
    /// The penalty falls on the column's weight times this.
    pub penalty_factor: f64,
    /// The weighted mean of the design's column.
    pub mean: f64,
    /// Its weighted mean square.
    pub square: f64,
}

#[derive(Clone, Debug)]
pub struct Units {
    pub columns: Vec<Column>,
    /// What stands in for each dense feature's missing numbers.
    fills: Vec<f64>,
    slots: usize,
}

/// How a frame is to be prepared.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    /// Each row's share of the weight.
    pub shares: &'a [f64],
    pub intercept: bool,
    pub standardize: bool,
    pub init: Option<&'a Linear>,
}

impl Recipe<'_> {
    fn dense_column(&self, slot: usize, spread: Spread, standardize: bool) -> Column {
        let centre = if self.intercept { spread.mean } else { 0.0 };
        let size = libm::hypot(spread.deviation, spread.mean - centre);
        let scale = if size.is_normal() { size } else { 1.0 };
        Column {
            slot,
            centre,
            scale,
            // Capped so that its square stays finite; such a weight is zero either way.
            penalty_factor: (unit(spread, standardize) / scale).min(1e100),
            mean: (spread.mean - centre) / scale,
            square: f64::from(size.is_normal()),
        }
    }
}

fn sparse_column(slot: usize, [mean, square]: [f64; 2], standardize: bool) -> Column {
    let penalty_factor = unit(Spread::from_moments(mean, square), standardize);
    Column { slot, centre: 0.0, scale: 1.0, penalty_factor, mean, square }
}

/// The change in a slot's value whose effect the penalty falls on.
fn unit(spread: Spread, standardize: bool) -> f64 {
    if standardize && spread.deviation > 0.0 { spread.deviation } else { 1.0 }
}

/// Marks a slot that has no column.
const ABSENT: u32 = u32::MAX;

/// Builds the design of a frame.
pub async fn prepare<'a>(frame: &'a Frame<'a>, recipe: Recipe<'_>) -> Result<(Design<'a>, Units)> {
    let slots = Slots::new(frame.kinds());
    let (first_sparse, slot_count) =
        (slots.first(frame.kinds().len()), slots.first(frame.features()));
    let (mut dense, mut sparse, mut fills) = (Vec::new(), Vec::new(), Vec::new());
    memory::reserve(&mut sparse, slot_count + 1)?;

    let has_weight = |slot: usize| {
        recipe.init.is_some_and(|init| {
            let width = init.weights.len() / slot_count;
            init.weights[slot * width..][..width].iter().any(|&weight| weight != 0.0)
        })
    };
    for (feature, summary) in summarise(frame, recipe.shares).await?.iter().enumerate() {
        let fill = recipe.init.map_or(summary.spread.mean, |init| init.means[feature]);
        fills.push(fill);
        if frame.kinds()[feature] == FeatureKind::Number {
            let filled = Spread { weight: summary.missing, mean: fill, deviation: 0.0 };
            let spread = summary.spread.merged(filled);
            dense.push(recipe.dense_column(slots.first(feature), spread, recipe.standardize));
        }
        let levels = (slots.first(feature)..).zip(summary.levels.iter().copied());
        for (slot, share) in levels.chain([(slots.missing(feature), summary.missing)]) {
            if share > 0.0 || has_weight(slot) {
                sparse.push(sparse_column(slot, [share; 2], recipe.standardize));
            }
        }
    }
    let (numbers, indicators) = (dense.len(), sparse.len());

    if let Some(block) = frame.sparse() {
        // Beside table columns, sparse features are TF-IDF weights, which are scaled already.
        let standardize = recipe.standardize && frame.kinds().is_empty();
        let mut moments = memory::filled(0.0, block.columns + 1, 2)?;
        Design::of_sparse(block).moments(recipe.shares, &mut moments).await?;
        let mut full = nearly_full_columns(block).into_iter().peekable();
        for (index, &moments) in moments.as_chunks().0[..block.columns].iter().enumerate() {
            let slot = first_sparse + index;
            if full.next_if_eq(&(index as u32)).is_some() {
                let spread = Spread::from_moments(moments[0], moments[1]);
                let mut column = recipe.dense_column(slot, spread, standardize);
                if column.square == 0.0 {
                    // Constant but for rounding, which must not be learned from.
                    column.scale = f64::INFINITY;
                }
                dense.push(column);
            } else {
                sparse.push(sparse_column(slot, moments, standardize));
            }
        }
    }

    let as_it_is = frame.sparse().filter(|_| indicators == 0 && dense.len() == numbers);
    let mut design = Design {
        numbers: dense.len(),
        dense: memory::filled(0.0, frame.rows(), dense.len())?,
        sparse: as_it_is.map_or(Cow::Owned(SparseMatrix::new(sparse.len())), Cow::Borrowed),
        intercept: recipe.intercept,
    };
    sparse.splice(..0, dense);
    let units = Units { columns: sparse, fills, slots: slot_count };
    units.fill_numbers(frame, recipe.shares, &mut design).await;
    if as_it_is.is_none() {
        units.fill_entries(frame, recipe.shares, &mut design).await?;
    }
    Ok((design, units))
}

/// The sparse columns that are better held dense, where they can be centred and scaled: those that
/// nearly every row has, if they are a large part of the data. A table saved as LibSVM is such.
fn nearly_full_columns(block: &SparseMatrix) -> Vec<u32> {
    let wanted =
        (BLOCK as u64 * block.rows() as u64 / block.indices.len().max(1) as u64).clamp(8, 256);
    let sample = (0..block.rows()).step_by(block.rows().div_ceil(wanted as usize).max(1));
    let rows = sample.len();
    let mut seen: Vec<u32> = sample.flat_map(|row| block.row(row).0).copied().collect();
    seen.sort_unstable();
    let full = || seen.chunk_by(|a, b| a == b).filter(|run| 4 * run.len() >= 3 * rows);
    let worth_it = 4 * full().map(<[u32]>::len).sum::<usize>() >= seen.len();
    full().filter(|_| worth_it).map(|run| run[0]).collect()
}

impl Column {
    #[inline]
    fn encode(&self, value: f64) -> f64 {
        (value - self.centre) * (1.0 / self.scale)
    }
}

impl Units {
    /// Writes the dense columns: the frame's numbers, and a zero for each full sparse column.
    async fn fill_numbers(&self, frame: &Frame<'_>, shares: &[f64], design: &mut Design<'_>) {
        const RUN: usize = 128;
        let count = design.numbers;
        if count == 0 {
            return;
        }
        let height = (BLOCK / 2 / count).clamp(8, RUN);
        blocks::each(design.dense.chunks_mut(height * count).enumerate(), |(block, out)| {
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
        .await;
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

    /// A model's weights and intercept in the design's units.
    pub fn import(&self, model: &Scorer, weights: &mut [f64]) {
        let width = model.base.len();
        let (lines, intercept) = weights.split_at_mut(self.columns.len() * width);
        intercept.copy_from_slice(&model.base);
        let Some(linear) = &model.linear else { return };
        for (column, line) in self.columns.iter().zip(lines.chunks_mut(width)) {
            let given = &linear.weights[column.slot * width..][..width];
            add_scaled(intercept, column.centre, given);
            if column.scale.is_finite() {
                add_scaled(line, column.scale, given);
            }
        }
    }

    /// A model of zeros, for [`Self::export`] to fill.
    pub fn empty_model(&self, width: usize) -> Result<Scorer> {
        let weights = memory::filled(0.0, self.slots, width)?;
        let linear = Some(Linear { means: self.fills.clone(), weights });
        Ok(Scorer { linear, ..Scorer::constant(vec![0.0; width]) })
    }

    /// Writes the solvers' weights into a model in the file's units.
    pub fn export(&self, weights: &[f64], model: &mut Scorer) {
        let width = model.base.len();
        let (lines, intercept) = weights.split_at(self.columns.len() * width);
        model.base.copy_from_slice(intercept);
        let Some(linear) = &mut model.linear else { return };
        for (column, line) in self.columns.iter().zip(lines.chunks(width)) {
            let out = &mut linear.weights[column.slot * width..][..width];
            out.iter_mut().zip(line).for_each(|(out, weight)| *out = weight / column.scale + 0.0);
            if column.centre != 0.0 {
                add_scaled(&mut model.base, -column.centre, out);
            }
        }
    }
}
