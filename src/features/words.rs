//! From a text's features back to its own words. The names in a vocabulary would not do: words that
//! hash alike share one.

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::terms::Terms;
use super::{Encoder, Encoding, Held, TextEncoding, column_like, find_column};
use crate::error::Result;
use crate::table::{Table, Values};

/// A text column of a table, as a model reads it.
pub struct TextColumn<'a> {
    /// Its position among [`Encoder::columns`].
    pub input: usize,
    /// The first of its terms among a frame's sparse columns.
    pub first: u32,
    encoding: &'a TextEncoding,
    /// Row objects may lack it.
    cells: Option<Held<'a>>,
}

/// The words of one cell.
#[derive(Default)]
pub struct CellWords {
    /// The distinct ones, in small letters.
    pub words: Vec<String>,
    /// A sparse column and a word, for each half of each known term: a pair has a half in each word.
    pub halves: Vec<[u32; 2]>,
}

impl Encoder {
    /// The text columns, in the order of their features.
    pub fn text_columns<'a>(&'a self, table: &'a Table) -> Result<Vec<TextColumn<'a>>> {
        let (mut columns, mut first) = (Vec::new(), 0);
        for (at, input) in self.columns().iter().enumerate() {
            let (Encoding::Text(encoding), spec) = (&input.encoding, self.spec(input)) else {
                continue;
            };
            let cells = match find_column(table, &spec.name, at) {
                Ok(found) => Some(column_like(&table.columns()[found], spec, &mut Vec::new())?),
                Err(_) => None,
            };
            columns.push(TextColumn { input: at, first, encoding, cells });
            first += encoding.vocabulary.len() as u32;
        }
        Ok(columns)
    }
}

impl TextColumn<'_> {
    pub fn words(&self, row: usize) -> CellWords {
        let mut cell = CellWords::default();
        let Some(Values::Words(cells)) = self.cells.as_ref().map(|column| &column.values) else {
            return cell;
        };
        let (mut terms, mut numbers) = (Terms::default(), HashMap::<_, _, FixedState>::default());
        let (mut before, mut word) = (0, 0);
        terms.start(cells.code(row).map_or("", |code| cells.level(code)));
        while terms.advance() {
            for (term, &hash) in terms.hashes().iter().enumerate() {
                if !terms.is_pair(term) {
                    before = word;
                    word = numbers.get(&hash).copied().unwrap_or(cell.words.len() as u32);
                    if numbers.insert(hash, word).is_none() {
                        cell.words.push(terms.name(term));
                    }
                }
                if let Some(known) = self.encoding.vocabulary.index().get(hash & self.encoding.mask)
                {
                    let other = if terms.is_pair(term) { before } else { word };
                    cell.halves.push([self.first + known, other]);
                    cell.halves.push([self.first + known, word]);
                }
            }
        }
        cell
    }
}
