//! Moves a linear term into a model that has gained features or classes.

use crate::error::Result;
use crate::model::{Evidence, Linear, Weights, triangle};
use crate::num::memory;
use crate::num::vector::add_scaled;

/// Where each slot and each score of the grown model was before, if it existed.
struct Growth<'a> {
    slots: &'a [Option<usize>],
    scores: &'a [Option<usize>],
    old_width: usize,
}

impl Growth<'_> {
    /// Each score's values are multiplied by its factor.
    fn weights(&self, old: &Weights, factor: impl Fn(usize) -> f64) -> Result<Weights> {
        let width = self.scores.len();
        let mut heirs = vec![Vec::new(); self.old_width];
        for (score, old) in self.scores.iter().enumerate() {
            old.iter().for_each(|&old| heirs[old].push(score));
        }
        let of_slot = |slot: usize, visit: &mut dyn FnMut(usize, f64)| {
            let Some(slot) = self.slots[slot] else { return };
            old.for_each(slot, self.old_width, |score, value| {
                heirs[score].iter().for_each(|&heir| visit(heir, factor(heir) * value));
            });
        };
        Weights::collect(self.slots.len(), width, old.is_sparse(), of_slot)
    }

    /// Each score is its old one times its `factor`.
    fn linear(&self, old: &Linear, factor: impl Fn(usize) -> f64) -> Result<Linear> {
        Ok(Linear {
            means: old.means.clone(),
            limits: old.limits.clone(),
            weights: self.weights(&old.weights, &factor)?,
            evidence: old.evidence.as_ref().map(|it| self.evidence(it, &factor)).transpose()?,
        })
    }

    fn evidence(&self, old: &Evidence, factor: impl Fn(usize) -> f64) -> Result<Evidence> {
        let mut places = memory::filled(0, old.means.len(), 1)?;
        for (slot, old) in self.slots.iter().enumerate() {
            old.iter().for_each(|&old| places[old] = slot);
        }
        let mut summary = old.summary.clone();
        let slots = summary.numbers.iter_mut().map(|number| &mut number.slot);
        slots.chain(&mut summary.block).for_each(|slot| *slot = places[*slot]);
        // A score that is split in two shares its curvature between them.
        let steepness = |score: usize| 1.0 / factor(score).abs();
        let size = triangle(summary.block.len() + 1);
        let mut blocks = memory::filled(0.0, self.scores.len(), size)?;
        for ((score, block), was) in blocks.chunks_mut(size).enumerate().zip(self.scores) {
            was.iter()
                .for_each(|was| add_scaled(block, steepness(score), &old.blocks[was * size..]));
        }
        let by_slot = |values: &[f32]| {
            memory::collect(self.slots.iter().map(|slot| slot.map_or(0.0, |slot| values[slot])))
        };
        let gradient = |old| self.weights(old, |score| factor(score).signum());
        Ok(Evidence {
            summary,
            means: by_slot(&old.means)?,
            squares: by_slot(&old.squares)?,
            curvature: self.weights(&old.curvature, steepness)?,
            blocks,
            gradient: old.gradient.as_ref().map(gradient).transpose()?,
        })
    }
}

impl Linear {
    /// This term of `width` scores, given where each slot and score of the new one was in it. What
    /// is new has no weight and no evidence.
    pub fn regrown(
        &self,
        width: usize,
        slots: &[Option<usize>],
        scores: &[Option<usize>],
    ) -> Result<Self> {
        Growth { slots, scores, old_width: width }.linear(self, |_| 1.0)
    }

    /// This term of log odds z and so many slots, as the softmax scores -z / 2 and z / 2.
    pub fn as_two_scores(&self, slots: usize) -> Result<Self> {
        let slots = memory::collect((0..slots).map(Some))?;
        Growth { slots: &slots, scores: &[Some(0); 2], old_width: 1 }
            .linear(self, |score| score as f64 - 0.5)
    }
}
