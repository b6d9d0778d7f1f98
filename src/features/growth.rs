//! New levels and words for an encoder that goes on, and where they leave the old ones.

use std::cmp::Ordering;

use super::fit::levels_in;
use super::{DenseFeature, Encoder, Encoding, Inputs, column_like, find_column, levels, ranges};
use crate::error::Result;
use crate::num::{self, ascending};
use crate::table::{Body, Table, Values};
use crate::task::pause;

/// Where the features and the codes of an encoder lie once it has grown.
pub struct Renumbering {
    /// For each of the old features.
    pub features: Vec<u32>,
    /// For each dense feature whose levels have changed, the new code of each old one.
    pub codes: Vec<Option<Vec<u32>>>,
}

impl Encoder {
    /// Adds the levels, codes, words and sparse features that these rows bring after so many earlier
    /// ones, and widens the numbers' ranges to hold them.
    pub async fn grow(&mut self, table: &Table, rows: &[u32], earlier_rows: f64) -> Result<()> {
        let (Inputs::Columns(inputs), Body::Columns(all)) = (&mut self.inputs, &table.body) else {
            return self.learn_sparse_features(table, rows).await;
        };
        let mut position = 0;
        for input in inputs {
            let spec = &self.schema.columns[input.column];
            // A frame of these rows says what a missing column means.
            let Ok(found) = find_column(table, &spec.name, position) else { continue };
            position = found;
            let column = column_like(&all[found], spec, &mut Vec::new())?;
            if input.range.is_some() {
                input.range = ranges::widened(input.range, &column.values, rows);
            }
            match (&mut input.encoding, &column.values) {
                (Encoding::Category(known), Values::Words(cells)) => {
                    let codes = levels::codes(cells, known, spec.literal).await;
                    let is_new =
                        |row: &u32| cells.code(*row as usize).is_some_and(|at| codes[at].is_nan());
                    known.extend(levels_in(
                        cells,
                        &Vec::from_iter(rows.iter().copied().filter(is_new)),
                    ));
                    known.sort_unstable();
                }
                (Encoding::Text(text), Values::Words(cells)) => {
                    text.learn(cells, rows, earlier_rows).await?
                }
                (Encoding::Number, Values::Numbers(numbers)) if !input.codes.is_empty() => {
                    let values = rows.iter().map(|&row| numbers.get(row as usize));
                    input.codes.extend(values.filter(|value| value.fract() == 0.0));
                    num::sort(&mut input.codes);
                    input.codes.dedup();
                }
                _ => {}
            }
            pause().await;
        }
        Ok(())
    }

    /// Where this encoder's features and codes lie in one that has grown from it.
    pub fn renumbering(&self, grown: &Self) -> Renumbering {
        let codes_of = |(input, feature): (usize, DenseFeature)| {
            let (old, new) = (&self.columns()[input], &grown.columns()[input]);
            match feature {
                DenseFeature::Category => places(old.levels(), new.levels(), Ord::cmp),
                DenseFeature::Code => places(&old.codes, &new.codes, |a, b| ascending(*a, *b)),
                DenseFeature::Number | DenseFeature::Date(_) => None,
            }
        };
        let codes: Vec<_> = self.dense_features().map(codes_of).collect();
        let mut first = codes.len() as u32;
        let mut features: Vec<u32> = (0..first).collect();
        // A vocabulary grows at its end.
        for ((_, old), (_, new)) in self.vocabularies().zip(grown.vocabularies()) {
            features.extend(first..first + old.len() as u32);
            first += new.len() as u32;
        }
        Renumbering { features, codes }
    }
}

/// The place of each of the `old` among the rising `new`, unless they are the same.
fn places<T>(old: &[T], new: &[T], order: impl Fn(&T, &T) -> Ordering) -> Option<Vec<u32>> {
    let place = |item: &T| new.partition_point(|other| order(other, item).is_lt()) as u32;
    (old.len() < new.len()).then(|| old.iter().map(place).collect())
}
