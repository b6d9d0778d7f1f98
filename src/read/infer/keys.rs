//! Columns of keys, names or sentences, whose distinct cells are too many to survey one by one.

use crate::read::draft::Draft;
use crate::read::values::{date, duration, number};
use crate::table::Cell;

const FEWEST_FORMS: usize = 1 << 14;
const SAMPLE: u32 = 1024;

/// Whether a sample shows that a survey would find words and have no doubt. That needs only that
/// under a tenth of the cells are like numbers or dates, and here under a fiftieth of the sample are.
#[inline(never)]
pub fn are_plainly_words(Draft { spec, cells, .. }: &Draft) -> bool {
    if cells.form_count() < FEWEST_FORMS {
        return false;
    }
    let (mut words, mut others, mut buffer) = (0, 0, Vec::new());
    for draw in 0..SAMPLE {
        // Steps of the golden ratio cannot fall in step with a cycle in the rows.
        let row = (u64::from(draw.wrapping_mul(0x9e37_79b9)) * cells.len() as u64) >> 32;
        match cells.cell(cells.get(row as usize), &mut buffer) {
            Cell::Missing => {}
            Cell::Text(text) if spec.is_missing(text) || number::is_infinity(text) => {}
            Cell::Text(text) if !may_be_a_value(text) => words += 1,
            _ => others += 1,
        }
    }
    words > SAMPLE / 4 && others * 50 < words
}

fn may_be_a_value(text: &str) -> bool {
    let without_suffix = text.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    number::is_number(number::bound(text).unwrap_or(text))
        || number::is_number(without_suffix)
        || date::parse(text).is_some()
        || duration::parse(text).is_some()
        || (text.len() < 20 && text.contains(':'))
}
