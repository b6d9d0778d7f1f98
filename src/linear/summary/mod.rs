//! The table of coefficients of a generalised linear model. With W each row's weight times its
//! expected Hessian, and φ the dispersion, the estimates have the covariance
//!
//! ```text
//! φ (X'WX)⁻¹
//! ```
//!
//! Where the loss leaves φ open, it is Pearson's χ² over the rows less the estimates. McCullagh and
//! Nelder 1989, "Generalized Linear Models", chapter 2.

mod cholesky;
mod likelihood;
mod regressors;

use regressors::{Regressor, regressors};
use serde::Serialize;

use super::objective::Objective;
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::labels::Labelled;
use crate::learner::{Examples, Problem};
use crate::limits::{self, MAX_SUMMARISED};
use crate::loss::Dispersion;
use crate::model::{Model, Term};
use crate::num::distribution::{critical_value, two_sided_p};
use crate::num::vector::dot;
use crate::options::TrainOptions;
use crate::table::Table;
use crate::task::{finish, pause};

/// One line of a table of coefficients.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Estimate {
    /// `intercept`, a number's column, or a level such as `city=Oslo`.
    pub feature: String,
    /// What one unit adds to the raw score; for a level, beside its reference.
    pub estimate: f64,
    /// The standard deviation that the estimate would have over many samples.
    pub standard_error: f64,
    /// The chance of an estimate this far from zero if the feature had no effect.
    pub p: f64,
    /// The lower end of the 95% confidence interval.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// A table of coefficients, and what its reader should know.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimates {
    /// The intercept, and then the features in the order of the columns.
    pub rows: Vec<Estimate>,
    /// Such as features without a finite estimate.
    pub warnings: Vec<Warning>,
}

impl Model {
    /// The coefficients of an unpenalised linear model with their uncertainty, on its training data.
    /// `references` pairs categories with the level to measure from; by default, the commonest.
    pub fn summary(&self, table: &Table, references: &[(String, String)]) -> Result<Estimates> {
        finish(self.estimates(table, references))
    }

    pub(crate) async fn estimates(
        &self,
        table: &Table,
        references: &[(String, String)],
    ) -> Result<Estimates> {
        let (loss, dispersion, mut warnings) = (self.loss, self.dispersion()?, Vec::new());
        let Labelled { rows, targets } =
            &self.roles.labelled_like_training(table, (&loss, &self.classes), &mut warnings)?;
        let frame = &self.encoder.frame(table, Some(rows), &mut warnings).await?;
        let intercept = self.options().intercept;
        let options = &TrainOptions { l2: Some(0.0), intercept, ..TrainOptions::default() };
        let (objective, mut point) = Objective::new(&Problem {
            training: Examples { frame, targets },
            validation: None,
            loss,
            options,
            init: Some(&self.scorer),
            remembered: 0.0,
            earlier_iterations: 0,
        })
        .await?;
        let columns = objective.design().columns();
        if columns > MAX_SUMMARISED {
            let remedy = "Train again with text and the largest categories in `ignore`.";
            return Err(limits::exceeded("The summary", MAX_SUMMARISED, "features", remedy));
        }
        let mut regressors = regressors(&self.encoder, &objective, references)?;
        let count = targets.rows_with_weight();
        if count <= regressors.len() {
            let message = format!(
                "{count} rows cannot give the errors of {} coefficients. Give more rows, or train \
                 again with fewer columns.",
                regressors.len()
            );
            return Err(Error::new(ErrorCode::TooFewRows, message));
        }
        likelihood::drop_dependent(&objective, targets, &mut regressors, &mut warnings).await?;

        // The model's own weights are only near the minimum, and have no reference levels.
        let of_model = point.objective;
        point.weights.fill(0.0);
        if objective.design().intercept {
            point.weights[columns] = targets.best_constant(&loss).await?[0] - objective.shift;
        }
        objective.reevaluate(&mut point).await;
        let (information, pearson) =
            likelihood::maximise(&objective, &mut point, &regressors, &mut warnings).await?;
        let freedom = (count - regressors.len()) as f64;
        // φ over the summed weight, since the information is that of the mean loss.
        let scale = match dispersion {
            Dispersion::One => 1.0 / targets.total_weight(),
            Dispersion::Estimated => pearson / freedom,
        };
        warnings.extend(against_model(&objective, of_model - point.objective, scale));

        let freedom = objective.is_quadratic().then_some(freedom);
        let reach = critical_value(0.05, freedom);
        let weights: Vec<f64> = regressors.iter().map(|it| point.weights[it.feature]).collect();
        let mut rows = Vec::new();
        for own in &regressors {
            let parts = in_file_units(&objective, own, &regressors);
            let shift = if own.feature == columns { objective.shift } else { 0.0 };
            let estimate = dot(&parts, &weights) + shift;
            let standard_error = (scale * information.inverse_form(&parts)).sqrt();
            let statistic = if estimate == 0.0 { 0.0 } else { estimate / standard_error };
            rows.push(Estimate {
                feature: own.name.clone(),
                estimate,
                standard_error,
                p: two_sided_p(statistic, freedom),
                low: estimate - reach * standard_error,
                high: estimate + reach * standard_error,
            });
            pause().await;
        }
        Ok(Estimates { rows, warnings })
    }

    /// That of the loss, if the model's weights maximise a likelihood.
    fn dispersion(&self) -> Result<Dispersion> {
        let options = self.options();
        let (fault, option) = match (&self.scorer.terms[..], self.loss.dispersion()) {
            (_, None) => {
                let message = format!(
                    "`summary` has no errors for the {} loss. It needs squared, logistic, poisson, \
                     gamma or tweedie.",
                    self.loss.name()
                );
                return Err(Error::new(ErrorCode::Unsupported, message).settled_by("loss"));
            }
            ([Term::Linear(_)], _) if options.is_monotone() => {
                ("has `monotone`, under which the usual errors do not hold", "monotone")
            }
            ([Term::Linear(_)], Some(found)) if options.l2 == Some(0.0) && options.l1() == 0.0 => {
                return Ok(found);
            }
            ([Term::Linear(_)], _) => ("has a penalty, which shrinks its weights", "l2"),
            _ => ("is not linear", "algorithm"),
        };
        let message = format!(
            "`summary` needs a linear model without a penalty, and this one {fault}. Train with \
             `algorithm: \"cd\"`, `l2: 0`, and no `l1` or `monotone`."
        );
        Err(Error::new(ErrorCode::Unsupported, message).settled_by(option))
    }
}

/// How a coefficient in the file's units follows from the regressors' weights in the design's.
fn in_file_units(objective: &Objective<'_>, own: &Regressor, all: &[Regressor]) -> Vec<f64> {
    let columns = &objective.scaling.columns;
    let part = |other: &Regressor| match columns.get(other.feature) {
        Some(column) if own.feature == columns.len() => -column.centre / column.scale,
        _ if other.feature != own.feature => 0.0,
        column => column.map_or(1.0, |column| 1.0 / column.scale),
    };
    all.iter().map(part).collect()
}

/// Warns if the model's loss has an `excess` that puts it half a standard error from the estimates.
fn against_model(objective: &Objective<'_>, excess: f64, scale: f64) -> Option<Warning> {
    let message = "These estimates are the best fit to the rows given, and the model's own weights \
                   differ: it learned from other rows, held some out, or ended early.";
    let differs = 2.0 * excess > 0.25 * scale && excess > 1e-5 * objective.constant.abs();
    differs.then(|| Warning::new(WarningCode::NotConverged, message))
}
