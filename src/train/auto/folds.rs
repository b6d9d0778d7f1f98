//! The rows that members learn from, and those that judge them.

use super::cost::Shape;
use super::guards::Limits;
use super::members::LARGE;
use crate::error::{ErrorCode, Result};
use crate::features::Frame;
use crate::learner::{Examples, Problem};
use crate::loss::{BuiltinLoss, Targets};
use crate::train::split::{Split, Splitter};

const FOLDS: usize = 5;
/// Fewer validation rows than this cannot both make the choices and give an honest score.
const ENOUGH_TO_CHOOSE: usize = 1000;
/// The most rows that are held out of large data.
const HOLDOUT_ROWS: f64 = 50_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resampling {
    /// The model learns from all rows, beside this many fold models.
    Folds(usize),
    /// The model learns from most rows, and the rest judge it.
    Holdout,
    /// The user's validation rows judge it.
    Validation,
    /// No rows can be held out.
    None,
}

pub struct Rows<'a> {
    pub frame: Frame<'a>,
    pub targets: Targets,
}

/// What one learner gets.
pub struct Part<'a> {
    pub training: Rows<'a>,
    pub held_out: Option<Rows<'a>>,
}

pub struct Folds<'a> {
    pub resampling: Resampling,
    /// The first part's learner becomes the model.
    pub parts: Vec<Part<'a>>,
    /// The held-out rows of all the parts, in their order.
    pub held_out: Option<Rows<'a>>,
    /// Their positions among the training rows, unless they are the user's validation rows.
    pub positions: Vec<u32>,
}

impl<'a> From<Examples<'a>> for Rows<'a> {
    fn from(Examples { frame, targets }: Examples<'a>) -> Self {
        Self { frame: frame.clone(), targets: targets.clone() }
    }
}

impl<'a> Rows<'a> {
    async fn at(Examples { frame, targets }: Examples<'a>, positions: &[u32]) -> Result<Self> {
        Ok(Self { frame: frame.subset(positions).await?, targets: targets.subset(positions)? })
    }

    pub fn examples(&self) -> Examples<'_> {
        Examples { frame: &self.frame, targets: &self.targets }
    }
}

impl<'a> Folds<'a> {
    pub async fn new(
        problem: &Problem<'a>,
        shape: &Shape,
        splitter: &Splitter,
        limits: &Limits,
    ) -> Result<Self> {
        let mut folds = Self::split(problem, shape, splitter).await?;
        for Part { training, held_out } in &mut folds.parts {
            if let Some(rows) = held_out {
                limits.clamp(&mut rows.frame, &training.frame).await;
            }
        }
        Ok(folds)
    }

    async fn split(problem: &Problem<'a>, shape: &Shape, splitter: &Splitter) -> Result<Self> {
        let (all, rows) = (problem.training, splitter.rows);
        if let Some(given) = problem.validation.filter(|v| v.frame.rows() >= ENOUGH_TO_CHOOSE) {
            return Ok(Self::whole(all, Some(given)));
        }
        let seed = problem.options.seed.unwrap_or_default();
        let fold_models = shape.fold_models();
        // The first folds in time have too little past to be like the model.
        let fold_models = if splitter.times.is_some() { fold_models.min(3) } else { fold_models };
        let holds_out = rows >= LARGE;
        let mut splits = if holds_out {
            let share = (HOLDOUT_ROWS / rows as f64).min(0.1);
            usable(splitter.holdout(share, seed).map(|split| vec![split]), all.targets)?
        } else {
            usable(splitter.folds(FOLDS, seed), all.targets)?
        };
        if splits.is_empty() {
            // Few groups or times may still be enough for two folds.
            splits = usable(splitter.folds(2, seed), all.targets)?;
        }
        splits.drain(..splits.len().saturating_sub(fold_models));
        if splits.is_empty() {
            return Ok(Self::whole(all, problem.validation));
        }

        // The latest rows are too telling to be left out of the model.
        let refits = !holds_out || splits.len() > 1 || splitter.times.is_some();
        let mut parts = Vec::new();
        if refits {
            parts.push(Part { training: Rows::from(all), held_out: None });
        }
        let mut pooled = Vec::new();
        for Split { training, held_out } in &splits {
            pooled.extend(held_out);
            let held_out = Some(Rows::at(all, held_out).await?);
            parts.push(Part { training: Rows::at(all, training).await?, held_out });
        }
        let resampling = if refits { Resampling::Folds(splits.len()) } else { Resampling::Holdout };
        let held_out = Some(Rows::at(all, &pooled).await?);
        Ok(Self { resampling, parts, held_out, positions: pooled })
    }

    fn whole(all: Examples<'a>, validation: Option<Examples<'a>>) -> Self {
        Self {
            resampling: validation.map_or(Resampling::None, |_| Resampling::Validation),
            parts: vec![Part { training: all.into(), held_out: validation.map(Rows::from) }],
            held_out: validation.map(Rows::from),
            positions: Vec::new(),
        }
    }

    /// The mean loss of perfect predictions for the held-out rows, which gains are measured from.
    pub fn least_loss(&self, loss: &BuiltinLoss) -> f64 {
        self.held_out.as_ref().map_or(0.0, |Rows { targets, .. }| {
            targets.sum(|row| loss.least_value(targets.labels[row])) / targets.total_weight()
        })
    }

    /// How many times more rows the model learns from than its last fold model.
    pub fn advantage(&self) -> f64 {
        let rows = |part: &Part| part.training.frame.rows() as f64;
        rows(&self.parts[0]) / rows(&self.parts[self.parts.len() - 1])
    }
}

/// The splits that have weight on both sides; none, if the rows are too few.
fn usable(splits: Result<Vec<Split>>, targets: &Targets) -> Result<Vec<Split>> {
    let mut splits = match splits {
        Err(error) if error.code() == ErrorCode::TooFewRows => Vec::new(),
        other => other?,
    };
    let has_weight = |rows: &[u32]| rows.iter().any(|&row| targets.weight(row as usize) > 0.0);
    splits.retain(|split| has_weight(&split.training) && has_weight(&split.held_out));
    Ok(splits)
}
