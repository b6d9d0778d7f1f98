//! Words with a meaning of their own: missing markers, and yes and no.

use std::sync::LazyLock;

use crate::table::{
    DOUBTFUL_MARKERS, NO_YES, SURE_MARKERS, SURE_MARKERS_IN_ANY_CASE, is_in_any_case,
};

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

/// Rules out nearly all texts that are none of some words in any letter case, by their first byte
/// and their length.
pub struct Sieve([u32; 32]);

impl Sieve {
    pub fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut lengths = [0; _];
        words.map(Self::place).for_each(|(first, length)| lengths[first] |= length);
        Self(lengths)
    }

    #[inline]
    pub fn may_hold(&self, text: &str) -> bool {
        let (first, length) = Self::place(text);
        self.0[first] & length != 0
    }

    #[inline(always)]
    fn place(text: &str) -> (usize, u32) {
        (text.bytes().next().map_or(0, usize::from) % 32, 1 << text.len().min(31))
    }
}

/// What `text` is among today's markers. This is for inferring: a spec has its own lists.
#[inline]
pub fn marker(text: &str) -> Option<Marker> {
    static ALL: LazyLock<Sieve> = LazyLock::new(|| {
        Sieve::of(SURE_MARKERS.into_iter().chain(SURE_MARKERS_IN_ANY_CASE).chain(DOUBTFUL_MARKERS))
    });
    if ALL.may_hold(text) { find_marker(text) } else { None }
}

#[inline(never)]
fn find_marker(text: &str) -> Option<Marker> {
    let among = |list: &[&str]| list.iter().any(|marker| is_in_any_case(marker, text));
    if SURE_MARKERS.contains(&text) || among(&SURE_MARKERS_IN_ANY_CASE) {
        Some(Marker::Sure)
    } else {
        among(&DOUBTFUL_MARKERS).then_some(Marker::Doubtful)
    }
}

/// Which pair of [`NO_YES`] `text` is from, and whether it is the yes.
pub fn answer(text: &str) -> Option<(usize, bool)> {
    let index = NO_YES.as_flattened().iter().position(|word| word.eq_ignore_ascii_case(text))?;
    Some((index / 2, index % 2 == 1))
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

/// Trims the markers of the `missing` option, as the cells that they are compared with are.
pub fn trim_all(markers: &mut Option<Vec<String>>) {
    for marker in markers.iter_mut().flatten() {
        *marker = trim(marker).to_owned();
    }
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
