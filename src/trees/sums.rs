//! Exact sums of gradients, Hessians and rows.
//!
//! Each tree rounds its derivatives to a grid on which no sum can overflow. Sums are then integers:
//! they do not depend on order, and a sibling's is exactly its parent's less one's own.

use std::ops::{Add, AddAssign, Sub, SubAssign};

use bytemuck::cast;
use wide::{f32x4, f64x2, i32x4, u64x2};

use crate::num::vector::{ROUNDER, even_lanes, odd_lanes, widen};

/// A row's gradient and Hessian, times its weight.
pub type GradientPair = [f32; 2];

/// The high bits of one lane hold the gradient, and those of the other the Hessian, with the number
/// of rows below it. So one vector addition counts all three.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums(u64x2);

impl Sums {
    pub const ZERO: Self = Self(u64x2::ZERO);

    /// The steps of the grid in one unit of [`Self::roughly`].
    pub const ROUGH_UNIT: f64 = (1u64 << 32) as f64;

    /// In steps of the grid.
    #[inline]
    pub fn gradient(&self) -> f64 {
        self.0.as_array()[0] as i64 as f64
    }

    /// The gradients and the Hessians of four sums, rounded down to whole units.
    #[inline(always)]
    pub fn roughly(four: [Self; 4]) -> [f32x4; 2] {
        let [a, b, c, d] = four.map(|sums| cast::<_, i32x4>(sums.0));
        let (first, second) = (odd_lanes(a, b), odd_lanes(c, d));
        [even_lanes(first, second), odd_lanes(first, second)].map(f32x4::from_i32x4)
    }
}

impl Add for Sums {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Sums {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl AddAssign for Sums {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Sums {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Takes a gradient and a Hessian to the numbers that are rounded.
    scales: f64x2,
    rounders: f64x2,
    /// All bits but those that count rows.
    mask: u64x2,
    one_row: u64x2,
    row_mask: u64,
}

/// A shift by this much drops the bits of [`ROUNDER`] itself.
const SHIFT: u32 = 13;

impl Grid {
    /// For up to `rows` rows, whose absolute derivatives add up to about `totals` at most.
    pub fn new(rows: usize, totals: [f64; 2]) -> Self {
        let row_mask = (rows as u64 + 1).next_power_of_two() - 1;
        // Sums stay below 2^62, which leaves a bit for the sign and one for rounding.
        let scale = |total: f64| {
            let size = libm::ilogb(total.max(f32::MIN_POSITIVE.into()));
            libm::scalbn(1.0, 61 - SHIFT as i32 - size)
        };
        // With half of what the mask can take away, a Hessian goes to the nearest step.
        let half = ((row_mask + 1) >> (SHIFT + 1)) as f64;
        Self {
            scales: f64x2::from_array(totals.map(scale)),
            rounders: f64x2::from_array([ROUNDER, ROUNDER + half]),
            mask: !u64x2::from_array([0, row_mask]),
            one_row: u64x2::from_array([0, 1]),
            row_mask,
        }
    }

    /// The steps in one unit of gradient, and of Hessian.
    pub fn steps(&self) -> [f64; 2] {
        self.scales.to_array().map(|scale| scale * f64::from(1 << SHIFT))
    }

    #[inline(always)]
    pub fn round(&self, gradient: &GradientPair) -> Sums {
        let rounded = widen(gradient) * self.scales + self.rounders;
        Sums(rounded.to_bits() << SHIFT & self.mask | self.one_row)
    }

    #[inline]
    pub fn rows(&self, sums: &Sums) -> u32 {
        (sums.0.as_array()[1] & self.row_mask) as u32
    }

    /// In steps of the grid.
    #[inline]
    pub fn hessian(&self, sums: &Sums) -> f64 {
        (sums.0.as_array()[1] & !self.row_mask) as i64 as f64
    }
}
