//! The first rows of a file, as one dialect splits them.

use std::borrow::Cow;

use crate::read::csv::cell::BadQuote;
use crate::read::csv::{record, skipped};
use crate::read::lines::{Batch, Extent, next_line};
use crate::read::values::word;
use crate::table::Dialect;

/// Enough rows to get past a title, however long they are.
pub const FEWEST_ROWS: usize = 4;
pub const MOST_ROWS: usize = 500;
pub const MOST_BYTES: usize = 64 << 10;

/// The number of cells up to the last that is not blank.
pub fn reach(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
}

/// A row that is neither blank nor a drawn line.
#[derive(Debug)]
pub struct Row<'a> {
    /// What comes before it in the batch.
    pub before: Extent,
    /// The same, with the row itself.
    pub through: Extent,
    /// As written, with its line end.
    pub text: &'a str,
    /// Trimmed.
    pub cells: Vec<Cow<'a, str>>,
    pub follows_blank: bool,
    /// Its quotes are wrong, so its first line stands as its one cell.
    pub is_broken: bool,
}

impl Row<'_> {
    /// Empty past the row's end.
    pub fn cell(&self, position: usize) -> &str {
        self.cells.get(position).map_or("", |cell| cell)
    }

    pub fn reach(&self) -> usize {
        reach(&self.cells)
    }

    /// Whether it has this many cells, trailing separators aside.
    pub fn fits(&self, width: usize) -> bool {
        (self.reach()..=self.cells.len()).contains(&width)
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    pub fn is_comment(&self) -> bool {
        skipped::is_comment(&self.cells[0])
    }
}

#[derive(Debug)]
pub struct Sample<'a> {
    pub dialect: Dialect,
    pub rows: Vec<Row<'a>>,
    /// The commonest number of cells.
    pub width: usize,
}

impl<'a> Sample<'a> {
    pub fn split(batch: &Batch<'a>, dialect: Dialect) -> Self {
        let (mut rows, mut spans) = (Vec::<Row>::new(), Vec::new());
        let (mut before, mut follows_blank, mut first_byte) = (Extent::default(), false, None);
        let mut counted = 0;
        while before.bytes < batch.text.len()
            && (counted < FEWEST_ROWS
                || counted < MOST_ROWS && before.bytes < first_byte.unwrap_or(0) + MOST_BYTES)
            && rows.len() < 4 * MOST_ROWS
        {
            spans.clear();
            let split = record::split(batch.text, before.bytes, &dialect, &mut spans);
            let (cells, next, lines) = match split {
                Ok(record)
                    if record.is_blank
                        || skipped::is_rule(&batch.text[before.bytes..record.next]) =>
                {
                    (Vec::new(), record.next, record.lines)
                }
                Ok(record) => {
                    let cells = spans.iter().map(|span| match span.text(batch.text) {
                        Cow::Borrowed(text) => Cow::Borrowed(word::trim(text)),
                        Cow::Owned(text) => Cow::Owned(word::trim(&text).to_owned()),
                    });
                    (cells.collect(), record.next, record.lines)
                }
                Err(BadQuote::Unclosed(_)) if !batch.is_last => break,
                Err(_) => {
                    let (end, next) = next_line(batch.text.as_bytes(), before.bytes);
                    (vec![batch.text[before.bytes..end].into()], next, 1)
                }
            };
            let through = Extent { bytes: next, lines: before.lines + u64::from(lines) };
            let is_blank = cells.is_empty();
            if !is_blank {
                let text = &batch.text[before.bytes..next];
                let row =
                    Row { before, through, text, cells, follows_blank, is_broken: split.is_err() };
                if !row.is_comment() {
                    counted += 1;
                    first_byte.get_or_insert(before.bytes);
                }
                rows.push(row);
            }
            (before, follows_blank) = (through, is_blank);
        }
        let mut sample = Self { dialect, rows, width: 0 };
        sample.width = sample.commonest_width();
        sample
    }

    /// The rows that are not comments, unless all look like comments.
    pub fn voters(&self) -> impl Iterator<Item = &Row<'a>> {
        let all = self.rows.iter().filter(|row| !row.is_comment()).nth(1).is_none();
        self.rows.iter().filter(move |row| all || !row.is_comment())
    }

    fn commonest_width(&self) -> usize {
        let mut widths: Vec<usize> = self.voters().map(|row| row.cells.len()).collect();
        widths.sort_unstable();
        widths.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
    }
}
