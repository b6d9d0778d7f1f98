//! The quadratic model of one score's loss, on which a sweep makes its coordinate updates.
//!
//! The intercept is always at its best: it moves with each weight, which centres every column.

use super::columns::{Columns, GradientPair};
use super::gram::Gram;
use crate::linear::centring::centred_curvature;
use crate::linear::matrix::Design;
use crate::linear::matrix::kernels::BLOCK;
use crate::linear::penalty::{ElasticNet, Penalty};
use crate::num::parallel;
use crate::num::vector::add_scaled;

/// What a visit to a column costs beside its entries, in entries.
const OVERHEAD: usize = 16;

/// The loss as a function of one weight.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parabola {
    pub slope: f64,
    pub curvature: f64,
    /// The column's sum of h x, which says how far the intercept follows.
    pub sum: f64,
}

impl Parabola {
    /// The decrease in the objective when the weight moves.
    #[inline]
    pub fn decrease(&self, term: ElasticNet, from: f64, to: f64) -> f64 {
        let change = to - from;
        let smooth = self.slope + self.curvature * change / 2.0 + term.l2 * (from + to) / 2.0;
        term.l1 * (from.abs() - to.abs()) - change * smooth
    }
}

/// What the slopes are worked out from.
pub enum Basis<'a> {
    /// Each row's derivatives, but for the intercept's change.
    Rows { columns: Columns<'a>, pairs: &'a mut [GradientPair] },
    /// Every column's slope, kept current.
    Gram { gram: &'a Gram, slopes: &'a mut [f64] },
}

pub struct Quadratic<'a> {
    basis: Basis<'a>,
    pub penalty: &'a Penalty,
    /// One score's weights, without the intercept.
    pub weights: &'a mut [f64],
    /// One over the sum of h, or zero without an intercept.
    inverse_total: f64,
    /// The change in the intercept so far.
    pub shift: f64,
    /// The decrease in the objective so far.
    pub decrease: f64,
    /// The entries of the data read so far.
    pub read: u64,
}

impl<'a> Quadratic<'a> {
    /// Starts by moving the intercept, whose slope is `total_slope`.
    pub fn new(
        basis: Basis<'a>,
        penalty: &'a Penalty,
        weights: &'a mut [f64],
        total_slope: f64,
        inverse_total: f64,
    ) -> Self {
        let shift = -total_slope * inverse_total;
        let decrease = -total_slope * shift / 2.0;
        Self { basis, penalty, weights, inverse_total, shift, decrease, read: 0 }
    }

    pub fn parabola(&self, column: usize) -> Parabola {
        match &self.basis {
            Basis::Rows { columns, pairs } => {
                let [slope, sum, square] = columns.sums(column, pairs);
                let curvature = centred_curvature(square, sum * self.inverse_total * sum);
                Parabola { slope: slope + sum * self.shift, curvature, sum }
            }
            Basis::Gram { gram, slopes } => {
                let (curvature, sum) = (gram.row(column)[column], gram.sums()[column]);
                Parabola { slope: slopes[column], curvature, sum }
            }
        }
    }

    /// The work of moving a weight.
    #[inline]
    pub fn cost(&self, column: usize) -> usize {
        match &self.basis {
            Basis::Rows { columns, .. } => columns.len(column),
            Basis::Gram { slopes, .. } => slopes.len() / 2,
        }
    }

    /// The largest decrease that moving this weight alone can bring.
    pub fn gain(&self, column: usize, parabola: &Parabola) -> f64 {
        let (term, weight) = (self.penalty.of(column), self.weights[column]);
        parabola.decrease(term, weight, term.minimiser(weight, parabola.slope, parabola.curvature))
    }

    /// Updates the first of some `columns`, as many as fit between two pauses, and cuts them off.
    pub fn update_some(&mut self, columns: &mut &[u32], damping: f64) {
        let mut work = 0;
        while work < 8 * BLOCK
            && let Some(&column) = columns.split_off_first()
        {
            self.update(column as usize, damping);
            work += self.cost(column as usize) + OVERHEAD;
        }
    }

