//! Target statistics: each level of a large category as a number, its rows' mean residual.
//!
//! A level's statistic is `sum(w * residual) / (sum(w) + PRIOR_ROWS)`. In training it is ordered, as
//! in Prokhorenkova et al. 2018, "CatBoost: unbiased boosting with categorical features".
//!
//! Solvers see the numbers, and what they learn is then rewritten in terms of the levels. So the
//! model holds no statistics, and it explains and exports like any other.

use crate::error::Result;
use crate::features::{FeatureKind, Frame};
use crate::learner::Examples;
use crate::loss::{BuiltinLoss, Loss, Targets};
use crate::model::{Forest, Linear, Scorer, Slots, Split, Term, Test, Weights};
use crate::num::{Random, memory};
use crate::task::pause;

const RANDOM_STREAM: u64 = 0x5354_4154;
/// A level's statistic starts as that of this many rows without a residual.
const PRIOR_ROWS: f64 = 5.0;
/// In a level with this many rows, one row's own label hardly shows.
const MANY_ROWS: f64 = 40.0;
/// Each score needs a statistic of its own, so with more there are none.
const MOST_SCORES: usize = 10;

/// How solvers see categories.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Categories {
    Levels,
    /// Statistics in place of levels, unless a split would have to list too many.
    Statistics,
    /// Statistics beside the levels of larger categories, and in place of those of the largest.
    Both,
}

impl Categories {
    pub fn has_statistic(self, levels: usize, scores: usize) -> bool {
        match self {
            _ if scores > MOST_SCORES => false,
            Self::Levels => false,
            Self::Statistics => (3..=2000).contains(&levels),
            Self::Both => levels >= 12,
        }
    }

    pub fn keeps(self, levels: usize, scores: usize) -> bool {
        !self.has_statistic(levels, scores) || self == Self::Both && levels < 256
    }

    /// The levels of the largest category that gets a statistic.
    pub fn most_levels(self, frame: &Frame<'_>, scores: usize) -> usize {
        let levels = frame.kinds().iter().map(levels_of);
        levels.filter(|&levels| self.has_statistic(levels, scores)).max().unwrap_or(0)
    }
}

pub struct Statistics {
    /// The kinds of the frame's own dense features, and those that stay as they are.
    kinds: Vec<FeatureKind>,
    kept: Vec<usize>,
    /// These follow the kept features.
    added: Vec<Statistic>,
}

struct Statistic {
    feature: usize,
    /// A value for each level, and then one for a missing value.
    by_level: Vec<f32>,
}

