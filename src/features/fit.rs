//! Fits an encoder to the training rows.

use super::hashed::Hashing;
use super::sparse_rows::Pace;
use super::text::TextEncoding;
use super::view::wrong_input;
use super::vocabulary::{Census, Vocabulary};
use super::{DatePart, Encoder, Encoding, Input, Inputs, ranges};
use crate::error::{Result, Warning};
use crate::num::parallel;
use crate::options::{ColumnType, TrainOptions};
use crate::table::{Body, Column, Table, Values, Words};
use crate::task::pause;

impl Encoder {
    /// An encoder for some of a table's `columns`, in rising order, as these `rows` fill them.
    pub async fn fit(
        table: &Table,
        rows: &[u32],
        columns: &[usize],
        options: &TrainOptions,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let inputs = match &table.body {
            Body::Columns(all) => {
                let mut inputs = Vec::with_capacity(columns.len());
                for &column in columns {
                    let encoding = encoding_of(&all[column], rows, options.bits()).await?;
                    inputs.push(Input::new(column, encoding));
                    if all[column].spec.holds_words() {
                        pause().await;
                    }
                }
                let measure = |input: &mut Input| {
                    let range = || ranges::widened(None, &all[input.column].values, rows);
                    match input.encoding {
                        Encoding::Number => input.range = range(),
                        Encoding::Date => {
                            input.range = range();
                            let span = input.range.map_or(0.0, |[first, last]| last - first);
                            input.more_parts = DatePart::more_for(span);
                        }
                        Encoding::Category(_) | Encoding::Text(_) => {}
                    }
                };
                parallel::paced(inputs.iter_mut(), 2 * rows.len(), measure).await;
                Inputs::Columns(inputs)
            }
            Body::Sparse(_) => Inputs::Sparse(Vocabulary::default()),
            Body::Hashed(hashed) => Inputs::Hashed(Hashing::new(hashed, rows, options, warnings)?),
        };
        let mut encoder = Self { schema: table.schema(), inputs };
        if encoder.columns().is_empty() {
            encoder.learn_sparse_features(table, rows).await?;
        }
        Ok(encoder)
    }

    /// Adds the sparse or hashed features that these rows bring, after those already known.
    pub(super) async fn learn_sparse_features(
        &mut self,
        table: &Table,
        rows: &[u32],
    ) -> Result<()> {
        match (&mut self.inputs, &table.body) {
            (Inputs::Columns(_), Body::Columns(_)) => {}
            (Inputs::Hashed(hashing), Body::Hashed(hashed)) => hashing.learn(hashed, rows).await?,
            (Inputs::Sparse(vocabulary), Body::Sparse(matrix)) => {
                let (mut census, mut pace) = (Census::default(), Pace::default());
                for &row in rows {
                    let (ids, _) = matrix.row(row as usize);
                    census.note_ids(ids)?;
                    if census.len() == matrix.columns {
                        break;
                    }
                    pace.spend(ids.len()).await;
                }
                vocabulary.extend(census, false);
            }
            (inputs, body) => return Err(wrong_input(inputs, body)),
        }
        Ok(())
    }
}

async fn encoding_of(column: &Column, rows: &[u32], bits: u32) -> Result<Encoding> {
    Ok(match (&column.values, column.spec.kind) {
        (Values::Numbers(_), ColumnType::Date) => Encoding::Date,
        (Values::Numbers(_), _) => Encoding::Number,
        (Values::Words(cells), ColumnType::Text) => {
            Encoding::Text(TextEncoding::fit(cells, rows, bits).await?)
        }
        (Values::Words(cells), _) => Encoding::Category(levels_in(cells, rows)),
    })
}

pub(super) fn levels_in(cells: &Words, rows: &[u32]) -> Vec<String> {
    let mut seen = vec![false; cells.level_count()];
    rows.iter().filter_map(|&row| cells.code(row as usize)).for_each(|code| seen[code] = true);
    let mut levels: Vec<&str> =
        (0..seen.len()).filter(|&code| seen[code]).map(|code| cells.level(code)).collect();
    levels.sort_unstable();
    levels.into_iter().map(str::to_owned).collect()
}
