//! The rows that members learn from, and those that judge them.

use super::shape::{LARGE, Shape};
use crate::error::{ErrorCode, Result};
use crate::features::Frame;
use crate::learner::{Examples, Problem};
use crate::loss::Targets;
use crate::train::split::{Split, Splitter};

const FOLDS: usize = 5;
/// Fewer validation rows than this cannot both make the choices and give an honest score.
const ENOUGH_TO_CHOOSE: usize = 1000;
/// The most rows that are held out of large data.
const HOLDOUT_ROWS: f64 = 50_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Design {
    /// The model learns from all rows, beside a twin for each of this many folds.
    Folds(usize),
    /// The model learns from most rows, and the rest judge it.
    Holdout,
    /// The user's validation rows judge it.
    Validation,
    /// No rows can be held out.
    Blind,
}

pub struct Rows<'a> {
    pub frame: Frame<'a>,
    pub targets: Targets,
}

/// What one learner gets.
pub struct Part<'a> {
    pub training: Rows<'a>,
    pub unseen: Option<Rows<'a>>,
}

pub struct Folds<'a> {
    pub design: Design,
    /// The first part's learner becomes the model.
    pub parts: Vec<Part<'a>>,
    /// The unseen rows of all the parts, in their order.
    pub unseen: Option<Rows<'a>>,
}

impl<'a> Rows<'a> {
    async fn of(examples: Examples<'a>, positions: Option<&[u32]>) -> Result<Self> {
        let Examples { frame, targets } = examples;
        Ok(match positions {
            Some(at) => Self { frame: frame.subset(at).await?, targets: targets.subset(at)? },
            None => Self { frame: frame.clone(), targets: targets.clone() },
        })
    }

    pub fn examples(&self) -> Examples<'_> {
        Examples { frame: &self.frame, targets: &self.targets }
    }
}

impl<'a> Folds<'a> {
    pub async fn new(problem: &Problem<'a>, splitter: &Splitter) -> Result<Self> {
        let (all, rows) = (problem.training, splitter.rows);
        if let Some(given) = problem.validation.filter(|v| v.frame.rows() >= ENOUGH_TO_CHOOSE) {
            return Self::whole(all, Some(given)).await;
        }
        let seed = problem.options.seed.unwrap_or_default();
        let twins = Shape::of(all.frame, problem).twins();
        // The first folds in time have too little past to be like the model.
        let twins = if splitter.times.is_some() { twins.min(3) } else { twins };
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
        splits.drain(..splits.len().saturating_sub(twins));
        if splits.is_empty() {
            return Self::whole(all, problem.validation).await;
        }

        // The latest rows are too telling to be left out of the model.
        let refits = !holds_out || splits.len() > 1 || splitter.times.is_some();
        let mut parts = Vec::new();
        if refits {
            parts.push(Part { training: Rows::of(all, None).await?, unseen: None });
        }
        let mut pooled = Vec::new();
        for Split { training, held_out } in &splits {
            let unseen = Some(Rows::of(all, Some(held_out)).await?);
            parts.push(Part { training: Rows::of(all, Some(training)).await?, unseen });
            pooled.extend(held_out);
        }
        let design = if refits { Design::Folds(splits.len()) } else { Design::Holdout };
        Ok(Self { design, parts, unseen: Some(Rows::of(all, Some(&pooled)).await?) })
    }

    async fn whole(all: Examples<'a>, validation: Option<Examples<'a>>) -> Result<Self> {
        let unseen = async || match validation {
            Some(rows) => Rows::of(rows, None).await.map(Some),
            None => Ok(None),
        };
        Ok(Self {
            design: if validation.is_some() { Design::Validation } else { Design::Blind },
            parts: vec![Part { training: Rows::of(all, None).await?, unseen: unseen().await? }],
            unseen: unseen().await?,
        })
    }

    /// The last part's training rows and unseen rows.
    pub fn last_split(&self) -> Option<(Examples<'_>, Examples<'_>)> {
        let Part { training, unseen } = self.parts.last()?;
        Some((training.examples(), unseen.as_ref()?.examples()))
    }

    /// How many times more rows the model learns from than its last twin.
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
