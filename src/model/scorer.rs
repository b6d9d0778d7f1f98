//! The part of a model that solvers learn: features in, raw scores out.
//!
//! Whatever must decide about each kind of [`Term`] matches on it with no wildcard, so that the
//! compiler lists those places when a kind is added.

use std::ops::Range;

use super::{Forest, Linear, Tree};
use crate::error::Result;
use crate::features::Frame;
use crate::num::{memory, parallel};

/// About how many scores are held at once where the result needs no more.
const BLOCK_SCORES: usize = 1 << 18;

/// A base score and the terms that are added to it.
#[derive(Clone, Debug)]
pub struct Scorer {
    /// One value for each of a row's scores; the intercept of a linear model.
    pub base: Vec<f64>,
    /// In the order in which they are added, which fixes the last bits of a score.
    /// [`Self::with`] keeps it to one of each kind.
    pub terms: Vec<Term>,
}

/// One addend of a model's scores.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a model has one term of each kind at most")]
pub enum Term {
    Linear(Linear),
    Forest(Forest),
}

impl Term {
    /// Multiplies what the term adds to every score.
    pub fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Linear(mut linear) => {
                linear.weights.scale(factor);
                Self::Linear(linear)
            }
            Self::Forest(forest) => {
                let mut trees = forest.into_trees();
                for tree in &mut trees {
                    tree.shrinkage *= factor as f32;
                    tree.leaves.iter_mut().for_each(|leaf| leaf.value *= factor);
                    tree.splits.iter_mut().for_each(|split| split.gain *= factor);
                }
                Self::Forest(Forest::new(trees))
            }
        }
    }
}

impl Scorer {
    pub fn constant(base: Vec<f64>) -> Self {
        Self { base, terms: Vec::new() }
    }

    /// The sum of this and a term, which joins any earlier one of its kind. A linear term comes
    /// before the trees. Two linear terms must agree in their `means` and `limits`.
    pub fn with(mut self, term: Term) -> Self {
        let width = self.base.len();
        match term {
            Term::Linear(linear) => match self.linear_mut() {
                Some(sum) => sum.weights.add(linear.weights, width),
                None => self.terms.insert(0, Term::Linear(linear)),
            },
            Term::Forest(forest) => self.edit_trees(|trees| trees.extend(forest.into_trees())),
        }
        self
    }

    /// Changes, adds or removes trees.
    pub fn edit_trees<R>(&mut self, edit: impl FnOnce(&mut Vec<Tree>) -> R) -> R {
        let mut trees = match self.terms.pop_if(|last| matches!(last, Term::Forest(_))) {
            Some(Term::Forest(forest)) => forest.into_trees(),
            _ => Vec::new(),
        };
        let result = edit(&mut trees);
        if !trees.is_empty() {
            self.terms.push(Term::Forest(Forest::new(trees)));
        }
        result
    }

    pub fn linear(&self) -> Option<&Linear> {
        self.terms.iter().find_map(|term| match term {
            Term::Linear(linear) => Some(linear),
            Term::Forest(_) => None,
        })
    }

    pub fn linear_mut(&mut self) -> Option<&mut Linear> {
        self.terms.iter_mut().find_map(|term| match term {
            Term::Linear(linear) => Some(linear),
            Term::Forest(_) => None,
        })
    }

    /// Empty when there is no forest.
    pub fn trees(&self) -> &[Tree] {
        let trees = self.terms.iter().find_map(|term| match term {
            Term::Forest(forest) => Some(forest.trees()),
            Term::Linear(_) => None,
        });
        trees.unwrap_or_default()
    }

    /// Row-major scores of the base plus the offsets.
    pub fn base_scores(&self, rows: usize, offsets: Option<&[f64]>) -> Result<Vec<f64>> {
        let mut scores = memory::filled(self.base[0], rows, self.base.len())?;
        if self.base.len() > 1 {
            scores.chunks_mut(self.base.len()).for_each(|row| row.copy_from_slice(&self.base));
        }
        scores.iter_mut().zip(offsets.unwrap_or(&[])).for_each(|(score, offset)| *score += offset);
        Ok(scores)
    }

    /// Row-major scores: the base plus the offset, then each term in order.
    pub async fn scores(&self, frame: &Frame<'_>, offsets: Option<&[f64]>) -> Result<Vec<f64>> {
        self.scores_of(0..frame.rows(), frame, offsets).await
    }

    /// Ranges of rows whose scores take little memory, however many classes there are.
    pub fn blocks(&self, rows: usize) -> impl Iterator<Item = Range<usize>> {
        parallel::ranges(0..rows, (BLOCK_SCORES / self.base.len()).next_power_of_two())
    }

    /// The scores of some of a frame's rows. `offsets` are those of all its rows.
    pub async fn scores_of(
        &self,
        rows: Range<usize>,
        frame: &Frame<'_>,
        offsets: Option<&[f64]>,
    ) -> Result<Vec<f64>> {
        let offsets = offsets.map(|offsets| &offsets[rows.clone()]);
        let (mut scores, width) = (self.base_scores(rows.len(), offsets)?, self.base.len());
        for term in &self.terms {
            match term {
                Term::Linear(linear) => linear.add_to(frame, rows.start, &mut scores, width).await,
                Term::Forest(forest) => {
                    forest.add_to(frame, rows.start, &mut scores, width).await?
                }
            }
        }
        Ok(scores)
    }
}
