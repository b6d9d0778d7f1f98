//! A cell as a form and its digits.
//!
//! `$1,234.50` is the form `$9,999.99` with the digits 123450. A column of numbers or dates has few
//! forms, so its cells take a few bytes each and can still be spelled again exactly. The cells of
//! one form are all numbers of the same kind or all not, so one example speaks for them all.

use std::ops::Range;

use crate::read::values::float::{self, LARGEST_EXACT, MAX_DIGITS};
use crate::table::{Cell, Strings};

pub const EMPTY: u64 = 0;
/// Cells that were not text. The digits of the first four are the bits of their doubles.
pub const NUMBER: u64 = 1;
pub const PERCENT: u64 = 2;
const DATE: u64 = 3;
const LOCAL_TIME: u64 = 4;
pub const FALSE: u64 = 5;
pub const TRUE: u64 = 6;
/// Numbers that were not text, but are short decimals. Their form holds their sign and places.
const SHORT_NUMBER: u64 = 7;
const MOST_SHORT_PLACES: usize = 6;
/// Plain decimals, such as -12.5, need no dictionary: their form holds their sign and places.
pub(super) const PLAIN: u64 = SHORT_NUMBER + 2 * (MOST_SHORT_PLACES as u64 + 1);
/// In place of the places: 1.234, which may have a thousands point.
pub(super) const MAYBE_GROUPED: u64 = MAX_DIGITS as u64;
/// In place of the places: a whole number that a double cannot hold.
const TOO_LONG: u64 = MAYBE_GROUPED + 1;
/// The first form that is in the dictionary. With digits 0 it is the cell itself.
pub const LISTED: u64 = PLAIN + 2 * (TOO_LONG + 1);

pub const MAX_PATTERN_BYTES: usize = 48;
const MAX_PATTERN_LETTERS: usize = 6;

/// Room for a cell's pattern.
pub type Pattern = [u8; MAX_PATTERN_BYTES];

/// A cell's form, or the text to look it up by in the dictionary.
pub enum Outline<'a> {
    Form(u64),
    Listed(&'a str),
}

/// The form and digits of a cell that is not text.
#[inline]
pub fn of_typed(cell: Cell) -> (u64, u64) {
    match cell {
        // Adding zero turns -0 into 0.
        Cell::Number(value) if !value.is_nan() => {
            as_short_number(value).unwrap_or((NUMBER, (value + 0.0).to_bits()))
        }
        Cell::Percent(value) if !value.is_nan() => (PERCENT, (value + 0.0).to_bits()),
        Cell::Date(time) if time.is_finite() => (DATE, time.to_bits()),
        Cell::LocalTime(time) if time.is_finite() => (LOCAL_TIME, time.to_bits()),
        Cell::Boolean(value) => (if value { TRUE } else { FALSE }, 0),
        _ => (EMPTY, 0),
    }
}

/// A number as the few digits that give it back exactly, so that it takes as little room as its
/// text would.
#[inline]
fn as_short_number(value: f64) -> Option<(u64, u64)> {
    let (size, scale) = (value.abs(), float::POWERS_OF_TEN[MOST_SHORT_PLACES]);
    let scaled = (size * scale).round_ties_even();
    if scaled > LARGEST_EXACT as f64 || scaled / scale != size {
        return None;
    }
    let (mut digits, mut places) = (scaled as u64, MOST_SHORT_PLACES as u64);
    for (zeros, power) in [(4, 10_000), (2, 100), (1, 10)] {
        if places >= zeros && digits.is_multiple_of(power) {
            (digits, places) = (digits / power, places - zeros);
        }
    }
    Some((SHORT_NUMBER + 2 * places + u64::from(value < 0.0), digits))
}

/// Whether the short numbers of a form are negative, and the power of ten that their digits take.
#[inline]
pub fn short_number_scale(form: u64) -> Option<(bool, i32)> {
    let code = form.wrapping_sub(SHORT_NUMBER);
    (SHORT_NUMBER..PLAIN).contains(&form).then(|| (code % 2 == 1, -(code as i32 / 2)))
}

/// The cell of a form and its digits, unless it is text.
#[inline]
pub fn typed(form: u64, digits: u64) -> Option<Cell<'static>> {
    let value = f64::from_bits(digits);
    match form {
        EMPTY => Some(Cell::Missing),
        NUMBER => Some(Cell::Number(value)),
        PERCENT => Some(Cell::Percent(value)),
        DATE => Some(Cell::Date(value)),
        LOCAL_TIME => Some(Cell::LocalTime(value)),
        FALSE | TRUE => Some(Cell::Boolean(form == TRUE)),
        _ => short_number_scale(form).map(|(negative, exponent)| {
            Cell::Number(float::compose(digits, exponent) * if negative { -1.0 } else { 1.0 })
        }),
    }
}

/// The outline and digits of trimmed text.
#[inline(always)]
pub fn split<'a>(text: &'a str, pattern: &'a mut Pattern) -> (Outline<'a>, u64) {
    match text.as_bytes().first() {
        None => (Outline::Form(EMPTY), 0),
        Some(first) if first.is_ascii_alphabetic() => (Outline::Listed(text), 0),
        Some(_) => split_digits(text, pattern),
    }
}

fn split_digits<'a>(text: &'a str, pattern: &'a mut Pattern) -> (Outline<'a>, u64) {
    if let Some((form, digits)) = split_plain(text.as_bytes()) {
        return (Outline::Form(form), digits);
    }
    let (listed, digits) = split_pattern(text.as_bytes(), pattern).unwrap_or((text, 0));
    (Outline::Listed(listed), digits)
}

