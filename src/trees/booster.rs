//! The rounds of boosting. Each adds a tree for each of a row's scores, which is fitted to the
//! loss's gradients and Hessians at the scores so far and multiplied by the learning rate.

use super::binning::Columns;
use super::dataset::Binned;
use super::gradients::{Gradients, Totals};
use super::grower::TreeContext;
use super::partition::{BinRule, padded_values};
use super::rows::Rows;
use super::sampling::Sampler;
use super::schedule::Growers;
use super::settings::Settings;
use super::sums::Grid;
use super::validation::Validation;
use super::{monotone, quantiles};
use crate::error::{Result, Warning, WarningCode};
use crate::learner::{Learner, Outlook, Step};
use crate::loss::{BuiltinLoss, Loss, Targets};
use crate::model::{Forest, Scorer, Term, Tree};
use crate::num::{memory, mix, parallel};
use crate::task::pause;

pub struct Booster<'a> {
    loss: BuiltinLoss,
    targets: &'a Targets,
    settings: Settings,
    columns: Columns,
    rows: Rows,
    /// Row-major, offsets included.
    scores: Vec<f64>,
    gradients: Gradients<'a>,
    sampler: Sampler,
    compact: Option<Rows>,
    growers: Growers,
    validation: Option<Validation>,
    /// The model that boosting started from, and the trees added since.
    start: Scorer,
    trees: Vec<Tree>,
    kept: usize,
    /// The number of the next round, counting those of `init`.
    round: u32,
    passes: f64,
    first_loss: f64,
    totals: Totals,
    overflowed: bool,
    /// The most that all the trees take in a model file.
    bytes: usize,
}

impl<'a> Booster<'a> {
    /// The targets are those of the problem that was binned.
    pub async fn new(binned: Binned, targets: &'a Targets) -> Result<Self> {
        let Binned { loss, settings, columns, bins, start, rounds, scores, validation } = binned;
        let width = loss.scores();
        let mut rows = Rows::new(bins, targets.weights.as_deref(), width, settings.leaves).await?;
        rows.bins.fill_panels().await;
        let sampler = Sampler::new(&settings, &rows.bins, targets.rows_with_weight())?;
        let compact = rows.compact(sampler.size(), settings.leaves).await?;
        let growers = Growers::new(&columns, &rows.bins, &settings, width).await?;
        let constant = || start.base_scores(targets.rows(), targets.offsets.as_deref());
        let mut scores = scores.map_or_else(constant, Ok)?;
        let mut gradients = Gradients::new(loss, targets, &rows.bins)?;
        let totals = gradients.update(&[], &mut scores, &mut rows).await;
        Ok(Self {
            bytes: start.trees().iter().map(Tree::most_saved_bytes).sum(),
            loss,
            targets,
            settings,
            columns,
            rows,
            scores,
            gradients,
            sampler,
            compact,
            growers,
            validation,
            start,
            trees: Vec::new(),
            kept: 0,
            round: rounds,
            passes: 0.0,
            first_loss: totals.loss,
            totals,
            overflowed: !totals.derivatives.iter().all(|sum| sum.is_finite()),
        })
    }

    /// Row-major, offsets included.
    pub(super) fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// The trees added so far.
    pub(super) fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// Takes the trees that were last kept out of the model that `finish` returns.
    pub(super) fn take_kept_trees(&mut self) -> Vec<Tree> {
        self.trees.truncate(self.kept);
        std::mem::take(&mut self.trees)
    }

    /// Runs a round, and returns how many rows it used. One that overflows adds no trees.
    async fn run_round(&mut self) -> Result<usize> {
        let seed = mix(self.settings.seed, self.round.into());
        let sample = self.sampler.draw(&mut self.rows.blocks, self.round, seed);
        let bounds = self.totals.derivatives.map(|sum| sum * f64::from(sample.amplification));
        let mut compact = self.compact.as_mut().filter(|copy| copy.bins.rows() == sample.rows);
        let is_compact = compact.is_some();
        if let Some(compact) = &mut compact {
            compact.copy_sample(&mut self.rows);
        }
        let Rows { bins, blocks, leaves } = compact.unwrap_or(&mut self.rows);
        let mut contexts = Vec::new();
        for (score, leaves) in leaves.iter_mut().enumerate() {
            contexts.push(TreeContext {
                settings: &self.settings,
                columns: &self.columns,
                bins,
                rows: blocks,
                leaves,
                units: &self.gradients.units,
                grid: Grid::new(sample.rows, bounds),
                score,
                seed: mix(!seed, score as u64),
            });
        }
        let (mut grown, mut values) = (self.growers.grow(contexts).await, Vec::new());
        for (tree, rules) in &mut grown {
            if is_compact {
                self.route(tree.score as usize, rules);
            }
            self.set_leaf_values(tree).await?;
            values.push(padded_values(tree));
            pause().await;
        }

        let totals = self.gradients.update(&values, &mut self.scores, &mut self.rows).await;
        let largest = totals.derivatives.map(|sum| sum as f32 * sample.amplification);
        self.overflowed = !largest.iter().all(|sum| sum.is_finite())
            || self.first_loss.is_finite() && !totals.loss.is_finite();
        if !self.overflowed {
            memory::reserve(&mut self.trees, grown.len())?;
            if let Some(validation) = &mut self.validation {
                validation.add(&grown, &values).await;
            }
            self.bytes += grown.iter().map(|(tree, _)| tree.most_saved_bytes()).sum::<usize>();
            self.trees.extend(grown.into_iter().map(|(tree, _)| tree));
            (self.totals, self.round) = (totals, self.round.saturating_add(1));
        }
        Ok(sample.rows)
    }

