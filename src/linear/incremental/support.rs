//! Which pairs of a feature and a score have a weight.
//!
//! Nearly all weights of a text model with many classes are those of a rare term for a class that
//! it never occurs in, and are close to zero. Pruning them before training leaves at most three
//! weights for each entry of the data, however many classes there are.

use std::ops::Range;

use crate::error::Result;
use crate::features::Frame;
use crate::linear::matrix::{Design, Scaling};
use crate::loss::{BuiltinLoss, Link, Loss};
use crate::model::{Slots, Weights};
use crate::num::memory;

/// With fewer classes or weights than these, pruning saves little.
const FEWEST_CLASSES: usize = 8;
const FEWEST_WEIGHTS: usize = 1 << 18;

/// Whether a weight for every feature and class would make the model needlessly large.
pub fn needs_sparse_weights(frame: &Frame<'_>, loss: BuiltinLoss) -> bool {
    let slots = Slots::new(frame.kinds()).first(frame.features());
    loss.link() == Link::Softmax
        && loss.scores() >= FEWEST_CLASSES
        && slots.saturating_mul(loss.scores()) >= FEWEST_WEIGHTS
}

/// The layout of a vector of weights: feature by feature, and by rising score.
pub struct Support {
    width: usize,
    starts: Vec<usize>,
    scores: Vec<u16>,
}

impl Support {
    /// Every pair.
    pub fn full(features: usize, width: usize) -> Result<Self> {
        let mut support = Self::empty(features, width)?;
        for _ in 0..features {
            support.push(0..width as u16)?;
        }
        Ok(support)
    }

    /// A sparse column has the classes of its rows, and those that any of `earlier` has for it.
    /// Common columns, and the `whole` ones, have all: they also speak against classes.
    pub async fn pruned(
        design: &Design<'_>,
        scaling: &Scaling,
        labels: &[f64],
        width: usize,
        whole: &[usize],
        earlier: &[&Weights],
    ) -> Result<Self> {
        let by_columns = design.sparse.by_columns(0).await?;
        let (mut support, mut classes) = (Self::empty(design.columns() + 1, width)?, Vec::new());
        for (feature, column) in scaling.columns.iter().enumerate() {
            let entries =
                feature.checked_sub(design.dense_columns()).map(|at| by_columns.column(at));
            match entries {
                Some(entries) if 2 * entries.len() < width && !whole.contains(&feature) => {
                    classes.clear();
                    classes.extend(entries.iter().map(|&(row, _)| labels[row as usize] as u16));
                    for weights in earlier {
                        weights.for_each(column.slot, width, |class, _| classes.push(class as u16));
                    }
                    classes.sort_unstable();
                    classes.dedup();
                    support.push(classes.iter().copied())?;
                }
                _ => support.push(0..width as u16)?,
            }
        }
        support.push(0..width as u16)?;
        Ok(support)
    }

    fn empty(features: usize, width: usize) -> Result<Self> {
        let mut starts = memory::with_capacity(features + 1)?;
        starts.push(0);
        Ok(Self { width, starts, scores: Vec::new() })
    }

    fn push(&mut self, scores: impl ExactSizeIterator<Item = u16>) -> Result<()> {
        memory::reserve(&mut self.scores, scores.len())?;
        self.scores.extend(scores);
        self.starts.push(self.scores.len());
        Ok(())
    }

    pub fn zeros(&self) -> Result<Vec<f64>> {
        memory::filled(0.0, self.scores.len(), 1)
    }

    /// Where a feature's weights lie.
    #[inline]
    pub fn positions(&self, feature: usize) -> Range<usize> {
        self.starts[feature]..self.starts[feature + 1]
    }

    /// The position and the score of each of a feature's weights.
    pub fn pairs(&self, feature: usize) -> impl Iterator<Item = (usize, usize)> {
        self.positions(feature).map(|at| (at, self.scores[at].into()))
    }

    /// The position of a pair that has a weight.
    pub fn position(&self, feature: usize, score: usize) -> usize {
        let own = self.positions(feature);
        own.start + self.scores[own].partition_point(|&other| usize::from(other) < score)
    }

    /// Adds `factor` times a feature's weights to a row's scores.
    #[inline(always)]
    pub fn add_to_row(&self, feature: usize, factor: f64, weights: &[f64], row: &mut [f64]) {
        let own = self.positions(feature);
        if own.len() == self.width {
            row.iter_mut().zip(&weights[own]).for_each(|(out, weight)| *out += factor * weight);
            return;
        }
        for (&score, weight) in self.scores[own.clone()].iter().zip(&weights[own]) {
            row[usize::from(score)] += factor * weight;
        }
    }

    /// Adds `factor` times a row's value for each score to a feature's sums.
    #[inline(always)]
    pub fn add_from_row(&self, feature: usize, factor: f64, row: &[f64], sums: &mut [f64]) {
        let own = self.positions(feature);
        if own.len() == self.width {
            sums[own].iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
            return;
        }
        for (&score, sum) in self.scores[own.clone()].iter().zip(&mut sums[own]) {
            *sum += factor * row[usize::from(score)];
        }
    }
}
