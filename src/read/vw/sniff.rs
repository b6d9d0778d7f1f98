//! Tells Vowpal Wabbit text from a table with bars between its cells.

use super::header::{MULTI_LINE, is_word_label};
use crate::read::values::float;

const SAMPLED_WORDS: usize = 50;

/// A line that could be an example, split at its first bar.
#[derive(Clone, Copy)]
struct Example<'a> {
    header: &'a str,
    features: &'a str,
}

impl<'a> Example<'a> {
    /// The example, if what stands before the first bar could be a tag and labels of any of VW's
    /// kinds. Words count as labels only with `words_are_labels`.
    fn of(line: &'a str, words_are_labels: bool) -> Option<Self> {
        let (header, features) = line.split_once('|')?;
        let after_tab = header.rsplit('\t').next().unwrap_or(header);
        let mut words: Vec<&str> = after_tab.split(' ').take(SAMPLED_WORDS).collect();
        let tag = words.pop().unwrap_or_default();
        words.retain(|word| !word.is_empty() && !word.starts_with('\''));
        let is_number = |word: &str| float::parse(word).is_some();
        let is_header = match words[..] {
            [] => tag.is_empty() || tag.starts_with('\'') || is_number(tag),
            _ if tag.contains('"') || words.len() >= SAMPLED_WORDS / 2 => false,
            [label, ref rest @ ..] if is_word_label(label) => {
                words_are_labels && rest.iter().all(|word| is_number(word))
            }
            [label, ..] => MULTI_LINE.contains(&label) || label.split([':', ',']).all(is_number),
        };
        is_header.then_some(Self { header, features })
    }

    fn label(self) -> &'a str {
        self.header.split_ascii_whitespace().next().unwrap_or_default()
    }

    fn is_apart_from_bar(self) -> bool {
        self.header.ends_with([' ', '\t'])
    }

    /// A table spaces both sides of a bar alike.
    fn opens_namespace(self) -> bool {
        self.is_apart_from_bar() && !self.features.starts_with([' ', '|'])
    }

    /// The first namespace, if a feature follows it.
    fn namespace(self) -> Option<&'a str> {
        self.features.split_once(' ').map(|(name, _)| name)
    }

    fn has_values(self) -> bool {
        self.features.split([' ', '\t', '|']).take(SAMPLED_WORDS).any(|word| {
            word.split_once(':').is_some_and(|(name, value)| {
                // A time of day is no feature.
                let is_time = value.len() == 2 && name.len() <= 2 && float::parse(name).is_some();
                float::parse(value).is_some() && !is_time
            })
        })
    }
}

/// Whether a file's first lines, of which there is at least one, are Vowpal Wabbit text.
pub fn is_vw(lines: &[&str]) -> bool {
    let words_are_labels = starts_with_word_label(lines);
    let examples: Vec<Example> =
        lines.iter().filter_map(|line| Example::of(line, words_are_labels)).collect();
    if examples.is_empty() || examples.len() * 2 < lines.len() {
        return false;
    }
    let any = |test: fn(Example) -> bool| examples.iter().any(|&example| test(example));
    let (any_opens, any_values) = (any(|e| e.opens_namespace()), any(|e| e.has_values()));
    // A table has as many bars in each line.
    let bars = |line: &str| line.bytes().filter(|&byte| byte == b'|').count();
    let regular = lines.iter().all(|line| bars(line) == bars(lines[0]));
    if Example::of(lines[0], words_are_labels).is_none() {
        let first = lines[0].split_once('|').map(|(header, features)| Example { header, features });
        let is_table = match first {
            // The later lines of a quoted cell can look like anything.
            Some(first) => {
                !first.opens_namespace()
                    && !first.has_values()
                    && lines.iter().any(|line| line.contains('"'))
            }
            None => lines[0].contains([',', ';', '\t']),
        };
        return !is_table && (any_opens || (!regular && any_values));
    }
    if any_opens || any_values {
        return true;
    }
    let any_bare = any(|example| example.header.is_empty());
    if any_bare || any(|example| example.is_apart_from_bar()) {
        let framed = lines.iter().all(|line| line.trim_end().ends_with('|') && bars(line) > 1);
        return !framed && (!regular || bars(lines[0]) == 1 || any_bare);
    }
    // The header touches the bar: a tag, if the same namespace and a feature follow throughout.
    let first = examples[0].namespace();
    first.is_some() && examples.iter().all(|example| example.namespace() == first)
}

/// Whether the first line has a word for its label, and does not look like the header of a table.
fn starts_with_word_label(lines: &[&str]) -> bool {
    let Some(first) = Example::of(lines[0], true) else { return false };
    let mut later = lines[1..].iter().filter_map(|line| Example::of(line, true));
    let names_namespace =
        |example: Example| example.namespace().is_some_and(|name| !name.is_empty());
    let all_name_one = names_namespace(first) && later.clone().all(names_namespace);
    is_word_label(first.label())
        && (first.has_values() || all_name_one || later.any(|other| other.label() == first.label()))
}
