//! Scores a run on its validation rows.

use super::control::{Deadline, Grace};
use super::driver::Fit;
use super::unseen::Unseen;
use crate::error::{Error, Result, Warning, WarningCode};
use crate::features::{Encoder, Frame, Held};
use crate::labels::Labelled;
use crate::learner::Examples;
use crate::metrics::{self, Metrics};
use crate::model::Model;
use crate::options::TrainOptions;
use crate::table::Table;

pub async fn validation_frame<'a>(
    validation: &'a Option<(Held<'_, Table>, Labelled)>,
    options: &TrainOptions,
    encoder: &Encoder,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Frame<'a>>> {
    let Some((table, labelled)) = validation else { return Ok(None) };
    // A share of the same table always has a few rare values to itself, which is not news.
    let warnings = if options.validation.is_some() { &mut Vec::new() } else { warnings };
    encoder.frame(table, Some(&labelled.rows), warnings).await.map(Some)
}

/// Records a run's metrics on the validation rows, as far as there is time, and gives their scores.
pub async fn validate(
    run: &mut Fit,
    rows: Examples<'_>,
    Model { loss, bounds, decision, record, .. }: &mut Model,
    deadline: &Deadline<'_>,
) -> Result<Option<Unseen>> {
    let Examples { frame, targets } = rows;
    let measure = async {
        // The solver's own scores may differ in the last bits, but take no time.
        let own = run.validation_scores.take().filter(|_| deadline.reason().is_some());
        let mut scores = match own {
            Some(scores) => scores,
            None => run.scorer.scores(frame, targets.offsets.as_deref()).await?,
        };
        bounds.clamp_all(&mut scores);
        let metrics =
            metrics::evaluate(loss, targets, &scores, &record.constant, *decision, None).await?;
        Ok::<_, Error>((metrics, Unseen::new(rows, scores, loss).await?))
    };
    let (metrics, unseen) = deadline.allow(Grace::METRICS, measure).await.unwrap_or_else(|| {
        let message = "`stop` or `timeLimit` left no time to measure more than the loss on the \
                       validation rows. `evaluate` gives the other metrics.";
        record.warnings.push(Warning::new(WarningCode::Unfinished, message));
        let loss = run.kept.validation.unwrap_or_default();
        Ok((Metrics { rows: targets.rows(), loss, ..Metrics::default() }, None))
    })?;
    record.held_out = Some(metrics);
    Ok(unseen)
}
