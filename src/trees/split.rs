//! What a split gains, and the best threshold of a number.

use std::ops::Range;

use wide::f64x2;

use super::categories::Members;
use super::columns::DENSE_BINS;
use super::gradients::Units;
use super::settings::{CategoryRules, Settings};
use super::sums::{Grid, Reader, Sums};

/// The least Hessian of a leaf, in rows of mean weight.
const MIN_HESSIAN: f64 = 1e-3;

/// A gain below this share of the leaf's own score is rounding error.
const NOISE: f64 = 1e-12;

/// With at most this many bins, testing them all is quicker than finding which are allowed.
const SHORT: usize = 24;

/// A way to split a leaf.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// In steps of the grid.
    pub gain: f64,
    pub cut: Cut,
    /// The sums of the rows that the cut names.
    pub left: Sums,
    /// The penalty on the two new leaves.
    pub l2: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Cut {
    /// The bins of numbers up to `last` go left.
    Threshold {
        last: u8,
        missing_left: bool,
    },
    Categories(Members),
}

/// One tree's penalties and limits, in steps of its grid.
#[derive(Clone, Copy, Debug)]
pub struct Criterion {
    pub grid: Grid,
    l1: f64,
    pub l2: f64,
    min_hessian: f64,
    min_rows: u32,
    pub categories: CategoryRules,
}

/// Room for the scores of a column's thresholds.
pub type Scores = [f64x2; DENSE_BINS / 2];

impl Criterion {
    pub fn new(settings: &Settings, grid: Grid, units: &Units) -> Self {
        let [gradient_steps, hessian_steps] = grid.steps();
        let rows = |rows: f64| rows * units.row_hessian * hessian_steps;
        let rules = settings.categories;
        Self {
            grid,
            l1: settings.l1 / units.weight / units.label * gradient_steps,
            // A larger penalty changes nothing, but would overflow.
            l2: (settings.l2 / units.weight * hessian_steps).min(1e100).round(),
            min_hessian: rows(MIN_HESSIAN).max(1.0),
            min_rows: settings.min_leaf_rows.max(1),
            categories: CategoryRules {
                smoothing: rows(rules.smoothing),
                l2: rows(rules.l2),
                ..rules
            },
        }
    }

    /// Whether these rows may be a leaf.
    #[inline]
    pub fn allows(&self, sums: &Sums) -> bool {
        (self.grid.rows(sums) >= self.min_rows) & (self.grid.hessian(sums) >= self.min_hessian)
    }

    /// Whether these rows could be two leaves.
    pub fn can_split(&self, sums: &Sums) -> bool {
        self.grid.rows(sums) / 2 >= self.min_rows
            && self.grid.hessian(sums) / 2.0 >= self.min_hessian
    }

    fn shrunk_gradient(&self, sums: &Sums) -> f64 {
        (sums.gradient().abs() - self.l1).max(0.0).copysign(sums.gradient())
    }

    /// Twice the fall in loss that a leaf of these rows promises.
    pub fn score(&self, sums: &Sums, l2: f64) -> f64 {
        let gradient = self.shrunk_gradient(sums);
        gradient * gradient / (self.grid.hessian(sums) + l2)
    }

    /// The Newton step of a leaf, in the units of the gradients.
    pub fn step(&self, sums: &Sums, l2: f64) -> f64 {
        let [gradient_steps, hessian_steps] = self.grid.steps();
        let hessian = self.grid.hessian(sums).max(self.min_hessian) + l2;
        -self.shrunk_gradient(sums) / hessian * (hessian_steps / gradient_steps)
    }

    /// A gain in the units of the loss.
    pub fn plain_gain(&self, gain: f64, units: &Units) -> f64 {
        let [gradient_steps, hessian_steps] = self.grid.steps();
        let gain = gain * hessian_steps / gradient_steps / gradient_steps;
        gain * units.weight * units.label * units.label
    }
}

/// The search of one leaf, column by column. Every histogram that it reads holds running sums.
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    pub criterion: &'a Criterion,
    pub total: Sums,
    /// The score of the leaf as it is.
    unsplit: f64,
    reader: Reader,
    /// The leaf's gradient over its Hessian, and that Hessian, which holds both sides' penalties.
    mean: f64,
    hessian: f64,
}

impl<'a> Scan<'a> {
    pub fn new(criterion: &'a Criterion, total: Sums) -> Self {
        let Criterion { grid, l2, .. } = *criterion;
        let hessian = grid.hessian(&total) + 2.0 * l2;
        Self {
            criterion,
            total,
            unsplit: criterion.score(&total, l2),
            reader: grid.reader(Sums::ZERO, l2),
            mean: total.gradient() / hessian,
            hessian,
        }
    }

    /// The gain of two leaves with this score, if it is real and reaches `floor`.
    #[inline]
    pub fn gain(&self, score: f64, floor: f64) -> Option<f64> {
        Some(score - self.unsplit).filter(|&gain| gain >= floor && gain > NOISE * self.unsplit)
    }

    /// Whether a side has at least half the rows.
    pub fn is_larger(&self, side: Sums) -> bool {
        self.criterion.grid.rows(&side) >= self.criterion.grid.rows(&(self.total - side))
    }

