//! How a column writes its numbers: the decimal mark and the unit.

use super::evidence::is_outweighed;
use super::locale::Locale;
use crate::error::{Warning, WarningCode};
use crate::options::Decimal;
use crate::read::cells::Cells;
use crate::read::values::number::{self, Written};
use crate::table::ColumnSpec;
use crate::wording::quote;

const POINT: usize = 0;
const COMMA: usize = 1;

/// How many of a column's cells are numbers of each sort. Pairs are for the point and the comma.
#[derive(Debug, Default)]
pub struct NumberCounts {
    all: usize,
    pub fractions: usize,
    /// With a needless zero in front.
    pub padded: usize,
    pub too_long: usize,
    /// Like `<5`.
    pub bounds: usize,
    units: Vec<(String, usize)>,
    /// Numbers under only this decimal mark.
    proofs: [usize; 2],
    /// Like 1.234 and like 1,234, which are numbers under either mark.
    open: [usize; 2],
    /// For each of those two patterns, the proofs that contain it, as 1,234,567 and 0,125 do.
    proofs_like: [[usize; 2]; 2],
    /// Without either mark.
    bare: usize,
}

impl NumberCounts {
    /// Counts `cells` cells that are like `text`, and tells whether they are numbers.
    pub fn add(&mut self, text: &str, cells: usize) -> bool {
        let bound = number::bound(text);
        let text = bound.unwrap_or(text);
        let readings = [Decimal::Point, Decimal::Comma].map(|mark| number::parse(text, mark));
        let Some(number) = readings[POINT].or(readings[COMMA]) else { return false };
        match readings {
            [Some(point), Some(comma)] if point.value == comma.value => self.bare += cells,
            [Some(point), Some(_)] => self.open[if point.whole { COMMA } else { POINT }] += cells,
            [point, _] => {
                let mark = if point.is_some() { POINT } else { COMMA };
                self.proofs[mark] += cells;
                for (pattern, sign) in self.proofs_like.iter_mut().zip(['.', ',']) {
                    pattern[mark] += if has_three_digits_after(text, sign) { cells } else { 0 };
                }
            }
        }
        self.bounds += bound.map_or(0, |_| cells);
        self.add_written(&number, cells);
        true
    }

    /// Counts numbers that were not text.
    pub fn add_typed(&mut self, unit: &str, cells: usize) {
        self.add_written(&Written { whole: true, unit, ..Written::default() }, cells);
    }

    fn add_written(&mut self, number: &Written, cells: usize) {
        self.all += cells;
        self.fractions += if number.whole { 0 } else { cells };
        self.padded += if number.padded { cells } else { 0 };
        self.too_long += if number.too_long { cells } else { 0 };
        match self.units.iter_mut().find(|(unit, _)| unit == number.unit) {
            Some((_, count)) => *count += cells,
            None if number.unit.is_empty() => {}
            None => self.units.push((number.unit.to_owned(), cells)),
        }
    }

    /// How many are numbers of one kind: with the column's unit, and under one decimal mark.
    pub fn of_one_kind(&self) -> usize {
        let unit = self.unit();
        let misfits = self.units.iter().filter(|(other, _)| Some(other.as_str()) != unit);
        let misfits: usize = misfits.map(|(_, cells)| cells).sum();
        self.all.saturating_sub(misfits + self.proofs[POINT].min(self.proofs[COMMA]))
    }

    /// The commonest unit. A lone `12%` among fractions is a stray; a lone `$5` is not.
    pub fn unit(&self) -> Option<&str> {
        let (unit, cells) = self.units.iter().max_by_key(|(_, cells)| cells)?;
        let counts = number::is_currency(unit) || !is_outweighed(*cells, self.all - cells);
        counts.then_some(unit.as_str())
    }

