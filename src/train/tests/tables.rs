//! Seeded tables for the tests of `auto`, the checks and cross-validation.

use crate::num::mix;
use crate::testing::lines;

/// A number from 0 to 1, with three decimals.
pub fn draw(row: usize, stream: u64) -> f64 {
    (mix(stream + 1, row as u64) % 1000) as f64 / 1000.0
}

/// `y` is a slope in `a`, a step in `b`, an effect of one of 20 shops, and noise of deviation 0.29.
pub fn shops(rows: std::ops::Range<usize>) -> String {
    lines("a,b,shop,y", rows.len(), |row| {
        let row = rows.start + row;
        let (a, b, shop) = (draw(row, 0), draw(row, 1), (draw(row, 2) * 20.0) as usize);
        let y = 4.0 * a + 2.0 * f64::from(b > 0.5) + 2.0 * draw(shop, 3) + draw(row, 4);
        let a = if row % 50 == 7 { String::new() } else { a.to_string() };
        format!("{a},{b},s{shop},{y}")
    })
}

/// Two classes that no column says anything about.
pub fn noise(rows: usize, seed: u64) -> String {
    lines("a,b,shop,y", rows, |row| {
        let [a, b, shop, y] = [0, 1, 2, 3].map(|column| draw(row, 10 * seed + column));
        format!("{a},{b},s{},{}", (shop * 40.0) as usize, u8::from(y < 0.5))
    })
}

/// Each of 40 patients has six rows, a label, and a height that gives only the patient away.
pub fn patients() -> String {
    lines("patient,height,pulse,y", 240, |row| {
        let patient = row / 6;
        format!("p{patient},{},{},{}", draw(patient, 0), draw(row, 1), draw(patient, 2))
    })
}
