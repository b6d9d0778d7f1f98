//! Scores new data.

use super::{Model, class_position};
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::features::Frame;
use crate::labels::{Label, Labelled};
use crate::metrics::{self, Metrics};
use crate::num::memory;
use crate::options::ReadOptions;
use crate::read::read_like;
use crate::table::Table;
use crate::task::{finish, pause};

/// Evaluation keeps up to this many scores, rather than work them out twice.
const MOST_KEPT_SCORES: usize = 1 << 23;

/// Row-major results, and what the model could not use of the data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// The same number of values for each row.
    pub values: Vec<f64>,
    /// Such as categories that training never saw.
    pub warnings: Vec<Warning>,
}

/// Scores on labelled data, and what the model could not use of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The scores, beside those of the constant model.
    pub metrics: Metrics,
    /// Such as rows without a label.
    pub warnings: Vec<Warning>,
}

impl Model {
    /// Reads UTF-8 text with each column typed as it was in training.
    pub fn read(&self, bytes: &[u8], options: &ReadOptions) -> Result<Table> {
        read_like(bytes, options, Some(&self.encoder.schema))
    }

    /// For each row a number, or the position of its class in [`Self::classes`].
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        finish(self.predictions(table))
    }

    /// For each row, the probability of each class; or 1 less its share, and its share.
    pub fn predict_proba(&self, table: &Table) -> Result<Predictions> {
        finish(self.probabilities(table))
    }

    /// For each row its raw score, offset included; under softmax, one for each class.
    pub fn predict_raw(&self, table: &Table) -> Result<Predictions> {
        finish(self.raw_scores(table))
    }

    /// Scores the model on labelled data. `positive` defaults to the model's, and changes no prediction.
    pub fn evaluate(&self, table: &Table, positive: Option<&Label>) -> Result<Evaluation> {
        finish(self.evaluation(table, positive))
    }

    pub(crate) async fn raw_scores(&self, table: &Table) -> Result<Predictions> {
        self.map_scores(table, self.scorer.base.len(), |scores, out| out.copy_from_slice(scores))
            .await
    }

    pub(crate) async fn predictions(&self, table: &Table) -> Result<Predictions> {
        let predict = self.predictor();
        self.map_scores(table, 1, |scores, out| out[0] = predict(scores)).await
    }

    pub(crate) async fn probabilities(&self, table: &Table) -> Result<Predictions> {
        if !self.loss.link().has_log_odds() {
            let message = "Only the logistic and softmax losses give probabilities. Use `predict` \
                           or `predictRaw` with this model.";
            return Err(Error::new(ErrorCode::Unsupported, message));
        }
        let (link, width) = (self.loss.link(), self.classes.len().max(2));
        self.map_scores(table, width, |scores, out| link.probabilities(scores, out)).await
    }

    /// Turns each row's raw scores into `width` values.
    async fn map_scores(
        &self,
        table: &Table,
        width: usize,
        map: impl Fn(&[f64], &mut [f64]),
    ) -> Result<Predictions> {
        let mut values = memory::with_capacity(table.rows().saturating_mul(width))?;
        let add = |scores: &[f64]| {
            let start = values.len();
            values.resize(start + width, 0.0);
            map(scores, &mut values[start..]);
        };
        let warnings = self.for_each_row(table, add).await?;
        Ok(Predictions { values, warnings })
    }

    /// Shows each row's raw scores to `visit`, in order. Only a block of them is held at once.
    pub(super) async fn for_each_row(
        &self,
        table: &Table,
        mut visit: impl FnMut(&[f64]),
    ) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        let (frame, offsets) = self.frame_and_offsets(table, &mut warnings).await?;
        for block in self.scorer.blocks(table.rows()) {
            let scores = self.scorer.scores_of(block, &frame, offsets.as_deref()).await?;
            scores.chunks(self.scorer.base.len()).for_each(&mut visit);
            pause().await;
        }
        Ok(warnings)
    }

    pub(super) async fn frame_and_offsets<'a>(
        &self,
        table: &'a Table,
        warnings: &mut Vec<Warning>,
    ) -> Result<(Frame<'a>, Option<Vec<f64>>)> {
        let frame = self.encoder.frame_to_score(table, warnings).await?;
        let rows = memory::collect(0..table.rows() as u32)?;
        Ok((frame, self.roles.offsets(table, &rows, &self.loss, warnings)?))
    }

    pub(crate) async fn evaluation(
        &self,
        table: &Table,
        positive: Option<&Label>,
    ) -> Result<Evaluation> {
        let positive = positive.map(|label| class_position(&self.classes, label)).transpose()?;
        let mut warnings = Vec::new();
        let labelled =
            self.roles.labelled_like_training(table, (&self.loss, &self.classes), &mut warnings)?;
        let metrics = self.metrics_on(table, &labelled, positive, &mut warnings).await?;
        Ok(Evaluation { metrics, warnings })
    }

    /// The scores on some labelled rows of a table.
    pub(crate) async fn metrics_on(
        &self,
        table: &Table,
        Labelled { rows, targets }: &Labelled,
        positive: Option<usize>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Metrics> {
        let frame = self.encoder.frame(table, Some(rows), warnings).await?;
        let scores_of = async |rows| {
            let mut scores =
                self.scorer.scores_of(rows, &frame, targets.offsets.as_deref()).await?;
            self.bounds.clamp_all(&mut scores);
            Ok(scores)
        };
        let (loss, constant, decision) = (&self.loss, &self.record.constant, self.decision);
        if rows.len() > MOST_KEPT_SCORES / constant.len() {
            return metrics::evaluate_in_blocks(
                loss, targets, scores_of, constant, decision, positive,
            )
            .await;
        }
        let scores = scores_of(0..rows.len()).await?;
        metrics::evaluate(loss, targets, &scores, constant, decision, positive).await
    }
}
