//! How a CSV file is laid out: its delimiter, the lines above its table, its header and its width.

use super::header::{self, Evidence};
use super::sample::{FEWEST_ROWS, Row, Sample};
use super::skipped::SkippedLines;
use super::titles;
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::limits::{self, MAX_CELL_BYTES};
use crate::read::draft::{Given, check_width};
use crate::read::lines::{Batch, Extent, next_line};
use crate::wording::quote;

#[derive(Debug)]
pub struct Layout {
    pub delimiter: u8,
    /// The number of lines above the header, or above the first row if there is none.
    pub lines_above: u64,
    pub has_header: bool,
    pub width: usize,
    /// Rows may end here: the further columns come from trailing separators.
    pub least_width: usize,
    pub skipped: SkippedLines,
}

#[derive(Debug)]
pub struct Found {
    pub layout: Layout,
    pub names: Vec<String>,
    /// What comes before the first row of data.
    pub used: Extent,
    pub warnings: Vec<Warning>,
}

/// The byte that the `delimiter` option stands for.
pub fn given_delimiter(given: &Given) -> Result<Option<u8>> {
    match given.options.delimiter.as_deref().map(str::as_bytes) {
        None => Ok(None),
        Some(b"\\t") => Ok(Some(b'\t')),
        Some(&[byte]) if !matches!(byte, b'"' | b'\r' | b'\n') => Ok(Some(byte)),
        Some(_) => {
            let message = "`delimiter` must be one ASCII character, such as \",\", \";\" or \
                           \"\\t\", and neither a quote nor a line end.";
            Err(Error::new(ErrorCode::InvalidOption, message).settled_by("delimiter"))
        }
    }
}

/// Works the layout out from the first batch; `None` if that holds too few rows to tell.
///
/// A model's names can also stand in a title or among the data, so they have a say only where the
/// file on its own does not give the model's columns. A training file is thus read as it was then.
pub fn find(batch: &Batch, given: &Given) -> Result<Option<Found>> {
    if given.like.is_some() {
        match work_out(batch, &Given::new(&given.options, None)?) {
            Ok(None) if !batch.is_last => return Ok(None),
            Ok(Some(alone)) => {
                if let Some(found) = alone.confirmed_by(given) {
                    return Ok(Some(found));
                }
            }
            _ => {}
        }
    }
    work_out(batch, given)
}

impl Found {
    /// This reading, if it gives the model's columns, with or without the target.
    fn confirmed_by(mut self, given: &Given) -> Option<Self> {
        let Layout { has_header, width, least_width, lines_above, .. } = self.layout;
        let schema = given.like.as_ref().filter(|schema| schema.positional != has_header)?;
        if has_header {
            let target = schema.target.and_then(|target| schema.columns.get(target));
            let is_input = |name: &&String| given.known(name).is_some_and(|s| Some(s) != target);
            let inputs = schema.columns.len() - usize::from(target.is_some());
            if self.names.iter().filter(is_input).count() < inputs {
                return None;
            }
        } else {
            self.names = positional_names(width, least_width, given, lines_above + 1).ok()?;
        }
        self.warnings.retain(|warning| warning.option.as_deref() != Some("header"));
        Some(self)
    }
}

