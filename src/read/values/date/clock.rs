//! Times of day, with their zones.

use super::cursor::Cursor;
use crate::read::values::float;

/// Zones by name, with their minutes east of Greenwich.
#[rustfmt::skip]
const ZONES: [(&str, i16); 29] = [
    ("z", 0), ("utc", 0), ("gmt", 0), ("wet", 0), ("bst", 60), ("cet", 60), ("cest", 120),
    ("eet", 120), ("eest", 180), ("msk", 180), ("ist", 330), ("sgt", 480), ("hkt", 480),
    ("jst", 540), ("kst", 540), ("aest", 600), ("aedt", 660), ("nzst", 720), ("nzdt", 780),
    ("edt", -240), ("est", -300), ("cdt", -300), ("cst", -360), ("mdt", -360), ("mst", -420),
    ("pdt", -420), ("pst", -480), ("akst", -540), ("hst", -600),
];

/// Seconds after midnight in Greenwich, and those east of it if a zone is given.
pub fn time(cursor: &mut Cursor) -> Option<(f64, Option<i32>)> {
    let (mut hours, minutes, seconds) = match cursor.number()? {
        (all, 6) => (all / 10_000, Some(all / 100 % 100), all % 100),
        (hours, 1..=2) => {
            let mark = [":", ".", "h"].into_iter().find(|mark| cursor.eat(mark));
            let minutes = if mark.is_some() { Some(cursor.small(59)?) } else { None };
            let has_seconds = mark.is_some_and(|mark| cursor.eat(mark));
            (hours, minutes, if has_seconds { cursor.small(60)? } else { 0 })
        }
        _ => return None,
    };
    let mut is_time = hours <= 24 && minutes.is_some_and(|minutes| minutes < 60) && seconds <= 60;
    let (mut seconds, mut offset) = (f64::from(seconds), None);
    if !cursor.0.is_empty() {
        seconds += fraction(cursor);
        cursor.skip(" \u{a0}\u{202f}".as_bytes());
        let afternoon = ["pm", "p.m.", "p. m."].iter().any(|mark| cursor.eat(mark));
        if afternoon || ["am", "a.m.", "a. m."].iter().any(|mark| cursor.eat(mark)) {
            is_time = hours <= 12;
            hours = hours % 12 + if afternoon { 12 } else { 0 };
        }
        cursor.skip(b" ");
        let rest = cursor.0.len();
        offset = Some(zone(cursor)?).filter(|_| cursor.0.len() < rest);
    }
    is_time.then(|| in_greenwich(hours * 60 + minutes.unwrap_or(0), seconds, offset))
}

/// As [`time`], from the minutes and seconds on a clock and its `offset` in minutes.
#[inline]
pub fn in_greenwich(minutes: u32, seconds: f64, offset: Option<i32>) -> (f64, Option<i32>) {
    let minutes = minutes as i32 - offset.unwrap_or(0);
    (f64::from(minutes * 60) + seconds, offset.map(|minutes| minutes * 60))
}

fn fraction(cursor: &mut Cursor) -> f64 {
    if !cursor.eat(".") && !cursor.eat(",") {
        return 0.0;
    }
    let digits = cursor.take_while(u8::is_ascii_digit);
    let (mut fraction, places) = (0, digits.len().min(9));
    float::scan_digits(&digits[..places], 0, &mut fraction);
    float::compose(fraction, -(places as i32))
}

/// Minutes east of Greenwich; 0 if no zone is given.
fn zone(cursor: &mut Cursor) -> Option<i32> {
    let name = cursor.take_while(u8::is_ascii_alphabetic);
    let named = ZONES.iter().find(|zone| zone.0.as_bytes().eq_ignore_ascii_case(name));
    let named = if name.is_empty() { 0 } else { named?.1 };
    let west = cursor.eat("-");
    if !west && !cursor.eat("+") {
        return Some(named.into());
    }
    let minutes = match cursor.number()? {
        (both @ ..2400, 4) => both / 100 * 60 + both % 100,
        (hours @ ..24, 1..=2) if cursor.eat(":") => hours * 60 + cursor.small(59)?,
        (hours @ ..24, 1..=2) => hours * 60,
        _ => return None,
    } as i32;
    // JavaScript, Java and Go repeat the zone by name.
    match cursor.0 {
        [b' ', b'(', .., b')'] | [b'[', .., b']'] => cursor.0 = &[],
        [b' ', name @ ..] if name.iter().all(u8::is_ascii_uppercase) => cursor.0 = &[],
        _ => {}
    }
    Some(if west { -minutes } else { minutes })
}