#[inline]
fn split_plain(bytes: &[u8]) -> Option<(u64, u64)> {
    let start = usize::from(bytes[0] == b'-');
    let mut digits = 0;
    let point = float::scan_digits(bytes, start, &mut digits);
    let mut places = 0;
    if point < bytes.len() {
        places = bytes.len() - point - 1;
        let is_fraction = bytes[point] == b'.' && places > 0;
        if !is_fraction || float::scan_digits(bytes, point + 1, &mut digits) < bytes.len() {
            return None;
        }
    }
    plain(start, *bytes.get(start)?, (point - start, places), digits)
}

/// A decimal with 0 or 1 minus `signs`, unless it starts with a point or a needless zero.
#[inline(always)]
pub(super) fn plain(
    signs: usize,
    first_digit: u8,
    (whole, places): (usize, usize),
    digits: u64,
) -> Option<(u64, u64)> {
    if (whole == 0) | ((whole > 1) & (first_digit == b'0')) | (whole + places > MAX_DIGITS) {
        return None;
    }
    let may_be_grouped = (places == 3) & (digits.wrapping_sub(1_000) < 999_000);
    let code = if may_be_grouped { MAYBE_GROUPED } else { places as u64 };
    let code = if digits > LARGEST_EXACT && places == 0 { TOO_LONG } else { code };
    Some((PLAIN + 2 * code + signs as u64, digits))
}

/// Where the digits are that a pattern leaves open: from the first that is not zero, up to any
/// exponent. Of a time with more than 64 bits can hold, they are the last.
pub fn open_part(bytes: &[u8]) -> Range<usize> {
    let is_exponent = |byte: &u8| matches!(byte, b'e' | b'E');
    let end = bytes.iter().position(is_exponent).unwrap_or(bytes.len());
    let mut start = bytes[..end].iter().position(|byte| matches!(byte, b'1'..=b'9')).unwrap_or(end);
    if end - start > MAX_DIGITS && bytes.contains(&b':') {
        let mut places = (start..end).rev().filter(|&at| bytes[at].is_ascii_digit());
        start = places.nth(MAX_DIGITS - 1).unwrap_or(start);
    }
    start..end
}

fn open_digits(bytes: &mut [u8]) -> impl DoubleEndedIterator<Item = &mut u8> {
    let part = open_part(bytes);
    bytes[part].iter_mut().filter(|byte| byte.is_ascii_digit())
}

fn split_pattern<'a>(bytes: &[u8], buffer: &'a mut [u8]) -> Option<(&'a str, u64)> {
    let pattern = buffer.get_mut(..bytes.len())?;
    if bytes.iter().filter(|byte| byte.is_ascii_alphabetic()).count() > MAX_PATTERN_LETTERS {
        return None;
    }
    pattern.copy_from_slice(bytes);
    let (mut digits, mut count) = (0u64, 0);
    for digit in open_digits(pattern) {
        digits = digits.wrapping_mul(10).wrapping_add((*digit - b'0').into());
        count += 1;
        *digit = b'9';
    }
    if digits == 0 || count > MAX_DIGITS {
        return None;
    }
    Some((str::from_utf8(pattern).ok()?, digits))
}

/// Whether the cells of a form are plain decimals.
pub fn is_plain(form: u64) -> bool {
    (PLAIN..LISTED).contains(&form)
}

/// Whether a cell is not a plain decimal that would print otherwise as a double, like 1.50 or -0.
#[inline]
pub fn is_shortest(form: u64, digits: u64) -> bool {
    let is_whole = form < PLAIN + 2;
    let needless =
        || if is_whole { (digits == 0) & (form != PLAIN) } else { digits.is_multiple_of(10) };
    !is_plain(form) || (digits < 1_000_000_000_000_000 && !needless())
}

/// Whether [`is_shortest`] holds for all cells of a form, given the one with the largest digits.
pub fn are_all_shortest((form, digits): (u64, u64)) -> bool {
    !is_plain(form) || (form == PLAIN && is_shortest(form, digits))
}

/// The text of a cell, made in `buffer` unless it is in the dictionary.
pub fn spell<'a>(form: u64, digits: u64, listed: &'a Strings, buffer: &'a mut Vec<u8>) -> &'a str {
    buffer.clear();
    match form {
        ..PLAIN => buffer.extend(typed(form, digits).unwrap_or(Cell::Missing).spelled().bytes()),
        PLAIN..LISTED => spell_plain(form - PLAIN, digits, buffer),
        _ if digits == 0 => return listed.get((form - LISTED) as usize),
        _ => {
            buffer.extend_from_slice(listed.get((form - LISTED) as usize).as_bytes());
            let mut rest = digits;
            for digit in open_digits(buffer).rev() {
                (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
            }
        }
    }
    str::from_utf8(buffer).expect("only ASCII digits were changed")
}

fn spell_plain(code: u64, mut digits: u64, buffer: &mut Vec<u8>) {
    let places = match code / 2 {
        MAYBE_GROUPED => 3,
        TOO_LONG => 0,
        places => places,
    };
    let mut written = 0;
    while digits > 0 || written <= places {
        if written == places && places > 0 {
            buffer.push(b'.');
        }
        buffer.push(b'0' + (digits % 10) as u8);
        (digits, written) = (digits / 10, written + 1);
    }
    if code % 2 == 1 {
        buffer.push(b'-');
    }
    buffer.reverse();
}
