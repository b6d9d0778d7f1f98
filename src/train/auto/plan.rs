//! What to try next. It follows the data and the losses so far, never the clock or the threads.

use super::folds::Folds;
use super::recipe::{MEDIUM, PORTFOLIO, Recipe, Role};
use super::shape::Shape;
use super::statistics::Categories;
use super::trial::Candidate;
use crate::learner::Problem;
use crate::loss::BuiltinLoss;
use crate::model::Scorer;
use crate::options::{Algorithm, ExportFormat, TrainOptions};

/// The most that one member's trees should cost, and the cost after which no more are started.
const MEMBER_COST: f64 = 20e9;
const TOTAL_COST: f64 = 30e9;
/// Spare members are tried only while the cost is below this many medium rounds.
const SPARE_ROUNDS: f64 = 2400.0;
const FEWEST_ROUNDS: u32 = 40;
/// Where medium trees take this many rounds, the recipes' rates are right.
const USUAL_ROUNDS: f64 = 500.0;
/// Deep trees are not tried when medium ones already lose this much to simpler models.
const TOO_DEEP: f64 = 0.06;
/// Classes are told apart when the log loss of all unseen rows adds up to less than this.
const SOLVED: f64 = 3.0;
/// About the most levels that one member's splits may list, which bounds the model's size.
const LISTED_LEVELS: f64 = 8e6;

/// Members that share an encoding. With both, the trees go on from the linear model.
pub struct Stage {
    pub categories: Categories,
    pub linear: bool,
    pub trees: Option<Recipe>,
}

pub struct Plan<'a> {
    problem: Problem<'a>,
    folds: &'a Folds<'a>,
    shape: Shape,
    /// The stages still to come, last first.
    pending: Vec<Stage>,
    /// The cost of a round of each member with trees so far.
    round_costs: Vec<f64>,
    /// The scout's position among the members.
    scout: Option<usize>,
}

impl<'a> Plan<'a> {
    pub fn new(problem: Problem<'a>, folds: &'a Folds<'a>) -> Self {
        let shape = Shape::of(problem.training.frame, &problem);
        let mut plan = Self {
            problem,
            folds,
            shape,
            pending: Vec::new(),
            round_costs: Vec::new(),
            scout: None,
        };
        let allows_linear = problem.options.exportable != Some(ExportFormat::Lightgbm);
        if allows_linear && plan.why_no_trees().is_some() {
            plan.pending.push(Stage { categories: Categories::Both, linear: true, trees: None });
            return plan;
        }
        let mut recipes = PORTFOLIO.to_vec();
        // Sparse features are the linear model's strength, so it then comes first.
        if shape.is_sparse() {
            recipes.swap(0, 1);
        }
        recipes.retain(|recipe| recipe.role != Role::Spare || !shape.is_small());
        if folds.unseen.is_none() {
            recipes = vec![MEDIUM];
            recipes[0].rounds = 100;
        }
        let stage = |recipe: Recipe| Stage {
            categories: recipe.categories,
            linear: allows_linear && recipe.role == Role::OnLinear,
            trees: Some(recipe),
        };
        plan.pending = recipes.into_iter().rev().map(stage).collect();
        plan
    }

