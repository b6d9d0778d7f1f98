//! Finds categories that are probably one, spelled in two ways. They stay apart, since `Mb` and
//! `MB` can differ.

use crate::error::{Warning, WarningCode};
use crate::read::draft::NameMap;
use crate::read::places::EXAMPLES;
use crate::read::values::unicode;
use crate::table::Words;
use crate::wording::quote;

/// A column with more distinct values holds names or keys, not categories that someone typed.
const MOST_LEVELS: usize = 5000;
const MOST_BYTES: usize = 200;

#[inline(never)]
pub fn warning(name: &str, words: &Words) -> Option<Warning> {
    if words.level_count() > MOST_LEVELS {
        return None;
    }
    let mut firsts = NameMap::default();
    let codes =
        (0..words.level_count()).filter(|&at| (3..MOST_BYTES).contains(&words.level(at).len()));
    let pairs = codes.filter_map(|code| {
        let first = *firsts.entry(plain(words.level(code))).or_insert(code);
        (first != code)
            .then(|| format!("{} and {}", quote(words.level(first)), quote(words.level(code))))
    });
    let pairs: Vec<String> = pairs.take(EXAMPLES).collect();
    (!pairs.is_empty()).then(|| {
        let message = format!(
            "Column {} has categories that differ only in letter case, width, spaces or a final \
             point: {}. They count as different. If they are the same, spell them alike.",
            quote(name),
            pairs.join("; "),
        );
        Warning::new(WarningCode::SimilarCategories, message).in_column(name)
    })
}

/// In small letters of the usual width, with single spaces and no final point.
fn plain(text: &str) -> String {
    let words: Vec<&str> = text.trim_end_matches('.').split_whitespace().collect();
    unicode::folded(&words.join(" "))
}
