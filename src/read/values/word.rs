//! Words with a meaning of their own: missing markers, and yes and no.

use crate::table::ColumnSpec;

/// The byte-order mark, the space without width, and the marks of direction that phones put
/// around numbers and dates.
const INVISIBLE: [char; 7] =
    ['\u{feff}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{202a}', '\u{202c}', '\u{202d}'];

/// How surely a marker means that a value is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// In any column.
    Sure,
    /// Among numbers, dates or yes and no. Among words it can be a value: the region NA.
    Doubtful,
}

pub fn marker(text: &str) -> Option<Marker> {
    const SURE: [&str; 8] = ["?", "NULL", "null", "NaN", "nan", "-nan", "NaT", "\\N"];
    const SURE_IN_ANY_CASE: [&str; 11] = [
        "n/a", "#n/a", "<na>", "(null)", "#div/0!", "#value!", "#ref!", "#name?", "#num!",
        "#null!", "(blank)",
    ];
    #[rustfmt::skip]
    const DOUBTFUL: [&str; 15] = [
        "na", "n.a.", "none", "null", "nan", "nil", "missing", "undefined", "-", "--", "---", "–",
        "—", ".", "..",
    ];
    let among = |list: &[&str]| list.iter().any(|marker| marker.eq_ignore_ascii_case(text));
    if text.len() > 9 {
        // MySQL's date for none.
        matches!(text, "0000-00-00" | "0000-00-00 00:00:00").then_some(Marker::Doubtful)
    } else if SURE.contains(&text) || among(&SURE_IN_ANY_CASE) {
        Some(Marker::Sure)
    } else {
        among(&DOUBTFUL).then_some(Marker::Doubtful)
    }
}

/// Whether trimmed `text` is a missing value in a column that is read by `spec`.
pub fn is_missing(spec: &ColumnSpec, text: &str) -> bool {
    let among = |list: &[String]| list.iter().any(|item| item == text);
    text.is_empty()
        || spec
            .missing
            .as_deref()
            .map_or_else(|| marker(text).is_some() && !among(&spec.keeps), among)
}

/// Spellings of no and yes, in pairs.
pub const NO_YES: [[&str; 2]; 9] = [
    ["no", "yes"],
    ["false", "true"],
    ["n", "y"],
    ["f", "t"],
    ["0", "1"],
    ["nein", "ja"],
    ["falsch", "wahr"],
    ["non", "oui"],
    ["faux", "vrai"],
];

/// Which pair of [`NO_YES`] `text` is from, and whether it is the yes.
pub fn answer(text: &str) -> Option<(usize, bool)> {
    let index = NO_YES.as_flattened().iter().position(|word| word.eq_ignore_ascii_case(text))?;
    Some((index / 2, index % 2 == 1))
}

/// The category that trimmed `text` is in a column that is read by `spec`, unless it is missing.
pub fn category<'a>(spec: &'a ColumnSpec, text: &'a str) -> Option<&'a str> {
    if is_missing(spec, text) {
        return None;
    }
    let folded = match &spec.no_yes {
        Some(pair) => answer(text).map(|(_, yes)| pair[usize::from(yes)].as_str()),
        None if spec.boolean => answer(text).map(|(_, yes)| NO_YES[1][usize::from(yes)]),
        None => None,
    };
    Some(folded.unwrap_or(text))
}

/// A cell without the white space around it, or the formula that shields a code from spreadsheets.
pub fn trim(text: &str) -> &str {
    let plain = |byte: &u8| (b'#'..0x80).contains(byte);
    let text = text.trim_ascii();
    let bytes = text.as_bytes();
    if bytes.first().is_none_or(plain) && bytes.last().is_none_or(plain) {
        return text;
    }
    trim_rare(text)
}

#[inline(never)]
fn trim_rare(text: &str) -> &str {
    let is_space = |letter: char| letter.is_whitespace() || INVISIBLE.contains(&letter);
    let text = text.trim_matches(is_space);
    let code = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    code.filter(|code| code.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(text)
}

/// Whether a letter is of a script that is written without spaces.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

/// A user's text in quotes for a message, cut short if it is long.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
