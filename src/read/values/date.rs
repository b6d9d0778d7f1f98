//! Dates and times in their usual spellings.

use jiff::civil;

use super::float;
use crate::options::DateOrder;

const MAX_BYTES: usize = 100;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Zones by name, with their hours east of Greenwich.
const ZONES: [(&str, i8); 13] = [
    ("z", 0),
    ("utc", 0),
    ("gmt", 0),
    ("cet", 1),
    ("cest", 2),
    ("est", -5),
    ("edt", -4),
    ("cst", -6),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
];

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

pub fn parse(text: &str) -> Option<Written> {
    if !(6..=MAX_BYTES).contains(&text.len()) {
        return None;
    }
    let mut cursor = Cursor(text.as_bytes());
    let mut date = cursor.date()?;
    if !cursor.0.is_empty() {
        let gap = cursor.skip(b" ,T_");
        cursor.eat("at ");
        date.time = cursor.time().filter(|_| !gap.is_empty())?;
    }
    cursor.0.is_empty().then_some(date)
}

/// As [`parse`], and also 2024 and 20240131, which are dates only where a column must hold them.
pub fn parse_expected(text: &str) -> Option<Written> {
    let mut cursor = Cursor(text.as_bytes());
    match cursor.number().filter(|_| cursor.0.is_empty()) {
        Some(Field::Number(year, 4)) => Some(day(year, 1, 1)),
        Some(Field::Number(n, 8)) => Some(day(n / 10_000, n / 100 % 100, n % 100)),
        _ => parse(text),
    }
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
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    fn skip(&mut self, any_of: &[u8]) -> &'a [u8] {
        self.take_while(|byte| any_of.iter().any(|wanted| wanted == byte))
    }

    /// Passes over `text`, in any letter case, if it comes next.
    #[inline]
    fn eat(&mut self, text: &str) -> bool {
        let found =
            self.0.get(..text.len()).is_some_and(|n| n.eq_ignore_ascii_case(text.as_bytes()));
        self.0 = &self.0[if found { text.len() } else { 0 }..];
        found
    }

    fn number(&mut self) -> Option<Field> {
        let mut value = 0;
        let digits = float::scan_digits(self.0, 0, &mut value);
        self.0 = &self.0[digits..];
        (1..=8).contains(&digits).then_some(Field::Number(value as u32, digits))
    }

    /// A number of one or two digits, up to `most`.
    fn small(&mut self, most: u32) -> Option<u32> {
        match self.number()? {
            Field::Number(value, 1..=2) if value <= most => Some(value),
            _ => None,
        }
    }

    /// Which of `names` comes next, whole or cut short.
    fn name(&mut self, names: &[&str]) -> Option<usize> {
        let mut ahead = *self;
        let word = ahead.take_while(u8::is_ascii_alphabetic);
        if word.len() < 3 {
            return None;
        }
        let index = names.iter().position(|name| {
            name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        })?;
        *self = ahead;
        Some(index)
    }

    fn field(&mut self) -> Option<Field> {
        if !self.0.first()?.is_ascii_digit() {
            return self.name(&MONTHS).map(|month| Field::Month(month as u32 + 1));
        }
        let number = self.number()?;
        if self.0.first().is_some_and(u8::is_ascii_lowercase) {
            ["st", "nd", "rd", "th"].iter().any(|ending| self.eat(ending));
        }
        Some(number)
    }

    /// The first byte of what stands between two fields, or 0.
    fn separator(&mut self) -> u8 {
        if self.0.first().is_some_and(|byte| !byte.is_ascii()) && (self.eat("年") || self.eat("月"))
        {
            return b'-';
        }
        self.skip(b"-/., ").first().copied().unwrap_or(0)
    }

    fn date(&mut self) -> Option<Written> {
        use Field::{Month, Number};
        if self.name(&WEEKDAYS).is_some() {
            self.skip(b",. ");
        }
        let (first, separator, second) = (self.field()?, self.separator(), self.field()?);
        if self.0.is_empty() {
            return match (first, separator, second) {
                (Number(year @ 1900..2200, 4), b'-' | b'/', Number(month, 2))
                | (Number(month, 2), b'-' | b'/', Number(year @ 1900..2200, 4))
                | (Month(month), _, Number(year, 4))
                | (Number(year, 4), _, Month(month)) => Some(day(year, month, 1)),
                _ => None,
            };
        }
        let numeric = self.separator() == separator && matches!(separator, b'-' | b'/' | b'.');
        let third = self.field()?;
        self.eat("日");
        match (first, second, third) {
            (Number(year, 4), Number(month, 1..=2), Number(date, 1..=2)) if numeric => {
                Some(day(year, month, date))
            }
            (Number(year, 4), Month(month), Number(date, 1..=2)) => Some(day(year, month, date)),
            (Number(date, 1..=2), Month(month), Number(year, digits @ (2 | 4)))
            | (Month(month), Number(date, 1..=2), Number(year, digits @ (2 | 4))) => {
                Some(day(full_year(year, digits), month, date))
            }
            (Number(date, a @ 1..=2), Number(month, b @ 1..=2), Number(year, digits @ (2 | 4))) => {
                let dotted = separator == b'.';
                let is_version = dotted && digits == 2 && a + b < 4;
                let date = day(full_year(year, digits), month, date);
                (numeric && !is_version).then_some(Written { open_order: true, dotted, ..date })
            }
            _ => None,
        }
    }

    /// Seconds after midnight in Greenwich.
    fn time(&mut self) -> Option<f64> {
        let mut hours = self.small(24)?;
        let minutes = if self.eat(":") { Some(self.small(59)?) } else { None };
        let mut seconds = 0.0;
        if self.eat(":") {
            seconds = self.small(60)?.into();
            if self.eat(".") || self.eat(",") {
                let digits = self.take_while(u8::is_ascii_digit);
                let (mut fraction, places) = (0, digits.len().min(9));
                float::scan_digits(&digits[..places], 0, &mut fraction);
                seconds += float::compose(fraction, -(places as i32));
            }
        }
        let mut offset = 0;
        let mut is_time = minutes.is_some();
        if !self.0.is_empty() {
            self.skip(" \u{a0}\u{202f}".as_bytes());
            let afternoon = self.eat("pm") || self.eat("p.m.");
            if afternoon || self.eat("am") || self.eat("a.m.") {
                is_time = hours <= 12;
                hours = hours % 12 + if afternoon { 12 } else { 0 };
            }
            offset = self.zone()?;
        }
        let minutes = (hours * 60 + minutes.unwrap_or(0)) as i32 - offset;
        is_time.then_some(f64::from(minutes * 60) + seconds)
    }

    /// Minutes east of Greenwich; 0 if no zone is given.
    fn zone(&mut self) -> Option<i32> {
        self.skip(b" ");
        let named = ZONES.iter().find(|(name, _)| self.eat(name)).map_or(0, |zone| zone.1);
        let west = self.eat("-");
        if !west && !self.eat("+") {
            return Some(i32::from(named) * 60);
        }
        let minutes = match self.number()? {
            Field::Number(both @ ..2400, 4) => both / 100 * 60 + both % 100,
            Field::Number(hours @ ..24, 1..=2) if self.eat(":") => hours * 60 + self.small(59)?,
            Field::Number(hours @ ..24, 1..=2) => hours * 60,
            _ => return None,
        } as i32;
        // JavaScript and Go repeat the zone by name.
        if self.eat(" UTC") || (self.0.starts_with(b" (") && self.0.ends_with(b")")) {
            self.0 = &[];
        }
        Some(if west { -minutes } else { minutes })
    }
}
