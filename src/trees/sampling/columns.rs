//! The columns that a tree or a leaf may split on.

use crate::num::Random;

/// Keeps a share of the drawn columns, and at least one.
pub fn draw_columns(drawn: &mut [bool], share: f64, mut random: Random) {
    let mut left = drawn.iter().filter(|&&drawn| drawn).count();
    let mut wanted = ((left as f64 * share).round() as usize).max(1);
    for drawn in drawn.iter_mut().filter(|drawn| **drawn) {
        *drawn = random.below(left) < wanted;
        (left, wanted) = (left - 1, wanted - usize::from(*drawn));
    }
}