    /// Puts every row in its leaf of a tree that was grown on a copy of some.
    fn route(&mut self, score: usize, rules: &[BinRule]) {
        let Rows { bins, leaves, .. } = &mut self.rows;
        let cost = (bins.rows() / 8).saturating_mul(rules.len());
        parallel::for_each_if_worth(cost, leaves[score].iter_mut().enumerate(), |(at, leaves)| {
            leaves.route(rules, bins, &bins.blocks[at]);
        });
    }

    /// Turns Newton steps into the values that the leaves add.
    async fn set_leaf_values(&self, tree: &mut Tree) -> Result<()> {
        if let Some(level) = self.loss.quantile_level() {
            let residual = |row: usize| self.targets.labels[row] - self.scores[row];
            quantiles::to_quantiles(&mut tree.leaves, level, &self.rows, residual).await?;
        }
        if tree.splits.is_empty() && self.settings.min_gain > 0.0 {
            tree.leaves[0].value = 0.0;
        }
        tree.shrinkage = self.settings.learning_rate.min(f32::MAX.into()) as f32;
        for leaf in &mut tree.leaves {
            let step = self.loss.bounded_step(leaf.value * self.gradients.units.label);
            leaf.value = step * self.settings.learning_rate;
        }
        // Quantiles know no constraint, and rounding can swap two steps that are nearly equal.
        let dense = &self.columns.all[..self.columns.dense];
        let column = |feature| dense.binary_search_by_key(&feature, |column| column.feature);
        monotone::enforce(tree, &|feature| column(feature).map_or(0.0, |at| dense[at].monotone));
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.bytes >= self.settings.most_bytes
    }

    fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.sampler.warnings(self.round);
        if self.is_full() {
            let message = format!(
                "Training ended after round {}, as a larger model could not be saved. Use fewer \
                 `leaves`, or a higher `learningRate`.",
                self.round
            );
            warnings.push(Warning::new(WarningCode::Unfinished, message).settled_by("leaves"));
        }
        if self.overflowed || self.totals.loss - self.first_loss > self.first_loss.abs() {
            let message = format!(
                "The training loss grew instead of falling, so the trees are of little use. Lower \
                 `learningRate`, which is {}, or raise `l2`.",
                self.settings.learning_rate
            );
            warnings.push(Warning::new(WarningCode::Diverged, message).settled_by("learningRate"));
        }
        let mut trees = self.start.trees().iter().chain(&self.trees);
        if !self.trees.is_empty() && trees.all(|tree| tree.splits.is_empty()) {
            let message = format!(
                "No tree found a split, so every row gets the same prediction. Either no column \
                 tells the labels apart, or the limits are too strict for the data: lower \
                 `minLeafRows`, which is {}, or `l1`.",
                self.settings.min_leaf_rows
            );
            warnings.push(Warning::new(WarningCode::NoSplits, message).settled_by("minLeafRows"));
        }
        warnings
    }
}

impl Learner for Booster<'_> {
    fn default_iterations(&self) -> u32 {
        100
    }

    async fn step(&mut self) -> Result<Step> {
        let has_ended = |booster: &Self| booster.overflowed || booster.is_full();
        let rows = if has_ended(self) { 0 } else { self.run_round().await? };
        self.passes += rows as f64 / self.targets.rows() as f64;
        Ok(Step {
            objective: self.totals.loss,
            passes: self.passes,
            rows: Some(rows as u32),
            outlook: if has_ended(self) { Outlook::Exhausted } else { Outlook::Improving },
        })
    }

    async fn validation_scores(&mut self) -> Result<&[f64]> {
        Ok(self.validation.as_ref().map_or(&[], |validation| &validation.scores))
    }

    fn keep(&mut self) {
        self.kept = self.trees.len();
    }

    fn finish(self) -> Result<(Scorer, Vec<Warning>)> {
        let warnings = self.warnings();
        let trees = self.trees.into_iter().take(self.kept).collect();
        Ok((self.start.with(Term::Forest(Forest::new(trees))), warnings))
    }
}
