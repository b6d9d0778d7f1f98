//! Views a table through an encoder, and warns of what the encoder cannot use.

use std::sync::Arc;

use super::frame::{DenseSource, Transform};
use super::levels;
use super::sparse_rows::{self, Renumbered};
use super::text::TextColumns;
use super::{
    DenseFeature, Encoder, Encoding, Frame, Held, Input, Inputs, column_like, find_column,
};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::num::{SparseMatrix, memory};
use crate::read;
use crate::table::{Body, Origin, Table, Values, Words};
use crate::wording::{quote, quoted_list};

impl Encoder {
    /// The features of all rows of new data. It also warns of values unlike those of training.
    pub async fn frame_to_score<'a>(
        &self,
        table: &'a Table,
        warnings: &mut Vec<Warning>,
    ) -> Result<Frame<'a>> {
        let frame = self.frame(table, None, warnings).await?;
        warnings.extend(self.far_values(&frame).await);
        Ok(frame)
    }

    /// The features of some of a table's rows, in rising order, or of all of them.
    pub async fn frame<'a>(
        &self,
        table: &'a Table,
        rows: Option<&[u32]>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Frame<'a>> {
        let chosen = match rows.filter(|rows| rows.len() < table.rows()) {
            Some(rows) => Some(Arc::new(memory::collect(rows.iter().copied())?)),
            None => None,
        };
        let rows = Rows { chosen: chosen.as_deref(), all: table.rows() };
        let (sources, sparse) = match (&self.inputs, &table.body) {
            (Inputs::Columns(inputs), Body::Columns(_)) => {
                self.view_columns(inputs, table, rows, warnings).await?
            }
            (Inputs::Sparse(vocabulary), Body::Sparse(matrix)) => {
                let in_order = vocabulary.ids().is_sorted();
                if chosen.is_none() && vocabulary.ids().iter().copied().eq(0..matrix.columns as u32)
                {
                    let (kinds, sources, sparse) = (Vec::new(), Vec::new(), Held::Borrowed(matrix));
                    return Ok(Frame {
                        kinds,
                        sources,
                        chosen: None,
                        rows: table.rows(),
                        is_table: false,
                        sparse,
                    });
                }
                let source = Renumbered { matrix, index: vocabulary.index(), in_order };
                let rows = rows.listed()?;
                let entries = rows.iter().map(|&row| matrix.row(row as usize).0.len()).sum();
                let built = sparse_rows::build(&source, &rows, vocabulary.len(), entries).await?;
                (Vec::new(), counted(built, warnings))
            }
            (Inputs::Hashed(hashing), Body::Hashed(hashed)) => {
                (Vec::new(), counted(hashing.matrix(hashed, &rows.listed()?).await?, warnings))
            }
            (inputs, body) => return Err(wrong_input(inputs, body)),
        };
        let rows = rows.count();
        Ok(Frame {
            kinds: self.kinds(),
            sources,
            chosen,
            rows,
            is_table: matches!(self.inputs, Inputs::Columns(_)),
            sparse: Held::Shared(Arc::new(sparse)),
        })
    }

    async fn view_columns<'a>(
        &self,
        inputs: &[Input],
        table: &'a Table,
        rows: Rows<'_>,
        warnings: &mut Vec<Warning>,
    ) -> Result<(Vec<DenseSource<'a>>, SparseMatrix)> {
        self.check_width(table)?;
        let (mut sources, mut texts) = (Vec::with_capacity(inputs.len()), Vec::new());
        let mut position = 0;
        for input in inputs {
            let spec = self.spec(input);
            let column = match find_column(table, &spec.name, position) {
                Ok(found) => {
                    position = found;
                    column_like(&table.columns()[found], spec, warnings)?
                }
                // A row object may lack any property, whichever other rows come with it.
                Err(_) if matches!(table.origin, Origin::Rows) => {
                    warnings.push(absent_property(&spec.name));
                    Held::Shared(Arc::new(read::absent_column(spec, table.rows())))
                }
                Err(error) => return Err(error),
            };
            let mut add = |transform| {
                sources.push(DenseSource {
                    column: column.clone(),
                    transform,
                    monotone: input.monotone,
                })
            };
            match (&input.encoding, &column.values) {
                (Encoding::Category(levels), Values::Words(cells)) => {
                    let codes = levels::codes(cells, levels, spec.literal).await;
                    warnings.extend(unseen_categories(&spec.name, cells, &codes, rows));
                    add(Transform::Codes(codes));
                }
                (Encoding::Text(text), _) => texts.push((text, column)),
                _ => input.dense_features().for_each(|feature| {
                    add(match feature {
                        DenseFeature::Date(part) => Transform::Date(part),
                        DenseFeature::Code => Transform::Position(input.codes.as_slice().into()),
                        DenseFeature::Number | DenseFeature::Category => Transform::Plain,
                    })
                }),
            }
        }
        if texts.is_empty() {
            return Ok((sources, SparseMatrix::new(0)));
        }
        let features = texts.iter().map(|(text, _)| text.vocabulary.len()).sum();
        let cells = texts.iter().filter_map(|(text, column)| match &column.values {
            Values::Words(cells) => Some((*text, text.vocabulary.index(), cells)),
            Values::Numbers(_) => None,
        });
        // New text always has new words, so they are not worth a warning.
        let source = TextColumns(cells.collect());
        let (matrix, _) = sparse_rows::build(&source, &rows.listed()?, features, 0).await?;
        Ok((sources, matrix))
    }

    /// A matrix has no names to show which of its columns are extra.
    fn check_width(&self, table: &Table) -> Result<()> {
        let (trained, given) = (self.schema.columns.len(), table.columns().len());
        if self.schema.positional && matches!(table.origin, Origin::Arrays) && given > trained {
            let message = format!(
                "The matrix has {given} columns, but the model was trained on {trained}. Check `cols`."
            );
            return Err(Error::new(ErrorCode::InvalidSource, message));
        }
        Ok(())
    }
}

