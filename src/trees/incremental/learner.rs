//! New trees for a batch. They are boosted on it alone, and then count for its share of all rows,
//! since the earlier rows would hold the scores where they are.

use super::hessians::set_hessian;
use super::prune::prune;
use crate::error::{Result, Warning};
use crate::learner::{Examples, Learner, Outlook, Problem, Step};
use crate::loss::Loss;
use crate::model::{Scorer, SeenRows, Tree};
use crate::num::{ln, memory};
use crate::trees::gradients::has_unit_hessian;
use crate::trees::{Binned, Booster, Settings};

pub struct Incremental<'a> {
    problem: Problem<'a>,
    all: &'a SeenRows,
    booster: Booster<'a>,
    share: f64,
    /// The scores of the batch and of the validation rows before any new tree.
    start: [Vec<f64>; 2],
    scores: Vec<f64>,
}

impl<'a> Incremental<'a> {
    /// `all` counts the batch too.
    pub async fn new(problem: Problem<'a>, all: &'a SeenRows) -> Result<Self> {
        let Examples { frame, targets } = problem.training;
        let init = problem.init.expect("there is a model to go on from");
        let scores = init.scores(frame, targets.offsets.as_deref()).await?;
        let mut settings = Settings::new(&problem)?;
        // The best of n splits on noise gains about 2 ln n times the noise's variance.
        let splits = frame.features() as f64 * targets.rows().min(settings.bins) as f64;
        settings.min_gain = 2.0 * ln(splits.max(2.0)) * noise(&problem, &scores)?;
        let mut booster = Booster::new(Binned::new(problem, settings).await?, targets).await?;
        let of_validation = memory::collect(booster.validation_scores().await?.iter().copied())?;
        let share = targets.total_weight() / all.weight;
        Ok(Self {
            problem,
            all,
            booster,
            share,
            start: [scores, of_validation],
            scores: Vec::new(),
        })
    }

    /// Makes a tree that was grown on the batch one of all rows.
    fn spread_over_all_rows(&self, tree: &mut Tree) {
        let rows = self.all.rows / self.problem.training.targets.rows_with_weight() as f64;
        tree.splits.iter_mut().for_each(|split| split.gain *= self.share);
        for leaf in &mut tree.leaves {
            leaf.value *= self.share;
            leaf.rows = ((f64::from(leaf.rows) * rows) as u32).max(1);
            set_hessian(leaf, f64::from(leaf.hessian) * rows);
        }
    }
}

/// What a split that knows nothing gains on average: the sum of g^2 over that of h.
fn noise(Problem { training, loss, .. }: &Problem, scores: &[f64]) -> Result<f64> {
    let (targets, room) = (training.targets, || memory::filled(0.0, scores.len(), 1));
    let (mut gradients, mut hessians) = (room()?, room()?);
    let weights = targets.weights.as_deref();
    loss.total_with_derivatives(&targets.labels, weights, scores, &mut gradients, &mut hessians);
    let hessian =
        if has_unit_hessian(loss) { targets.total_weight() } else { hessians.iter().sum() };
    Ok(gradients.iter().map(|gradient| gradient / hessian * gradient).sum())
}

/// Writes the scores that lie a share of the way from `start` to `boosted`.
fn mix_into(out: &mut Vec<f64>, start: &[f64], boosted: &[f64], share: f64) -> Result<()> {
    out.clear();
    memory::reserve(out, start.len())?;
    out.extend(start.iter().zip(boosted).map(|(start, boosted)| start + share * (boosted - start)));
    Ok(())
}

impl Learner for Incremental<'_> {
    fn default_iterations(&self) -> u32 {
        self.booster.default_iterations()
    }

    async fn step(&mut self) -> Result<Step> {
        let mut step = self.booster.step().await?;
        mix_into(&mut self.scores, &self.start[0], self.booster.scores(), self.share)?;
        step.objective = self.problem.training.targets.mean_loss(&self.problem.loss, &self.scores);
        let mut latest = self.booster.trees().iter().rev().take(self.problem.loss.scores());
        if self.problem.options.iterations.is_none() && latest.all(|tree| tree.splits.is_empty()) {
            step.outlook = Outlook::Exhausted;
        }
        Ok(step)
    }

    async fn validation_scores(&mut self) -> Result<&[f64]> {
        let boosted = self.booster.validation_scores().await?;
        mix_into(&mut self.scores, &self.start[1], boosted, self.share)?;
        Ok(&self.scores)
    }

    fn keep(&mut self) {
        self.booster.keep();
    }

    /// The booster's warnings are dropped: they would speak of the batch as if it were all rows.
    fn finish(mut self) -> Result<(Scorer, Vec<Warning>)> {
        let mut new = self.booster.take_kept_trees();
        new.retain(|tree| !tree.splits.is_empty());
        new.iter_mut().for_each(|tree| self.spread_over_all_rows(tree));
        let (mut scorer, _) = self.booster.finish()?;
        scorer.edit_trees(|trees| trees.append(&mut new));
        prune(&mut scorer, self.all);
        Ok((scorer, Vec::new()))
    }
}
