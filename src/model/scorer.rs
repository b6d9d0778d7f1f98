//! The part of a model that solvers learn: features in, raw scores out.

use super::{Forest, Linear};
use crate::error::Result;
use crate::features::Frame;
use crate::num::memory;

/// A constant, plus trees, plus a linear model. Either of the last two may be absent.
#[derive(Clone, Debug)]
pub struct Scorer {
    /// One value for each of a row's scores; the intercept of a linear model.
    pub base: Vec<f64>,
    pub forest: Forest,
    pub linear: Option<Linear>,
}

impl Scorer {
    pub fn constant(base: Vec<f64>) -> Self {
        Self { base, forest: Forest::default(), linear: None }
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

    /// Row-major scores: the base plus the offset, then the linear terms, then each tree in order.
    pub async fn scores(&self, frame: &Frame<'_>, offsets: Option<&[f64]>) -> Result<Vec<f64>> {
        let (mut scores, width) = (self.base_scores(frame.rows(), offsets)?, self.base.len());
        if let Some(linear) = &self.linear {
            linear.add_to(frame, &mut scores, width).await;
        }
        self.forest.add_to(frame, &mut scores, width).await?;
        Ok(scores)
    }
}
