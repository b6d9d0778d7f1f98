//! Reads cells whose column a model has already typed. Nothing is detected here, so this is all of
//! reading that the small predictor needs.

use std::collections::BTreeMap;

use super::places::{Places, Strays};
use super::rows::Cell;
use super::values::word::{self, quote};
use super::values::{date, number};
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::num::memory;
use crate::options::{ColumnType, DateOrder, Decimal};
use crate::table::{
    Body, Column, ColumnSpec, Losses, Numbers, Origin, Packed, Schema, Strings, Table, Values,
    Words, iso_date,
};

/// Takes row objects for a model, cell by cell. Columns that it does not know are passed over.
pub struct KnownRows<'a> {
    schema: &'a Schema,
    /// For each of the schema's columns, once it has come.
    columns: Vec<Option<KnownColumn<'a>>>,
    expected: usize,
    rows: usize,
}

impl<'a> KnownRows<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        let columns = schema.columns.iter().map(|_| None).collect();
        Self { schema, columns, expected: 0, rows: 0 }
    }

    pub fn cell(&mut self, name: &str, cell: Cell) -> Result<()> {
        let specs = &self.schema.columns;
        let mut positions = (self.expected..specs.len()).chain(0..self.expected);
        let Some(position) = positions.find(|&position| specs[position].name == name) else {
            return Ok(());
        };
        self.expected = position + 1;
        let column =
            self.columns[position].get_or_insert_with(|| KnownColumn::new(&specs[position]));
        column.pad(self.rows)?;
        if column.rows == self.rows { column.push(cell) } else { Ok(()) }
    }

    pub fn end_row(&mut self) {
        (self.rows, self.expected) = (self.rows + 1, 0);
    }

    pub fn finish(self) -> Result<Table> {
        let (mut columns, mut warnings) = (Vec::with_capacity(self.columns.len()), Vec::new());
        for (spec, column) in self.schema.columns.iter().zip(self.columns) {
            if let Some(mut column) = column.or((self.rows == 0).then(|| KnownColumn::new(spec))) {
                column.pad(self.rows)?;
                columns.push(column.finish(&mut warnings));
            }
        }
        Ok(Table { warnings, ..Table::new(self.rows, Body::Columns(columns), Origin::Rows) })
    }
}

struct KnownColumn<'a> {
    spec: &'a ColumnSpec,
    rows: usize,
    missing: usize,
    numbers: Vec<f64>,
    levels: Strings,
    /// The codes of the levels after the first, which needs no look-up.
    index: BTreeMap<String, u64>,
    codes: Packed,
    strays: Strays,
    infinite: Strays,
}

impl<'a> KnownColumn<'a> {
    fn new(spec: &'a ColumnSpec) -> Self {
        Self {
            spec,
            rows: 0,
            missing: 0,
            numbers: Vec::new(),
            levels: Strings::default(),
            index: BTreeMap::new(),
            codes: Packed::default(),
            strays: Strays::default(),
            infinite: Strays::default(),
        }
    }

    fn pad(&mut self, rows: usize) -> Result<()> {
        (self.rows..rows).try_for_each(|_| self.push(Cell::Missing))
    }

    fn push(&mut self, cell: Cell) -> Result<()> {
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
        if self.levels.len() > 0 && self.levels.get(0) == category {
            return Ok(1);
        }
        if let Some(&code) = self.index.get(category) {
            return Ok(code);
        }
        let code = self.levels.push(category)? as u64 + 1;
        if code > 1 {
            self.index.insert(category.to_owned(), code);
        }
        Ok(code)
    }

    fn finish(self, warnings: &mut Vec<Warning>) -> Column {
        let (spec, places) = (self.spec.clone(), Places::default());
        warnings.extend(self.strays.warning(&spec.name, spec.kind, &places));
        warnings.extend(self.infinite.infinite_warning(&spec.name, &places));
        let values = if spec.holds_words() {
            Values::Words(Words::new(self.levels, self.codes))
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
    let mut markers = spec.missing.iter().flatten().filter_map(|m| super::values::float::parse(m));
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

/// A column as a model's `spec` would have read it, or `None` if it has been read that way.
pub fn conform(
    column: &Column,
    spec: &ColumnSpec,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Column>> {
    if column.spec == *spec {
        return Ok(None);
    }
    if let Some(loss) = what_was_lost(column, spec) {
        let message = format!(
            "Column {} was read on its own, and {loss}. Read the data with `like` set to the \
             model, or pass the file itself.",
            quote(&spec.name),
        );
        let error = Error::new(ErrorCode::ColumnType, message);
        return Err(error.in_column(&spec.name).settled_by("like"));
    }
    let unchanged = match &column.values {
        Values::Numbers(_) => column.spec.kind == spec.kind && spec.missing.is_none(),
        Values::Words(words) => {
            let mut levels = (0..words.level_count()).map(|code| words.level(code));
            spec.holds_words() && levels.all(|level| word::category(spec, level) == Some(level))
        }
    };
    if unchanged {
        return Ok(None);
    }
    let mut known = KnownColumn::new(spec);
    for row in 0..column.values.len() {
        known.push(match &column.values {
            Values::Numbers(seconds) if column.spec.kind == ColumnType::Date => {
                Cell::Date(seconds.get(row) * 1000.0)
            }
            Values::Numbers(numbers) => Cell::Number(numbers.get(row)),
            Values::Words(words) => match words.code(row).map(|code| words.level(code)) {
                Some(level) if column.spec.boolean => Cell::Boolean(level == "true"),
                Some(level) => Cell::Text(level),
                None => Cell::Missing,
            },
        })?;
    }
    Ok(Some(known.finish(warnings)))
}

fn what_was_lost(column: &Column, wanted: &ColumnSpec) -> Option<String> {
    let Column { spec, losses, .. } = column;
    let kept = |marker: &&String| wanted.holds_words() && !word::is_missing(wanted, marker);
    if let Some(marker) = losses.markers.iter().find(kept) {
        return Some(format!(
            "{} was taken as missing, but is a value to the model",
            quote(marker)
        ));
    }
    if spec.kind == wanted.kind && !spec.holds_words() {
        let other_mark = wanted.decimal.is_some_and(|mark| spec.decimal != Some(mark));
        let other_order = wanted.date_order.is_some_and(|order| spec.date_order != Some(order));
        if spec.unit.is_some() && wanted.unit.is_some() && spec.unit != wanted.unit {
            return Some("its numbers have another unit than the model's".into());
        }
        let what = if other_mark { "decimal mark" } else { "order of day and month" };
        return (losses.guess && (other_mark || other_order))
            .then(|| format!("the {what} that was guessed is not the model's"));
    }
    let folds = wanted.boolean || wanted.no_yes.is_some();
    (losses.spelling && !(folds && spec.holds_words())).then(|| {
        format!("its cells' spelling, which the model needs for the type {}, is lost", wanted.kind)
    })
}
