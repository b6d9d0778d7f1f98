//! Sorting numbers through whole-number keys, so that the wasm holds few copies of the sort.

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

/// A key for each value with its position, by rising value. Ties keep their order; NaN comes last.
pub fn in_order(values: impl Iterator<Item = f64>) -> Vec<(u64, u32)> {
    let key = |value: f64| if value.is_nan() { u64::MAX } else { ordered_bits(value + 0.0) };
    let mut order: Vec<(u64, u32)> = values.map(key).zip(0..).collect();
    order.sort_unstable();
    order
}

/// The items by rising key, as [`in_order`] has it.
pub fn sorted_by<T>(items: Vec<T>, key: impl Fn(&T) -> f64) -> Vec<T> {
    let order = in_order(items.iter().map(key));
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.iter().filter_map(|&(_, at)| items[at as usize].take()).collect()
}
