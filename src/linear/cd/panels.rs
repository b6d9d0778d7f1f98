//! X'HX of the dense columns, from panels of them that stay in the cache.
//!
//! Values rounded to about twelve bits multiply four times as fast as doubles. They give the exact
//! matrix of slightly different data, and so good Newton steps.

use wide::{f64x2, i16x8, i32x4};

use crate::error::Result;
use crate::linear::blocks;
use crate::linear::dense::{Dense, RUN, Room};
use crate::linear::kernels::moments;
use crate::num::vector::{ROUNDER, constant, even_lanes, pair};
use crate::num::{memory, parallel};
use crate::task::pause;

/// The columns in a panel.
const SIDE: usize = 4;
/// The most vectors that a panel holds of each column.
const DEPTH: usize = RUN / 8;
/// The length that a rounded column is scaled to. Its values fit in 16 bits, and its product with
/// any other in 32.
const LENGTH: f64 = 32_000.0;
/// The panels that are filled at a time.
const MOST_PANELS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Double,
    Rounded,
}

/// Some columns of some rows, each row times the root of its h.
#[derive(Clone)]
struct Panel {
    /// Two doubles or eight whole numbers of each column, and then the next.
    vectors: [[f64x2; SIDE]; DEPTH],
    /// How many of those are filled.
    used: usize,
    /// What 1 stands for in each column.
    units: [f64; SIDE],
}

/// The products of a panel's columns with two of another's.
type Tile = [[f64; 2]; SIDE];

/// The lower triangle of the matrix, with a column of ones last, and the length of its lines.
pub async fn products(
    dense: &Dense<'_>,
    second: &[f64],
    precision: Precision,
) -> Result<(Vec<f64>, usize)> {
    let across = (dense.columns() + 1).div_ceil(SIDE);
    let stride = across * SIDE;
    let height = if precision == Precision::Rounded { 8 * DEPTH } else { 2 * DEPTH };
    let down = (MOST_PANELS / across).clamp(1, second.len().div_ceil(height));
    let mut products = memory::filled(0.0, stride, stride)?;
    let empty = Panel { vectors: [[f64x2::ZERO; SIDE]; DEPTH], used: 0, units: [0.0; SIDE] };
    let mut panels = memory::filled(empty, down, across)?;
    let mut roots = memory::filled(0.0, second.len(), 1)?;
    blocks::update(&mut roots, |row, _| second[row].sqrt()).await;
    let ones = memory::filled(1.0, height, 1)?;

    for wave in blocks::ranges(0..second.len(), down * height) {
        let panels = &mut panels[..wave.len().div_ceil(height) * across];
        parallel::for_each(panels.iter_mut().enumerate(), |(index, panel)| {
            let start = wave.start + index / across * height;
            let (rows, mut room) = (start..wave.end.min(start + height), Room::default());
            for (place, column) in (index % across * SIDE..=dense.columns()).take(SIDE).enumerate()
            {
                let values = match column < dense.columns() {
                    true => dense.run(column, rows.clone(), &mut room),
                    false => &ones[..rows.len()],
                };
                match precision {
                    Precision::Double => panel.put(place, values, &roots[start..]),
                    Precision::Rounded => {
                        let [_, square] = moments(values, &second[start..], 0.0);
                        panel.put_rounded(place, values, &roots[start..], square.sqrt());
                    }
                }
            }
        });
        blocks::each(across, 1, &mut products, |own, lines| {
            for own in own {
                panels
                    .chunks(across)
                    .for_each(|slab| add_products(&slab[..=own], precision, lines));
            }
        })
        .await;
        pause().await;
    }
    Ok((products, stride))
}

impl Panel {
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    fn put(&mut self, place: usize, values: &[f64], roots: &[f64]) {
        (self.used, self.units[place]) = (values.len().div_ceil(2), 1.0);
        self.vectors[self.used - 1][place] = f64x2::ZERO;
        for (row, (value, root)) in values.iter().zip(roots).enumerate() {
            self.vectors[row / 2][place].as_mut_array()[row % 2] = value * root;
        }
    }

