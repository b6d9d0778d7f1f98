//! Decimal digits to the nearest double.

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
#[inline]
pub fn compose(digits: u64, exponent: i32) -> f64 {
    match POWERS_OF_TEN.get(exponent.unsigned_abs() as usize) {
        Some(power) if digits <= LARGEST_EXACT && exponent < 0 => digits as i64 as f64 / power,
        Some(power) if digits <= LARGEST_EXACT => digits as i64 as f64 * power,
        Some(&power) if exponent <= 0 => {
            divide(digits, power).unwrap_or_else(|| compose_long(&digits.to_string(), exponent))
        }
        _ => compose_long(&digits.to_string(), exponent),
    }
}

/// The same for any number of digits, which must not start with a needless zero.
#[cold]
pub fn compose_long(digits: &str, exponent: i32) -> f64 {
    // Models already need this correctly rounding parser; std's would add a second one to the wasm.
    serde_json::from_slice(format!("{digits}e{exponent}").as_bytes()).unwrap_or(f64::INFINITY)
}

/// A correctly rounded quotient of more than 53 bits of digits, as programs print doubles. The
/// remainder of a first quotient corrects it; a result too near a tie to be sure of is `None`.
fn divide(digits: u64, power: f64) -> Option<f64> {
    let (high, low) = ((digits & !0x7ff) as f64, f64::from(digits as u32 & 0x7ff));
    let quotient = high / power;
    // Dekker's product: quotient * power is exactly product + error.
    let halves = |value: f64| {
        let scaled = value * 134_217_729.0;
        let upper = scaled - (scaled - value);
        (upper, value - upper)
    };
    let ((q1, q2), (p1, p2)) = (halves(quotient), halves(power));
    let product = quotient * power;
    let error = ((q1 * p1 - product) + q1 * p2 + q2 * p1) + q2 * p2;
    let correction = (((high - product) - error) + low) / power;
    let result = quotient + correction * (1.0 + 1e-12);
    (result == quotient + correction * (1.0 - 1e-12)).then_some(result)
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

/// One to seven digits, with or without a point before, among or after them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Short {
    pub digits: u32,
    /// How many of them stand before the point, and how many after it.
    pub whole: usize,
    pub places: usize,
    /// Its bytes, the point included.
    pub length: usize,
}

/// The short decimal that `bytes` start with. Most numbers in files are such, and their lengths
/// vary too much for a loop to be predicted, so all bytes are read at once.
#[inline(always)]
pub fn scan_short(bytes: &[u8; 9]) -> Option<Short> {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let values = |eight: &[u8; 8]| u64::from_le_bytes(*eight) ^ (EACH_BYTE * u64::from(b'0'));
    let leading_digits = |values: u64| {
        let above_nine = (values.wrapping_add(EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80);
        above_nine.trailing_zeros() as usize / 8
    };
    let ([first @ .., _], [_, shifted @ ..]) = (bytes, bytes);
    let whole = leading_digits(values(first));
    let has_point = bytes[whole] == b'.';
    let before_point = if has_point { (1u64 << (8 * whole % 64)) - 1 } else { u64::MAX };
    let joined = values(first) & before_point | values(shifted) & !before_point;
    let count = leading_digits(joined);
    if whole == 8 || !(1..8).contains(&count) {
        return None;
    }
    // Neighbours are joined into numbers of two, four and then eight digits.
    let ones = joined << (64 - 8 * count);
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let digits = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    Some(Short { digits, whole, places: count - whole, length: count + usize::from(has_point) })
}

/// The number, as programs write them, that starts at `at`, and where it ends.
#[inline(always)]
pub fn scan(bytes: &[u8], at: usize) -> Option<(f64, usize)> {
    let sign = *bytes.get(at)?;
    let start = at + usize::from(matches!(sign, b'-' | b'+'));
    let short = bytes[start..].first_chunk().and_then(|nine| {
        scan_short(nine).filter(|short| !matches!(nine[short.length], b'e' | b'E'))
    });
    let (size, end) = match short {
        Some(Short { digits, places, length, .. }) => {
            (f64::from(digits as i32) / POWERS_OF_TEN[places], start + length)
        }
        None => scan_unsigned(bytes, start)?,
    };
    // Adding zero turns -0 into 0.
    Some((f64::from_bits(size.to_bits() | u64::from(sign == b'-') << 63) + 0.0, end))
}

#[inline(never)]
fn scan_unsigned(bytes: &[u8], start: usize) -> Option<(f64, usize)> {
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
        _ => compose_long(&significant_digits(&bytes[start..end]), exponent),
    };
    Some((size, after))
}

/// The number that is the whole of `text`.
#[inline(never)]
pub fn parse(text: &str) -> Option<f64> {
    scan(text.as_bytes(), 0).filter(|&(_, end)| end == text.len()).map(|(value, _)| value)
}

/// The digits among `bytes`, without leading zeros.
pub fn significant_digits(bytes: &[u8]) -> String {
    let digits = bytes.iter().filter(|byte| byte.is_ascii_digit()).skip_while(|&&b| b == b'0');
    let digits: String = digits.map(|&digit| char::from(digit)).collect();
    if digits.is_empty() { "0".into() } else { digits }
}
