//! Losses: the trait that the gradient evaluator is generic over, and tabfit's own.

mod builtin;
mod targets;

pub use builtin::BuiltinLoss;
pub use targets::Targets;

/// The loss of one row, as a function of its scores.
pub trait Loss: Sync {
    /// How many scores a row has.
    fn scores(&self) -> usize {
        1
    }

    /// The loss of a row with this label.
    fn value(&self, label: f64, scores: &[f64]) -> f64;

    /// Writes the first and second derivative in each score.
    fn derivatives(&self, label: f64, scores: &[f64], first: &mut [f64], second: &mut [f64]);

    /// A bound on the curvature in the scores that holds everywhere, if there is one.
    fn curvature_bound(&self) -> Option<f64>;
}
