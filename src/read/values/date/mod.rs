//! Dates and times in their usual spellings.

mod clock;
mod cursor;
mod layout;
pub mod zone;

pub use layout::Layout;

use cursor::Cursor;
use jiff::tz::Offset;
use jiff::{Timestamp, civil};
use zone::SECONDS_A_DAY;

use crate::options::DateOrder;

const MAX_BYTES: usize = 100;
/// The year of days that have none. It is a leap year, so it has them all.
const ANY_YEAR: u32 = 2000;
/// The years in which the likes of 1780-01 are months, and not codes.
const YEARS: std::ops::Range<u32> = 1500..2200;
/// In English, German, French, Spanish, Italian, Portuguese and Dutch.
const MONTHS: [&str; 12] = [
    "january janvier enero gennaio janeiro januari",
    "february février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];
const WEEKDAYS: [&str; 1] = ["monday tuesday wednesday thursday friday saturday sunday"];

/// Which parts of a date were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Day,
    DayAndTime,
    /// It stands on 1 January 1970.
    Time,
    /// Like Mar-24: a month of 2024, unless the column holds days without a year.
    ShortMonth,
    /// A day and a month.
    Yearless,
}

/// A date as it was written. Its fields have not been checked against the calendar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Written {
    pub shape: Shape,
    pub year: u32,
    /// The year has two digits.
    is_short: bool,
    /// The month, unless the order is open and turns out to be month first.
    pub month: u32,
    pub day: u32,
    /// Seconds after midnight, in Greenwich if there is a zone.
    time: f64,
    /// Seconds east of Greenwich.
    pub zone: Option<i32>,
    /// Day and month are both numbers before the year, so they could be the other way round.
    pub open_order: bool,
    /// It is written with points, which go with the day first.
    pub dotted: bool,
    /// It was no date to the release that wrote model format 1, so it is none to such a model.
    pub is_newer: bool,
}

impl Written {
    /// Seconds since 1970, if there is such a day. Two digits mean a year from `first_year` on.
    #[inline]
    pub fn seconds(&self, order: DateOrder, first_year: u16) -> Option<f64> {
        let swap = self.open_order && order == DateOrder::Mdy;
        let (month, day) = if swap { (self.day, self.month) } else { (self.month, self.day) };
        let first = u32::from(first_year);
        let year =
            self.short_year().map_or(self.year, |year| first + (year + 100 - first % 100) % 100);
        let date = civil::Date::new(year.try_into().ok()?, month as i8, day as i8).ok()?;
        Some(f64::from(days_since_1970(date)) * SECONDS_A_DAY + self.time)
    }

    /// The year, if it was written with two digits.
    pub fn short_year(&self) -> Option<u32> {
        self.is_short.then_some(self.year)
    }

    /// Whether it is another date in each order of day and month.
    pub fn has_two_readings(&self) -> bool {
        let is_month = |field| (1..=12).contains(&field);
        self.open_order && self.day != self.month && is_month(self.day) && is_month(self.month)
    }

    /// The same text, in a column of days without a year.
    pub fn among_yearless(self) -> Self {
        match self.shape {
            Shape::ShortMonth => {
                Self { shape: Shape::Yearless, ..day(ANY_YEAR, self.month, self.year) }
            }
            _ => self,
        }
    }

    fn at(self, (time, zone): (f64, Option<i32>)) -> Self {
        Self { shape: Shape::DayAndTime, time, zone, ..self }
    }
}

/// Years are counted from March, so that the leap day is their last, and from 400 BC, so that none
/// is negative. jiff's own difference of two dates takes as long as all the rest of reading one.
#[inline]
fn days_since_1970(date: civil::Date) -> i32 {
    const DAYS_TO_1970: i32 = 865_565;
    let months = (date.year() as u32 + 400) * 12 + date.month() as u32 - 3;
    let (years, month) = (months / 12, months % 12);
    let days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * month + 2) / 5;
    days as i32 + i32::from(date.day()) - 1 - DAYS_TO_1970
}

pub fn other_order(order: DateOrder) -> DateOrder {
    if order == DateOrder::Dmy { DateOrder::Mdy } else { DateOrder::Dmy }
}

/// Whether `text` is a date in either order. The likes of 1-Jan do not count: they head columns too.
pub fn is_date(text: &str) -> bool {
    let date = parse(text).filter(|date| date.shape != Shape::Yearless);
    [DateOrder::Dmy, DateOrder::Mdy]
        .iter()
        .any(|&order| date.and_then(|d| d.seconds(order, 2000)).is_some())
}

