//! Scores of predicted classes. Only a block of rows has its scores in memory at once.

use std::ops::Range;

use super::one_vs_rest::OneVsRest;
use super::ranking::Ranking;
use super::{Decision, Metrics, finite};
use crate::error::Result;
use crate::loss::{BuiltinLoss, Loss, Targets};
use crate::num::{memory, parallel};

/// About how many scores a block has.
const BLOCK_SCORES: usize = 1 << 18;
/// Scores that a thread takes on at once, and what each costs.
const TASK_SCORES: usize = 1 << 12;
const NANOSECONDS_A_SCORE: usize = 20;

pub async fn measure(
    loss: &BuiltinLoss,
    classes: usize,
    targets: &Targets,
    scores_of: impl AsyncFn(Range<usize>) -> Result<Vec<f64>>,
    decision: Decision,
    positive: Option<usize>,
) -> Result<Metrics> {
    let (rows, width) = (targets.rows(), loss.scores());
    let label = |row: usize| targets.labels[row] as usize;
    let blocks = || parallel::ranges(0..rows, BLOCK_SCORES / classes);
    let positive = positive.or(decision.positive_among(classes));
    let link = loss.link();

    let (mut confusion, mut total_loss) = (vec![vec![0.0; classes]; classes], 0.0);
    // Each row's belief in the positive or else the predicted class, and whether that is its label.
    let mut ranked = memory::with_capacity(rows)?;
    let mut in_label = memory::with_capacity(rows)?;
    for block in blocks() {
        let scores = scores_of(block.clone()).await?;
        let weights = targets.weights.as_ref().map(|weights| &weights[block.clone()]);
        total_loss += loss.total(&targets.labels[block.clone()], weights, &scores);
        let beliefs = beliefs(loss, classes, &scores).await;
        for (row, (scores, beliefs)) in block.zip(scores.chunks(width).zip(beliefs.chunks(classes)))
        {
            let predicted = decision.prediction(link, scores) as usize;
            confusion[label(row)][predicted] += targets.weight(row);
            let class = positive.unwrap_or(predicted);
            ranked.push((beliefs[class], label(row) == class));
            in_label.push(beliefs[label(row)]);
        }
    }
    let ranking = Ranking::new(targets, &|row| ranked[row]).await?;
    let auc = if positive.is_some() {
        ranking.area()
    } else {
        let mut areas = OneVsRest::new(targets, classes, &in_label)?;
        for block in blocks() {
            let scores = scores_of(block.clone()).await?;
            areas.add(block, &beliefs(loss, classes, &scores).await).await;
        }
        areas.mean()
    };
    let (roc, precision_recall) =
        positive.map(|_| ranking.curves(loss.has_probabilities())).unwrap_or_default();
    let mut metrics = Metrics {
        loss: finite(total_loss / targets.total_weight()),
        auc,
        average_precision: positive.and_then(|_| ranking.average_precision()),
        positive_index: positive,
        threshold: decision.threshold.filter(|_| positive == decision.positive),
        roc,
        precision_recall,
        calibration: loss.has_probabilities().then(|| ranking.calibration()),
        ..Metrics::default()
    };
    metrics.set_confusion(Some(confusion));
    Ok(metrics)
}

/// For each row, each class's probability or, under a loss without them, its margin.
async fn beliefs(loss: &BuiltinLoss, classes: usize, scores: &[f64]) -> Vec<f64> {
    let (link, width, rows) = (loss.link(), loss.scores(), TASK_SCORES / classes);
    let mut beliefs = vec![0.0; scores.len() / width * classes];
    let tasks = scores.chunks(rows * width).zip(beliefs.chunks_mut(rows * classes));
    parallel::paced(tasks, TASK_SCORES * NANOSECONDS_A_SCORE, |(scores, beliefs)| {
        for (scores, out) in scores.chunks(width).zip(beliefs.chunks_mut(classes)) {
            if link.has_probabilities() {
                link.probabilities(scores, out);
            } else {
                out.copy_from_slice(&[-scores[0], scores[0]]);
            }
        }
    })
    .await;
    beliefs
}
