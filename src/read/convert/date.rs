//! One cell of a date column.

use super::converted::{Converted, Notation, Remark};
use crate::options::DateOrder;
use crate::read::values::date::zone::{self, SECONDS_A_DAY, is_midnight};
use crate::read::values::date::{self, Shape, Written};
use crate::read::values::{duration, float};
use crate::table::{Cell, ColumnSpec, Times};

/// What a cell's seconds since 1970 tell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    Day,
    LocalTime,
    Instant,
    TimeOfDay,
    DayOfAnyYear,
}

/// A trimmed cell.
pub fn convert(spec: &ColumnSpec, cell: Cell) -> Converted {
    match cell {
        Cell::Date(time) if time.is_finite() => place(spec, Moment::Instant, time / 1000.0, 0),
        Cell::LocalTime(time) if time.is_finite() => {
            let seconds = time / 1000.0;
            let moment = if is_midnight(seconds) { Moment::Day } else { Moment::LocalTime };
            place(spec, moment, seconds, 0)
        }
        _ => {
            let text = cell.spelled();
            // No usual marker is a date, so those need looking for only where there is no date.
            let converted = of_text(spec, &text);
            let may_be_marker = converted.value.is_nan() || spec.missing.is_some();
            if may_be_marker && spec.is_missing(&text) { Converted::MISSING } else { converted }
        }
    }
}

fn of_text(spec: &ColumnSpec, text: &str) -> Converted {
    let calendar = spec.calendar;
    let is_format_1 = calendar.times == Times::Unknown;
    let count = || float::parse(text).filter(|_| !is_format_1);
    let is_count = calendar.ticks.is_some() && count().is_some();
    if !is_count
        && let Some(written) = date::parse_expected(text)
        && !(is_format_1 && written.is_newer)
    {
        let is_yearless = calendar.times == Times::Yearless;
        return of_written(spec, &if is_yearless { written.among_yearless() } else { written });
    }
    // Training cannot tell amounts of time under a day from times of day.
    let is_amount = calendar.times == Times::OfDay && duration::has_seconds(text);
    if let Some(seconds) = is_amount.then(|| duration::parse(text)).flatten() {
        return place(spec, Moment::TimeOfDay, seconds, 0);
    }
    match count().and_then(|count| date::since_1970(count, calendar.ticks)) {
        Some(seconds) => place(spec, Moment::Instant, seconds, 3),
        None => Converted::unusable(Remark::Stray),
    }
}

/// A cell that is a date as it is written.
pub fn of_written(spec: &ColumnSpec, written: &Written) -> Converted {
    let seconds_in = |order| written.seconds(order, spec.calendar.first_year);
    let order = spec.date_order.unwrap_or(DateOrder::Dmy);
    let other = || seconds_in(date::other_order(order));
    let seconds = match (seconds_in(order), spec.date_order) {
        (Some(_), None) if written.has_two_readings() && !written.dotted => Err(Remark::OpenOrder),
        (Some(seconds), _) => Ok(seconds),
        (None, None) => other().ok_or(Remark::Stray),
        (None, Some(_)) => Err(other().map_or(Remark::Stray, |_| Remark::OtherOrder)),
    };
    let year = written.short_year().map_or(0, |year| year as u16 + 1);
    let variant = year << 2 | u16::from(written.has_two_readings()) << 1;
    let (moment, seconds) = match (seconds, written.shape, written.zone) {
        (Err(remark), ..) => return Converted::unusable(remark),
        (Ok(seconds), Shape::Time, _) => (Moment::TimeOfDay, seconds),
        (Ok(seconds), Shape::Yearless, _) => (Moment::DayOfAnyYear, seconds),
        (Ok(seconds), Shape::Day | Shape::ShortMonth, _) => (Moment::Day, seconds),
        (Ok(seconds), Shape::DayAndTime, None) => (Moment::LocalTime, seconds),
        (Ok(seconds), Shape::DayAndTime, Some(east)) => match seconds + f64::from(east) {
            as_written if spec.calendar.times == Times::Days && is_midnight(as_written) => {
                (Moment::Day, as_written)
            }
            _ => (Moment::Instant, seconds),
        },
    };
    place(spec, moment, seconds, variant | u16::from(written.open_order))
}

/// Whether a day with a time, in a zone or in none, is on the column's time scale already.
#[inline]
pub fn is_held_as_written(spec: &ColumnSpec, has_zone: bool) -> bool {
    spec.calendar.times == if has_zone { Times::Zoned } else { Times::Local }
}

/// Puts a moment on the column's own time scale. `variant` tells how it was written, in 9 bits.
#[inline]
fn place(spec: &ColumnSpec, moment: Moment, seconds: f64, variant: u16) -> Converted {
    use Moment::{Day, DayOfAnyYear, Instant, LocalTime, TimeOfDay};
    let local = || match (moment, spec.calendar.times) {
        (Instant, Times::Days | Times::Yearless) if is_midnight(seconds) => seconds,
        (Instant, _) => zone::to_local(seconds),
        _ => seconds,
    };
    let value = match (spec.calendar.times, moment) {
        (Times::OfDay | Times::Unknown, TimeOfDay) | (Times::Yearless, DayOfAnyYear) => seconds,
        (_, TimeOfDay | DayOfAnyYear) | (Times::OfDay, Day) => f64::NAN,
        (Times::OfDay, _) => local().rem_euclid(SECONDS_A_DAY),
        (Times::Yearless, _) => date::without_year(local()).unwrap_or(f64::NAN),
        (Times::Days | Times::Local, _) => local(),
        (Times::Zoned, LocalTime) => zone::to_instant(seconds),
        (Times::Zoned | Times::Unknown, _) => seconds,
    };
    if value.is_nan() {
        return Converted::unusable(Remark::Stray);
    }
    let notation =
        Notation::Date(variant << 4 | (moment as u16) << 1 | u16::from(is_midnight(seconds)));
    Converted { value, remark: None, notation }
}
