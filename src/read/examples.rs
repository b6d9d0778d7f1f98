//! Lines of Vowpal Wabbit or LibSVM text for the small predictor, which links no other reader.

use super::libsvm::{self, Libsvm};
use super::lines::Batch;
use super::sparse::SparseReader;
use super::vw::{self, Vw};
use crate::error::{Error, ErrorCode, Result};
use crate::options::ReadOptions;
use crate::table::{Schema, Table};
use crate::task::finish;

/// The `count` lines of `text`, one row each, in the format that a model of `schema` reads.
pub fn read_examples(
    text: &str,
    count: usize,
    schema: &Schema,
    label_weights: Option<bool>,
) -> Result<Table> {
    let batch = Batch { text, line: 1, is_last: true };
    let options = ReadOptions { label_weights, ..ReadOptions::default() };
    let table = if schema.sparse_width.is_some() {
        let mut reader = SparseReader::new(Libsvm::new(text, &options, schema.weighted_labels));
        reader.read(&batch)?;
        finish(libsvm::finish(reader, &options))?
    } else {
        let mut reader = SparseReader::new(Vw::default());
        reader.read(&batch)?;
        finish(vw::finish(reader, &options))?
    };
    if table.rows() == count {
        return Ok(table);
    }
    let is_in_place = |&row: &usize| table.places.line(row) == Some(row as u64 + 1);
    let line = (0..table.rows()).take_while(is_in_place).count() as u64 + 1;
    let message = format!("Line {line} holds no row, so it can have no prediction. Leave it out.");
    Err(Error::new(ErrorCode::BadLine, message).at_line(line))
}
