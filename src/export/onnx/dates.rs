//! The parts of a date, from seconds since 1970, as arithmetic in the graph. NaN stays NaN.
//!
//! The calendar repeats in eras of 400 years, and a year is counted from 1 March, so that its leap
//! day comes last (Hinnant 2013, "chrono-Compatible Low-Level Date Algorithms"). With floor division:
//!
//! ```text
//! n = (days + 719468) mod 146097                    the day of the era
//! y = (n - n / 1460 + n / 36524 - n / 146096) / 365     the year of the era
//! start(y) = 365 y + y / 4 - y / 100 + y / 400
//! m = (5 (n - start(y)) + 2) / 153                  the month, where March is 0
//! ```

use super::graph::Graph;
use crate::features::DatePart;

/// The graph's value for each part.
pub struct Calendar {
    days: String,
    month: String,
    weekday: String,
    hour: String,
    day_of_month: String,
    day_of_year: String,
}

impl Calendar {
    pub fn new(graph: &mut Graph, seconds: &str) -> Self {
        let mut maths = Arithmetic(graph);
        let days = maths.with("Div", seconds, 86_400.0);
        let day = maths.0.apply("Floor", &[&days]);
        let hours = maths.quotient(seconds, 3600.0);

        let day_of_era = maths.remainder(&day, 719_468.0, 146_097.0);
        let without_leap_days =
            maths.alternating(&day_of_era, &day_of_era, [1460.0, 36_524.0, 146_096.0]);
        let year = maths.quotient(&without_leap_days, 365.0);
        let since_march = maths.since_start(&day_of_era, &year);
        let month = maths.linear_quotient(&since_march, [5.0, 2.0, 153.0]);
        let first_of_month = maths.linear_quotient(&month, [153.0, 2.0, 5.0]);

        // 1 January is day 306 of the year before, except in January and February.
        let step = maths.linear_quotient(&month, [1.0, -10.0, 10.0]);
        let year_of_january = maths.0.apply("Add", &[&year, &step]);
        let since_that_march = maths.since_start(&day_of_era, &year_of_january);
        Self {
            days,
            month: maths.remainder(&month, 2.0, 12.0),
            // 1 January 1970 was a Thursday.
            weekday: maths.remainder(&day, 3.0, 7.0),
            hour: maths.remainder(&hours, 0.0, 24.0),
            day_of_month: maths.0.apply("Sub", &[&since_march, &first_of_month]),
            day_of_year: maths.with("Sub", &since_that_march, 305.0),
        }
    }

    pub fn part(&self, part: DatePart) -> &str {
        match part {
            DatePart::Time => &self.days,
            DatePart::Month => &self.month,
            DatePart::Weekday => &self.weekday,
            DatePart::Hour => &self.hour,
            DatePart::DayOfMonth => &self.day_of_month,
            DatePart::DayOfYear => &self.day_of_year,
        }
    }
}

/// Whole-number arithmetic in doubles, since integers have no NaN.
struct Arithmetic<'a>(&'a mut Graph);

impl Arithmetic<'_> {
    fn with(&mut self, operator: &str, value: &str, number: f64) -> String {
        let number = self.0.number(number);
        self.0.apply(operator, &[value, &number])
    }

    fn quotient(&mut self, value: &str, divisor: f64) -> String {
        let ratio = self.with("Div", value, divisor);
        self.0.apply("Floor", &[&ratio])
    }

    /// (factor * value + shift) / divisor
    fn linear_quotient(&mut self, value: &str, [factor, shift, divisor]: [f64; 3]) -> String {
        let scaled = self.with("Mul", value, factor);
        let shifted = self.with("Add", &scaled, shift);
        self.quotient(&shifted, divisor)
    }

    /// (value + shift) mod divisor
    fn remainder(&mut self, value: &str, shift: f64, divisor: f64) -> String {
        let shifted = self.with("Add", value, shift);
        let times = self.quotient(&shifted, divisor);
        let whole = self.with("Mul", &times, divisor);
        self.0.apply("Sub", &[&shifted, &whole])
    }

    /// sum - value / a + value / b - value / c
    fn alternating(&mut self, sum: &str, value: &str, divisors: [f64; 3]) -> String {
        let steps = ["Sub", "Add", "Sub"].into_iter().zip(divisors);
        steps.fold(sum.to_owned(), |sum, (operator, divisor)| {
            let term = self.quotient(value, divisor);
            self.0.apply(operator, &[&sum, &term])
        })
    }

    /// day - start(year)
    fn since_start(&mut self, day: &str, year: &str) -> String {
        let plain_days = self.with("Mul", year, 365.0);
        let rest = self.0.apply("Sub", &[day, &plain_days]);
        self.alternating(&rest, year, [4.0, 100.0, 400.0])
    }
}
