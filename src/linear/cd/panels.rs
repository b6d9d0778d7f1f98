//! X'HX of the dense columns, from panels of them that stay in the cache.
//!
//! Values rounded to about twelve bits multiply four times as fast as doubles. They give the exact
//! matrix of slightly different data, and so good Newton steps.

use wide::{f64x2, i16x8, i32x4};

use crate::error::Result;
use crate::linear::blocks;
use crate::linear::dense::Dense;
use crate::linear::strip::{Float, SIDE, Strip, Values};
use crate::num::vector::{ROUNDER, constant, even_lanes, pair};
use crate::num::{memory, parallel};
use crate::task::pause;

/// The most vectors that a panel holds of each column.
const DEPTH: usize = 128;
/// The length that a rounded column is scaled to. Its values fit in 16 bits, and its product with
/// any other in 32.
const LENGTH: f64 = 32_000.0;
/// The most that the squared errors of rounding come to, as a share of a column's squares.
pub const ROUNDING: f64 = (8 * DEPTH) as f64 * 0.25 / (LENGTH * LENGTH);
/// The panels that are filled at a time.
const MOST_PANELS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Double,
    /// Of one in `every` slabs of rows. Each `turn` takes others.
    Rounded {
        every: usize,
        turn: usize,
    },
}

/// Some rows of a strip, each row times the root of its h.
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

/// The lower triangle of the matrix, and the length of its lines. The last [`SIDE`] lines are those
/// of the `extra` column, and then of columns of ones.
pub async fn products(
    dense: &Dense<'_>,
    extra: &[f64],
    second: &[f64],
    precision: Precision,
) -> Result<(Vec<f64>, usize)> {
    let across = dense.columns().div_ceil(SIDE) + 1;
    let stride = across * SIDE;
    let (height, every, turn) = match precision {
        Precision::Double => (2 * DEPTH, 1, 0),
        Precision::Rounded { every, turn } => (8 * DEPTH, every, turn),
    };
    let count = (second.len().div_ceil(height) - turn % every).div_ceil(every);
    let slab = |index: usize| {
        let start = (index * every + turn % every) * height;
        start..second.len().min(start + height)
    };
    let down = (MOST_PANELS / across).clamp(1, count);
    let mut products = memory::filled(0.0, stride, stride)?;
    let empty = Panel { vectors: [[f64x2::ZERO; SIDE]; DEPTH], used: 0, units: [0.0; SIDE] };
    let mut panels = memory::filled(empty, down, across)?;
    let mut roots = memory::filled(0.0, second.len(), 1)?;
    blocks::update(&mut roots, |row, _| second[row].sqrt()).await;
    let ones = memory::filled(1.0, height, 1)?;

    for wave in blocks::ranges(0..count, down) {
        let panels = &mut panels[..wave.len() * across];
        parallel::for_each(panels.iter_mut().enumerate(), |(index, panel)| {
            let (rows, first) = (slab(wave.start + index / across), index % across * SIDE);
            let strip = match first < dense.columns() {
                true => dense.strip_from(first, rows.start),
                false => Strip::plain(Values::Doubles([&extra[rows.start..], &ones, &ones, &ones])),
            };
            match precision {
                Precision::Double => panel.fill(&strip, &roots[rows]),
                Precision::Rounded { .. } => {
                    panel.round(&strip, &second[rows.clone()], &roots[rows])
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
    fn fill(&mut self, strip: &Strip, roots: &[f64]) {
        (self.used, self.units) = (roots.len().div_ceil(2), [1.0; SIDE]);
        self.vectors[self.used - 1] = [f64x2::ZERO; SIDE];
        for (row, root) in roots.iter().enumerate() {
            for (place, out) in self.vectors[row / 2].iter_mut().enumerate() {
                out.as_mut_array()[row % 2] = strip.value(row, place) * root;
            }
        }
    }

    fn round(&mut self, strip: &Strip, second: &[f64], roots: &[f64]) {
        self.used = roots.len().div_ceil(8);
        let (whole, rest) = roots.as_chunks::<8>();
        for (place, [_, square]) in strip.sums::<true>(second).into_iter().enumerate() {
            self.units[place] = square.sqrt() / LENGTH;
            // A smaller square may have lost its digits.
            let factor = if square > 1e-200 { 1.0 / self.units[place] } else { 0.0 };
            let scale = (strip.centres[place], strip.factors[place] * factor);
            match strip.values {
                Values::Singles(columns) => self.round_column(place, columns[place], whole, scale),
                Values::Doubles(columns) => self.round_column(place, columns[place], whole, scale),
            }
            if !rest.is_empty() {
                let mut last = [0; 8];
                for (row, (out, root)) in (8 * whole.len()..).zip(last.iter_mut().zip(rest)) {
                    *out = (strip.value(row, place) * root * factor + ROUNDER).to_bits() as i16;
                }
                self.vectors[whole.len()][place] = bytemuck::cast(last);
            }
        }
    }

    fn round_column<T: Float>(
        &mut self,
        place: usize,
        values: &[T],
        roots: &[[f64; 8]],
        (centre, factor): (f64, f64),
    ) {
        let [centre, factor, rounder] = [centre, factor, ROUNDER].map(constant);
        let (values, _) = values.as_chunks::<2>().0.as_chunks::<4>();
        for ((out, values), roots) in self.vectors.iter_mut().zip(values).zip(roots) {
            let whole = |at: usize| {
                bytemuck::cast(
                    (T::pair(&values[at]) - centre) * pair(roots, 2 * at) * factor + rounder,
                )
            };
            let halves = [even_lanes(whole(0), whole(1)), even_lanes(whole(2), whole(3))];
            out[place % SIDE] = bytemuck::cast(i16x8::from_i32x8_saturate(bytemuck::cast(halves)));
        }
    }
}

/// Adds the last panel's products with all of them to its `lines`.
fn add_products(panels: &[Panel], precision: Precision, lines: &mut [f64]) {
    let (left, stride) = (&panels[panels.len() - 1], lines.len() / SIDE);
    for first in (0..panels.len() * SIDE).step_by(2) {
        let (right, half) = (&panels[first / SIDE], first % SIDE / 2);
        let tile = match precision {
            Precision::Double => double_tile(left, right, half),
            Precision::Rounded { .. } => rounded_tile(left, right, half),
        };
        for (line, sums) in tile.iter().enumerate() {
            let out = &mut lines[line * stride + first..][..2];
            let terms = f64x2::from_array(*sums) * pair(&right.units, 2 * half) * left.units[line];
            [out[0], out[1]] = (pair(out, 0) + terms).to_array();
        }
    }
}

fn double_tile(left: &Panel, right: &Panel, half: usize) -> Tile {
    let sums = sum_tile(left, right, half, |sum: f64x2, left, right| sum + left * right);
    sums.map(|sums| sums.map(|sum| sum.to_array()[0] + sum.to_array()[1]))
}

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
