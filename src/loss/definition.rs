//! What a loss states about itself. Solvers, exports and the page ask for these, never for a name.

use super::chunk::Kernel;
use super::link::Link;
use super::targets::Targets;
use crate::error::Result;
use crate::num::ln_1p;
use crate::options::TrainOptions;

/// The most that a leaf's Newton step may move a log of odds. A rare class asks for thousands.
const LARGEST_LOG_ODDS_STEP: f64 = 30.0;

/// The labels that a loss is defined for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    /// Finite numbers from `least` to `most`.
    Numbers { least: f64, most: f64 },
    /// 0 and 1, where -1 counts as 0.
    TwoClasses,
    /// The index of a class, each of which has a score.
    Classes,
}

impl Domain {
    pub const ANY_NUMBER: Self = Self::at_least(f64::MIN);

    pub const fn at_least(least: f64) -> Self {
        Self::Numbers { least, most: f64::MAX }
    }
}

/// How the loss curves in the scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Smoothness {
    /// The Hessian is 1 everywhere, so one Newton step is exact.
    Quadratic,
    /// The curvature is never above this.
    Bounded(f64),
    /// The curvature grows without bound in some direction.
    Unbounded,
    /// Straight pieces that meet at a kink: there is no curvature to use.
    Kinked,
}

/// The factor on the variance of a label that a likelihood's mean implies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dispersion {
    One,
    /// It follows from the residuals.
    Estimated,
}

/// The facts about a loss that no parameter changes.
#[derive(Clone, Copy, Debug)]
pub struct Properties {
    pub link: Link,
    pub domain: Domain,
    pub smoothness: Smoothness,
    /// Whether the loss depends on score minus label alone, so that both may be shifted alike.
    pub shift_invariant: bool,
}

/// A loss as LightGBM's model file names it.
pub struct LightgbmObjective {
    pub name: String,
    pub parameter: Option<(&'static str, f64)>,
}

impl LightgbmObjective {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), parameter: None }
    }
}

/// What a loss takes its parameters from.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub options: &'a TrainOptions,
    /// 0 when the labels are numbers.
    pub classes: usize,
    /// The training rows, once they are known.
    pub targets: Option<&'a Targets>,
}

/// One of tabfit's losses. The methods with a body follow from the link, and suit most losses.
pub trait Definition {
    fn new(setup: Setup) -> Result<Self>
    where
        Self: Sized;

    fn properties(&self) -> Properties;

    /// The loss of one row.
    fn value(&self, label: f64, scores: &[f64]) -> f64;

    /// Writes the first and second derivative in each score.
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]);

    /// The scores of the best model without features, or `None` to have one score searched for.
    fn best_constant(&self, targets: &Targets) -> Result<Option<Vec<f64>>>;

    /// `None` if LightGBM has no such objective. ONNX needs only the link.
    fn lightgbm(&self) -> Option<LightgbmObjective>;

    /// How many scores a row has.
    fn scores(&self) -> usize {
        1
    }

    /// A faster way than row by row. Tests compare the two.
    fn kernel(&self) -> Option<Kernel> {
        None
    }

    fn has_valid_parameters(&self) -> bool {
        true
    }

    /// Writes the parameters that [`Self::new`] took from the data, so that the options repeat it.
    fn record_parameters(&self, _options: &mut TrainOptions) {}

    /// The least loss that a row with this label can have.
    fn least_value(&self, label: f64) -> f64 {
        self.properties().link.score(label).map_or(0.0, |score| self.value(label, &[score]))
    }

    /// The Hessian of a row that is predicted exactly, which is where an unbounded one heads.
    fn hessian_at_label(&self, label: f64) -> f64 {
        let (mut gradient, mut hessian) = ([0.0], [0.0]);
        if let Some(score) = self.properties().link.score(label) {
            self.derivatives(label, &[score], &mut gradient, &mut hessian);
        }
        hessian[0]
    }

    /// `None` unless the loss is the log likelihood of a generalised linear model with one score.
    fn dispersion(&self) -> Option<Dispersion> {
        let Properties { link, smoothness, .. } = self.properties();
        match link {
            Link::Identity => {
                (smoothness == Smoothness::Quadratic).then_some(Dispersion::Estimated)
            }
            Link::Log => Some(Dispersion::Estimated),
            Link::Logit | Link::Share => Some(Dispersion::One),
            Link::Margin | Link::Softmax => None,
        }
    }

    /// The curvature of a parabola that a kinked loss acts like, given its mean over the rows.
    fn kink_curvature(&self, _mean_loss: f64) -> f64 {
        1.0
    }

    /// The distance from the label beyond which a smooth loss is straight.
    fn straight_beyond(&self) -> Option<f64> {
        None
    }

    /// The quantile of the residuals that minimises the loss, if one does.
    fn quantile_level(&self) -> Option<f64> {
        None
    }

    /// A leaf's Newton step, cut back where the loss flattens out and the step would overshoot.
    fn bounded_step(&self, step: f64) -> f64 {
        match self.properties().link {
            Link::Identity | Link::Margin => step,
            Link::Log => ln_1p(step.abs()).copysign(step),
            Link::Logit | Link::Share | Link::Softmax => {
                step.clamp(-LARGEST_LOG_ODDS_STEP, LARGEST_LOG_ODDS_STEP)
            }
        }
    }
}
