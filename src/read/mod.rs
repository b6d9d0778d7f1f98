//! Bytes, row objects and arrays to a [`Table`].
//!
//! A file goes through `lines` (batches of whole lines) and `sniff` (its format) to `csv`, `vw` or
//! `libsvm`; the last two share `sparse`. CSV cells and row objects are held by `cells` in a form
//! that loses nothing. Once all are in, `columns` takes them through two stages: `infer` decides
//! each column's spec, unless a model has, and `convert` gives each cell its value by that spec.
//! `values` says what one cell's text can mean. Cells that are values already are `typed`: `rows`
//! takes them by name, and `sheet` by position.

mod arrays;
mod binary;
mod cells;
mod columns;
mod convert;
mod csv;
mod draft;
#[cfg(any(test, feature = "predictor"))]
mod examples;
mod infer;
mod libsvm;
mod lines;
mod places;
mod rows;
mod sheet;
mod sniff;
mod sparse;
#[cfg(test)]
mod tests;
mod typed;
mod values;
mod vw;

#[cfg(any(test, feature = "predictor"))]
pub use crate::table::Cell;
pub use crate::table::NO_YES;
pub use arrays::{DenseBuilder, from_csr};
#[cfg(any(test, feature = "predictor"))]
pub use convert::RowConverter;
pub use convert::{absent_column, conform};
pub use csv::Rereader;
#[cfg(any(test, feature = "predictor"))]
pub use examples::read_examples;
pub use rows::RowsBuilder;
pub use sheet::Sheet;
#[cfg(feature = "predictor")]
pub use typed::unusable_cell;
pub use typed::{RowGroup, TypedCells};
pub use values::float::parse as parse_float;
pub use values::number::is_number;
pub use values::unicode::folded;
pub use values::word::{answer, is_unspaced};
pub use vw::namespace_hash;

use csv::CsvReader;
use draft::Given;
use libsvm::Libsvm;
use lines::{Batch, Extent, Lines};
use sparse::SparseReader;
use vw::Vw;

use crate::error::{Error, ErrorCode, Result};
use crate::options::{Format, ReadOptions};
use crate::table::{Schema, Table};
use crate::task;

/// Reads CSV, Vowpal Wabbit or LibSVM text in UTF-8.
///
/// ```
/// let table = tabfit::read(b"size;rent\n30,5;900\n41;1.250\n", &Default::default())?;
/// assert_eq!(table.rows(), 2);
/// # Ok::<(), tabfit::Error>(())
/// ```
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Table> {
    read_like(bytes, options, None)
}

/// As [`read`], with the columns of `like` read as they were there.
pub fn read_like(bytes: &[u8], options: &ReadOptions, like: Option<&Schema>) -> Result<Table> {
    let is_utf8 = |name: &str| name.replace('-', "").eq_ignore_ascii_case("utf8");
    if !options.encoding.as_deref().is_none_or(is_utf8) {
        let message = "The Rust crate reads UTF-8 only. Decode the text first.";
        return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("encoding"));
    }
    let mut reader = Reader::new(options, like)?;
    reader.push(bytes)?;
    task::finish(reader.finish())
}

/// Reads a file of UTF-8 text in chunks of any size.
pub struct Reader {
    lines: Lines,
    parser: Parser,
}

struct Parser {
    given: Given,
    /// That of the model's schema.
    weighted_labels: Option<[f64; 2]>,
    state: State,
}

enum State {
    Starting,
    Csv(CsvReader),
    Vw(Box<SparseReader<Vw>>),
    Libsvm(SparseReader<Libsvm>),
}

impl Reader {
    pub fn new(options: &ReadOptions, like: Option<&Schema>) -> Result<Self> {
        let given = Given::new(options, like)?;
        csv::given_delimiter(&given)?;
        let lines = Lines::new(options.skip_rows.unwrap_or(0), options.skip_footer.unwrap_or(0));
        let weighted_labels = like.and_then(|schema| schema.weighted_labels);
        Ok(Self { lines, parser: Parser { given, weighted_labels, state: State::Starting } })
    }

