//! Finds categories that are probably one, spelled in two ways. They stay apart, since `Mb` and
//! `MB` can differ.

use crate::error::{Warning, WarningCode};
use crate::read::draft::NameMap;
use crate::read::places::EXAMPLES;
use crate::read::values::word::quote;
use crate::table::Strings;

/// A column with more distinct values holds names or keys, not categories that someone typed.
const MOST_LEVELS: usize = 5000;
const MOST_BYTES: usize = 200;

pub fn warning(name: &str, levels: &Strings) -> Option<Warning> {
    if levels.len() > MOST_LEVELS {
        return None;
    }
    let mut by_outline = NameMap::default();
    let pairs =
        levels.iter().enumerate().filter(|(_, level)| (3..MOST_BYTES).contains(&level.len()));
    let pairs = pairs.filter_map(|(at, level)| {
        let earlier = levels.get(*by_outline.entry(outline(level)).or_insert(at));
        let differ_in_accents = has_loose_accent(earlier) != has_loose_accent(level);
        (earlier != level && (differ_in_accents || plain(earlier) == plain(level)))
            .then(|| format!("{} and {}", quote(earlier), quote(level)))
    });
    let pairs: Vec<String> = pairs.take(EXAMPLES).collect();
    (!pairs.is_empty()).then(|| {
        let message = format!(
            "Column {} has categories that differ only in letter case, spaces, a final point or \
             the encoding of letters: {}. They count as different. If they are the same, spell \
             them alike.",
            quote(name),
            pairs.join("; "),
        );
        Warning::new(WarningCode::SimilarCategories, message).in_column(name)
    })
}

/// In small letters of the usual width, with single spaces and no final point.
fn plain(text: &str) -> String {
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => letter,
    };
    let words: Vec<&str> = text.trim_end_matches('.').split_whitespace().collect();
    words.join(" ").chars().map(narrow).flat_map(char::to_lowercase).collect()
}

/// As [`plain`], with a star for each accented letter, be it one character or several.
fn outline(text: &str) -> String {
    let mut outline = String::new();
    for letter in plain(text).chars() {
        if is_loose_accent(letter) {
            outline.pop();
        }
        let is_accented = matches!(letter, 'à'..='ɏ' | 'ḁ'..='ỿ') || is_loose_accent(letter);
        outline.push(if is_accented { '*' } else { letter });
    }
    outline
}

fn is_loose_accent(letter: char) -> bool {
    matches!(letter, '\u{300}'..='\u{36f}')
}

fn has_loose_accent(text: &str) -> bool {
    text.contains(is_loose_accent)
}
