//! Leaf values for the quantile loss, whose gradients give a direction but no distance.

use super::binning::WORD;
use super::partition::Partition;
use super::rows::{RowBlock, Rows, set_bits};
use crate::error::Result;
use crate::model::Leaf;
use crate::num::{memory, parallel, quantile};
use crate::task::pause;

/// A larger leaf's quantile is taken from evenly spaced rows.
const MOST_ROWS: u32 = 1 << 17;

/// Sets each leaf to the weighted quantile of its sampled rows' residuals.
pub async fn to_quantiles(
    leaves: &mut [Leaf],
    level: f64,
    rows: &Rows,
    residual: impl Fn(usize) -> f64,
) -> Result<()> {
    let room = |leaf: &Leaf| memory::with_capacity(leaf.rows.min(MOST_ROWS) as usize);
    let mut residuals: Vec<Vec<(f64, f64)>> = leaves.iter().map(room).collect::<Result<_>>()?;
    let mut to_skip = vec![0; leaves.len()];
    for (at, block) in rows.bins.blocks.iter().enumerate() {
        let residual = |row: usize| residual(block.rows.start + row);
        let rows = (&rows.blocks[at], &rows.leaves[0][at]);
        collect(&mut residuals, &mut to_skip, leaves, rows, residual);
        pause().await;
    }
    let cost = 20 * residuals.iter().map(Vec::len).max().unwrap_or(0);
    let refit =
        |(leaf, residuals): (&mut Leaf, &mut Vec<_>)| leaf.value = quantile(residuals, level);
    parallel::paced(leaves.iter_mut().zip(&mut residuals), cost, refit).await;
    Ok(())
}

/// Adds a block's rows to their leaves' residuals, with their weights.
fn collect(
    residuals: &mut [Vec<(f64, f64)>],
    to_skip: &mut [u32],
    leaves: &[Leaf],
    (rows, places): (&RowBlock, &Partition),
    residual: impl Fn(usize) -> f64,
) {
    for (index, &word) in rows.sample.iter().enumerate() {
        for row in set_bits(word).map(|bit| index * WORD + bit) {
            let leaf = usize::from(places.of(row));
            if to_skip[leaf] == 0 {
                // This loss's Hessian is the row's weight in the sample.
                residuals[leaf].push((residual(row), rows.gradients[row][1].into()));
                to_skip[leaf] = leaves[leaf].rows.div_ceil(MOST_ROWS);
            }
            to_skip[leaf] -= 1;
        }
    }
}
