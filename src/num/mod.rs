//! Arithmetic that gives the same bits on every platform and thread count.

mod bits;
pub mod distribution;
pub mod exponential;
pub mod memory;
mod order;
pub mod parallel;
mod quantile;
mod random;
mod sparse;
mod transpose;
pub mod vector;

pub use bits::{from_ordered_bits, ordered_bits};
pub use libm::{exp, log as ln, log1p as ln_1p};
pub use order::{argsort, ascending, sort, sort_by};
pub use quantile::quantile;
pub use random::{Random, mix};
pub use sparse::SparseMatrix;
pub use transpose::{Transposed, transpose};

/// Whether a `spread` of numbers about this `size` is no more than rounding leaves behind.
pub fn is_rounding(spread: f64, size: f64) -> bool {
    spread <= 1e-13 * size
}
