//! A linear solver as the driver sees it: one method's steps, and an honest word on where they led.

use super::certificate::Certifier;
use super::limits;
use super::matrix::Prepared;
use super::objective::{Iterate, Objective};
use super::solvers::{Acceleration, Method, Outcome};
use crate::error::{Result, Warning, WarningCode};
use crate::learner::{Examples, Learner, Outlook, Problem, Step};
use crate::model::Scorer;
use crate::options::TrainOptions;

const DEFAULT_ITERATIONS: u32 = 20_000;
/// A method is stuck when this many iterations bring no decrease that rounding could not explain.
const PATIENCE: u32 = 40;
/// The most iterations at one penalty of a path: of an exact method, and of an approximate one.
const PATH_ITERATIONS: u32 = 200;
const PATH_PASSES: u32 = 20;

pub struct Solver<'a> {
    options: &'a TrainOptions,
    validation: Option<Examples<'a>>,
    pub(super) objective: Objective<'a>,
    pub(super) point: Iterate,
    pub(super) method: Method,
    acceleration: Option<Acceleration>,
    certifier: Certifier,
    iterations: u32,
    next_check: u32,
    /// No certificate is tried before this iteration, unless the decrease has fallen to this.
    hopeless: (u32, f64),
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
        limits::check(&problem)?;
        let (objective, point) = Objective::new(&problem).await?;
        Self::at(problem, objective, point, problem.options.tolerance()).await
    }

    pub(super) async fn at(
        problem: Problem<'a>,
        objective: Objective<'a>,
        point: Iterate,
        tolerance: f64,
    ) -> Result<Self> {
        let options = problem.options;
        let method = Method::new(&objective, &point, options).await?;
        let delay = method.acceleration_delay();
        let mut solver = Self {
            acceleration: delay.map(|delay| Acceleration::new(&objective, delay)).transpose()?,
            options,
            validation: problem.validation,
            certifier: Certifier::new(&objective, tolerance)?,
            iterations: 0,
            next_check: 0,
            hopeless: (0, 0.0),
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

    /// Begins a new run from where it stands, under this `l1` and `l2`.
    pub(super) async fn restart(&mut self, penalties: [f64; 2]) -> Result<()> {
        let Self { objective, point, .. } = self;
        point.objective -= objective.penalty.value(&point.weights);
        [objective.penalty.l1, objective.penalty.l2] = penalties;
        point.objective += objective.penalty.value(&point.weights);
        self.method.restart(objective, point, self.options).await?;
        let delay = self.method.acceleration_delay();
        self.acceleration = delay.map(|delay| Acceleration::new(objective, delay)).transpose()?;
        (self.iterations, self.next_check, self.last_decrease) = (0, 0, (0, point.objective));
        self.hopeless = (0, 0.0);
        self.warnings.clear();
        self.keep();
        Ok(())
    }

    /// Goes to the minimum under the next penalties of a path. From so near a start, two iterations
    /// that gain far less than the `tolerance` say enough, and cost less than a certificate.
    pub(super) async fn solve(&mut self, penalties: [f64; 2], tolerance: f64) -> Result<()> {
        self.restart(penalties).await?;
        let (is_approximate, mut idle) = (self.method.is_approximate(), 0);
        let most = if is_approximate { PATH_PASSES } else { PATH_ITERATIONS };
        for _ in 0..self.options.iterations.unwrap_or(most).min(PATH_ITERATIONS) {
            let before = self.point.objective;
            let Step { objective, outlook, .. } = self.step().await?;
            let is_small = before - objective <= tolerance / 30.0 * objective.abs();
            idle = if is_small && !is_approximate { idle + 1 } else { 0 };
            if outlook != Outlook::Improving || idle == 2 {
                break;
            }
        }
        Ok(())
    }

    /// The training rows as it sees them.
    pub fn prepared(&self) -> Prepared<'a> {
        let Objective { scaling, evaluator, .. } = &self.objective;
        Prepared { scaling: scaling.clone(), design: evaluator.design.clone() }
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
        let has_hope = self.iterations >= self.hopeless.0 || decrease <= self.hopeless.1;
        let is_due = is_free || is_near && has_hope && !is_approximate;
        if self.separated.is_none() && self.objective.loss().is_smooth() && (is_due || is_last) {
            self.next_check = self.iterations + 1 + self.iterations / 20;
            let effort = is_last && !is_approximate;
            let bound = self.certifier.bound(&self.objective, &mut self.point, effort).await?;
            if bound <= allowance {
                return Ok(Outlook::Converged);
            }
            if self.method.skips_columns(&self.objective) {
                // A duality gap falls as the root of the decrease does.
                let share = allowance / bound;
                self.hopeless = (2 * self.iterations, decrease * share * share);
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
