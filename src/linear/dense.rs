//! The design's dense columns, and the passes over them.

use std::ops::Range;

use super::blocks::{self, BLOCK};
use super::kernels::{gather, scatter_add};
use super::strip::{SIDE, Strip, Values, across};
use crate::error::Result;
use crate::num::memory;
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
pub enum Held<'a> {
    InPlace(InPlace<'a>),
    Copy(&'a [f64]),
}

/// Writes a column's values, from a row on, over zeros.
pub type Source<'a> = dyn Fn(usize, usize, &mut [f64]) + Sync + 'a;

impl<'a> Dense<'a> {
    pub fn in_place(rows: usize, columns: Vec<InPlace<'a>>) -> Self {
        Self { rows, columns: columns.len(), in_place: columns, copy: Vec::new() }
    }

    pub async fn copy(rows: usize, columns: usize, source: &Source<'_>) -> Result<Self> {
        let fill = |mut start: usize, mut out: &mut [f64]| {
            while !out.is_empty() {
                let (run, rest) = out.split_at_mut(out.len().min(rows - start % rows));
                source(start / rows, start % rows, run);
                (start, out) = (start + run.len(), rest);
            }
        };
        let copy = blocks::written((rows, columns), BLOCK / 4, &fill).await?;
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
    pub fn column(&self, column: usize) -> Held<'_> {
        match self.in_place.get(column) {
            Some(&column) => Held::InPlace(column),
            None => Held::Copy(&self.copy[column * self.rows..][..self.rows]),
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

    /// At most [`SIDE`] columns, from a row on. The last fills the places that are left.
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
        let size = (BLOCK / self.columns.max(1)).clamp(8, 256) * self.columns;
        blocks::written((self.rows, self.columns), size, &|start, out| {
            self.write_rows(start / self.columns, out);
        })
        .await
    }

    fn write_rows(&self, first: usize, out: &mut [f64]) {
        let height = out.len() / self.columns;
        for column in 0..self.columns {
            for row in 0..height {
                out[row * self.columns + column] = self.value(first + row, column);
            }
        }
    }

    /// Adds the columns times their lines of `weights` to the rows' lines of `scores`.
    pub async fn add_scores(&self, weights: &[f64], scores: &mut [f64]) {
        let width = scores.len() / self.rows;
        let run = (self.rows / 8).clamp(128, RUN);
        let group = (DENSE_BLOCK / run / width).next_multiple_of(SIDE).max(16);
        for columns in blocks::ranges(0..self.columns, group) {
            let height = DENSE_BLOCK.div_ceil(columns.len() * width);
            blocks::each(self.rows, height, scores, |rows, scores| {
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
        let (mut chosen, mut factors, mut count) = ([0; SIDE], [0.0; SIDE], 0);
        for column in columns.clone() {
            (chosen[count], factors[count]) = (column, weights[column * stride]);
            count += usize::from(factors[count] != 0.0);
            if count == SIDE || count > 0 && column + 1 == columns.end {
                self.strip(&chosen[..count], row).add_to(out, std::mem::take(&mut factors));
                count = 0;
            }
        }
    }

    /// Writes each column's line: the sums of its values times the rows' lines of `factors` and
    /// then, if the line has room for them, those of its squares.
    pub async fn sums(&self, factors: &[f64], out: &mut [f64]) -> Result<()> {
        if self.columns == 0 {
            return Ok(());
        }
        let width = factors.len() / self.rows;
        let height = (BLOCK / 2 / width).max(64).min(self.rows);
        let mut turned = memory::filled(0.0, height, if width > 1 { width } else { 0 })?;
        out.fill(0.0);
        for rows in blocks::ranges(0..self.rows, height) {
            let mut by_score = &factors[rows.start * width..rows.end * width];
            if width > 1 {
                for (score, line) in turned.chunks_mut(rows.len()).take(width).enumerate() {
                    gather(line, &by_score[score..], width);
                }
                by_score = &turned[..by_score.len()];
            }
            let group = BLOCK.div_ceil(by_score.len()).next_multiple_of(SIDE);
            blocks::each(self.columns, group, out, |columns, out| {
                self.sum_block(rows.clone(), columns, by_score, out);
            })
            .await;
            pause().await;
        }
        Ok(())
    }

    /// `factors` has a line over the `rows` for each score.
    fn sum_block(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        factors: &[f64],
        out: &mut [f64],
    ) {
        let (width, length) =
            (factors.len() / rows.len(), (out.len() / columns.len().max(1)).max(1));
        for (first, lines) in columns.step_by(SIDE).zip(out.chunks_mut(SIDE * length)) {
            let strip = self.strip_from(first, rows.start);
            for (score, factors) in factors.chunks(rows.len()).enumerate() {
                let sums = if length > width {
                    strip.sums::<true>(factors)
                } else {
                    strip.sums::<false>(factors)
                };
                for (line, [sum, squares]) in lines.chunks_mut(length).zip(sums) {
                    line[score] += sum;
                    if length > width {
                        line[width + score] += squares;
                    }
                }
            }
        }
    }
}
