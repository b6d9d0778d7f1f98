//! The weights of the members, and the one scorer that their weighted sum is.

use crate::error::Result;
use crate::features::FeatureKind;
use crate::loss::{BuiltinLoss, Loss, Targets};
use crate::model::{Forest, Linear, Scorer, Slots};
use crate::num::memory;
use crate::task::pause;

/// The blend is built of this many equal shares.
const SHARES: usize = 12;
/// The most scores that weights are chosen on.
const MOST_SCORES: usize = 100_000;
/// For the honest score, each of this many parts of the rows gets weights chosen on the others.
const PARTS: usize = 4;

/// The members' scores of unseen rows.
#[derive(Clone, Copy)]
pub struct Blender<'a> {
    pub loss: BuiltinLoss,
    pub targets: &'a Targets,
    pub members: &'a [&'a [f64]],
}

impl Blender<'_> {
    /// The weights, which add up to 1.
    pub async fn weights(self) -> Result<Vec<f64>> {
        self.weights_on(|_| true).await
    }

    /// The blend's scores, each from weights that its own row had no say in.
    pub async fn honest_scores(self) -> Result<Vec<f64>> {
        let width = self.loss.scores();
        let mut scores = memory::filled(0.0, self.targets.rows(), width)?;
        for part in 0..PARTS {
            let weights = self.weights_on(|row| row % PARTS != part).await?;
            for (row, scores) in scores.chunks_mut(width).enumerate().skip(part).step_by(PARTS) {
                for (member, weight) in self.members.iter().zip(&weights) {
                    add_scaled(scores, &member[row * width..], *weight);
                }
            }
        }
        Ok(scores)
    }

    /// Gives each share in turn to the member that then makes the lowest loss.
    async fn weights_on(self, counts: impl Fn(usize) -> bool) -> Result<Vec<f64>> {
        let (width, count) = (self.loss.scores(), self.members.len());
        let mut rows = memory::collect(0..self.targets.rows() as u32)?;
        rows.retain(|&row| counts(row as usize) && self.targets.weight(row as usize) > 0.0);
        if count == 1 || rows.is_empty() {
            return Ok(vec![1.0 / count as f64; count]);
        }
        let stride = (rows.len() * width).div_ceil(MOST_SCORES);
        let rows: Vec<u32> = rows.into_iter().step_by(stride).collect();
        let targets = self.targets.subset(&rows)?;
        let pick = |scores: &&[f64]| -> Vec<f64> {
            rows.iter().flat_map(|&row| &scores[row as usize * width..][..width]).copied().collect()
        };
        let members: Vec<Vec<f64>> = self.members.iter().map(pick).collect();

        let mut sum = vec![0.0; rows.len() * width];
        let (mut mean, mut weights) = (sum.clone(), vec![0.0; count]);
        for shares in 1..=SHARES {
            let (mut best, mut lowest, share) = (0, f64::INFINITY, 1.0 / shares as f64);
            for (index, member) in members.iter().enumerate() {
                let terms = mean.iter_mut().zip(sum.iter().zip(member));
                terms.for_each(|(mean, (sum, score))| *mean = (sum + score) * share);
                let loss = targets.mean_loss(&self.loss, &mean);
                if loss < lowest {
                    (best, lowest) = (index, loss);
                }
            }
            add_scaled(&mut sum, &members[best], 1.0);
            weights[best] += 1.0;
            pause().await;
        }
        Ok(weights.into_iter().map(|shares| shares / SHARES as f64).collect())
    }
}

/// The scorer whose scores are the weighted sum of these scorers'.
pub fn merge(members: Vec<(Scorer, f64)>, kinds: &[FeatureKind]) -> Scorer {
    let mut base = vec![0.0; members[0].0.base.len()];
    let (mut trees, mut linear) = (Vec::new(), None::<Linear>);
    for (scorer, weight) in members.into_iter().filter(|(_, weight)| *weight > 0.0) {
        add_scaled(&mut base, &scorer.base, weight);
        for mut tree in scorer.forest.into_trees() {
            tree.leaves.iter_mut().for_each(|leaf| leaf.value *= weight);
            tree.splits.iter_mut().for_each(|split| split.gain *= weight);
            trees.push(tree);
        }
        let Some(mut own) = scorer.linear else { continue };
        own.weights.iter_mut().for_each(|value| *value *= weight);
        match &mut linear {
            Some(sum) => add_linear(sum, &own, kinds, base.len()),
            None => linear = Some(own),
        }
    }
    Scorer { base, forest: Forest::new(trees), linear }
}

fn add_linear(sum: &mut Linear, other: &Linear, kinds: &[FeatureKind], width: usize) {
    add_scaled(&mut sum.weights, &other.weights, 1.0);
    // Where the two fill in a missing number differently, the weight for being missing makes up.
    let slots = Slots::new(kinds);
    for (feature, (own, others)) in sum.means.iter().zip(&other.means).enumerate() {
        let missing = &mut sum.weights[slots.missing(feature) * width..][..width];
        add_scaled(missing, &other.weights[slots.first(feature) * width..], others - own);
    }
}

fn add_scaled(sums: &mut [f64], terms: &[f64], factor: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}
