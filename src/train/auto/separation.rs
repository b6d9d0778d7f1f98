//! Whether the classes are told apart, so that more training has nothing to win.

use crate::loss::{BuiltinLoss, Loss, Targets};

/// A member stops below this log loss of all held-out rows together, and no other starts below that.
pub const TO_STOP: f64 = 1.0;
pub const TO_START_NO_MORE: f64 = 3.0;
/// More rows than this count as this many.
const MOST_ROWS: usize = 1000;

/// Whether no row is misclassified, and the rows' log loss adds up to less than `nats`.
pub fn separates(loss: &BuiltinLoss, targets: &Targets, scores: &[f64], nats: f64) -> bool {
    let (link, labels) = (loss.link(), &targets.labels);
    let is_right = |(scores, &label)| link.prediction(scores) == label;
    link.has_probabilities()
        && scores.chunks(loss.scores()).zip(labels).all(is_right)
        && labels.iter().any(|&label| label != labels[0])
        && targets.mean_loss(loss, scores) * (labels.len().min(MOST_ROWS) as f64) < nats
}