    /// Why a linear model alone is the plan, if it is.
    pub fn why_no_trees(&self) -> Option<&'static str> {
        let options = self.problem.options;
        let counts = [options.leaves, options.max_depth, options.min_leaf_rows, options.bins];
        let asks_for_trees = counts.iter().any(Option::is_some)
            || options.row_sample.or(options.column_sample).is_some();
        let least_cost = f64::from(FEWEST_ROUNDS) * self.round_cost(MEDIUM.leaves);
        match self.problem.loss {
            BuiltinLoss::Hinge => Some("Trees cannot train the hinge loss."),
            _ if asks_for_trees || options.exportable == Some(ExportFormat::Lightgbm) => None,
            _ if self.shape.is_wide() => Some("Text and wide sparse data suit a linear model."),
            _ if self.shape.is_sparse() && least_cost > MEMBER_COST => {
                Some("Trees would take too long on so many sparse features.")
            }
            _ => None,
        }
    }

    /// The most stages that may follow.
    pub fn remaining(&self) -> usize {
        self.pending.len()
    }

    /// The next stage that is worth its cost, given the members so far.
    pub fn next(&mut self, tried: &[Candidate]) -> Option<Stage> {
        loop {
            let mut stage = self.pending.pop()?;
            let Some(recipe) = &mut stage.trees else { return Some(stage) };
            if stage.linear || self.is_worth_trying(recipe, tried) {
                self.adapt(recipe, tried);
                self.round_costs.push(self.round_cost(recipe.leaves));
                if recipe.role == Role::Scout {
                    self.scout = Some(tried.len());
                }
                if stage.linear {
                    recipe.name = "tiny trees on the linear model";
                }
                return Some(stage);
            }
        }
    }

    fn is_worth_trying(&self, recipe: &Recipe, tried: &[Candidate]) -> bool {
        let Some(scout) = self.scout.map(|at| &tried[at]) else { return true };
        let rounds = tried.iter().filter(|member| member.has_trees()).map(|m| m.iterations);
        let spent: f64 = rounds.zip(&self.round_costs).map(|(n, cost)| f64::from(n) * cost).sum();
        let lowest = tried.iter().map(|member| member.loss).fold(scout.loss, f64::min);
        let nats = lowest * self.folds.unseen.as_ref().map_or(0, |rows| rows.targets.rows()) as f64;
        let is_solved = self.problem.loss.has_probabilities() && nats < SOLVED;
        !is_solved
            && spent < TOTAL_COST
            && match recipe.role {
                Role::Deep => scout.loss - lowest <= TOO_DEEP * lowest.abs(),
                Role::Spare => spent < SPARE_ROUNDS * self.round_cost(MEDIUM.leaves),
                Role::Scout | Role::Core | Role::OnLinear => true,
            }
    }

    /// Fits a recipe's size, rounds and rate to the data.
    fn adapt(&self, recipe: &mut Recipe, tried: &[Candidate]) {
        let (options, Shape { rows, scores, .. }) = (self.problem.options, self.shape);
        let usual_leaves = if rows < 50_000 { recipe.leaves } else { 2 * recipe.leaves };
        recipe.leaves = options.leaves.unwrap_or(usual_leaves);

        let levels = recipe.categories.most_levels(self.problem.training.frame, scores);
        let listed = f64::from(recipe.leaves) * scores as f64 * (levels / 4 + 1) as f64;
        let affordable = (MEMBER_COST / self.round_cost(recipe.leaves)).min(LISTED_LEVELS / listed);
        let useful = recipe.rounds.min(100 + rows.min(1000) as u32);
        recipe.rounds =
            options.iterations.unwrap_or((affordable as u32).clamp(FEWEST_ROUNDS, useful));

        // Noisy data is learned in few rounds, which leaves time for smaller and better steps.
        let pace = self.scout.map_or(1.0, |at| f64::from(tried[at].iterations) / USUAL_ROUNDS);
        let slowest = if self.shape.is_small() { 1.0 } else { 0.5 };
        let to_get_there = (15.0 / f64::from(recipe.rounds)).min(0.3);
        recipe.rate = (recipe.rate * pace.clamp(slowest, 1.3)).max(to_get_there);
    }

    /// The cost of a round of the model and all its twins.
    fn round_cost(&self, leaves: u32) -> f64 {
        self.shape.round(leaves) * self.folds.parts.len() as f64
    }
}

pub fn linear_algorithm(loss: BuiltinLoss, options: &TrainOptions) -> Algorithm {
    match loss {
        BuiltinLoss::Hinge | BuiltinLoss::Quantile { .. } => Algorithm::Adagrad,
        _ if options.l1() > 0.0 || options.learning_rate.is_some() => Algorithm::Cd,
        _ => Algorithm::Cg,
    }
}

/// The options that go on from a model. Its trees are already tuned, so further ones step gently.
pub fn going_on(problem: &Problem<'_>, init: &Scorer) -> TrainOptions {
    let mut options = problem.options.clone();
    if init.linear().is_some() && init.trees().is_empty() {
        options.algorithm = Some(linear_algorithm(problem.loss, &options));
    } else {
        options.algorithm = Some(Algorithm::Gbdt);
        options.learning_rate.get_or_insert(0.03);
    }
    options
}
