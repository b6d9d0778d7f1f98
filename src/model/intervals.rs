//! Prediction intervals, by split conformal prediction with scaled residuals (Lei et al. 2018,
//! "Distribution-free predictive inference for regression").
//!
//! A row with prediction p and features x has the scale s = curve(p) exp(trees(x)). Its bounds are
//! p + s z, where z are two quantiles of (label - p) / s among held-out rows of like predictions.

use super::{Bounds, Model, Predictions, Scorer};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::num::{exp, memory};
use crate::table::Table;
use crate::task::{finish, pause};

/// What a model keeps of its errors on held-out rows.
#[derive(Clone, Debug)]
pub struct Intervals {
    /// How many rows that was.
    pub rows: u32,
    /// The range of the target, where it has one.
    pub range: Bounds,
    pub curve: Curve,
    /// The logarithm of a row's scale, beyond what the curve gives it.
    pub trees: Scorer,
    /// The lowest prediction of each group but the first, rising.
    pub cuts: Vec<f64>,
    /// For each group, its scaled residual at the share of each of the [`Self::STEPS`] + 1 steps.
    pub quantiles: Vec<f64>,
}

/// The usual size of an error, by prediction: points that lines join, with rising predictions.
#[derive(Clone, Debug)]
pub struct Curve(pub Vec<[f64; 2]>);

impl Curve {
    pub fn at(&self, prediction: f64) -> f64 {
        let (points, last) = (&self.0, self.0.len() - 1);
        let next = points.partition_point(|point| point[0] <= prediction);
        let slope = |[a, b]: [[f64; 2]; 2]| (b[1] - a[1]) / (b[0] - a[0]);
        let rate = match next {
            _ if next == 0 || last == 0 => return points[0][1],
            // Errors that grow over the upper half go on growing.
            _ if next > last => slope([points[last / 2], points[last]]).max(0.0),
            _ => slope([points[next - 1], points[next]]),
        };
        points[next - 1][1] + rate * (prediction - points[next - 1][0])
    }
}

impl Intervals {
    pub const STEPS: usize = 64;

    /// The share of the rows below a step. Steps crowd at the ends, where quantiles change fastest.
    pub fn share_at(step: f64) -> f64 {
        let along = step / Self::STEPS as f64;
        let tail = along.min(1.0 - along);
        if along <= 0.5 { 2.0 * tail * tail } else { 1.0 - 2.0 * tail * tail }
    }

    fn step_at(share: f64) -> f64 {
        let tail = (share.min(1.0 - share).max(0.0) / 2.0).sqrt();
        Self::STEPS as f64 * if share <= 0.5 { tail } else { 1.0 - tail }
    }

    /// The scaled residuals between which a group has this share of its rows. As many lie below as
    /// above, unless that would leave out the prediction itself.
    fn span(quantiles: &[f64], level: f64) -> [f64; 2] {
        let next = quantiles.partition_point(|&residual| residual < 0.0).clamp(1, Self::STEPS);
        let [before, after] = [quantiles[next - 1], quantiles[next]];
        let part = if after > 0.0 { before / (before - after) } else { f64::from(before < 0.0) };
        let negative = Self::share_at((next - 1) as f64 + part.max(0.0));
        let below = ((1.0 - level) / 2.0).max(negative - level).min(negative);
        [below, below + level].map(|share| {
            let step = Self::step_at(share);
            let at = (step as usize).min(Self::STEPS - 1);
            quantiles[at] + (step - at as f64) * (quantiles[at + 1] - quantiles[at])
        })
    }

    /// Whether its arrays fit together. The trees are checked with the model's.
    pub(super) fn is_sound(&self) -> bool {
        let Self { range, curve: Curve(points), cuts, quantiles, .. } = self;
        range.low <= range.high
            && !points.is_empty()
            && points.is_sorted_by(|a, b| a[0] < b[0])
            && quantiles.len() == (cuts.len() + 1) * (Self::STEPS + 1)
    }

    fn too_few_rows(&self, level: f64) -> Option<Warning> {
        // A new row falls outside all of n others twice in n + 1 times.
        let rows = f64::from(self.rows) / (self.cuts.len() + 1) as f64;
        let message = "The model held out too few rows for this `level`, so the intervals are as wide \
                       as its errors were, and cover less. Lower `level`, or hold out more rows.";
        let warning = Warning::new(WarningCode::FewHeldOutRows, message).settled_by("level");
        (level > 1.0 - 2.0 / (rows + 1.0)).then_some(warning)
    }
}

impl Model {
    /// The level of an interval where none is asked for.
    pub const USUAL_LEVEL: f64 = 0.8;

    /// Whether [`Self::predict_interval`] works: it predicts numbers, and training held rows out.
    pub fn has_intervals(&self) -> bool {
        self.intervals.is_some()
    }

    /// For each row a lower and an upper bound, between which a share `level` of the labels lie.
    pub fn predict_interval(&self, table: &Table, level: f64) -> Result<Predictions> {
        finish(self.intervals(table, level))
    }

    pub(crate) async fn intervals(&self, table: &Table, level: f64) -> Result<Predictions> {
        if !(level > 0.0 && level < 1.0) {
            let message = "An interval's `level` must be above 0 and below 1, such as 0.8.";
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("level"));
        }
        let intervals = self.intervals.as_ref().ok_or_else(|| self.no_intervals())?;
        let Intervals { range, curve, trees, cuts, quantiles, .. } = intervals;
        let groups = quantiles.chunks(Intervals::STEPS + 1);
        let spans: Vec<[f64; 2]> = groups.map(|group| Intervals::span(group, level)).collect();

        let mut warnings = Vec::from_iter(intervals.too_few_rows(level));
        let (frame, offsets) = self.frame_and_offsets(table, &mut warnings).await?;
        let (mut values, predict) = (memory::with_capacity(2 * table.rows())?, self.predictor());
        for block in self.scorer.blocks(table.rows()) {
            let scores = self.scorer.scores_of(block.clone(), &frame, offsets.as_deref()).await?;
            for (score, size) in scores.chunks(1).zip(trees.scores_of(block, &frame, None).await?) {
                let prediction = predict(score);
                let scale = curve.at(prediction) * exp(size);
                let span = spans[cuts.partition_point(|&cut| cut <= prediction)];
                let [lower, upper] =
                    span.map(|residual| range.clamp(prediction + scale * residual));
                values.extend([lower.min(prediction), upper.max(prediction)]);
            }
            pause().await;
        }
        Ok(Predictions { values, warnings })
    }

    fn no_intervals(&self) -> Error {
        if !self.classes.is_empty() {
            let message = "Intervals are for numbers, and this model predicts classes. \
                           `predictProba` says how sure it is.";
            return Error::new(ErrorCode::Unsupported, message);
        }
        let message = "Intervals come from the errors on held-out rows, and this model has kept none. \
                       Train it again with `validation`, such as 0.2, or with the algorithm `auto`.";
        Error::new(ErrorCode::Unsupported, message).settled_by("validation")
    }
}
