//! Going on with new rows, and models with too many classes to give every feature a weight for each.
//!
//! Both need what the six solvers do without: weights for only some pairs of a feature and a score,
//! and a parabola that stands in for the earlier rows. A first run is an update of nothing.

mod batch;
mod hessian;
mod layout;
mod lbfgs;
mod learner;
mod prior;
mod regrow;
mod remember;
mod support;

pub use learner::Incremental;
pub use remember::remember;
pub use support::needs_sparse_weights;
