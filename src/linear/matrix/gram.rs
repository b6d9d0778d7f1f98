//! The weighted Gram matrix X'HX of the design, where H is diagonal.

use wide::f64x2;

use super::dense::Dense;
use super::design::Design;
use super::kernels::{sparse_add, sum_rows};
use super::sparse::{self, Tile};
use super::strip::{STRIP, Strip, across};
use crate::error::Result;
use crate::num::vector::add_scaled_inline;
use crate::num::{memory, parallel};
use crate::task::pause;

/// The rows of a panel.
const HEIGHT: usize = 256;
/// The panels that are filled at a time, and stay in the cache.
const MAX_PANELS: usize = 64;
/// The rows whose dense values are laid side by side at a time, for their sparse entries.
const BATCH: usize = 32;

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
            let sums = add_dense_products(&self.dense, hessians, of_dense).await?;
            gram[columns * columns..][..dense].copy_from_slice(&sums[..dense]);
        }
        Ok(gram)
    }
}

/// Adds the products of the dense columns to their rows of the matrix, and returns their Σ h x.
async fn add_dense_products(
    dense: &Dense<'_>,
    hessians: &[f64],
    out: &mut [f64],
) -> Result<Vec<f64>> {
    let (strips, stride) = (dense.columns().div_ceil(STRIP), out.len() / dense.columns());
    // Most rows of a fold's part have no weight.
    let mut weighted = memory::collect(0..dense.rows() as u32)?;
    weighted.retain(|&row| hessians[row as usize] > 0.0);
    let slabs = (MAX_PANELS / strips).min(weighted.len().div_ceil(HEIGHT)).max(1);
    let mut panels = memory::filled([[f64x2::ZERO; STRIP]; HEIGHT / 2], slabs, strips)?;
    let mut sums = vec![0.0; strips * STRIP];
    for rows in weighted.chunks(slabs * HEIGHT) {
        let roots: Vec<f64> = rows.iter().map(|&row| hessians[row as usize].sqrt()).collect();
        let panels = &mut panels[..rows.len().div_ceil(HEIGHT) * strips];
        let of_panels = parallel::map(panels.iter_mut().enumerate(), |(index, panel)| {
            let (row, column) = (index / strips * HEIGHT, index % strips * STRIP);
            let own = row..rows.len().min(row + HEIGHT);
            fill(panel, &dense.strip_from(column, 0), &rows[own.clone()], &roots[own])
        });
        sum_rows(of_panels.as_flattened(), &mut sums);
        let cost = rows.len() * STRIP * dense.columns() / 4;
        parallel::paced(out.chunks_mut(STRIP * stride).enumerate(), cost, |(strip, out)| {
            for slab in panels.chunks(strips) {
                add_products(&slab[..=strip], stride, out);
            }
        })
        .await;
        pause().await;
    }
    Ok(sums)
}

/// Returns each column's Σ h x over the rows.
fn fill(panel: &mut Panel, strip: &Strip, rows: &[u32], roots: &[f64]) -> [f64; STRIP] {
    panel[roots.len().div_ceil(2)..].fill([f64x2::ZERO; STRIP]);
    strip.gather(rows, roots, panel);
    let mut sums = [f64x2::ZERO; STRIP];
    for (values, roots) in panel.iter().zip(roots.chunks(2)) {
        let roots = f64x2::from_array([roots[0], roots[roots.len() - 1]]);
        sums = across(|place| sums[place] + values[place] * roots);
    }
    across(|place| sums[place].reduce_add())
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
    let width = design.dense_columns().next_multiple_of(STRIP);
    let rows: Vec<u32> = (tile.rows.clone())
        .filter(|&row| hessians[row] > 0.0 && !design.sparse.row(row).0.is_empty())
        .map(|row| row as u32)
        .collect();
    let (mut dense, mut pairs) = (vec![0.0; BATCH * width], [[f64x2::ZERO; STRIP]; BATCH / 2]);
    for rows in rows.chunks(BATCH) {
        for first in (0..width).step_by(STRIP) {
            design.dense.strip_from(first, 0).gather(rows, &[1.0; BATCH], &mut pairs);
            for (out, pair) in dense.chunks_exact_mut(2 * width).zip(&pairs) {
                for lane in 0..2 {
                    let values = across(|place| pair[place].to_array()[lane]);
                    out[lane * width + first..][..STRIP].copy_from_slice(&values);
                }
            }
        }
        for (at, &row) in rows.iter().enumerate() {
            add_sparse_row(
                design,
                row as usize,
                hessians[row as usize],
                &dense[at * width..],
                tile,
            );
        }
    }
}

fn add_sparse_row(design: &Design<'_>, row: usize, hessian: f64, dense: &[f64], tile: &mut Tile) {
    let (columns, first_sparse) = (design.columns(), design.dense_columns());
    let (indices, values, before) = tile.reach(row);
    for at in before..indices.len() {
        let out = &mut tile.sums[(indices[at] as usize - tile.columns.start) * columns..];
        let (of_dense, of_sparse) = out.split_at_mut(first_sparse);
        let factor = hessian * f64::from(values[at]);
        add_scaled_inline(of_dense, factor, dense);
        sparse_add(of_sparse, 0, factor, &indices[..=at], values);
    }
    if !tile.intercept.is_empty() {
        let (indices, values) = design.sparse.row(row);
        sparse_add(&mut tile.intercept[first_sparse..], 0, hessian, indices, values);
    }
}
