//! Decimal digits to the nearest double.
//!
//! A column's cells are held as whole numbers, not as text, and printing one for the standard
//! library's parser takes ten times as long as the arithmetic here. That parser takes the rest.

use wide::{f64x2, u64x2};

use crate::num::vector::constant;

/// The powers of ten that a double holds exactly.
pub const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];
/// A double holds every whole number up to this one.
pub const LARGEST_EXACT: u64 = 1 << 53;
/// Any run of this many digits fits in 64 bits.
pub const MAX_DIGITS: usize = 19;

/// The double nearest to `digits` times ten to the power `exponent`.
#[inline(always)]
pub fn compose(digits: u64, exponent: i32) -> f64 {
    match POWERS_OF_TEN.get(exponent.unsigned_abs() as usize) {
        Some(power) if digits <= LARGEST_EXACT && exponent < 0 => digits as i64 as f64 / power,
        Some(power) if digits <= LARGEST_EXACT => digits as i64 as f64 * power,
        _ => compose_inexact(digits, exponent),
    }
}

fn compose_inexact(digits: u64, exponent: i32) -> f64 {
    let power = POWERS_OF_TEN.get(exponent.wrapping_neg() as usize).unwrap_or(&f64::NAN);
    match Divider::new().divide([digits; 2], [*power; 2]).to_array() {
        [value, _] if !value.is_nan() => value,
        _ => compose_long(&digits.to_string(), exponent),
    }
}

/// The same for any number of digits.
#[cold]
pub fn compose_long(digits: &str, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().expect("digits and an exponent")
}

/// Divides more than 53 bits of digits, as programs print doubles, by a power of ten.
pub struct Divider([f64x2; 5]);

impl Divider {
    #[inline(always)]
    pub fn new() -> Self {
        let constants =
            [(1u128 << 84) as f64, (1u64 << 52) as f64, 134_217_729.0, 1.0 + 1e-12, 1.0 - 1e-12];
        Self(constants.map(constant))
    }

    /// Two correctly rounded quotients. The remainder of a first one corrects it; a result too near
    /// a tie to be sure of is NaN.
    #[inline(always)]
    pub fn divide(&self, digits: [u64; 2], powers: [f64; 2]) -> f64x2 {
        let [of_upper, of_lower, splitter, more, less] = self.0;
        let (digits, power) = (u64x2::from_array(digits), f64x2::from_array(powers));
        // Each half of the digits becomes the last bits of a double, which is then taken away.
        let exactly = |half: u64x2, base: f64x2| f64x2::from_bits(half | base.to_bits()) - base;
        let upper = exactly(digits >> 32u32, of_upper);
        let lower = exactly(digits << 32u32 >> 32u32, of_lower);
        let high = upper + lower;
        let (low, quotient) = (lower - (high - upper), high / power);
        // Dekker's product: quotient * power is exactly product + error.
        let halves = |value: f64x2| {
            let scaled = value * splitter;
            let upper = scaled - (scaled - value);
            (upper, value - upper)
        };
        let ((q1, q2), (p1, p2)) = (halves(quotient), halves(power));
        let product = quotient * power;
        let error = ((q1 * p1 - product) + q1 * p2 + q2 * p1) + q2 * p2;
        let correction = (((high - product) - error) + low) / power;
        let result = quotient + correction * more;
        result | result.simd_ne(quotient + correction * less)
    }
}

/// Adds the run of digits at `at` to `digits`, wrapping, and returns where it ends.
#[inline]
pub fn scan_digits(bytes: &[u8], mut at: usize, digits: &mut u64) -> usize {
    while let Some(digit @ 0..=9) = bytes.get(at).map(|byte| byte.wrapping_sub(b'0')) {
        *digits = digits.wrapping_mul(10).wrapping_add(digit.into());
        at += 1;
    }
    at
}

