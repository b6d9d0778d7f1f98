//! What `form::split` makes of plain decimals, from all their bytes at once. Their lengths vary too
//! much for the end of a loop to be predicted.

use std::hint::black_box;

use bytemuck::cast;
use wide::{i8x16, i32x4, u8x16, u64x2};

use super::digits::{Digits, Window};
use super::form::{self, MAYBE_GROUPED, PLAIN};
use crate::read::values::float::MAX_DIGITS;

/// In place of the form of a cell that is no such decimal.
pub const OTHER: u64 = u64::MAX;

/// A cell for [`split_short`]: 1 if it starts with a minus, and its other bytes at the top of a word.
/// One with more than eight of those gets bytes that no number has.
#[inline(always)]
pub fn align_short(window: &[u8; 9], length: usize) -> (u64, u64) {
    let signs = usize::from((window[0] == b'-') & (length > 1));
    let bytes = window[signs..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
    let half_shift = 32 - 4 * (length - signs).min(8);
    (signs as u64, if length - signs > 8 { OTHER } else { bytes << half_shift << half_shift })
}

/// Overwrites aligned cells' `signs` with their forms and their `words` with their digits, two at a
/// time. Tells whether all of them were decimals or empty.
pub fn split_short(signs: &mut [u64], words: &mut [u64]) -> bool {
    let (digits, bytes_of) = (Digits::new(), cast::<u64x2, u8x16>);
    let (word_of, lanes_of) = (cast::<u8x16, u64x2>, cast::<u64x2, i32x4>);
    // V8 would build visible constants anew in every turn.
    let [points, places_after, low_byte, three, thousand, million, grouped, plain] = black_box(
        [
            u64::from_le_bytes([b'.'; 8]),
            u64::from_le_bytes([7, 6, 5, 4, 3, 2, 1, 0]),
            0xff,
            3,
            1000,
            1_000_000,
            MAYBE_GROUPED - 3,
            PLAIN,
        ]
        .map(u64x2::splat),
    );
    let ((sign_pairs, last_sign), (pairs, last)) = (signs.as_chunks_mut(), words.as_chunks_mut());
    let mut all_plain = u64x2::MAX;
    for (signs, pair) in sign_pairs.iter_mut().zip(pairs) {
        let word = u64x2::from_array(*pair);
        let (bytes, is) = (bytes_of(word), |a: u8x16, b: u64x2| word_of(a.simd_eq(bytes_of(b))));
        let values = digits.values(bytes);
        let (filled, digit, point) =
            (!is(bytes, u64x2::ZERO), word_of(digits.find(bytes)), is(bytes, points));
        // The bytes before the first point, if there is one.
        let before = !(point | -point | point.simd_eq(u64x2::ZERO));
        let inner_point = point & ((before & digit) << 8u32) & (digit >> 8u32);
        let needless_zero = is(values, u64x2::ZERO) & !(filled << 8u32) & (digit >> 8u32);
        let is_plain = (filled & (!(digit | inner_point) | needless_zero)).simd_eq(u64x2::ZERO);

        let closed = (word_of(values) & !before) | ((word_of(values) & before) << 8u32);
        let joined = digits.join([bytes_of(closed); 2]).interleave_low(i32x4::ZERO);
        let places = point & places_after;
        let places = places | (places >> 32u32);
        let places = places | (places >> 16u32);
        let places = (places | (places >> 8u32)) & low_byte;
        let may_be_grouped = lanes_of(places).simd_eq(lanes_of(three))
            & joined.simd_lt(lanes_of(million))
            & !joined.simd_lt(lanes_of(thousand));
        let code = places + (cast::<_, u64x2>(may_be_grouped) & grouped);
        let form = plain + code + code + u64x2::from_array(*signs);
        *signs = ((form & !word.simd_eq(u64x2::ZERO)) | !is_plain).to_array();
        (*pair, all_plain) = (cast(joined), all_plain & is_plain);
    }
    if let ([sign], [word]) = (last_sign, last) {
        let (mut signs, mut words) = ([*sign, 0], [*word, 0]);
        let is_plain = split_short(&mut signs, &mut words);
        (*sign, *word) = (signs[0], words[0]);
        return is_plain && all_plain.all();
    }
    all_plain.all()
}

/// The form and digits of the first `length` bytes if they are any plain decimal, such as a double
/// printed in full.
#[inline(always)]
pub fn split_long(window: &Window, length: usize, digits: &Digits) -> Option<(u64, u64)> {
    const FROM_END: [i8; 16] =
        [-16, -15, -14, -13, -12, -11, -10, -9, -8, -7, -6, -5, -4, -3, -2, -1];
    if length > MAX_DIGITS + 2 {
        return None;
    }
    let [low, high]: [u8x16; 2] = cast(*window);
    let signs = usize::from(window[0] == b'-');
    let known = digits.find(low).to_bitmask() | digits.find(high).to_bitmask() << 16 | signs as u32;
    let others = !known & ((1 << length) - 1);
    let point = (others | 1 << length).trailing_zeros() as usize;
    let (whole, places) = (point.checked_sub(signs)?, length.saturating_sub(point + 1));
    if others != 0 && (others != 1 << point || window[point % 32] != b'.' || places == 0) {
        return None;
    }
    let after_point = i8x16::splat(if others == 0 { 0 } else { point as i8 + 1 });
    // The digits before the point are picked from one place earlier.
    let picks = |end: i8| {
        let positions = i8x16::from_array(FROM_END) + i8x16::splat(end);
        cast(positions + positions.simd_lt(after_point))
    };
    if whole + places > MAX_DIGITS {
        return None;
    }
    let number = digits.pick(window, [picks(length as i8 - 16), picks(length as i8)]);
    form::plain(signs, window[signs], (whole, places), number)
}
