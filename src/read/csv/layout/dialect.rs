//! Chooses the dialect under which a file's body is regular. Titles and names may hold anything,
//! so they only tell apart dialects that explain the body equally well.

use std::borrow::Cow;

use super::evidence::{Evidence, is_value};
use super::sample::{MOST_BYTES, Row, Sample};
use super::{aligned, row_names, titles};
use crate::options::Decimal;
use crate::read::draft::Given;
use crate::read::lines::Batch;
use crate::read::values::{number, word};
use crate::table::{Dialect, Separator};

/// Of two that fit a file equally well, the earlier is the less likely to occur within cells.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
/// The rows whose cells are looked into, and the cells of each.
const INSPECTED: (usize, usize) = (20, 50);

// A dialect's fit is the share of its rows that are as wide as its first, and then these.
const SHORT_ROW: f64 = 0.9;
const KNOWN_NAMES: f64 = 0.5;
const SURE_HEADER: f64 = 0.15;
/// For any row that would be refused, or for a comma that the options call a decimal mark.
const FAULT: f64 = -0.05;
/// Times the share of rows whose cells hold no other dialect's separators.
const CLEAN_CELLS: f64 = 0.04;
const SPACES: f64 = -0.02;
const QUOTES_LEFT: f64 = -0.2;
/// For each title, and for each other way in which the reading is not the plainest.
const UNUSUAL: f64 = -0.005;
/// For each number or date in a row. It only breaks ties.
const VALUE: f64 = 1e-5;

struct Candidate<'a> {
    sample: Sample<'a>,
    fit: f64,
    /// The share of its rows that are as wide as the first.
    regularity: f64,
    is_clean: bool,
}

/// The sample under the dialect that fits best, of those that have the `delimiter`, if it is given.
pub fn best<'a>(batch: &Batch<'a>, delimiter: Option<u8>, given: &Given) -> Sample<'a> {
    let occurs = |byte: u8| memchr::memchr(byte, batch.text.as_bytes()).is_some();
    let delimiters = match delimiter {
        Some(b' ') => Vec::new(),
        Some(byte) => vec![byte],
        None => DELIMITERS.into_iter().filter(|&byte| byte == b',' || occurs(byte)).collect(),
    };
    let mut candidates: Vec<Candidate> = delimiters
        .into_iter()
        .map(|byte| Candidate::with_best_quotes(batch, Separator::Byte(byte), given))
        .collect();
    let is_settled = candidates.iter().any(|found| found.regularity == 1.0 && found.is_clean);
    if delimiter == Some(b' ') || (delimiter.is_none() && !is_settled) {
        let gutters = aligned::gutters(batch.text).into_iter().map(Separator::Aligned);
        let is_padded =
            batch.text.lines().take(2 * INSPECTED.0).any(|line| line.trim().contains("  "));
        let wide = is_padded.then_some(Separator::Spaces(2));
        for separator in wide.into_iter().chain([Separator::Spaces(1)]).chain(gutters) {
            let is_asked = delimiter.is_some() && separator == Separator::Spaces(1);
            let candidate = Candidate::with_best_quotes(batch, separator, given);
            if is_asked || candidate.is_spaced_table(delimiter.is_some(), given) {
                candidates.push(candidate);
            }
        }
    }
    // A file of one column has no separator, and is split at commas like any other.
    let is_better = |a: &Candidate, b: &Candidate| a.fit > b.fit || b.fit == 0.0;
    let best = candidates
        .into_iter()
        .reduce(|best, next| if is_better(&next, &best) { next } else { best });
    let sample = best.expect("commas, or the given delimiter, are always tried").sample;
    if delimiter.is_none() && is_one_column_of_numbers(&sample, given) {
        return Sample::split(batch, Dialect::new(b';'));
    }
    sample
}

