//! What to try next. It follows the data and the losses so far, never the clock or the threads.

use std::collections::VecDeque;

use super::candidate::Candidate;
use super::cost::Shape;
use super::folds::Folds;
use super::members::{MEDIUM, MEMBERS, Method, Recipe, Role, Trees};
use super::statistics::Categories;
use crate::learner::Problem;
use crate::num;
use crate::options::ExportFormat;

/// One member may take this share of the budget, and all of them together twice as much.
const MEMBER_SHARE: f64 = 2.0 / 3.0;
/// Spare members are tried only while the cost is below this many medium rounds, and only without
/// a category of this many levels, which they would learn a few levels a tree.
const SPARE_ROUNDS: f64 = 2600.0;
const SPARE_LEVELS: usize = 1000;
/// Trees get fewer leaves before they get fewer rounds than this.
const FEWEST_ROUNDS: u32 = 40;
const FEWEST_LEAVES: u32 = 4;
/// The rounds where no held-out rows can say when to stop.
const UNJUDGED_ROUNDS: u32 = 100;
/// Where medium trees take this many rounds, the recipes' rates are right.
const USUAL_ROUNDS: f64 = 500.0;
/// Deep trees are not tried when medium ones already lose this much to simpler models.
const TOO_DEEP: f64 = 0.06;
/// About the most levels that one member's splits may list, which bounds the model's size.
const LISTED_LEVELS: f64 = 8e6;

/// A member that is fitted to the data, and what it may cost.
pub struct Assignment {
    pub recipe: Recipe,
    /// The cost of one iteration of one of its models.
    pub step_cost: f64,
    pub allowance: f64,
}

pub struct Plan<'a> {
    problem: Problem<'a>,
    folds: &'a Folds<'a>,
    shape: &'a Shape,
    pending: VecDeque<Recipe>,
    /// Whether a member was passed over for its cost.
    pub was_over_budget: bool,
}

impl<'a> Plan<'a> {
    pub fn new(problem: Problem<'a>, folds: &'a Folds<'a>, shape: &'a Shape) -> Self {
        let mut plan =
            Self { problem, folds, shape, pending: VecDeque::new(), was_over_budget: false };
        let mut recipes = MEMBERS.to_vec();
        let allows_linear = problem.options.exportable != Some(ExportFormat::Lightgbm);
        if allows_linear && plan.why_no_trees().is_some() {
            recipes.retain(Recipe::is_linear);
        } else if folds.held_out.is_none() {
            recipes.retain(|recipe| recipe.role == Role::Pilot);
        } else if !allows_linear {
            recipes.retain(|recipe| !recipe.is_linear());
        }
        if shape.is_small() || shape.most_levels() >= SPARE_LEVELS {
            recipes.retain(|recipe| recipe.role != Role::Spare);
        }
        // Sparse features are the linear model's strength, so it then comes first.
        if shape.is_sparse() {
            let is_late = |recipe: &Recipe| !recipe.is_linear() && recipe.role != Role::OnLinear;
            num::sort_by(&mut recipes, |a, b| is_late(a).cmp(&is_late(b)));
        }
        plan.pending = recipes.into();
        plan
    }

