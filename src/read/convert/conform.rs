//! Converts a column that was read on its own to what a model expects.

use super::column::KnownColumn;
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::options::ColumnType;
use crate::read::rows::Cell;
use crate::read::values::word::{self, quote};
use crate::table::{Column, ColumnSpec, Values};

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
