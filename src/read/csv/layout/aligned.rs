//! Finds the gutters of a table whose columns are aligned by spaces: the positions that are blank
//! in all of its lines.

use std::ops::Range;

use super::sample::{MOST_BYTES, MOST_ROWS};
use crate::read::csv::skipped::{is_comment, is_rule};
use crate::read::values::date::is_date;

/// Longer lines are not laid out for the eye.
const MOST_LINE_BYTES: usize = 4096;

/// The gutters of the table in `text`, for each line that could be its first.
pub fn gutters(text: &str) -> Vec<Vec<Range<usize>>> {
    let text = &text[..text.floor_char_boundary(MOST_BYTES)];
    let text = &text[..text.rfind(['\n', '\r']).unwrap_or(0)];
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let lines = lines.filter(|line| !is_rule(line) && !is_comment(line)).take(MOST_ROWS);
    let lines: Vec<&str> = lines.map(str::trim_ascii_end).collect();
    // Titles have no padding. Neither has a header whose names are their columns' widest cells.
    let Some(padded) = lines.iter().position(|line| line.contains("  ")) else { return Vec::new() };
    let is_end = |&at: &usize| lines[at].is_empty() || lines[at].starts_with('(');
    let end = (padded + 2..lines.len()).find(is_end).unwrap_or(lines.len());
    let tops = (0..=padded).rev().take_while(|&top| !lines[top].is_empty()).take(4);
    let mut found: Vec<_> =
        tops.filter_map(|top| gutters_below(lines[top], &lines[top + 1..end])).collect();
    found.dedup();
    found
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
    let (in_header, in_body) = (lines_filling(&[header], width), lines_filling(body, width));
    let letters = (0..width).filter(|&at| in_header[at] + in_body[at] > 0).map(|at| Field {
        positions: at..at + 1,
        in_header: in_header[at] > 0,
        in_body: in_body[at] > 0,
    });
    let fields = join(letters, |last, next| last.positions.end == next.positions.start);

    // One space with no name or no cells on one side lies within a column, as that between a date
    // and its time does. Such a part goes with the column on its left if that is flush left.
    let is_flush_left = |field: &Field| {
        let Range { start, end } = field.positions;
        in_header[start] > 0 && in_body[start..end].iter().all(|&lines| lines <= in_body[start])
    };
    let is_row_names = |field: &Field, next: &Field| {
        let both: String = body[0].chars().take(next.positions.end).collect();
        field.positions.start == 0 && in_body[0] == body.len() && !is_date(both.trim_ascii())
    };
    let columns = join(fields, |last, next| {
        let is_part = match (last.is_whole(), next.is_whole()) {
            (true, true) => false,
            (true, false) => is_flush_left(last),
            (false, _) => last.in_header || !is_row_names(last, next),
        };
        last.is_one_space_from(next) && is_part
    });
    let columns = join(columns, |last, next| last.is_one_space_from(next) && !next.is_whole());
    let gutters = columns.windows(2).map(|pair| pair[0].positions.end..pair[1].positions.start);
    (columns.len() > 1).then(|| gutters.collect())
}

/// For each position, how many of the lines have something there.
fn lines_filling(lines: &[&str], width: usize) -> Vec<usize> {
    let mut counts = vec![0; width];
    for line in lines {
        line.chars()
            .zip(&mut counts)
            .for_each(|(letter, count)| *count += usize::from(letter != ' '));
    }
    counts
}

impl Field {
    fn is_whole(&self) -> bool {
        self.in_header && self.in_body
    }

    fn is_one_space_from(&self, next: &Self) -> bool {
        self.positions.end + 1 == next.positions.start
    }
}

/// The fields, with each that `belongs` to the one before it made a part of that.
fn join(
    fields: impl IntoIterator<Item = Field>,
    belongs: impl Fn(&Field, &Field) -> bool,
) -> Vec<Field> {
    let mut joined: Vec<Field> = Vec::new();
    for field in fields {
        match joined.last_mut().filter(|last| belongs(last, &field)) {
            Some(last) => {
                last.positions.end = field.positions.end;
                last.in_header |= field.in_header;
                last.in_body |= field.in_body;
            }
            None => joined.push(field),
        }
    }
    joined
}
