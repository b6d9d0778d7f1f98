//! Arithmetic that gives the same bits on every platform and thread count.

#[cfg(feature = "threads")]
mod crew;
pub mod exponential;
pub mod memory;
mod order;
pub mod parallel;
mod quantile;
mod random;
#[cfg(feature = "threads")]
mod shares;
mod sparse;
pub mod vector;

pub use libm::{exp, log as ln, log1p as ln_1p};
pub use order::{from_ordered_bits, in_order, ordered_bits, sorted_by};
pub use quantile::quantile;
pub use random::{Random, mix};
pub use sparse::SparseMatrix;
