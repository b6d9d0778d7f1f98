//! After a sweep on the rows, the best point of the quadratic model in the span of the sweep's step
//! and the steps before it. Their changes in the scores are known, so this reads no column, and it
//! does for correlated columns what conjugate gradient does for steepest descent.
//!
//! Elad, Matalon and Zibulevsky 2007, "Coordinate and subspace optimization methods for linear
//! least squares with non-quadratic regularization".

use std::mem::swap;

use super::columns::{Columns, GradientPair};
use super::small_system::solve;
use crate::error::Result;
use crate::linear::objective::Objective;
use crate::linear::penalty::Penalty;
use crate::linear::solvers::step::Pace;
use crate::linear::vectors;
use crate::num::memory;

/// The sweep's step and two earlier ones. More gain little.
const STEPS: usize = 3;
/// The most that mixing may magnify the rounding errors of a sweep.
const MAX_ERROR: f64 = 1e4;

/// A change in the weights, and the change in the scores that it makes.
struct Direction {
    weights: Vec<f64>,
    scores: Vec<f64>,
    /// A bound on how far the two disagree, in a sweep's rounding errors. Zero while there is none.
    error: f64,
}

pub struct Subspace {
    /// Room for the sweep's step, and then the earlier ones from the latest back.
    steps: [Direction; STEPS],
}

/// What a sweep did to the quadratic model at the weights `before`.
pub struct Sweep<'a> {
    pub columns: Columns<'a>,
    pub gradients: &'a [f64],
    /// For the rows' Hessians.
    pub pairs: &'a [GradientPair],
    pub before: &'a [f64],
    pub after: &'a mut Vec<f64>,
    /// In the scores.
    pub change: &'a mut Vec<f64>,
}

impl Subspace {
    pub fn new(objective: &Objective<'_>) -> Result<Self> {
        let zeros = || -> Result<_> {
            let weights = memory::filled(0.0, objective.features(), 1)?;
            Ok(Direction { weights, scores: objective.row_zeros()?, error: 0.0 })
        };
        Ok(Self { steps: [zeros()?, zeros()?, zeros()?] })
    }

    /// Forgets the earlier steps.
    pub fn restart(&mut self) {
        self.steps.iter_mut().for_each(|step| step.error = 0.0);
    }

    /// Moves the end of a sweep to a better point, if there is one.
    pub async fn extend(&mut self, penalty: &Penalty, mut sweep: Sweep<'_>) {
        self.steps[0].copy(&sweep, 1.0);
        if self.steps[1].error > 0.0
            && let Some(error) = self.search(penalty, &mut sweep).await
        {
            self.steps[0].copy(&sweep, error);
        }
        self.steps.rotate_right(1);
    }

    /// If it has moved the end, returns the error of the whole step.
    async fn search(&mut self, penalty: &Penalty, sweep: &mut Sweep<'_>) -> Option<f64> {
        let Sweep { columns, gradients, pairs, after, change, .. } = sweep;
        // A weight at a kink of the penalty stays there, and one that would cross it stops there.
        let has_kink = |column: usize| penalty.of(column).has_kink();
        for step in &mut self.steps {
            step.clear(*columns, |at, _| after[at] == 0.0 && has_kink(at)).await;
        }
        let [a, b, c] = &self.steps;
        let terms = |slope: f64, curvature: f64, rounded: f64, [x, y, z]: [f64; STEPS]| {
            let [hx, hy, hz] = [curvature * x, curvature * y, curvature * z];
            let noise = (slope * rounded) * (slope * rounded);
            [slope * x, slope * y, slope * z, hx * x, hx * y, hx * z, hy * y, hy * z, hz * z, noise]
        };
        let hessian = |row: usize| pairs[row].to_array()[1];
        let of_rows = vectors::sum(change.len(), |row| {
            let along = [a.scores[row], b.scores[row], c.scores[row]];
            // A sweep finds the change in a score from that in its gradient.
            let rounded = if hessian(row) > 0.0 { gradients[row] / hessian(row) } else { 0.0 };
            terms(gradients[row] + hessian(row) * change[row], hessian(row), rounded, along)
        });
        let of_penalty = vectors::sum(after.len(), |at| {
            let (term, along) = (penalty.of(at), [a.weights[at], b.weights[at], c.weights[at]]);
            terms(term.residual(after[at], 0.0), term.l2, after[at], along)
        });
        let [x, y, z, xx, xy, xz, yy, yz, zz, noise] =
            std::array::from_fn(|at| of_rows[at] + of_penalty[at]);
        let (mut products, mut descents) =
            ([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]], [-x, -y, -z]);
        for at in 0..STEPS {
            if self.steps[at].error == 0.0 || products[at][at] == 0.0 {
                (0..STEPS)
                    .for_each(|other| (products[at][other], products[other][at]) = (0.0, 0.0));
                (products[at][at], descents[at]) = (1.0, 0.0);
            }
        }
        let [x, y, z] = solve(products, descents);
        // Near the minimum, the errors in the scores would be taken for a way down.
        let gain = (x * descents[0] + y * descents[1] + z * descents[2]) / 2.0;
        let error = 1.0 + x.abs() * a.error + y.abs() * b.error + z.abs() * c.error;
        if !(error <= MAX_ERROR && gain > 4.0 * f64::EPSILON * error * noise.sqrt()) {
            return None;
        }

        // The oldest step is needed no more, and takes the new point.
        let [a, b, new] = &mut self.steps;
        vectors::update(&mut new.weights, |at, old| {
            after[at] + (x * a.weights[at] + y * b.weights[at] + z * old)
        });
        vectors::update(&mut new.scores, |row, old| {
            change[row] + (x * a.scores[row] + y * b.scores[row] + z * old)
        });
        new.clear(*columns, |at, weight| weight * after[at] < 0.0 && has_kink(at)).await;
        let [of_rows] = vectors::sum(change.len(), |row| {
            let (from, to) = (change[row], new.scores[row]);
            [(gradients[row] + hessian(row) * (from + to) / 2.0) * (to - from)]
        });
        let [of_penalty] = vectors::sum(after.len(), |at| {
            [penalty.of(at).value(new.weights[at]) - penalty.of(at).value(after[at])]
        });
        (of_rows + of_penalty < 0.0).then(|| {
            swap(*after, &mut new.weights);
            swap(*change, &mut new.scores);
            error
        })
    }
}

impl Direction {
    fn copy(&mut self, Sweep { before, after, change, .. }: &Sweep<'_>, error: f64) {
        self.error = error;
        vectors::update(&mut self.weights, |at, _| after[at] - before[at]);
        self.scores.copy_from_slice(change);
    }

    /// Sets to zero the columns' weights that are `chosen`, and takes their part out of the scores.
    async fn clear(&mut self, columns: Columns<'_>, chosen: impl Fn(usize, f64) -> bool) {
        let mut pace = Pace::default();
        for column in 0..self.weights.len() - 1 {
            let weight = self.weights[column];
            if weight != 0.0 && chosen(column, weight) {
                self.weights[column] = 0.0;
                columns.add_to(column, -weight, &mut self.scores);
                pace.spend(columns.len(column)).await;
            }
        }
    }
}
