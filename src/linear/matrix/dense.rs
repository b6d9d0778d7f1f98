//! The design's dense columns, and the passes over them.

use std::ops::Range;

use super::kernels::{BLOCK, gather, scatter_add};
use super::strip::{STRIP, Strip, Values, across};
use crate::error::Result;
use crate::num::{memory, parallel};
use crate::task::pause;

/// The fewest rows of a column that memory delivers at full speed.
const RUN: usize = 8192;
/// Dense multiply-adds are cheap, so a block takes more of them.
const DENSE_BLOCK: usize = 4 * BLOCK;

#[derive(Clone, Debug)]
pub struct Dense<'a> {
    rows: usize,
    columns: usize,
    /// Every column, or else none.
    in_place: Vec<InPlace<'a>>,
    /// Otherwise their values, one column after another.
    copy: Vec<f64>,
}

/// A column of the table, which stands for (value - `centre`) `factor`.
#[derive(Clone, Copy, Debug)]
pub struct InPlace<'a> {
    pub values: &'a [f32],
    pub centre: f64,
    pub factor: f64,
}

impl InPlace<'_> {
    #[inline(always)]
    pub fn encode(self, value: f32) -> f64 {
        (f64::from(value) - self.centre) * self.factor
    }
}

/// One column, as it is held.
pub enum DenseColumn<'a> {
    InPlace(InPlace<'a>),
    Copy(&'a [f64]),
}

impl<'a> Dense<'a> {
    pub fn in_place(rows: usize, columns: Vec<InPlace<'a>>) -> Self {
        Self { rows, columns: columns.len(), in_place: columns, copy: Vec::new() }
    }

    /// `source(column, first_row, out)` writes some of a column's values over zeros.
    pub async fn copy(
        rows: usize,
        columns: usize,
        source: impl Fn(usize, usize, &mut [f64]) + Sync,
    ) -> Result<Self> {
        let mut copy = memory::filled(0.0, rows, columns)?;
        let blocks = copy.chunks_mut(RUN).enumerate();
        parallel::paced(blocks, 4 * RUN, |(block, mut out)| {
            let mut start = block * RUN;
            while !out.is_empty() {
                let (run, rest) = out.split_at_mut(out.len().min(rows - start % rows));
                source(start / rows, start % rows, run);
                (start, out) = (start + run.len(), rest);
            }
        })
        .await;
        Ok(Self { rows, columns, in_place: Vec::new(), copy })
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> DenseColumn<'_> {
        match self.in_place.get(column) {
            Some(&column) => DenseColumn::InPlace(column),
            None => DenseColumn::Copy(&self.copy[column * self.rows..][..self.rows]),
        }
    }

    #[inline(always)]
    pub fn value(&self, row: usize, column: usize) -> f64 {
        match self.in_place.get(column) {
            Some(column) => column.encode(column.values[row]),
            None => self.copy[column * self.rows + row],
        }
    }

    /// Changes a value of a copy.
    pub fn set(&mut self, row: usize, column: usize, value: f64) {
        self.copy[column * self.rows + row] = value;
    }

    /// At most [`STRIP`] columns, from a row on. The last fills the places that are left.
    pub fn strip(&self, columns: &[usize], row: usize) -> Strip<'_> {
        let column = |place: usize| columns[place.min(columns.len() - 1)];
        if self.in_place.is_empty() {
            let values = across(|place| &self.copy[column(place) * self.rows + row..]);
            return Strip::plain(Values::Doubles(values));
        }
        let columns = across(|place| &self.in_place[column(place)]);
        Strip {
            values: Values::Singles(across(|place| &columns[place].values[row..])),
            centres: across(|place| columns[place].centre),
            factors: across(|place| columns[place].factor),
        }
    }

    /// The columns from `first` on, and the rows from `row` on.
    pub fn strip_from(&self, first: usize, row: usize) -> Strip<'_> {
        self.strip(&across(|place| (first + place).min(self.columns - 1)), row)
    }

    /// The values, one row after another.
    pub async fn by_rows(&self) -> Result<Vec<f64>> {
        let height = (BLOCK / self.columns.max(1)).clamp(8, 256);
        let size = height * self.columns.max(1);
        let mut values = memory::filled(0.0, self.rows, self.columns)?;
        let blocks = values.chunks_mut(size).enumerate();
        parallel::paced(blocks, 2 * size, |(block, out)| self.write_rows(block * height, out))
            .await;
        Ok(values)
    }

    fn write_rows(&self, first: usize, out: &mut [f64]) {
        let height = out.len() / self.columns;
        for column in 0..self.columns {
            for row in 0..height {
                out[row * self.columns + column] = self.value(first + row, column);
            }
        }
    }

    /// Adds the columns times their `weights` to the rows' `scores`.
    pub async fn add_scores(&self, weights: &[f64], scores: &mut [f64]) {
        let width = scores.len() / self.rows;
        let run = (self.rows / 8).clamp(128, RUN);
        let group = (DENSE_BLOCK / run / width).next_multiple_of(STRIP).max(16);
        for columns in parallel::ranges(0..self.columns, group) {
            let height = DENSE_BLOCK.div_ceil(columns.len() * width);
            let blocks =
                parallel::ranges(0..self.rows, height).zip(scores.chunks_mut(height * width));
            parallel::paced(blocks, DENSE_BLOCK, |(rows, scores)| {
                self.add_block(rows, columns.clone(), weights, scores);
            })
            .await;
            pause().await;
        }
    }

    fn add_block(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        weights: &[f64],
        out: &mut [f64],
    ) {
        let width = out.len() / rows.len().max(1);
        if width == 1 {
            return self.add_score(rows.start, columns, (weights, 1), out);
        }
        let mut sums = vec![0.0; rows.len()];
        for score in 0..width {
            sums.fill(0.0);
            self.add_score(rows.start, columns.clone(), (&weights[score..], width), &mut sums);
            scatter_add(&mut out[score..], width, &sums);
        }
    }

    /// Adds to one score of the rows from `row` on, and passes over weights that are zero.
    fn add_score(
        &self,
        row: usize,
        columns: Range<usize>,
        (weights, stride): (&[f64], usize),
        out: &mut [f64],
    ) {
        let (mut chosen, mut factors, mut count) = ([0; STRIP], [0.0; STRIP], 0);
        for column in columns.clone() {
            (chosen[count], factors[count]) = (column, weights[column * stride]);
            count += usize::from(factors[count] != 0.0);
            if count == STRIP || count > 0 && column + 1 == columns.end {
                self.strip(&chosen[..count], row).add_to(out, std::mem::take(&mut factors));
                count = 0;
            }
        }
    }

    /// Writes, for each column, the sums of its values times the rows' `factors` and then, if `out`
    /// has room for them, those of its squares.
    pub async fn sums(&self, factors: &[f64], out: &mut [f64]) -> Result<()> {
        if self.columns == 0 {
            return Ok(());
        }
        let width = factors.len() / self.rows;
        let height = (BLOCK / 2 / width).max(64).min(self.rows);
        let mut transposed = memory::filled(0.0, height, if width > 1 { width } else { 0 })?;
        out.fill(0.0);
        for rows in parallel::ranges(0..self.rows, height) {
            let mut by_score = &factors[rows.start * width..rows.end * width];
            if width > 1 {
                for (score, out) in transposed.chunks_mut(rows.len()).take(width).enumerate() {
                    gather(out, &by_score[score..], width);
                }
                by_score = &transposed[..by_score.len()];
            }
            let group = BLOCK.div_ceil(by_score.len()).next_multiple_of(STRIP);
            let outs = out.chunks_mut(group * (out.len() / self.columns));
            let blocks = parallel::ranges(0..self.columns, group).zip(outs);
            parallel::paced(blocks, group * by_score.len(), |(columns, out)| {
                self.sum_block(rows.clone(), columns, by_score, out);
            })
            .await;
            pause().await;
        }
        Ok(())
    }

    /// `factors` holds all the `rows` of one score, then those of the next.
    fn sum_block(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        factors: &[f64],
        out: &mut [f64],
    ) {
        let (width, length) =
            (factors.len() / rows.len(), (out.len() / columns.len().max(1)).max(1));
        for (first, outs) in columns.step_by(STRIP).zip(out.chunks_mut(STRIP * length)) {
            let strip = self.strip_from(first, rows.start);
            for (score, factors) in factors.chunks(rows.len()).enumerate() {
                let sums = if length > width {
                    strip.sums::<true>(factors)
                } else {
                    strip.sums::<false>(factors)
                };
                for (out, [sum, squares]) in outs.chunks_mut(length).zip(sums) {
                    out[score] += sum;
                    if length > width {
                        out[width + score] += squares;
                    }
                }
            }
        }
    }
}
