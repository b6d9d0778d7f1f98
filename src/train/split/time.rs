//! The rows' times: those of the `time` column, or of a date column that the rows are in order of.

use crate::error::{Error, ErrorCode, Result};
use crate::num::{self, memory};
use crate::options::ColumnType;
use crate::table::{Numbers, Table, Values};
use crate::wording::quote;

/// In a column that is in order, this share of the cells may be blank, and of the changes go back.
const MOST_STRAYS: f64 = 0.02;
/// Fewer dates are batches rather than a course of time.
const FEWEST_DATES: usize = 10;
/// The most rows, as a share, whose class may be unknown in the first third of the time.
const MOST_LATE_CLASSES: f64 = 0.05;
/// A list of people that is sorted by such a date says nothing about when its rows arrived.
const BIRTH: [&str; 5] = ["birth", "born", "dob", "bday", "geburt"];

/// Each row's time. Where the rows are in order, a blank has the time of the row above.
pub fn times(table: &Table, column: usize, rows: &[u32]) -> Result<Vec<f64>> {
    let column = &table.columns()[column];
    let refuse = |fault: String| {
        let name = &column.spec.name;
        let message =
            format!("`time` needs a date or a number in every row, but {} {fault}.", quote(name));
        Error::new(ErrorCode::BadValue, message).in_column(name).settled_by("time")
    };
    let Values::Numbers(numbers) = &column.values else { return Err(refuse("holds words".into())) };
    let mut times = memory::collect(rows.iter().map(|&row| numbers.get(row as usize)))?;
    let Some(blank) = times.iter().position(|time| time.is_nan()) else { return Ok(times) };
    if !is_in_order(numbers, rows) {
        return Err(refuse(format!("is missing in {}", table.places.name(rows[blank] as usize))));
    }
    let mut above = times.iter().copied().find(|time| !time.is_nan()).unwrap_or_default();
    for time in &mut times {
        above = if time.is_nan() { above } else { *time };
        *time = above;
    }
    Ok(times)
}

/// The first of these columns that is a date by which the rows are ordered, oldest or newest first,
/// and that can cut them into this many `stretches`. With it come the rows' times.
pub fn ordering_date(
    table: &Table,
    columns: &[usize],
    rows: &[u32],
    classes: Option<&[u32]>,
    stretches: usize,
) -> Result<Option<(usize, Vec<f64>)>> {
    for &at in columns {
        let column = &table.columns()[at];
        let (Values::Numbers(numbers), ColumnType::Date) = (&column.values, column.spec.kind)
        else {
            continue;
        };
        let name = column.spec.name.to_ascii_lowercase();
        if BIRTH.iter().any(|word| name.contains(word)) || !is_in_order(numbers, rows) {
            continue;
        }
        let times = times(table, at, rows)?;
        let mut sorted = memory::collect(times.iter().copied())?;
        num::sort(&mut sorted);
        let dates = || sorted.chunk_by(|a, b| a == b);
        let can_be_cut = dates().count() >= FEWEST_DATES
            && dates().all(|date| date.len() * stretches <= rows.len());
        let early = |at: usize| times[at] <= sorted[rows.len() / 3];
        if can_be_cut && classes.is_none_or(|classes| classes_start_early(classes, early)) {
            return Ok(Some((at, times)));
        }
    }
    Ok(None)
}

fn is_in_order(numbers: &Numbers, rows: &[u32]) -> bool {
    let (mut rises, mut falls, mut blanks, mut above) = (0, 0, 0, f64::NAN);
    for time in rows.iter().map(|&row| numbers.get(row as usize)) {
        rises += usize::from(time > above);
        falls += usize::from(time < above);
        blanks += usize::from(time.is_nan());
        above = if time.is_nan() { above } else { time };
    }
    let are_few = |strays: usize, of: usize| strays as f64 <= MOST_STRAYS * of as f64;
    are_few(rises.min(falls), rises + falls) && are_few(blanks, rows.len())
}

/// Where one class was collected after another, the past cannot teach the later ones.
fn classes_start_early(classes: &[u32], is_early: impl Fn(usize) -> bool) -> bool {
    let mut known = vec![false; classes.iter().max().map_or(0, |&last| last as usize + 1)];
    for (_, &class) in classes.iter().enumerate().filter(|&(row, _)| is_early(row)) {
        known[class as usize] = true;
    }
    let late = classes.iter().filter(|&&class| !known[class as usize]).count();
    late as f64 <= MOST_LATE_CLASSES * classes.len() as f64
}
