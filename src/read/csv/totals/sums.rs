//! Whether a row's numbers are the sums or means of a stretch of other rows.

use super::labels::Statistic;
use crate::options::Decimal;
use crate::read::cells::{Cells, form};
use crate::read::values::{float, number};

/// How far a row's numbers bear its label out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    None,
    /// They agree, but with one row or with zeros.
    Trivial,
    /// They agree, as a row of data might by chance.
    Weak,
    Strong,
}

/// A column's numbers over a stretch of rows.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    sum: f64,
    squares: f64,
    count: usize,
    non_zero: usize,
}

impl Sums {
    pub fn add(&mut self, value: f64) {
        self.sum += value;
        self.squares += value * value;
        self.count += 1;
        self.non_zero += usize::from(value != 0.0);
    }

    fn since(self, start: Self) -> Self {
        Self {
            sum: self.sum - start.sum,
            squares: self.squares - start.squares,
            count: self.count - start.count,
            non_zero: self.non_zero - start.non_zero,
        }
    }

    fn varies(self) -> bool {
        self.squares * self.count as f64 > self.sum * self.sum * (1.0 + 1e-9)
    }
}

/// A number as it was written.
#[derive(Clone, Copy)]
pub struct Amount {
    pub value: f64,
    /// The worth of its last digit.
    unit: f64,
}

impl Amount {
    /// Whether it is the sum. The terms may have been rounded after they were added.
    fn is_sum_of(self, terms: Sums) -> bool {
        let rounding = (self.unit * terms.count as f64 / 2.0).min(2e-3 * self.value.abs());
        self.is_near(terms.sum, rounding)
    }

    fn is_mean_of(self, terms: Sums) -> bool {
        terms.count > 0 && self.is_near(terms.sum / terms.count as f64, 0.0)
    }

    fn is_near(self, other: f64, slack: f64) -> bool {
        (self.value - other).abs() <= slack.max(self.unit / 2.0) + 1e-9 * self.value.abs()
    }

    /// How many digits had to agree for it to match: those of 1,200 are two.
    fn digits(self) -> usize {
        let units = (self.value.abs() / self.unit).round().min(1e15) as u64;
        units.to_string().trim_end_matches('0').len()
    }
}

/// A column's cells as numbers, before the column has a type.
pub struct Amounts<'a> {
    cells: &'a Cells,
    mark: Decimal,
    /// What one unit of the digits is worth, for each plain form that has come.
    scales: [Option<f64>; form::LISTED as usize],
    buffer: Vec<u8>,
}

impl<'a> Amounts<'a> {
    /// The decimal mark is the one that reads more of the first and last cells, or else the `usual`.
    pub fn new(cells: &'a Cells, usual: Decimal) -> Self {
        let rows = (0..cells.len()).take(100).chain((0..cells.len()).rev().take(10));
        let texts: Vec<String> = rows.map(|row| cells.text(row)).collect();
        let read = |mark| texts.iter().filter(|text| number::parse(text, mark).is_some()).count();
        let other = number::other_mark(usual);
        let mark = if read(other) > read(usual) { other } else { usual };
        Self { cells, mark, scales: [None; form::LISTED as usize], buffer: Vec::new() }
    }

    pub fn amount(&mut self, row: usize) -> Option<Amount> {
        let written =
            number::parse(self.cells.spell(self.cells.get(row), &mut self.buffer), self.mark)?;
        let amount = Amount { value: written.value, unit: float::compose(1, written.exponent) };
        amount.value.is_finite().then_some(amount)
    }

    /// The amount's value, without spelling most cells.
    pub fn value(&mut self, row: usize) -> Option<f64> {
        let (form, digits) = self.cells.get(row);
        if !form::is_plain(form) || digits == 0 {
            return self.amount(row).map(|amount| amount.value);
        }
        if self.scales[form as usize].is_none() {
            let Amount { value, unit } = self.amount(row)?;
            self.scales[form as usize] = Some(unit.copysign(value));
        }
        Some(self.scales[form as usize]? * digits as f64)
    }
}

/// How far a `row` bears out that it holds this statistic of the rows between two running sums.
pub fn support(
    row: &[Option<Amount>],
    statistic: Statistic,
    start: &[Sums],
    end: &[Sums],
) -> Support {
    let (mut filled, mut agreeing, mut digits, mut most_terms, mut hits) = (0, 0, 0, 0, 0);
    for ((amount, start), end) in row.iter().zip(start).zip(end) {
        let (Some(amount), terms) = (amount, end.since(*start)) else { continue };
        let is_sum = statistic != Statistic::Mean && terms.count > 0 && amount.is_sum_of(terms);
        // A row of totals gives rates as their means, and repeats what its rows have in common.
        let is_mean = amount.is_mean_of(terms);
        filled += 1;
        agreeing += usize::from(is_sum || is_mean);
        if is_sum && terms.non_zero > 1 && amount.value != 0.0 {
            most_terms = most_terms.max(terms.non_zero);
        } else if !(is_mean && statistic != Statistic::Sum && terms.varies()) {
            continue;
        }
        (hits, digits) = (hits + 1, digits + amount.digits());
    }
    // A sum of many rows is far from any one row, but a mean is just what a row would hold.
    let half_agree = 2 * agreeing >= filled;
    if most_terms >= 5 || (digits >= 3 && (half_agree || most_terms >= 3)) {
        Support::Strong
    } else if hits > 0 && (agreeing == filled || (half_agree && most_terms >= 3)) {
        Support::Weak
    } else if agreeing == filled && filled > 0 {
        Support::Trivial
    } else {
        Support::None
    }
}
