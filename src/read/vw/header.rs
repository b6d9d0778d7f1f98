//! What stands before a line's first bar: `[label [weight [initial]]] [tag]`.

use super::notes::{Doubt, Notes};
use crate::read::sparse::Head;
use crate::read::sparse::line::{Fault, Line};
use crate::read::values::{float, number};

/// The words that open the lines of VW's multi-line examples.
pub const MULTI_LINE: [&str; 3] = ["shared", "ccb", "slates"];

/// Reads the header of a block's `row`. A label that is a word is left to `notes`, as the tag is.
pub fn read(mut header: Line, row: usize, notes: &mut Notes) -> Result<Head, Fault> {
    let start = header.at;
    let dropped = header.text[start..].bytes().position(|byte| byte == b'\t');
    let dropped = dropped.map(|length| &header.text[start..start + length]);
    header.at += dropped.map_or(0, |dropped| dropped.len() + 1);
    let Head { label, weight, offset, .. } = Head::UNSTATED;
    let (mut numbers, mut count) = ([label, weight, offset], 0);
    while header.skip_spaces().is_some() {
        let word = header.word();
        let mut after = Line { at: header.at + word.len(), ..header };
        let (end, touches_bar) = (after.at, after.peek().is_none());
        if touches_bar || (word.starts_with('\'') && after.skip_spaces().is_none()) {
            if float::parse(word).is_some() {
                notes.doubt(Doubt::NumberAsTag, header.at);
            }
            notes.tags.push((row, header.at + usize::from(word.starts_with('\''))..end));
            break;
        }
        match (float::parse(word).filter(|number| number.is_finite()), numbers.get_mut(count)) {
            (Some(number), Some(slot)) => {
                *slot = number;
                if count == 0 {
                    notes.first_number_label.get_or_insert(header.at);
                }
            }
            (Some(_), None) => {
                return Err(header.fault(
                    "is a fourth number. Give a label, a weight and an initial score at most.",
                ));
            }
            (None, _) if count == 0 && is_word_label(word) => {
                notes.word_labels.push((row, header.at..end));
            }
            (None, _) => return Err(header.fault(what_is_wrong(word, count))),
        }
        (header, count) = (after, count + 1);
    }
    let is_label = |text: &str| float::scan(text.as_bytes(), 0).is_some();
    if count == 0 && dropped.is_some_and(is_label) {
        notes.doubt(Doubt::LabelBeforeTab, start);
    }
    let [label, weight, offset] = numbers;
    Ok(Head { label, weight, offset, ..Head::UNSTATED })
}

/// Whether a word that is no finite number names a class, as under VW's `--named_labels`.
pub fn is_word_label(word: &str) -> bool {
    word.contains(char::is_alphabetic)
        && !word.contains([':', ',', ';', '"'])
        && !MULTI_LINE.contains(&word)
        && !word.eq_ignore_ascii_case("nan")
        && !number::is_infinity(word)
        && float::parse(word).is_none()
}

fn what_is_wrong(word: &str, position: usize) -> &'static str {
    match word.matches(':').count() {
        _ if position > 0 => "is not a finite number. A tag starts with ' or touches the bar.",
        _ if word == "ccb" => {
            "starts a multi-line example of a conditional contextual bandit (ccb), which is not \
             supported."
        }
        _ if MULTI_LINE.contains(&word) => "starts a multi-line example, which is not supported.",
        1 => "is a cost-sensitive label, which is not supported.",
        2.. => "is a contextual bandit label, which is not supported.",
        _ if word.contains(',') => {
            "has a comma. Multi-label examples are not supported, and the decimal mark is a point."
        }
        _ => "is not a label. A label is a finite number or a word.",
    }
}
