//! Numbers as whole numbers in the same order, for searches that go digit by digit.

/// Bits that sort as the numbers do.
#[inline]
pub fn ordered_bits(value: f64) -> u64 {
    let bits = value.to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// The inverse of [`ordered_bits`].
#[inline]
pub fn from_ordered_bits(bits: u64) -> f64 {
    f64::from_bits(bits ^ ((!bits as i64 >> 63) as u64 | 1 << 63))
}
