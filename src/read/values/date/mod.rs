//! Dates and times in their usual spellings.

mod clock;
mod cursor;

use cursor::Cursor;
use jiff::civil;

use crate::options::DateOrder;

const MAX_BYTES: usize = 100;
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

/// A date as it was written. Its fields have not been checked against the calendar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Written {
    year: u32,
    /// The month, unless the order is open and turns out to be month first.
    month: u32,
    day: u32,
    /// Seconds after midnight in Greenwich.
    time: f64,
    /// Day and month are both numbers before the year, so they could be the other way round.
    pub open_order: bool,
    /// It is written with points, which go with the day first.
    pub dotted: bool,
}

impl Written {
    /// Seconds since 1970, if there is such a day.
    pub fn seconds(&self, order: DateOrder) -> Option<f64> {
        let swap = self.open_order && order == DateOrder::Mdy;
        let (month, day) = if swap { (self.day, self.month) } else { (self.month, self.day) };
        let date = civil::Date::new(self.year as i16, month as i8, day as i8).ok()?;
        Some(date.duration_since(civil::date(1970, 1, 1)).as_secs() as f64 + self.time)
    }
}

/// Whether `text` is a date in either order.
pub fn is_date(text: &str) -> bool {
    parse(text).is_some_and(|date| {
        date.seconds(DateOrder::Dmy).is_some() || date.seconds(DateOrder::Mdy).is_some()
    })
}

/// A time of day alone is that time on the first day of 1970.
pub fn parse(text: &str) -> Option<Written> {
    // Every spelling has a digit within its first three words.
    let has_digit = text.bytes().take(24).any(|byte| byte.is_ascii_digit());
    if !has_digit || !(4..=MAX_BYTES).contains(&text.len()) {
        return None;
    }
    let mut cursor = Cursor(text.as_bytes());
    let mut date = match cursor.0 {
        [b'0'..=b'9', b':', _, b'0'..=b'9', ..] | [b'0'..=b'9', _, b':', _, b'0'..=b'9', ..] => {
            Written { time: clock::time(&mut cursor)?, ..day(1970, 1, 1) }
        }
        _ => date(&mut cursor)?,
    };
    if !cursor.0.is_empty() && date.time == 0.0 {
        let gap = cursor.skip(b" ,T_:-");
        cursor.eat("at ");
        date.time = clock::time(&mut cursor).filter(|_| !gap.is_empty())?;
    }
    cursor.0.is_empty().then_some(date)
}

/// As [`parse`], and also 2024 and 20240131, which are dates only where a column must hold them.
pub fn parse_expected(text: &str) -> Option<Written> {
    let mut cursor = Cursor(text.as_bytes());
    match cursor.number().filter(|_| cursor.0.is_empty()) {
        Some((year, 4)) => Some(day(year, 1, 1)),
        _ => parse_compact(text).or_else(|| parse(text)),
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
    Written { year, month, day, time: 0.0, open_order: false, dotted: false }
}

/// Two digits mean 1969 to 2068, as in POSIX.
fn full_year(year: u32, digits: usize) -> u32 {
    match (digits, year) {
        (2, 0..69) => 2000 + year,
        (2, _) => 1900 + year,
        _ => year,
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
            (Number(year @ 1900..2200, 4), b'-' | b'/', Number(month, 2))
            | (Number(month, 2), b'-' | b'/', Number(year @ 1900..2200, 4))
            | (Month(month) | Quarter(month), _, Number(year @ 1800..2200, 4))
            | (Number(year @ 1800..2200, 4), _, Month(month) | Quarter(month)) => {
                Some(day(year, month, 1))
            }
            // Spreadsheets show a month as Mar-24, while MAR-24 is as likely a code.
            (Month(month), b'-', Number(year, 2)) if has_small_letters => {
                Some(day(full_year(year, 2), month, 1))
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
        return Some(Written { time, ..day(year, month, date) });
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
            Some(day(full_year(year, digits), month, date))
        }
        (Number(date, a @ 1..=2), Number(month, b @ 1..=2), Number(year, digits @ (2 | 4))) => {
            let is_version = dotted && digits == 2 && a + b < 4;
            let date = day(full_year(year, digits), month, date);
            (numeric && !is_version).then_some(Written { open_order: true, dotted, ..date })
        }
        _ => None,
    }
}
