//! Whether a row names the columns, and what they are called.

use super::sample::Row;
use crate::error::{Warning, WarningCode};
use crate::read::draft::{Given, NameMap};
use crate::read::places::EXAMPLES;
use crate::read::values::word::{self, quote};
use crate::read::values::{date, float, number};
use crate::wording::list_some;

/// Columns and rows that are looked at. More would not change the verdict.
const VOTING_COLUMNS: usize = 200;
const TYPING_ROWS: usize = 20;

/// What a row's cells say about it, column by column, set against the rows below.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    /// Words above numbers or dates, or names that the model knows.
    pub names: usize,
    /// Numbers or dates above their like.
    pub values: usize,
    /// Words that come again below.
    pub repeats: usize,
    /// Columns of words.
    word_columns: usize,
    /// Its numbers count up like years or positions.
    counts_up: bool,
    known: usize,
}

fn is_value(text: &str) -> bool {
    number::is_number(text) || date::is_date(text) || number::is_infinity(text)
}

impl Evidence {
    pub fn of(row: &Row, below: &[Row], given: &Given) -> Self {
        let mut evidence = Self { counts_up: counts_up(row, below), ..Self::default() };
        evidence.known = row.cells.iter().filter(|cell| given.known(cell).is_some()).count();
        let listed = given.options.missing.as_deref().unwrap_or_default();
        let is_filled = |cell: &&str| {
            !cell.is_empty() && word::marker(cell).is_none() && !listed.iter().any(|m| m == cell)
        };
        let below: Vec<&Row> = below.iter().filter(|other| other.cells != row.cells).collect();
        for (position, cell) in row.cells.iter().enumerate().take(VOTING_COLUMNS) {
            if !is_filled(&cell.as_ref()) {
                continue;
            }
            let column = below.iter().filter_map(|row| Some(row.cells.get(position)?.as_ref()));
            let typed = column.clone().filter(is_filled).take(TYPING_ROWS);
            let (values, all) =
                typed.fold((0, 0), |(n, all), c| (n + usize::from(is_value(c)), all + 1));
            if is_value(cell) {
                evidence.values += usize::from(values > 0 || all == 0);
            } else if column.clone().any(|other| other == cell) {
                evidence.repeats += 1;
                evidence.word_columns += 1;
            } else if values * 2 > all {
                evidence.names += 1;
            } else {
                evidence.word_columns += 1;
            }
        }
        evidence
    }

    /// Whether the row is a header beyond doubt.
    pub fn is_surely_header(&self) -> bool {
        let known = self.known > 0 && self.known >= self.values + self.repeats;
        known || (self.names > 0 && self.values == 0 && self.names >= self.repeats)
    }

    /// Whether the row is a header, and whether that is beyond doubt.
    pub fn verdict(&self, given: &Given) -> (bool, bool) {
        let &Self { names, values, repeats, word_columns, counts_up, .. } = self;
        if self.is_surely_header() {
            (true, true)
        } else if given.like.as_ref().is_some_and(|schema| schema.positional) {
            (false, true)
        } else if names > 0 {
            (names >= repeats, names >= values && repeats == 0 || counts_up)
        } else if values > 0 {
            (counts_up && repeats == 0, !counts_up || repeats > 0)
        } else {
            (repeats * 2 < word_columns, repeats == 0 || repeats == word_columns)
        }
    }
}

/// Whether a row's numbers are years that rise evenly, or 0, 1, 2 and so on, unlike the next row's.
fn counts_up(row: &Row, below: &[Row]) -> bool {
    let counts = |row: &Row| {
        let numbers: Vec<f64> = row.cells.iter().filter_map(|cell| float::parse(cell)).collect();
        let [first, second, ..] = numbers[..] else { return false };
        let even =
            second > first && numbers.windows(2).all(|pair| pair[1] - pair[0] == second - first);
        let years = numbers.iter().all(|n| (1900.0..2100.0).contains(n) && n.fract() == 0.0);
        let positions = (first, second) == (0.0, 1.0) && numbers.len() >= 3;
        let has_fractions = below.iter().take(2).flat_map(|r| &r.cells).any(|c| c.contains('.'));
        let plain = !row.cells.iter().any(|cell| cell.contains('.'));
        even && plain && (years || positions && (has_fractions || numbers.len() >= 6))
    };
    is_pandas_default(row, below)
        || (counts(row) && below.first().is_some_and(|next| !counts(next)))
}

/// `,0,1`: an empty name above the row numbers, and then positions.
fn is_pandas_default(row: &Row, below: &[Row]) -> bool {
    row.cells[0].is_empty()
        && row.cells[1..].iter().enumerate().all(|(position, cell)| *cell == position.to_string())
        && below.iter().all(|other| !other.cells[0].is_empty())
}

/// Distinct names for a header's cells, and a warning for those that had to change.
pub fn distinct_names(row: &Row) -> (Vec<String>, Option<Warning>) {
    let mut taken: NameMap = row.cells.iter().map(|c| (c.to_string(), 0)).collect();
    let (mut names, mut changes, mut changed) = (Vec::new(), Vec::new(), Vec::new());
    let reach = row.reach();
    for (position, cell) in row.cells.iter().enumerate() {
        let base = if cell.is_empty() { format!("unnamed_{position}") } else { cell.to_string() };
        let mut uses = taken.get(&base).map_or(0, |&uses| uses.max(usize::from(cell.is_empty())));
        let mut name = base.clone();
        while uses > 0 && taken.contains_key(&name) {
            uses += 1;
            name = format!("{base}_{uses}");
        }
        taken.insert(name.clone(), 1);
        taken.insert(base, uses.max(1));
        if name != *cell && position < reach {
            let old = if cell.is_empty() { "an empty name".to_owned() } else { quote(cell) };
            changes.push(format!("{old} (column {}) became {}", position + 1, quote(&name)));
            changed.push(name.clone());
        }
        names.push(name);
    }
    let warning = (!changes.is_empty()).then(|| {
        let changes = list_some(&changes[..changes.len().min(EXAMPLES)], changes.len());
        let message = format!("Columns need distinct names, so {changes}.");
        Warning { columns: changed, ..Warning::new(WarningCode::RenamedColumn, message) }
    });
    (names, warning)
}
