//! The work after the last member. Each part has a stand-in, for when the time is up.

use super::blend::{Blend, Blender};
use super::candidate::Candidate;
use crate::error::{Result, Warning, WarningCode};
use crate::metrics::{self, Decision, Metrics};
use crate::model::Bounds;
use crate::train::control::{Deadline, Grace};

pub struct Closing<'a> {
    pub deadline: &'a Deadline<'a>,
    /// Whether a stand-in was used.
    pub was_hurried: bool,
}

impl Closing<'_> {
    /// The blend; or the best member alone, as also where no rows were held out.
    pub async fn blend(
        &mut self,
        tried: &[Candidate],
        blender: Option<Blender<'_>>,
    ) -> Result<Blend> {
        let best = (0..tried.len()).min_by(|&a, &b| tried[a].loss.total_cmp(&tried[b].loss));
        let weights = (0..tried.len()).map(|at| f64::from(Some(at) == best)).collect();
        let alone = Blend { weights, scale: 1.0, shift: 0.0 };
        let Some(blender) = blender else { return Ok(alone) };
        self.within(Grace::BLEND, alone, blender.blend()).await
    }

    /// The blend's metrics and scores on the folds' held-out rows; or just the loss of its leading member.
    pub async fn metrics(
        &mut self,
        blender: Blender<'_>,
        baseline: &[f64],
        (bounds, decision): (Bounds, Decision),
        leader: &Candidate,
    ) -> Result<(Metrics, Option<Vec<f64>>)> {
        let Blender { loss, targets, .. } = blender;
        let measure = async {
            let mut scores = blender.cross_fitted_scores().await?;
            bounds.clamp_all(&mut scores);
            let metrics = metrics::evaluate(&loss, targets, &scores, baseline, decision, None);
            Ok((metrics.await?, Some(scores)))
        };
        let stand_in = Metrics { rows: targets.rows(), loss: leader.loss, ..Metrics::default() };
        self.or((stand_in, None), measure).await
    }

    /// A measurement, or its stand-in.
    pub async fn or<T>(&mut self, stand_in: T, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.within(Grace::METRICS, stand_in, work).await
    }

    async fn within<T>(
        &mut self,
        grace: Grace,
        stand_in: T,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let outcome = self.deadline.allow(grace, work).await;
        self.was_hurried |= outcome.is_none();
        outcome.unwrap_or(Ok(stand_in))
    }

    pub fn warning(&self) -> Option<Warning> {
        let message = "`stop` or `timeLimit` left too little time to blend and measure the model in \
                       full, so `objective` and `heldOut` may be those of one member. `evaluate` \
                       gives the model's own metrics.";
        self.was_hurried.then(|| Warning::new(WarningCode::Unfinished, message))
    }
}
