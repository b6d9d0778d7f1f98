//! Writes a file back out as CSV with columns added, so that no cell can become a formula.

use std::fmt::Write;

use super::csv::record::{self, BadQuote};
use super::lines::{Batch, Extent, Lines};
use super::values::number;
use crate::error::{Error, ErrorCode, Result};
use crate::options::Decimal;
use crate::table::Table;

/// A column to add, with a value for each row of the table.
#[derive(Clone, Debug)]
pub struct Added {
    pub name: String,
    pub values: AddedValues,
}

#[derive(Clone, Debug)]
pub enum AddedValues {
    Numbers(Vec<f64>),
    /// Each row's position in `levels`.
    Labels {
        levels: Vec<String>,
        codes: Vec<u32>,
    },
}

/// Takes the bytes that a table was read from once more, and gives the new file piece by piece.
/// Lines that are not rows are left out. A table that was not CSV gives the added columns
/// alone, and needs no bytes.
#[derive(Debug)]
pub struct Annotator {
    /// `None` unless the table was CSV.
    lines: Option<Lines>,
    writer: Writer,
}

#[derive(Debug)]
struct Writer {
    added: Vec<Added>,
    /// The names of the table's own columns.
    names: Vec<String>,
    /// The source's delimiter, and the one that is written.
    delimiters: (u8, char),
    decimal_comma: bool,
    /// The source's header has yet to be passed over.
    header_pending: bool,
    asides: Vec<u64>,
    next_row: usize,
    rows: usize,
    out: String,
}

impl Annotator {
    pub fn new(table: &Table, mut added: Vec<Added>) -> Self {
        let options = table.settled_options();
        let source = options.delimiter.as_deref().and_then(|text| text.bytes().next());
        let source = source.filter(|_| !table.columns().is_empty());
        let columns = if source.is_some() { table.columns() } else { &[] };
        let mut names: Vec<String> =
            columns.iter().map(|column| column.spec.name.clone()).collect();
        let own = names.len();
        for column in &mut added {
            while names.contains(&column.name) {
                column.name.push('_');
            }
            names.push(column.name.clone());
        }
        names.truncate(own);
        let delimiter = source.filter(|byte| b",;\t|".contains(byte)).map_or(',', char::from);
        let mut writer = Writer {
            added,
            names,
            delimiters: (source.unwrap_or(b','), delimiter),
            decimal_comma: columns.iter().any(|c| c.spec.decimal == Some(Decimal::Comma)),
            header_pending: options.header == Some(true),
            asides: table.asides.clone(),
            next_row: 0,
            rows: table.rows(),
            out: String::new(),
        };
        writer.write_header();
        let (top, bottom) = (options.skip_rows.unwrap_or(0), options.skip_footer.unwrap_or(0));
        Self { lines: source.map(|_| Lines::new(top, bottom)), writer }
    }

    pub fn push(&mut self, chunk: &[u8]) -> Result<String> {
        if let Some(lines) = &mut self.lines {
            lines.push(chunk, &mut |batch| self.writer.copy_rows(&batch))?;
        }
        Ok(std::mem::take(&mut self.writer.out))
    }

    pub fn finish(mut self) -> Result<String> {
        match &mut self.lines {
            Some(lines) => lines.finish(&mut |batch| self.writer.copy_rows(&batch))?,
            None => (0..self.writer.rows).try_for_each(|_| self.writer.end_row())?,
        }
        if self.writer.next_row < self.writer.rows { Err(changed()) } else { Ok(self.writer.out) }
    }
}

impl Writer {
    fn write_header(&mut self) {
        for name in self.names.iter().chain(self.added.iter().map(|column| &column.name)) {
            write_text(&mut self.out, name, self.delimiters.1);
        }
        self.end_line();
    }

    fn copy_rows(&mut self, batch: &Batch) -> Result<Extent> {
        let (mut used, mut cells) = (Extent::default(), Vec::new());
        while used.bytes < batch.text.len() {
            cells.clear();
            let record = match record::split(batch.text, used.bytes, self.delimiters.0, &mut cells)
            {
                Ok(record) => record,
                Err(BadQuote::Unclosed(_)) if !batch.is_last => break,
                Err(quote) => return Err(quote.error(batch)),
            };
            let is_aside = self.asides.binary_search(&(batch.line + used.lines)).is_ok();
            used = Extent { bytes: record.next, lines: used.lines + u64::from(record.lines) };
            if !record.is_blank && !is_aside && !std::mem::take(&mut self.header_pending) {
                cells.resize(self.names.len(), record::Span::default());
                for cell in &cells {
                    write_text(&mut self.out, &cell.text(batch.text), self.delimiters.1);
                }
                self.end_row()?;
            }
        }
        Ok(used)
    }

    /// Writes the added cells of the next row.
    fn end_row(&mut self) -> Result<()> {
        let (row, delimiter) = (self.next_row, self.delimiters.1);
        let mut text = String::new();
        for column in &self.added {
            match &column.values {
                AddedValues::Numbers(values) => {
                    text.clear();
                    write!(text, "{}", values.get(row).ok_or_else(changed)?).expect("strings grow");
                    if self.decimal_comma {
                        text = text.replace('.', ",");
                    }
                    write_text(&mut self.out, &text, delimiter);
                }
                AddedValues::Labels { levels, codes } => {
                    let code = *codes.get(row).ok_or_else(changed)?;
                    write_text(&mut self.out, &levels[code as usize], delimiter);
                }
            }
        }
        self.next_row += 1;
        self.end_line();
        Ok(())
    }

    fn end_line(&mut self) {
        self.out.pop();
        self.out.push('\n');
    }
}

/// Writes a cell and the delimiter after it. What a spreadsheet would run gets a leading apostrophe.
fn write_text(out: &mut String, text: &str, delimiter: char) {
    let start = text.trim_start();
    let is_formula = start.starts_with(['=', '@', '＝', '＠', '＋', '－'])
        || (start.starts_with(['+', '-']) && !number::is_number(start.trim_end()))
        || text.starts_with(['\t', '\r']);
    // A spreadsheet may split at another delimiter than ours, so all of them are put in quotes.
    let is_special = |letter: char| {
        matches!(letter, '"' | '\n' | '\r' | ',' | ';' | '\t') || letter == delimiter
    };
    let guard = if is_formula { "'" } else { "" };
    if text.contains(is_special) {
        out.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
    } else {
        out.extend([guard, text]);
    }
    out.push(delimiter);
}

fn changed() -> Error {
    let message = "The file changed between reading it and writing its predictions. Try again.";
    Error::new(ErrorCode::InvalidSource, message)
}
