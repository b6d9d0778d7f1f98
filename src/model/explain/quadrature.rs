//! Gauss-Legendre quadrature on the unit interval.

use std::f64::consts::PI;

/// Points and weights whose sum integrates any polynomial of degree under `2 * count` exactly.
pub fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    let point = |index: usize| {
        let mut root = cosine(PI * (index as f64 + 0.75) / (count as f64 + 0.5));
        // From this start, Newton's method reaches full precision in three or four steps.
        for _ in 0..4 {
            let (value, slope) = legendre(count, root);
            root -= value / slope;
        }
        let (_, slope) = legendre(count, root);
        ((1.0 + root) / 2.0, 1.0 / ((1.0 - root * root) * slope * slope))
    };
    (0..count).map(point).collect()
}

/// By its series, which is near enough from 0 to pi. The library's would add to the predictor's size.
fn cosine(x: f64) -> f64 {
    (1..=14).rev().fold(1.0, |rest, k| 1.0 - rest * x * x / f64::from(2 * k * (2 * k - 1)))
}

/// The value and the slope of a Legendre polynomial.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let (mut lower, mut value) = (1.0, x);
    for k in (2..=degree).map(|k| k as f64) {
        (lower, value) = (value, ((2.0 * k - 1.0) * x * value - (k - 1.0) * lower) / k);
    }
    (value, degree as f64 * (x * value - lower) / (x * x - 1.0))
}