    /// `length` is that of the values times the roots.
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    fn put_rounded(&mut self, place: usize, values: &[f64], roots: &[f64], length: f64) {
        (self.used, self.units[place]) = (values.len().div_ceil(8), length / LENGTH);
        // The square of a shorter column has lost its digits.
        let factor = if length > 1e-140 { LENGTH / length } else { 0.0 };
        let ((blocks, rest), (root_blocks, _)) = (values.as_chunks::<8>(), roots.as_chunks::<8>());
        let (factors, rounder) = (constant(factor), constant(ROUNDER));
        for ((out, values), roots) in self.vectors.iter_mut().zip(blocks).zip(root_blocks) {
            let whole = |at| bytemuck::cast(pair(values, at) * pair(roots, at) * factors + rounder);
            let halves = [even_lanes(whole(0), whole(2)), even_lanes(whole(4), whole(6))];
            out[place] = bytemuck::cast(i16x8::from_i32x8_saturate(bytemuck::cast(halves)));
        }
        if !rest.is_empty() {
            let mut last = [0; 8];
            for ((out, value), root) in last.iter_mut().zip(rest).zip(&roots[8 * blocks.len()..]) {
                *out = (value * root * factor + ROUNDER).to_bits() as i16;
            }
            self.vectors[blocks.len()][place] = bytemuck::cast(last);
        }
    }
}

/// Adds the last panel's products with all of them to its `lines`.
#[cfg_attr(for_size, optimize(speed), inline(never))]
fn add_products(panels: &[Panel], precision: Precision, lines: &mut [f64]) {
    let (left, stride) = (&panels[panels.len() - 1], lines.len() / SIDE);
    for first in (0..panels.len() * SIDE).step_by(2) {
        let (right, half) = (&panels[first / SIDE], first % SIDE / 2);
        let tile = match precision {
            Precision::Double => double_tile(left, right, half),
            Precision::Rounded => rounded_tile(left, right, half),
        };
        for (line, sums) in tile.iter().enumerate() {
            let out = &mut lines[line * stride + first..][..2];
            let terms = f64x2::from_array(*sums) * pair(&right.units, 2 * half) * left.units[line];
            [out[0], out[1]] = (pair(out, 0) + terms).to_array();
        }
    }
}

#[cfg_attr(for_size, optimize(speed), inline(never))]
fn double_tile(left: &Panel, right: &Panel, half: usize) -> Tile {
    let sums = sum_tile(left, right, half, |sum: f64x2, left, right| sum + left * right);
    sums.map(|sums| sums.map(|sum| sum.to_array()[0] + sum.to_array()[1]))
}

#[cfg_attr(for_size, optimize(speed), inline(never))]
fn rounded_tile(left: &Panel, right: &Panel, half: usize) -> Tile {
    let sums = sum_tile(left, right, half, |sum: i32x4, left, right| {
        sum + i16x8::dot(bytemuck::cast(left), bytemuck::cast(right))
    });
    sums.map(|sums| sums.map(|sum| sum.reduce_add().into()))
}

/// Eight sums, the values that they take in and a product just fill the registers.
#[inline(always)]
fn sum_tile<Sum: Copy + Default>(
    left: &Panel,
    right: &Panel,
    half: usize,
    add: impl Fn(Sum, f64x2, f64x2) -> Sum,
) -> [[Sum; 2]; SIDE] {
    let mut sums = [[Sum::default(); 2]; SIDE];
    for (left, right) in left.vectors[..left.used].iter().zip(&right.vectors) {
        let [low, high] = right.as_chunks().0[half % 2];
        for (sums, &left) in sums.iter_mut().zip(left) {
            *sums = [add(sums[0], left, low), add(sums[1], left, high)];
        }
    }
    sums
}
