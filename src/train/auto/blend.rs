//! The weights of the members, and the one scorer that their weighted sum is.
//!
//! The weights come from greedy selection with replacement (Caruana et al. 2004, "Ensemble selection
//! from libraries of models").

use crate::error::Result;
use crate::loss::{BuiltinLoss, Loss, Targets};
use crate::model::Scorer;
use crate::num::memory;
use crate::num::vector::add_scaled;
use crate::task::pause;

/// The blend is built of this many equal shares.
const SHARES: usize = 16;
/// The most scores that weights are chosen on.
const MOST_SCORES: usize = 100_000;
/// For the held-out score, each of this many parts of the rows gets weights chosen on the others.
const PARTS: usize = 4;
/// The scale moves from 1 by this step, at most this many times.
const SCALE_STEP: f64 = 0.02;
const SCALE_STEPS: usize = 15;

/// The blend's scores are `constant + scale * (mean - constant) + shift`, where `mean` is the
/// members' weighted mean.
#[derive(Debug, PartialEq)]
pub struct Blend {
    /// They add up to 1.
    pub weights: Vec<f64>,
    /// Members that stop early stay too near the constant, and their mean more so; this is then above 1.
    pub scale: f64,
    /// Trees fit a quantile too closely to cover its share of new rows, and this makes up for it.
    pub shift: f64,
}

/// The members' scores of held-out rows.
#[derive(Clone, Copy)]
pub struct Blender<'a> {
    pub loss: BuiltinLoss,
    pub constant: &'a [f64],
    pub targets: &'a Targets,
    pub members: &'a [&'a [f64]],
}

impl Blender<'_> {
    pub async fn blend(self) -> Result<Blend> {
        self.blend_on(|_| true).await
    }

    /// The blend's scores, each from a blend that its own row had no say in.
    pub async fn cross_fitted_scores(self) -> Result<Vec<f64>> {
        let width = self.loss.scores();
        let mut scores = memory::filled(0.0, self.targets.rows(), width)?;
        for part in 0..PARTS {
            let Blend { weights, scale, shift } = self.blend_on(|row| row % PARTS != part).await?;
            for (row, scores) in scores.chunks_mut(width).enumerate().skip(part).step_by(PARTS) {
                for (member, weight) in self.members.iter().zip(&weights) {
                    add_scaled(scores, *weight, &member[row * width..]);
                }
                self.rescale(scores, self.targets.offset(row), scale);
                scores[0] += shift;
            }
        }
        Ok(scores)
    }

    /// Gives each share in turn to the member that then makes the lowest loss.
    async fn blend_on(self, counts: impl Fn(usize) -> bool) -> Result<Blend> {
        let (width, count) = (self.loss.scores(), self.members.len());
        let mut rows = memory::collect(0..self.targets.rows() as u32)?;
        rows.retain(|&row| counts(row as usize) && self.targets.weight(row as usize) > 0.0);
        if rows.is_empty() {
            return Ok(Blend { weights: vec![1.0 / count as f64; count], scale: 1.0, shift: 0.0 });
        }
        let stride = (rows.len() * width).div_ceil(MOST_SCORES);
        let rows: Vec<u32> = rows.into_iter().step_by(stride).collect();
        let targets = self.targets.subset(&rows)?;
        let pick = |scores: &&[f64]| -> Vec<f64> {
            rows.iter().flat_map(|&row| &scores[row as usize * width..][..width]).copied().collect()
        };
        let members: Vec<Vec<f64>> = self.members.iter().map(pick).collect();

        let mut mean = vec![0.0; rows.len() * width];
        let (mut trial, mut weights) = (mean.clone(), vec![0.0; count]);
        let all_shares = if count == 1 { 1 } else { SHARES };
        for shares in 1..=all_shares {
            let add = |mean: &mut [f64], member: &[f64]| {
                let moves = mean.iter_mut().zip(member);
                moves.for_each(|(mean, score)| *mean += (score - *mean) / shares as f64);
            };
            let (mut best, mut lowest) = (0, f64::INFINITY);
            for (index, member) in members.iter().enumerate() {
                trial.copy_from_slice(&mean);
                add(&mut trial, member);
                let loss = targets.mean_loss(&self.loss, &trial);
                if loss < lowest {
                    (best, lowest) = (index, loss);
                }
            }
            add(&mut mean, &members[best]);
            weights[best] += 1.0;
            pause().await;
        }
        weights.iter_mut().for_each(|shares| *shares /= all_shares as f64);
        let (scale, mut shift) = (self.best_scale(&mean, &targets), 0.0);
        if self.loss.quantile_level().is_some() {
            for (row, score) in mean.chunks_mut(1).enumerate() {
                self.rescale(score, targets.offset(row), scale);
            }
            shift = Targets { offsets: Some(mean), ..targets }.best_constant(&self.loss).await?[0];
        }
        Ok(Blend { weights, scale, shift })
    }

    fn best_scale(self, mean: &[f64], targets: &Targets) -> f64 {
        let (mut best, mut lowest) = (1.0, targets.mean_loss(&self.loss, mean));
        let mut scores = mean.to_vec();
        for step in [SCALE_STEP, -SCALE_STEP] {
            for scale in (1..=SCALE_STEPS).map(|steps| 1.0 + step * steps as f64) {
                scores.copy_from_slice(mean);
                for (row, scores) in scores.chunks_mut(self.constant.len()).enumerate() {
                    self.rescale(scores, targets.offset(row), scale);
                }
                let loss = targets.mean_loss(&self.loss, &scores);
                if loss < lowest { (best, lowest) = (scale, loss) } else { break }
            }
        }
        best
    }

    fn rescale(self, scores: &mut [f64], offset: f64, scale: f64) {
        for (score, constant) in scores.iter_mut().zip(self.constant) {
            *score += (scale - 1.0) * (*score - constant - offset);
        }
    }
}

impl Blend {
    /// The one scorer that gives the blend's scores.
    pub fn merge(&self, members: Vec<Scorer>, constant: &[f64]) -> Scorer {
        let mut base: Vec<f64> = constant.iter().map(|score| (1.0 - self.scale) * score).collect();
        base[0] += self.shift;
        let mut sum = Scorer::constant(base);
        let factors = self.weights.iter().map(|weight| weight * self.scale);
        for (scorer, factor) in members.into_iter().zip(factors).filter(|member| member.1 > 0.0) {
            add_scaled(&mut sum.base, factor, &scorer.base);
            // Linear parts are all the one linear member's, so their `means` agree.
            sum = scorer.terms.into_iter().fold(sum, |sum, term| sum.with(term.scaled(factor)));
        }
        sum
    }
}
