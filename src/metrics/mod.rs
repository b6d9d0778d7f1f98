//! Scores of predictions, as scikit-learn defines them, and the curves that go with them.

mod classes;
mod decision;
mod numbers;
mod one_vs_rest;
mod ranking;
mod tally;
#[cfg(test)]
mod tests;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::decision::Decision;
pub use self::numbers::sampled;
pub use self::tally::Tally;
use crate::error::{Error, ErrorCode, Result};
use crate::loss::{BuiltinLoss, Targets};
use crate::num::memory;

/// How well a model predicts some rows. Means and counts are weighted by the rows' weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Metrics {
    /// How many rows were scored.
    pub rows: usize,
    /// True if they have weights, so that counts are sums of weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weighted: Option<bool>,
    /// The mean of the loss that the model was trained on.
    pub loss: f64,
    /// The root of the mean squared error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rmse: Option<f64>,
    /// The mean absolute error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mae: Option<f64>,
    /// The share of the labels' variance that the model accounts for. It needs two rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r2: Option<f64>,
    /// The mean deviance: twice the loss above that of a perfect fit. Only under `poisson`, `gamma`,
    /// `tweedie`, and `logistic` on shares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deviance: Option<f64>,
    /// The mean negative logarithm of the probability given to the right class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_loss: Option<f64>,
    /// The share of rows whose class was predicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<f64>,
    /// The area under the ROC curve of the positive class. Without one, the plain mean over the
    /// classes that occur, each against the rest. It needs two classes to occur.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc: Option<f64>,
    /// The share of the rows predicted positive that are; 0 if there are none. Without a positive
    /// class, this, `recall` and `f1` are plain means over the classes that occur or are predicted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision: Option<f64>,
    /// The share of the positive rows that are predicted so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recall: Option<f64>,
    /// The harmonic mean of precision and recall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub f1: Option<f64>,
    /// The mean precision over the positive rows, each at its own probability as the threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub average_precision: Option<f64>,
    /// The probability of the positive class at which `confusion`, and all that follows, was counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// For each actual class, the weight of its rows by predicted class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confusion: Option<Vec<Vec<f64>>>,
    /// The scores of the model that predicts the training rows' best constant. It has no threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Box<Metrics>>,
    /// The index of the class that counts as positive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive_index: Option<usize>,
    /// Points of the ROC curve by falling threshold, with one at every hundredth of probability.
    /// Near 0 and 1, it also tells the counts at any distance that has two significant digits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roc: Option<Vec<RocPoint>>,
    /// Points of the precision-recall curve by falling threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision_recall: Option<Vec<PrecisionRecallPoint>>,
    /// Up to ten groups of rows by rising probability of the positive class or, without one, of the
    /// predicted class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Vec<CalibrationPoint>>,
    /// A sample of the rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub residuals: Option<Vec<Residual>>,
    /// In a model's held-out metrics, the date column that gives each residual its `time`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_column: Option<String>,
}

/// What follows from calling a row positive when its probability is at least a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RocPoint {
    /// A probability, or a margin under the hinge loss.
    pub threshold: f64,
    /// Positive rows called positive.
    pub true_positives: f64,
    /// Other rows called positive.
    pub false_positives: f64,
    /// Other rows not called positive.
    pub true_negatives: f64,
    /// Positive rows not called positive.
    pub false_negatives: f64,
    /// The share of the positive rows that are called positive.
    pub true_positive_rate: f64,
    /// The share of the other rows that are called positive.
    pub false_positive_rate: f64,
}

/// The precision and recall of calling a row positive when its probability is at least a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct PrecisionRecallPoint {
    /// A row's probability, or its margin under the hinge loss.
    pub threshold: f64,
    /// The share of the rows called positive that are.
    pub precision: f64,
    /// The share of the positive rows that are called so.
    pub recall: f64,
}

/// Rows with similar probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct CalibrationPoint {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that came true.
    pub observed: f64,
    /// Their total weight.
    pub weight: f64,
}

/// One row's prediction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Residual {
    /// The prediction.
    pub predicted: f64,
    /// The label.
    pub actual: f64,
    /// The label less the prediction.
    pub residual: f64,
    /// Its date in `timeColumn`, in seconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
}

/// Scores row-major `scores`, which include the offsets, beside the `constant` ones, which do not.
/// `positive` defaults to that of the `decision`.
pub async fn evaluate(
    loss: &BuiltinLoss,
    targets: &Targets,
    scores: &[f64],
    constant: &[f64],
    decision: Decision,
    positive: Option<usize>,
) -> Result<Metrics> {
    let width = constant.len();
    let scores_of = async |rows: Range<usize>| {
        memory::collect(scores[rows.start * width..rows.end * width].iter().copied())
    };
    evaluate_in_blocks(loss, targets, scores_of, constant, decision, positive).await
}

