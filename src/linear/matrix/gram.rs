//! The weighted Gram matrix X'HX of the design, where H is diagonal.

use wide::f64x2;

use super::dense::Dense;
use super::design::Design;
use super::kernels::sparse_add;
use super::sparse::{self, Tile};
use super::strip::{STRIP, Strip};
use crate::error::Result;
use crate::num::vector::add_scaled_inline;
use crate::num::{memory, parallel};
use crate::task::pause;

/// The rows of a panel.
const HEIGHT: usize = 256;
/// The panels that are filled at a time, and stay in the cache.
const MAX_PANELS: usize = 64;

/// Some rows of a strip, in pairs, each row times the root of its h. Unused rows are zero.
type Panel = [[f64x2; STRIP]; HEIGHT / 2];

impl Design<'_> {
    /// About how many sweeps of coordinate descent cost as much as [`Self::gram`].
    pub fn gram_cost(&self) -> usize {
        self.dense_columns() / 32 + self.sparse.indices.len() / self.rows() / 4 + 1
    }

    /// The lower triangle of the matrix, row-major, and then a row with each column's Σ h x.
    pub async fn gram(&self, hessians: &[f64]) -> Result<Vec<f64>> {
        let (columns, dense) = (self.columns(), self.dense_columns());
        let mut gram = memory::filled(0.0, columns + 1, columns)?;
        let (of_dense, of_sparse) = gram.split_at_mut(dense * columns);
        if columns > dense {
            let add = |tile: &mut Tile| add_sparse_rows(self, hessians, tile);
            sparse::accumulate(&self.sparse, of_sparse, 2 * self.gram_cost(), add).await?;
        }
        if dense > 0 {
            add_dense_products(&self.dense, hessians, of_dense).await?;
            self.dense.sums(hessians, &mut gram[columns * columns..][..dense]).await?;
        }
        Ok(gram)
    }
}

/// Adds the products of the dense columns to their rows of the matrix.
async fn add_dense_products(dense: &Dense<'_>, hessians: &[f64], out: &mut [f64]) -> Result<()> {
    let (strips, stride) = (dense.columns().div_ceil(STRIP), out.len() / dense.columns());
    // Most rows of a fold's part have no weight.
    let mut weighted = memory::collect(0..dense.rows() as u32)?;
    weighted.retain(|&row| hessians[row as usize] > 0.0);
    let slabs = (MAX_PANELS / strips).min(weighted.len().div_ceil(HEIGHT)).max(1);
    let mut panels = memory::filled([[f64x2::ZERO; STRIP]; HEIGHT / 2], slabs, strips)?;
    for rows in weighted.chunks(slabs * HEIGHT) {
        let roots: Vec<f64> = rows.iter().map(|&row| hessians[row as usize].sqrt()).collect();
        let panels = &mut panels[..rows.len().div_ceil(HEIGHT) * strips];
        parallel::for_each(panels.iter_mut().enumerate(), |(index, panel)| {
            let (row, column) = (index / strips * HEIGHT, index % strips * STRIP);
            let own = row..rows.len().min(row + HEIGHT);
            fill(panel, &dense.strip_from(column, 0), &rows[own.clone()], &roots[own]);
        });
        let cost = rows.len() * STRIP * dense.columns() / 4;
        parallel::paced(out.chunks_mut(STRIP * stride).enumerate(), cost, |(strip, out)| {
            for slab in panels.chunks(strips) {
                add_products(&slab[..=strip], stride, out);
            }
        })
        .await;
        pause().await;
    }
    Ok(())
}

fn fill(panel: &mut Panel, strip: &Strip, rows: &[u32], roots: &[f64]) {
    panel[roots.len().div_ceil(2)..].fill([f64x2::ZERO; STRIP]);
    strip.gather(rows, roots, panel);
}

/// Adds the last panel's products with all of them to its rows of the lower triangle.
fn add_products(panels: &[Panel], stride: usize, out: &mut [f64]) {
    let first_row = (panels.len() - 1) * STRIP;
    for first in (0..panels.len() * STRIP).step_by(2) {
        let products = tile(&panels[panels.len() - 1], &panels[first / STRIP], first % STRIP / 2);
        for ((row, out), sums) in (first_row..).zip(out.chunks_mut(stride)).zip(products) {
            for (column, sum) in (first..=row).zip(sums) {
                out[column] += sum.reduce_add();
            }
        }
    }
}

/// The products of a panel's columns with half of another's. Eight sums just fill the registers.
fn tile(left: &Panel, right: &Panel, half: usize) -> [[f64x2; 2]; STRIP] {
    let mut sums = [[f64x2::ZERO; 2]; STRIP];
    for (left, right) in left.iter().zip(right) {
        let [low, high] = right.as_chunks().0[half % 2];
        for (sums, &left) in sums.iter_mut().zip(left) {
            *sums = [sums[0] + left * low, sums[1] + left * high];
        }
    }
    sums
}

/// Adds a tile's rows to its sparse columns' part of the lower triangle, and to their Σ h x.
fn add_sparse_rows(design: &Design<'_>, hessians: &[f64], tile: &mut Tile) {
    let (columns, first_sparse) = (design.columns(), design.dense_columns());
    let mut dense = vec![0.0; first_sparse];
    for row in tile.rows.clone().filter(|&row| hessians[row] > 0.0) {
        let (indices, values, before) = tile.reach(row);
        if before < indices.len() {
            for (column, value) in dense.iter_mut().enumerate() {
                *value = design.dense.value(row, column);
            }
        }
        for at in before..indices.len() {
            let out = &mut tile.sums[(indices[at] as usize - tile.columns.start) * columns..];
            let (of_dense, of_sparse) = out.split_at_mut(first_sparse);
            let factor = hessians[row] * f64::from(values[at]);
            add_scaled_inline(of_dense, factor, &dense);
            sparse_add(of_sparse, 0, factor, &indices[..=at], values);
        }
        if !tile.intercept.is_empty() {
            let (indices, values) = design.sparse.row(row);
            sparse_add(&mut tile.intercept[first_sparse..], 0, hessians[row], indices, values);
        }
    }
}
