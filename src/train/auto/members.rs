//! The members of the portfolio. They were chosen for how well they blend, on public tables of many
//! kinds, so each differs from the others in several ways.

use super::statistics::Categories;
use crate::error::Result;
use crate::learner::Problem;
use crate::loss::Smoothness;
use crate::options::{Algorithm, EarlyStopping, TrainOptions};
use crate::trees::Settings;

/// From this many rows on, one holdout is precise enough and GOSS loses little.
pub const LARGE: usize = 100_000;
/// Below this many rows, an answer at once matters more than its last percent.
pub const SMALL: usize = 1200;

/// Every member, in the order in which they are tried.
pub const MEMBERS: [Recipe; 8] = [
    Recipe {
        name: "medium trees",
        role: Role::Pilot,
        categories: Categories::Levels,
        method: Method::Trees(MEDIUM),
    },
    Recipe {
        name: "a linear model",
        role: Role::Core,
        categories: Categories::Both,
        method: Method::Linear,
    },
    Recipe {
        name: "tiny trees",
        role: Role::OnLinear,
        categories: Categories::Both,
        method: Method::Trees(Trees {
            splits: CategorySplits::Single,
            rate: 0.15,
            rounds: 800,
            leaves: 4,
            ..RANDOMISED
        }),
    },
    Recipe {
        name: "medium randomised trees",
        role: Role::Core,
        categories: Categories::Levels,
        method: Method::Trees(RANDOMISED),
    },
    Recipe {
        name: "deep randomised trees",
        role: Role::Deep,
        categories: Categories::Statistics,
        method: Method::Trees(Trees {
            rate: 0.08,
            rounds: 600,
            leaves: 80,
            leaf_rows: 2,
            leaf_columns: 0.6,
            ..RANDOMISED
        }),
    },
    Recipe {
        name: "trees on sampled rows",
        role: Role::Spare,
        categories: Categories::Levels,
        method: Method::Trees(Trees {
            splits: CategorySplits::Fine,
            leaves: 24,
            leaf_rows: 10,
            l2: 3.0,
            row_sample: 0.8,
            tree_columns: 1.0,
            leaf_columns: 0.5,
            ..MEDIUM
        }),
    },
    Recipe {
        name: "small randomised trees",
        role: Role::Spare,
        categories: Categories::Levels,
        method: Method::Trees(Trees {
            splits: CategorySplits::Fine,
            leaves: 10,
            leaf_columns: 0.7,
            ..RANDOMISED
        }),
    },
    Recipe {
        name: "larger trees",
        role: Role::Spare,
        categories: Categories::Statistics,
        method: Method::Trees(Trees {
            leaves: 31,
            leaf_rows: 10,
            l2: 0.0,
            tree_columns: 0.7,
            leaf_columns: 0.6,
            ..MEDIUM
        }),
    },
];

pub const MEDIUM: Trees = Trees {
    splits: CategorySplits::Usual,
    rate: 0.08,
    rounds: 1000,
    leaves: 16,
    leaf_rows: 5,
    l2: 1.0,
    row_sample: 1.0,
    tree_columns: 0.5,
    leaf_columns: 1.0,
    random_thresholds: false,
};

const RANDOMISED: Trees =
    Trees { rate: 0.1, leaf_rows: 3, tree_columns: 1.0, random_thresholds: true, ..MEDIUM };

/// How to train a member.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub name: &'static str,
    pub role: Role,
    pub categories: Categories,
    pub method: Method,
}

/// A member's part in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its rounds and its loss steer the rest of the plan.
    Pilot,
    Core,
    /// It goes on from the linear member, if that came just before it.
    OnLinear,
    /// It is costly, and of no use where simple models lead.
    Deep,
    /// It adds little, so it is tried only where the others were quick.
    Spare,
}

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Linear,
    Trees(Trees),
}

#[derive(Clone, Copy, Debug)]
pub struct Trees {
    splits: CategorySplits,
    pub rate: f64,
    pub rounds: u32,
    pub leaves: u32,
    leaf_rows: u32,
    /// In rows of mean weight.
    l2: f64,
    row_sample: f64,
    /// The share of features that each tree draws, and the share of those that each leaf draws.
    tree_columns: f64,
    leaf_columns: f64,
    /// Thresholds drawn at random make a smoother model.
    random_thresholds: bool,
}

/// How trees split on a category's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CategorySplits {
    Usual,
    /// One level against the rest.
    Single,
    /// Rare levels and small groups take part too.
    Fine,
}

impl Recipe {
    pub fn is_linear(&self) -> bool {
        matches!(self.method, Method::Linear)
    }
}

impl Trees {
    /// The user's options, with these for those that are left out.
    pub fn options(&self, problem: &Problem<'_>) -> TrainOptions {
        let (mut options, targets) = (problem.options.clone(), problem.training.targets);
        let rows = targets.rows_with_weight();
        let rate = *options.learning_rate.get_or_insert(self.rate);
        let patience = (2.5 / rate).clamp(20.0, 100.0) as u32;
        options.early_stopping.get_or_insert(EarlyStopping::After(patience));
        options.iterations.get_or_insert(self.rounds);
        options.leaves.get_or_insert(self.leaves);
        options.min_leaf_rows.get_or_insert((rows as u32 / 20).clamp(1, self.leaf_rows));
        // An unbounded Hessian has the units of the labels, so the penalty must have them too.
        let hessians = match problem.loss.smoothness() {
            Smoothness::Unbounded => {
                targets.sum(|row| problem.loss.hessian_at_label(targets.labels[row]))
            }
            _ => targets.total_weight(),
        };
        options.l2.get_or_insert(self.l2 * hessians / rows as f64);
        // Scanning bins is most of a small table's work, and more of them would add no accuracy.
        if rows < SMALL {
            options.bins.get_or_insert(64);
        }
        if rows >= LARGE && options.row_sample.is_none() {
            (options.algorithm, options.other_rate) = (Some(Algorithm::Goss), Some(0.25));
        } else {
            options.algorithm = Some(Algorithm::Gbdt);
            options.row_sample.get_or_insert(if rows < 50 { 1.0 } else { self.row_sample });
        }
        options
    }

    /// The settings of these options, with what no option sets.
    pub fn settings(&self, problem: &Problem<'_>) -> Result<Settings> {
        let mut settings = Settings::new(problem)?;
        // With a few columns, a tree that misses one may have nothing to split.
        if problem.options.column_sample.is_none() && problem.training.frame.features() > 3 {
            settings.column_sample = self.tree_columns;
            settings.node_column_sample = self.leaf_columns;
        }
        settings.random_thresholds = self.random_thresholds;
        let rules = &mut settings.categories;
        match self.splits {
            CategorySplits::Usual => {}
            CategorySplits::Single => rules.few = u8::MAX.into(),
            CategorySplits::Fine => {
                (rules.smoothing, rules.l2) = (3.0, 3.0);
                rules.category_rows = rules.category_rows.min(3);
                rules.group_rows = rules.group_rows.min(10);
            }
        }
        Ok(settings)
    }
}
