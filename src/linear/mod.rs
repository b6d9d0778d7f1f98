//! The linear solvers: six methods over one objective. docs/algorithms.md gives the maths.

mod blocks;
mod cd;
mod certificate;
mod cg;
mod dense;
mod design;
mod evaluator;
mod fit;
mod inertia;
mod kernels;
mod layout;
mod momentum;
mod objective;
mod penalty;
mod preconditioner;
mod refusals;
mod row;
mod sgd;
mod solver;
mod sparse;
mod statistics;
mod strip;
mod svrg;
#[cfg(test)]
mod tests;
mod units;
mod visits;

pub use evaluator::GradientEvaluator;
pub use solver::Solver;
pub use units::deviations;