    /// The best threshold, if its gain reaches `floor`. With a `draw`, that picks the threshold.
    #[inline(always)]
    pub fn threshold(&self, running: &[Sums], floor: f64, draw: Option<u64>, scores: &mut Scores) -> Option<Candidate> {
        let is_short = running.len() <= SHORT && running[0] == Sums::ZERO;
        if is_short && !self.might_reach(&self.reader, &running[1..running.len() - 1], floor) {
            return None;
        }
        self.best_threshold(running, floor, draw, scores)
    }

    /// Whether any threshold might reach `floor`. Nearly all columns fail this test, which is
    /// cheaper than their scores: without `l1`, two leaves of Hessians a and b score
    /// G^2 / H + H d^2 / (a b), where d is the left one's gradient less a G / H.
    #[inline(always)]
    fn might_reach(&self, reader: &Reader, running: &[Sums], floor: f64) -> bool {
        let needed = (self.unsplit + floor) * (1.0 - NOISE) / self.hessian - self.mean * self.mean;
        let [mean, hessian, needed] = [self.mean, self.hessian, needed].map(f64x2::splat);
        let reaches = |pair: [Sums; 2]| {
            let (left, left_hessian) = reader.read(pair);
            let excess = left - mean * left_hessian;
            (excess * excess).simd_gt(needed * left_hessian * (hessian - left_hessian))
        };
        let (eights, rest) = running.as_chunks::<8>();
        let mut found = f64x2::ZERO;
        for &[a, b, c, d, e, f, g, h] in eights {
            found |= (reaches([a, b]) | reaches([c, d])) | (reaches([e, f]) | reaches([g, h]));
        }
        for pair in rest.chunks(2) {
            found |= reaches([pair[0], pair[pair.len() - 1]]);
        }
        found.any()
    }

    #[inline(never)]
    fn best_threshold(
        &self,
        running: &[Sums],
        mut floor: f64,
        draw: Option<u64>,
        scores: &mut Scores,
    ) -> Option<Candidate> {
        let grid = &self.criterion.grid;
        let (missing, numbers) = (running[0], &running[1..]);
        let has_missing = grid.rows(&missing) > 0;
        let mut best = None;
        for missing_left in [false, true].into_iter().take(1 + usize::from(has_missing)) {
            let base = if missing_left { Sums::ZERO } else { missing };
            let mut allowed = self.allowed(numbers, base);
            if allowed.is_empty() {
                continue;
            }
            if let Some(draw) = draw {
                allowed.start += (((draw >> 32) * allowed.len() as u64) >> 32) as usize;
                allowed.end = allowed.start + 1;
            }
            let tried = &numbers[allowed.clone()];
            if !self.might_reach(&grid.reader(base, self.criterion.l2), tried, floor) {
                continue;
            }
            let top = self.score_all(tried, base, scores);
            let Some(gain) = self.gain(top, floor) else { continue };
            let scores: &[f64] = bytemuck::cast_slice(scores);
            let first = scores.iter().position(|&score| score == top)?;
            // Rows that the leaf has not seen are best served by the middle of a gap.
            let gap = tried[first..].iter().take_while(|&&sums| sums == tried[first]).count();
            let left = tried[first] - base;
            let ends_numbers = allowed.start + first + gap == numbers.len();
            let last =
                1 + allowed.start + first + if ends_numbers { gap - 1 } else { (gap - 1) / 2 };
            let missing_left = if has_missing { missing_left } else { self.is_larger(left) };
            let cut = Cut::Threshold { last: last as u8, missing_left };
            best = Some(Candidate { gain, cut, left, l2: self.criterion.l2 });
            floor = gain.next_up();
        }
        best
    }

    /// The thresholds that leave enough on both sides.
    #[inline]
    fn allowed(&self, running: &[Sums], base: Sums) -> Range<usize> {
        let all = self.total + base;
        let first = running.partition_point(|&sums| !self.criterion.allows(&(sums - base)));
        first..running.partition_point(|&sums| self.criterion.allows(&(all - sums)))
    }

    /// Scores thresholds two at a time, and returns the top score.
    fn score_all(&self, running: &[Sums], base: Sums, scores: &mut Scores) -> f64 {
        let Criterion { grid, l1, l2, .. } = *self.criterion;
        let reader = grid.reader(base, l2);
        let gradient = f64x2::splat(self.total.gradient());
        let hessian = f64x2::splat(self.hessian);
        let square = |gradient: f64x2| {
            let shrunk = (gradient.abs() - l1).fast_max(f64x2::ZERO);
            shrunk * shrunk
        };
        let mut top = f64x2::ZERO;
        let mut score = |pair: [Sums; 2]| {
            let (left, left_hessian) = reader.read(pair);
            let right_hessian = hessian - left_hessian;
            let both = square(left) * right_hessian + square(gradient - left) * left_hessian;
            let scores = both / (left_hessian * right_hessian);
            top = top.fast_max(scores);
            scores
        };
        let (pairs, rest) = running.as_chunks::<2>();
        pairs.iter().zip(&mut *scores).for_each(|(&pair, out)| *out = score(pair));
        if let [last] = *rest {
            scores[pairs.len()] = score([last; 2]);
        }
        let [even, odd] = top.to_array();
        if even > odd { even } else { odd }
    }
}
