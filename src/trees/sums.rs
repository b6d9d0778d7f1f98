//! Exact sums of gradients, Hessians and rows.
//!
//! Each tree rounds its derivatives to a grid on which no sum can overflow. Sums are then integers:
//! they do not depend on order, and a sibling's is exactly its parent's less one's own.

use std::ops::{Add, AddAssign, Sub, SubAssign};

use wide::{f64x2, u64x2};

use crate::num::vector::{ROUNDER, constant, widen};

/// A row's gradient and Hessian, times its weight.
pub type Gradient = [f32; 2];

/// One lane holds the gradient; the other the Hessian and, above it, the number of rows. So one
/// vector addition counts all three.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums(u64x2);

impl Sums {
    pub const ZERO: Self = Self(u64x2::ZERO);

    /// In steps of the grid.
    #[inline]
    pub fn gradient(&self) -> f64 {
        self.0.as_array()[0] as i64 as f64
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
    /// The steps in one unit of gradient, and of Hessian.
    steps: f64x2,
    rounder: f64x2,
    /// Turns the bits of rounded derivatives into the sums of one row.
    bias: u64x2,
    hessian_bits: u32,
}

/// [`ROUNDER`] converts integers of up to this many bits.
const BITS: u32 = 51;

impl Grid {
    /// For up to `rows` rows, whose absolute derivatives add up to about `totals` at most.
    pub fn new(rows: usize, totals: [f64; 2]) -> Self {
        let hessian_bits = BITS.min((rows as u64).leading_zeros());
        // Half the range is left for rounding.
        let steps = |bits: u32, total: f64| {
            libm::scalbn(1.0, bits as i32 - 2 - libm::ilogb(total.max(f32::MIN_POSITIVE.into())))
        };
        Self {
            steps: f64x2::new([steps(BITS, totals[0]), steps(hessian_bits, totals[1])]),
            rounder: constant(ROUNDER),
            bias: u64x2::new([0, 1 << hessian_bits]) - u64x2::splat(ROUNDER.to_bits()),
            hessian_bits,
        }
    }

    pub fn steps(&self) -> [f64; 2] {
        self.steps.to_array()
    }

    #[inline(always)]
    pub fn round(&self, gradient: &Gradient) -> Sums {
        Sums((widen(gradient) * self.steps + self.rounder).to_bits() + self.bias)
    }

    #[inline]
    pub fn rows(&self, sums: &Sums) -> u32 {
        (sums.0.as_array()[1] >> self.hessian_bits) as u32
    }

    /// In steps of the grid.
    #[inline]
    pub fn hessian(&self, sums: &Sums) -> f64 {
        (sums.0.as_array()[1] & self.hessian_mask()) as i64 as f64
    }

    /// Reads sums less `base`, with `extra` added to each Hessian.
    pub fn reader(&self, base: Sums, extra: f64) -> Reader {
        let [gradient, hessian] = base.0.to_array();
        let bias = |base: u64| u64x2::splat(ROUNDER.to_bits().wrapping_sub(base));
        Reader {
            biases: [bias(gradient), bias(hessian & self.hessian_mask())],
            hessian_mask: u64x2::splat(self.hessian_mask()),
            rounders: [self.rounder, self.rounder - extra],
        }
    }

    #[inline]
    fn hessian_mask(&self) -> u64 {
        (1 << self.hessian_bits) - 1
    }
}

/// Converts two sums at a time to floating point.
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    biases: [u64x2; 2],
    hessian_mask: u64x2,
    rounders: [f64x2; 2],
}

impl Reader {
    /// The gradients and the Hessians.
    #[inline(always)]
    pub fn read(&self, [a, b]: [Sums; 2]) -> (f64x2, f64x2) {
        let gradients = a.0.interleave_low(b.0) + self.biases[0];
        let hessians = (a.0.interleave_high(b.0) & self.hessian_mask) + self.biases[1];
        (f64x2::from_bits(gradients) - self.rounders[0], f64x2::from_bits(hessians) - self.rounders[1])
    }
}
