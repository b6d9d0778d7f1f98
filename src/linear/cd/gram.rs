//! The Gram matrix X'HX of the centred columns. With it, a sweep needs no pass over the rows.

use super::panels::{self, Precision};
use crate::error::Result;
use crate::linear::blocks::{self, Pace};
use crate::linear::design::Design;
use crate::linear::kernels::{sparse_add, sum};
use crate::linear::objective::Objective;
use crate::linear::preconditioner::RESOLUTION;
use crate::linear::sparse::{self, Tile};
use crate::linear::strip::SIDE;
use crate::num::memory;
use crate::num::vector::add_scaled_inline;

pub struct Gram {
    columns: usize,
    /// A line for each column, then one of the sums of h x.
    products: Vec<f64>,
    /// One over the sum of h, or zero without an intercept.
    pub inverse_total: f64,
    /// The share of all h that was in the rows that it was made from. They stand for all.
    pub share: f64,
    /// Of a dense design, the gradient as those rows have it.
    pub slopes: Vec<f64>,
}

impl Gram {
    /// About how many plain sweeps cost as much as the matrix.
    pub fn cost(design: &Design<'_>) -> usize {
        design.numbers() / 32 + design.sparse.indices.len() / design.rows() / 4 + 1
    }

    /// For rows with these derivatives. The `precision` is that of the dense columns.
    pub async fn new(
        objective: &Objective<'_>,
        first: &[f64],
        second: &[f64],
        precision: Precision,
    ) -> Result<Self> {
        let (design, count) = (objective.design(), objective.design().columns());
        let numbers = design.numbers();
        objective.count(2 * design.entries() as u64);
        let mut products = memory::filled(0.0, count + 1, count)?;
        if count > numbers {
            let (lines, work) = (&mut products[numbers * count..], 2 * Self::cost(design));
            sparse::accumulate(&design.sparse, lines, work, &|tile| add_rows(design, second, tile))
                .await?;
        }
        let mut steps = memory::filled(0.0, second.len(), 1)?;
        blocks::update(
            &mut steps,
            |row, _| if second[row] > 0.0 { first[row] / second[row] } else { 0.0 },
        )
        .await;
        let (mut of_dense, stride) =
            panels::products(&design.dense, &steps, second, precision).await?;
        let mut share = 1.0;
        if let Precision::Rounded { every: 2.., .. } = precision {
            share = (of_dense[of_dense.len() - 1] / sum(second)).max(1e-3);
            blocks::update(&mut of_dense, |_, product| product / share).await;
        }
        let (of_steps, of_ones) =
            (&of_dense[(stride - SIDE) * stride..], &of_dense[(stride - 1) * stride..]);
        for line in 0..numbers {
            products[line * count..][..numbers]
                .copy_from_slice(&of_dense[line * stride..][..numbers]);
        }
        products[count * count..][..numbers].copy_from_slice(&of_ones[..numbers]);
        let (mut slopes, total) = (of_steps[..=numbers].to_vec(), of_ones[stride - 1]);
        slopes[numbers] = of_ones[stride - SIDE];
        let inverse_total = if design.intercept && total > 0.0 { 1.0 / total } else { 0.0 };
        let mut this = Self { columns: count, products, inverse_total, share, slopes };
        let mut pace = Pace::default();
        for line in 0..count {
            this.centre_and_mirror(line);
            pace.spend(2 * line).await;
        }
        Ok(this)
    }

    /// Finishes a line of the lower triangle.
    fn centre_and_mirror(&mut self, line: usize) {
        let count = self.columns;
        let (lines, sums) = self.products.split_at_mut(count * count);
        let (square, mean) = (lines[line * count + line], sums[line] * self.inverse_total);
        for other in 0..=line {
            let centred = lines[line * count + other] - mean * sums[other];
            (lines[line * count + other], lines[other * count + line]) = (centred, centred);
        }
        lines[line * count + line] = lines[line * count + line].max(RESOLUTION * square);
    }

    #[inline]
    pub fn line(&self, column: usize) -> &[f64] {
        &self.products[column * self.columns..][..self.columns]
    }

    /// The sum of h times two columns as they are, or the intercept's ones. `other` is not the later.
    pub fn uncentred(&self, column: usize, other: usize) -> f64 {
        match (self.sums().get(column), self.sums().get(other)) {
            (Some(one), Some(two)) => self.line(column)[other] + one * self.inverse_total * two,
            (None, Some(&sum)) => sum,
            _ => 1.0 / self.inverse_total,
        }
    }

    /// Each column's sum of h x.
    pub fn sums(&self) -> &[f64] {
        self.line(self.columns)
    }
}

/// Adds a tile's rows to the lower triangle of its sparse columns' lines, and to their sums.
fn add_rows(design: &Design<'_>, second: &[f64], tile: &mut Tile) {
    let (count, numbers) = (design.columns(), design.numbers());
    let mut dense = vec![0.0; numbers];
    for row in tile.rows.clone() {
        let (indices, values, before) = tile.reach(row);
        if before < indices.len() {
            for (column, value) in dense.iter_mut().enumerate() {
                *value = design.dense.value(row, column);
            }
        }
        for at in before..indices.len() {
            let line = &mut tile.lines[(indices[at] as usize - tile.columns.start) * count..];
            let (of_dense, of_sparse) = line.split_at_mut(numbers);
            let factor = second[row] * f64::from(values[at]);
            add_scaled_inline(of_dense, factor, &dense);
            sparse_add(of_sparse, 0, factor, &indices[..=at], values);
        }
        if !tile.intercept.is_empty() {
            let (indices, values) = design.sparse.row(row);
            for (&index, &value) in indices.iter().zip(values) {
                tile.intercept[numbers + index as usize] += second[row] * f64::from(value);
            }
        }
    }
}