impl Statistics {
    /// Also returns the frame to train on. There, a row of a small level gets its value only from
    /// the rows before it in a random order, so that its own label cannot leak into it.
    pub async fn fit<'a>(
        Examples { frame, targets }: Examples<'a>,
        loss: &BuiltinLoss,
        categories: Categories,
        seed: u64,
    ) -> Result<(Self, Frame<'a>)> {
        let (kinds, rows, width) = (frame.kinds().to_vec(), frame.rows(), loss.scores());
        let levels = |feature: usize| levels_of(&kinds[feature]);
        let kept: Vec<usize> =
            (0..kinds.len()).filter(|&feature| categories.keeps(levels(feature), width)).collect();
        let (mut view, mut added) = (frame.with_dense(&kept), Vec::new());
        if categories.most_levels(frame, width) == 0 {
            return Ok((Self { kinds, kept, added }, view));
        }
        let residuals = residuals(targets, loss).await?;
        let unit = targets.total_weight() / targets.rows_with_weight() as f64;
        let mut order = memory::collect(0..rows as u32)?;
        Random::new(seed, RANDOM_STREAM).shuffle(&mut order);
        let mut values = memory::filled(0.0, rows, 1)?;
        for feature in (0..kinds.len()).filter(|&at| categories.has_statistic(levels(at), width)) {
            let codes = codes(frame, feature, levels(feature))?;
            for score in 0..width {
                let mut sums = memory::filled([0.0; 2], levels(feature) + 1, 1)?;
                let mean = |[sum, rows]: [f64; 2]| (sum / (rows + PRIOR_ROWS)) as f32;
                for row in order.iter().map(|&row| row as usize) {
                    let ([sum, rows], weight) = (sums[codes[row]], targets.weight(row) / unit);
                    values[row] = mean([sum, rows]);
                    sums[codes[row]] =
                        [sum + weight * residuals[row * width + score], rows + weight];
                }
                for (value, &code) in values.iter_mut().zip(&codes) {
                    if sums[code][1] >= MANY_ROWS {
                        *value = mean(sums[code]);
                    }
                }
                view.push_number(&values)?;
                added.push(Statistic { feature, by_level: sums.into_iter().map(mean).collect() });
                pause().await;
            }
        }
        Ok((Self { kinds, kept, added }, view))
    }

    /// Other rows, as the solvers must see them.
    pub async fn view<'a>(&self, frame: &Frame<'a>) -> Result<Frame<'a>> {
        let mut view = frame.with_dense(&self.kept);
        for Statistic { feature, by_level } in &self.added {
            let codes = codes(frame, *feature, by_level.len() - 1)?;
            view.push_number(&memory::collect(codes.iter().map(|&code| by_level[code]))?)?;
            pause().await;
        }
        Ok(view)
    }

    /// A scorer of views, as one that gives the same scores on the frames themselves.
    pub async fn restore(&self, Scorer { base, terms }: Scorer) -> Result<Scorer> {
        let mut restored = Vec::new();
        for term in terms {
            restored.push(match term {
                Term::Linear(linear) => Term::Linear(self.restore_linear(&linear, base.len())?),
                Term::Forest(forest) => {
                    let mut trees = forest.into_trees();
                    for batch in trees.chunks_mut(16) {
                        let splits = batch.iter_mut().flat_map(|tree| &mut tree.splits);
                        splits.for_each(|split| self.restore_split(split));
                        pause().await;
                    }
                    Term::Forest(Forest::new(trees))
                }
            });
        }
        Ok(Scorer { base, terms: restored })
    }

    fn restore_split(&self, split: &mut Split) {
        let feature = split.feature as usize;
        let Some(index) = feature.checked_sub(self.kept.len()) else {
            split.feature = self.kept[feature] as u32;
            return;
        };
        let Some(Statistic { feature, by_level }) = self.added.get(index) else {
            split.feature = (self.kinds.len() + index - self.added.len()) as u32;
            return;
        };
        let goes_left = |code: u32| split.child_for(by_level[code as usize].into()) == split.left;
        let levels = 0..by_level.len() as u32 - 1;
        // The test lists the smaller side.
        let lists_left = 2 * levels.clone().filter(|&code| goes_left(code)).count() <= levels.len();
        let missing_left = goes_left(levels.end) == lists_left;
        let test = Test::OneOf(levels.filter(|&code| goes_left(code) == lists_left).collect());
        let (left, right) =
            if lists_left { (split.left, split.right) } else { (split.right, split.left) };
        *split = Split { feature: *feature as u32, test, missing_left, left, right, ..*split };
    }

    fn restore_linear(&self, of_view: &Linear, width: usize) -> Result<Linear> {
        let (slots, dense) = (Slots::new(&self.kinds), self.kinds.len());
        // For each dense slot: the view's slot that is the same, and the statistics that it has.
        let mut same = memory::filled(None, slots.first(dense), 1)?;
        let mut statistics = memory::filled(Vec::new(), slots.first(dense), 1)?;
        let (mut means, mut next) = (vec![0.0; dense], 0);
        for (&feature, &mean) in self.kept.iter().zip(&of_view.means) {
            means[feature] = mean;
            for slot in &mut same[slots.first(feature)..slots.first(feature + 1)] {
                (*slot, next) = (Some(next), next + 1);
            }
        }
        for Statistic { feature, by_level } in &self.added {
            for (own, &value) in statistics[slots.first(*feature)..].iter_mut().zip(by_level) {
                own.push((next, f64::from(value)));
            }
            // A statistic is never missing, so its second slot is unused.
            next += 2;
        }
        let (weights, mut sums) = (&of_view.weights, vec![0.0; width]);
        let of_slot = |slot: usize, visit: &mut dyn FnMut(usize, f64)| {
            let Some(statistics) = statistics.get(slot) else {
                return weights.for_each(next + slot - same.len(), width, visit);
            };
            sums.fill(0.0);
            for (source, factor) in same[slot].map(|same| (same, 1.0)).iter().chain(statistics) {
                weights.add_to(&mut sums, *source, *factor);
            }
            sums.iter().enumerate().for_each(|(score, &sum)| visit(score, sum));
        };
        let count = same.len() + weights.slots(width) - next;
        let weights = Weights::collect(count, width, weights.is_sparse(), of_slot)?;
        Ok(Linear { means, limits: Vec::new(), weights, evidence: None })
    }
}

/// The direction in which each of the constant model's scores should move, scaled to at most 1.
pub async fn residuals(targets: &Targets, loss: &BuiltinLoss) -> Result<Vec<f64>> {
    let constant = targets.best_constant(loss).await?;
    let (mut scores, mut hessian) = (constant.clone(), constant.clone());
    let mut residuals = memory::filled(0.0, targets.rows(), constant.len())?;
    for (row, gradient) in residuals.chunks_mut(constant.len()).enumerate() {
        scores[0] = constant[0] + targets.offset(row);
        loss.derivatives(targets.labels[row], &scores, gradient, &mut hessian);
    }
    let largest = residuals.iter().fold(f64::MIN_POSITIVE, |top, value| top.max(value.abs()));
    residuals.iter_mut().for_each(|value| *value /= -largest);
    Ok(residuals)
}

fn levels_of(kind: &FeatureKind) -> usize {
    if let FeatureKind::Category { levels } = *kind { levels } else { 0 }
}

/// Each row's level, or `levels` where it has none.
fn codes(frame: &Frame<'_>, feature: usize, levels: usize) -> Result<Vec<usize>> {
    let mut values = memory::filled(0.0, frame.rows(), 1)?;
    frame.fill(feature, 0, &mut values);
    memory::collect(values.iter().map(|&code| if code.is_nan() { levels } else { code as usize }))
}
