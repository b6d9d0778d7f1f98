//! Losses: the trait that the gradient evaluator is generic over, and tabfit's own, one to a file.

mod builtin;
mod chunk;
mod constant;
mod definition;
mod link;
mod targets;
#[cfg(test)]
mod tests;

mod gamma;
mod hinge;
mod huber;
mod logistic;
mod poisson;
mod quantile;
mod share;
mod softmax;
mod squared;
mod tweedie;

pub use builtin::BuiltinLoss;
pub use definition::{Dispersion, Domain, LightgbmObjective, Properties, Setup, Smoothness};
pub use link::Link;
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
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]);

    /// The weighted sum of the losses of a block of rows, whose scores are row-major.
    ///
    /// Solvers call this rather than [`Self::value`], so a loss can bring a faster way.
    fn total(&self, labels: &[f64], weights: Option<&[f64]>, scores: &[f64]) -> f64 {
        total_by_rows(self, labels, weights, scores, None)
    }

    /// The same as [`Self::total`], and writes each score's derivatives times its row's weight.
    fn total_with_derivatives(
        &self,
        labels: &[f64],
        weights: Option<&[f64]>,
        scores: &[f64],
        gradients: &mut [f64],
        hessians: &mut [f64],
    ) -> f64 {
        total_by_rows(self, labels, weights, scores, Some((gradients, hessians)))
    }

    /// A bound on the curvature in the scores that holds everywhere, if there is one.
    fn curvature_bound(&self) -> Option<f64>;
}

/// Where to write the gradients and Hessians, if they are wanted.
type Derivatives<'a> = Option<(&'a mut [f64], &'a mut [f64])>;

/// The plain way, for any loss. A row of weight zero adds nothing, even where its loss overflows.
fn total_by_rows<L: Loss + ?Sized>(
    loss: &L,
    labels: &[f64],
    weights: Option<&[f64]>,
    scores: &[f64],
    mut derivatives: Derivatives,
) -> f64 {
    let width = loss.scores();
    let mut total = 0.0;
    for (row, (&label, scores)) in labels.iter().zip(scores.chunks_exact(width)).enumerate() {
        let weight = weights.map_or(1.0, |weights| weights[row]);
        let weigh = |value: f64| if weight == 0.0 { 0.0 } else { weight * value };
        total += weigh(loss.value(label, scores));
        if let Some((gradients, hessians)) = &mut derivatives {
            let at = row * width..(row + 1) * width;
            let (gradient, hessian) = (&mut gradients[at.clone()], &mut hessians[at]);
            loss.derivatives(label, scores, gradient, hessian);
            gradient.iter_mut().chain(hessian).for_each(|value| *value = weigh(*value));
        }
    }
    total
}
