//! What training keeps for each row, block by block.

use super::bins::Bins;
use super::block::{BinBlock, WORD};
use super::partition::{Leaves, list_rows};
use super::sums::{Gradient, Grid, Sums};
use crate::error::Result;
use crate::num::memory;
use crate::task::pause;

pub struct RowBlock {
    pub rows: usize,
    /// Score by score.
    pub gradients: Vec<Gradient>,
    /// A bit for each row whose weight is not zero.
    pub weighted: Vec<u64>,
    /// A bit for each row that this round learns from.
    pub sample: Vec<u64>,
    /// The rows' leaves in the latest tree of each score.
    pub leaves: Vec<Leaves>,
    picked: Vec<u16>,
    picked_count: usize,
}

impl RowBlock {
    pub async fn all(
        bins: &Bins,
        weights: Option<&[f64]>,
        scores: usize,
        leaves: usize,
    ) -> Result<Vec<Self>> {
        let mut blocks = memory::with_capacity(bins.blocks.len())?;
        for block in &bins.blocks {
            blocks.push(Self::new(block, weights, scores, leaves)?);
            pause().await;
        }
        Ok(blocks)
    }

    #[cfg_attr(for_size, optimize(speed), inline(never))]
    fn new(
        block: &BinBlock,
        weights: Option<&[f64]>,
        scores: usize,
        leaves: usize,
    ) -> Result<Self> {
        let word = |first: usize| {
            let rows = first..block.rows.end.min(first + WORD);
            let Some(weights) = weights else { return u64::MAX >> (WORD - rows.len()) };
            weights[rows].iter().rfold(0, |word, &weight| word << 1 | u64::from(weight > 0.0))
        };
        let weighted = || memory::collect(block.rows.clone().step_by(WORD).map(word));
        Ok(Self {
            rows: block.rows.len(),
            gradients: memory::filled([0.0; 2], block.rows.len(), scores)?,
            weighted: weighted()?,
            sample: weighted()?,
            leaves: (0..scores).map(|_| Leaves::new(block, leaves)).collect::<Result<_>>()?,
            picked: memory::filled(0, block.padded_rows(), 1)?,
            picked_count: 0,
        })
    }

    pub fn gradients(&self, score: usize) -> &[Gradient] {
        &self.gradients[score * self.rows..][..self.rows]
    }

    /// Lists the sampled rows of a leaf, for [`Self::picked`].
    pub fn pick(&mut self, score: usize, leaf: u16) {
        self.picked_count = self.leaves[score].pick(leaf, &self.sample, &mut self.picked);
    }

    /// Lists all sampled rows, for [`Self::picked`].
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    pub fn pick_sample(&mut self) {
        self.picked_count = list_rows(self.sample.iter().copied(), &mut self.picked);
    }

    /// The sums of the picked rows.
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    pub fn sums(&self, score: usize, &grid: &Grid) -> Sums {
        let gradients = self.gradients(score);
        let add = |sums: Sums, &row: &u16| sums + grid.round(&gradients[usize::from(row)]);
        let (fours, rest) = self.picked().as_chunks::<4>();
        let sums = fours.iter().fold(Sums::ZERO, |sums, four| four.iter().fold(sums, add));
        rest.iter().fold(sums, add)
    }

    /// Writes the gradients of another block's rows, from row `at` on.
    #[cfg_attr(for_size, optimize(speed), inline(never))]
    pub fn copy_gradients(&mut self, at: usize, source: &Self, rows: &[u16]) {
        let scores = self.gradients.chunks_mut(self.rows).zip(source.gradients.chunks(source.rows));
        for (to, from) in scores {
            to[at..].iter_mut().zip(rows).for_each(|(to, &row)| *to = from[usize::from(row)]);
        }
    }

    pub fn picked(&self) -> &[u16] {
        &self.picked[..self.picked_count]
    }
}

/// The positions of a word's set bits.
pub fn members(word: u64) -> impl Iterator<Item = usize> {
    let rest = |word: u64| Some(word).filter(|&word| word != 0);
    let words = std::iter::successors(rest(word), move |word| rest(word & (word - 1)));
    words.map(|word| word.trailing_zeros() as usize)
}
