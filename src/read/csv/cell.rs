//! One cell of a CSV row: where its text is, and how its quotes are read.
//!
//! A quote opens a cell only at its start, so inch marks are plain text. A closing quote must end
//! its cell: a parser that lets that pass silently swallows the rows between two stray quotes.
//! csv-core does let it pass, and copies each cell, which is why it is not used here.

use std::borrow::Cow;
use std::ops::Range;

use wide::u8x16;

use crate::error::{Error, ErrorCode};
use crate::read::lines::{Batch, after_line_end};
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
    pub fn plain(text: Range<usize>) -> Self {
        Self { start: text.start as u32, end: text.end as u32 }
    }

    #[inline(always)]
    pub fn text(self, batch: &str) -> Cow<'_, str> {
        let text = &batch[(self.start & !ESCAPED) as usize..(self.end & !ESCAPED) as usize];
        if (self.start | self.end) & ESCAPED == 0 {
            text.into()
        } else {
            self.unescape(text, batch).into()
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
    fn unescape(self, text: &str, batch: &str) -> String {
        let quote = &batch[(self.start & !ESCAPED) as usize - 1..][..1];
        let escape = if self.end & ESCAPED == 0 { "\\" } else { quote };
        text.replace(&[escape, quote].concat(), quote)
    }

    /// Its length as written.
    pub fn bytes(self) -> usize {
        ((self.end & !ESCAPED) - (self.start & !ESCAPED)) as usize
    }

    #[inline]
    pub fn is_blank(self, batch: &str) -> bool {
        let starts_word =
            |([first], length): (&[u8; 1], _)| length > 0 && first.is_ascii_alphanumeric();
        !self.window(batch).is_some_and(starts_word) && word::trim(&self.text(batch)).is_empty()
    }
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
             its cell ends, and write a quote within quotes twice."
        );
        Error::new(ErrorCode::BadQuote, message).at_line(line).at_position(position)
    }
}

#[inline(always)]
pub fn is_padding(byte: u8, delimiter: u8) -> bool {
    byte <= b' ' && (byte == b' ' || (byte == b'\t' && delimiter != b'\t'))
}

/// The cell whose quote opens at `opens`, and where it ends.
pub fn quoted(bytes: &[u8], opens: usize, delimiter: u8) -> Result<(Quoted, usize), BadQuote> {
    let cell_end = |closes: usize| {
        let mut end = closes + 1;
        while delimiter != b' ' && is_padding(bytes[end], delimiter) {
            end += 1;
        }
        let is_gap = bytes[end] == delimiter || is_padding(bytes[end], delimiter);
        (is_gap || matches!(bytes[end], b'\n' | b'\r')).then_some(end)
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
pub struct Quoted {
    pub span: Span,
    closes: usize,
    /// The line breaks within.
    pub breaks: u32,
}

/// The cell as the standard has it.
#[inline]
fn in_quotes(bytes: &[u8], opens: usize) -> Result<Quoted, BadQuote> {
    let (quote, mut at, mut escaped, mut breaks) = (bytes[opens], opens + 1, 0, 0);
    while at < bytes.len() {
        at = find(bytes, at, quote);
        if bytes[at] != quote {
            breaks += 1;
            at = after_line_end(bytes, at);
        } else if bytes[at + 1] == quote {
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
    let quote = bytes[opens];
    let mut closes = find(bytes, opens + 1, quote);
    while bytes[closes - 1..=closes] == [b'\\', quote] {
        closes = find(bytes, closes + 1, quote);
    }
    let span = Span { start: (opens as u32 + 1) | ESCAPED, end: closes as u32 };
    (bytes[closes] == quote).then_some(Quoted { span, closes, breaks: 0 })
}

/// A cell whose quotes were not doubled, and where it ends: `"12" pipe"`, `'O'Brien'`, or
/// `"Hi," she said` between tabs, where many programs give quotes no meaning.
#[cold]
fn unescaped(bytes: &[u8], opens: usize, delimiter: u8) -> Option<(Quoted, usize)> {
    let (quote, end) = (bytes[opens], find(bytes, opens, delimiter));
    let has_only_inch_marks = |inner: &[u8]| {
        inner.first() != Some(&b'"')
            && inner.windows(2).all(|pair| pair[1] != b'"' || pair[0].is_ascii_digit())
    };
    let text = match (quote, &bytes[opens + 1..end]) {
        (b'\'', [.., b'\'']) => opens + 1..end - 1,
        (b'"', [inner @ .., b'"']) if has_only_inch_marks(inner) => opens + 1..end - 1,
        (_, rest) if delimiter == b'\t' && rest.contains(&quote) => opens..end,
        _ => return None,
    };
    Some((Quoted { span: Span::plain(text), closes: end - 1, breaks: 0 }, end))
}

/// The first `wanted` or line end from `at` on. Cells are too short for `memchr`'s set-up to pay.
pub fn find(bytes: &[u8], mut at: usize, wanted: u8) -> usize {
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
pub fn matches(lanes: [u8; 16], wanted: u8) -> u32 {
    let equals = |byte: u8| u8x16::from_array(lanes).simd_eq(u8x16::splat(byte));
    (equals(wanted) | equals(b'\n') | equals(b'\r')).to_bitmask()
}