/// Some of a table's rows, or all.
#[derive(Clone, Copy)]
struct Rows<'a> {
    chosen: Option<&'a Vec<u32>>,
    all: usize,
}

impl Rows<'_> {
    fn count(self) -> usize {
        self.chosen.map_or(self.all, Vec::len)
    }

    fn iter(self) -> impl ExactSizeIterator<Item = u32> {
        (0..self.count()).map(move |row| self.chosen.map_or(row as u32, |chosen| chosen[row]))
    }

    fn listed(self) -> Result<Vec<u32>> {
        memory::collect(self.iter())
    }
}

fn absent_property(name: &str) -> Warning {
    let message = format!("No row has the property {}, so it counts as missing.", quote(name));
    Warning::new(WarningCode::AbsentColumn, message).in_column(name)
}

fn unseen_categories(name: &str, cells: &Words, codes: &[f64], rows: Rows) -> Option<Warning> {
    if !codes.iter().any(|code| code.is_nan()) {
        return None;
    }
    let (mut count, mut met) = (0, vec![false; codes.len()]);
    let levels = rows.iter().filter_map(|row| cells.code(row as usize));
    for level in levels.filter(|&level| codes[level].is_nan()) {
        count += 1;
        met[level] = true;
    }
    let listed =
        quoted_list((0..met.len()).filter(|&level| met[level]).map(|level| cells.level(level)));
    let rows = if count == 1 { "row" } else { "rows" };
    let message = format!(
        "In {count} {rows}, \"{name}\" has a category that training never saw, which is scored as missing: {listed}."
    );
    (count > 0).then(|| Warning::new(WarningCode::UnseenCategories, message).in_column(name))
}

fn counted((matrix, unseen): (SparseMatrix, usize), warnings: &mut Vec<Warning>) -> SparseMatrix {
    if unseen > 0 {
        let values = if unseen == 1 { "value was" } else { "values were" };
        let message =
            format!("{unseen} {values} passed over, of features that training never saw.");
        warnings.push(Warning::new(WarningCode::UnseenFeatures, message));
    }
    matrix
}

pub(super) fn wrong_input(inputs: &Inputs, body: &Body) -> Error {
    const NAMES: [&str; 3] = ["a table of columns", "LibSVM or CSR rows", "Vowpal Wabbit rows"];
    let trained = match inputs {
        Inputs::Columns(_) => NAMES[0],
        Inputs::Sparse(_) => NAMES[1],
        Inputs::Hashed(_) => NAMES[2],
    };
    let given = match body {
        Body::Columns(_) => NAMES[0],
        Body::Sparse(_) => NAMES[1],
        Body::Hashed(_) => NAMES[2],
    };
    let message = format!("The model was trained on {trained}, and cannot read {given}.");
    Error::new(ErrorCode::InvalidSource, message)
}
