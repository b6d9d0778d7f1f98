//! The rows whose label says that they are totals.

use std::ops::Range;

use crate::num::{self, parallel};
use crate::read::cells::form;
use crate::read::draft::Draft;
use crate::table::Strings;
use crate::task::pause;

/// What a label says that its row holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Statistic {
    Sum,
    Mean,
    Either,
}

#[rustfmt::skip]
const SUMS: [&str; 24] = [
    "total", "totals", "grand total", "subtotal", "subtotals", "sub-total", "sub total", "sum",
    "summe", "gesamt", "gesamtergebnis", "insgesamt", "zwischensumme", "sous-total",
    "total général", "total general", "totale", "totaal", "totalt", "summa", "итого", "Итого",
    "合计", "合計",
];
#[rustfmt::skip]
const MEANS: [&str; 9] = [
    "average", "avg", "mean", "mittelwert", "durchschnitt", "moyenne", "promedio", "gemiddelde",
    "平均",
];
const EITHER: [&str; 2] = ["overall", "all"];
const MOST_LABEL_BYTES: usize = 64;
const STRINGS_AT_ONCE: usize = 4096;
const ITEMS_A_PAUSE: usize = 1 << 16;

/// A kind of label. The rows that have it stand or fall together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub column: usize,
    pub statistic: Statistic,
    keyword: &'static str,
    /// It is the keyword alone, unlike "North total" and "Total Energies".
    pub is_bare: bool,
}

impl Label {
    pub fn of(text: &str, column: usize) -> Option<Self> {
        // No keyword has a digit, and nearly every key is one word that does.
        let is_key = || {
            text.bytes().rev().any(|byte| byte.is_ascii_digit())
                && memchr::memchr(b' ', text.as_bytes()).is_none()
        };
        if text.len() > MOST_LABEL_BYTES || is_key() {
            return None;
        }
        let text = text.trim_matches([':', '.', '*', ' ']);
        let find = |word: &str, is_bare: bool| {
            let lists = [
                (&SUMS[..], Statistic::Sum),
                (&MEANS, Statistic::Mean),
                (&EITHER, Statistic::Either),
            ];
            lists.into_iter().find_map(|(keywords, statistic)| {
                let keyword = keywords.iter().find(|keyword| keyword.eq_ignore_ascii_case(word))?;
                Some(Self { column, statistic, keyword, is_bare })
            })
        };
        find(text, true).or_else(|| {
            let (first, last) = (text.split_once(' ')?.0, text.rsplit_once(' ')?.1);
            find(first.trim_end_matches([':', ',']), false).or_else(|| find(last, false))
        })
    }
}

/// The forms that are labels, in rising order.
#[inline(never)]
fn labels_among(strings: &Strings, piece: Range<usize>, column: usize) -> Vec<(u64, Label)> {
    let label = |at| Some((form::LISTED + at as u64, Label::of(strings.get(at), column)?));
    piece.filter_map(label).collect()
}

/// The rows that have a label, in rising order, each with its leftmost.
pub async fn labelled_rows(drafts: &[Draft]) -> Vec<(usize, Label)> {
    let mut rows = Vec::new();
    for (column, Draft { cells, .. }) in drafts.iter().enumerate() {
        let strings = cells.dictionary.strings();
        let pieces = parallel::ranges(0..strings.len(), STRINGS_AT_ONCE);
        let search = |piece| labels_among(strings, piece, column);
        let labels = parallel::paced_map(pieces, 30 * STRINGS_AT_ONCE, search).await.concat();
        let end = if labels.is_empty() { 0 } else { cells.len() };
        for start in (0..end).step_by(ITEMS_A_PAUSE) {
            for row in start..end.min(start + ITEMS_A_PAUSE) {
                let found = labels.binary_search_by_key(&cells.get(row).0, |&(form, _)| form);
                rows.extend(found.ok().map(|at| (row, labels[at].1)));
            }
            pause().await;
        }
    }
    num::sort_by(&mut rows, |a, b| a.0.cmp(&b.0));
    rows.dedup_by_key(|&mut (row, _)| row);
    rows
}
