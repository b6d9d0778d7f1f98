//! Lines among and below the rows that are not rows themselves.

use super::record;
use crate::read::values::{number, word};
use crate::table::{Dialect, Separator};

/// How far above the end of the file notes may start.
const MOST_LINES: usize = 40;

/// Whether a line is drawn, as database shells and Markdown do it: `---+---`, or a code fence.
#[inline]
pub fn is_rule(line: &str) -> bool {
    line.bytes().all(|byte| matches!(byte, b'-' | b'=' | b'`' | b'+' | b':') || is_gap(byte))
        && ["---", "===", "```"].iter().any(|stroke| line.contains(stroke))
}

fn is_gap(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b'|' | b'\r' | b'\n')
}

pub fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//")
}

/// What the first cells of a table's rows are like, so that a note can be told from a short row.
#[derive(Debug, Default)]
pub struct FirstColumn {
    /// 0 if they are all numbers or dates.
    most_words: usize,
    has_colons: bool,
    has_comment_signs: bool,
}

impl FirstColumn {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, is_value: fn(&str) -> bool) -> Self {
        let mut column = Self::default();
        for cell in cells.filter(|cell| !is_value(cell) && word::marker(cell).is_none()) {
            column.most_words = column.most_words.max(cell.split(' ').count());
            column.has_colons |= ends_label(cell);
            column.has_comment_signs |= is_comment(cell);
        }
        column
    }

    /// Whether a first cell reads like a note, and unlike the column's own cells.
    fn is_note(&self, cell: &str) -> bool {
        cell.split(' ').count() > self.most_words.max(2) || (ends_label(cell) && !self.has_colons)
    }

    /// Whether a note is plain even right below the rows. In a column of text it could be a row.
    fn needs_no_gap(&self, note: &str, is_bare: bool) -> bool {
        if ends_label(note) { self.most_words <= 4 } else { is_bare && self.most_words <= 1 }
    }
}

/// As in "Source: the city".
fn ends_label(text: &str) -> bool {
    text.contains(": ") || text.ends_with(':')
}

/// Tells the lines to pass over among and below the rows.
#[derive(Debug)]
pub struct SkippedLines {
    /// They come again where files were joined.
    header: Vec<String>,
    first_column: FirstColumn,
}

impl SkippedLines {
    pub fn new<'a>(header: impl Iterator<Item = &'a str>, first_column: FirstColumn) -> Self {
        // A single name, or names that are numbers, could well be a row too.
        let is_distinct = |row: &&str| row.contains(char::is_alphabetic) && row.bytes().any(is_gap);
        let header = header.map(str::trim_ascii_end).filter(is_distinct).map(String::from);
        Self { header: header.collect(), first_column }
    }

    /// Whether to pass over a row's text, given whether it has too few or too many cells.
    #[inline]
    pub fn holds(&self, row: &str, is_ragged: bool) -> bool {
        let is_header = |header: &String| {
            row.strip_prefix('\u{feff}').unwrap_or(row).trim_ascii_end() == header
        };
        // #N/A is a cell, and so is a colour such as #f00 in a column of them.
        let is_cell = || {
            let first = row.split([',', ';', '\t', '|', '\r', '\n']).next().unwrap_or(row);
            word::marker(first).is_some()
                || (self.first_column.has_comment_signs && !row.starts_with("# "))
        };
        is_rule(row)
            || (is_ragged && is_comment(row) && !is_cell())
            || self.header.iter().any(is_header)
    }

    /// The notes that end a file: where they start, and how many lines they fill.
    ///
    /// They are lines of words that do not fill the table. The first of them stands apart from the
    /// table, or is unlike its rows, or is a database's count of them.
    pub fn notes_below(
        &self,
        text: &str,
        dialect: &Dialect,
        least_width: usize,
    ) -> Option<(usize, u32)> {
        let (bytes, mut cells) = (text.as_bytes(), Vec::new());
        // `opening` is the note just below the line in hand, if a gap would make it the first.
        let (mut found, mut opening, mut count, mut end) = (None, None, 0, text.len());
        for _ in 0..MOST_LINES {
            let Some(last) = end.checked_sub(1 + usize::from(bytes[..end].ends_with(b"\r\n")))
            else {
                break;
            };
            let start = memchr::memrchr2(b'\n', b'\r', &bytes[..last]).map_or(0, |at| at + 1);
            let line = &text[start..last];
            cells.clear();
            // A line with an odd number of quotes may be the end of a longer cell.
            let is_whole = memchr::memchr_iter(b'"', line.as_bytes()).count().is_multiple_of(2);
            if !is_whole || record::split(&text[..end], start, dialect, &mut cells).is_err() {
                return found;
            }
            end = start;
            if line.bytes().all(is_gap) {
                found = opening.take().or(found);
                continue;
            }
            let first = cells.first()?.text(text);
            let first = word::trim(&first);
            let is_short = cells.len() < least_width;
            let is_spaced = matches!(dialect.separator, Separator::Spaces(_));
            let is_ragged = is_short || (is_spaced && cells.len() > least_width);
            let is_alone = (least_width > 2 || (least_width == 2 && ends_label(first)))
                && cells[1..].iter().all(|cell| cell.is_blank(text));
            let is_count = is_ragged && is_row_count(line.trim_ascii());
            if !is_count && (!(is_ragged || is_alone) || number::is_number(first)) {
                return found;
            }
            count += 1;
            let is_note = self.first_column.is_note(first);
            let is_bare = cells.len() == 1 || is_spaced;
            let is_phrase = is_bare && line.trim_ascii().contains([' ', ':']);
            opening = Some((start, count)).filter(|_| is_note || is_phrase);
            if is_count || (is_note && self.first_column.needs_no_gap(first, cells.len() == 1)) {
                found = Some((start, count));
            }
        }
        // No fuller row came, so the table's rows are like this.
        None
    }
}

/// Such as "(12 rows)" or "12 rows selected."
fn is_row_count(text: &str) -> bool {
    let (count, rest) = text.trim_start_matches('(').split_once(' ').unwrap_or_default();
    number::is_number(count) && rest.starts_with("row")
}
