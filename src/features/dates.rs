//! The features that a date becomes.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::FeatureKind;

const SECONDS_A_DAY: f64 = 86_400.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DatePart {
    /// Days since 1970.
    Time,
    Month,
    Weekday,
    Hour,
    /// From 0, as the months are.
    DayOfMonth,
    /// From 1.
    DayOfYear,
}

impl DatePart {
    /// The parts that every date gives.
    pub const BASIC: [Self; 4] = [Self::Time, Self::Month, Self::Weekday, Self::Hour];

    /// The further parts of dates that span this many seconds. Until its cycle repeats, a part says
    /// no more than the position in time. For the year's, half of it must.
    pub fn more_for(span: f64) -> Vec<Self> {
        let cycles = [(Self::DayOfMonth, 31.0), (Self::DayOfYear, 548.0)];
        let repeating = cycles.into_iter().filter(|(_, days)| span >= days * SECONDS_A_DAY);
        repeating.map(|(part, _)| part).collect()
    }

    pub fn kind(self) -> FeatureKind {
        match self {
            Self::Time | Self::DayOfYear => FeatureKind::Number,
            Self::DayOfMonth => FeatureKind::Cycle { levels: 31 },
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
            Self::DayOfMonth => "dayOfMonth",
            Self::DayOfYear => "dayOfYear",
        }
    }

    /// The name of each code.
    pub fn level_names(self) -> Vec<String> {
        match self {
            Self::Time | Self::DayOfYear => Vec::new(),
            Self::DayOfMonth => (1..=31).map(|day| day.to_string()).collect(),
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
        let on_calendar = |field: fn(DateTime) -> i16| {
            let time = Timestamp::from_second(seconds.floor() as i64).ok();
            time.filter(|_| !seconds.is_nan())
                .map_or(f64::NAN, |time| field(Offset::UTC.to_datetime(time)).into())
        };
        match self {
            Self::Time => days,
            // 1 January 1970 was a Thursday.
            Self::Weekday => place_in_cycle(days.floor() + 3.0, 7),
            Self::Hour => place_in_cycle((seconds / 3600.0).floor(), 24),
            Self::Month => on_calendar(|time| i16::from(time.month()) - 1),
            Self::DayOfMonth => on_calendar(|time| i16::from(time.day()) - 1),
            Self::DayOfYear => on_calendar(DateTime::day_of_year),
        }
    }
}
