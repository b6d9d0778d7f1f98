//! How a CSV file is laid out: its dialect, the lines above its table, its header and its width.

mod aligned;
mod dialect;
mod evidence;
mod header;
mod row_names;
mod sample;
mod titles;

use evidence::Evidence;
use sample::{FEWEST_ROWS, Row, Sample, reach};

use super::skipped::{FirstColumn, SkippedLines};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::limits::{self, MAX_CELL_BYTES};
use crate::read::draft::{Given, check_width};
use crate::read::lines::{Batch, Extent, next_line};
use crate::table::{Dialect, Separator};
use crate::wording::quote;

#[derive(Debug)]
pub struct Layout {
    pub dialect: Dialect,
    /// The number of lines above the header, or above the first row if there is none.
    pub lines_above: u64,
    /// 0 if there is no header.
    pub header_rows: u32,
    pub width: usize,
    /// A row is whole with this many cells: the further columns come from trailing separators.
    pub least_width: usize,
    /// Whether a row may leave cells off its end. Between spaces, any cell could be the absent one.
    pub allows_short_rows: bool,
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
        let Layout { header_rows, width, least_width, lines_above, .. } = self.layout;
        let has_header = header_rows > 0;
        let schema = given.like.as_ref().filter(|schema| {
            schema.positional != has_header
                && schema.single_quotes == self.layout.dialect.single_quotes
                && header_rows <= given.options.header_rows.or(schema.header_rows).unwrap_or(1)
        })?;
        self.layout.allows_short_rows = matches!(self.layout.dialect.separator, Separator::Byte(_));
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
        self.warnings
            .retain(|warning| !matches!(warning.option.as_deref(), Some("header" | "headerRows")));
        Some(self)
    }
}

fn work_out(batch: &Batch, given: &Given) -> Result<Option<Found>> {
    let (hint, hint_line) = separator_hint(batch.text).unzip();
    let hint_line = hint_line.unwrap_or_default();
    let batch = batch.after(hint_line);
    let sample = dialect::best(&batch, given_delimiter(given)?.or(hint), given);
    let can_wait = !batch.is_last && batch.text.len() < MAX_CELL_BYTES;
    if sample.rows.is_empty() || (sample.rows.len() < FEWEST_ROWS && can_wait) {
        return Ok(None);
    }
    let (rows, mut warnings) = (&sample.rows[..], Vec::new());
    let line_of = |row: usize| batch.line + rows[row].before.lines;
    let top = titles::count(&sample, given);
    let (has_header, is_sure) = header_verdict(&rows[top..], given)?;
    let header = if has_header { header::extent(rows, top, given) } else { top..top };
    let (first, body, line) = (&rows[header.start], &rows[header.end..], line_of(header.start));
    warnings.extend((header.start > 0).then(|| titles_warning(&rows[0], line)));
    if header.len() > 1 && given.options.header_rows.is_none() {
        warnings.push(header_rows_warning(line, line_of(header.end - 1)));
    } else if !is_sure {
        warnings.push(header_warning(has_header, line));
    }

    let (names, least_width) = if has_header {
        let names = header::names(&rows[header.clone()]);
        check_names(&names).map_err(|error| error.at_line(line))?;
        let (distinct, renamed) = header::distinct_names(&names);
        warnings.extend(renamed);
        (distinct, reach(&names).max(1))
    } else {
        check_width(first.reach()).map_err(|error| error.at_line(line))?;
        let least_width = body.iter().map(Row::reach).fold(1, usize::max).min(first.cells.len());
        (positional_names(first.cells.len(), least_width, given, line)?, least_width)
    };
    let used = match header.clone().last() {
        Some(last) => rows[last].through,
        // The sample lacks the empty rows that the table may start with.
        None if top == 0 && names.len() > 1 => Extent::default(),
        None => first.before,
    };
    let header_text = rows[header.clone()].iter().map(|row| row.text);
    let first_cells = body.iter().filter(|row| row.cells.len() >= least_width && row.filled() > 1);
    let first_column = FirstColumn::of(first_cells.map(|row| row.cell(0)), evidence::is_value);
    let layout = Layout {
        lines_above: if has_header { line - 1 } else { batch.line + used.lines - 1 },
        header_rows: header.len() as u32,
        width: names.len(),
        least_width,
        allows_short_rows: allows_short_rows(&sample, body, given),
        skipped: SkippedLines::new(header_text, first_column),
        dialect: sample.dialect.clone(),
    };
    Ok(Some(Found { layout, names, used: hint_line + used, warnings }))
}

/// Whether the first of these rows is a header, and whether that is beyond doubt.
fn header_verdict(rows: &[Row], given: &Given) -> Result<(bool, bool)> {
    Ok(match (given.options.header, given.options.header_rows) {
        (Some(false), Some(_)) => {
            let message = "`headerRows` counts the rows of a header, but `header` is false. \
                           Leave one of them out.";
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("headerRows"));
        }
        // A row with wrong quotes is left to the reader of rows, which refuses it by its line.
        _ if rows[0].is_broken => (false, true),
        (Some(has_header), _) => (has_header, true),
        (None, Some(_)) => (true, true),
        (None, None) => Evidence::of(&rows[0], &rows[1..], given).verdict(given),
    })
}

/// Rows that never hold the separator are not short: their file is laid out in some other way.
fn allows_short_rows(sample: &Sample, body: &[Row], given: &Given) -> bool {
    matches!(sample.dialect.separator, Separator::Byte(_))
        && (given.like.is_some() || body.iter().any(|row| row.cells.len() > 1))
}

fn check_names(names: &[String]) -> Result<()> {
    if names.iter().any(|name| name.len() > MAX_CELL_BYTES) {
        let (what, remedy) = ("A column's name", "Is this a text file with one row a line?");
        return Err(limits::exceeded(what, MAX_CELL_BYTES, "bytes", remedy));
    }
    check_width(reach(names))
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

fn header_rows_warning(first: u64, last: u64) -> Warning {
    let message = format!(
        "Lines {first} to {last} are read as one header. Set `headerRows` to the number of its \
         rows to settle it."
    );
    Warning::new(WarningCode::Ambiguous, message).settled_by("headerRows")
}

fn titles_warning(title: &Row, line: u64) -> Warning {
    let message = format!(
        "The table is taken to start on line {line}, and the lines above it, from {} on, were \
         passed over. Set `skipRows` to the number of lines above the table to settle it.",
        quote(title.cells.iter().find(|cell| !cell.is_empty()).map_or("", |cell| cell)),
    );
    Warning::new(WarningCode::SkippedRows, message).settled_by("skipRows")
}
