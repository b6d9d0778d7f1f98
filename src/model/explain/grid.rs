//! The values of a column at which its effect is shown.

use crate::error::Result;
use crate::num::{argsort, memory};

/// How to choose among more distinct values than there are points.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    /// Even steps from the 5th to the 95th percentile, as in scikit-learn.
    Even,
    /// The values nearest to those steps, where others would mean nothing: dates and codes.
    Occurring,
    /// The commonest, for categories.
    Commonest,
}

/// Rising values, and how many of the cells lie at each or nearest to it. Missing cells do not count.
pub fn grid(cells: &[f64], points: usize, spacing: Spacing) -> Result<(Vec<f64>, Vec<usize>)> {
    let mut sorted = memory::collect(argsort(cells).into_iter().map(|at| cells[at as usize]))?;
    sorted.truncate(sorted.partition_point(|cell| !cell.is_nan()));
    let runs = || sorted.chunk_by(|a, b| a == b);
    if spacing == Spacing::Commonest || runs().nth(points - 1).is_none() {
        let mut kept: Vec<_> = runs().map(|run| Some((run[0], run.len()))).collect();
        let rarity: Vec<f64> = runs().map(|run| -(run.len() as f64)).collect();
        argsort(&rarity).into_iter().skip(points).for_each(|rare| kept[rare as usize] = None);
        return Ok(kept.into_iter().flatten().unzip());
    }
    let (mut low, mut high) = (percentile(&sorted, 0.05), percentile(&sorted, 0.95));
    // Nine rows in ten have the same value, and the others are all that there is to show.
    if low >= high {
        (low, high) = (sorted[0], sorted[sorted.len() - 1]);
    }
    let step = |point: usize| between(low, high, point as f64 / (points - 1) as f64);
    let mut values: Vec<f64> = (0..points).map(step).collect();
    if spacing == Spacing::Occurring {
        values.iter_mut().for_each(|value| *value = sorted[nearest(&sorted, *value)]);
    }
    values.dedup();
    let mut rows = vec![0; values.len()];
    runs().for_each(|run| rows[nearest(&values, run[0])] += run.len());
    Ok((values, rows))
}

fn between(low: f64, high: f64, share: f64) -> f64 {
    ((1.0 - share) * low + share * high).clamp(low, high)
}

/// With Cunnane's plotting positions, as SciPy's `mquantiles`. It needs two values.
fn percentile(sorted: &[f64], level: f64) -> f64 {
    let rank = sorted.len() as f64 * level + 0.4 + 0.2 * level;
    let below = (rank as usize).clamp(1, sorted.len() - 1);
    between(sorted[below - 1], sorted[below], (rank - below as f64).clamp(0.0, 1.0))
}

fn nearest(sorted: &[f64], value: f64) -> usize {
    let above = sorted.partition_point(|&other| other < value).min(sorted.len() - 1);
    above - usize::from(above > 0 && value - sorted[above - 1] <= sorted[above] - value)
}
