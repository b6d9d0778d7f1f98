//! The options of a run, settled for its data.

use crate::error::{Error, ErrorCode, Result};
use crate::learner::Problem;
use crate::limits::MAX_MODEL_BYTES;
use crate::num::parallel;
use crate::options::Algorithm;

#[derive(Clone, Debug)]
pub struct Settings {
    pub learning_rate: f64,
    pub l1: f64,
    pub l2: f64,
    pub leaves: usize,
    pub max_depth: u32,
    pub min_leaf_rows: u32,
    pub bins: usize,
    pub sampling: Sampling,
    /// The share of features that each tree draws.
    pub column_sample: f64,
    pub seed: u64,
    /// The share of its tree's features that each leaf draws. No option sets this or what follows.
    pub node_column_sample: f64,
    /// Whether a leaf tries one threshold of each number, drawn at random, rather than all.
    pub random_thresholds: bool,
    /// The least gain of a split. Above 0, a tree without any split adds nothing.
    pub min_gain: f64,
    pub categories: CategoryRules,
    /// How many threads a round will be shared among. No result depends on it.
    pub threads: usize,
    /// What the trees may take of a model file, which also holds the encoder and the history.
    pub most_bytes: usize,
}

/// Which rows a round learns from. Every rate is a share of all rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    Uniform { rate: f64 },
    Goss { top_rate: f64, other_rate: f64 },
}

/// What keeps a split on categories from fitting noise.
#[derive(Clone, Copy, Debug)]
pub struct CategoryRules {
    /// With at most this many categories, each is tried against the rest. More are put in order.
    pub few: usize,
    /// Added to a category's Hessian when it is put in order.
    pub smoothing: f64,
    /// Added to `l2` for a split of ordered categories.
    pub l2: f64,
    /// The fewest rows that a category needs to be put in order.
    pub category_rows: u32,
    /// The fewest rows between two places where the order may be cut.
    pub group_rows: u32,
    /// The most categories that are split off at once, up to 64.
    pub most: usize,
}

impl Settings {
    pub fn new(problem: &Problem) -> Result<Self> {
        let options = problem.options;
        if !problem.loss.suits_trees() {
            let message = format!(
                "Trees cannot train the {} loss. Use the algorithm `sgd` or `adagrad` for it, or \
                 the loss `logistic` with trees.",
                problem.loss.name()
            );
            return Err(Error::new(ErrorCode::UnsupportedLoss, message).settled_by("algorithm"));
        }
        let rows = problem.training.targets.rows_with_weight() as u32;
        let usual_leaf_rows = (rows / 10).clamp(1, 20);
        Ok(Self {
            learning_rate: options.learning_rate.unwrap_or(0.1),
            l1: options.l1(),
            l2: options.l2.unwrap_or(0.0),
            leaves: options.leaves() as usize,
            max_depth: options.max_depth.unwrap_or(u32::MAX),
            min_leaf_rows: options.min_leaf_rows.unwrap_or(usual_leaf_rows),
            bins: options.bins() as usize,
            sampling: Sampling::new(problem)?,
            column_sample: options.column_sample(),
            seed: options.seed.unwrap_or(0),
            node_column_sample: 1.0,
            random_thresholds: false,
            min_gain: 0.0,
            categories: CategoryRules {
                few: 4,
                smoothing: 10.0,
                l2: 10.0,
                category_rows: usual_leaf_rows.div_ceil(2),
                group_rows: (rows / 20).clamp(1, 100),
                most: 32,
            },
            threads: parallel::threads(),
            most_bytes: MAX_MODEL_BYTES / 4 * 3,
        })
    }
}

impl Sampling {
    fn new(problem: &Problem) -> Result<Self> {
        let options = problem.options;
        if options.algorithm() != Algorithm::Goss {
            return Ok(Self::Uniform { rate: options.row_sample() });
        }
        if options.row_sample() < 1.0 {
            let message = "`goss` draws its own rows, so it cannot take `rowSample`. Use \
                           `topRate` and `otherRate`, or the algorithm `gbdt`.";
            return Err(Error::new(ErrorCode::UnusedOption, message).settled_by("rowSample"));
        }
        let (top_rate, other_rate) = (options.top_rate(), options.other_rate());
        if top_rate + other_rate > 1.0 + f64::EPSILON {
            let message = format!(
                "`topRate` and `otherRate` are both shares of all rows, so their sum must be at \
                 most 1, but they are {top_rate} and {other_rate}."
            );
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("otherRate"));
        }
        Ok(Self::Goss { top_rate, other_rate })
    }
}