fn work_out(batch: &Batch, given: &Given) -> Result<Option<Found>> {
    let (hint, hint_line) = separator_hint(batch.text).unzip();
    let hint_line = hint_line.unwrap_or_default();
    let batch = batch.after(hint_line);
    let sample = match given_delimiter(given)?.or(hint) {
        Some(delimiter) => Sample::split(&batch, delimiter),
        None => Sample::best(&batch, given),
    };
    let can_wait = !batch.is_last && batch.text.len() < MAX_CELL_BYTES;
    if sample.rows.is_empty() || (sample.rows.len() < FEWEST_ROWS && can_wait) {
        return Ok(None);
    }

    let mut warnings = Vec::new();
    let top = if given.options.skip_rows.is_some() { 0 } else { titles::count(&sample, given) };
    let (first, below) = (&sample.rows[top], &sample.rows[top + 1..]);
    let line = batch.line + first.before.lines;
    if top > 0 {
        let message = format!(
            "The table is taken to start on line {line}, and the lines above it, from {} on, were \
             passed over. Set `skipRows` to the number of lines above the table to settle it.",
            quote(
                sample.rows[0].cells.iter().find(|cell| !cell.is_empty()).map_or("", |cell| cell)
            ),
        );
        warnings.push(Warning::new(WarningCode::SkippedRows, message).settled_by("skipRows"));
    }
    // A row with wrong quotes is left to the reader of rows, which refuses it by its line.
    let has_header = !first.is_broken
        && given.options.header.unwrap_or_else(|| {
            let (has_header, sure) = Evidence::of(first, below, given).verdict(given);
            warnings.extend((!sure).then(|| header_warning(has_header, line)));
            has_header
        });

    let (width, mut least_width) = (first.cells.len(), first.reach().max(1));
    check_width(least_width)?;
    let names = if has_header {
        if first.cells.iter().any(|name| name.len() > MAX_CELL_BYTES) {
            let (what, remedy) = ("A column's name", "Is this a text file with one row a line?");
            return Err(limits::exceeded(what, MAX_CELL_BYTES, "bytes", remedy).at_line(line));
        }
        let (names, renamed) = header::distinct_names(first);
        warnings.extend(renamed);
        names
    } else {
        least_width = below.iter().map(Row::reach).fold(least_width, usize::max).min(width);
        positional_names(width, least_width, given, line)?
    };
    let used = if has_header { first.through } else { first.before };
    let used = Extent { bytes: hint_line.bytes + used.bytes, lines: hint_line.lines + used.lines };
    let delimiter = sample.delimiter;
    let header = &batch.text[first.before.bytes..first.through.bytes];
    let skipped = if has_header { SkippedLines::below(header) } else { SkippedLines::default() };
    let lines_above = line - 1;
    let layout = Layout { delimiter, lines_above, has_header, width, least_width, skipped };
    Ok(Some(Found { layout, names, used, warnings }))
}

/// Excel's `sep=;` line.
fn separator_hint(text: &str) -> Option<(u8, Extent)> {
    let (end, next) = next_line(text.as_bytes(), 0);
    let line = text[..end].trim_matches('"').as_bytes();
    let (key, rest) = line.split_at_checked(4)?;
    let (&delimiter, padding) = rest.split_first()?;
    let is_hint = key.eq_ignore_ascii_case(b"sep=") && delimiter.is_ascii() && delimiter != b'"';
    (is_hint && padding.iter().all(|&byte| byte == delimiter || byte == b' '))
        .then_some((delimiter, Extent { bytes: next, lines: 1 }))
}

/// c0, c1 and so on, or the names that the model's columns had by position.
fn positional_names(width: usize, filled: usize, given: &Given, line: u64) -> Result<Vec<String>> {
    let mut names: Vec<String> = (0..width).map(|position| format!("c{position}")).collect();
    let Some(schema) = given.like.as_ref().filter(|schema| schema.positional) else {
        return Ok(names);
    };
    let expected = schema.columns.len();
    match schema.target {
        Some(target) if width + 1 == expected => {
            let others = schema.columns.iter().enumerate().filter(|&(at, _)| at != target);
            names = others.map(|(_, spec)| spec.name.clone()).take(width).collect();
        }
        _ if width < expected || filled > expected => {
            let message = format!(
                "Line {line} has {width} cells and there is no header, but the model's training \
                 data had {expected}. Give the same columns in the same order, with or without \
                 the target, or add a header that names them c0, c1 and so on."
            );
            return Err(Error::new(ErrorCode::MissingColumn, message).at_line(line));
        }
        _ => {}
    }
    Ok(names)
}

fn header_warning(has_header: bool, line: u64) -> Warning {
    let (chosen, other) = if has_header { ("the header", "data") } else { ("data", "a header") };
    let message = format!(
        "Line {line} is read as {chosen}, but could be {other}. Set `header` to true or false to \
         settle it."
    );
    Warning::new(WarningCode::Ambiguous, message).settled_by("header")
}
