//! One cell of a source, before it is converted.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::tz::Offset;

/// A cell of a file, or a property of a row object. Its text is a `T`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellOf<T> {
    /// No value.
    Missing,
    /// A number that was not text.
    Number(f64),
    /// A number of per cent, which is what its text with the sign would be.
    Percent(f64),
    /// A yes or no that was not text.
    Boolean(bool),
    /// Text, as it was written.
    Text(T),
    /// An instant, in milliseconds since 1970.
    Date(f64),
    /// A time without a zone, counted as if it were UTC. At midnight it is a day.
    LocalTime(f64),
}

/// A cell that borrows its text.
pub type Cell<'a> = CellOf<&'a str>;

impl<T> CellOf<T> {
    /// The same cell, with its text held another way.
    pub fn map<'a, U>(&'a self, hold: impl FnOnce(&'a T) -> U) -> CellOf<U> {
        match *self {
            Self::Missing => CellOf::Missing,
            Self::Number(value) => CellOf::Number(value),
            Self::Percent(value) => CellOf::Percent(value),
            Self::Boolean(value) => CellOf::Boolean(value),
            Self::Text(ref text) => CellOf::Text(hold(text)),
            Self::Date(time) => CellOf::Date(time),
            Self::LocalTime(time) => CellOf::LocalTime(time),
        }
    }
}

impl<'a> Cell<'a> {
    /// As a CSV file would have it.
    pub fn spelled(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Boolean(value) => if value { "true" } else { "false" }.into(),
            // Adding zero turns -0 into 0.
            Self::Number(value) if !value.is_nan() => (value + 0.0).to_string().into(),
            Self::Percent(value) if !value.is_nan() => format!("{}%", value + 0.0).into(),
            Self::Date(time) if time.is_finite() => iso_date(time / 1000.0).into(),
            Self::LocalTime(time) if time.is_finite() => {
                iso_date(time / 1000.0).replace('Z', "").into()
            }
            _ => "".into(),
        }
    }
}

/// A time in seconds since 1970 as ISO 8601 text; midnight is left out.
pub fn iso_date(seconds: f64) -> String {
    // A `Timestamp` ends a day before 31 December 9999, which databases write for "never".
    let ahead = Offset::constant(25);
    let behind = (seconds * 1000.0).round() - f64::from(ahead.seconds()) * 1000.0;
    let Ok(time) = Timestamp::from_millisecond(behind as i64) else { return String::new() };
    let text = format!("{}Z", ahead.to_datetime(time));
    text.strip_suffix("T00:00:00Z").unwrap_or(&text).to_owned()
}
