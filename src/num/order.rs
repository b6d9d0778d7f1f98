//! The order of numbers that may be missing.

use std::cmp::Ordering;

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
