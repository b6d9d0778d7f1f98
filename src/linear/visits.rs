//! What the row-by-row methods share: the order of a pass, and the size of a safe step.

use std::ops::Range;

use super::blocks::{self, BLOCK, Pace};
use super::kernels::sum;
use super::objective::{Objective, Point};
use crate::error::Result;
use crate::loss::{BuiltinLoss, Loss};
use crate::num::vector::dot;
use crate::num::{Random, memory};
use crate::task::pause;

/// The share of a column's own curvature that is taken to survive its correlation with the others.
/// Below that, the L2 penalty sets how fast its weight converges, and scaling it up gains nothing.
const INDEPENDENT_SHARE: f64 = 0.01;

/// The rows that are brought into the cache together.
pub const BATCH: usize = 16;

pub struct Visits {
    /// The rows of a pass. One with far more curvature than most comes several times, with its
    /// weight split, so that it does not dictate a tiny step for all.
    pub order: Vec<u32>,
    /// What a row's loss counts for at a visit; 1 on average.
    pub weights: Vec<f64>,
    /// Each column's step, relative to the others': it evens out their scales.
    pub metric: Vec<f64>,
    /// The visits of a pass over those that hold the column. What belongs to every step, such as
    /// the penalty, is applied that many times at those visits alone, so that steps stay sparse.
    pub rarity: Vec<f64>,
    /// One over the bound on a visit's curvature.
    pub safe_step: f64,
    random: Random,
}

/// The loss's bound on its curvature or, where it has none, a typical value at the point.
pub fn typical_curvature(objective: &Objective<'_>, point: &Point) -> f64 {
    let evaluator = &objective.evaluator;
    let typical = match objective.loss() {
        BuiltinLoss::Poisson => dot(&evaluator.labels, &evaluator.shares),
        // A kink acts like a parabola as wide as the residuals.
        BuiltinLoss::Quantile { level } => level * (1.0 - level) / point.objective,
        loss => loss.curvature_bound().unwrap_or(1.0),
    };
    if typical.is_normal() { typical } else { 1.0 }
}

impl Visits {
    /// For the loss's bound on its curvature.
    pub async fn new(objective: &Objective<'_>, point: &Point, seed: u64) -> Result<Self> {
        let (labels, is_count) =
            (&objective.evaluator.labels, objective.loss() == BuiltinLoss::Poisson);
        // A count's curvature is its predicted mean, which heads for the label.
        let own = |row: usize| if is_count { labels[row] } else { 0.0 };
        Self::sized(objective, typical_curvature(objective, point), &own, Random::new(seed, 0))
            .await
    }

    /// Sizes the visits anew, for the curvature at a point that is near the minimum.
    pub async fn renew(&mut self, objective: &Objective<'_>, point: &Point) -> Result<()> {
        let (curvatures, shares) =
            (objective.row_curvatures(point).await?, &objective.evaluator.shares);
        let (mean, own) = (sum(&curvatures), |row: usize| curvatures[row] / shares[row]);
        if mean.is_normal() {
            *self = Self::sized(objective, mean, &own, self.random.clone()).await?;
        }
        Ok(())
    }

    /// A row's curvature is taken to be `curvature`, or its `own` if that is more.
    async fn sized(
        objective: &Objective<'_>,
        curvature: f64,
        own: &(dyn Fn(usize) -> f64 + Sync),
        random: Random,
    ) -> Result<Self> {
        let (evaluator, design) = (&objective.evaluator, objective.design());
        let shares = &evaluator.shares;
        let rows = shares.iter().filter(|&&share| share > 0.0).count() as f64;
        let metric = metric(objective, curvature, rows).await?;

        let mut bounds = evaluator.row_norms(&metric).await?;
        blocks::update(&mut bounds, |row, norm| {
            if shares[row] > 0.0 { norm * shares[row] * curvature.max(own(row)) } else { 0.0 }
        })
        .await;
        let most = 2.0 * sum(&bounds) / rows;
        let times = |row: usize| match shares[row] {
            0.0 => 0.0,
            _ => (bounds[row] / most).ceil().max(1.0),
        };
        let [length, ..] = blocks::total(design.rows(), |row| [times(row)]).await;
        let mut order = memory::with_capacity(length as usize)?;
        let mut weights = memory::filled(0.0, design.rows(), 1)?;
        let (mut bound, mut pace) = (0.0_f64, Pace::default());
        for row in (0..design.rows()).filter(|&row| shares[row] > 0.0) {
            order.extend(std::iter::repeat_n(row as u32, times(row) as usize));
            weights[row] = shares[row] * length / times(row);
            bound = bound.max(bounds[row] * length / times(row));
            pace.spend(0).await;
        }

        blocks::update(&mut bounds, |row, _| match weights[row] {
            0.0 => 0.0,
            weight => (shares[row] * length / weight).round(),
        })
        .await;
        let mut rarity = design.presence(&bounds).await?;
        blocks::update(&mut rarity, |_, count| if count > 0.0 { length / count } else { 0.0 })
            .await;
        let safe_step = if bound > 0.0 { 1.0 / bound } else { 1.0 };
        Ok(Self { order, weights, metric, rarity, safe_step, random })
    }

    pub async fn shuffle(&mut self) {
        for places in blocks::ranges(0..self.order.len(), BLOCK) {
            self.shuffle_in(places);
            pause().await;
        }
    }

    /// Swaps the visit at each of these places with one at or before it.
    fn shuffle_in(&mut self, places: Range<usize>) {
        for place in places {
            self.order.swap(place, self.random.below(place + 1));
        }
    }
}

/// Relative steps that give every column's entries about the same pull. They leave the mean squared
/// length of a row as it is, so that on columns of one scale `learningRate` is the textbook's step.
async fn metric(objective: &Objective<'_>, curvature: f64, rows: f64) -> Result<Vec<f64>> {
    let (design, columns) = (objective.design(), &objective.units.columns);
    let mut metric = design.presence(&objective.evaluator.shares).await?;
    blocks::update(&mut metric[..columns.len()], |at, share| {
        let own = INDEPENDENT_SHARE * curvature * columns[at].square / share.max(1e-3 / rows);
        if own > 0.0 { 1.0 / (own + objective.penalty.of(at).l2) } else { 0.0 }
    })
    .await;
    let lengths = |at: usize| [columns[at].square, metric[at] * columns[at].square];
    let [plain, scaled, ..] = blocks::total(columns.len(), lengths).await;
    blocks::update(&mut metric, |_, step| if scaled > 0.0 { step / scaled * plain } else { 0.0 })
        .await;
    // The intercept is a column of ones that is sized to the others.
    let size = if plain > 0.0 { plain / (columns.len() as f64).min(8.0) } else { 1.0 };
    metric[columns.len()] = if design.intercept { size } else { 0.0 };
    Ok(metric)
}
