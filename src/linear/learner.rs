//! A linear solver as the driver sees it: one method's steps, and an honest word on where they led.

use super::certificate::Certifier;
use super::limits;
use super::objective::{Iterate, Objective};
use super::solvers::{Acceleration, Method, Outcome};
use crate::error::{Result, Warning, WarningCode};
use crate::learner::{Examples, Learner, Outlook, Problem, Step};
use crate::model::Scorer;
use crate::options::TrainOptions;

const DEFAULT_ITERATIONS: u32 = 20_000;
/// A method is stuck when this many iterations bring no decrease that rounding could not explain.
const PATIENCE: u32 = 40;

pub struct Solver<'a> {
    options: &'a TrainOptions,
    validation: Option<Examples<'a>>,
    objective: Objective<'a>,
    point: Iterate,
    method: Method,
    acceleration: Option<Acceleration>,
    certifier: Certifier,
    iterations: u32,
    next_check: u32,
    /// The iteration and the objective of the last real decrease.
    last_decrease: (u32, f64),
    /// The first iteration that separated the classes without a penalty.
    separated: Option<u32>,
    warnings: Vec<Warning>,
    kept: Vec<f64>,
    /// Room for weights in the file's units.
    model: Scorer,
    validation_scores: Vec<f64>,
}

impl<'a> Solver<'a> {
    pub async fn new(problem: Problem<'a>) -> Result<Self> {
        let options = problem.options;
        limits::check(&problem)?;
        let (objective, point) = Objective::new(&problem).await?;
        let method = Method::new(&objective, &point, options).await?;
        let delay = method.acceleration_delay();
        let mut solver = Self {
            acceleration: delay.map(|delay| Acceleration::new(&objective, delay)).transpose()?,
            options,
            validation: problem.validation,
            certifier: Certifier::new(&objective, options.tolerance())?,
            iterations: 0,
            next_check: 0,
            last_decrease: (0, point.objective),
            separated: None,
            warnings: Vec::new(),
            kept: objective.zeros()?,
            model: objective.scaling.empty_model(objective.width())?,
            validation_scores: Vec::new(),
            objective,
            point,
            method,
        };
        solver.keep();
        Ok(solver)
    }

    /// The weighted standard deviation of each slot of the model in the training rows.
    pub fn deviations(&self) -> Result<Vec<f64>> {
        self.objective.scaling.deviations()
    }

    /// Says where an iteration that brought this `decrease` has left the run.
    async fn judge(&mut self, outcome: Outcome, decrease: f64) -> Result<Outlook> {
        if outcome == Outcome::Diverged {
            let message = format!(
                "A `learningRate` of {:e} made the objective rise, so training ended with the \
                 weights from before. Lower it, or leave it out to have it derived from the data.",
                self.options.learning_rate.unwrap_or_default()
            );
            self.warnings
                .push(Warning::new(WarningCode::Diverged, message).settled_by("learningRate"));
            return Ok(Outlook::Exhausted);
        }
        if self.is_unbounded() {
            return Ok(Outlook::Exhausted);
        }
        let value = self.point.objective;
        if value < self.last_decrease.1 - 1e-14 * value.abs() {
            self.last_decrease = (self.iterations, value);
        }
        // The passes of `sgd` often bring no decrease, however far they are from the minimum.
        let is_approximate = self.method.is_approximate();
        let is_idle = !is_approximate && self.iterations - self.last_decrease.0 >= PATIENCE;
        let is_stuck = outcome == Outcome::Stuck || is_idle;
        let is_last =
            is_stuck || self.options.iterations.is_none() && self.iterations == DEFAULT_ITERATIONS;
        let allowance = self.certifier.allowance(&self.objective, value);
        let is_free = self.method.certifies_cheaply(&self.objective);
        let is_near = decrease <= 10.0 * allowance && self.iterations >= self.next_check;
        let is_due = is_free || is_near && !is_approximate;
        if self.separated.is_none() && self.objective.loss().is_smooth() && (is_due || is_last) {
            self.next_check = self.iterations + 1 + self.iterations / 20;
            let effort = is_last && !is_approximate;
            let bound = self.certifier.bound(&self.objective, &mut self.point, effort).await?;
            if bound <= allowance {
                return Ok(Outlook::Converged);
            }
        }
        let was_expected = is_stuck && (is_approximate || self.options.tolerance() == 0.0);
        if is_last && !was_expected && self.separated.is_none() {
            let message = format!(
                "`{}` ended after {} iterations without showing that it is within `tolerance` of the \
                 minimum. A larger `l2` makes the problem easier; `cd` and `cg` cope best with \
                 columns that are nearly copies of each other.",
                self.options.algorithm(),
                self.iterations
            );
            self.warnings.push(Warning::new(WarningCode::NotConverged, message).settled_by("l2"));
        }
        Ok(if is_stuck { Outlook::Exhausted } else { Outlook::Improving })
    }

    /// Whether the objective has no minimum, and the weights have gone far enough toward infinity.
    fn is_unbounded(&mut self) -> bool {
        let Self { objective, point, .. } = self;
        let can = objective.penalty.is_none() && objective.loss().has_probabilities();
        if !can || !objective.separates(&point.rows) {
            return false;
        }
        let since = *self.separated.get_or_insert_with(|| {
            let message = "The features separate the classes perfectly, so without a penalty the \
                           weights would grow for ever, and their size means nothing. Set `l2` above 0.";
            self.warnings.push(Warning::new(WarningCode::Separable, message).settled_by("l2"));
            self.iterations
        });
        point.objective <= 1e-3 * objective.constant || self.iterations >= since + 50
    }

    fn export(objective: &Objective<'_>, weights: &[f64], model: &mut Scorer) {
        objective.scaling.export(weights, model);
        model.base[0] += objective.shift;
    }
}

impl Learner for Solver<'_> {
    fn default_iterations(&self) -> u32 {
        DEFAULT_ITERATIONS
    }

    async fn step(&mut self) -> Result<Step> {
        let Self { objective, point, .. } = self;
        let before = point.objective;
        if let Some(acceleration) = &mut self.acceleration {
            acceleration.extrapolate(objective, point).await;
        }
        let outcome = self.method.step(objective, point).await?;
        if let Some(acceleration) = &mut self.acceleration {
            acceleration.restart_if_worse(objective, point).await;
        }
        self.iterations += 1;
        let outlook = self.judge(outcome, before - self.point.objective).await?;
        Ok(Step {
            objective: self.point.objective,
            passes: self.objective.passes(),
            rows: None,
            outlook,
        })
    }

    async fn validation_scores(&mut self) -> Result<&[f64]> {
        if let Some(Examples { frame, targets }) = self.validation {
            Self::export(&self.objective, &self.point.weights, &mut self.model);
            self.validation_scores = self.model.scores(frame, targets.offsets.as_deref()).await?;
        }
        Ok(&self.validation_scores)
    }

    fn keep(&mut self) {
        self.kept.copy_from_slice(&self.point.weights);
    }

    fn finish(mut self) -> Result<(Scorer, Vec<Warning>)> {
        Self::export(&self.objective, &self.kept, &mut self.model);
        Ok((self.model, self.warnings))
    }
}