/// The same, where `scores_of` gives the scores of some rows. It is asked twice for each row if there
/// are many classes and none is `positive`.
pub async fn evaluate_in_blocks(
    loss: &BuiltinLoss,
    targets: &Targets,
    scores_of: impl AsyncFn(Range<usize>) -> Result<Vec<f64>>,
    constant: &[f64],
    decision: Decision,
    positive: Option<usize>,
) -> Result<Metrics> {
    if targets.total_weight() <= 0.0 {
        let message = "There is nothing to score: no row has both a label and a weight above zero.";
        return Err(Error::new(ErrorCode::EmptyData, message));
    }
    let (positive, weighted) =
        (positive.or(decision.positive), targets.weights.as_ref().map(|_| true));
    let baseline = Some(Box::new(baseline(loss, targets, constant, positive).await?));
    Ok(Metrics {
        baseline,
        weighted,
        ..measure(loss, targets, scores_of, decision, positive).await?
    })
}

async fn baseline(
    loss: &BuiltinLoss,
    targets: &Targets,
    constant: &[f64],
    positive: Option<usize>,
) -> Result<Metrics> {
    // To a constant, the rows of a class are one row with the weight of them all.
    let merged = loss.classes().filter(|_| targets.offsets.is_none()).map(|classes| {
        let mut weights = vec![0.0; classes];
        (0..targets.rows())
            .for_each(|row| weights[targets.labels[row] as usize] += targets.weight(row));
        let labels = (0..classes).map(|class| class as f64).collect();
        Targets { labels, weights: Some(weights), offsets: None }
    });
    let rows = merged.as_ref().unwrap_or(targets);
    let scores_of = async |block: Range<usize>| {
        let mut scores = memory::with_capacity(block.len() * constant.len())?;
        block.for_each(|row| scores.extend(constant.iter().map(|base| base + rows.offset(row))));
        Ok(scores)
    };
    let metrics =
        measure(loss, rows, scores_of, Decision::default(), positive).await?.without_curves();
    Ok(Metrics { rows: targets.rows(), confusion: None, positive_index: None, ..metrics })
}

async fn measure(
    loss: &BuiltinLoss,
    targets: &Targets,
    scores_of: impl AsyncFn(Range<usize>) -> Result<Vec<f64>>,
    decision: Decision,
    positive: Option<usize>,
) -> Result<Metrics> {
    let metrics = if let Some(classes) = loss.classes() {
        classes::measure(loss, classes, targets, scores_of, decision, positive).await?
    } else {
        let scores = scores_of(0..targets.rows()).await?;
        let mean = finite(targets.mean_loss(loss, &scores));
        Metrics { loss: mean, ..numbers::measure(loss, targets, &scores) }
    };
    let log_loss = loss.has_probabilities().then_some(metrics.loss);
    Ok(Metrics { rows: targets.rows(), log_loss, ..metrics })
}

/// JSON has no infinity, so a score that overflows is reported as the largest number.
fn finite(value: f64) -> f64 {
    if value.is_nan() { f64::MAX } else { value.clamp(f64::MIN, f64::MAX) }
}

impl Metrics {
    pub(crate) fn without_curves(self) -> Self {
        Self { calibration: None, residuals: None, ..self.without_thresholds() }
    }

    /// Without what a [`Tally`] can give again.
    pub(crate) fn without_thresholds(mut self) -> Self {
        (self.roc, self.precision_recall, self.threshold) = (None, None, None);
        self
    }

    /// The mean of each score over the parts that have it, and its standard deviation in the
    /// population form. Both count the rows of all the parts.
    pub(crate) fn mean_and_deviation(parts: &[&Self]) -> [Self; 2] {
        let baselines: Vec<&Self> =
            parts.iter().filter_map(|part| part.baseline.as_deref()).collect();
        let baselines = (!baselines.is_empty()).then(|| Self::mean_and_deviation(&baselines));
        [0, 1].map(|which| {
            let summary = |score: fn(&Self) -> Option<f64>| {
                let values: Vec<f64> = parts.iter().filter_map(|part| score(part)).collect();
                let count = values.len() as f64;
                let mean = values.iter().map(|value| value / count).sum::<f64>();
                let squares = values.iter().map(|value| (value - mean) * (value - mean));
                let deviation = (squares.sum::<f64>() / count).sqrt();
                (!values.is_empty()).then_some(finite([mean, deviation][which]))
            };
            Self {
                rows: parts.iter().map(|part| part.rows).sum(),
                loss: summary(|part| Some(part.loss)).unwrap_or_default(),
                rmse: summary(|part| part.rmse),
                mae: summary(|part| part.mae),
                r2: summary(|part| part.r2),
                deviance: summary(|part| part.deviance),
                log_loss: summary(|part| part.log_loss),
                accuracy: summary(|part| part.accuracy),
                auc: summary(|part| part.auc),
                precision: summary(|part| part.precision),
                recall: summary(|part| part.recall),
                f1: summary(|part| part.f1),
                average_precision: summary(|part| part.average_precision),
                threshold: summary(|part| part.threshold),
                baseline: baselines.as_ref().map(|both| Box::new(both[which].clone())),
                ..Self::default()
            }
        })
    }
}
