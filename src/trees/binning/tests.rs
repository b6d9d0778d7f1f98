//! Where bins are cut, and how a number finds its own.

use super::cuts::CutFinder;
use super::lookup::{BinLookup, find_bin};
use crate::trees::tests::draws;

fn cuts_of(values: &[f64], bins: usize) -> Vec<f64> {
    let mut cuts = Vec::new();
    let mut finder = CutFinder::new(values.len()).unwrap();
    finder.add(values.iter().copied());
    finder.cut(0, bins, &mut cuts);
    cuts
}

fn bin_counts(values: &[f64], cuts: &[f64]) -> Vec<usize> {
    let mut counts = vec![0; cuts.len() + 2];
    values.iter().for_each(|&value| counts[usize::from(find_bin(cuts, value))] += 1);
    counts
}

#[test]
fn few_values_are_cut_at_their_midpoints() {
    let cuts = cuts_of(&[4.0, -0.0, f64::NAN, 1.0, 0.0, 4.0, -3.0], 255);
    assert_eq!(cuts.len(), 3);
    assert!(
        cuts.iter()
            .zip([-1.5, 0.5, 2.5])
            .all(|(cut, middle)| (0.0..0.002).contains(&(cut - middle)))
    );
    assert!(cuts_of(&[f64::MAX, f64::MIN], 2)[0].is_finite());
}

#[test]
fn values_that_differ_only_by_rounding_share_a_bin() {
    let values = [0.3, 0.1 + 0.2, 0.7 - 0.4, 0.8, 0.7 + 0.1];
    assert_eq!(bin_counts(&values, &cuts_of(&values, 255)), [0, 3, 2]);
    let (low, high) = (2f64.powi(52), 2f64.powi(52) + 1.0);
    assert_eq!(cuts_of(&[high, low], 255), [low]);
}

#[test]
fn bins_hold_equal_counts() {
    let values: Vec<f64> = draws(25_500, 1).iter().map(|u| u.powi(9)).collect();
    assert_eq!(bin_counts(&values, &cuts_of(&values, 255))[1..], [100; 255]);
}

#[test]
fn zero_and_frequent_values_stand_alone_and_the_rest_share_all_other_bins() {
    let mut values: Vec<f64> = draws(2000, 2).iter().map(|u| u - 0.5).collect();
    values.extend([vec![0.0], vec![0.25; 30_000], vec![f64::NAN; 5]].concat());
    let cuts = cuts_of(&values, 50);
    let counts = bin_counts(&values, &cuts);
    let count_at = |value: f64| counts[usize::from(find_bin(&cuts, value))];
    assert_eq!([0.0, 0.25, f64::NAN].map(count_at), [1, 30_000, 5]);
    assert!(counts.iter().all(|&count| count <= 45 || count == 30_000));
}

#[test]
fn there_are_never_more_bins_than_asked_for() {
    for power in [1, 3, 9] {
        let value = |u: &f64| ((2.0 * u - 1.0).powi(power) * 400.0).round();
        let values: Vec<f64> = draws(5000, 3).iter().map(value).collect();
        for bins in (2..12).chain([100, 255]) {
            let cuts = cuts_of(&values, bins);
            assert!((1..bins).contains(&cuts.len()) && cuts.is_sorted_by(|a, b| a < b), "{bins}");
        }
    }
}

#[test]
fn the_search_without_branches_equals_the_plain_one() {
    let spreads: [fn(f64) -> f64; 5] =
        [|at| at, |at| 1.7e9 + at, |at| at.exp2(), |at| (at - 99.0) * 1e306, |at| at * 1e-320];
    for (spread, count) in
        spreads.iter().flat_map(|f| [0, 1, 2, 3, 4, 127, 128, 254].map(|n| (f, n)))
    {
        let cuts: Vec<f64> = (0..count).map(|at| spread(at.into())).collect();
        let values = (-3..515).map(|half| spread(f64::from(half) / 2.0));
        let values: Vec<f64> =
            values.chain([f64::NAN, -0.0]).chain([f64::MIN, f64::MAX].repeat(4)).collect();
        let mut bins = vec![0; values.len()];
        BinLookup::new(&cuts).find(&values, &mut bins);
        assert!(values.iter().zip(bins).all(|(&value, bin)| bin == find_bin(&cuts, value)));
    }
}
