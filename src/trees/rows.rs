//! What training keeps for each row, block by block.

use super::binning::{BinBlock, BinMatrix, WORD};
use super::partition::Partition;
use super::sums::{GradientPair, Grid, Sums};
use crate::error::Result;
use crate::num::memory;
use crate::task::pause;

/// Rows that trees can be grown on.
pub struct Rows {
    pub bins: BinMatrix,
    pub blocks: Vec<RowBlock>,
    /// For each score and each block, the rows' leaves in the latest tree.
    pub leaves: Vec<Vec<Partition>>,
}

pub struct RowBlock {
    pub rows: usize,
    /// Score by score.
    pub gradients: Vec<GradientPair>,
    /// A bit for each row whose weight is not zero.
    pub weighted: Vec<u64>,
    /// A bit for each row that this round learns from.
    pub sample: Vec<u64>,
}

impl Rows {
    /// It makes room for the bins' panels, and leaves them to be filled.
    pub async fn new(
        mut bins: BinMatrix,
        weights: Option<&[f64]>,
        scores: usize,
        most_leaves: usize,
    ) -> Result<Self> {
        let (mut blocks, mut leaves) = (Vec::new(), Vec::new());
        leaves.resize_with(scores, Vec::new);
        for block in &mut bins.blocks {
            block.reserve_panels()?;
            blocks.push(RowBlock::new(block, weights, scores)?);
            for leaves in &mut leaves {
                leaves.push(Partition::new(block, most_leaves)?);
            }
            pause().await;
        }
        Ok(Self { bins, blocks, leaves })
    }
}

impl RowBlock {
    fn new(block: &BinBlock, weights: Option<&[f64]>, scores: usize) -> Result<Self> {
        let word = |first: usize| {
            let rows = first..block.rows.end.min(first + WORD);
            let Some(weights) = weights else { return u64::MAX >> (WORD - rows.len()) };
            weights[rows].iter().rfold(0, |word, &weight| word << 1 | u64::from(weight > 0.0))
        };
        let weighted = memory::collect(block.rows.clone().step_by(WORD).map(word))?;
        let gradients = memory::filled([0.0; 2], block.rows.len(), scores)?;
        Ok(Self { rows: block.rows.len(), gradients, sample: weighted.clone(), weighted })
    }

    #[inline]
    pub fn gradients(&self, score: usize) -> &[GradientPair] {
        &self.gradients[score * self.rows..][..self.rows]
    }

    pub fn sums(&self, score: usize, rows: &[u16], &grid: &Grid) -> Sums {
        let gradients = self.gradients(score);
        let add = |sums: Sums, &row: &u16| sums + grid.round(&gradients[usize::from(row)]);
        let (fours, rest) = rows.as_chunks::<4>();
        let sums = fours.iter().fold(Sums::ZERO, |sums, four| four.iter().fold(sums, add));
        rest.iter().fold(sums, add)
    }

    /// Writes the gradients of another block's rows, from row `at` on.
    pub fn copy_gradients(&mut self, at: usize, source: &Self, rows: &[u16]) {
        let scores = self.gradients.chunks_mut(self.rows).zip(source.gradients.chunks(source.rows));
        for (to, from) in scores {
            to[at..].iter_mut().zip(rows).for_each(|(to, &row)| *to = from[usize::from(row)]);
        }
    }
}

/// The positions of a word's set bits.
#[inline]
pub fn set_bits(word: u64) -> impl Iterator<Item = usize> {
    let rest = |word: u64| Some(word).filter(|&word| word != 0);
    let words = std::iter::successors(rest(word), move |word| rest(word & (word - 1)));
    words.map(|word| word.trailing_zeros() as usize)
}
