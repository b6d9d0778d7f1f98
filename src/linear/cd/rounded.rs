//! X'HX of dense columns from values rounded to about twelve bits, which is far faster than double
//! precision. It is the exact matrix of slightly different data, so it gives good Newton steps.

use wide::{f64x2, i16x8, i32x4};

use crate::error::Result;
use crate::linear::blocks;
use crate::linear::design::Design;
use crate::linear::kernels::{fetch, pair};
use crate::num::vector::{ROUNDER, constant};
use crate::num::{memory, parallel};
use crate::task::pause;

/// The rows that share a scale for each column, and whose products are summed as whole numbers.
const DEPTH: usize = 256;
/// The largest whole number: `DEPTH` of its squares fit in 32 bits.
const LARGEST: f64 = 2896.0;
/// The columns in a panel.
const SIDE: usize = 8;
/// The panels that are rounded at a time, which stay in the cache.
const MOST_PANELS: usize = 200;

/// Some columns of some rows, each row times the root of its h.
#[derive(Clone)]
struct Panel {
    /// For each two rows and each column, the two values side by side.
    values: [[i32; SIDE]; DEPTH / 2],
    /// What 1 stands for in each column.
    units: [f64; SIDE],
}

/// The lower triangle of the matrix, with a column of ones last, and the length of its lines.
pub async fn products(design: &Design<'_>, second: &[f64]) -> Result<(Vec<f64>, usize)> {
    let across = (design.numbers + 1).div_ceil(SIDE);
    let stride = across * SIDE;
    let mut products = memory::filled(0.0, stride, stride)?;
    let down = (MOST_PANELS / across).max(parallel::threads());
    let empty = Panel { values: [[0; SIDE]; DEPTH / 2], units: [0.0; SIDE] };
    let mut panels = memory::filled(empty, down, across)?;
    for wave in blocks::ranges(design.rows(), down * DEPTH) {
        let panels = &mut panels[..wave.len().div_ceil(DEPTH) * across];
        let slabs = panels.chunks_mut(across).zip(second[wave.clone()].chunks(DEPTH)).enumerate();
        parallel::for_each(slabs, |(slab, (panels, second))| {
            let dense = &design.dense[(wave.start + slab * DEPTH) * design.numbers..];
            round_slab(&dense[..second.len() * design.numbers], second, panels);
        });
        let longest_first = products.chunks_mut(SIDE * stride).enumerate().rev();
        parallel::paced(longest_first, 400 * panels.len(), |(own, lines)| {
            for slab in panels.chunks(across) {
                for (other, right) in slab[..=own].iter().enumerate() {
                    add_panels(&slab[own], right, &mut lines[other * SIDE..], stride);
                }
            }
        })
        .await;
        pause().await;
    }
    Ok((products, stride))
}

/// Rounds at most `DEPTH` rows into a panel for each `SIDE` columns.
#[inline(never)]
fn round_slab(dense: &[f64], second: &[f64], panels: &mut [Panel]) {
    let numbers = dense.len() / second.len();
    let mut roots = [0.0; DEPTH];
    roots.iter_mut().zip(second).for_each(|(root, second)| *root = second.sqrt());
    // The first reading is in order, which the processor fetches far faster than panel by panel.
    fetch(dense);
    let mut scaled = [[f64x2::ZERO; SIDE / 2]; DEPTH];
    let [rounder, sign] = [ROUNDER, -0.0].map(constant);
    for (first, panel) in (0..).step_by(SIDE).zip(panels) {
        let mut reach = [f64x2::ZERO; SIDE / 2];
        let mut padded = [0.0; SIDE];
        for ((scaled, row), &root) in scaled.iter_mut().zip(dense.chunks_exact(numbers)).zip(&roots)
        {
            let values = row[first..].first_chunk::<SIDE>().unwrap_or_else(|| {
                padded[..numbers - first].copy_from_slice(&row[first..]);
                padded[numbers - first] = 1.0;
                &padded
            });
            for at in 0..SIDE / 2 {
                scaled[at] = pair(values, 2 * at) * root;
                reach[at] = reach[at].fast_max((scaled[at] | sign) ^ sign);
            }
        }
        let units = reach.map(|reach| (reach / LARGEST).fast_max(f64x2::splat(f64::MIN_POSITIVE)));
        let inverses = units.map(|unit| 1.0 / unit);
        for (out, [upper, lower]) in panel.values.iter_mut().zip(scaled.as_chunks::<2>().0) {
            for at in 0..SIDE / 2 {
                let whole = |value: f64x2| (value * inverses[at] + rounder).to_bits();
                let both = (whole(upper[at]) << 48u32 >> 48u32) | whole(lower[at]) << 16u32;
                let [even, odd] = both.to_array();
                (out[2 * at], out[2 * at + 1]) = (even as i32, odd as i32);
            }
        }
        panel.units = bytemuck::cast(units);
    }
}

/// Adds `left`' `right` to the start of some lines.
#[inline(never)]
fn add_panels(left: &Panel, right: &Panel, out: &mut [f64], stride: usize) {
    for half in 0..2 {
        // Swapping lanes is cheaper than spreading one over all: lane `at` of `sums[swap]` belongs
        // to this half's column `at ^ swap`.
        let mut sums = [[i32x4::ZERO; 2]; 4];
        for (left, right) in left.values.iter().zip(&right.values) {
            let [low, high]: [i16x8; 2] = bytemuck::cast(*right);
            let left = i32x4::from_array(left.as_chunks().0[half]);
            let swapped: [i16x8; 4] = bytemuck::cast([
                left,
                left.shuffle_consts::<1, 0, 3, 2>(),
                left.shuffle_consts::<2, 3, 0, 1>(),
                left.shuffle_consts::<3, 2, 1, 0>(),
            ]);
            for (sums, left) in sums.iter_mut().zip(swapped) {
                sums[0] += left.dot(low);
                sums[1] += left.dot(high);
            }
        }
        let sums: [[i32; SIDE]; 4] = bytemuck::cast(sums);
        for (own, line) in (4 * half..4 * half + 4).enumerate() {
            for (at, out) in out[line * stride..][..SIDE].iter_mut().enumerate() {
                *out += f64::from(sums[own ^ (at % 4)][at]) * right.units[at] * left.units[line];
            }
        }
    }
}
