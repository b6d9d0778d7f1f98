//! Scores of predicted classes.

use super::Metrics;
use super::ranking::Ranking;
use crate::error::Result;
use crate::loss::{BuiltinLoss, Loss, Targets};
use crate::num::memory;
use crate::task::pause;

/// How many scores are worked on between two pauses.
const SLICE: usize = 1 << 16;

pub async fn measure(
    loss: &BuiltinLoss,
    classes: usize,
    targets: &Targets,
    scores: &[f64],
    positive: Option<usize>,
) -> Result<Metrics> {
    let width = loss.scores();
    let label = |row: usize| targets.labels[row] as usize;
    let predicted = |row: usize| loss.prediction(&scores[row * width..][..width]) as usize;
    let mut confusion = vec![vec![0.0; classes]; classes];
    // Each class's probability or, under the hinge loss, its margin.
    let mut beliefs = memory::filled(0.0, targets.rows(), classes)?;
    for (row, (scores, out)) in scores.chunks(width).zip(beliefs.chunks_mut(classes)).enumerate() {
        confusion[label(row)][predicted(row)] += targets.weight(row);
        if loss.has_probabilities() {
            loss.probabilities(scores, out);
        } else {
            out.copy_from_slice(&[-scores[0], scores[0]]);
        }
        if (row * classes) % SLICE < classes {
            pause().await;
        }
    }
    let right: f64 = (0..classes).map(|class| confusion[class][class]).sum();
    let all: f64 = confusion.iter().flatten().sum();
    let positive = positive.or((classes == 2).then_some(1));
    let mut metrics =
        Metrics { accuracy: Some(right / all), positive_index: positive, ..Metrics::default() };

    let belief_in =
        |class: usize, row: usize| (beliefs[row * classes + class], label(row) == class);
    let ranking = if let Some(class) = positive {
        let ranking = Ranking::new(targets, &|row| belief_in(class, row)).await?;
        metrics.auc = ranking.area();
        metrics.roc = ranking.roc(loss.has_probabilities());
        ranking
    } else {
        let mut areas = Vec::new();
        for class in (0..classes).filter(|&class| confusion[class].iter().any(|&cell| cell > 0.0)) {
            areas.extend(Ranking::new(targets, &|row| belief_in(class, row)).await?.area());
        }
        metrics.auc = (!areas.is_empty()).then(|| areas.iter().sum::<f64>() / areas.len() as f64);
        Ranking::new(targets, &|row| belief_in(predicted(row), row)).await?
    };
    metrics.calibration = loss.has_probabilities().then(|| ranking.calibration());
    Ok(Metrics { confusion: Some(confusion), ..metrics })
}
