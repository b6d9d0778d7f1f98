//! One cell of a number column.

use super::converted::{Converted, Notation, Remark};
use crate::options::Decimal;
use crate::read::values::number::{self, Written};
use crate::read::values::{duration, float};
use crate::table::{Cell, ColumnSpec};

/// The numbers that the `missing` option lists. They are missing however they are written.
pub fn markers(spec: &ColumnSpec) -> impl Iterator<Item = f64> {
    spec.missing.iter().flatten().filter_map(|marker| float::parse(marker))
}

/// A trimmed cell, before it is compared with the [`markers`].
pub fn convert(spec: &ColumnSpec, cell: Cell) -> Converted {
    let is_percent = spec.unit.as_deref() == Some("%");
    let converted = match cell {
        Cell::Text(text) => of_text(spec, text, is_percent),
        Cell::Missing => Converted::MISSING,
        Cell::Number(value) | Cell::Percent(value) | Cell::Date(value) | Cell::LocalTime(value)
            if value.is_nan() =>
        {
            Converted::MISSING
        }
        // Adding zero turns -0 into 0.
        Cell::Number(value) => Converted {
            remark: is_percent.then_some(Remark::NoPercentSign),
            ..Converted::of(value + 0.0)
        },
        Cell::Percent(value) if is_percent => Converted::of(value + 0.0),
        Cell::Boolean(value) => Converted::of(u8::from(value).into()),
        Cell::Percent(_) | Cell::Date(_) | Cell::LocalTime(_) => Converted::unusable(Remark::Stray),
    };
    if converted.value.is_infinite() {
        return Converted { notation: converted.notation, ..Converted::unusable(Remark::Infinite) };
    }
    converted
}

fn of_text(spec: &ColumnSpec, text: &str, is_percent: bool) -> Converted {
    if spec.is_missing(text) {
        return Converted::MISSING;
    }
    let bound = if spec.bounds { number::bound(text) } else { None };
    match under_mark(spec, bound.unwrap_or(text)) {
        Ok((number, remark)) if number.suits(spec.unit.as_deref()) => {
            let Written { value, negative, exponent, unit, .. } = number;
            let is_bare = is_percent && unit.is_empty();
            let remark = remark
                .or(bound.map(|_| Remark::Bound))
                .or(is_bare.then_some(Remark::NoPercentSign));
            Converted { value, remark, notation: Notation::Decimal { negative, exponent } }
        }
        Err(Remark::OpenMark) => Converted::unusable(Remark::OpenMark),
        _ => other_value(spec, text).map_or(Converted::unusable(Remark::Stray), Converted::of),
    }
}

/// A number under the column's decimal mark, or else under the only mark that makes it one.
fn under_mark<'a>(
    spec: &ColumnSpec,
    text: &'a str,
) -> Result<(Written<'a>, Option<Remark>), Remark> {
    let mark = spec.decimal.unwrap_or(Decimal::Point);
    let other = || number::parse(text, number::other_mark(mark));
    match (number::parse(text, mark), spec.decimal) {
        // 1.234 is as programs write numbers, but 1,234 is not.
        (Some(number), None) if text.contains(',') => {
            let is_open = other().is_some_and(|other| other.value != number.value);
            if is_open { Err(Remark::OpenMark) } else { Ok((number, None)) }
        }
        (Some(number), _) => Ok((number, None)),
        (None, _) if spec.one_mark => Err(Remark::Stray),
        (None, known) => Ok((other().ok_or(Remark::Stray)?, known.map(|_| Remark::OtherMark))),
    }
}

/// The value of text that is no decimal number.
fn other_value(spec: &ColumnSpec, text: &str) -> Option<f64> {
    match ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)) {
        Some(value) if !spec.literal => Some(value as f64),
        _ if number::is_infinity(text) => Some(f64::INFINITY),
        _ => duration::parse(text).filter(|_| spec.durations),
    }
}