    /// The mark that the cells prove. Beside a thousand cells like 20,000, one 45,00 proves nothing.
    pub fn proven_mark(&self) -> Option<Decimal> {
        let pattern = if self.open[COMMA] > self.open[POINT] { COMMA } else { POINT };
        let alike = self.proofs_like[pattern];
        let unlike = self.proofs[POINT] + self.proofs[COMMA] - alike[POINT] - alike[COMMA];
        let [point, comma] =
            if is_outweighed(unlike, self.open[pattern]) { alike } else { self.proofs };
        (point + comma > 0).then_some(if comma > point { Decimal::Comma } else { Decimal::Point })
    }

    /// Writes the conventions into `spec`, and warns if the decimal mark is a guess.
    pub fn decide(
        &self,
        spec: &mut ColumnSpec,
        given: Option<Decimal>,
        locale: &Locale,
        cells: &Cells,
    ) -> Option<Warning> {
        spec.unit = self.unit().map(str::to_owned);
        spec.bounds = self.bounds > 0;
        spec.decimal = given.or(self.proven_mark());
        let mut warning = None;
        if spec.decimal.is_none() && self.open != [0, 0] {
            let (mark, is_sure) = self.guess_mark(locale);
            spec.decimal = Some(mark);
            warning = (!is_sure).then(|| open_mark_warning(&spec.name, cells, mark));
        }
        // Whole numbers take the source's mark, for the day that new data has fractions.
        let is_english = locale.delimiter == Some(b',') || self.has_unit(&["$", "£"]);
        spec.decimal = spec.decimal.or(locale.decimal).or(is_english.then_some(Decimal::Point));
        let other = if spec.decimal == Some(Decimal::Comma) { POINT } else { COMMA };
        spec.one_mark = self.proofs[other] > 0;
        warning
    }

    fn has_unit(&self, units: &[&str]) -> bool {
        self.unit().is_some_and(|unit| units.contains(&unit))
    }

    /// The mark of a column of the likes of 1.234 or 1,234, and whether it is safe to assume.
    fn guess_mark(&self, locale: &Locale) -> (Decimal, bool) {
        let [has_point, has_comma] = self.open.map(|cells| cells > 0);
        let (semicolons, commas) = (locale.delimiter == Some(b';'), locale.delimiter == Some(b','));
        match locale.decimal {
            _ if has_point && has_comma => (locale.decimal.unwrap_or(Decimal::Point), false),
            Some(Decimal::Point) => (Decimal::Point, true),
            // Between commas, a cell such as "3,4" is as likely a list as a number.
            Some(Decimal::Comma) if commas && has_point => (Decimal::Point, false),
            Some(Decimal::Comma) => (Decimal::Comma, true),
            None if has_point => (Decimal::Point, !semicolons && !self.has_unit(&["€", "EUR"])),
            None if self.has_unit(&["$", "£"]) => (Decimal::Point, true),
            None if semicolons => (Decimal::Comma, false),
            None => (Decimal::Point, commas && self.bare > 0),
        }
    }
}

fn has_three_digits_after(text: &str, sign: char) -> bool {
    text.split(sign).skip(1).any(|part| part.bytes().take_while(u8::is_ascii_digit).count() == 3)
}

fn open_mark_warning(name: &str, cells: &Cells, mark: Decimal) -> Warning {
    let mut buffer = Vec::new();
    let example = cells.tallies().iter().find_map(|tally| {
        let text = cells.spell(tally.example(), &mut buffer);
        let digits = number::bound(text).unwrap_or(text);
        let chosen = number::parse(digits, mark)?.value;
        let other = number::parse(digits, number::other_mark(mark))?.value;
        (chosen != other)
            .then(|| format!("{} is read as {chosen}, but could be {other}", quote(text)))
    });
    let message = format!(
        "In column {}, {}. Set `decimal` to \".\" or \",\" to settle it.",
        quote(name),
        example.unwrap_or_default(),
    );
    Warning::new(WarningCode::Ambiguous, message).in_column(name).settled_by("decimal")
}
