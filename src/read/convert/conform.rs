//! Converts a column that was read on its own to what a model expects.
//!
//! Its cells are gone, so its values are converted in their place. That is right only if it gives
//! what the cells would have given, which the column's samples show.

use std::borrow::Cow;

use super::builder::ColumnBuilder;
use super::converted::Remark;
use super::{cell, remarks};
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::options::ColumnType;
use crate::table::{Cell, Column, ColumnSpec, Times, Values};
use crate::wording::quote;

/// A column as a model's `spec` would have read it, or `None` if it holds those values already.
pub fn conform(
    column: &Column,
    spec: &ColumnSpec,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Column>> {
    let wanted = &*spec.with(&column.losses.overrides);
    let is_unchanged = column.spec == *wanted;
    // Another spec may settle an ambiguity, but no other fault.
    match &column.losses.fault {
        Some(fault) if is_unchanged || fault.code() != ErrorCode::Ambiguous => {
            return Err(fault.clone());
        }
        _ if is_unchanged => return Ok(None),
        _ => {}
    }
    let same_values = has_same_values(column, wanted);
    check_samples(column, wanted, same_values)?;
    if same_values {
        return Ok(None);
    }
    let mut builder = ColumnBuilder::new(Cow::Borrowed(wanted));
    for row in 0..column.values.len() {
        let value = match &column.values {
            Values::Numbers(numbers) => Value::of(numbers.get(row)),
            Values::Words(words) => {
                words.code(row).map_or(Value::Missing, |code| Value::Word(words.level(code).into()))
            }
        };
        builder.push(value.as_cell(&column.spec))?;
    }
    let mut converted = builder.finish(warnings);
    converted.losses.fault.take().map_or(Ok(Some(converted)), Err)
}

/// Whether converting the column's values would leave them as they are.
fn has_same_values(Column { spec, values, .. }: &Column, wanted: &ColumnSpec) -> bool {
    match values {
        Values::Words(words) => {
            let stays = |level| cell::to_word(wanted, Cell::Text(level)).as_deref() == Some(level);
            wanted.holds_words() && (0..words.level_count()).all(|code| stays(words.level(code)))
        }
        Values::Numbers(_) => {
            let same_scale = match (spec.calendar.times, wanted.calendar.times) {
                (Times::Days | Times::Local, Times::Days | Times::Local) => true,
                (own, wanted) => own == wanted || wanted == Times::Unknown,
            };
            let same_markers = wanted.missing.is_none() || wanted.missing == spec.missing;
            spec.kind == wanted.kind && same_scale && same_markers
        }
    }
}

fn check_samples(column: &Column, wanted: &ColumnSpec, same_values: bool) -> Result<()> {
    let Column { spec, losses, .. } = column;
    let refuse = |loss: String| {
        let message = format!(
            "Column {} was read on its own, and {loss}. Read the data with `like` set to the \
             model, or pass the file itself.",
            quote(&spec.name),
        );
        Err(Error::new(ErrorCode::ColumnType, message).in_column(&spec.name).settled_by("like"))
    };
    if losses.spelling && wanted.holds_words() {
        return refuse("has lost its cells' spelling, which the model needs".to_owned());
    }
    for sample in &losses.samples {
        let cell = sample.map(String::as_str);
        if !wanted.holds_words()
            && let Some(Remark::OpenMark | Remark::OpenOrder) = cell::to_number(wanted, cell).remark
        {
            return Err(remarks::ambiguity(wanted, &quote(&cell.spelled())));
        }
        let own = Value::convert(spec, cell);
        let again = Value::convert(wanted, own.as_cell(spec));
        if Value::convert(wanted, cell) != *if same_values { &own } else { &again } {
            return refuse(format!("the model reads {} another way", quote(&cell.spelled())));
        }
    }
    Ok(())
}

#[derive(PartialEq)]
enum Value<'a> {
    Missing,
    Number(f64),
    Word(Cow<'a, str>),
}

impl<'a> Value<'a> {
    fn of(number: f64) -> Self {
        if number.is_nan() { Self::Missing } else { Self::Number(number) }
    }

    fn convert(spec: &'a ColumnSpec, cell: Cell<'a>) -> Self {
        if spec.holds_words() {
            cell::to_word(spec, cell).map_or(Self::Missing, Self::Word)
        } else {
            Self::of(cell::to_number(spec, cell).value)
        }
    }

    /// The plainest cell that has this value under `spec`.
    fn as_cell(&self, spec: &ColumnSpec) -> Cell<'_> {
        match self {
            Self::Missing => Cell::Missing,
            Self::Word(word) if spec.boolean => Cell::Boolean(word == "true"),
            Self::Word(word) => Cell::Text(word),
            &Self::Number(value) if spec.kind == ColumnType::Number => Cell::Number(value),
            &Self::Number(seconds) if spec.calendar.times == Times::Zoned => {
                Cell::Date(seconds * 1000.0)
            }
            &Self::Number(seconds) => Cell::LocalTime(seconds * 1000.0),
        }
    }
}
