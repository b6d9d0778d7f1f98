//! The maximum of the likelihood in some of the features, by Newton's method, and the information
//! that the rows hold there.

use super::cholesky::Cholesky;
use super::regressors::Regressor;
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::linear::objective::{Iterate, Objective, no_higher};
use crate::linear::solvers::MAX_HALVINGS;
use crate::linear::vectors;
use crate::loss::{Loss, Targets};
use crate::num::memory;
use crate::task::pause;
use crate::wording::{quote, quoted_list};

/// A weight that has no finite best value moves by about 1 at each of these.
const MAX_STEPS: usize = 30;
/// In the design's units, where columns are of about size 1 and scores are logarithms. After so
/// small a Newton step, the next would be lost in rounding.
const LAST_STEP: f64 = 1e-6;
/// A weight that still moves by this much at the end is running away.
const RUNAWAY_STEP: f64 = 0.05;

/// X'HX, with the intercept as a feature.
struct Products {
    gram: Vec<f64>,
    columns: usize,
    total: f64,
}

impl Products {
    async fn new(objective: &Objective<'_>, hessians: &[f64]) -> Result<Self> {
        let [total] = vectors::sum(hessians.len(), |row| [hessians[row]]);
        let design = objective.design();
        Ok(Self { gram: design.gram(hessians).await?, columns: design.columns(), total })
    }

    fn get(&self, one: &Regressor, other: &Regressor) -> f64 {
        let (low, high) = (one.feature.min(other.feature), one.feature.max(other.feature));
        if low == self.columns { self.total } else { self.gram[high * self.columns + low] }
    }

    /// Its factor, unless the regressors are dependent.
    async fn factor(&self, regressors: &[Regressor]) -> Option<Cholesky> {
        let mut factor = Cholesky::default();
        for (at, own) in regressors.iter().enumerate() {
            let before: Vec<f64> = regressors[..at].iter().map(|it| self.get(own, it)).collect();
            factor.push(&before, self.get(own, own)).then_some(())?;
            pause().await;
        }
        Some(factor)
    }
}

/// Takes out the derived regressors that others determine, and refuses any other such.
pub async fn drop_dependent(
    objective: &Objective<'_>,
    targets: &Targets,
    regressors: &mut Vec<Regressor>,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    // Ones add up exactly, so equal indicators are seen to be equal.
    let counts = (0..targets.rows()).map(|row| f64::from(targets.weight(row) > 0.0));
    let products = Products::new(objective, &memory::collect(counts)?).await?;
    let (mut factor, mut kept) = (Cholesky::default(), Vec::<&Regressor>::new());
    let (mut faults, mut dropped) = (Vec::new(), Vec::new());
    let of_kind = |is_derived| regressors.iter().filter(move |it| it.is_derived == is_derived);
    for own in of_kind(false).chain(of_kind(true)) {
        let before: Vec<f64> = kept.iter().map(|other| products.get(own, other)).collect();
        let square = products.get(own, own);
        if factor.push(&before, square) {
            kept.push(own);
        } else if own.is_derived {
            dropped.push(own.name.clone());
        } else {
            let parts = kept.iter().zip(factor.solve(&before)).filter(|(other, weight)| {
                other.feature < products.columns
                    && weight * weight * products.get(other, other) > 1e-8 * square
            });
            faults.push(match quoted_list(parts.map(|(other, _)| &other.name)) {
                none if none.is_empty() => format!("{} is the same in every row", quote(&own.name)),
                others => format!("{} follows from {others}", quote(&own.name)),
            });
        }
        pause().await;
    }
    if !faults.is_empty() {
        let more = if faults.len() > 5 {
            format!("; and {} more", faults.len() - 5)
        } else {
            String::new()
        };
        let message = format!(
            "Some columns are collinear, so their effects cannot be told apart: {}{more}. Train \
             again with one of each set in `ignore`.",
            faults[..faults.len().min(5)].join("; ")
        );
        return Err(Error::new(ErrorCode::Collinear, message).settled_by("ignore"));
    }
    if !dropped.is_empty() {
        let message = format!(
            "The other features determine {}, so the table has no row for that, and theirs include \
             its effect.",
            quoted_list(&dropped)
        );
        regressors.retain(|it| !(it.is_derived && dropped.contains(&it.name)));
        warnings.push(Warning::new(WarningCode::Collinear, message));
    }
    Ok(())
}

