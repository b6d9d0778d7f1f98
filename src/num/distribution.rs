//! The tails of the normal distribution and of Student's t.
//!
//! With ν degrees of freedom, P(|T| > t) is the incomplete beta function I_x(ν/2, 1/2) at
//! x = ν / (ν + t²). Its continued fraction is 8.17.22 in the NIST Digital Library of
//! Mathematical Functions.

use super::{exp, ln, ln_1p};

/// The chance of lying further from zero than `statistic`: under Student's t with these degrees of
/// `freedom`, or without any under the normal distribution.
pub fn two_sided_p(statistic: f64, freedom: Option<f64>) -> f64 {
    let Some(freedom) = freedom else {
        return libm::erfc(statistic.abs() * std::f64::consts::FRAC_1_SQRT_2);
    };
    let (ratio, a) = (statistic * statistic / freedom, freedom / 2.0);
    // x^a (1 - x)^(1/2) / B(a, 1/2)
    let log_beta = libm::lgamma(a) + ln(std::f64::consts::PI) / 2.0 - libm::lgamma(a + 0.5);
    let front = exp(-a * ln_1p(ratio) - ln_1p(1.0 / ratio) / 2.0 - log_beta);
    let x = 1.0 / (1.0 + ratio);
    // The fraction converges quickly on one side of the mean, and symmetry gives the other.
    if x < (a + 1.0) / (a + 2.5) {
        front / a * fraction(a, 0.5, x)
    } else {
        1.0 - 2.0 * front * fraction(0.5, a, ratio * x)
    }
}

/// The statistic whose [`two_sided_p`] is `p`, by bisection.
pub fn critical_value(p: f64, freedom: Option<f64>) -> f64 {
    let (mut low, mut high) = (0.0, 1.0 / p);
    for _ in 0..64 {
        let middle = f64::midpoint(low, high);
        *(if two_sided_p(middle, freedom) > p { &mut low } else { &mut high }) = middle;
    }
    high
}

/// 1 / (1 + d₁ / (1 + d₂ / ...)), by Lentz's method.
fn fraction(a: f64, b: f64, x: f64) -> f64 {
    let (mut value, mut upper, mut lower) = (1.0, 1.0, 0.0);
    for term in 1..100_000 {
        let (n, m) = (f64::from(term), f64::from(term / 2));
        let top = if term % 2 == 0 { m * (b - m) } else { -(a + m) * (a + b + m) };
        let d = top * x / ((a + n - 1.0) * (a + n));
        (upper, lower) = (1.0 + d / upper, 1.0 / (1.0 + d * lower));
        value *= upper * lower;
        if term % 2 == 1 && (upper * lower - 1.0).abs() < 1e-15 {
            break;
        }
    }
    1.0 / value
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_near;

    #[test]
    fn tails_match_the_closed_forms_and_tend_to_the_normal() {
        for t in [0.0, 0.01, 0.7, 1.7, 3.0, 40.0, f64::INFINITY] {
            let cauchy = 1.0 - t.atan() / std::f64::consts::FRAC_PI_2;
            assert_near(two_sided_p(t, Some(1.0)), cauchy, 1e-13);
            assert_near(two_sided_p(-t, Some(2.0)), 1.0 - (1.0 + 2.0 / (t * t)).powf(-0.5), 1e-13);
            assert_near(two_sided_p(t, Some(1e7)), two_sided_p(t, None), 1e-7);
        }
        assert_near(critical_value(0.05, None), 1.959963984540054, 1e-12);
        assert_near(critical_value(0.05, Some(1.0)), (0.475 * std::f64::consts::PI).tan(), 1e-10);
    }
}
