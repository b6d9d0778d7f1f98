//! One column of a known type, cell by cell.

use crate::error::{Error, ErrorCode, Result, Warning};
use crate::num::memory;
use crate::options::{ColumnType, DateOrder, Decimal};
use crate::read::cells::Dictionary;
use crate::read::places::{Places, Strays};
use crate::read::rows::Cell;
use crate::read::values::word::{self, quote};
use crate::read::values::{date, float, number};
use crate::table::{Column, ColumnSpec, Losses, Numbers, Packed, Values, Words, iso_date};

pub struct KnownColumn<'a> {
    spec: &'a ColumnSpec,
    /// A copy of `spec` for the finished column, if one was at hand.
    copy: Option<ColumnSpec>,
    pub rows: usize,
    missing: usize,
    numbers: Vec<f64>,
    levels: Dictionary,
    codes: Packed,
    strays: Strays,
    infinite: Strays,
}

impl<'a> KnownColumn<'a> {
    pub fn new(spec: &'a ColumnSpec) -> Self {
        Self {
            spec,
            copy: None,
            rows: 0,
            missing: 0,
            numbers: Vec::new(),
            levels: Dictionary::default(),
            codes: Packed::default(),
            strays: Strays::default(),
            infinite: Strays::default(),
        }
    }

    /// Takes over the memory of a column that was finished with the same `spec`.
    #[cfg(any(test, not(feature = "trainer")))]
    pub fn reuse(&mut self, earlier: Column) {
        self.copy = Some(earlier.spec);
        if let Values::Numbers(Numbers::Double(mut numbers)) = earlier.values {
            numbers.clear();
            self.numbers = numbers;
        }
    }

    pub fn push(&mut self, cell: Cell) -> Result<()> {
        if self.spec.holds_words() {
            let code = self.code(cell)?;
            self.missing += usize::from(code == 0);
            self.codes.extend(&[code])?;
        } else {
            let value = value(self.spec, cell)?;
            match value {
                None => self.strays.add(self.rows, &|| spell(cell)),
                Some(value) if value.is_infinite() => self.infinite.add(self.rows, &|| spell(cell)),
                Some(_) => {}
            }
            let value = value.filter(|value| value.is_finite());
            self.missing += usize::from(value.is_none());
            memory::reserve(&mut self.numbers, 1)?;
            self.numbers.push(value.unwrap_or(f64::NAN));
        }
        self.rows += 1;
        Ok(())
    }

    fn code(&mut self, cell: Cell) -> Result<u64> {
        let spelled;
        let text = if let Cell::Text(text) = cell {
            word::trim(text)
        } else {
            spelled = spell(cell);
            &spelled
        };
        let Some(category) = word::category(self.spec, text) else { return Ok(0) };
        Ok(self.levels.intern(category)? as u64 + 1)
    }

    pub fn finish(self, warnings: &mut Vec<Warning>) -> Column {
        let (spec, places) = (self.copy.unwrap_or_else(|| self.spec.clone()), Places::default());
        if self.missing > 0 {
            warnings.extend(self.strays.warning(&spec.name, spec.kind, &places));
            warnings.extend(self.infinite.infinite_warning(&spec.name, &places));
        }
        let values = if spec.holds_words() {
            Values::Words(Words::new(self.levels.into_strings(), self.codes))
        } else {
            Values::Numbers(Numbers::Double(self.numbers))
        };
        Column { spec, values, missing: self.missing, losses: Losses::default() }
    }
}

fn spell(cell: Cell) -> String {
    match cell {
        Cell::Text(text) => text.to_owned(),
        Cell::Boolean(value) => value.to_string(),
        Cell::Number(value) if !value.is_nan() => (value + 0.0).to_string(),
        Cell::Date(time) if time.is_finite() => iso_date(time / 1000.0),
        Cell::Missing | Cell::Number(_) | Cell::Date(_) => String::new(),
    }
}

/// A cell of a number or date column: NaN if it is missing, `None` if it cannot be used.
fn value(spec: &ColumnSpec, cell: Cell) -> Result<Option<f64>> {
    let is_date = spec.kind == ColumnType::Date;
    let value = match cell {
        Cell::Missing => Some(f64::NAN),
        Cell::Date(time) => (is_date || time.is_nan()).then_some(time / 1000.0),
        Cell::Number(_) | Cell::Boolean(_) if is_date => {
            return value(spec, Cell::Text(&spell(cell)));
        }
        Cell::Number(value) => Some(value + 0.0),
        Cell::Boolean(value) => Some(f64::from(u8::from(value))),
        Cell::Text(text) if word::is_missing(spec, word::trim(text)) => Some(f64::NAN),
        Cell::Text(text) if is_date => seconds(spec, word::trim(text))?,
        Cell::Text(text) => number(spec, word::trim(text)),
    };
    let mut markers = spec.missing.iter().flatten().filter_map(|m| float::parse(m));
    Ok(if !is_date && markers.any(|marker| Some(marker) == value) { Some(f64::NAN) } else { value })
}

fn number(spec: &ColumnSpec, text: &str) -> Option<f64> {
    let mark = spec.decimal.unwrap_or(Decimal::Point);
    match number::parse(text, mark).or_else(|| number::parse(text, number::other_mark(mark))) {
        Some(number) => number.suits(spec.unit.as_deref()).then_some(number.value),
        None => number::is_infinity(text).then_some(f64::INFINITY),
    }
}

fn seconds(spec: &ColumnSpec, text: &str) -> Result<Option<f64>> {
    let Some(date) = date::parse_expected(text) else { return Ok(None) };
    match (spec.date_order, date.seconds(DateOrder::Dmy), date.seconds(DateOrder::Mdy)) {
        (Some(order), ..) => Ok(date.seconds(order)),
        (None, Some(first), Some(second)) if first != second && !date.dotted => {
            let message = format!(
                "{} in column {} could have the day or the month first, and the model's training \
                 data did not say. Write it as year-month-day.",
                quote(text),
                quote(&spec.name),
            );
            Err(Error::new(ErrorCode::Ambiguous, message).in_column(&spec.name))
        }
        (None, first, second) => Ok(first.or(second)),
    }
}
