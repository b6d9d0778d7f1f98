//! Weighted quantiles, without a sort.

use super::ordered_bits;

/// The least value with this share of the weight at or below it. Each value comes with its weight.
/// The list must not be empty, and is overwritten.
pub fn quantile(mut values: &mut [(f64, f64)], level: f64) -> f64 {
    const BITS: u32 = 6;
    let mut wanted = level * values.iter().map(|value| value.1).sum::<f64>();
    loop {
        // Each turn keeps the values that share the quantile's next digit.
        let first = ordered_bits(values[0].0);
        let differing = values.iter().fold(0, |bits, value| bits | ordered_bits(value.0) ^ first);
        let Some(highest) = differing.checked_ilog2() else { return values[0].0 };
        let shift = highest.saturating_sub(BITS - 1);
        let digit_of = |value: f64| (ordered_bits(value) >> shift) as usize % (1 << BITS);
        let mut weights = [0.0; 1 << BITS];
        values.iter().for_each(|&(value, weight)| weights[digit_of(value)] += weight);
        let last =
            weights.iter().rposition(|&weight| weight > 0.0).unwrap_or(digit_of(values[0].0));
        let mut digit = 0;
        while digit < last && (weights[digit] < wanted || weights[digit] == 0.0) {
            (wanted, digit) = (wanted - weights[digit], digit + 1);
        }
        let mut kept = 0;
        for at in 0..values.len() {
            values[kept] = values[at];
            kept += usize::from(digit_of(values[at].0) == digit);
        }
        values = &mut values[..kept];
    }
}

#[cfg(test)]
mod tests {
    use crate::num::Random;

    #[test]
    fn a_weighted_quantile_equals_that_of_repeated_values() {
        let mut random = Random::new(4, 0);
        for distinct in [1, 50, 1 << 30] {
            let mut draw =
                |_| ((random.below(distinct) as f64 - 20.0) / 7.0, random.below(5) as f64);
            let values: Vec<_> = (0..301).map(&mut draw).collect();
            let mut repeated: Vec<f64> =
                values.iter().flat_map(|&(value, times)| vec![value; times as usize]).collect();
            repeated.sort_by(f64::total_cmp);
            for level in [0.001, 0.25, 0.5, 0.77, 0.999, 1.0] {
                let rank = (level * repeated.len() as f64).ceil() as usize;
                assert_eq!(super::quantile(&mut values.clone(), level), repeated[rank - 1]);
            }
        }
    }
}
