//! Leaves in a finished model what its linear term needs to go on learning.

use super::layout::Layout;
use super::prior::{Parabola, Prior, earlier_evidence};
use crate::error::Result;
use crate::features::FeatureKind;
use crate::learner::{Examples, Problem};
use crate::linear::default_penalty::l2_penalty;
use crate::linear::matrix::Prepared;
use crate::model::{Evidence, Scorer, Summary};
use crate::num::vector::add_scaled;
use crate::num::{memory, mix};

/// Where every feature is a number, a sample of about this many values, and at least of
/// `FEWEST_SAMPLED` rows, shows the curvature as well as all do.
const SAMPLED_VALUES: usize = 1 << 17;
const FEWEST_SAMPLED: usize = 4096;

/// Gives the model's linear term, if it has one, the evidence of the problem's rows and of those
/// that it went on from. `l2` is the penalty that was searched for, if one was.
pub async fn remember(
    problem: &Problem<'_>,
    model: &mut Scorer,
    l2: Option<f64>,
    prepared: Option<Prepared<'_>>,
) -> Result<()> {
    if model.linear().is_none() {
        return Ok(());
    }
    let Examples { frame, targets } = problem.training;
    let sample = match sample_of(problem.training)? {
        Some(rows) => Some((frame.subset(&rows).await?, targets.subset(&rows)?)),
        None => None,
    };
    let rows =
        sample.as_ref().map_or(problem.training, |(frame, targets)| Examples { frame, targets });
    let earlier = earlier_evidence(problem);
    let l2 = match l2 {
        Some(found) => found,
        None => l2_penalty(problem).await?,
    };
    let prepared = prepared.filter(|_| sample.is_none());
    let layout = Layout::new(problem, rows, Some(model), earlier, prepared).await?;
    let prior = Prior::new(problem, &layout, earlier, l2).await?;
    // The gradient of a sample is too noisy to say which weights are about to leave zero.
    let mut parabola = None;
    if prior.holds_zeros() && sample.is_none() {
        let start = layout.import(problem.init.filter(|_| earlier.is_some()).unwrap_or(model))?;
        parabola = Some(prior.parabola(&layout, start)?);
    }
    let evidence = merge(&layout, prior, &layout.import(model)?, parabola).await?;
    if let Some(linear) = model.linear_mut() {
        linear.evidence = Some(evidence).filter(Evidence::is_finite);
    }
    Ok(())
}

fn sample_of(Examples { frame, targets }: Examples<'_>) -> Result<Option<Vec<u32>>> {
    let stride = frame.rows() / (SAMPLED_VALUES / frame.features().max(1)).max(FEWEST_SAMPLED);
    let is_plain = frame.kinds().iter().all(|&kind| kind == FeatureKind::Number)
        && frame.sparse().is_none()
        && targets.weights.is_none();
    let draw = |run: usize| (run * stride) as u32 + (mix(0, run as u64) % stride as u64) as u32;
    (is_plain && stride > 1)
        .then(|| memory::collect((0..frame.rows() / stride).map(draw)))
        .transpose()
}

/// The evidence at `weights`. It has a gradient if the earlier rows' `parabola` is given.
async fn merge(
    layout: &Layout<'_>,
    prior: Prior<'_>,
    weights: &[f64],
    parabola: Option<Parabola>,
) -> Result<Evidence> {
    let (batch, Prior { earlier, kept, share, .. }) = (&layout.batch, &prior);
    let (mut slopes, mut mean_loss) = (Vec::new(), kept * prior.summary.loss);
    if parabola.is_some() || !batch.loss.is_smooth() {
        slopes = batch.support.zeros()?;
        mean_loss += share * batch.gradient(weights, &mut slopes).await?;
    }
    let (of_batch, loss) = batch.curvature(weights, mean_loss).await?;
    let (mut diagonal, mut blocks) = prior.curvature(layout)?;
    add_scaled(&mut diagonal, *share, &of_batch.diagonal);
    add_scaled(&mut blocks, *share, &of_batch.blocks);

    let stored = earlier.map(|it| &it.curvature);
    // Sparse values must not round to zero, or their weights would be forgotten.
    let least = if layout.is_sparse { f32::MIN_POSITIVE.into() } else { 0.0 };
    let inside = |_, at: usize| layout.rounded(diagonal[at].max(least), earlier.is_none());
    let curvature = layout.scatter(inside, stored, |_, _, old| (kept * old).max(least))?;
    let mut gradient = None;
    if let Some(parabola) = parabola {
        let stored = earlier.and_then(|it| it.gradient.as_ref());
        let mut old = batch.support.zeros()?;
        parabola.evaluate(weights, &mut old)?;
        let inside = |_, at: usize| old[at] + share * slopes[at];
        gradient = Some(layout.scatter(inside, stored, |_, _, old| kept * old)?);
    }
    let summary = Summary {
        loss: kept * prior.summary.loss + share * loss,
        inverse_normaliser: kept * prior.summary.inverse_normaliser
            + share * of_batch.inverse_normaliser,
        ..prior.summary
    };
    Ok(Evidence {
        summary,
        means: prior.means,
        squares: prior.squares,
        curvature,
        blocks,
        gradient,
    })
}
