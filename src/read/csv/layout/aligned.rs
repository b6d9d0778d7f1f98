//! Finds the gutters of a table whose columns are aligned by spaces: the positions that are blank
//! in all of its lines.

use std::ops::Range;

use super::sample::{MOST_BYTES, MOST_ROWS};
use crate::read::csv::skipped::{is_comment, is_rule};

/// Longer lines are not laid out for the eye.
const MOST_LINE_BYTES: usize = 4096;

/// The gutters of the table in `text`, if it has any.
pub fn gutters(text: &str) -> Option<Vec<Range<usize>>> {
    let text = &text[..text.floor_char_boundary(MOST_BYTES)];
    let text = &text[..text.rfind(['\n', '\r'])?];
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let lines = lines.filter(|line| !is_rule(line) && !is_comment(line)).take(MOST_ROWS);
    let lines: Vec<&str> = lines.map(str::trim_ascii_end).collect();
    // Titles have no padding. Neither has a header whose names are their columns' widest cells.
    let padded = lines.iter().position(|line| line.contains("  "))?;
    let is_end = |&at: &usize| lines[at].is_empty() || lines[at].starts_with('(');
    let end = (padded + 2..lines.len()).find(is_end).unwrap_or(lines.len());
    let tops = (0..=padded).rev().take_while(|&top| !lines[top].is_empty()).take(5);
    // Of tops that give as many columns, the last is the highest.
    let found = tops.filter_map(|top| gutters_below(lines[top], &lines[top + 1..end]));
    found.max_by_key(Vec::len).filter(|gutters| !gutters.is_empty())
}

/// A stretch of positions that some line fills, and which of the lines do.
struct Field {
    positions: Range<usize>,
    in_header: bool,
    in_body: bool,
}

fn gutters_below(header: &str, body: &[&str]) -> Option<Vec<Range<usize>>> {
    let width = body.iter().map(|line| line.len()).max()?.max(header.len());
    if width > MOST_LINE_BYTES {
        return None;
    }
    let filled = |lines: &[&str]| {
        let mut filled = vec![false; width];
        for line in lines {
            line.chars().zip(&mut filled).for_each(|(letter, slot)| *slot |= letter != ' ');
        }
        filled
    };
    let (in_header, in_body) = (filled(&[header]), filled(body));
    let mut fields: Vec<Field> = Vec::new();
    for at in (0..width).filter(|&at| in_header[at] || in_body[at]) {
        let field = Field { positions: at..at + 1, in_header: in_header[at], in_body: in_body[at] };
        add(&mut fields, field, |last| last.positions.end == at);
    }
    // One space with no name or no cells on one of its sides lies within a column, as that between
    // a date and its time does. The first field may be that of row names.
    let mut columns: Vec<Field> = Vec::new();
    for field in fields {
        let (start, is_whole, is_second) =
            (field.positions.start, field.is_whole(), columns.len() == 1);
        let is_near = |last: &Field| last.positions.end + 1 == start;
        add(&mut columns, field, |last| {
            is_near(last) && !(is_whole && (last.is_whole() || (is_second && last.in_body)))
        });
    }
    Some(columns.windows(2).map(|pair| pair[0].positions.end..pair[1].positions.start).collect())
}

impl Field {
    fn is_whole(&self) -> bool {
        self.in_header && self.in_body
    }
}

/// Adds a field, or widens the last one by it if it `joins` that.
fn add(fields: &mut Vec<Field>, field: Field, joins: impl Fn(&Field) -> bool) {
    match fields.last_mut().filter(|last| joins(last)) {
        Some(last) => {
            last.positions.end = field.positions.end;
            last.in_header |= field.in_header;
            last.in_body |= field.in_body;
        }
        None => fields.push(field),
    }
}
