//! Arithmetic that gives the same bits on every platform and thread count.

#[cfg(feature = "threads")]
mod crew;
pub mod exponential;
pub mod memory;
pub mod parallel;
mod random;
#[cfg(feature = "threads")]
mod shares;
mod sparse;
pub mod vector;

pub use libm::{exp, log as ln, log1p as ln_1p};
pub use random::{Random, mix};
pub use sparse::SparseMatrix;

/// Bits that sort as the numbers do.
#[inline]
pub fn ordered_bits(value: f64) -> u64 {
    let bits = value.to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// The inverse of [`ordered_bits`].
#[inline]
pub fn from_ordered_bits(bits: u64) -> f64 {
    f64::from_bits(bits ^ ((!bits as i64 >> 63) as u64 | 1 << 63))
}
