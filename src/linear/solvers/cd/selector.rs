//! The order in which a sweep visits the columns.

use super::greedy;
use super::quadratic::Quadratic;
use crate::error::Result;
use crate::linear::matrix::Design;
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
        Self {
            selector: options.selector(),
            top_k: options.top_k.map(|most| most as usize),
            damping: options.learning_rate.unwrap_or(1.0),
            random: Random::new(options.seed.unwrap_or(0), 0),
            visited: Vec::new(),
        }
    }

    /// Makes one sweep over the `active` columns.
    pub async fn sweep(
        &mut self,
        design: &Design<'_>,
        model: &mut Quadratic<'_>,
        active: &[u32],
    ) -> Result<()> {
        let most = self.top_k.unwrap_or(usize::MAX).min(active.len());
        self.visited.clear();
        self.visited.extend_from_slice(active);
        match self.selector {
            Selector::Cyclic => {}
            Selector::Shuffle => self.random.shuffle(&mut self.visited),
            Selector::Random => self.visited.fill_with(|| active[self.random.below(active.len())]),
            Selector::Thrifty => {
                let parabolas = model.parabolas(active).await;
                let gain = |(&column, parabola): (&u32, _)| {
                    (model.gain(column as usize, parabola).max(0.0), column)
                };
                let mut ranking: Vec<_> = active.iter().zip(&parabolas).map(gain).collect();
                ranking.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
                self.visited = ranking[..most].iter().map(|&(_, column)| column).collect();
            }
            Selector::Greedy => {
                self.visited.clear();
                return greedy::sweep(design, model, active, most, self.damping, &mut self.visited)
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