    /// Takes the next bytes. A megabyte takes some milliseconds.
    pub fn push(&mut self, chunk: &[u8]) -> Result<()> {
        self.lines.push(chunk, &mut |batch| self.parser.read(&batch))
    }

    /// The rows so far.
    pub fn rows(&self) -> usize {
        match &self.parser.state {
            State::Starting => 0,
            State::Csv(reader) => reader.rows(),
            State::Vw(reader) => reader.rows(),
            State::Libsvm(reader) => reader.rows(),
        }
    }

    /// Refuses a file whose rows cannot all be held, given the `share` of it that has been read.
    pub fn check_fit(&self, share: f64) -> Result<()> {
        let held = match &self.parser.state {
            State::Starting => 0,
            State::Csv(reader) => reader.bytes(),
            State::Vw(reader) => reader.bytes(),
            State::Libsvm(reader) => reader.bytes(),
        };
        let (held, gibibyte) = (held as f64, f64::from(1 << 30));
        let needed = held / share / gibibyte;
        if needed <= 4.0 {
            return Ok(());
        }
        // Training needs about as much again.
        let thousands = (self.rows() as f64 * 1.5 * gibibyte / held / 1000.0).ceil();
        let message = format!(
            "By its first rows, this file needs {} GiB of memory or more, and WebAssembly has 4. \
             Use up to about {thousands} thousand of its rows, or fewer columns.",
            needed.floor(),
        );
        Err(Error::new(ErrorCode::OutOfMemory, message))
    }

    pub async fn finish(mut self) -> Result<Table> {
        self.lines.finish(&mut |batch| self.parser.read(&batch))?;
        let Parser { given, state, .. } = self.parser;
        match state {
            State::Csv(reader) => reader.finish(&given).await,
            State::Vw(reader) if reader.rows() > 0 => vw::finish(*reader, &given.options).await,
            State::Libsvm(reader) if reader.rows() > 0 => {
                libsvm::finish(reader, &given.options).await
            }
            State::Starting | State::Vw(_) | State::Libsvm(_) => {
                let ReadOptions { skip_rows, skip_footer, .. } = given.options;
                let message = if skip_rows.max(skip_footer) > Some(0) {
                    "The file has no rows beside those that `skipRows` and `skipFooter` pass over."
                } else {
                    "The file is empty: it has no rows."
                };
                Err(Error::new(ErrorCode::EmptyData, message))
            }
        }
    }
}

impl Parser {
    fn read(&mut self, batch: &Batch) -> Result<Extent> {
        let above = if matches!(self.state, State::Starting) {
            self.start(batch)?
        } else {
            Extent::default()
        };
        let rows = match &mut self.state {
            State::Starting => Extent::default(),
            State::Csv(reader) => reader.read(&batch.after(above), &self.given)?,
            State::Vw(reader) => reader.read(batch)?,
            State::Libsvm(reader) => reader.read(batch)?,
        };
        Ok(above + rows)
    }

    /// Chooses a reader if `batch` shows enough, and returns what stands above the first row.
    fn start(&mut self, batch: &Batch) -> Result<Extent> {
        let options = &self.given.options;
        let format = match options.format {
            _ if batch.text.trim_ascii().is_empty() => return Ok(Extent::default()),
            Some(format) => format,
            None if options.delimiter.is_some() => Format::Csv,
            None => sniff::format(batch.text, self.given.sparse_like)?,
        };
        match format {
            Format::Vw => self.state = State::Vw(SparseReader::new(Vw::default()).into()),
            Format::Libsvm => {
                let syntax = Libsvm::new(batch.text, options, self.weighted_labels);
                self.state = State::Libsvm(SparseReader::new(syntax));
            }
            Format::Csv => {
                if let Some((reader, above)) = CsvReader::start(batch, &self.given)? {
                    self.state = State::Csv(reader);
                    return Ok(above);
                }
            }
        }
        Ok(Extent::default())
    }
}
