//! Arithmetic that gives the same bits on every platform and thread count.

#[cfg(feature = "threads")]
mod crew;
pub mod memory;
pub mod parallel;
mod random;
mod sparse;
pub mod vector;

pub use libm::{exp, log as ln, log1p as ln_1p};
pub use random::{Random, mix};
pub use sparse::SparseMatrix;
