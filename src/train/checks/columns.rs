//! Columns that cannot help: identifiers, row counters and constants.

use hashbrown::HashSet;

use super::about;
use crate::error::{Warning, WarningCode};
use crate::num::is_rounding;
use crate::options::ColumnType;
use crate::table::{Numbers, Table, Values, Words};
use crate::task::pause;
use crate::train::columns::ColumnIndices;

/// With fewer rows, values that all differ are no surprise.
const FEWEST_DISTINCT: usize = 20;
const FEWEST_COUNTED: usize = 5;
/// How many numbers are compared with each other.
const COMPARED: usize = 20_000;

/// Last words of a name that mark any values that all differ as an identifier.
const IDENTIFYING: [&str; 6] = ["id", "no", "nr", "key", "uuid", "guid"];
/// Words that also name real measurements, and so mark only a counter.
const COUNTING: [&str; 9] =
    ["index", "idx", "unnamed", "row", "rownames", "rownum", "number", "num", "serial"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flaw {
    Identifier,
    /// It counts the rows, but its name suggests that it measures something.
    Counter,
    Constant,
    /// Its values differ only by rounding, which a solver would scale up to a real difference.
    Rounding,
}

pub struct Screening {
    pub warnings: Vec<Warning>,
    /// Positions in the table, in rising order.
    pub left_out: Vec<usize>,
    pub identifiers: Vec<usize>,
}

/// Checks the features. Those that vary only by rounding are to be left out, and with `leave_out`
/// also identifiers and constants, unless nothing else would remain.
pub async fn screen(table: &Table, indices: &ColumnIndices, leave_out: bool) -> Screening {
    let columns = &indices.features;
    let mut flawed = Vec::new();
    for (index, &column) in columns.iter().enumerate() {
        let found = flaw_of(table, indices, column);
        flawed.extend(found.map(|flaw| (column, flaw)));
        if found.is_some() || index % 16 == 15 {
            pause().await;
        }
    }
    let with = |flaws: &[Flaw]| -> Vec<usize> {
        flawed.iter().filter(|(_, flaw)| flaws.contains(flaw)).map(|&(column, _)| column).collect()
    };
    let useless = with(&[Flaw::Identifier, Flaw::Constant, Flaw::Rounding]);
    let leave_out = leave_out && useless.len() < columns.len();
    let mut left_out = if leave_out { useless } else { with(&[Flaw::Rounding]) };
    if left_out.len() == columns.len() {
        left_out.clear();
    }
    let remedy_if = |is_done| if is_done { "Left out:" } else { "Leave out with `ignore`:" };
    let remedy = remedy_if(leave_out);
    let named = |flaw: Flaw| {
        with(&[flaw]).into_iter().map(|at| table.columns()[at].spec.name.clone()).collect()
    };
    let warnings = [
        about(WarningCode::Identifier, named(Flaw::Identifier), |columns| {
            format!(
                "An identifier says nothing about new rows, and can give a false score. \
                 {remedy} {columns}."
            )
        }),
        about(WarningCode::Identifier, named(Flaw::Counter), |columns| {
            format!(
                "The values of {columns} count the rows. They were used; if they are only an \
                 identifier, they can give a false score, so leave them out with `ignore`."
            )
        }),
        about(WarningCode::ConstantColumn, named(Flaw::Constant), |columns| {
            format!("A column with one value throughout cannot help. {remedy} {columns}.")
        }),
        about(WarningCode::ConstantColumn, named(Flaw::Rounding), |columns| {
            let remedy = remedy_if(!left_out.is_empty());
            format!("A column that varies only by rounding cannot help. {remedy} {columns}.")
        }),
    ];
    let warnings = warnings.into_iter().flatten().collect();
    Screening { warnings, left_out, identifiers: with(&[Flaw::Identifier]) }
}

/// The names of the features that are identifiers.
pub fn identifiers(table: &Table, indices: &ColumnIndices) -> Vec<String> {
    let is_identifier =
        |&&column: &&usize| flaw_of(table, indices, column) == Some(Flaw::Identifier);
    let name = |&column: &usize| table.columns()[column].spec.name.clone();
    indices.features.iter().filter(is_identifier).map(name).collect()
}

fn flaw_of(table: &Table, indices: &ColumnIndices, position: usize) -> Option<Flaw> {
    let (column, rows) = (&table.columns()[position], table.rows());
    let constant = match &column.values {
        Values::Words(words) => (1..rows).all(|row| words.code(row) == words.code(0)),
        Values::Numbers(numbers) => (1..rows).all(|row| {
            let (value, first) = (numbers.get(row), numbers.get(0));
            value == first || value.is_nan() && first.is_nan()
        }),
    };
    if constant {
        return Some(Flaw::Constant);
    }
    if matches!(&column.values, Values::Numbers(numbers) if varies_by_rounding(numbers, rows)) {
        return Some(Flaw::Rounding);
    }
    if indices.time == Some(position) {
        return None;
    }
    let words = words_of(&column.spec.name);
    let (first, last) = (words.first().map_or("", |w| w), words.last().map_or("", |w| w));
    let identifying = IDENTIFYING.contains(&last) || first == "id";
    let identifier = match (&column.values, column.spec.kind) {
        (Values::Words(words), ColumnType::Category) if rows >= FEWEST_DISTINCT => {
            words_differ(words, rows)
        }
        (Values::Words(words), _) => {
            identifying && rows >= FEWEST_COUNTED && words_differ(words, rows)
        }
        (Values::Numbers(numbers), ColumnType::Number) if counts_rows(numbers, rows) => {
            let counting = COUNTING.contains(&first) || COUNTING.contains(&last);
            let marked = identifying || counting || ends_in_id(last) || words.is_empty();
            return Some(if marked { Flaw::Identifier } else { Flaw::Counter });
        }
        (Values::Numbers(numbers), ColumnType::Number) => {
            identifying && rows >= FEWEST_DISTINCT && whole_numbers_differ(numbers, rows)
        }
        _ => false,
    };
    identifier.then_some(Flaw::Identifier)
}

/// A blank is information, so a column that has one does not count.
fn varies_by_rounding(numbers: &Numbers, rows: usize) -> bool {
    let first = numbers.get(0);
    // Arithmetic in single precision rounds this much more coarsely, and leaves a fraction.
    let is_single = matches!(numbers, Numbers::Single(_));
    (1..rows).map(|row| numbers.get(row)).all(|value| {
        let (apart, size) = ((value - first).abs(), first.abs());
        is_rounding(apart, size)
            || is_single && apart < 1.0 && apart <= 4.0 * f64::from(f32::EPSILON) * size
    })
}

/// The words of a name in lower case, without digits: "customerID_2" has "customer" and "id".
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lower = letter.is_ascii_lowercase();
        let is_letter = letter.is_ascii_alphabetic() || !letter.is_ascii();
        spaced.push(if is_letter { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_ascii_whitespace().map(str::to_owned).collect()
}

/// Whether a word is like "userid", and not an ordinary one like "paid".
fn ends_in_id(word: &str) -> bool {
    const ORDINARY: &str =
        "paid valid solid grid hybrid lipid rapid acid fluid liquid humid void covid";
    word.len() > 3
        && word.ends_with("id")
        && !ORDINARY.split(' ').any(|ending| word.ends_with(ending))
}

/// A few repeats are allowed, as a file may hold a row twice.
fn nearly_all(count: usize, of: usize) -> bool {
    count as f64 >= 0.95 * of as f64
}

fn words_differ(words: &Words, rows: usize) -> bool {
    nearly_all(words.level_count(), rows)
}

fn whole_numbers_differ(numbers: &Numbers, rows: usize) -> bool {
    let compared = rows.min(COMPARED);
    let mut seen = HashSet::with_hasher(foldhash::fast::FixedState::default());
    for value in (0..compared).map(|row| numbers.get(row)) {
        if value.fract() == 0.0 {
            seen.insert(value.to_bits());
        }
    }
    nearly_all(seen.len(), compared)
}

/// Whether the values are a run of whole numbers: in order, perhaps with gaps where rows were
/// removed, or shuffled.
fn counts_rows(numbers: &Numbers, rows: usize) -> bool {
    let (mut low, mut high, mut rises, mut falls) = (f64::MAX, f64::MIN, 0, 0);
    let mut previous = numbers.get(0);
    for (row, value) in (0..rows).map(|row| (row, numbers.get(row))) {
        (low, high) = (low.min(value), high.max(value));
        rises += usize::from(value > previous);
        falls += usize::from(value < previous);
        let repeats = row - rises - falls;
        if value.fract() != 0.0 || high - low >= 2.0 * rows as f64 || repeats > rows / 100 {
            return false;
        }
        previous = value;
    }
    let span = high - low + 1.0;
    if rows < FEWEST_DISTINCT {
        return rows >= FEWEST_COUNTED && span == rows as f64 && rises.min(falls) == 0;
    }
    rises.min(falls) == 0 || nearly_all(span as usize, rows) && whole_numbers_differ(numbers, rows)
}
