//! The rule by which scores become a class, and the scores of that choice.

use super::Metrics;
use crate::loss::Link;

/// By default the likeliest class is predicted, and of two the last is positive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Decision {
    /// The class that metrics and the threshold speak of.
    pub positive: Option<usize>,
    /// Of two classes with probabilities, that from which `positive` is predicted.
    pub threshold: Option<f64>,
}

impl Decision {
    pub const USUAL_THRESHOLD: f64 = 0.5;

    /// The positive one among this many classes, if one is.
    pub fn positive_among(self, classes: usize) -> Option<usize> {
        self.positive.or((classes == 2).then_some(1))
    }

    /// A row's prediction: a number, or the index of a class.
    #[inline]
    pub fn prediction(self, link: Link, scores: &[f64]) -> f64 {
        let Self { positive: Some(positive), threshold: Some(threshold) } = self else {
            return link.prediction(scores);
        };
        let margin = margin(scores);
        // Away from a tie, the usual threshold needs no exponential.
        if threshold == Self::USUAL_THRESHOLD && margin.abs() > 1e-9 {
            return f64::from(margin > 0.0);
        }
        let is_positive = beliefs(link, margin)[positive] >= threshold;
        (if is_positive { positive } else { 1 - positive }) as f64
    }
}

/// Of two classes, the last one's score less the first's.
#[inline]
pub(super) fn margin(scores: &[f64]) -> f64 {
    if let [first, last] = scores { last - first } else { scores[0] }
}

/// Each of two classes' probability, with the bits that the scores give; or else its margin.
pub(super) fn beliefs(link: Link, margin: f64) -> [f64; 2] {
    let mut beliefs = [-margin, margin];
    if link.has_probabilities() {
        let scores = [0.0, margin];
        link.probabilities(&scores[usize::from(link != Link::Softmax)..], &mut beliefs);
    }
    beliefs
}

impl Metrics {
    /// Sets the confusion matrix and all that follows from it, or takes them away.
    pub(crate) fn set_confusion(&mut self, confusion: Option<Vec<Vec<f64>>>) {
        let scores = confusion.as_ref().map(|counts| scores(counts, self.positive_index));
        [self.accuracy, self.precision, self.recall, self.f1] =
            [0, 1, 2, 3].map(|which| scores.map(|scores| scores[which]));
        self.confusion = confusion;
    }
}

/// Accuracy; and the precision, recall and F1 of the positive class, or else their plain means over
/// the classes that occur or are predicted.
fn scores(confusion: &[Vec<f64>], positive: Option<usize>) -> [f64; 4] {
    let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
    let (mut sums, mut counted, mut all_right, mut total) = ([0.0; 3], 0.0, 0.0, 0.0);
    for (class, row) in confusion.iter().enumerate() {
        let (right, actual) = (row[class], row.iter().sum::<f64>());
        let predicted: f64 = confusion.iter().map(|row| row[class]).sum();
        (all_right, total) = (all_right + right, total + actual);
        if positive.map_or(actual + predicted > 0.0, |positive| positive == class) {
            sums[0] += share(right, predicted);
            sums[1] += share(right, actual);
            sums[2] += share(2.0 * right, actual + predicted);
            counted += 1.0;
        }
    }
    let [precision, recall, f1] = sums.map(|sum| share(sum, counted));
    [share(all_right, total), precision, recall, f1]
}
