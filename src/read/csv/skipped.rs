//! Lines among and below the rows that are not rows themselves.

use super::record;
use crate::read::values::{number, word};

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

/// Tells the lines to pass over among the rows.
#[derive(Debug, Default)]
pub struct SkippedLines {
    /// It comes again where files were joined.
    header: Option<String>,
}

impl SkippedLines {
    pub fn below(header: &str) -> Self {
        let header = header.trim_ascii_end();
        // A single name, or names that are numbers, could well be a row too.
        let is_distinct = header.contains(char::is_alphabetic) && header.bytes().any(is_gap);
        Self { header: is_distinct.then(|| header.to_owned()) }
    }

    /// Whether to pass over a row's text, given whether it has too few cells.
    #[inline]
    pub fn holds(&self, row: &str, is_short: bool) -> bool {
        let is_header =
            |header: &str| row.strip_prefix('\u{feff}').unwrap_or(row).trim_ascii_end() == header;
        is_rule(row)
            || (is_short && is_comment(row))
            || self.header.as_deref().is_some_and(is_header)
    }
}

/// The notes that end a file: where they start, and how many lines they fill.
///
/// They are lines of words that do not fill the table and stand apart from it, or a database's
/// count of its rows.
pub fn notes_below(text: &str, delimiter: u8, least_width: usize) -> Option<(usize, u32)> {
    let (bytes, mut cells) = (text.as_bytes(), Vec::new());
    // `opening` is the note just below the line in hand, if it could be the first.
    let (mut found, mut opening, mut count, mut end) = (None, None, 0, text.len());
    for _ in 0..MOST_LINES {
        let last = end.checked_sub(1 + usize::from(bytes[..end].ends_with(b"\r\n")))?;
        let start = memchr::memrchr2(b'\n', b'\r', &bytes[..last]).map_or(0, |at| at + 1);
        let line = &text[start..last];
        cells.clear();
        // A line with an odd number of quotes may be the end of a longer cell.
        let is_whole = memchr::memchr_iter(b'"', line.as_bytes()).count().is_multiple_of(2);
        if !is_whole || record::split(&text[..end], start, delimiter, &mut cells).is_err() {
            return found;
        }
        if line.bytes().all(is_gap) {
            found = opening.take().or(found);
        } else {
            let first = cells.first()?.text(text);
            let first = word::trim(&first);
            let is_short = cells.len() < least_width;
            let is_alone = least_width > 2 && cells[1..].iter().all(|cell| cell.is_blank(text));
            if !(is_short || is_alone) || number::is_number(first) {
                return found;
            }
            count += 1;
            opening = Some((start, count)).filter(|_| first.contains([' ', ':']));
            if is_short && is_row_count(first) {
                found = opening;
            }
        }
        end = start;
    }
    // No fuller row came, so the table's rows are like this.
    None
}

/// Such as "(12 rows)" or "12 rows selected."
fn is_row_count(text: &str) -> bool {
    let (count, rest) = text.trim_start_matches('(').split_once(' ').unwrap_or_default();
    number::is_number(count) && rest.starts_with("row")
}
