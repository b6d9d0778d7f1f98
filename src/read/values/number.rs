//! Numbers as people write them: with separators, signs, brackets, currencies and units.

use super::float::{self, LARGEST_EXACT, MAX_DIGITS};
use crate::options::Decimal;

/// Longer text is not a number. A double written out in full has some 330 characters.
const MAX_BYTES: usize = 400;
const CURRENCY_SIGNS: &str = "$€£¥￥₹₩₽₺₪₫₴₦฿₱¢";
const CURRENCY_NAMES: &str = "US$ R$ A$ C$ CA$ AU$ NZ$ HK$ S$ MX$ USD EUR GBP JPY CNY CHF CAD AUD \
    NZD INR BRL MXN SEK NOK DKK PLN CZK HUF RUB ZAR KRW kr kr. zł Kč Ft Rs Rs. Fr. 円 元";
const UNITS: &str = "% ‰ ° °C °F mm cm km ft mi mg kg lb lbs oz ml ms sec min hrs days years \
    kB KB MB GB TB Hz kW kWh km/h mph m² m³ kcal";
/// These also end codes such as 5g or 3A, so they count only after a space.
const SPACED_UNITS: &str = "m g s h l L W V in";
const GROUP_SEPARATORS: [&str; 6] = [" ", "\u{a0}", "\u{202f}", "\u{2009}", "'", "’"];

/// A number as it was written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Written<'a> {
    pub value: f64,
    pub negative: bool,
    /// The power of ten that its digits, read as one whole number, are multiplied by.
    pub exponent: i32,
    /// It has no decimal mark and no exponent.
    pub whole: bool,
    /// It starts with a needless zero, as codes do.
    pub padded: bool,
    /// It is whole, and has more digits than a double holds.
    pub too_long: bool,
    /// Its currency, per cent sign or unit, or nothing.
    pub unit: &'a str,
}

impl Written<'_> {
    /// Whether this may stand in a column whose numbers have `unit`. A bare number always may.
    /// An amount of money may join bare numbers; 12% may not, since they could be 0.12 or 12.
    pub fn suits(&self, unit: Option<&str>) -> bool {
        self.unit.is_empty() || unit.map_or(is_currency(self.unit), |unit| unit == self.unit)
    }
}

pub fn other_mark(mark: Decimal) -> Decimal {
    if mark == Decimal::Point { Decimal::Comma } else { Decimal::Point }
}

/// Whether `text` is a number under either decimal mark.
pub fn is_number(text: &str) -> bool {
    parse(text, Decimal::Point).is_some() || parse(text, Decimal::Comma).is_some()
}

pub fn parse(text: &str, mark: Decimal) -> Option<Written<'_>> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let (point, group) = if mark == Decimal::Point { (b'.', ",") } else { (b',', ".") };
    let bytes = text.as_bytes();
    let Some(first_digit) = bytes.iter().position(u8::is_ascii_digit) else {
        return dash_for_zero(text);
    };
    // The point of "Rs.5" belongs to the currency, that of "$.5" to the number.
    let bare_fraction = match &bytes[..first_digit] {
        [.., letter, _] if letter.is_ascii_alphabetic() => false,
        before => before.last() == Some(&point),
    };
    let start = first_digit - usize::from(bare_fraction);
    let mut digits = 0;
    let whole_end = scan_groups(text, start, group, &mut digits)?;
    let has_point = bytes.get(whole_end) == Some(&point);
    let end =
        if has_point { float::scan_digits(bytes, whole_end + 1, &mut digits) } else { whole_end };
    let places = (end - whole_end).saturating_sub(1);
    let (power, after) = float::scan_exponent(bytes, end).unwrap_or((0, end));
    // In "5,-" the dash stands for no cents.
    let no_cents = has_point && places == 0;
    let suffix = text[after..].strip_prefix('-').filter(|_| no_cents).unwrap_or(&text[after..]);
    let (negative, unit) = sign_and_unit(&text[..start], suffix)?;

    let exponent = power - places as i32;
    let long = (end - start > MAX_DIGITS).then(|| significant_digits(&bytes[start..end]));
    let long = long.filter(|digits| digits.len() > MAX_DIGITS);
    let size = match &long {
        Some(digits) => float::compose_long(digits, exponent),
        None => float::compose(digits, exponent),
    };
    let whole = !has_point && after == end;
    Some(Written {
        value: if negative { 0.0 - size } else { size },
        negative,
        exponent,
        whole,
        padded: start == 0 && bytes[0] == b'0' && whole_end > 1,
        too_long: whole && (long.is_some() || digits > LARGEST_EXACT),
        unit,
    })
}

