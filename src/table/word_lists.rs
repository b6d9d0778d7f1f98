//! Words with a meaning of their own: the markers of a missing value, and yes and no.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

/// Markers in any column, as they are spelled here.
pub const SURE_MARKERS: [&str; 8] = ["?", "NULL", "null", "NaN", "nan", "-nan", "NaT", "\\N"];
/// Markers in any column, in any letter case.
pub const SURE_MARKERS_IN_ANY_CASE: [&str; 11] = [
    "n/a", "#n/a", "<na>", "(null)", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
    "(blank)",
];
/// Markers, in any letter case, that can be values among words. The last are MySQL's dates for none.
#[rustfmt::skip]
pub const DOUBTFUL_MARKERS: [&str; 17] = [
    "na", "n.a.", "none", "null", "nan", "nil", "missing", "undefined", "-", "--", "---", "–", "—",
    ".", "..", "0000-00-00", "0000-00-00 00:00:00",
];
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

/// The words that a column was read by. A model keeps its own copy, so that changing the lists
/// above changes no stored model's predictions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WordLists {
    pub markers: Vec<String>,
    pub markers_in_any_case: Vec<String>,
    /// In any letter case.
    pub no_yes: Vec<[String; 2]>,
}

impl WordLists {
    pub fn new(markers: &[&str], markers_in_any_case: &[&str], no_yes: &[[&str; 2]]) -> Arc<Self> {
        let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
        Arc::new(Self {
            markers: owned(markers),
            markers_in_any_case: owned(markers_in_any_case),
            no_yes: no_yes.iter().map(|pair| pair.map(str::to_owned)).collect(),
        })
    }

    /// The lists that new training data is read by.
    pub fn current() -> Arc<Self> {
        static CURRENT: LazyLock<Arc<WordLists>> = LazyLock::new(|| {
            let in_any_case = [&SURE_MARKERS_IN_ANY_CASE[..], &DOUBTFUL_MARKERS].concat();
            WordLists::new(&SURE_MARKERS, &in_any_case, &NO_YES)
        });
        CURRENT.clone()
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_marker(&self, text: &str) -> bool {
        self.markers.iter().any(|marker| marker == text)
            || self.markers_in_any_case.iter().any(|marker| is_in_any_case(marker, text))
    }

    /// Whether `text` is a yes, if it is a yes or a no.
    pub fn answer(&self, text: &str) -> Option<bool> {
        let mut words = self.no_yes.as_flattened().iter();
        words.position(|word| word.eq_ignore_ascii_case(text)).map(|index| index % 2 == 1)
    }
}

/// Every distinct cell is compared with every marker, and nearly always differs in length.
#[inline(always)]
pub fn is_in_any_case(marker: &str, text: &str) -> bool {
    marker.len() == text.len() && marker.eq_ignore_ascii_case(text)
}
