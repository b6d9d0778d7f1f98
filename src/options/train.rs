//! The options of training.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::define::{Kind, Need};
use super::{Label, Threshold};

choices! {
    /// A training algorithm.
    Algorithm {
        /// Looks at the data, tries several kinds of model and blends the best.
        Auto = "auto",
        /// Boosted trees: each tree corrects the ones before it, and suits most tables.
        Gbdt = "gbdt",
        /// Boosted trees that learn from the worst-fitted rows and a sample of the rest: faster on large data.
        Goss = "goss",
        /// A linear model fitted one weight at a time: the first choice, and the best with an L1 penalty.
        Cd = "cd",
        /// A linear model fitted by conjugate gradient: few passes on smooth problems, but no L1 penalty.
        Cg = "cg",
        /// A linear model fitted row by row, with the noise taken out by a full gradient at each stage.
        Svrg = "svrg",
        /// A linear model whose weights all move at once, with momentum.
        Momentum = "momentum",
        /// A linear model fitted row by row: a rough answer quickly.
        Sgd = "sgd",
        /// A linear model fitted row by row, with larger steps for rare features.
        Adagrad = "adagrad",
    }
}

choices! {
    /// What training minimises.
    LossName {
        /// Predicts the mean of a number.
        Squared = "squared",
        /// Predicts the probability of one of two classes, or a share from 0 to 1.
        Logistic = "logistic",
        /// Predicts the probabilities of several classes.
        Softmax = "softmax",
        /// Predicts a count.
        Poisson = "poisson",
        /// Predicts an amount above zero, such as a cost, whose spread grows with it.
        Gamma = "gamma",
        /// Predicts an amount that is often zero, such as a year's claims.
        Tweedie = "tweedie",
        /// Predicts a number, with little regard for outliers.
        Huber = "huber",
        /// Predicts a quantile of a number.
        Quantile = "quantile",
        /// Separates two classes by a margin, without probabilities.
        Hinge = "hinge",
    }
}

choices! {
    /// The order in which coordinate descent visits the features.
    Selector {
        /// By index, with extrapolation every five sweeps.
        Cyclic = "cyclic",
        /// In a new order each sweep.
        Shuffle = "shuffle",
        /// Drawn with replacement.
        Random = "random",
        /// Always the feature that promises the largest fall.
        Greedy = "greedy",
        /// Ranked once a sweep by the fall that they promise.
        Thrifty = "thrifty",
    }
}

choices! {
    /// A format that other tools load.
    ExportFormat {
        /// LightGBM's text model.
        Lightgbm = "lightgbm",
        /// ONNX.
        Onnx = "onnx",
    }
}

/// A column, by name or by position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum ColumnRef {
    /// Its position, from 0.
    Position(u32),
    /// Its name.
    Name(String),
}

impl From<&str> for ColumnRef {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

/// The order of the rows in time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Time {
    /// This column gives it.
    Column(ColumnRef),
    /// There is none, so splits shuffle. JSON writes it as `false`.
    #[serde(serialize_with = "write_false", deserialize_with = "read_false")]
    Off,
}

impl From<&str> for Time {
    fn from(name: &str) -> Self {
        Self::Column(name.into())
    }
}

/// When to stop for lack of improvement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum EarlyStopping {
    /// After this many iterations without a better validation loss.
    After(u32),
    /// Never. JSON writes it as `false`.
    #[serde(serialize_with = "write_false", deserialize_with = "read_false")]
    Off,
}

fn write_false<S: Serializer>(serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(false)
}

fn read_false<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    if bool::deserialize(deserializer)? { Err(de::Error::custom("expected false")) } else { Ok(()) }
}

use Algorithm::{Adagrad, Auto, Cd, Cg, Gbdt, Goss, Momentum, Sgd, Svrg};
const ALL: &[Algorithm] = &[];
const TREES: &[Algorithm] = &[Auto, Gbdt, Goss];
const LINEAR: &[Algorithm] = &[Auto, Cd, Cg, Svrg, Momentum, Sgd, Adagrad];
/// `cg` finds its own steps, and needs a smooth objective.
const ALL_BUT_CG: &[Algorithm] = &[Auto, Gbdt, Goss, Cd, Svrg, Momentum, Sgd, Adagrad];

