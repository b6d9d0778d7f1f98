//! Losses: the trait that the gradient evaluator is generic over, and tabfit's own.

mod blocks;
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

    /// Whether a row can have this label.
    fn accepts(&self, label: f64) -> bool {
        label.is_finite()
    }

    /// The loss of a row with this label.
    fn value(&self, label: f64, scores: &[f64]) -> f64;

    /// Writes the first and second derivative in each score.
    fn derivatives(&self, label: f64, scores: &[f64], first: &mut [f64], second: &mut [f64]);

    /// The weighted sum of the losses of a block of rows, whose scores are row-major.
    ///
    /// Solvers call this rather than [`Self::value`], so a loss can bring a faster way.
    fn total(&self, labels: &[f64], weights: Option<&[f64]>, scores: &[f64]) -> f64 {
        blocks::by_rows(self, labels, weights, scores, None)
    }

    /// The same as [`Self::total`], and writes each score's derivatives times its row's weight.
    fn total_with_derivatives(
        &self,
        labels: &[f64],
        weights: Option<&[f64]>,
        scores: &[f64],
        first: &mut [f64],
        second: &mut [f64],
    ) -> f64 {
        blocks::by_rows(self, labels, weights, scores, Some((first, second)))
    }

    /// A bound on the curvature in the scores that holds everywhere, if there is one.
    fn curvature_bound(&self) -> Option<f64>;
}
