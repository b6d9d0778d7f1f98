//! The order of numbers that may be missing.

use std::cmp::Ordering;

use super::ordered_bits;

/// Compares for a sort: the two zeros tie, and NaN of either sign comes last.
#[inline]
pub fn ascending(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

/// The positions of the values, in [`ascending`] order. Ties keep their order.
pub fn argsort(values: &[f64]) -> Vec<u32> {
    let mut pairs: Vec<(f64, u32)> = values.iter().copied().zip(0..).collect();
    pairs.sort_by(|a, b| ascending(a.0, b.0));
    pairs.into_iter().map(|(_, position)| position).collect()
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
