//! What a row's cells say about whether it is a header.

use super::sample::Row;
use crate::read::draft::Given;
use crate::read::values::{date, float, number, word};

/// Columns and rows that are looked at. More would not change the verdict.
const VOTING_COLUMNS: usize = 200;
const TYPING_ROWS: usize = 20;
const COUNTED_ROWS: usize = 200;

/// A row set against the rows below, column by column.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    /// Words above numbers or dates.
    pub names: usize,
    /// Numbers or dates above their like.
    values: usize,
    /// Those of the values that are years above other numbers.
    years: usize,
    /// Words that come again below.
    pub repeats: usize,
    /// Those of the repeats that are their column's only word, as in a survey's tick boxes.
    ticks: usize,
    /// Dashes above columns without any, as a row of units has for plain numbers.
    dashes: usize,
    /// Columns of words.
    word_columns: usize,
    /// Its numbers count up like years or positions.
    counts_up: bool,
    /// Names that the model knows.
    known: usize,
    /// The chance that a row of data has words as new to their columns as these (Good-Turing),
    /// and that it has these cells empty.
    chance_of_words: f64,
    chance_of_gaps: f64,
}

pub fn is_value(text: &str) -> bool {
    number::is_number(text) || date::is_date(text) || number::is_infinity(text)
}

pub fn is_year(text: &str) -> bool {
    text.len() == 4 && text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

impl Evidence {
    pub fn of(row: &Row, below: &[Row], given: &Given) -> Self {
        let mut evidence = Self {
            counts_up: counts_up(row, below),
            known: row.cells.iter().filter(|cell| given.known(cell).is_some()).count(),
            chance_of_words: 1.0,
            chance_of_gaps: 1.0,
            ..Self::default()
        };
        let listed = given.options.missing.as_deref().unwrap_or_default();
        let is_filled = |cell: &&str| {
            !cell.is_empty() && word::marker(cell).is_none() && !listed.iter().any(|m| m == cell)
        };
        let below: Vec<&Row> = below.iter().filter(|other| other.cells != row.cells).collect();
        for (position, cell) in row.cells.iter().enumerate().take(VOTING_COLUMNS) {
            let column = below.iter().map(|row| row.cell(position));
            if cell.is_empty() || cell == "-" {
                let gaps = column.filter(|other| other == cell).count();
                evidence.dashes += usize::from(!cell.is_empty() && gaps == 0);
                evidence.chance_of_gaps *= chance(gaps, below.len());
            } else if is_filled(&cell.as_ref()) {
                let repeats = column.clone().any(|other| other == cell);
                evidence.add(cell, repeats, column.filter(is_filled));
            }
        }
        evidence
    }

    /// Sets a cell against the filled cells below it, among which it `repeats` or not.
    fn add<'a>(
        &mut self,
        cell: &str,
        repeats: bool,
        column: impl Iterator<Item = &'a str> + Clone,
    ) {
        let typed = column.clone().take(TYPING_ROWS);
        let (values, all) =
            (typed.clone().filter(|other| is_value(other)).count(), typed.clone().count());
        if is_value(cell) {
            self.values += usize::from(values > 0 || all == 0);
            self.years += usize::from(values > 0 && is_year(cell) && !typed.clone().any(is_year));
        } else if repeats {
            self.repeats += 1;
            self.ticks += usize::from(column.clone().all(|other| other == cell));
            self.word_columns += 1;
        } else if values * 2 > all {
            self.names += 1;
            self.chance_of_words *= chance(all - values, all);
        } else {
            let mut words: Vec<&str> = column.take(COUNTED_ROWS).collect();
            words.sort_unstable();
            let singles = words.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).count();
            self.word_columns += 1;
            self.chance_of_words *= chance(singles, words.len());
        }
    }

    /// Whether the row is a header beyond doubt.
    pub fn is_surely_header(&self) -> bool {
        let known = self.known > 0 && self.known >= self.values + self.repeats;
        let named = self.names > 0 && self.names >= self.repeats;
        let unlike = self.repeats == 0 && self.chance_of_words < 0.01;
        known || (self.values == 0 && (named || unlike))
    }

    /// Whether a row below a header's first is more of the header. Less proof will do if it
    /// `completes` the names.
    pub fn continues_header(&self, completes: bool) -> bool {
        let (years, least_names, most_chance) =
            if completes { (self.years, 1, 0.01) } else { (0, 2, 0.001) };
        let unlike = self.chance_of_words * self.chance_of_gaps < most_chance
            && self.names + self.word_columns + self.dashes >= least_names;
        self.values == years
            && self.repeats == self.ticks
            && (self.names + years >= least_names || unlike)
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

/// The chance that the next row is of a kind that `count` of `rows` were.
fn chance(count: usize, rows: usize) -> f64 {
    (count + 1) as f64 / (rows + 1) as f64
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