/// Moves the regressors' weights to the minimum of the loss. Returns the factor of the expected
/// Hessian there (the Fisher information) for the mean loss, and the mean squared Pearson residual.
pub async fn maximise(
    objective: &Objective<'_>,
    point: &mut Iterate,
    regressors: &[Regressor],
    warnings: &mut Vec<Warning>,
) -> Result<(Cholesky, f64)> {
    let is_quadratic = objective.is_quadratic();
    let (mut factor, mut step) = (None, Vec::new());
    for count in 0..MAX_STEPS {
        if count == 0 || !is_quadratic {
            let products = Products::new(objective, &point.rows.hessians).await?;
            let Some(renewed) = products.factor(regressors).await else { break };
            factor = Some(renewed);
        }
        objective.differentiate(point).await?;
        let gradient: Vec<f64> = regressors.iter().map(|it| point.gradient[it.feature]).collect();
        step = factor.as_ref().map_or(Vec::new(), |factor| factor.solve(&gradient));
        descend(objective, point, regressors, &step, is_quadratic).await;
        // The second step of a quadratic only mends the rounding of the first.
        if if is_quadratic { count == 1 } else { step.iter().all(|it| it.abs() <= LAST_STEP) } {
            step.clear();
            break;
        }
    }
    let runaways = regressors.iter().zip(&step).filter(|(_, step)| step.abs() > RUNAWAY_STEP);
    let runaways = quoted_list(runaways.map(|(regressor, _)| &regressor.name));
    if !runaways.is_empty() {
        let message = format!(
            "No finite estimate is best for {runaways}, as some rows can be fitted perfectly. Those \
             lines of the table mean nothing. Merge rare levels, or put the column in `ignore`."
        );
        warnings.push(Warning::new(WarningCode::Separable, message).settled_by("ignore"));
    }

    let (loss, shares, rows) = (objective.loss(), &objective.evaluator.shares, &point.rows);
    let mut expected = objective.row_zeros()?;
    vectors::update(&mut expected, |row, _| {
        let (scores, mut hessian) = (&rows.scores[row..=row], [0.0]);
        loss.derivatives(loss.prediction(scores), scores, &mut [0.0], &mut hessian);
        if shares[row] > 0.0 { shares[row] * hessian[0] } else { 0.0 }
    });
    let [pearson] = vectors::sum(expected.len(), |row| {
        let gradient = rows.gradients[row];
        [if expected[row] > 0.0 { gradient / expected[row] * gradient } else { 0.0 }]
    });
    if !is_quadratic && factor.is_some() {
        // Where weights run away, the last factor that rounding allowed stands in.
        factor = Products::new(objective, &expected).await?.factor(regressors).await.or(factor);
    }
    let factor = factor.ok_or_else(|| {
        let message = "A few rows have nearly all the weight, and in those the columns are \
                       collinear. Check `weight` and `offset`.";
        Error::new(ErrorCode::Collinear, message)
    })?;
    Ok((factor, pearson))
}

/// Takes a Newton step, halved while the loss rises, unless it `is_exact`.
async fn descend(
    objective: &Objective<'_>,
    point: &mut Iterate,
    regressors: &[Regressor],
    step: &[f64],
    is_exact: bool,
) {
    let (origin, before, mut length) = (point.weights.clone(), point.objective, 1.0);
    let is_tiny = step.iter().all(|it| it.abs() <= LAST_STEP);
    for _ in 0..MAX_HALVINGS {
        for (Regressor { feature, .. }, step) in regressors.iter().zip(step) {
            point.weights[*feature] = origin[*feature] - length * step;
        }
        objective.reevaluate(point).await;
        if is_exact || is_tiny || no_higher(point.objective, before) {
            return;
        }
        length /= 2.0;
    }
}
