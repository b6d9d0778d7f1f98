//! The features that a date becomes.

use jiff::Timestamp;
use jiff::tz::Offset;

use super::FeatureKind;

const SECONDS_A_DAY: f64 = 86_400.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatePart {
    /// Days since 1970.
    Time,
    Month,
    Weekday,
    Hour,
}

impl DatePart {
    pub const ALL: [Self; 4] = [Self::Time, Self::Month, Self::Weekday, Self::Hour];

    pub fn kind(self) -> FeatureKind {
        match self {
            Self::Time => FeatureKind::Number,
            Self::Month => FeatureKind::Cycle { levels: 12 },
            Self::Weekday => FeatureKind::Cycle { levels: 7 },
            Self::Hour => FeatureKind::Cycle { levels: 24 },
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "days",
            Self::Month => "month",
            Self::Weekday => "weekday",
            Self::Hour => "hour",
        }
    }

    /// The name of each code.
    pub fn level_names(self) -> Vec<String> {
        match self {
            Self::Time => Vec::new(),
            Self::Month => (1..=12).map(|month| month.to_string()).collect(),
            Self::Weekday => {
                ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].map(Into::into).into()
            }
            Self::Hour => (0..24).map(|hour| hour.to_string()).collect(),
        }
    }

    /// This part of a time given in seconds since 1970. NaN stays NaN.
    #[inline(never)]
    pub fn of(self, seconds: f64) -> f64 {
        let days = seconds / SECONDS_A_DAY;
        // The remainder of doubles is a long routine in WebAssembly.
        let place_in_cycle = |count: f64, length: i64| {
            if count.is_nan() { count } else { (count as i64).rem_euclid(length) as f64 }
        };
        match self {
            Self::Time => days,
            // 1 January 1970 was a Thursday.
            Self::Weekday => place_in_cycle(days.floor() + 3.0, 7),
            Self::Hour => place_in_cycle((seconds / 3600.0).floor(), 24),
            Self::Month => Timestamp::from_second(seconds.floor() as i64)
                .ok()
                .filter(|_| !seconds.is_nan())
                .map_or(f64::NAN, |time| f64::from(Offset::UTC.to_datetime(time).month() - 1)),
        }
    }
}