/// The same day and month in the year of days that have none.
pub fn without_year(seconds: f64) -> Option<f64> {
    let midnight = (seconds / SECONDS_A_DAY).floor() * SECONDS_A_DAY;
    let date = Offset::UTC.to_datetime(Timestamp::from_second(midnight as i64).ok()?);
    day(ANY_YEAR, date.month() as u32, date.day() as u32).seconds(DateOrder::Dmy, 0)
}

/// Counts since 1970 are taken for dates up to this many seconds from then, in the year 2286.
const MOST_SECONDS: f64 = 1e10;

/// How many of the units of a count since 1970 make a second, by its size. A number that would be
/// before 1973 even as seconds is more likely something else.
pub fn ticks_of(count: f64) -> Option<f64> {
    let fits = |ticks: &f64| count.abs() >= 1e8 && count.abs() / ticks < MOST_SECONDS;
    [1.0, 1e3, 1e6, 1e9].into_iter().find(fits)
}

/// The seconds of a count since 1970: in the column's `ticks` if they fit, or else by its size.
pub fn since_1970(count: f64, ticks: Option<f64>) -> Option<f64> {
    let in_ticks = ticks.map(|ticks| count / ticks).filter(|seconds| seconds.abs() < MOST_SECONDS);
    in_ticks.or_else(|| Some(count / ticks_of(count)?))
}

pub fn parse(text: &str) -> Option<Written> {
    // Every spelling has a digit within its first three words.
    let has_digit = text.bytes().take(24).any(|byte| byte.is_ascii_digit());
    if !has_digit || !(4..=MAX_BYTES).contains(&text.len()) {
        return None;
    }
    let mut cursor = Cursor(text.as_bytes());
    let mut date = match cursor.0 {
        [b'0'..=b'9', b':', _, b'0'..=b'9', ..] | [b'0'..=b'9', _, b':', _, b'0'..=b'9', ..] => {
            Written { shape: Shape::Time, ..day(1970, 1, 1).at(clock::time(&mut cursor)?) }
        }
        _ => date(&mut cursor)?,
    };
    if !cursor.0.is_empty() && date.shape == Shape::Day {
        let gap = cursor.skip(b" ,T_:-");
        cursor.eat("at ");
        date = date.at(clock::time(&mut cursor).filter(|_| !gap.is_empty())?);
    }
    cursor.0.is_empty().then_some(date)
}

/// As [`parse`], and also 2024, 202401, 20240131 and 202401311430, which are dates only where a column
/// must hold them.
pub fn parse_expected(text: &str) -> Option<Written> {
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return parse(text);
    }
    match text.len() {
        4 => Some(day(text.parse().ok()?, 1, 1)),
        6 => parse_compact(&format!("{text}01")).map(|date| Written { is_newer: true, ..date }),
        12 | 14 => {
            let time = format!("{:0<6}", &text[8..]);
            let date = parse_compact(&text[..8])?.at(clock::time(&mut Cursor(time.as_bytes()))?);
            date.seconds(DateOrder::Dmy, 0).map(|_| Written { is_newer: true, ..date })
        }
        _ => parse_compact(text),
    }
}

/// Nothing but the likes of 20240131.
pub fn parse_compact(text: &str) -> Option<Written> {
    let (digits, count) = Cursor(text.as_bytes()).number()?;
    (count == text.len() && (18_000_000..22_000_000).contains(&digits)).then(|| compact_day(digits))
}

fn compact_day(digits: u32) -> Written {
    day(digits / 10_000, digits / 100 % 100, digits % 100)
}

fn day(year: u32, month: u32, day: u32) -> Written {
    let (is_short, time, zone, open_order, dotted, is_newer) = Default::default();
    Written {
        shape: Shape::Day,
        year,
        is_short,
        month,
        day,
        time,
        zone,
        open_order,
        dotted,
        is_newer,
    }
}

#[derive(Clone, Copy)]
enum Field {
    /// A value and the number of its digits.
    Number(u32, usize),
    Month(u32),
    /// A quarter, by its first month.
    Quarter(u32),
}