    /// Why a linear model alone is the plan, if it is.
    pub fn why_no_trees(&self) -> Option<&'static str> {
        let least_cost = self.least_cost(FEWEST_LEAVES, Categories::Levels);
        if !self.problem.loss.suits_trees() {
            Some("Trees cannot train this loss.")
        } else if self.asks_for_trees() {
            None
        } else if self.shape.is_wide() {
            Some("Text and wide sparse data suit a linear model.")
        } else if self.shape.is_sparse() && least_cost > self.allowance(&[]) {
            Some("Trees would take too long on so many sparse features.")
        } else {
            None
        }
    }

    fn asks_for_trees(&self) -> bool {
        let options = self.problem.options;
        let counts = [options.leaves, options.max_depth, options.min_leaf_rows, options.bins];
        counts.iter().any(Option::is_some)
            || options.row_sample.or(options.column_sample).is_some()
            || options.exportable == Some(ExportFormat::Lightgbm)
    }

    /// How many members may follow.
    pub fn remaining(&self) -> usize {
        self.pending.len()
    }

    /// The next member that is worth its cost, given those so far.
    pub fn next(&mut self, tried: &[Candidate]) -> Option<Assignment> {
        let allowance = self.allowance(tried);
        // Trees that the user has set are tried whatever came before.
        let owes_trees = self.asks_for_trees() && !tried.iter().any(Candidate::has_trees);
        if !owes_trees && tried.iter().any(|member| member.separates_classes) {
            return None;
        }
        loop {
            let mut recipe = self.pending.pop_front()?;
            let categories = recipe.categories;
            let Method::Trees(trees) = &mut recipe.method else {
                return Some(Assignment {
                    recipe,
                    step_cost: self.shape.pass(categories),
                    allowance,
                });
            };
            let is_on_linear = recipe.role == Role::OnLinear
                && tried.last().is_some_and(|member| !member.has_trees());
            self.adapt(trees, categories, tried);
            let step_cost = self.shape.round(trees.leaves, categories);
            if !tried.is_empty() && !owes_trees {
                if !self.is_promising(recipe.role, tried) {
                    continue;
                }
                let is_spent = !is_on_linear && spent(tried) >= self.shape.budget();
                if is_spent || self.least_cost(trees.leaves, categories) > allowance {
                    self.was_over_budget = true;
                    continue;
                }
            }
            if is_on_linear {
                recipe.name = "tiny trees on the linear model";
            }
            return Some(Assignment { recipe, step_cost, allowance });
        }
    }

    fn is_promising(&self, role: Role, tried: &[Candidate]) -> bool {
        match role {
            Role::Deep => pilot(tried).is_none_or(|pilot| {
                let lowest = tried.iter().map(|member| member.loss).fold(pilot.loss, f64::min);
                pilot.loss - lowest
                    <= TOO_DEEP * (lowest - self.folds.least_loss(&self.problem.loss))
            }),
            Role::Spare => {
                spent(tried) < SPARE_ROUNDS * self.round_cost(MEDIUM.leaves, Categories::Levels)
            }
            Role::Pilot | Role::Core | Role::OnLinear => true,
        }
    }

    /// Fits the trees' size, rounds and rate to the data.
    fn adapt(&self, trees: &mut Trees, categories: Categories, tried: &[Candidate]) {
        let (options, &Shape { rows, scores, .. }) = (self.problem.options, self.shape);
        let allowance = self.allowance(tried);
        let mut leaves = if rows < 50_000 { trees.leaves } else { 2 * trees.leaves };
        // With many rows, it is they that cost, and smaller trees would save nothing.
        let saves = |leaves: u32| {
            self.least_cost(leaves / 2, categories) < 0.8 * self.least_cost(leaves, categories)
        };
        while leaves / 2 >= FEWEST_LEAVES
            && self.least_cost(leaves, categories) > allowance
            && saves(leaves)
        {
            leaves /= 2;
        }
        trees.leaves = options.leaves.unwrap_or(leaves);

        let levels = categories.most_levels(self.problem.training.frame, scores);
        let listed = f64::from(trees.leaves) * scores as f64 * (levels / 4 + 1) as f64;
        let affordable =
            (allowance / self.round_cost(trees.leaves, categories)).min(LISTED_LEVELS / listed);
        let useful = match self.folds.held_out {
            Some(_) => trees.rounds.min(100 + rows.min(1000) as u32),
            None => UNJUDGED_ROUNDS,
        };
        trees.rounds =
            options.iterations.unwrap_or((affordable as u32).clamp(FEWEST_ROUNDS, useful));

        // Noisy data is learned in few rounds, which leaves time for smaller and better steps.
        let pace = pilot(tried).map_or(1.0, |pilot| f64::from(pilot.iterations) / USUAL_ROUNDS);
        let slowest = if self.shape.is_small() { 1.0 } else { 0.5 };
        let to_get_there = (15.0 / f64::from(trees.rounds)).min(0.3);
        trees.rate = (trees.rate * pace.clamp(slowest, 1.3)).max(to_get_there);
    }

    /// The most that the next member should cost.
    fn allowance(&self, tried: &[Candidate]) -> f64 {
        let share = MEMBER_SHARE * self.shape.budget();
        (2.0 * share - spent(tried)).clamp(0.0, share)
    }

    fn least_cost(&self, leaves: u32, categories: Categories) -> f64 {
        let rounds = self.problem.options.iterations.unwrap_or(FEWEST_ROUNDS).min(FEWEST_ROUNDS);
        f64::from(rounds) * self.round_cost(leaves, categories)
    }

    /// The cost of a round of the model and its fold models.
    fn round_cost(&self, leaves: u32, categories: Categories) -> f64 {
        self.shape.round(leaves, categories) * self.folds.parts.len() as f64
    }
}

fn pilot(tried: &[Candidate]) -> Option<&Candidate> {
    tried.iter().find(|member| member.role == Role::Pilot)
}

fn spent(tried: &[Candidate]) -> f64 {
    tried.iter().map(|member| member.cost).sum()
}
