//! What the row-by-row methods share: the rows of a pass, and the size of a safe step.
//!
//! A row is visited in proportion to its curvature, so that the step is 1 / (about the mean
//! curvature) and not 1 / (the largest): Needell, Srebro and Ward 2014, "Stochastic gradient
//! descent, weighted sampling, and the randomized Kaczmarz algorithm".

use crate::error::Result;
use crate::linear::matrix::kernels::sum;
use crate::linear::objective::{Iterate, Objective};
use crate::linear::vectors;
use crate::loss::Smoothness;
use crate::num::{Random, memory};

/// The share of a column's own curvature that is taken to survive its correlation with the others.
/// Below that, the L2 penalty sets how fast its weight converges, and scaling it up gains nothing.
const INDEPENDENT_SHARE: f64 = 0.01;

/// The rows that are brought into the cache together.
pub const BATCH: usize = 16;

pub struct Sampler {
    /// The rows of a pass. One with far more curvature than most comes several times, with its
    /// weight split, so that it does not dictate a tiny step for all.
    pub order: Vec<u32>,
    /// What a row's loss counts for at a visit; 1 on average.
    pub weights: Vec<f64>,
    /// Each column's step, relative to the others': it evens out their scales.
    pub step_scales: Vec<f64>,
    /// The visits of a pass over those that hold the column. What belongs to every step, such as
    /// the penalty, is applied that many times at those visits alone, so that steps stay sparse.
    pub inverse_frequency: Vec<f64>,
    /// One over the bound on a visit's curvature.
    pub safe_step: f64,
    random: Random,
}

impl Sampler {
    /// For the loss's bound on its curvature.
    pub async fn new(objective: &Objective<'_>, point: &Iterate, seed: u64) -> Result<Self> {
        let (loss, labels) = (objective.loss(), &objective.evaluator.labels);
        let is_unbounded = loss.smoothness() == Smoothness::Unbounded;
        let own = |row: usize| if is_unbounded { loss.hessian_at_label(labels[row]) } else { 0.0 };
        let curvature = objective.typical_curvature(point.objective);
        Self::sized(objective, curvature, own, Random::new(seed, 0)).await
    }

    /// Sizes the visits anew, for the curvature at a point that is near the minimum.
    pub async fn renew(&mut self, objective: &Objective<'_>, point: &Iterate) -> Result<()> {
        let (curvatures, shares) = (objective.row_curvatures(point)?, &objective.evaluator.shares);
        let (mean, own) = (sum(&curvatures), |row: usize| curvatures[row] / shares[row]);
        if mean.is_normal() {
            *self = Self::sized(objective, mean, own, self.random.clone()).await?;
        }
        Ok(())
    }

    /// A row's curvature is taken to be `curvature`, or its `own` if that is more.
    async fn sized(
        objective: &Objective<'_>,
        curvature: f64,
        own: impl Fn(usize) -> f64 + Sync,
        random: Random,
    ) -> Result<Self> {
        let (evaluator, design) = (&objective.evaluator, objective.design());
        let shares = &evaluator.shares;
        let rows = shares.iter().filter(|&&share| share > 0.0).count() as f64;
        let step_scales = step_scales(objective, curvature, rows).await?;

        let mut bounds = evaluator.row_norms(&step_scales).await?;
        vectors::update(&mut bounds, |row, norm| {
            if shares[row] > 0.0 { norm * shares[row] * curvature.max(own(row)) } else { 0.0 }
        });
        let most = 2.0 * sum(&bounds) / rows;
        let times = |row: usize| match shares[row] {
            0.0 => 0.0,
            _ => (bounds[row] / most).ceil().max(1.0),
        };
        let [length] = vectors::sum(design.rows(), |row| [times(row)]);
        let mut order = memory::with_capacity(length as usize)?;
        let mut weights = memory::filled(0.0, design.rows(), 1)?;
        let mut bound = 0.0_f64;
        for row in (0..design.rows()).filter(|&row| shares[row] > 0.0) {
            order.extend(std::iter::repeat_n(row as u32, times(row) as usize));
            weights[row] = shares[row] * length / times(row);
            bound = bound.max(bounds[row] * length / times(row));
        }

        vectors::update(&mut bounds, |row, _| match weights[row] {
            0.0 => 0.0,
            weight => (shares[row] * length / weight).round(),
        });
        let mut inverse_frequency = design.presence(&bounds).await?;
        vectors::update(
            &mut inverse_frequency,
            |_, count| if count > 0.0 { length / count } else { 0.0 },
        );
        let safe_step = if bound > 0.0 { 1.0 / bound } else { 1.0 };
        Ok(Self { order, weights, step_scales, inverse_frequency, safe_step, random })
    }

    pub fn shuffle(&mut self) {
        for place in 0..self.order.len() {
            self.order.swap(place, self.random.below(place + 1));
        }
    }
}

/// Relative steps that give every column's entries about the same pull. They leave the mean squared
/// length of a row as it is, so that on columns of one scale `learningRate` is the textbook's step.
async fn step_scales(objective: &Objective<'_>, curvature: f64, rows: f64) -> Result<Vec<f64>> {
    let (design, columns) = (objective.design(), &objective.scaling.columns);
    let mut step_scales = design.presence(&objective.evaluator.shares).await?;
    vectors::update(&mut step_scales[..columns.len()], |at, share| {
        let own = INDEPENDENT_SHARE * curvature * columns[at].square / share.max(1e-3 / rows);
        if own > 0.0 { 1.0 / (own + objective.penalty.of(at).l2) } else { 0.0 }
    });
    let lengths = |at: usize| [columns[at].square, step_scales[at] * columns[at].square];
    let [plain, scaled] = vectors::sum(columns.len(), lengths);
    vectors::update(
        &mut step_scales,
        |_, step| if scaled > 0.0 { step / scaled * plain } else { 0.0 },
    );
    // The intercept is a column of ones that is sized to the others.
    let size = if plain > 0.0 { plain / (columns.len() as f64).min(8.0) } else { 1.0 };
    step_scales[columns.len()] = if design.intercept { size } else { 0.0 };
    Ok(step_scales)
}
