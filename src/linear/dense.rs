//! The design's dense columns. Passes read them a run of rows at a time, however they are held.

use std::ops::Range;

use super::blocks::{self, BLOCK};
use super::kernels::{encode, gather, moments, scatter_add};
use crate::error::Result;
use crate::num::memory;
use crate::num::vector::{add_scaled, dot};
use crate::task::pause;

/// The most rows of a column that are read at once.
pub const RUN: usize = 1024;

#[derive(Clone, Debug)]
pub struct Dense<'a> {
    rows: usize,
    columns: usize,
    store: Store<'a>,
}

#[derive(Clone, Debug)]
enum Store<'a> {
    InPlace(Vec<InPlace<'a>>),
    Copied(Order, Vec<f64>),
}

/// A column of the table, which stands for (value - `centre`) `factor`.
#[derive(Clone, Copy, Debug)]
pub struct InPlace<'a> {
    pub values: &'a [f32],
    pub centre: f64,
    pub factor: f64,
}

/// How a copy lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    ByColumns,
    /// For methods that visit single rows.
    ByRows,
}

/// Writes a column's values, from a row on, over zeros.
pub type Source<'a> = dyn Fn(usize, usize, &mut [f64]) + Sync + 'a;

/// Room for a run that has to be worked out. It costs nothing until it is used.
#[derive(Default)]
pub struct Room(Option<[f64; RUN]>);

impl Room {
    fn take(&mut self, length: usize) -> &mut [f64] {
        &mut self.0.get_or_insert_with(|| [0.0; RUN])[..length]
    }
}

impl<'a> Dense<'a> {
    pub fn in_place(rows: usize, columns: Vec<InPlace<'a>>) -> Self {
        Self { rows, columns: columns.len(), store: Store::InPlace(columns) }
    }

    pub fn none(rows: usize) -> Self {
        Self { rows, columns: 0, store: Store::Copied(Order::ByRows, Vec::new()) }
    }

    pub async fn copy(
        (rows, columns): (usize, usize),
        order: Order,
        source: &Source<'_>,
    ) -> Result<Self> {
        let size = match order {
            Order::ByColumns => BLOCK / 4,
            Order::ByRows => (BLOCK / columns.max(1)).clamp(8, 256) * columns,
        };
        let fill = |mut start: usize, mut out: &mut [f64]| match order {
            Order::ByColumns => {
                while !out.is_empty() {
                    let (run, rest) = out.split_at_mut(out.len().min(rows - start % rows));
                    source(start / rows, start % rows, run);
                    (start, out) = (start + run.len(), rest);
                }
            }
            Order::ByRows => {
                let mut room = Room::default();
                let run = room.take(out.len() / columns);
                for column in 0..columns {
                    run.fill(0.0);
                    source(column, start / columns, run);
                    scatter_add(&mut out[column..], columns, run);
                }
            }
        };
        let values = blocks::written((rows, columns), size, &fill).await?;
        Ok(Self { rows, columns, store: Store::Copied(order, values) })
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// A column's values in at most [`RUN`] rows.
    pub fn run<'b>(&'b self, column: usize, rows: Range<usize>, room: &'b mut Room) -> &'b [f64] {
        match &self.store {
            Store::InPlace(columns) => {
                let (InPlace { values, centre, factor }, out) =
                    (columns[column], room.take(rows.len()));
                encode(out, &values[rows], centre, factor);
                out
            }
            Store::Copied(Order::ByColumns, values) => &values[column * self.rows..][rows],
            Store::Copied(Order::ByRows, values) => {
                let out = room.take(rows.len());
                gather(out, &values[rows.start * self.columns + column..], self.columns);
                out
            }
        }
    }

    #[inline(always)]
    pub fn value(&self, row: usize, column: usize) -> f64 {
        match &self.store {
            Store::InPlace(columns) => {
                let InPlace { values, centre, factor } = columns[column];
                (f64::from(values[row]) - centre) * factor
            }
            Store::Copied(order, values) => values[self.position(*order, row, column)],
        }
    }

    /// Changes a value of a copy.
    pub fn set(&mut self, row: usize, column: usize, value: f64) {
        let Store::Copied(order, _) = self.store else { unreachable!("only a copy is written to") };
        let position = self.position(order, row, column);
        if let Store::Copied(_, values) = &mut self.store {
            values[position] = value;
        }
    }

    #[inline(always)]
    fn position(&self, order: Order, row: usize, column: usize) -> usize {
        match order {
            Order::ByColumns => column * self.rows + row,
            Order::ByRows => row * self.columns + column,
        }
    }

    /// A row of a copy by rows.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        match &self.store {
            Store::Copied(Order::ByRows, values) => &values[row * self.columns..][..self.columns],
            _ if self.columns == 0 => &[],
            _ => unreachable!("methods that visit rows ask for a copy by rows"),
        }
    }

    /// Adds the columns times their lines of `weights` to the rows' lines of `scores`.
    pub async fn add_scores(&self, weights: &[f64], scores: &mut [f64]) {
        let width = scores.len() / self.rows;
        // Memory is fastest in long runs, so a block takes few columns rather than few rows.
        let group = (BLOCK / (self.rows / 4).clamp(128, RUN) / width).max(16);
        for columns in blocks::ranges(0..self.columns, group) {
            let height = BLOCK.div_ceil(columns.len() * width);
            blocks::each(self.rows, height, scores, |rows, scores| {
                self.add_block(rows, columns.clone(), weights, scores);
            })
            .await;
            pause().await;
        }
    }

    #[cfg_attr(for_size, optimize(speed), inline(never))]
    fn add_block(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        weights: &[f64],
        out: &mut [f64],
    ) {
        let (width, first) = (out.len() / rows.len().max(1), rows.start);
        let (mut room, mut sums) = (Room::default(), Room::default());
        for rows in blocks::ranges(rows, RUN) {
            let sums = sums.take(rows.len());
            for score in 0..width {
                sums.fill(0.0);
                for column in columns.clone() {
                    let weight = weights[column * width + score];
                    if weight != 0.0 {
                        add_scaled(sums, weight, self.run(column, rows.clone(), &mut room));
                    }
                }
                scatter_add(&mut out[(rows.start - first) * width + score..], width, sums);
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
            blocks::each(self.columns, BLOCK.div_ceil(by_score.len()), out, |columns, out| {
                self.sum_block(rows.clone(), columns, by_score, out);
            })
            .await;
            pause().await;
        }
        Ok(())
    }

    /// `factors` has a line over the `rows` for each score.
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    fn sum_block(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        factors: &[f64],
        out: &mut [f64],
    ) {
        let (width, length) = (factors.len() / rows.len(), out.len() / columns.len().max(1));
        let mut room = Room::default();
        for (index, column) in columns.enumerate() {
            let line = &mut out[index * length..][..length];
            for run in blocks::ranges(rows.clone(), RUN) {
                let skipped = run.start - rows.start;
                let values = self.run(column, run, &mut room);
                for score in 0..width {
                    let factors = &factors[score * rows.len() + skipped..];
                    if length == width {
                        line[score] += dot(values, factors);
                    } else {
                        let [sum, squares] = moments(values, factors, 0.0);
                        line[score] += sum;
                        line[width + score] += squares;
                    }
                }
            }
        }
    }
}
