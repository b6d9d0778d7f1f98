//! The first rows of a file, split by one delimiter, and the choice among delimiters.

use std::borrow::Cow;

use super::record::{self, BadQuote};
use super::skipped;
use crate::options::Decimal;
use crate::read::draft::Given;
use crate::read::lines::{Batch, Extent, next_line};
use crate::read::values::{number, word};

/// Of two that fit a file equally well, the earlier is the less likely to occur within cells.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
/// Enough rows to get past a title, however long they are.
pub const FEWEST_ROWS: usize = 4;
const MOST_ROWS: usize = 500;
const MOST_BYTES: usize = 64 << 10;

// What a delimiter's fit gains or loses, beside the share of rows that agree in width.
const SPLITS_KNOWN_NAMES: f64 = 0.5;
const SPLITS_FIRST_ROW: f64 = 0.1;
const BREAKS_QUOTES_OR_NUMBERS: f64 = 0.05;
const SPLITS_ONLY_FIRST_ROW: f64 = 0.01;
/// Times the share of cells that are numbers. It only breaks ties.
const GIVES_NUMBERS: f64 = 0.001;

/// A row that is neither blank nor a drawn line.
#[derive(Debug)]
pub struct Row<'a> {
    /// What comes before it in the batch.
    pub before: Extent,
    /// The same, with the row itself.
    pub through: Extent,
    /// Trimmed.
    pub cells: Vec<Cow<'a, str>>,
    pub follows_blank: bool,
    /// Its quotes are wrong, so its first line stands as its one cell.
    pub is_broken: bool,
}

impl Row<'_> {
    /// The number of cells up to the last that is not blank.
    pub fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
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
    pub delimiter: u8,
    pub rows: Vec<Row<'a>>,
    /// The commonest number of cells.
    pub width: usize,
}

impl<'a> Sample<'a> {
    pub fn split(batch: &Batch<'a>, delimiter: u8) -> Self {
        let (mut rows, mut spans) = (Vec::<Row>::new(), Vec::new());
        let (mut before, mut follows_blank, mut first_byte) = (Extent::default(), false, None);
        let mut counted = 0;
        while before.bytes < batch.text.len()
            && (counted < FEWEST_ROWS
                || counted < MOST_ROWS && before.bytes < first_byte.unwrap_or(0) + MOST_BYTES)
            && rows.len() < 4 * MOST_ROWS
        {
            spans.clear();
            let split = record::split(batch.text, before.bytes, delimiter, &mut spans);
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
                let row = Row { before, through, cells, follows_blank, is_broken: split.is_err() };
                if !row.is_comment() {
                    counted += 1;
                    first_byte.get_or_insert(before.bytes);
                }
                rows.push(row);
            }
            (before, follows_blank) = (through, is_blank);
        }
        let mut sample = Self { delimiter, rows, width: 0 };
        sample.width = sample.commonest_width();
        sample
    }

    /// The rows that are not comments, unless all look like comments.
    fn voters(&self) -> impl Iterator<Item = &Row<'a>> {
        let all = self.rows.iter().filter(|row| !row.is_comment()).nth(1).is_none();
        self.rows.iter().filter(move |row| all || !row.is_comment())
    }

    fn commonest_width(&self) -> usize {
        let mut widths: Vec<u64> = self.voters().map(|row| row.cells.len() as u64).collect();
        widths.sort_unstable();
        widths.chunk_by(u64::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0] as usize)
    }

    /// The sample under the delimiter that fits best.
    pub fn best(batch: &Batch<'a>, given: &Given) -> Self {
        let found = |delimiter: &u8| memchr::memchr(*delimiter, batch.text.as_bytes()).is_some();
        let mut best: Option<(f64, Self)> = None;
        for delimiter in DELIMITERS.into_iter().filter(found) {
            let sample = Self::split(batch, delimiter);
            let fit = sample.fit(given);
            if fit > best.as_ref().map_or(0.0, |(fit, _)| *fit) {
                best = Some((fit, sample));
            }
        }
        if let Some((_, sample)) = best {
            let is_one_column = sample.is_one_column_of_numbers(given);
            return if is_one_column { Self::split(batch, b';') } else { sample };
        }
        let spaced = Self::split(batch, b' ');
        if spaced.is_spaced_table(given) {
            return spaced;
        }
        let commas = Self::split(batch, b',');
        if commas.is_one_column_of_numbers(given) { Self::split(batch, b';') } else { commas }
    }

    /// Spaces also stand within cells, so they separate only even rows that hold numbers.
    fn is_spaced_table(&self, given: &Given) -> bool {
        let Some(first) = self.rows.first() else { return false };
        let (agreement, numbers) = (self.agreement(), self.share_of_numbers());
        let is_even = self.width > 2 && self.voters().all(|row| row.cells.len() == self.width);
        (agreement > 0.6 && numbers > 0.6 || is_even && numbers > 0.2)
            && self.width.min(first.cells.len()) > 1
            && given.known(&first.cells.join(" ")).is_none()
    }

    /// How well the delimiter explains the rows; 0 if it does not.
    fn fit(&self, given: &Given) -> f64 {
        let Some(first) = self.voters().next() else { return 0.0 };
        if self.width == 1 {
            // Only a header that it splits speaks for it; the rows below are then refused.
            return if first.cells.len() > 1 { SPLITS_ONLY_FIRST_ROW } else { 0.0 };
        }
        let names_known = first.cells.iter().any(|cell| given.known(cell).is_some());
        let broken = self.rows.iter().any(|row| row.is_broken);
        let splits_numbers =
            self.delimiter == b',' && given.options.decimal == Some(Decimal::Comma);
        self.agreement()
            + GIVES_NUMBERS * self.share_of_numbers()
            + if first.cells.len() > 1 { SPLITS_FIRST_ROW } else { 0.0 }
            + if names_known { SPLITS_KNOWN_NAMES } else { 0.0 }
            - if broken { BREAKS_QUOTES_OR_NUMBERS } else { 0.0 }
            - if splits_numbers { BREAKS_QUOTES_OR_NUMBERS } else { 0.0 }
    }

    /// The share of rows that have the commonest width, trailing separators aside.
    fn agreement(&self) -> f64 {
        let agreeing = self.voters().filter(|row| row.fits(self.width));
        agreeing.count() as f64 / self.voters().count().max(1) as f64
    }

    fn share_of_numbers(&self) -> f64 {
        let rows = self.voters().skip(usize::from(self.rows.len() > 1)).take(10);
        let cells = rows.flat_map(|row| row.cells.iter().take(50));
        let (numbers, all) = cells.fold((0, 0), |(numbers, all), cell| {
            (numbers + u32::from(number::is_number(cell)), all + 1)
        });
        f64::from(numbers) / f64::from(all.max(1))
    }

    /// Whether the commas are decimal marks: one name, above cells such as 1,5.
    fn is_one_column_of_numbers(&self, given: &Given) -> bool {
        let Some(first) = self.rows.first() else { return false };
        let named = first.cells.len() == 1 && !number::is_number(&first.cells[0]);
        let is_number = |row: &Row| {
            let cell = row.cells.join(",");
            row.cells.len() <= 2 && (number::is_number(&cell) || word::marker(&cell).is_some())
        };
        self.delimiter == b','
            && self.rows.iter().any(|row| row.cells.len() > 1)
            && (named || given.options.decimal == Some(Decimal::Comma))
            && self.rows[usize::from(named)..].iter().all(is_number)
    }
}
