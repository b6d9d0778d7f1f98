//! Free text as hashed words and word pairs, with TF-IDF weights.

use serde::{Deserialize, Serialize};

use super::sparse_rows::{Block, Pace, SparseSource};
use super::terms::{self, Terms};
use super::vocabulary::{Census, FeatureIndex, Vocabulary};
use crate::error::Result;
use crate::num::ln;
use crate::table::Words;

/// The length of a cell's vector. A text then weighs about as much as nine standardised columns;
/// at length 1, the default penalty drowns it.
const CELL_LENGTH: f64 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextEncoding {
    pub mask: u32,
    pub vocabulary: Vocabulary,
    /// Each term's inverse document frequency. A model file has them as an array.
    #[serde(skip)]
    pub rarity: Vec<f32>,
}

impl TextEncoding {
    pub async fn fit(cells: &Words, rows: &[u32], bits: u32) -> Result<Self> {
        let (vocabulary, rarity) = Default::default();
        let mut encoding = Self { mask: (1 << bits) - 1, vocabulary, rarity };
        encoding.learn(cells, rows, 0.0).await.map(|()| encoding)
    }

    /// Adds the terms that these rows bring, and that so many earlier rows did not hold.
    pub async fn learn(&mut self, cells: &Words, rows: &[u32], earlier_rows: f64) -> Result<()> {
        let mask = self.mask;
        let (mut census, mut pace) = (Census::default(), Pace::default());
        let mut terms = Terms::default();
        for &row in rows {
            terms.start(cell(cells, row as usize));
            while terms.advance() {
                census.note(row, terms.hashes(), mask, &|at| terms.name(at))?;
                pace.spend(4 * terms.hashes().len()).await;
            }
            pace.spend(0).await;
        }
        let all = earlier_rows + rows.len() as f64;
        let rarity_of = |count: u32| ln((1.0 + all) / (1.0 + f64::from(count))) + 1.0;
        let counts = self.vocabulary.extend(census, true);
        self.rarity.extend(counts.into_iter().map(|count| rarity_of(count) as f32));
        Ok(())
    }

    pub fn is_sound(&self) -> bool {
        self.vocabulary.is_sound()
            && self.rarity.len() == self.vocabulary.len()
            && self.rarity.iter().all(|rarity| (1.0..100.0).contains(rarity))
    }

    fn write(&self, text: &str, index: &FeatureIndex, first_feature: u32, block: &mut Block) {
        let start = block.len();
        let mut terms = Terms::default();
        terms.start(text);
        while terms.advance() {
            block.push(index, self.mask, terms.hashes(), &[1.0; terms::RUN]);
        }
        block.merge_from(start);
        let (features, values) = block.entries_from(start);
        self.weigh(first_feature, features, values);
    }

    /// Turns a cell's terms into features, and their counts into weights.
    fn weigh(&self, first_feature: u32, terms: &mut [u32], counts: &mut [f32]) {
        let mut squares = 0.0;
        for (term, count) in terms.iter_mut().zip(&mut *counts) {
            let frequency = if *count == 1.0 { 1.0 } else { 1.0 + ln((*count).into()) };
            let weight = frequency * f64::from(self.rarity[*term as usize]);
            squares += weight * weight;
            (*term, *count) = (first_feature + *term, weight as f32);
        }
        let scale = (CELL_LENGTH / squares.sqrt()) as f32;
        counts.iter_mut().for_each(|weight| *weight *= scale);
    }
}

/// A table's text columns, side by side.
pub struct TextColumns<'a>(pub Vec<(&'a TextEncoding, &'a FeatureIndex, &'a Words)>);

impl SparseSource for TextColumns<'_> {
    fn most_entries(&self, row: usize) -> usize {
        // Each word but the last takes two bytes or more, and gives two terms at most.
        self.0.iter().map(|(_, _, cells)| cell(cells, row).len() + 1).sum()
    }

    fn write(&self, row: usize, block: &mut Block) {
        let mut first_feature = 0;
        for (encoding, index, cells) in &self.0 {
            encoding.write(cell(cells, row), index, first_feature, block);
            first_feature += encoding.vocabulary.len() as u32;
        }
    }
}

fn cell(cells: &Words, row: usize) -> &str {
    cells.code(row).map_or("", |code| cells.level(code))
}
