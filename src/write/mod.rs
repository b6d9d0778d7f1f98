//! Writes a file back out as CSV, with columns added.

mod csv;
#[cfg(test)]
mod tests;

use csv::CsvWriter;

use crate::error::{Error, ErrorCode, Result, Warning};
use crate::options::Decimal;
use crate::read::{Rereader, RowGroup, Sheet};
use crate::table::{Cell, Origin, Strings, Table};

/// A column to add, with a value for each row of the table.
#[derive(Clone, Debug)]
pub struct Added {
    pub name: String,
    pub values: AddedValues,
}

#[derive(Clone, Debug)]
pub enum AddedValues {
    /// NaN is a blank.
    Numbers(Vec<f64>),
    /// Each row's position in `levels`.
    Labels {
        levels: Vec<String>,
        codes: Vec<u32>,
    },
    Texts(Strings),
}

/// Takes the bytes that a table was read from once more, and gives the new file piece by piece.
/// Lines that are not rows are left out. Sparse rows and matrices give the added columns alone,
/// and need no bytes.
#[derive(Debug)]
pub struct Annotator {
    source: Option<Rereader>,
    /// Held until its last row, since only then are its columns known.
    sheet: Sheet,
    /// The table's own columns, if they come again.
    names: Vec<String>,
    rows: AnnotatedRows,
}

impl Annotator {
    pub fn new(table: &Table, added: Vec<Added>) -> Self {
        let source = Rereader::of(table);
        let columns = if matches!(table.origin, Origin::Arrays) { &[] } else { table.columns() };
        let names: Vec<_> = columns.iter().map(|column| column.spec.name.clone()).collect();
        let rows = AnnotatedRows::new(table, names.clone(), added);
        Self { source, sheet: Sheet::default(), names, rows }
    }

    pub fn push(&mut self, chunk: &[u8]) -> Result<String> {
        if let Some(source) = &mut self.source {
            source.push(chunk, |cells| self.rows.write(cells))?;
        }
        Ok(self.rows.out.take())
    }

    /// The same for a table whose cells came as values.
    pub fn push_rows(&mut self, group: RowGroup) -> Result<String> {
        if self.source.is_some() {
            self.sheet.push(group)?;
        } else {
            for cells in group.cells(&self.names).take(self.rows.count - self.rows.written) {
                self.rows.write(&cells.into_iter().map(Cell::spelled).collect::<Vec<_>>());
            }
        }
        Ok(self.rows.out.take())
    }

    /// The last piece, and a warning if cells had to be changed.
    pub fn finish(mut self) -> Result<(String, Option<Warning>)> {
        match self.source {
            Some(mut source) => {
                for lines in self.sheet.spelled() {
                    source.push(lines.concat().as_bytes(), |cells| self.rows.write(cells))?;
                }
                source.finish(|cells| self.rows.write(cells))?;
            }
            None if self.names.is_empty() => {
                (self.rows.written..self.rows.count).for_each(|_| self.rows.write(&[""; 0]));
            }
            None => {}
        }
        if self.rows.written < self.rows.count {
            let message =
                "The file changed between reading it and writing its predictions. Try again.";
            return Err(Error::new(ErrorCode::InvalidSource, message));
        }
        Ok((self.rows.out.take(), self.rows.out.warning()))
    }
}

/// Writes a table's rows in order, each as its own cells and then the added ones.
#[derive(Debug)]
struct AnnotatedRows {
    out: CsvWriter,
    added: Vec<Added>,
    decimal_comma: bool,
    written: usize,
    count: usize,
}

impl AnnotatedRows {
    /// Writes the header: the table's own `names`, and distinct ones for the added columns.
    fn new(table: &Table, mut names: Vec<String>, added: Vec<Added>) -> Self {
        for column in &added {
            let mut name = column.name.clone();
            while names.contains(&name) {
                name.push('_');
            }
            names.push(name);
        }
        let own = table.dialect.as_ref().map(|dialect| dialect.delimiter());
        let mut out =
            CsvWriter::new(own.filter(|byte| b",;\t|".contains(byte)).map_or(',', char::from));
        names.iter().for_each(|name| out.cell(name));
        out.end_row();
        let decimal_comma = own.is_some()
            && table.columns().iter().any(|column| column.spec.decimal == Some(Decimal::Comma));
        Self { out, added, decimal_comma, written: 0, count: table.rows() }
    }

    fn write(&mut self, cells: &[impl AsRef<str>]) {
        let row = self.written;
        cells.iter().for_each(|cell| self.out.cell(cell.as_ref()));
        for column in &self.added {
            match &column.values {
                AddedValues::Numbers(values) if values[row].is_nan() => self.out.cell(""),
                AddedValues::Numbers(values) if self.decimal_comma => {
                    self.out.cell(&values[row].to_string().replace('.', ","));
                }
                AddedValues::Numbers(values) => self.out.cell(&values[row].to_string()),
                AddedValues::Labels { levels, codes } => {
                    self.out.cell(&levels[codes[row] as usize])
                }
                AddedValues::Texts(texts) => self.out.cell(texts.get(row)),
            }
        }
        self.out.end_row();
        self.written += 1;
    }
}