/// The exponent, such as `e-5`, that starts at `at`, and where it ends.
#[inline]
pub fn scan_exponent(bytes: &[u8], at: usize) -> Option<(i32, usize)> {
    if !matches!(bytes.get(at), Some(b'e' | b'E')) {
        return None;
    }
    let sign = bytes.get(at + 1);
    let start = at + 1 + usize::from(matches!(sign, Some(b'+' | b'-')));
    let mut size = 0;
    let end = scan_digits(bytes, start, &mut size);
    let exponent = if sign == Some(&b'-') { (size as i32).wrapping_neg() } else { size as i32 };
    (1..=4).contains(&(end - start)).then_some((exponent, end))
}

/// The number whose digits are these bytes, lowest first. Neighbours are joined into numbers of
/// two, four and eight digits.
#[inline(always)]
fn join(ones: u64) -> u32 {
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

/// A decimal of up to eight bytes, with or without a point before, among or after its digits.
#[derive(Clone, Copy)]
pub struct Short {
    pub negative: bool,
    pub digits: u32,
    /// How many of the digits stand before the point, and how many after it.
    pub whole: usize,
    places: usize,
}

impl Short {
    /// The decimal, with any minus, that fills the first `length` bytes. Most numbers in files are
    /// such, and their lengths vary too much for a loop to be predicted, so all bytes are read at once.
    #[inline(always)]
    pub fn of(window: &[u8; 9], length: usize) -> Option<Self> {
        const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
        let negative = window[0] == b'-';
        let length = length.wrapping_sub(negative.into());
        if length.wrapping_sub(1) >= 8 {
            return None;
        }
        let bytes = u64::from_le_bytes(*window[negative.into()..].first_chunk()?);
        let values = (bytes ^ (EACH_BYTE * u64::from(b'0'))) << (64 - 8 * length);
        // A 1 in each byte that is no digit. There may be one, and it must become 0 as a point.
        let point = ((values.wrapping_add(EACH_BYTE * 0x76) | values) >> 7) & EACH_BYTE;
        let values = values ^ (point * u64::from(b'.' ^ b'0'));
        let before = point - u64::from(point != 0);
        let count = length - usize::from(point != 0);
        if (point & before) | (values & (point * 0xff)) != 0 || count == 0 {
            return None;
        }
        // The point's gap is closed.
        let digits = join(values & !before | (values & before) << 8);
        let places = point.leading_zeros() as usize / 8 % 8;
        Some(Self { negative, digits, whole: count - places, places })
    }

    #[inline(always)]
    pub fn value(self) -> f64 {
        let signed = if self.negative { -(self.digits as i32) } else { self.digits as i32 };
        f64::from(signed) / POWERS_OF_TEN[self.places % 8]
    }
}

/// The number, as programs write them, that starts at `at`, and where it ends.
pub fn scan(bytes: &[u8], at: usize) -> Option<(f64, usize)> {
    let sign = *bytes.get(at)?;
    let start = at + usize::from(matches!(sign, b'-' | b'+'));
    let mut digits = 0;
    let point = scan_digits(bytes, start, &mut digits);
    let (end, places) = if bytes.get(point) == Some(&b'.') {
        let end = scan_digits(bytes, point + 1, &mut digits);
        (end, end - point - 1)
    } else {
        (point, 0)
    };
    let (exponent, after) = scan_exponent(bytes, end).unwrap_or((0, end));
    let exponent = exponent - places as i32;
    let size = match point - start + places {
        0 => return None,
        1..=MAX_DIGITS => compose(digits, exponent),
        _ => str::from_utf8(&bytes[start..after]).ok()?.parse().ok()?,
    };
    Some((if sign == b'-' { 0.0 - size } else { size }, after))
}

/// The number that is the whole of `text`.
pub fn parse(text: &str) -> Option<f64> {
    scan(text.as_bytes(), 0).filter(|&(_, end)| end == text.len()).map(|(value, _)| value)
}