/// What is left of the likes of `<5` or `85+` without the sign that makes it a bound.
pub fn bound(text: &str) -> Option<&str> {
    let after_sign =
        text.strip_prefix(['<', '>', '≤', '≥']).map(|rest| rest.trim_start_matches(['=', ' ']));
    after_sign.or_else(|| text.strip_suffix('+'))
}

/// The digits among `bytes`, without leading zeros.
fn significant_digits(bytes: &[u8]) -> String {
    let digits = bytes.iter().filter(|byte| byte.is_ascii_digit()).skip_while(|&&b| b == b'0');
    digits.map(|&digit| char::from(digit)).collect()
}

/// Spreadsheets show no money as `$ -` or `- €`.
fn dash_for_zero(text: &str) -> Option<Written<'_>> {
    let unit = text.strip_suffix('-').or(text.strip_prefix('-'))?.trim();
    is_currency(unit).then_some(Written { whole: true, unit, ..Written::default() })
}

/// Reads the digits before the decimal mark, in groups of three (or as lakhs), and finds their end.
fn scan_groups(text: &str, start: usize, group: &str, digits: &mut u64) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut end = float::scan_digits(bytes, start, digits);
    let continues = |at: usize, separator: &str| {
        text[at..]
            .strip_prefix(separator)
            .is_some_and(|rest| rest.as_bytes().first().is_some_and(u8::is_ascii_digit))
    };
    let mut separators = [group].into_iter().chain(GROUP_SEPARATORS);
    let Some(separator) = separators.find(|separator| continues(end, separator)) else {
        return Some(end);
    };
    let first = end - start;
    let (mut size, mut lakhs, mut thousands) = (0, false, false);
    while continues(end, separator) {
        lakhs |= size == 2;
        thousands |= size == 3;
        let from = end + separator.len();
        end = float::scan_digits(bytes, from, digits);
        size = end - from;
        if !(2..=3).contains(&size) {
            return None;
        }
    }
    let regular = !lakhs || (separator == "," && !thousands && first <= 2);
    ((1..=3).contains(&first) && bytes[start] != b'0' && size == 3 && regular).then_some(end)
}

/// What stands before and after the digits: whether it makes them negative, and their unit.
fn sign_and_unit<'a>(before: &'a str, after: &'a str) -> Option<(bool, &'a str)> {
    if before.is_empty() && after.is_empty() {
        return Some((false, ""));
    }
    let is_minus = |letter: char| matches!(letter, '-' | '−' | '–');
    let decoration = |c: char| c.is_whitespace() || is_minus(c) || matches!(c, '(' | ')' | '+');
    let (prefix, suffix) = (before.trim_matches(decoration), after.trim_matches(decoration));
    let unit = match (prefix, suffix) {
        ("", "") => "",
        (_, "") if is_currency(prefix) || prefix == "%" => prefix,
        ("", _) if is_currency(suffix) || among(UNITS, suffix) => suffix,
        ("", _) if after.starts_with(char::is_whitespace) && among(SPACED_UNITS, suffix) => suffix,
        _ => return None,
    };
    // "CAD-104" is a ticket, not a debt.
    if prefix.ends_with(|c: char| c.is_ascii_alphabetic()) && before == format!("{prefix}-") {
        return None;
    }
    let signs = |text: &str| -> String {
        let signs = text.chars().filter(|&letter| decoration(letter) && !letter.is_whitespace());
        signs.map(|sign| if is_minus(sign) { '-' } else { sign }).collect()
    };
    match (signs(before).as_str(), signs(after).as_str()) {
        ("" | "+", "") => Some((false, unit)),
        ("-", "") | ("", "-") | ("(", ")") => Some((true, unit)),
        _ => None,
    }
}

pub fn is_currency(text: &str) -> bool {
    text.len() <= 3
        && (text.chars().count() == 1 && CURRENCY_SIGNS.contains(text)
            || among(CURRENCY_NAMES, text))
}

fn among(list: &str, text: &str) -> bool {
    let (list, text) = (list.as_bytes(), text.as_bytes());
    let is_gap = |at: usize| list.get(at).is_none_or(|&byte| byte == b' ');
    let is_word = |at: usize| {
        is_gap(at.wrapping_sub(1)) && is_gap(at + text.len()) && list[at..].starts_with(text)
    };
    (1..=5).contains(&text.len())
        && !text.contains(&b' ')
        && memchr::memchr_iter(text[0], list).any(is_word)
}

/// Whether `text` spells an infinity.
pub fn is_infinity(text: &str) -> bool {
    let name = text.strip_prefix(['-', '+', '−']).unwrap_or(text);
    name == "∞" || name.eq_ignore_ascii_case("inf") || name.eq_ignore_ascii_case("infinity")
}