    /// Moves a weight `damping` of the way to its best value, and returns the change.
    pub fn update(&mut self, column: usize, damping: f64) -> f64 {
        let parabola = &self.parabola(column);
        let weight = self.weights[column];
        let term = self.penalty.of(column);
        let best = term.minimiser(weight, parabola.slope, parabola.curvature);
        // A damped step would never reach zero.
        let goal = if best == 0.0 { 0.0 } else { term.allowed(weight + damping * (best - weight)) };
        self.move_to(column, parabola, goal);
        goal - weight
    }

    fn move_to(&mut self, column: usize, parabola: &Parabola, goal: f64) {
        let weight = std::mem::replace(&mut self.weights[column], goal);
        let change = goal - weight;
        if let Basis::Rows { columns, .. } = &self.basis {
            self.read += columns.len(column) as u64 * (1 + u64::from(change != 0.0));
        }
        if change == 0.0 {
            return;
        }
        self.decrease += parabola.decrease(self.penalty.of(column), weight, goal);
        self.shift -= parabola.sum * self.inverse_total * change;
        match &mut self.basis {
            Basis::Rows { columns, pairs } => columns.shift(column, change, pairs),
            Basis::Gram { gram, slopes } => add_scaled(slopes, change, gram.row(column)),
        }
    }

    /// On a Gram matrix, moves all weights to `goals`, and back again if that brings no decrease.
    pub fn try_point(&mut self, goals: &[f64]) {
        let (origin, decrease) = (self.weights.to_vec(), self.decrease);
        for goals in [goals, &origin] {
            for (column, &goal) in goals.iter().enumerate() {
                self.move_to(column, &self.parabola(column), self.penalty.of(column).allowed(goal));
            }

            if self.decrease > decrease {
                return;
            }
        }
    }

    /// The parabolas of many columns, on all threads.
    pub async fn parabolas(&mut self, columns: &[u32]) -> Vec<Parabola> {
        let mut all = vec![Parabola::default(); columns.len()];
        let (mut left, mut free, mut pieces) = (columns, &mut all[..], Vec::new());
        let (mut count, mut work, mut total) = (0, 0, 0);
        while count < left.len() {
            let cost = self.cost(left[count] as usize);
            (count, work, total) = (count + 1, work + cost + OVERHEAD, total + cost as u64);
            if work >= BLOCK || count == left.len() {
                pieces.extend(left.split_off(..count).zip(free.split_off_mut(..count)));
                (count, work) = (0, 0);
            }
        }
        parallel::paced(pieces.into_iter(), BLOCK, |(columns, out)| {
            out.iter_mut().zip(columns).for_each(|(out, &at)| *out = self.parabola(at as usize));
        })
        .await;
        if let Basis::Rows { .. } = self.basis {
            self.read += total;
        }
        all
    }

    /// The change in the intercept that [`Self::add_products`] leaves out of the slopes.
    pub fn pending_shift(&self) -> f64 {
        if let Basis::Rows { .. } = self.basis { self.shift } else { 0.0 }
    }

    /// About how many entries of the data [`Self::add_products`] reads.
    pub fn reach(&self, design: &Design<'_>, column: usize) -> usize {
        let Basis::Rows { columns, .. } = self.basis else { return 0 };
        columns.len(column).saturating_mul(design.entries() / design.rows() + 1)
    }

    /// Adds what a change in one weight does to every column's slope, at that column's place. On a
    /// Gram matrix, places are in order.
    pub fn add_products(
        &mut self,
        design: &Design<'_>,
        moved: usize,
        change: f64,
        places: &[u32],
        out: &mut [f64],
    ) {
        let (columns, pairs) = match &self.basis {
            Basis::Rows { columns, pairs } => (*columns, &**pairs),
            Basis::Gram { gram, .. } => {
                return add_scaled(&mut out[..places.len()], change, gram.row(moved));
            }
        };

        for at in 0..columns.len(moved) {
            let (row, value) = columns.entry(moved, at);
            let (factor, mut read) = (pairs[row].to_array()[1] * value * change, 0);
            design.for_each_entry(row, |column, value| {
                out[places[column] as usize] += factor * value;
                read += 1;
            });
            self.read += read;
        }
    }
}
