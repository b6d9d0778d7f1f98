//! What to try next. It follows the data and the losses so far, never the clock or the threads.

use std::collections::VecDeque;

use super::candidate::Candidate;
use super::folds::Folds;
use super::members::{MEDIUM, MEMBERS, Method, Recipe, Role, Trees};
use super::shape::Shape;
use super::statistics::Categories;
use crate::learner::Problem;
use crate::options::ExportFormat;

/// The most that one member's trees should cost, and the cost after which no more are started.
const MEMBER_COST: f64 = 20e9;
const TOTAL_COST: f64 = 30e9;
/// Spare members are tried only while the cost is below this many medium rounds.
const SPARE_ROUNDS: f64 = 2400.0;
const FEWEST_ROUNDS: u32 = 40;
/// The rounds where no held-out rows can say when to stop.
const UNJUDGED_ROUNDS: u32 = 100;
/// Where medium trees take this many rounds, the recipes' rates are right.
const USUAL_ROUNDS: f64 = 500.0;
/// Deep trees are not tried when medium ones already lose this much to simpler models.
const TOO_DEEP: f64 = 0.06;
/// Classes are told apart when the log loss of all held-out rows adds up to less than this.
const SOLVED: f64 = 3.0;
/// About the most levels that one member's splits may list, which bounds the model's size.
const LISTED_LEVELS: f64 = 8e6;

pub struct Plan<'a> {
    problem: Problem<'a>,
    folds: &'a Folds<'a>,
    shape: Shape,
    pending: VecDeque<Recipe>,
    /// The cost of a round of each member with trees so far.
    round_costs: Vec<f64>,
    /// The pilot's position among the members.
    pilot: Option<usize>,
}

impl<'a> Plan<'a> {
    pub fn new(problem: Problem<'a>, folds: &'a Folds<'a>) -> Self {
        let shape = Shape::of(problem.training.frame, &problem);
        let mut plan = Self {
            problem,
            folds,
            shape,
            pending: VecDeque::new(),
            round_costs: Vec::new(),
            pilot: None,
        };
        let mut recipes = MEMBERS.to_vec();
        let allows_linear = problem.options.exportable != Some(ExportFormat::Lightgbm);
        if allows_linear && plan.why_no_trees().is_some() {
            recipes.retain(Recipe::is_linear);
        } else if folds.held_out.is_none() {
            recipes.retain(|recipe| recipe.role == Role::Pilot);
        } else if !allows_linear {
            recipes.retain(|recipe| !recipe.is_linear());
        }
        recipes.retain(|recipe| recipe.role != Role::Spare || !shape.is_small());
        // Sparse features are the linear model's strength, so it then comes first.
        if shape.is_sparse() {
            recipes.sort_by_key(|recipe| !recipe.is_linear() && recipe.role != Role::OnLinear);
        }
        plan.pending = recipes.into();
        plan
    }

    /// Why a linear model alone is the plan, if it is.
    pub fn why_no_trees(&self) -> Option<&'static str> {
        let options = self.problem.options;
        let counts = [options.leaves, options.max_depth, options.min_leaf_rows, options.bins];
        let asks_for_trees = counts.iter().any(Option::is_some)
            || options.row_sample.or(options.column_sample).is_some();
        let least_cost = f64::from(FEWEST_ROUNDS) * self.round_cost(MEDIUM.leaves);
        if !self.problem.loss.suits_trees() {
            Some("Trees cannot train this loss.")
        } else if asks_for_trees || options.exportable == Some(ExportFormat::Lightgbm) {
            None
        } else if self.shape.is_wide() {
            Some("Text and wide sparse data suit a linear model.")
        } else if self.shape.is_sparse() && least_cost > MEMBER_COST {
            Some("Trees would take too long on so many sparse features.")
        } else {
            None
        }
    }

    /// How many members may follow.
    pub fn remaining(&self) -> usize {
        self.pending.len()
    }

    /// The next member that is worth its cost, given those so far.
    pub fn next(&mut self, tried: &[Candidate]) -> Option<Recipe> {
        loop {
            let mut recipe = self.pending.pop_front()?;
            let Method::Trees(trees) = &mut recipe.method else { return Some(recipe) };
            let is_on_linear = recipe.role == Role::OnLinear
                && tried.last().is_some_and(|member| !member.has_trees());
            if is_on_linear || self.is_worth_trying(recipe.role, tried) {
                self.adapt(trees, recipe.categories, tried);
                self.round_costs.push(self.round_cost(trees.leaves));
                if recipe.role == Role::Pilot {
                    self.pilot = Some(tried.len());
                }
                if is_on_linear {
                    recipe.name = "tiny trees on the linear model";
                }
                return Some(recipe);
            }
        }
    }

    fn is_worth_trying(&self, role: Role, tried: &[Candidate]) -> bool {
        let Some(pilot) = self.pilot.map(|at| &tried[at]) else { return true };
        let rounds = tried.iter().filter(|member| member.has_trees()).map(|m| m.iterations);
        let spent: f64 = rounds.zip(&self.round_costs).map(|(n, cost)| f64::from(n) * cost).sum();
        let lowest = tried.iter().map(|member| member.loss).fold(pilot.loss, f64::min);
        let nats =
            lowest * self.folds.held_out.as_ref().map_or(0, |rows| rows.targets.rows()) as f64;
        let is_solved = self.problem.loss.has_probabilities() && nats < SOLVED;
        !is_solved
            && spent < TOTAL_COST
            && match role {
                Role::Deep => pilot.loss - lowest <= TOO_DEEP * lowest.abs(),
                Role::Spare => spent < SPARE_ROUNDS * self.round_cost(MEDIUM.leaves),
                Role::Pilot | Role::Core | Role::OnLinear => true,
            }
    }

    /// Fits the trees' size, rounds and rate to the data.
    fn adapt(&self, trees: &mut Trees, categories: Categories, tried: &[Candidate]) {
        let (options, Shape { rows, scores, .. }) = (self.problem.options, self.shape);
        let usual_leaves = if rows < 50_000 { trees.leaves } else { 2 * trees.leaves };
        trees.leaves = options.leaves.unwrap_or(usual_leaves);

        let levels = categories.most_levels(self.problem.training.frame, scores);
        let listed = f64::from(trees.leaves) * scores as f64 * (levels / 4 + 1) as f64;
        let affordable = (MEMBER_COST / self.round_cost(trees.leaves)).min(LISTED_LEVELS / listed);
        let useful = match self.folds.held_out {
            Some(_) => trees.rounds.min(100 + rows.min(1000) as u32),
            None => UNJUDGED_ROUNDS,
        };
        trees.rounds =
            options.iterations.unwrap_or((affordable as u32).clamp(FEWEST_ROUNDS, useful));

        // Noisy data is learned in few rounds, which leaves time for smaller and better steps.
        let pace = self.pilot.map_or(1.0, |at| f64::from(tried[at].iterations) / USUAL_ROUNDS);
        let slowest = if self.shape.is_small() { 1.0 } else { 0.5 };
        let to_get_there = (15.0 / f64::from(trees.rounds)).min(0.3);
        trees.rate = (trees.rate * pace.clamp(slowest, 1.3)).max(to_get_there);
    }

    /// The cost of a round of the model and its fold models.
    fn round_cost(&self, leaves: u32) -> f64 {
        self.shape.round(leaves) * self.folds.parts.len() as f64
    }
}
