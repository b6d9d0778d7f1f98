//! Grows the trees of a round, one for each score.
//!
//! Threads lose time at every split of a small tree that they share. So where there are classes
//! enough, each thread grows whole trees by itself.

use super::binning::{BinMatrix, Columns};
use super::grower::{Grower, Grown, TreeContext};
use super::settings::Settings;
use crate::error::Result;
use crate::num::parallel;
use crate::task::{finish, pause};

/// The cost, in nanoseconds, of the largest tree that may grow without a pause.
const LARGEST_TREE: f64 = 8e6;

/// How many such trees a thread grows between two pauses. Fewer would leave threads waiting.
const TREES_A_WAVE: usize = 5;

/// One that all threads work for, or one for each thread.
pub struct Growers(Vec<Grower>);

impl Growers {
    pub async fn new(
        columns: &Columns,
        bins: &BinMatrix,
        settings: &Settings,
        scores: usize,
    ) -> Result<Self> {
        let threads = settings.threads;
        // Sharing a small tree is four fifths efficient, and seldom three times as fast.
        let speed_up = scores as f64 / scores.div_ceil(threads) as f64;
        let go_alone = speed_up >= (0.8 * threads as f64).min(3.0)
            && tree_cost(columns, bins, settings.leaves) < LARGEST_TREE;
        let (count, threads) = if go_alone { (threads.min(scores), 1) } else { (1, threads) };
        let mut growers = Vec::new();
        for _ in 0..count {
            growers.push(Grower::new(columns, bins, settings.leaves, threads).await?);
        }
        Ok(Self(growers))
    }

    pub async fn grow(&mut self, contexts: Vec<TreeContext<'_>>) -> Vec<Grown> {
        if let [shared] = &mut self.0[..] {
            let mut grown = Vec::new();
            for context in contexts {
                grown.push(shared.grow(context).await);
                pause().await;
            }
            return grown;
        }
        let mut grown = Vec::new();
        grown.resize_with(contexts.len(), || None);
        let (trees, cost) = (contexts.into_iter().zip(&mut grown), parallel::SLICE / TREES_A_WAVE);
        let grow = |grower: &mut Grower, (context, out): (_, &mut _)| {
            *out = Some(finish(grower.grow(context)))
        };
        parallel::paced_with(&mut self.0, trees, cost, grow).await;
        grown.into_iter().flatten().collect()
    }
}

/// About the nanoseconds that one thread takes for a tree, in which it adds each row three times.
fn tree_cost(columns: &Columns, bins: &BinMatrix, leaves: usize) -> f64 {
    let entries: usize = bins.sparse.iter().map(|column| column.rows.len()).sum();
    let all_bins: usize = columns.all.iter().map(|column| column.bins).sum();
    let additions = bins.rows() as f64 * (bins.dense + 4) as f64 + 3.0 * entries as f64;
    // Each split scans the bins, partitions all rows, and looks through the leaves.
    let split = 4.0 * all_bins as f64 + bins.rows() as f64 / 4.0 + leaves as f64;
    3.0 * additions + leaves as f64 * split
}
