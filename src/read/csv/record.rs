//! Splits one CSV row into cells.
//!
//! A quote opens a cell only at its start, so inch marks are plain text. A closing quote must end
//! its cell: a parser that lets that pass silently swallows the rows between two stray quotes.
//! csv-core does let it pass, and copies each cell, which is why it is not used here.

use std::borrow::Cow;

use wide::u8x16;

use crate::error::{Error, ErrorCode};
use crate::limits::MAX_COLUMNS;
use crate::read::lines::{Batch, after_line_end, next_line};
use crate::read::values::word;

/// Where a cell's text is in its batch, without the quotes around it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    /// The top bit says that the text has quotes after backslashes.
    start: u32,
    /// The top bit says that the text has doubled quotes.
    end: u32,
}

const ESCAPED: u32 = 1 << 31;

impl Span {
    #[inline(always)]
    pub fn text(self, batch: &str) -> Cow<'_, str> {
        let text = &batch[(self.start & !ESCAPED) as usize..(self.end & !ESCAPED) as usize];
        if (self.start | self.end) & ESCAPED == 0 {
            text.into()
        } else {
            self.unescape(text).into()
        }
    }

    /// The batch's first bytes from the cell's start on, and the cell's length. An escaped cell,
    /// whose flags make one of them too large, is never taken for a short one.
    #[inline]
    pub fn window<const N: usize>(self, batch: &str) -> Option<(&[u8; N], usize)> {
        let window = batch.as_bytes().get(self.start as usize..)?.first_chunk()?;
        Some((window, self.end.wrapping_sub(self.start) as usize))
    }

    #[cold]
    fn unescape(self, text: &str) -> String {
        text.replace(if self.end & ESCAPED == 0 { "\\\"" } else { "\"\"" }, "\"")
    }

    pub fn is_blank(self, batch: &str) -> bool {
        word::trim(&self.text(batch)).is_empty()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    /// Where the next row starts.
    pub next: usize,
    pub lines: u32,
    /// It holds nothing but separators and white space.
    pub is_blank: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum BadQuote {
    /// The text ends within the quote that opens here.
    Unclosed(usize),
    /// More text follows the closing quote.
    Stray { opens: usize, closes: usize },
}

impl BadQuote {
    pub fn error(self, batch: &Batch) -> Error {
        let (Self::Unclosed(opens) | Self::Stray { opens, .. }) = self;
        let (line, position) = batch.place(opens);
        let fault = match self {
            Self::Unclosed(_) => "never closes".to_owned(),
            Self::Stray { closes, .. } => {
                let (line, position) = batch.place(closes);
                format!(
                    "is followed by one in the middle of a cell (line {line}, character {position})"
                )
            }
        };
        let message = format!(
            "The quote that opens on line {line}, at character {position}, {fault}. Close it where \
             its cell ends, and write a quote within quotes twice (\"\")."
        );
        Error::new(ErrorCode::BadQuote, message).at_line(line).at_position(position)
    }
}

/// Adds the cells of the row at `start` to `cells`. The text must end with a line end. Past the
/// limit of columns, the rest of the line is one cell.
pub fn split(
    text: &str,
    start: usize,
    delimiter: u8,
    cells: &mut Vec<Span>,
) -> Result<Record, BadQuote> {
    let bytes = text.as_bytes();
    let (first_cell, mut at, mut lines, mut quoted) = (cells.len(), start, 1, false);
    let end = loop {
        if delimiter != b' ' && bytes[at] != b'"' {
            at = add_plain_cells(bytes, at, delimiter, cells);
        }
        if cells.len() - first_cell > MAX_COLUMNS {
            let end = next_line(bytes, at).0;
            cells.push(Span { start: at as u32, end: end as u32 });
            break end;
        }
        let mut first = at;
        while is_padding(bytes[first], delimiter) {
            first += 1;
        }
        let end = if bytes[first] == b'"' {
            let (cell, end) = quoted_cell(bytes, first, delimiter)?;
            cells.push(cell.span);
            (lines, quoted) = (lines + cell.breaks, true);
            end
        } else {
            let end = find(bytes, first, delimiter);
            // Spaces as separators come in runs, and may end the line.
            if delimiter != b' ' {
                cells.push(Span { start: at as u32, end: end as u32 });
            } else if end > first {
                cells.push(Span { start: first as u32, end: end as u32 });
            }
            end
        };
        if bytes[end] != delimiter {
            break end;
        }
        at = end + 1;
    };
    let is_blank = !quoted && cells[first_cell..].iter().all(|cell| cell.is_blank(text));
    Ok(Record { next: after_line_end(bytes, end), lines, is_blank })
}

#[inline(always)]
fn is_padding(byte: u8, delimiter: u8) -> bool {
    byte <= b' ' && (byte == b' ' || (byte == b'\t' && delimiter != b'\t'))
}

/// Adds the next cells, up to one that holds a quote or ends the line, and returns where that
/// starts. It may stop sooner.
fn add_plain_cells(bytes: &[u8], mut at: usize, delimiter: u8, cells: &mut Vec<Span>) -> usize {
    let (mut start, limit) = (at, bytes.len().min(at + MAX_COLUMNS));
    while let Some(window) = bytes[start..limit].first_chunk::<64>() {
        let (mut ends, mut stops) = (0u64, 0u64);
        for (part, &lanes) in window.as_chunks().0.iter().enumerate() {
            let is_end = u8x16::from_array(lanes).simd_eq(u8x16::splat(delimiter));
            ends |= u64::from(is_end.to_bitmask()) << (16 * part);
            stops |= u64::from(matches(lanes, b'"')) << (16 * part);
        }
        ends &= stops.wrapping_sub(1) & !stops;
        cells.extend((0..ends.count_ones()).map(|_| {
            let end = start + ends.trailing_zeros() as usize;
            ends &= ends - 1;
            Span { start: std::mem::replace(&mut at, end + 1) as u32, end: end as u32 }
        }));
        if stops != 0 {
            break;
        }
        start += 64;
    }
    at
}

/// The cell whose quote opens at `opens`, and where it ends.
fn quoted_cell(bytes: &[u8], opens: usize, delimiter: u8) -> Result<(Quoted, usize), BadQuote> {
    let cell_end = |closes: usize| {
        let mut end = closes + 1;
        while bytes[end] != delimiter && is_padding(bytes[end], delimiter) {
            end += 1;
        }
        (bytes[end] == delimiter || matches!(bytes[end], b'\n' | b'\r')).then_some(end)
    };
    let standard = in_quotes(bytes, opens)?;
    if let Some(end) = cell_end(standard.closes) {
        return Ok((standard, end));
    }
    let escaped = with_backslashes(bytes, opens);
    let escaped = escaped.and_then(|cell| Some((cell, cell_end(cell.closes)?)));
    let stray = BadQuote::Stray { opens, closes: standard.closes };
    escaped.or_else(|| unescaped(bytes, opens, delimiter)).ok_or(stray)
}

#[derive(Clone, Copy)]
struct Quoted {
    span: Span,
    closes: usize,
    /// The line breaks within.
    breaks: u32,
}

/// The cell as the standard has it.
#[inline]
fn in_quotes(bytes: &[u8], opens: usize) -> Result<Quoted, BadQuote> {
    let (mut at, mut escaped, mut breaks) = (opens + 1, 0, 0);
    while at < bytes.len() {
        at = find(bytes, at, b'"');
        if bytes[at] != b'"' {
            breaks += 1;
            at = after_line_end(bytes, at);
        } else if bytes[at + 1] == b'"' {
            (at, escaped) = (at + 2, ESCAPED);
        } else {
            let span = Span { start: opens as u32 + 1, end: at as u32 | escaped };
            return Ok(Quoted { span, closes: at, breaks });
        }
    }
    Err(BadQuote::Unclosed(opens))
}

// The two readings below are tried only where the standard one fails, and stay within a line, so
// they change no sound file and swallow no row.

/// The cell as MySQL and Spark write it, with `\"` for a quote.
#[cold]
fn with_backslashes(bytes: &[u8], opens: usize) -> Option<Quoted> {
    let mut closes = find(bytes, opens + 1, b'"');
    while bytes[closes - 1..=closes] == *b"\\\"" {
        closes = find(bytes, closes + 1, b'"');
    }
    let span = Span { start: (opens as u32 + 1) | ESCAPED, end: closes as u32 };
    (bytes[closes] == b'"').then_some(Quoted { span, closes, breaks: 0 })
}

/// A cell whose quotes were not doubled, and where it ends: `"12" pipe"`, or `"Hi," she said`
/// between tabs, where many programs give quotes no meaning.
#[cold]
fn unescaped(bytes: &[u8], opens: usize, delimiter: u8) -> Option<(Quoted, usize)> {
    let end = find(bytes, opens, delimiter);
    let has_only_inch_marks = |inner: &[u8]| {
        inner.first() != Some(&b'"')
            && inner.windows(2).all(|pair| pair[1] != b'"' || pair[0].is_ascii_digit())
    };
    let text = match &bytes[opens + 1..end] {
        [inner @ .., b'"'] if has_only_inch_marks(inner) => opens + 1..end - 1,
        rest if delimiter == b'\t' && rest.contains(&b'"') => opens..end,
        _ => return None,
    };
    let span = Span { start: text.start as u32, end: text.end as u32 };
    Some((Quoted { span, closes: end - 1, breaks: 0 }, end))
}

/// The first `wanted` or line end from `at` on. Cells are too short for `memchr`'s set-up to pay.
fn find(bytes: &[u8], mut at: usize, wanted: u8) -> usize {
    while let Some(&lanes) = bytes[at..].first_chunk::<16>() {
        let found = matches(lanes, wanted);
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += 16;
    }
    while bytes[at] != wanted && !matches!(bytes[at], b'\n' | b'\r') {
        at += 1;
    }
    at
}

/// A bit for each byte that is `wanted` or a line end.
#[inline(always)]
fn matches(lanes: [u8; 16], wanted: u8) -> u32 {
    let equals = |byte: u8| u8x16::from_array(lanes).simd_eq(u8x16::splat(byte));
    (equals(wanted) | equals(b'\n') | equals(b'\r')).to_bitmask()
}