fn field(cursor: &mut Cursor) -> Option<Field> {
    if let &[b'Q', quarter @ b'1'..=b'4', ref rest @ ..] = cursor.0 {
        cursor.0 = rest;
        return Some(Field::Quarter(u32::from(quarter - b'1') * 3 + 1));
    } else if !cursor.0.first()?.is_ascii_digit() {
        return cursor.name(&MONTHS).map(|month| Field::Month(month as u32 + 1));
    }
    let (value, digits) = cursor.number()?;
    if cursor.0.first().is_some_and(u8::is_ascii_lowercase) {
        ["st", "nd", "rd", "th"].iter().any(|ending| cursor.eat(ending));
    }
    Some(Field::Number(value, digits))
}

/// The first byte of what stands between two fields, or 0.
fn separator(cursor: &mut Cursor) -> u8 {
    let is_ascii = cursor.0.first().is_none_or(u8::is_ascii);
    if !is_ascii && ["年", "月", "년 ", "월 "].iter().any(|mark| cursor.eat(mark)) {
        return b'-';
    }
    let first = cursor.skip(b"-/.,: ").first().copied().unwrap_or(0);
    cursor.eat("de ");
    first
}

fn date(cursor: &mut Cursor) -> Option<Written> {
    use Field::{Month, Number, Quarter};
    if cursor.name(&WEEKDAYS).is_some() {
        cursor.skip(b",. ");
    }
    let has_small_letters = cursor.0.get(1).is_some_and(u8::is_ascii_lowercase);
    let first = field(cursor)?;
    if let (Number(digits, 8), [b'T', ..]) = (first, cursor.0) {
        return Some(compact_day(digits));
    }
    let (between, second) = (separator(cursor), field(cursor)?);
    if cursor.0.is_empty() {
        return match (first, between, second) {
            (Number(year, 4), b'-' | b'/', Number(month, 2))
            | (Number(month, 2), b'-' | b'/', Number(year, 4))
            | (Month(month) | Quarter(month), _, Number(year, 4))
            | (Number(year, 4), _, Month(month) | Quarter(month)) => {
                // In capitals, DEC-1642 is a ticket.
                let is_code = year < 1800 && matches!(first, Month(_)) && !has_small_letters;
                let is_numeric = matches!((first, second), (Number(..), Number(..)));
                let is_newer = year < if is_numeric { 1900 } else { 1800 };
                (YEARS.contains(&year) && !is_code)
                    .then(|| Written { is_newer, ..day(year, month, 1) })
            }
            // Spreadsheets show a month as Mar-24, while MAR-24 is as likely a code.
            (Month(month), b'-', Number(year, 2)) => has_small_letters.then(|| Written {
                shape: Shape::ShortMonth,
                is_short: true,
                ..day(year, month, 1)
            }),
            (Number(date, 1..=2), _, Month(month)) | (Month(month), _, Number(date, 1..=2)) => {
                Some(Written { shape: Shape::Yearless, ..day(ANY_YEAR, month, date) })
            }
            _ => None,
        };
    }
    let alike = separator(cursor) == between;
    // As C prints it, the year follows the time.
    if let (Month(month), Number(date, 1..=2), [_, _, b':', ..]) = (first, second, cursor.0) {
        let time = clock::time(cursor)?;
        cursor.skip(b" ");
        let (year, _) = cursor.number().filter(|&(_, digits)| digits == 4)?;
        return Some(day(year, month, date).at(time));
    }
    let third = field(cursor)?;
    let (numeric, dotted) = (alike && matches!(between, b'-' | b'/' | b'.'), between == b'.');
    if let (true, [b'.'] | [b'.', b' ', ..]) = (dotted, cursor.0) {
        cursor.eat(".");
    }
    ["日", "일"].iter().any(|mark| cursor.eat(mark));
    match (first, second, third) {
        // Cameras write colons.
        (Number(year, 4), Number(month, 1..=2), Number(date, 1..=2))
            if numeric || (alike && between == b':') =>
        {
            Some(day(year, month, date))
        }
        (Number(year, 4), Month(month), Number(date, 1..=2)) => Some(day(year, month, date)),
        (Number(date, 1..=2), Month(month), Number(year, digits @ (2 | 4)))
        | (Month(month), Number(date, 1..=2), Number(year, digits @ (2 | 4))) => {
            Some(Written { is_short: digits == 2, ..day(year, month, date) })
        }
        (Number(date, a @ 1..=2), Number(month, b @ 1..=2), Number(year, digits @ (2 | 4))) => {
            let is_version = dotted && digits == 2 && a + b < 4;
            let date = Written { is_short: digits == 2, ..day(year, month, date) };
            (numeric && !is_version).then_some(Written { open_order: true, dotted, ..date })
        }
        _ => None,
    }
}
