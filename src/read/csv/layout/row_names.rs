//! R's `write.table` starts each row with its name, and gives that column no cell in the header.

use super::evidence::Evidence;
use super::sample::{Row, Sample};
use crate::read::draft::Given;
use crate::read::values::number;

/// Gives such a header the empty first cell that `write.csv` writes, and tells whether it did.
pub fn complete_header(sample: &mut Sample, given: &Given) -> bool {
    let Some(at) = find_header(sample, given) else { return false };
    sample.rows[at].cells.insert(0, "".into());
    let is_header = Evidence::of(&sample.rows[at], &sample.rows[at + 1..], given).verdict(given).0;
    if !is_header {
        sample.rows[at].cells.remove(0);
    }
    is_header
}

fn find_header(sample: &Sample, given: &Given) -> Option<usize> {
    let Sample { rows, width, dialect } = sample;
    let at = rows
        .iter()
        .position(|row| row.cells.len() == *width && !row.is_comment())?
        .checked_sub(1)?;
    let (header, body) = (&rows[at], &rows[at + 1..]);
    let mut names: Vec<&str> = body.iter().map(|row| row.cell(0)).collect();
    names.sort_unstable();
    let has_shape = given.options.header != Some(false)
        && (header.cells.len() + 1, header.filled() + 1) == (*width, *width)
        && !(header.is_comment() || header.is_broken || body[0].follows_blank)
        && body.iter().all(|row| row.cells.len() == *width)
        && !names[0].is_empty()
        && names.is_sorted_by(|a, b| a < b)
        && !Evidence::of(&body[0], &body[1..], given).is_surely_header();
    if !has_shape {
        return None;
    }
    // R's quotes settle it. Without them, each row could just as well have a separator too many.
    let has_quotes = header.text.starts_with('"') && body[0].text.starts_with('"');
    let is_filled = 2 * body.iter().filter(|row| row.reach() == *width).count() > body.len();
    let has_commas_in_cells = dialect.delimiter() == b','
        && (body.iter().chain([header]).any(|row| row.text.contains(", "))
            || (1..*width)
                .any(|position| body.iter().all(|row| could_be_one_number(row, position))));
    (has_quotes && body.iter().any(|row| row.reach() == *width)
        || (*width > 2 && body.len() > 1 && is_filled && !has_commas_in_cells))
        .then_some(at)
}

/// Whether the comma before this position could lie within a number.
fn could_be_one_number(row: &Row, position: usize) -> bool {
    number::is_number(&format!("{},{}", row.cell(position - 1), row.cell(position)))
}
