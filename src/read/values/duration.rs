//! Amounts of time, such as `25:20`, `1:02:11`, `-0:31.5` or `2 days 03:00:00`.

use super::date::zone::SECONDS_A_DAY;
use super::{date, float};

/// The amount in units of its last field: seconds, unless the column has only hours and minutes.
pub fn parse(text: &str) -> Option<f64> {
    let Some((days, rest)) = text.split_once(' ') else { return parse_clock(text) };
    // As pandas, Python and PostgreSQL write it. The sign of the days is theirs alone.
    let clock = rest.strip_prefix("day")?.trim_start_matches(['s', ',', ' ']);
    let days = float::parse(days).filter(|days| days.fract() == 0.0 && has_seconds(clock))?;
    Some(days * SECONDS_A_DAY + parse_clock(clock)?)
}

/// Whether it has hours, minutes and seconds, so that its unit is beyond doubt.
pub fn has_seconds(text: &str) -> bool {
    text.matches(':').count() == 2
}

fn parse_clock(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['-', '+', '−']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once(['.', ',']).unwrap_or((unsigned, "0"));
    let digits = |field: &str| {
        let mut value = 0;
        let end = float::scan_digits(field.as_bytes(), 0, &mut value);
        (end == field.len() && (1..=9).contains(&end)).then_some(value)
    };
    let (first, rest) = whole.split_once(':')?;
    let mut amount = digits(first)?;
    for field in rest.splitn(2, ':') {
        amount = amount * 60 + digits(field).filter(|&value| field.len() == 2 && value < 60)?;
    }
    let size = amount as f64 + float::compose(digits(fraction)?, -(fraction.len() as i32));
    Some(if text.starts_with(['-', '−']) { 0.0 - size } else { size })
}

/// Whether `text` is an amount of time that no clock shows, as `25:20` and `1:23.45` are.
pub fn is_beyond_clocks(text: &str) -> bool {
    let splits_minutes = text.matches(':').count() == 1 && text.contains(['.', ',']);
    let is_past_24 = text.starts_with("24:") && !text.starts_with("24:00");
    parse(text).is_some() && (splits_minutes || is_past_24 || date::parse(text).is_none())
}