impl<'a> Candidate<'a> {
    fn with_best_quotes(batch: &Batch<'a>, separator: Separator, given: &Given) -> Self {
        let plain = Self::new(batch, Dialect { separator, single_quotes: false }, given);
        let expected = given.like.as_ref().is_some_and(|schema| schema.single_quotes);
        let start = &batch.text[..batch.text.floor_char_boundary(MOST_BYTES)];
        let opens_cell = |row: &Row| row.cells.iter().any(|cell| cell.starts_with('\''));
        let could_have = start.contains('\'') && plain.sample.rows.iter().any(opens_cell);
        if !could_have && !expected {
            return plain;
        }
        let dialect = Dialect { single_quotes: true, ..plain.sample.dialect.clone() };
        let quoted = Self::new(batch, dialect, given);
        let handicap = if expected { -UNUSUAL } else { UNUSUAL };
        if quoted.fit + handicap > plain.fit { quoted } else { plain }
    }

    fn new(batch: &Batch<'a>, dialect: Dialect, given: &Given) -> Self {
        let mut sample = Sample::split(batch, dialect);
        let has_row_names = row_names::complete_header(&mut sample, given);
        if sample.rows.is_empty() {
            return Self { sample, fit: 0.0, regularity: 0.0, is_clean: false };
        }
        let top = titles::count(&sample, given);
        let (first, below) = (&sample.rows[top], &sample.rows[top + 1..]);
        let has_known_names = first.cells.iter().any(|cell| given.known(cell).is_some());
        if first.cells.len() == 1 && !has_known_names {
            // Rows that it splits below an unsplit header speak for it, and are then refused.
            let fit = if sample.width > 1 { -UNUSUAL } else { 0.0 };
            return Self { sample, fit, regularity: 0.0, is_clean: false };
        }
        let separator = &sample.dialect.separator;
        let is_spaced = !matches!(separator, Separator::Byte(_));
        let body = body(first, below);
        let is_long = |row: &&Row| row.is_broken || row.reach() > first.cells.len();
        let agreement = |row: &&Row| match row.cells.len() {
            _ if is_long(row) => 0.0,
            cells if cells >= first.reach() => 1.0,
            cells if cells > 1 && !is_spaced => SHORT_ROW,
            _ => 0.0,
        };
        let regularity = mean(body.iter().map(agreement)).unwrap_or(1.0);
        let inspected =
            if body.is_empty() { &[first][..] } else { &body[..body.len().min(INSPECTED.0)] };
        let cleanness = mean(inspected.iter().map(|row| f64::from(is_clean(row)))).unwrap_or(0.0);
        let values = mean(inspected.iter().map(|row| count_values(row) as f64)).unwrap_or(0.0);
        let evidence = Evidence::of(first, below, given);
        let splits_numbers =
            *separator == Separator::Byte(b',') && given.options.decimal == Some(Decimal::Comma);
        let terms = [
            (has_known_names, KNOWN_NAMES),
            (evidence.is_surely_header(), SURE_HEADER),
            (body.iter().any(is_long), FAULT),
            (splits_numbers, FAULT),
            (is_spaced, SPACES),
            (leaves_single_quotes(first, &body, given), QUOTES_LEFT),
            (has_row_names, 2.0 * UNUSUAL),
        ];
        let fit = regularity
            + terms.iter().filter(|(holds, _)| *holds).map(|(_, term)| term).sum::<f64>()
            + CLEAN_CELLS * cleanness
            + UNUSUAL * top.min(4) as f64
            + VALUE * values;
        Self { fit: fit.max(-UNUSUAL), regularity, is_clean: cleanness == 1.0, sample }
    }

