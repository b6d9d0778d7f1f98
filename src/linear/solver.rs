//! A linear solver as the driver sees it: one method's steps, and an honest word on where they led.

use super::cd::CoordinateDescent;
use super::certificate::{Certifier, is_smooth};
use super::cg::ConjugateGradient;
use super::inertia::Inertia;
use super::momentum::Momentum;
use super::objective::{Known, Move, Objective, Point};
use super::refusals;
use super::sgd::Sgd;
use super::svrg::Svrg;
use super::visits::Visits;
use crate::error::{Result, Warning, WarningCode};
use crate::learner::{Examples, Learner, Outlook, Problem, Step};
use crate::loss::BuiltinLoss;
use crate::model::Scorer;
use crate::options::{Algorithm, TrainOptions};

const DEFAULT_ITERATIONS: u32 = 20_000;
/// A method is stuck when this many iterations bring no fall that rounding could not explain.
const PATIENCE: u32 = 40;

enum Method {
    Cd(Box<CoordinateDescent>),
    Cg(Box<ConjugateGradient>),
    Svrg(Box<Svrg>),
    Momentum(Box<Momentum>),
    Sgd(Box<Sgd>),
}

pub struct Solver<'a> {
    options: &'a TrainOptions,
    validation: Option<Examples<'a>>,
    objective: Objective<'a>,
    point: Point,
    method: Method,
    inertia: Option<Inertia>,
    certifier: Certifier,
    iterations: u32,
    next_check: u32,
    /// The iteration and the objective of the last real fall.
    last_fall: (u32, f64),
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
        refusals::check(&problem)?;
        let (objective, point) = Objective::new(&problem).await?;
        let (rate, seed) = (options.learning_rate, options.seed.unwrap_or(0));
        let method = match options.algorithm() {
            Algorithm::Cg => Method::Cg(ConjugateGradient::new(&objective, &point).await?.into()),
            Algorithm::Momentum => Method::Momentum(Momentum::new(&objective, rate).await?.into()),
            Algorithm::Svrg => {
                let visits = Visits::new(&objective, &point, seed).await?;
                Method::Svrg(Svrg::new(&objective, visits, rate, options.stage_size())?.into())
            }
            algorithm @ (Algorithm::Sgd | Algorithm::Adagrad) => {
                let visits = Visits::new(&objective, &point, seed).await?;
                let (adaptive, settings) =
                    (algorithm == Algorithm::Adagrad, (rate, options.tolerance()));
                Method::Sgd(Sgd::new(&objective, &point, visits, adaptive, settings)?.into())
            }
            Algorithm::Cd => Method::Cd(CoordinateDescent::new(&objective, options)?.into()),
            Algorithm::Auto | Algorithm::Gbdt | Algorithm::Goss => {
                unreachable!("only the linear family comes here")
            }
        };
        let delay = match &method {
            Method::Svrg(_) if rate.is_none() => Some(4),
            Method::Cd(method) => method.inertia_delay(),
            _ => None,
        };
        let mut solver = Self {
            inertia: delay.map(|delay| Inertia::new(&objective, delay)).transpose()?,
            options,
            validation: problem.validation,
            certifier: Certifier::new(&objective, options.tolerance()).await?,
            iterations: 0,
            next_check: 0,
            last_fall: (0, point.objective),
            separated: None,
            warnings: heavy_penalty(&objective, options).into_iter().collect(),
            kept: objective.zeros()?,
            model: objective.units.empty_model(objective.width())?,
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
        self.objective.units.deviations()
    }

    /// Says where an iteration that brought this `fall` has left the run.
    async fn judge(&mut self, made: Move, fall: f64) -> Result<Outlook> {
        if made == Move::Diverged {
            let message = format!(
                "A `learningRate` of {:e} made the objective rise, so training ended with the \
                 weights from before. Lower it, or leave it out to have it derived from the data.",
                self.options.learning_rate.unwrap_or_default()
            );
            self.warnings
                .push(Warning::new(WarningCode::Diverged, message).settled_by("learningRate"));
            return Ok(Outlook::Exhausted);
        }
        if self.runs_away().await {
            return Ok(Outlook::Exhausted);
        }
        let value = self.point.objective;
        if value < self.last_fall.1 - 1e-14 * value.abs() {
            self.last_fall = (self.iterations, value);
        }
        // The passes of `sgd` often bring no fall, however far they are from the minimum.
        let is_rough = matches!(self.method, Method::Sgd(_));
        let is_idle = !is_rough && self.iterations - self.last_fall.0 >= PATIENCE;
        let is_stuck = made == Move::Stuck || is_idle;
        let is_last =
            is_stuck || self.options.iterations.is_none() && self.iterations == DEFAULT_ITERATIONS;
        let allowance = self.certifier.allowance(&self.objective, value);
        let is_free = matches!(&self.method, Method::Cd(cd) if cd.needs_gradient(&self.objective));
        let is_near = fall <= 10.0 * allowance && self.iterations >= self.next_check;
        let is_due = is_free || is_near && !is_rough;
        if self.separated.is_none() && is_smooth(&self.objective.loss()) && (is_due || is_last) {
            self.next_check = self.iterations + 1 + self.iterations / 20;
            let effort = is_last && !is_rough;
            let mut bound = self.certifier.bound(&self.objective, &mut self.point, effort).await?;
            if let Method::Cd(method) = &self.method {
                bound = bound.min(method.bound(&self.objective, &self.point));
            }
            if bound <= allowance {
                return Ok(Outlook::Converged);
            }
        }
        let was_expected = is_stuck && (is_rough || self.options.tolerance() == 0.0);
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
    async fn runs_away(&mut self) -> bool {
        let Self { objective, point, .. } = self;
        let can = objective.penalty.is_none() && objective.loss().has_probabilities();
        if !can || point.known < Known::Fit || !objective.separates(&point.fit).await {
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
        objective.units.export(weights, model);
        model.base[0] += objective.shift;
    }
}

/// The quantile loss curves by about a fifth over its own value, so on large labels the default L2
/// penalty outweighs it.
fn heavy_penalty(objective: &Objective<'_>, options: &TrainOptions) -> Option<Warning> {
    let is_quantile = matches!(objective.loss(), BuiltinLoss::Quantile { .. });
    let is_heavy = options.l2.is_none() && objective.penalty.l2 * objective.constant > 0.02;
    let message = "The labels are so large that, under the `quantile` loss, the default `l2` pulls \
                   the weights far toward zero. Set `l2` to 0.";
    (is_quantile && is_heavy)
        .then(|| Warning::new(WarningCode::HeavyPenalty, message).settled_by("l2"))
}

impl Learner for Solver<'_> {
    fn default_iterations(&self) -> u32 {
        DEFAULT_ITERATIONS
    }

    async fn step(&mut self) -> Result<Step> {
        let Self { objective, point, .. } = self;
        let before = point.objective;
        if let Some(inertia) = &mut self.inertia {
            inertia.lean(objective, point).await;
        }
        let made = match &mut self.method {
            Method::Cd(method) => method.step(objective, point).await?,
            Method::Cg(method) => method.step(objective, point).await?,
            Method::Svrg(method) => method.step(objective, point).await?,
            Method::Momentum(method) => method.step(objective, point).await?,
            Method::Sgd(method) => method.step(objective, point).await?,
        };
        if let Some(inertia) = &mut self.inertia {
            inertia.settle(objective, point).await;
        }
        self.iterations += 1;
        let outlook = self.judge(made, before - self.point.objective).await?;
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

    fn finish(mut self) -> (Scorer, Vec<Warning>) {
        Self::export(&self.objective, &self.kept, &mut self.model);
        (self.model, self.warnings)
    }
}