options! {
    /// How to train. Start from `TrainOptions::default()` and set what you need.
    TrainOptions {
        /// The column to predict. Tables need it; other sources carry their labels. A date counts as
        /// seconds since 1970.
        "target" target: ColumnRef, Kind::Column, inherit Never;
        /// The only columns to learn from. Default: all.
        "features" features: Vec<ColumnRef>, Kind::Columns, inherit Never;
        /// Columns to leave out, or Vowpal Wabbit namespaces by name.
        "ignore" ignore: Vec<ColumnRef>, Kind::Columns, inherit Never;
        /// The column of row weights.
        "weight" weight: ColumnRef, Kind::Column, inherit Never;
        /// The column that is added to the raw score.
        "offset" offset: ColumnRef, Kind::Column, inherit Never;
        /// The column that a count or amount is proportional to, such as days insured. Prediction
        /// needs it too.
        "exposure" exposure: ColumnRef, Kind::Column,
            needs Need::choice("loss", &["poisson", "gamma", "tweedie"]), inherit Never;
        /// The training algorithm.
        "algorithm" algorithm: Algorithm, Kind::choice(Algorithm::CHOICES), default "auto";
        /// What to minimise. Default: logistic for two values, squared for other numbers, else softmax.
        "loss" loss: LossName, Kind::choice(LossName::CHOICES);
        /// Where the huber loss turns linear, in the target's units. Default: 1.35 robust standard
        /// deviations of the target.
        "huberDelta" huber_delta: f64, Kind::POSITIVE, needs Need::choice("loss", &["huber"]);
        /// The quantile that the quantile loss predicts.
        "quantile" quantile: f64, Kind::FRACTION, default 0.5, needs Need::choice("loss", &["quantile"]);
        /// The tweedie loss takes the variance to grow as the mean to this power: near 1 it is
        /// like poisson, and near 2 like gamma.
        "tweediePower" tweedie_power: f64,
            Kind::Number { min: 1.0, max: 2.0, exclusive_min: true, exclusive_max: true },
            default 1.5, needs Need::choice("loss", &["tweedie"]);
        /// The class that the threshold and the metrics speak of. Default, of two: 1, true or yes where
        /// the labels are such; else the rarer.
        "positive" positive: Label, Kind::Label, inherit Never;
        /// Of two classes, the probability from which `positive` is predicted: a number, the costs of
        /// the two mistakes, or "f1" for the best F1 score on held-out rows.
        "threshold" threshold: Threshold, Kind::Threshold, default 0.5, inherit Never;
        /// Columns of numbers, each with 1 if the prediction must never fall as it rises, or -1 if it
        /// must never rise. Of two classes, that is the probability of `positive`.
        "monotone" monotone: BTreeMap<String, i8>, Kind::SignByColumn, inherit Never;
        /// The most boosting rounds, sweeps, stages or passes. Default: 100 for trees; linear
        /// solvers go on until they converge, for at most 20,000.
        "iterations" iterations: u32, Kind::integer(1, 1_000_000), for ALL, inherit Never;
        /// The share of rows to hold out, stratified by class. Default: all rows train.
        "validation" validation: f64, Kind::FRACTION, needs Need::NoValidationData, inherit Never;
        /// A column whose equal values stay on one side of every split. It is not a feature. For
        /// LibSVM, "qid".
        "group" group: ColumnRef, Kind::Column, needs Need::Split, inherit Never;
        /// A column of dates or numbers; splits hold out its latest rows. False shuffles. Default: a
        /// date that the rows are in order of.
        "time" time: Time, Kind::ColumnOrFalse, needs Need::Split, inherit Never;
        /// Iterations without improvement on the validation rows before training ends with the best
        /// model. False turns it off.
        "earlyStopping" early_stopping: EarlyStopping, Kind::CountOrFalse, default 20, for ALL,
            needs Need::ValidationRows, inherit Never;
        /// With `init`, how much of the earlier rows' evidence to drop. 1 only starts from the model.
        "forget" forget: f64, Kind::UNIT, default 0.0, needs Need::Init, inherit Never;
        /// Fixes every random choice. Default: drawn, and recorded in the model's options.
        "seed" seed: u64, Kind::integer(0, (1 << 53) - 1);
        /// Seconds after which training ends with the best model so far.
        "timeLimit" time_limit: f64, Kind::POSITIVE, inherit Never;
        /// The size of a step. Default: 0.1 for trees; linear solvers derive theirs from the data.
        "learningRate" learning_rate: f64, Kind::POSITIVE, for ALL_BUT_CG, inherit AmongTrees;
        /// The penalty on absolute weights or leaf values, which makes some exactly zero. "cv" trains a
        /// linear model, with the penalty that does best in cross-validation.
        "l1" l1: f64, Kind::Penalty, with "super::penalty", default 0.0, for ALL_BUT_CG,
            inherit WithinFamily;
        /// The penalty on squared weights or leaf values, or "cv" as for `l1`. Default: 0 for trees or
        /// beside `l1`; else 1 / rows, adjusted to the units of the data.
        "l2" l2: f64, Kind::Penalty, with "super::penalty", for ALL, inherit WithinFamily;
        /// The most leaves in a tree.
        "leaves" leaves: u32, Kind::integer(2, 4096), default 31, for TREES;
        /// The most levels in a tree. Default: no limit.
        "maxDepth" max_depth: u32, Kind::integer(1, 4096), for TREES;
        /// The fewest rows in a leaf. Default: 20, and less on tiny data.
        "minLeafRows" min_leaf_rows: u32, Kind::integer(1, u32::MAX as u64), for TREES;
        /// The most bins that a column's numbers are sorted into.
        "bins" bins: u32, Kind::integer(2, 255), default 255, for TREES;
        /// The share of rows that each round draws.
        "rowSample" row_sample: f64, Kind::SHARE, default 1.0, for &[Auto, Gbdt];
        /// The share of features that each tree draws.
        "columnSample" column_sample: f64, Kind::SHARE, default 1.0, for TREES;
        /// The share of all rows kept for their large gradients.
        "topRate" top_rate: f64, Kind::FRACTION, default 0.2, for &[Goss];
        /// The share of all rows drawn from the rest.
        "otherRate" other_rate: f64, Kind::FRACTION, default 0.1, for &[Goss];
        /// How near to its minimum, relatively, the objective must be shown to be.
        "tolerance" tolerance: f64, Kind::NOT_NEGATIVE, default 1e-6, for LINEAR;
        /// Whether to fit an intercept, which is never penalised.
        "intercept" intercept: bool, Kind::Boolean, default true, for LINEAR;
        /// Whether the penalty falls on the weights of columns scaled to unit variance. Default:
        /// true for tables and dense input; false for sparse input, or for free text alone.
        "standardize" standardize: bool, Kind::Boolean, for LINEAR;
        /// The order in which features are visited.
        "selector" selector: Selector, Kind::choice(Selector::CHOICES), default "cyclic", for &[Cd];
        /// The most features that the greedy and thrifty selectors update in a sweep. Default: all.
        "topK" top_k: u32, Kind::integer(1, u32::MAX as u64), for &[Cd],
            needs Need::choice("selector", &["greedy", "thrifty"]);
        /// Passes of steps for each full gradient.
        "stageSize" stage_size: u32, Kind::integer(1, 1000), default 1, for &[Svrg];
        /// Choose only models that this format can express.
        "exportable" exportable: ExportFormat, Kind::choice(ExportFormat::CHOICES), for &[Auto];
        /// Hashed features, from Vowpal Wabbit text or free text, fall into 2 to this power slots.
        "bits" bits: u32, Kind::integer(1, 30), default 18, needs Need::Hashing;
        /// Vowpal Wabbit namespaces to cross, by first letter: "ui" crosses user with item, and ":" is any.
        "interactions" interactions: Vec<String>, Kind::Strings, needs Need::Namespaces;
    }
}

impl TrainOptions {
    /// The name and the sign of each column that `monotone` constrains.
    pub(crate) fn constraints(&self) -> impl Iterator<Item = (&str, i8)> {
        let all = self.monotone.iter().flatten().map(|(name, &sign)| (name.as_str(), sign));
        all.filter(|&(_, sign)| sign != 0)
    }

    pub(crate) fn is_monotone(&self) -> bool {
        self.constraints().next().is_some()
    }

    /// Makes `monotone` say the same of the other class.
    pub(crate) fn reverse_monotone(&mut self) {
        self.monotone.iter_mut().flatten().for_each(|(_, sign)| *sign = -sign.signum());
    }
}

/// The kind of model that an algorithm trains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// A blend of the others.
    Auto,
    Trees,
    Linear,
}

impl Algorithm {
    pub(crate) fn family(self) -> Family {
        match self {
            Auto => Family::Auto,
            Gbdt | Goss => Family::Trees,
            Cd | Cg | Svrg | Momentum | Sgd | Adagrad => Family::Linear,
        }
    }
}