    /// Spaces also stand within cells, so unless they `were_asked` for, they separate only rows
    /// that are plainly those of a table.
    fn is_spaced_table(&self, were_asked: bool, given: &Given) -> bool {
        let Sample { rows, width, dialect } = &self.sample;
        let is_even = self.regularity == 1.0 && *width > 1;
        if were_asked || self.regularity <= 0.6 || !self.is_clean || *width < 2 {
            return were_asked && is_even;
        }
        let table = &rows[titles::count(&self.sample, given)..];
        let inspected = table.iter().skip(usize::from(table.len() > 1)).take(INSPECTED.0);
        let share = |row: &Row| count_values(row) as f64 / row.cells.len().min(INSPECTED.1) as f64;
        let values = mean(inspected.map(share)).unwrap_or(0.0);
        let has_header =
            table.len() > 2 && Evidence::of(&table[0], &table[1..], given).is_surely_header();
        let has_known_names = table[0].cells.iter().any(|cell| given.known(cell).is_some());
        let is_padded = dialect.separator != Separator::Spaces(1);
        let is_table = has_header
            || has_known_names
            || (is_padded && table.len() > 2)
            || (*width > 2 && (values > 0.2 || table.len() > 5));
        values > 0.6 || (is_even && is_table)
    }
}

/// The rows below the `first`, without comments and what could be notes after a blank line.
fn body<'r, 'a>(first: &Row, below: &'r [Row<'a>]) -> Vec<&'r Row<'a>> {
    let is_note = |at: usize, row: &Row| at > 0 && row.follows_blank && !row.fits(first.reach());
    let rows = below.iter().filter(|row| !row.is_comment() || row.fits(first.reach())).enumerate();
    rows.take_while(|&(at, row)| !is_note(at, row)).map(|(_, row)| row).collect()
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

fn count_values(row: &Row) -> usize {
    row.cells.iter().take(INSPECTED.1).filter(|cell| is_value(cell)).count()
}

/// Whether no cell holds what could be a separator, unless in a number, in prose or in quotes.
fn is_clean(row: &Row) -> bool {
    let may_be_split = |cell: &&Cow<str>| cell.bytes().any(|byte| b",;\t| ".contains(&byte));
    row.cells.iter().take(INSPECTED.1).filter(may_be_split).all(|cell| {
        let is_prose = || {
            cell.matches([',', ';']).count()
                == cell.matches(", ").count() + cell.matches("; ").count()
        };
        let is_number = || !cell.ends_with(',') && number::is_number(cell);
        let is_quoted =
            || ['"', '\''].iter().any(|quote| row.text.contains(&format!("{quote}{cell}{quote}")));
        let has_gaps = cell.contains(['\t', '|']) || is_padded_like_columns(cell);
        (!has_gaps && is_prose()) || is_number() || is_quoted()
    })
}

/// Prose has a double space now and then, but seldom two, or one after a number.
fn is_padded_like_columns(cell: &str) -> bool {
    cell.split_once("  ")
        .is_some_and(|(first, rest)| number::is_number(first) || rest.trim_start().contains("  "))
}

/// Whether the names, or all the cells of a column, still stand in single quotes. To a model, cells
/// stay what they were in training.
fn leaves_single_quotes(first: &Row, body: &[&Row], given: &Given) -> bool {
    fn all_quoted<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
        let mut cells =
            cells.filter(|cell| !cell.is_empty() && word::marker(cell).is_none()).peekable();
        cells.peek().is_some()
            && cells.all(|cell| cell.len() > 1 && cell.starts_with('\'') && cell.ends_with('\''))
    }
    let is_quoted = |position: usize| all_quoted(body.iter().map(|row| row.cell(position)));
    all_quoted(first.cells.iter().map(AsRef::as_ref))
        || (given.like.is_none() && (0..first.cells.len()).any(is_quoted))
}

/// Whether the commas are decimal marks: one name, above cells such as 1,5.
fn is_one_column_of_numbers(sample: &Sample, given: &Given) -> bool {
    let Some(first) = sample.rows.first() else { return false };
    let named = first.cells.len() == 1 && !number::is_number(&first.cells[0]);
    let is_number = |row: &Row| {
        let cell = row.cells.join(",");
        row.cells.len() <= 2 && (number::is_number(&cell) || word::marker(&cell).is_some())
    };
    sample.dialect.delimiter() == b','
        && sample.rows.iter().any(|row| row.cells.len() > 1)
        && (named || given.options.decimal == Some(Decimal::Comma))
        && !(named && first.cells[0].contains(';'))
        && sample.rows[usize::from(named)..].iter().all(is_number)
}
