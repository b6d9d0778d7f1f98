//! The earlier rows, as a parabola about the weights u that they led to (a Laplace approximation).
//!
//! With a the batch's share of the weight of all rows, an update minimises
//!
//! ```text
//! a loss_batch(w) + (1 - a) (G'(w - u) + (w - u)'H(w - u) / 2) + penalty(w)
//! ```
//!
//! which is the usual objective on all rows, and exactly so for the squared loss on few features.
//! H is kept in the model. G need not be: at u it balances the penalty. See Chapelle, Manavoglu
//! and Rosales 2014, "Simple and scalable response prediction for display advertising", section 7.

use super::hessian::Hessian;
use super::layout::{Layout, single};
use crate::error::Result;
use crate::learner::Problem;
use crate::linear::centring::RESOLUTION;
use crate::linear::penalty::{ElasticNet, signs};
use crate::loss::Link;
use crate::model::{Evidence, Slots, Summary, triangle};
use crate::num::vector::add_scaled;
use crate::num::{is_rounding, ln, memory};

/// The evidence that a problem goes on from, if it does.
pub fn earlier_evidence<'a>(problem: &Problem<'a>) -> Option<&'a Evidence> {
    problem.init?.linear()?.evidence.as_ref().filter(|_| problem.remembered > 0.0)
}

/// The earlier rows and the batch together.
pub struct Prior<'a> {
    pub earlier: Option<&'a Evidence>,
    /// The earlier rows' share of the weight, and the batch's.
    pub kept: f64,
    pub share: f64,
    /// Of all rows. What depends on the weights is still the earlier rows'.
    pub summary: Summary,
    pub means: Vec<f32>,
    pub squares: Vec<f32>,
    /// From here on, slots are TF-IDF weights beside a table's columns, which are scaled already.
    first_unscaled: usize,
    /// Those of the summary's first numbers, if any is constrained.
    signs: Vec<f64>,
}

impl<'a> Prior<'a> {
    /// `l2` is the penalty, unless a default one goes on from the earlier rows.
    pub async fn new(
        problem: &Problem<'_>,
        layout: &Layout<'_>,
        earlier: Option<&'a Evidence>,
        l2: f64,
    ) -> Result<Self> {
        let (options, targets) = (problem.options, problem.training.targets);
        let columns = &layout.scaling.columns;
        let mut summary = earlier.map(|it| it.summary.clone()).unwrap_or_else(|| {
            let block = &layout.batch.block[..layout.batch.block.len() - 1];
            let block = block.iter().map(|&feature| columns[feature].slot).collect();
            Summary { numbers: layout.numbers(), block, ..Summary::default() }
        });
        let rows = problem.remembered * summary.rows + targets.rows_with_weight() as f64;
        let old_weight = problem.remembered * summary.weight;
        summary.weight = (old_weight + targets.total_weight()).min(f64::MAX);
        let (kept, share) = (old_weight / summary.weight, targets.total_weight() / summary.weight);
        // A default penalty is a fixed amount beside the summed loss.
        let goes_on = earlier.is_some() && options.l2.is_none() && options.l1() == 0.0;
        let l2 = if goes_on { summary.l2 * summary.rows / rows } else { l2 };
        (summary.rows, summary.l1, summary.l2) = (rows, options.l1(), l2);
        summary.standardize = options.standardize.unwrap_or(false);

        let mut of_batch = memory::filled(0.0, columns.len() + 1, 2)?;
        if earlier.is_some() {
            layout.batch.design.moments(&layout.batch.shares, &mut of_batch).await?;
        } else {
            // A new scaling has them already.
            let moments = of_batch.as_chunks_mut().0.iter_mut().zip(columns);
            moments.for_each(|(out, column)| *out = [column.mean, column.square]);
        }
        let merged = |old: Option<&Vec<f32>>, power: usize| -> Result<Vec<f32>> {
            let old = |slot: usize| old.map_or(0.0, |old| kept * f64::from(old[slot]));
            let mut all = memory::collect((0..layout.scaling.slots).map(|slot| single(old(slot))))?;
            for (column, sums) in columns.iter().zip(of_batch.chunks(2)) {
                all[column.slot] = single(old(column.slot) + share * sums[power - 1]);
            }
            Ok(all)
        };
        let means = merged(earlier.map(|it| &it.means), 1)?;
        let squares = merged(earlier.map(|it| &it.squares), 2)?;
        let first_unscaled = match problem.training.frame.kinds() {
            [] => usize::MAX,
            kinds => Slots::new(kinds).first(kinds.len()),
        };
        let signs = signs(problem.training.frame, &layout.scaling);
        Ok(Self { earlier, kept, share, summary, means, squares, first_unscaled, signs })
    }

    /// Whether a weight can rest at zero although the loss has a slope there.
    pub fn holds_zeros(&self) -> bool {
        self.summary.l1 > 0.0 || !self.signs.is_empty()
    }

    /// The penalty on a slot's weights. `number` is its place among the summary's, if it has one.
    pub fn penalty(&self, slot: usize, number: Option<usize>) -> ElasticNet {
        self.penalty_of(&self.summary, [self.means[slot], self.squares[slot]], slot, number)
    }

    fn penalty_of(
        &self,
        summary: &Summary,
        moments: [f32; 2],
        slot: usize,
        number: Option<usize>,
    ) -> ElasticNet {
        let (centre, scale) =
            number.map_or((0.0, 1.0), |at| (summary.numbers[at].centre, summary.numbers[at].scale));
        let mut factor = (1.0 / scale).min(1e100);
        if summary.standardize && slot < self.first_unscaled {
            let [mean, square] = moments.map(f64::from);
            let deviation = (square - mean * mean).sqrt();
            // The moments are singles, so a smaller deviation is lost in them.
            let varies =
                deviation > 1e-3 * mean.abs() && !is_rounding(deviation * scale, centre.abs());
            factor = if varies { deviation } else { 1.0 };
        }
        let sign = number.and_then(|at| self.signs.get(at).copied()).unwrap_or(0.0);
        ElasticNet { l1: summary.l1 * factor, l2: summary.l2 * factor * factor, sign }
    }

