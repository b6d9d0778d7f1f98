//! The device's own time zone. Times are seconds since 1970, and local ones count as if in UTC.

pub const SECONDS_A_DAY: f64 = 86_400.0;

pub fn is_midnight(seconds: f64) -> bool {
    (seconds / SECONDS_A_DAY).floor() * SECONDS_A_DAY == seconds
}

/// What the device's clock shows at an instant.
pub fn to_local(instant: f64) -> f64 {
    instant + offset_at(instant)
}

/// The instant of a local time. As in JavaScript, one that a change of clocks repeats or skips is
/// read by the clock before the change.
pub fn to_instant(local: f64) -> f64 {
    let [before, after] = [-SECONDS_A_DAY, SECONDS_A_DAY].map(|away| offset_at(local + away));
    let fits = |offset: f64| offset_at(local - offset) == offset;
    local - if before != after && !fits(before) && fits(after) { after } else { before }
}

/// Seconds east of Greenwich.
#[cfg(target_arch = "wasm32")]
fn offset_at(instant: f64) -> f64 {
    let date = js_sys::Date::new(&(instant * 1000.0).into());
    let minutes = -date.get_timezone_offset().trunc();
    // Old zones lay odd seconds apart, which some engines leave out of the offset.
    let seconds = (date.get_seconds() + 60 - date.get_utc_seconds()) % 60;
    let is_west = minutes < 0.0 && seconds > 0;
    minutes * 60.0 + f64::from(seconds) - if is_west { 60.0 } else { 0.0 }
}

/// The native crate takes local time to be UTC.
#[cfg(not(target_arch = "wasm32"))]
fn offset_at(_instant: f64) -> f64 {
    0.0
}
