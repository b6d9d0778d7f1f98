//! The greedy selector's sweep: every update goes to the column with the largest gain, which is the
//! decrease in the objective that its own update brings.
//!
//! This is the GS-q rule of Nutini et al. 2015, "Coordinate descent converges faster with the
//! Gauss-Southwell rule than random selection".

use wide::f64x2;

use super::quadratic::Quadratic;
use crate::error::Result;
use crate::linear::matrix::Design;
use crate::linear::matrix::kernels::soft_threshold_pair;
use crate::linear::solvers::step::Pace;
use crate::num::memory;
use crate::num::vector::{add_scaled, constant};

/// A sweep ends when the best gain is below this share of its first.
const NEGLIGIBLE: f64 = 1e-7;
/// The most products of columns that a sweep caches.
const MAX_CACHED: usize = 1 << 22;

/// What the gains of two columns rest on, apart from their slopes.
#[derive(Clone, Copy, Default)]
struct Pair {
    weight: f64x2,
    /// With the L2 penalty's.
    curvature: f64x2,
    inverse_curvature: f64x2,
    l1: f64x2,
    sign: f64x2,
    /// How the slope follows the intercept.
    sum: f64x2,
}

/// Makes at most `most` updates among the `active` columns, and appends each to `visited`.
pub async fn sweep(
    design: &Design<'_>,
    model: &mut Quadratic<'_>,
    active: &[u32],
    most: usize,
    damping: f64,
    visited: &mut Vec<u32>,
) -> Result<()> {
    let mut pairs = memory::filled(Pair::default(), active.len().div_ceil(2), 1)?;
    // With the L2 penalty's. Columns that are not active share the last place, which is not read.
    let mut slopes = memory::filled(0.0, 2 * pairs.len() + 1, 1)?;
    let mut places = memory::filled(2 * pairs.len() as u32, design.columns(), 1)?;
    let parabolas = model.parabolas(active).await;
    for (place, (&column, parabola)) in active.iter().zip(&parabolas).enumerate() {
        let (term, weight) = (model.penalty.of(column as usize), model.weights[column as usize]);
        let (pair, curvature) = (&mut pairs[place / 2], parabola.curvature + term.l2);
        let set = |field: &mut f64x2, value: f64| field.as_mut_array()[place % 2] = value;
        set(&mut pair.weight, weight);
        set(&mut pair.curvature, curvature);
        set(&mut pair.inverse_curvature, if curvature > 0.0 { 1.0 / curvature } else { 0.0 });
        set(&mut pair.l1, term.l1);
        set(&mut pair.sign, term.sign);
        set(&mut pair.sum, parabola.sum);
        slopes[place] = parabola.slope + term.l2 * weight;
        places[column as usize] = place as u32;
    }

    let mut cached = memory::filled(Vec::new(), active.len(), 1)?;
    let mut room = MAX_CACHED / slopes.len();
    let (start, mut least, mut pace) = (model.pending_shift(), 0.0, Pace::default());
    for _ in 0..most {
        let shift = model.pending_shift() - start;
        let Some((place, gain)) = best_gain(&pairs, &slopes, shift, least) else { break };
        least = least.max(NEGLIGIBLE * gain);
        let (column, before) = (active[place] as usize, model.read);
        let change = model.update(column, damping);
        visited.push(column as u32);
        pairs[place / 2].weight.as_mut_array()[place % 2] = model.weights[column];
        slopes[place] += model.penalty.of(column).l2 * change;

        let products = &mut cached[place];
        // A long column is chosen again and again, and its rows cost more than its products.
        if products.is_empty() && room > 0 && model.reach(design, column) > slopes.len() {
            (*products, room) = (memory::filled(0.0, slopes.len(), 1)?, room - 1);
            model.add_products(design, column, 1.0, &places, products);
        }
        if products.is_empty() {
            model.add_products(design, column, change, &places, &mut slopes);
        } else {
            add_scaled(&mut slopes, change, products);
        }
        pace.spend(slopes.len() + (model.read - before) as usize).await;
    }
    Ok(())
}

/// The place and the gain of the first best column, if that is above `least`.
fn best_gain(pairs: &[Pair], slopes: &[f64], shift: f64, least: f64) -> Option<(usize, f64)> {
    let (mut best, mut bar) = (None, f64x2::splat(least));
    let [shift, half, sign] = [shift, 0.5, -0.0].map(constant);
    let size = |value: f64x2| (value | sign) ^ sign;
    for (index, (pair, slopes)) in pairs.iter().zip(slopes.as_chunks().0).enumerate() {
        let slope = f64x2::from_array(*slopes) + pair.sum * shift;
        let goal = soft_threshold_pair(pair.curvature * pair.weight - slope, pair.l1)
            * pair.inverse_curvature;
        let goal = goal & (goal * pair.sign).simd_ge(f64x2::ZERO);
        let change = goal - pair.weight;
        let gain = pair.l1 * (size(pair.weight) - size(goal))
            - change * (slope + pair.curvature * change * half);
        if gain.simd_gt(bar).any() {
            let gains = gain.to_array();
            let lane = usize::from(gains[1] > gains[0]);
            (best, bar) = (Some((2 * index + lane, gains[lane])), f64x2::splat(gains[lane]));
        }
    }
    best
}
