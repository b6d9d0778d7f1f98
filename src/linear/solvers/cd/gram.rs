//! The Gram matrix X'HX of the centred columns. With it, a sweep needs no pass over the rows.

use crate::error::Result;
use crate::linear::centring::centred_curvature;
use crate::linear::matrix::kernels::sum;
use crate::linear::objective::Objective;

pub struct Gram {
    columns: usize,
    /// A row for each column, then one of their Σ h x.
    products: Vec<f64>,
    /// One over Σ h, or zero without an intercept.
    pub inverse_total: f64,
}

impl Gram {
    pub async fn new(objective: &Objective<'_>, hessians: &[f64]) -> Result<Self> {
        let (design, total) = (objective.design(), sum(hessians));
        objective.count(2 * design.entries() as u64);
        let inverse_total = if design.intercept && total > 0.0 { 1.0 / total } else { 0.0 };
        Ok(Self::of(design.gram(hessians).await?, design.columns(), inverse_total))
    }

    /// Centres the `products` of a design's columns.
    pub fn of(mut products: Vec<f64>, columns: usize, inverse_total: f64) -> Self {
        let (matrix, sums) = products.split_at_mut(columns * columns);
        for row in 0..columns {
            let centre = sums[row] * inverse_total;
            for column in 0..row {
                let centred = matrix[row * columns + column] - centre * sums[column];
                (matrix[row * columns + column], matrix[column * columns + row]) =
                    (centred, centred);
            }
            let diagonal = &mut matrix[row * columns + row];
            *diagonal = centred_curvature(*diagonal, centre * sums[row]);
        }
        Self { columns, products, inverse_total }
    }

    #[inline]
    pub fn row(&self, column: usize) -> &[f64] {
        &self.products[column * self.columns..][..self.columns]
    }

    /// Each column's Σ h x.
    pub fn sums(&self) -> &[f64] {
        self.row(self.columns)
    }
}
