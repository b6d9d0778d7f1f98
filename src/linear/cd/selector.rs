//! The order in which a sweep visits the columns.

use super::greedy;
use super::quadratic::Quadratic;
use crate::error::Result;
use crate::linear::design::Design;
use crate::num::Random;
use crate::options::{Selector, TrainOptions};
use crate::task::pause;

pub struct Sweeper {
    pub selector: Selector,
    pub top_k: Option<usize>,
    /// The share of each coordinate's best change that is made.
    pub damping: f64,
    random: Random,
    /// The columns of the last sweep, in order.
    pub visited: Vec<u32>,
}

impl Sweeper {
    pub fn new(options: &TrainOptions) -> Self {
        let selector = options.selector();
        // Nobody expects a seed to matter to `cyclic`.
        let seed = options.seed.filter(|_| selector != Selector::Cyclic);
        Self {
            selector,
            top_k: options.top_k.map(|most| most as usize),
            damping: options.learning_rate.unwrap_or(1.0),
            random: Random::new(seed.unwrap_or(0), 0),
            visited: Vec::new(),
        }
    }

    /// Makes one sweep over the `active` columns, in the order of a `selector`.
    pub async fn sweep(
        &mut self,
        selector: Selector,
        design: &Design<'_>,
        model: &mut Quadratic<'_>,
        active: &[u32],
    ) -> Result<()> {
        let most = self.top_k.unwrap_or(usize::MAX).min(active.len());
        self.visited.clear();
        self.visited.extend_from_slice(active);
        match selector {
            Selector::Cyclic => {}
            Selector::Shuffle => self.random.shuffle(&mut self.visited),
            Selector::Random => self.visited.fill_with(|| active[self.random.below(active.len())]),
            Selector::Thrifty => {
                let parabolas = model.parabolas(active).await;
                // The leading bits of a positive number order it as they would a whole one.
                let key = |(&column, parabola): (&u32, _)| {
                    let promise = model.promise(column as usize, parabola);
                    let promise = if promise > 0.0 { promise } else { 0.0 };
                    (!promise.to_bits() >> 32 << 32) | u64::from(column)
                };
                let mut ranking: Vec<u64> = active.iter().zip(&parabolas).map(key).collect();
                ranking.sort_unstable();
                self.visited = ranking[..most].iter().map(|&key| key as u32).collect();
            }
            Selector::Greedy => {
                self.visited.clear();
                return greedy::sweep(
                    design,
                    model,
                    active,
                    (most, self.damping),
                    &mut self.visited,
                )
                .await;
            }
        }
        let mut left = &self.visited[..];
        while !left.is_empty() {
            model.update_some(&mut left, self.damping);
            pause().await;
        }
        Ok(())
    }
}
