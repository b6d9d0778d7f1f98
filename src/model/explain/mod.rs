//! How much each of the user's columns adds to each row's raw score, and to the mean prediction.

mod effect;
mod grid;
mod linear;
mod quadrature;
mod reasons;
mod shap;
#[cfg(test)]
mod tests;

pub use effect::{Effect, EffectOptions};
pub use reasons::{Reason, Reasons};
use shap::Shap;

use super::{Model, Scorer, Term};
use crate::error::{Result, Warning};
use crate::features::Frame;
use crate::limits::{self, MAX_EXPLAINED_VALUES};
use crate::num::memory;
use crate::table::Table;
use crate::task::{finish, pause};

/// A row's values and the base add up to its raw score, less any offset.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The columns that the model uses. In sparse and hashed input, each feature is one.
    pub columns: Vec<String>,
    /// One value for each of a row's scores.
    pub base: Vec<f64>,
    /// Rows x scores x columns.
    pub values: Vec<f64>,
    /// Such as categories that training never saw.
    pub warnings: Vec<Warning>,
}

/// Where a feature's values lie within a row of the result.
struct Layout {
    scores: usize,
    columns: usize,
    column_of: Vec<usize>,
}

impl Layout {
    fn width(&self) -> usize {
        self.scores * self.columns
    }
}

impl Model {
    /// SHAP values for trees and each term's size for a linear model, added up by column.
    pub fn explain(&self, table: &Table) -> Result<Explanation> {
        finish(self.explanation(table))
    }

    pub(crate) async fn explanation(&self, table: &Table) -> Result<Explanation> {
        let layout = Layout {
            scores: self.scorer.base.len(),
            columns: self.encoder.column_count(),
            column_of: self.encoder.feature_columns(),
        };
        check_size(table.rows(), &layout)?;
        let mut warnings = Vec::new();
        let frame = self.encoder.frame_to_score(table, &mut warnings).await?;
        let (base, values) = contributions(&self.scorer, &frame, &layout).await?;
        Ok(Explanation { columns: self.encoder.column_names(), base, values, warnings })
    }
}

fn check_size(rows: usize, &Layout { scores, columns, .. }: &Layout) -> Result<()> {
    let most = MAX_EXPLAINED_VALUES / scores / columns.max(1);
    if rows <= most {
        return Ok(());
    }
    let what = format!("An explanation of {rows} rows x {scores} scores x {columns} columns");
    let remedy = match most {
        0 => "Use `importance` or `coefficients` with this model.".to_owned(),
        _ => format!("Explain at most {most} rows at a time."),
    };
    Err(limits::exceeded(&what, MAX_EXPLAINED_VALUES, "values", &remedy))
}

/// The base and the values.
async fn contributions(
    scorer: &Scorer,
    frame: &Frame<'_>,
    layout: &Layout,
) -> Result<(Vec<f64>, Vec<f64>)> {
    let (mut base, length) = (scorer.base.clone(), frame.rows() * layout.width());
    let mut values = memory::with_capacity(length)?;
    while values.len() < length {
        values.resize(length.min(values.len() + (1 << 20)), 0.0);
        pause().await;
    }
    for term in &scorer.terms {
        match term {
            Term::Linear(_) if layout.columns == 0 => {}
            Term::Linear(weights) => {
                linear::add(weights, frame, layout, &mut base, &mut values).await
            }
            Term::Forest(forest) => {
                let mut shap = Shap::new(frame, &mut values, layout.width());
                for tree in forest.trees() {
                    let score = tree.score as usize;
                    base[score] += tree.expected_value();
                    shap.add(tree, &|at| score * layout.columns + layout.column_of[at]).await;
                }
            }
        }
    }
    Ok((base, values))
}
