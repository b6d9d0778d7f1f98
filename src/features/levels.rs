//! Matches a column's categories with those that training saw.

use std::sync::Arc;

use hashbrown::HashMap;

use super::sparse_rows::Pace;
use crate::read::folded;
use crate::table::Words;

/// The position among the `known` levels of each of a column's own; NaN for an unseen one. Unless
/// text is `literal`, one that differs from exactly one known level only by case or width is that.
pub async fn codes(cells: &Words, known: &[String], literal: bool) -> Arc<[f64]> {
    let (mut codes, mut pace) = (Vec::with_capacity(cells.level_count()), Pace::default());
    // For each unseen level as it is folded: how many known ones are like it, and the last of them.
    let mut alike = HashMap::with_hasher(foldhash::fast::FixedState::default());
    for level in (0..cells.level_count()).map(|code| cells.level(code)) {
        let found = known.binary_search_by(|known| known.as_str().cmp(level));
        codes.push(found.map_or(f64::NAN, |code| code as f64));
        if found.is_err() && !literal {
            alike.insert(folded(level), (0, 0));
        }
        pace.spend(0).await;
    }
    if alike.is_empty() {
        return codes.into();
    }
    for (code, level) in known.iter().enumerate() {
        if let Some((count, last)) = alike.get_mut(&folded(level)) {
            (*count, *last) = (*count + 1, code);
        }
        pace.spend(0).await;
    }
    for (level, code) in codes.iter_mut().enumerate().filter(|(_, code)| code.is_nan()) {
        if let Some(&(1, only)) = alike.get(&folded(cells.level(level))) {
            *code = only as f64;
        }
        pace.spend(0).await;
    }
    codes.into()
}
