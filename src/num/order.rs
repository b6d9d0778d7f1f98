//! Sorting, and the order of numbers that may be missing.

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

/// Sorts in ascending order. NaN comes last, and -0 before 0.
pub fn sort(values: &mut [f64]) {
    values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = f64::NAN);
    values.sort_unstable_by(f64::total_cmp);
}

/// A stable sort for code outside the hot loops. The slice's own is compiled anew for each caller.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = sorting_swaps(items.len(), &|a, b| compare(&items[a], &items[b]));
    swaps.into_iter().enumerate().for_each(|(place, other)| items.swap(place, other));
}

/// For each place in turn, where its item lies after the swaps before it.
fn sorting_swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut swaps: Vec<usize> = (0..length).collect();
    swaps.sort_by(|&a, &b| compare(a, b));
    for place in 0..length {
        while swaps[place] < place {
            swaps[place] = swaps[swaps[place]];
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn sort_by_equals_the_stable_sort(mut items: Vec<(bool, u8)>) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.1 % 7);
            super::sort_by(&mut items, |a, b| (a.1 % 7).cmp(&(b.1 % 7)));
            prop_assert_eq!(items, expected);
        }
    }
}
