//! Splits one CSV row into cells.

use std::ops::Range;

use wide::u8x16;

use super::cell::{self, BadQuote, Span, find, is_padding, matches};
use crate::limits::MAX_COLUMNS;
use crate::read::lines::{after_line_end, next_line};
use crate::table::{Dialect, Separator};

#[derive(Clone, Copy, Debug)]
pub struct Record {
    /// Where the next row starts.
    pub next: usize,
    pub lines: u32,
    /// It holds nothing but separators and white space.
    pub is_blank: bool,
}

/// Where a row's last cell ends, and what its quotes held.
#[derive(Default)]
struct Ending {
    at: usize,
    has_quotes: bool,
    breaks: u32,
}

/// Adds the cells of the row at `start` to `cells`. The text must end with a line end. Past the
/// limit of columns, the rest of the line is one cell.
pub fn split(
    text: &str,
    start: usize,
    dialect: &Dialect,
    cells: &mut Vec<Span>,
) -> Result<Record, BadQuote> {
    let (bytes, first) = (text.as_bytes(), cells.len());
    let Ending { at, has_quotes, breaks } = match &dialect.separator {
        &Separator::Byte(delimiter) => at_byte(bytes, start, delimiter, dialect, cells)?,
        &Separator::Spaces(least) => at_spaces(bytes, start, least, dialect, cells)?,
        Separator::Aligned(gutters) => at_gutters(text, start, gutters, cells),
    };
    let is_blank = !has_quotes && cells[first..].iter().all(|cell| cell.is_blank(text));
    Ok(Record { next: after_line_end(bytes, at), lines: 1 + breaks, is_blank })
}

#[inline(always)]
fn at_byte(
    bytes: &[u8],
    mut at: usize,
    delimiter: u8,
    dialect: &Dialect,
    cells: &mut Vec<Span>,
) -> Result<Ending, BadQuote> {
    let (most_cells, mut ending) = (cells.len() + MAX_COLUMNS, Ending::default());
    loop {
        if !dialect.single_quotes && bytes[at] != b'"' {
            at = add_plain_cells(bytes, at, delimiter, cells);
        }
        let mut first = at;
        while is_padding(bytes[first], delimiter) {
            first += 1;
        }
        if cells.len() > most_cells {
            ending.add_plain(at..next_line(bytes, at).0, cells);
        } else if dialect.is_quote(bytes[first]) {
            ending.add_quoted(bytes, first, delimiter, cells)?;
        } else {
            ending.add_plain(at..find(bytes, first, delimiter), cells);
        }
        if bytes[ending.at] != delimiter {
            return Ok(ending);
        }
        at = ending.at + 1;
    }
}

fn at_spaces(
    bytes: &[u8],
    start: usize,
    least: usize,
    dialect: &Dialect,
    cells: &mut Vec<Span>,
) -> Result<Ending, BadQuote> {
    let (most_cells, mut ending) =
        (cells.len() + MAX_COLUMNS, Ending { at: start, ..Ending::default() });
    let is_gap = |at: usize| match bytes[at] {
        b' ' => bytes[at..].iter().take(least).all(u8::is_ascii_whitespace),
        byte => matches!(byte, b'\t' | b'\n' | b'\r'),
    };
    loop {
        while is_padding(bytes[ending.at], b' ') {
            ending.at += 1;
        }
        let at = ending.at;
        if matches!(bytes[at], b'\n' | b'\r') {
            return Ok(ending);
        } else if cells.len() > most_cells {
            ending.add_plain(at..next_line(bytes, at).0, cells);
        } else if dialect.is_quote(bytes[at]) {
            ending.add_quoted(bytes, at, b' ', cells)?;
        } else {
            let mut end = at + 1;
            while bytes[end] > b' ' || !is_gap(end) {
                end += 1;
            }
            ending.add_plain(at..end, cells);
        }
    }
}

/// A cell may reach into a gutter, but a line that fills one is not aligned, and stays one cell.
fn at_gutters(text: &str, start: usize, gutters: &[Range<usize>], cells: &mut Vec<Span>) -> Ending {
    let (first, end) = (cells.len(), next_line(text.as_bytes(), start).0);
    let line = text[start..end].trim_ascii_end();
    let (mut letters, mut position, mut from) = (line.char_indices(), 0, 0);
    let add = |cell: Range<usize>, cells: &mut Vec<Span>| {
        let text = line[cell.clone()].trim_ascii_start();
        let offset = start + cell.end - text.len();
        cells.push(Span::plain(offset..offset + text.trim_ascii_end().len()));
    };
    for gutter in gutters {
        let (mut run, mut longest, mut cut) = (0, 0, None);
        for (at, letter) in
            letters.by_ref().take(gutter.end - position).skip(gutter.start - position)
        {
            run = if letter == ' ' { run + 1 } else { 0 };
            if run > longest {
                (longest, cut) = (run, Some(at));
            }
        }
        position = gutter.end;
        let Some(cut) = cut.or((letters.offset() == line.len()).then_some(line.len())) else {
            cells.truncate(first);
            from = 0;
            break;
        };
        add(from..cut, cells);
        from = cut;
    }
    if !line.is_empty() {
        add(from..line.len(), cells);
    } else {
        cells.truncate(first);
    }
    Ending { at: end, ..Ending::default() }
}

impl Ending {
    #[inline(always)]
    fn add_plain(&mut self, text: Range<usize>, cells: &mut Vec<Span>) {
        self.at = text.end;
        cells.push(Span::plain(text));
    }

    #[inline(always)]
    fn add_quoted(
        &mut self,
        bytes: &[u8],
        opens: usize,
        delimiter: u8,
        cells: &mut Vec<Span>,
    ) -> Result<(), BadQuote> {
        let (cell, end) = cell::quoted(bytes, opens, delimiter)?;
        cells.push(cell.span);
        *self = Self { at: end, has_quotes: true, breaks: self.breaks + cell.breaks };
        Ok(())
    }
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
            Span::plain(std::mem::replace(&mut at, end + 1)..end)
        }));
        if stops != 0 {
            break;
        }
        start += 64;
    }
    at
}
