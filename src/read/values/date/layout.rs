//! Dates of one fixed layout, from their digits alone.
//!
//! A column holds `2024-03-09 14:05` as a pattern and the digits 202403091405. One cell of the
//! pattern is parsed, and shows which of the digits are which field in all the others.

use std::ops::Range;

use super::{Shape, Written, clock, parse};
use crate::read::values::float;

/// Those of the day come first.
const DAY_FIELDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Year,
    Month,
    Day,
    Hours,
    Minutes,
    Seconds,
    Fraction,
    ZoneHours,
    ZoneMinutes,
}

#[derive(Clone, Copy, Debug)]
struct Field {
    part: Part,
    /// Ten to the power of how many of the open digits are its, and of how many follow them.
    modulus: u64,
    divisor: u64,
    /// The value of its digits that are in the pattern.
    fixed: u32,
}

#[derive(Clone, Debug)]
pub struct Layout {
    like: Written,
    fields: Vec<Field>,
    /// What the fraction of a second is divided by.
    fraction_scale: f64,
    /// 1 or -1 if the zone is written in digits.
    zone_sign: Option<i32>,
    /// What is added to the hours of a twelve-hour clock.
    half_day: Option<u32>,
}

impl Layout {
    /// The layout of a date written in numbers, whose digits in `open` may change.
    pub fn of(text: &str, open: Range<usize>) -> Option<Self> {
        use Part::{Day, Fraction, Hours, Minutes, Month, Seconds, Year, ZoneHours, ZoneMinutes};
        let (like, bytes) = (parse(text)?, text.as_bytes());
        let (first, third) = if like.open_order { (Day, Year) } else { (Year, Day) };
        let (fields, zone_sign, half_day) = Default::default();
        let mut layout = Self { like, fields, fraction_scale: 1.0, zone_sign, half_day };
        let mut end = 0;
        while let Some(gap) = bytes[end..].iter().position(u8::is_ascii_digit) {
            let (before, start) = (&text[end..end + gap], end + gap);
            let length = float::scan_digits(bytes, start, &mut 0) - start;
            let previous = layout.fields.last().map(|field| field.part);
            let (part, length) = match (previous, before, length) {
                (None, "", 1..=4) => (first, length),
                (Some(part), "-" | "/" | ".", 1..=2) if part == first => (Month, length),
                (Some(Month), "-" | "/" | ".", 1..=4) => (third, length),
                (Some(part), " " | "T" | ", ", 1..=2) if part == third => (Hours, length),
                (Some(Hours), ":", 2) => (Minutes, 2),
                (Some(Minutes), ":", 2) => (Seconds, 2),
                (Some(Seconds), "." | ",", 1..=9) => {
                    layout.fraction_scale = float::POWERS_OF_TEN[length];
                    (Fraction, length)
                }
                (Some(Minutes | Seconds | Fraction), "+" | "-" | " +" | " -", 2 | 4) => {
                    layout.zone_sign = Some(if before.ends_with('-') { -1 } else { 1 });
                    (ZoneHours, 2)
                }
                (Some(ZoneHours), "" | ":", 2) => (ZoneMinutes, 2),
                _ => return None,
            };
            end = start + length;
            let mut field = Field { part, modulus: 1, divisor: 1, fixed: 0 };
            for (at, byte) in (start..end).zip(&bytes[start..end]) {
                let is_open = open.contains(&at);
                field.modulus *= if is_open { 10 } else { 1 };
                field.fixed = field.fixed * 10 + if is_open { 0 } else { u32::from(byte - b'0') };
            }
            for earlier in &mut layout.fields {
                earlier.divisor = earlier.divisor.checked_mul(field.modulus)?;
            }
            layout.fields.push(field);
        }
        match (layout.fields.last()?.part, text[end..].trim_start()) {
            (last, "") if last == third && like.shape == Shape::Day => {}
            (Minutes | Seconds | Fraction, "AM" | "am") => layout.half_day = Some(0),
            (Minutes | Seconds | Fraction, "PM" | "pm") => layout.half_day = Some(12),
            (Minutes | Seconds | Fraction, "" | "Z" | "UTC" | "GMT") => {}
            (ZoneHours | ZoneMinutes, "") => {}
            _ => return None,
        }
        Some(layout)
    }

    /// What [`parse`] makes of the text with these open digits. A time that is at all unusual, such
    /// as 24:00, is left to it.
    pub fn read(&self, digits: u64) -> Option<Written> {
        let [year, month, day, ..] = values(&self.fields[..DAY_FIELDS], digits, 0);
        let date = Written { year, month, day, ..self.like };
        Some(if date.shape == Shape::Day { date } else { date.at(self.day_and_time(digits)?.1) })
    }

    /// The open digits that belong to the day, and the time as [`clock::time`] gives it.
    #[inline(always)]
    pub fn day_and_time(&self, digits: u64) -> Option<(u64, (f64, Option<i32>))> {
        let ([.., last_of_day], of_time @ [_, ..]) = self.fields.split_at(DAY_FIELDS) else {
            return None;
        };
        let day = digits / last_of_day.divisor;
        let [.., hours, minutes, seconds, fraction, zone_hours, zone_minutes] =
            values(of_time, digits, day);
        let most_hours = if self.half_day.is_some() { 12 } else { 23 };
        if hours > most_hours || zone_hours > 23 || minutes.max(seconds).max(zone_minutes) > 59 {
            return None;
        }
        let hours = self.half_day.map_or(hours, |half| hours % 12 + half);
        let seconds = f64::from(seconds) + f64::from(fraction) / self.fraction_scale;
        let offset = self.zone_sign.map(|sign| sign * (zone_hours * 60 + zone_minutes) as i32);
        Some((day, clock::in_greenwich(hours * 60 + minutes, seconds, offset.or(self.like.zone))))
    }
}

/// The value of each part that is among the fields, given the open digits that come `before` them.
#[inline(always)]
fn values(fields: &[Field], digits: u64, mut before: u64) -> [u32; Part::ZoneMinutes as usize + 1] {
    let mut values = [0; _];
    // No division waits for another.
    for &Field { part, modulus, divisor, fixed } in fields {
        let so_far = digits / divisor;
        values[part as usize] = fixed + (so_far - before * modulus) as u32;
        before = so_far;
    }
    values
}