    /// (1 - a) G for one weight.
    pub fn gradient(&self, slot: usize, number: Option<usize>, score: usize, weight: f64) -> f64 {
        let Some(earlier) = self.earlier else { return 0.0 };
        let moments = [earlier.means[slot], earlier.squares[slot]];
        let ElasticNet { l1, l2, sign } = self.penalty_of(&earlier.summary, moments, slot, number);
        if weight != 0.0 {
            return -self.kept * (l2 * weight + l1.copysign(weight));
        }
        let width = earlier.blocks.len() / triangle(earlier.summary.block.len() + 1);
        let stored = earlier.gradient.as_ref().map_or(0.0, |all| all.get(slot, width, score));
        self.kept * if sign * stored > 0.0 { stored } else { stored.min(l1).max(-l1) }
    }

    /// The earlier rows' diagonal on the support and their blocks, times (1 - a).
    ///
    /// Rows that never held a class still speak against it. They are taken to curve for it as they
    /// would if each gave it the same chance, its share of all rows.
    pub fn curvature(&self, layout: &Layout<'_>) -> Result<(Vec<f64>, Vec<f64>)> {
        let (support, size) = (&layout.batch.support, triangle(layout.batch.block.len()));
        let Some(earlier) = self.earlier else {
            return Ok((support.zeros()?, vec![0.0; layout.width() * size]));
        };
        let (mut diagonal, mut blocks) =
            (layout.gather(&earlier.curvature)?, earlier.blocks.clone());
        let chances = self.new_classes(layout);
        let mut all_classes = vec![0.0; size];
        blocks.chunks(size).for_each(|block| add_scaled(&mut all_classes, 1.0, block));
        for (block, chance) in blocks.chunks_mut(size).zip(&chances).filter(|it| *it.1 > 0.0) {
            add_scaled(block, chance / all_classes[size - 1].max(f64::MIN_POSITIVE), &all_classes);
        }
        for (feature, column) in layout.scaling.columns.iter().enumerate() {
            support.add_from_row(
                feature,
                earlier.squares[column.slot].into(),
                &chances,
                &mut diagonal,
            );
        }
        diagonal.iter_mut().chain(&mut blocks).for_each(|entry| *entry *= self.kept);
        Ok((diagonal, blocks))
    }

    /// For each class that the earlier rows lack, its share of all rows. Zero for other scores.
    fn new_classes(&self, layout: &Layout<'_>) -> Vec<f64> {
        let (batch, mut chances) = (&layout.batch, vec![0.0; layout.width()]);
        let Some(earlier) = self.earlier.filter(|_| batch.loss.link() == Link::Softmax) else {
            return chances;
        };
        for (&label, share) in batch.labels.iter().zip(&batch.shares) {
            chances[label as usize] += self.share * share;
        }
        for (chance, block) in
            chances.iter_mut().zip(earlier.blocks.chunks(triangle(batch.block.len())))
        {
            *chance = if block[block.len() - 1] > 0.0 { 0.0 } else { chance.max(1e-9) };
        }
        chances
    }

    /// The parabola on the support. It moves the intercept of each new class to where it is centred.
    pub fn parabola(&self, layout: &Layout<'_>, mut centre: Vec<f64>) -> Result<Parabola> {
        let (support, scaling) = (&layout.batch.support, &layout.scaling);
        let (diagonal, blocks) = self.curvature(layout)?;
        let mut hessian = layout.batch.hessian(diagonal, blocks);
        let (mut gradient, chances) = (support.zeros()?, self.new_classes(layout));
        for (feature, column) in scaling.columns.iter().enumerate() {
            let number = Some(feature).filter(|_| feature < scaling.dense_columns);
            let mean = self.earlier.map_or(0.0, |earlier| earlier.means[column.slot].into());
            // Without a penalty, a column that has never varied must still not be learned from.
            let size = f64::from(self.squares[column.slot]).max(number.is_some().into());
            for (at, score) in support.pairs(feature) {
                gradient[at] = self.gradient(column.slot, number, score, centre[at])
                    + self.kept * chances[score] * mean;
                let least = RESOLUTION * hessian.of_intercept(score) * size;
                hessian.diagonal[at] += least;
            }
        }
        for (at, score) in layout.intercepts().filter(|it| chances[it.1] > 0.0) {
            if layout.batch.design.intercept {
                centre[at] = ln(chances[score] / self.summary.inverse_normaliser.max(1e-250));
                gradient[at] = self.kept * chances[score];
            }
        }
        Ok(Parabola { centre, gradient, hessian })
    }
}

pub struct Parabola {
    pub centre: Vec<f64>,
    pub gradient: Vec<f64>,
    pub hessian: Hessian,
}

impl Parabola {
    /// Writes its gradient at `weights`, and returns its value.
    pub fn evaluate(&self, weights: &[f64], out: &mut [f64]) -> Result<f64> {
        let change = memory::collect(weights.iter().zip(&self.centre).map(|(now, old)| now - old))?;
        out.copy_from_slice(&self.gradient);
        self.hessian.add_product(&change, out);
        let slopes = self.gradient.iter().zip(&*out).map(|(start, end)| (start + end) / 2.0);
        Ok(slopes.zip(&change).map(|(slope, change)| slope * change).sum())
    }
}
