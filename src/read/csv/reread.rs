//! Splits the file that a table was read from once more, to give each row's cells as written.

use std::borrow::Cow;

use super::cell::{BadQuote, Span};
use super::record;
use crate::error::Result;
use crate::read::lines::{Batch, Extent, Lines, next_line};
use crate::table::{Dialect, Places, Table};

#[derive(Debug)]
pub struct Rereader {
    lines: Lines,
    rows: Rows,
}

/// The table knows the line of each row, so no rule of layout is applied again.
#[derive(Debug)]
struct Rows {
    dialect: Dialect,
    places: Places,
    width: usize,
    next: usize,
    count: usize,
}

impl Rereader {
    /// `None` unless the table was read from CSV.
    pub fn of(table: &Table) -> Option<Self> {
        let (dialect, places) = (table.dialect.clone()?, table.places.clone());
        let (width, count) = (table.columns().len(), table.rows());
        let options = table.settled_options();
        let lines = Lines::new(options.skip_rows.unwrap_or(0), options.skip_footer.unwrap_or(0));
        Some(Self { lines, rows: Rows { dialect, places, width, next: 0, count } })
    }

    /// Takes the next bytes, and shows `visit` the rows that they complete.
    pub fn push(&mut self, chunk: &[u8], mut visit: impl FnMut(&[Cow<str>])) -> Result<()> {
        self.lines.push(chunk, &mut |batch| self.rows.split(&batch, &mut visit))
    }

    pub fn finish(mut self, mut visit: impl FnMut(&[Cow<str>])) -> Result<()> {
        self.lines.finish(&mut |batch| self.rows.split(&batch, &mut visit))
    }
}

impl Rows {
    fn split(&mut self, batch: &Batch, visit: &mut impl FnMut(&[Cow<str>])) -> Result<Extent> {
        let (mut used, mut spans, mut cells) = (Extent::default(), Vec::new(), Vec::new());
        while used.bytes < batch.text.len() {
            let line = batch.line + used.lines;
            if self.next == self.count || self.places.line(self.next) != Some(line) {
                let next = next_line(batch.text.as_bytes(), used.bytes).1;
                used = Extent { bytes: next, lines: used.lines + 1 };
                continue;
            }
            spans.clear();
            let record = match record::split(batch.text, used.bytes, &self.dialect, &mut spans) {
                Ok(record) => record,
                Err(BadQuote::Unclosed(_)) if !batch.is_last => break,
                Err(quote) => return Err(quote.error(batch)),
            };
            spans.resize(self.width, Span::default());
            cells.clear();
            cells.extend(spans.iter().map(|span| span.text(batch.text)));
            visit(&cells);
            self.next += 1;
            used = Extent { bytes: record.next, lines: used.lines + u64::from(record.lines) };
        }
        Ok(used)
    }
}
