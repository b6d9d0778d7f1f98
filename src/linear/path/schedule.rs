//! The penalties of a path: where it starts, how it falls, and when it has gone far enough.

use crate::linear::objective::{Iterate, Objective};
use crate::num::{exp, ln};

/// The steps by which a tenfold fall is made. A ridge's loss changes more slowly than a lasso's.
const L1_STEPS: f64 = 10.0;
const L2_STEPS: f64 = 4.0;
/// A path plans to go this far below the penalty that the smallest column begins to feel.
const DEPTH: f64 = 1e-4;
/// It goes on by as much again while a step still takes this share off the loss.
const GAIN: f64 = 1e-3;
/// It ends early when the loss's relative rise, times the square of the decades since its least,
/// is this: 5% a decade later, or 20% after half of one.
const RISE: f64 = 0.05;
/// Columns count as no smaller than this share of the largest.
const SMALLEST: f64 = 1e-8;

pub struct Schedule {
    first: f64,
    steps_per_decade: f64,
    /// How many decades are planned.
    decades: f64,
}

impl Schedule {
    /// `start` is the constant model, with its gradient. Cheap steps are made twice as fine.
    pub fn new(objective: &Objective<'_>, start: &Iterate, is_l1: bool, is_cheap: bool) -> Self {
        let (width, intercept) = (objective.width(), objective.design().intercept);
        // Slopes and sizes are in the units that the penalty falls on.
        let (mut steepest, mut trace, mut least, mut most) = (0.0, 0.0, f64::MAX, 0.0);
        for (column, slopes) in objective.scaling.columns.iter().zip(start.gradient.chunks(width)) {
            let variance = column.square - if intercept { column.mean * column.mean } else { 0.0 };
            if variance > 1e-9 * column.square {
                let size = variance.sqrt() / column.penalty_factor;
                (trace, least, most) = (trace + size * size, size.min(least), size.max(most));
                for slope in slopes {
                    steepest = f64::max(steepest, slope.abs() / column.penalty_factor);
                }
            }
        }
        let range = (least / most).clamp(SMALLEST, 1.0);
        let (first, fall, steps) = if is_l1 {
            // Just above the largest slope, every weight is zero.
            (steepest * (1.0 + 1e-6), DEPTH * range, L1_STEPS)
        } else {
            // The trace bounds the Hessian's eigenvalues, so each weight is shrunk by 99% or more.
            let fall = DEPTH * (range * most) * (range * most) / (100.0 * trace);
            (100.0 * trace * objective.typical_curvature(objective.constant), fall, L2_STEPS)
        };
        let is_usable = first.is_normal() && (first * fall * DEPTH).is_normal();
        Self {
            first: if is_usable { first } else { 1.0 },
            steps_per_decade: if is_cheap { 2.0 * steps } else { steps },
            decades: decades(if is_usable { fall } else { DEPTH }),
        }
    }

    /// The ratio of a penalty to the one before it.
    pub fn ratio(&self) -> f64 {
        exp(-std::f64::consts::LN_10 / self.steps_per_decade)
    }

    /// The penalty of a step, from 0.
    pub fn penalty(&self, step: usize) -> f64 {
        self.first * exp(step as f64 * ln(self.ratio()))
    }

    /// The share of the planned path that this many steps make.
    pub fn done(&self, steps: usize) -> f64 {
        (steps as f64 / self.steps_per_decade / self.decades).min(1.0)
    }

    /// Whether a path with these held-out `losses`, none of which can be below `floor`, is over.
    pub fn is_over(&self, losses: &[f64], best: usize, floor: f64) -> bool {
        let [.., before, last] = *losses else { return false };
        let [depth, since] = [0, best].map(|from| (losses.len() - 1 - from) as f64);
        let (past_plan, since) =
            (depth / self.steps_per_decade - self.decades, since / self.steps_per_decade);
        let room = (losses[best] - floor).abs();
        (last - losses[best]) * since * since > RISE * room
            || past_plan >= 0.0 && before - last <= GAIN * room
            || past_plan >= decades(DEPTH)
    }
}

fn decades(fall: f64) -> f64 {
    -ln(fall) / std::f64::consts::LN_10
}
