//! Free text as hashed words and word pairs, with TF-IDF weights.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::sparse_rows::{Block, Pace, SparseSource};
use super::vocabulary::{Census, FeatureIndex, Vocabulary};
use crate::error::Result;
use crate::num::ln;
use crate::table::Words;

/// The length of a cell's vector. A text then weighs about as much as nine standardised columns;
/// at length 1, the default penalty drowns it.
const CELL_LENGTH: f64 = 3.0;

const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextEncoding {
    mask: u32,
    pub vocabulary: Vocabulary,
    /// Each term's inverse document frequency.
    rarity: Vec<f32>,
}

impl TextEncoding {
    pub async fn fit(cells: &Words, rows: &[u32], bits: u32) -> Result<Self> {
        let mask = (1 << bits) - 1;
        let (mut census, mut pace) = (Census::default(), Pace::default());
        for &row in rows {
            let text = cell(cells, row as usize);
            let mut outcome = Ok(());
            for_each_term(text, &mut |hash, word, next| {
                let name = || match &next {
                    Some(next) => {
                        lowercase(&text[word.clone()]) + " " + &lowercase(&text[next.clone()])
                    }
                    None => lowercase(&text[word.clone()]),
                };
                if outcome.is_ok() {
                    outcome = census.note(row, hash, mask, name);
                }
            });
            outcome?;
            pace.spend(text.len()).await;
        }
        let mut vocabulary = Vocabulary::default();
        let rarity_of = |count: u32| ln((1.0 + rows.len() as f64) / (1.0 + f64::from(count))) + 1.0;
        let counts = vocabulary.extend(census, true);
        let rarity = counts.into_iter().map(|count| rarity_of(count) as f32).collect();
        Ok(Self { mask, vocabulary, rarity })
    }

    pub fn is_sound(&self) -> bool {
        self.vocabulary.is_sound()
            && self.rarity.len() == self.vocabulary.len()
            && self.rarity.iter().all(|rarity| (1.0..100.0).contains(rarity))
    }

    fn write(&self, text: &str, index: &FeatureIndex, first_feature: u32, block: &mut Block) {
        let start = block.len();
        for_each_term(text, &mut |hash, _, _| block.push(index, hash & self.mask, 1.0));
        block.merge_from(start);
        let mut squares = 0.0;
        block.update_from(start, |term, count| {
            let weight = (1.0 + ln(count.into())) * f64::from(self.rarity[term as usize]);
            squares += weight * weight;
            (first_feature + term, weight as f32)
        });
        let scale = (CELL_LENGTH / squares.sqrt()) as f32;
        block.update_from(start, |feature, weight| (feature, weight * scale));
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

fn lowercase(word: &str) -> String {
    word.chars().take(40).flat_map(char::to_lowercase).collect()
}

/// Takes a term's hash, its word and, for a pair, its second word.
type TermVisitor<'a> = dyn FnMut(u32, Range<usize>, Option<Range<usize>>) + 'a;

/// Visits every word and every pair of neighbouring words. Saved models depend on these hashes.
fn for_each_term(text: &str, visit: &mut TermVisitor) {
    let absorb = |hash: u64, letter: char| (hash ^ u64::from(letter)).wrapping_mul(FNV_PRIME);
    let hash_on = |hash: u64, word: &Range<usize>| {
        text[word.clone()].chars().flat_map(char::to_lowercase).fold(hash, absorb)
    };
    let fold = |hash: u64| (hash ^ hash >> 32) as u32;
    let mut previous: Option<(u64, Range<usize>)> = None;
    for word in words(text) {
        let hash = hash_on(FNV_BASIS, &word);
        visit(fold(hash), word.clone(), None);
        if let Some((before, first)) = previous.replace((hash, word.clone())) {
            visit(fold(hash_on(absorb(before, ' '), &word)), first, Some(word));
        }
    }
}

/// Runs of letters and digits. In scripts that are written without spaces, each character is one.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let stands_alone =
        |letter: char| matches!(letter, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{9fff}');
    let mut letters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = letters.find(|(_, letter)| letter.is_alphanumeric())?;
        let goes_on = |&(_, letter): &(usize, char)| {
            letter.is_alphanumeric() && !stands_alone(letter) && !stands_alone(first)
        };
        while letters.next_if(goes_on).is_some() {}
        Some(start..letters.peek().map_or(text.len(), |&(end, _)| end))
    })
}
