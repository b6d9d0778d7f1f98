//! The L2 penalty of a run that names none: 1 / rows, in units where the features and the loss's
//! curvature are about 1. Rescaling all features or all labels then changes only the model's units.

use crate::error::Result;
use crate::features::Frame;
use crate::learner::{Examples, Problem};
use crate::loss::Smoothness;
use crate::model::Scorer;
use crate::num::{self, mix};

/// The sparse values that are looked at.
const SAMPLE: usize = 4096;
/// One size that this share of them have is that of indicators.
const INDICATOR_SHARE: f64 = 0.05;

/// The `l2` of the options, or else the default. `l1` alone is the lasso.
pub async fn l2_penalty(problem: &Problem<'_>) -> Result<f64> {
    let (options, Examples { frame, targets }) = (problem.options, problem.training);
    if let Some(l2) = options.l2.or((options.l1() > 0.0).then_some(0.0)) {
        return Ok(l2);
    }
    let unit = if options.standardize == Some(true) { 1.0 } else { squared_unit(frame) };
    Ok(unit * label_curvature(problem).await? / targets.rows_with_weight() as f64)
}

/// For sparse input, the square of an indicator, or else the squared length of a row, which is 1
/// for TF-IDF. That errs on the small side, so that large features do not drown the others.
fn squared_unit(frame: &Frame<'_>) -> f64 {
    let sparse = frame.sparse().filter(|sparse| !frame.is_table() && !sparse.values.is_empty());
    let Some(sparse) = sparse else { return 1.0 };
    let values = &sparse.values;
    let draw = |at: usize| values[(mix(0, at as u64) % values.len() as u64) as usize].abs();
    let mut sizes: Vec<f32> = (0..SAMPLE).map(draw).collect();
    num::sort_by(&mut sizes, f32::total_cmp);
    let commonest = sizes.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
    let indicators = commonest.filter(|same| same.len() as f64 >= INDICATOR_SHARE * SAMPLE as f64);
    let square = |size: f32| f64::from(size) * f64::from(size);
    let per_row = (values.len() as f64 / sparse.rows() as f64).max(1.0);
    indicators.map_or(square(sizes[SAMPLE / 4]) * per_row, |same| square(same[0]))
}

/// The loss's curvature near the constant model, where that depends on the size of the labels.
async fn label_curvature(problem: &Problem<'_>) -> Result<f64> {
    let (loss, targets) = (problem.loss, problem.training.targets);
    let curvature = match loss.smoothness() {
        Smoothness::Quadratic | Smoothness::Bounded(_) => 1.0,
        Smoothness::Unbounded => {
            loss.hessian_at_label(targets.sum(|row| targets.labels[row]) / targets.total_weight())
        }
        Smoothness::Kinked => {
            let constant = Scorer::constant(targets.best_constant(&loss).await?);
            loss.kink_curvature(problem.training.mean_loss(&constant, &loss).await?)
        }
    };
    Ok(if curvature.is_normal() { curvature } else { 1.0 })
}
