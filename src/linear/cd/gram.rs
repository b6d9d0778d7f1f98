//! The Gram matrix X'HX of the centred columns. With it, a sweep needs no pass over the rows.

use std::ops::Range;

use wide::f64x2;

use super::rounded;
use crate::error::Result;
use crate::linear::blocks::{self, Pace};
use crate::linear::design::Design;
use crate::linear::kernels::{add_scaled, pair, sparse_add};
use crate::linear::objective::Objective;
use crate::linear::preconditioner::RESOLUTION;
use crate::num::memory;

/// The dense columns are multiplied in tiles of this many a side, which fill the registers.
const TILE: usize = 4;
/// The rows that a tile takes in at once.
const DEPTH: usize = 32;

pub struct Gram {
    columns: usize,
    /// A line for each column, then one of the sums of h x.
    products: Vec<f64>,
    /// One over the sum of h, or zero without an intercept.
    pub inverse_total: f64,
}

impl Gram {
    /// About how many plain sweeps cost as much as the matrix.
    pub fn cost(design: &Design<'_>) -> usize {
        design.numbers / 32 + design.sparse.indices.len() / design.rows() / 4 + 1
    }

    /// For rows with these second derivatives. Only dense columns can be `rounded`.
    pub async fn new(objective: &Objective<'_>, second: &[f64], rounded: bool) -> Result<Self> {
        let (design, count) = (objective.design(), objective.design().columns());
        objective.count(2 * design.entries() as u64);
        let mut products = memory::filled(0.0, count + 1, count)?;
        let total = if rounded {
            let (padded, stride) = rounded::products(design, second).await?;
            let lines = products.chunks_mut(count).zip(padded.chunks(stride));
            lines.for_each(|(line, padded)| line.copy_from_slice(&padded[..count]));
            padded[count * stride + count]
        } else {
            design
                .accumulate(&mut products, 2 * Self::cost(design), &|rows, columns, out, sums| {
                    for start in rows.clone().step_by(DEPTH) {
                        add_rows(design, second, start..rows.end.min(start + DEPTH), columns, out);
                    }
                    if !sums.is_empty() {
                        rows.for_each(|row| design.row(row).add_to(sums, 0, &second[row..=row]));
                    }
                })
                .await?;
            blocks::total(second.len(), 1, |row, _| [second[row]]).await[0]
        };
        let inverse_total = if design.intercept && total > 0.0 { 1.0 / total } else { 0.0 };
        let (lines, sums) = products.split_at_mut(count * count);
        let mut pace = Pace::default();
        for line in 0..count {
            let square = lines[line * count + line];
            for other in 0..=line {
                let centred =
                    lines[line * count + other] - sums[line] * inverse_total * sums[other];
                (lines[line * count + other], lines[other * count + line]) = (centred, centred);
            }
            lines[line * count + line] = lines[line * count + line].max(RESOLUTION * square);
            pace.spend(2 * line).await;
        }
        Ok(Self { columns: count, products, inverse_total })
    }

    #[inline]
    pub fn line(&self, column: usize) -> &[f64] {
        &self.products[column * self.columns..][..self.columns]
    }

    /// Each column's sum of h x.
    pub fn sums(&self) -> &[f64] {
        self.line(self.columns)
    }
}

/// Adds some rows' products to the lower triangle of some columns' lines. Every sum takes its rows
/// in order, in a tile or not, so that how the work is cut changes no bit.
fn add_rows(
    design: &Design<'_>,
    second: &[f64],
    rows: Range<usize>,
    columns: &Range<usize>,
    out: &mut [f64],
) {
    let (count, numbers) = (design.columns(), design.numbers);
    let tiled = columns.start.next_multiple_of(TILE)..columns.end.min(numbers) / TILE * TILE;
    let dense = &design.dense[rows.start * numbers..rows.end * numbers];
    let mut scaled = [[f64x2::ZERO; TILE]; DEPTH];
    for first in tiled.clone().step_by(TILE) {
        for ((scaled, row), second) in
            scaled.iter_mut().zip(dense.chunks(numbers)).zip(&second[rows.clone()])
        {
            *scaled = std::array::from_fn(|at| f64x2::splat(second * row[first + at]));
        }
        let lines = &mut out[(first - columns.start) * count..][..TILE * count];
        for other in (0..=first).step_by(TILE) {
            add_tile(
                &scaled[..rows.len()],
                (&dense[other..], numbers),
                (&mut lines[other..], count),
            );
        }
    }
    if tiled == *columns {
        return;
    }
    for row in rows {
        let whole = design.row(row);
        let mut reach = 0;
        design.row_within(row, columns).for_each(|column, value| {
            if tiled.contains(&column) {
                return;
            }
            let line = &mut out[(column - columns.start) * count..][..count];
            let (dense, sparse) = line.split_at_mut(numbers);
            add_scaled(&mut dense[..numbers.min(column + 1)], second[row] * value, whole.dense);
            while whole.indices.get(reach).is_some_and(|&at| numbers + at as usize <= column) {
                reach += 1;
            }
            sparse_add(sparse, 0, second[row] * value, &whole.indices[..reach], whole.values);
        });
    }
}

/// Adds `left`' `right` to a tile. The last two come with the distance between their lines.
#[inline(never)]
fn add_tile(left: &[[f64x2; TILE]], right: (&[f64], usize), out: (&mut [f64], usize)) {
    let ((right, stride), (out, out_stride)) = (right, out);
    let mut sums = [[f64x2::ZERO; 2]; TILE];
    for (line, sums) in sums.iter_mut().enumerate() {
        *sums = [pair(out, line * out_stride), pair(out, line * out_stride + 2)];
    }
    for (row, left) in left.iter().enumerate() {
        let right = &right[row * stride..row * stride + TILE];
        let (low, high) = (pair(right, 0), pair(right, 2));
        for (sums, &left) in sums.iter_mut().zip(left) {
            sums[0] += left * low;
            sums[1] += left * high;
        }
    }
    for (line, sums) in sums.into_iter().enumerate() {
        out[line * out_stride..][..TILE].copy_from_slice(&bytemuck::cast::<_, [f64; TILE]>(sums));
    }
}
