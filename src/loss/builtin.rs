//! The list of tabfit's losses, and the one type that stands for any of them.

use serde::{Deserialize, Serialize};

use super::definition::{
    Definition, Dispersion, Domain, LightgbmObjective, Properties, Setup, Smoothness,
};
use super::link::Link;
use super::targets::Targets;
use super::{Derivatives, Loss, chunk, total_by_rows};
use crate::error::Result;
use crate::options::{LossName, TrainOptions};

/// Declares [`BuiltinLoss`], with a variant for each definition that has its name and its fields.
/// After `=>` stands the name that the options know it by.
macro_rules! builtin_losses {
    ($(
        $(#[$doc:meta])+
        $file:ident::$name:ident $({ $($(#[$field_doc:meta])+ $field:ident: $type:ty,)+ })?
            => $option:ident,
    )+) => {
        /// A loss with its parameters. Classes are labelled by their index.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        pub enum BuiltinLoss {
            $($(#[$doc])+ $name $({ $($(#[$field_doc])+ $field: $type,)+ })?,)+
        }

        impl BuiltinLoss {
            /// Where a name stands for a loss of classes and one of numbers, the labels decide.
            pub(crate) fn new(name: LossName, setup: Setup) -> Result<Self> {
                let mut found = None;
                $(if name == LossName::$option {
                    let super::$file::$name $({ $($field),+ })? = Definition::new(setup)?;
                    let loss = Self::$name $({ $($field),+ })?;
                    if found.is_none() || loss.classes().is_some() == (setup.classes > 0) {
                        found = Some(loss);
                    }
                })+
                Ok(found.expect("every name has a definition"))
            }

            pub(crate) fn name(&self) -> LossName {
                match self {
                    $(Self::$name { .. } => LossName::$option,)+
                }
            }

            #[inline(always)]
            fn ask<R>(&self, question: impl FnOnce(&dyn Definition) -> R) -> R {
                match *self {
                    $(Self::$name $({ $($field),+ })? => {
                        question(&super::$file::$name $({ $($field),+ })?)
                    })+
                }
            }
        }
    };
}

builtin_losses! {
    /// Half the squared error.
    squared::Squared => Squared,
    /// Log loss, with labels 0 and 1.
    logistic::Logistic => Logistic,
    /// Log loss, with labels that are shares from 0 to 1.
    share::Share => Logistic,
    /// Log loss, with a score for every class.
    softmax::Softmax {
        /// The number of classes.
        classes: usize,
    } => Softmax,
    /// The negative log likelihood of a count, less the part that the score does not change.
    poisson::Poisson => Poisson,
    /// The same, of an amount above zero with a gamma distribution.
    gamma::Gamma => Gamma,
    /// The same, of an amount that may be zero, with a Tweedie distribution.
    tweedie::Tweedie {
        /// The variance is proportional to the mean to this power, between 1 and 2.
        power: f64,
    } => Tweedie,
    /// Squared near the label, and linear further out.
    huber::Huber {
        /// Where it turns linear.
        delta: f64,
    } => Huber,
    /// The pinball loss.
    quantile::Quantile {
        /// The quantile to predict.
        level: f64,
    } => Quantile,
    /// The shortfall from a margin of 1, with labels 0 and 1.
    hinge::Hinge => Hinge,
}

impl Properties {
    /// Those of a loss that is known only by its name so far, for labels of so many classes.
    pub fn of(name: LossName, classes: usize) -> Self {
        let setup = Setup { options: &TrainOptions::default(), classes, targets: None };
        BuiltinLoss::new(name, setup).expect("only work on rows can fail").properties()
    }
}

/// Passes these methods of [`Definition`] on.
macro_rules! from_definition {
    ($(fn $method:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)+) => {$(
        #[inline]
        pub(crate) fn $method(&self, $($argument: $type),*) $(-> $result)? {
            self.ask(|loss| loss.$method($($argument),*))
        }
    )+};
}

impl BuiltinLoss {
    from_definition! {
        fn properties() -> Properties;
        fn best_constant(targets: &Targets) -> Result<Option<Vec<f64>>>;
        fn lightgbm() -> Option<LightgbmObjective>;
        fn has_valid_parameters() -> bool;
        fn record_parameters(options: &mut TrainOptions);
        fn least_value(label: f64) -> f64;
        fn hessian_at_label(label: f64) -> f64;
        fn dispersion() -> Option<Dispersion>;
        fn kink_curvature(mean_loss: f64) -> f64;
        fn straight_beyond() -> Option<f64>;
        fn quantile_level() -> Option<f64>;
        fn bounded_step(step: f64) -> f64;
    }

    pub(crate) fn link(&self) -> Link {
        self.properties().link
    }

    pub(crate) fn smoothness(&self) -> Smoothness {
        self.properties().smoothness
    }

    /// Whether it has a gradient everywhere, and a Hessian that a solver can use.
    pub(crate) fn is_smooth(&self) -> bool {
        self.smoothness() != Smoothness::Kinked
    }

    /// Whether a leaf's value can be found: by a Newton step, or as a quantile of its rows.
    pub(crate) fn suits_trees(&self) -> bool {
        self.is_smooth() || self.quantile_level().is_some()
    }

    /// The number of classes, unless the labels are numbers.
    pub(crate) fn classes(&self) -> Option<usize> {
        match self.properties().domain {
            Domain::Numbers { .. } => None,
            Domain::TwoClasses => Some(2),
            Domain::Classes => Some(self.scores()),
        }
    }

    /// Whether twice the loss above its least is a deviance that other metrics do not give already.
    pub(crate) fn has_deviance(&self) -> bool {
        matches!(self.link(), Link::Log | Link::Share)
    }

    /// A row's prediction: a number, or the index of a class.
    pub(crate) fn prediction(&self, scores: &[f64]) -> f64 {
        self.link().prediction(scores)
    }

    pub(crate) fn has_probabilities(&self) -> bool {
        self.link().has_probabilities()
    }

    /// Writes a row's probability of each class, for a loss that has them.
    pub(crate) fn probabilities(&self, scores: &[f64], out: &mut [f64]) {
        self.link().probabilities(scores, out);
    }

    fn block_total(
        &self,
        labels: &[f64],
        weights: Option<&[f64]>,
        scores: &[f64],
        derivatives: Derivatives,
    ) -> f64 {
        match self.ask(|loss| loss.kernel()) {
            Some(kernel) => {
                chunk::total(kernel, self.scores(), labels, weights, scores, derivatives)
            }
            None => total_by_rows(self, labels, weights, scores, derivatives),
        }
    }
}

// Row steps call `value` and `derivatives` in their inner loops, where a dynamic call would show.
impl Loss for BuiltinLoss {
    #[inline]
    fn scores(&self) -> usize {
        self.ask(|loss| loss.scores())
    }

    fn accepts(&self, label: f64) -> bool {
        let in_domain = match self.properties().domain {
            Domain::Numbers { least, most } => (least..=most).contains(&label),
            Domain::TwoClasses => [-1.0, 0.0, 1.0].contains(&label),
            Domain::Classes => (0.0..self.scores() as f64).contains(&label) && label.fract() == 0.0,
        };
        in_domain && self.has_valid_parameters()
    }

    #[inline]
    fn value(&self, label: f64, scores: &[f64]) -> f64 {
        self.ask(
            #[inline(always)]
            |loss| loss.value(label, scores),
        )
    }

    #[inline]
    fn derivatives(&self, label: f64, scores: &[f64], gradient: &mut [f64], hessian: &mut [f64]) {
        self.ask(
            #[inline(always)]
            |loss| loss.derivatives(label, scores, gradient, hessian),
        );
    }

    fn total(&self, labels: &[f64], weights: Option<&[f64]>, scores: &[f64]) -> f64 {
        self.block_total(labels, weights, scores, None)
    }

    fn total_with_derivatives(
        &self,
        labels: &[f64],
        weights: Option<&[f64]>,
        scores: &[f64],
        gradients: &mut [f64],
        hessians: &mut [f64],
    ) -> f64 {
        self.block_total(labels, weights, scores, Some((gradients, hessians)))
    }

    fn curvature_bound(&self) -> Option<f64> {
        match self.smoothness() {
            Smoothness::Quadratic => Some(1.0),
            Smoothness::Bounded(bound) => Some(bound),
            Smoothness::Unbounded | Smoothness::Kinked => None,
        }
    }
}
