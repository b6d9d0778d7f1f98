//! What to try on which data. It depends on the data alone, never on the clock or the threads.

use super::folds::LARGE;
use super::statistics::Rule;
use crate::features::Frame;
use crate::learner::Problem;
use crate::loss::{BuiltinLoss, Loss};
use crate::model::Scorer;
use crate::options::{Algorithm, EarlyStopping, ExportFormat, TrainOptions};
use crate::trees::Settings;

/// With more sparse features than this and nothing else, a linear model is enough.
const WIDE: usize = 500;

/// The size of the data.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub rows: usize,
    dense: usize,
    sparse: usize,
    /// Dense values and sparse entries.
    cells: usize,
    scores: usize,
    hinge: bool,
}

impl Shape {
    pub fn of(frame: &Frame<'_>, loss: &BuiltinLoss) -> Self {
        let (rows, dense) = (frame.rows(), frame.kinds().len());
        let entries = frame.sparse().map_or(0, |sparse| sparse.values.len());
        let (sparse, cells) = (frame.features() - dense, (rows * dense).saturating_add(entries));
        Self {
            rows,
            dense,
            sparse,
            cells,
            scores: loss.scores(),
            hinge: *loss == BuiltinLoss::Hinge,
        }
    }

    pub fn is_sparse(&self) -> bool {
        self.sparse > 0
    }

    pub fn suits_trees(&self) -> bool {
        !self.hinge && (self.dense > 0 || self.sparse <= WIDE)
    }

    fn pass(&self) -> f64 {
        (self.cells + self.sparse) as f64 * self.scores as f64
    }

    pub fn pass_is_short(&self) -> bool {
        self.pass() < 2e6
    }

    pub fn round_is_short(&self, leaves: u32) -> bool {
        let scans = f64::from(leaves) * (64 * self.dense + self.sparse / 8) as f64;
        self.pass() + scans * (self.scores as f64) < 3e6
    }

    /// How many folds to make, and how many of them to train.
    pub fn folds(&self) -> (usize, usize) {
        match self.rows {
            _ if !self.suits_trees() && !self.pass_is_short() => (5, 1),
            ..2000 => (7, 7),
            ..10_000 => (5, 5),
            _ => (5, 3),
        }
    }
}

/// Members that share an encoding. With both, the trees go on from the linear model.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Stage {
    pub rule: Rule,
    pub linear: bool,
    pub trees: Option<Trees>,
}

#[derive(Clone, Debug, Default, serde::Deserialize)]
pub struct Trees {
    pub name: String,
    pub rate: f64,
    pub rounds: u32,
    pub leaves: u32,
    pub depth: u32,
    pub leaf_rows: u32,
    pub l2: f64,
    pub rows: f64,
    pub columns: f64,
    pub node_columns: f64,
    pub random: bool,
    pub few: usize,
}

pub fn stages(shape: &Shape, problem: &Problem<'_>) -> Vec<Stage> {
    let options = problem.options;
    let allows_linear = options.exportable != Some(ExportFormat::Lightgbm);
    if allows_linear && !shape.suits_trees() {
        return vec![Stage { linear: true, ..Stage::default() }];
    }
    let rule = Rule { fewest: 8, keep: 0, prior: 5.0 };
    let medium = Trees {
        name: "trees".into(),
        rate: 0.08,
        rounds: 1000,
        leaves: 24,
        depth: 4096,
        leaf_rows: 10,
        l2: 3.0,
        rows: 0.8,
        columns: 1.0,
        node_columns: 0.5,
        random: false,
        few: 4,
    };
    let random = Trees {
        name: "random trees".into(),
        leaves: 48,
        random: true,
        leaf_rows: 3,
        ..medium.clone()
    };
    let shallow = Trees { name: "shallow trees".into(), leaves: 6, ..medium.clone() };
    vec![
        Stage { trees: Some(medium), ..Stage::default() },
        Stage { rule, linear: allows_linear, trees: Some(shallow) },
        Stage { rule, linear: false, trees: Some(random) },
    ]
}

pub fn linear_algorithm(Problem { loss, options, .. }: &Problem<'_>) -> Algorithm {
    match loss {
        BuiltinLoss::Hinge | BuiltinLoss::Quantile { .. } => Algorithm::Adagrad,
        _ if options.l1() > 0.0 || options.learning_rate.is_some() => Algorithm::Cd,
        _ => Algorithm::Cg,
    }
}

/// The options that go on from a model. Its trees are already tuned, so further ones step gently.
pub fn going_on(problem: &Problem<'_>, init: &Scorer) -> TrainOptions {
    let mut options = problem.options.clone();
    if init.linear.is_some() && init.forest.trees().is_empty() {
        options.algorithm = Some(linear_algorithm(problem));
    } else {
        options.algorithm = Some(Algorithm::Gbdt);
        options.learning_rate.get_or_insert(0.03);
    }
    options
}

impl Trees {
    /// The user's options, with this recipe's for those that are left out.
    pub fn options(&self, problem: &Problem<'_>) -> TrainOptions {
        let (given, targets) = (problem.options, problem.training.targets);
        let rows = targets.rows_with_weight();
        let uses_goss = rows >= LARGE && given.row_sample.is_none();
        let rate = given.learning_rate.unwrap_or(self.rate);
        let patience = EarlyStopping::After((2.5 / rate).clamp(20.0, 100.0) as u32);
        TrainOptions {
            algorithm: Some(if uses_goss { Algorithm::Goss } else { Algorithm::Gbdt }),
            learning_rate: Some(rate),
            iterations: given.iterations.or(Some(self.rounds)),
            early_stopping: given.early_stopping.or(Some(patience)),
            leaves: given.leaves.or(Some(self.leaves)),
            max_depth: given.max_depth.or(Some(self.depth)),
            min_leaf_rows: given
                .min_leaf_rows
                .or(Some(self.leaf_rows.min(rows as u32 / 20).max(1))),
            l2: given.l2.or(Some(self.l2 * targets.total_weight() / rows as f64)),
            row_sample: given.row_sample.or(Some(self.rows).filter(|_| !uses_goss)),
            column_sample: given.column_sample.or(Some(self.columns)),
            ..given.clone()
        }
    }

    /// Adds what no option sets.
    pub fn refine(&self, mut settings: Settings) -> Settings {
        settings.node_column_sample = self.node_columns;
        settings.random_thresholds = self.random;
        settings.categories.few = self.few;
        settings
    }
}
