//! The design matrix: how a frame becomes one, and the passes over it.

mod build;
mod dense;
mod design;
mod gram;
pub mod kernels;
mod row;
mod scaling;
mod sparse;
mod statistics;
mod strip;

pub use build::Prepared;
pub use dense::{Dense, DenseColumn};
pub use design::Design;
pub use scaling::{Scaling, ScalingOptions, deviations};
pub use statistics::shares;
