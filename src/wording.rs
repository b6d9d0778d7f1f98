//! Phrases that messages share: quotes, counts, lists and "did you mean".

use std::fmt::Display;

/// How many items a list shows.
const MOST_LISTED: usize = 8;
/// How many characters of a user's text a message shows, or compares.
const LONGEST: usize = 64;

/// A user's text in quotes, cut short if it is long.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// "a, b and c", or the first few of many and "N more".
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    list_as(items, |item| item.to_string())
}

/// A [`list`] of users' texts, each in quotes.
pub fn quoted_list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    list_as(texts, |text| quote(text.as_ref()))
}

fn list_as<T>(items: impl IntoIterator<Item = T>, write: impl Fn(T) -> String) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(MOST_LISTED).map(write).collect();
    list_some(&shown, shown.len() + items.count())
}

/// A [`list`] of `total` items, of which only the `first` were kept.
pub fn list_some(first: &[String], total: usize) -> String {
    match (first, total - first.len()) {
        ([others @ .., last], 0) if !others.is_empty() => {
            format!("{} and {last}", others.join(", "))
        }
        (_, 0) => first.concat(),
        (_, more) => format!("{} and {more} more", first.join(", ")),
    }
}

/// " Did you mean "size"?" to end a message with, or nothing if no candidate is near `name`.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let near = nearest(name, candidates);
    near.map(|near| format!(" Did you mean {}?", quote(near))).unwrap_or_default()
}

/// The candidate that `name` is most likely a slip for: one that differs in at most a third of its
/// letters, or that holds it or is held by it. Case and separators do not count.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = plain(name);
    let distance = |candidate: &str| {
        let candidate = plain(candidate);
        let longer = name.chars().count().max(candidate.chars().count());
        let percent = strsim::osa_distance(&name, &candidate) * 100 / longer.max(1);
        let overlaps = name.contains(&candidate) || candidate.contains(&name);
        if overlaps { percent / 2 } else { percent }
    };
    let scored = candidates.into_iter().map(|candidate| (distance(candidate), candidate));
    scored.min_by_key(|pair| pair.0).filter(|pair| pair.0 <= 33).map(|pair| pair.1)
}

/// A name without case and separators, so that `max_depth` and `maxDepth` are one.
pub fn plain(name: &str) -> String {
    let letters = name.chars().filter(|letter| !matches!(letter, '_' | '-' | ' '));
    letters.take(LONGEST).map(|letter| letter.to_ascii_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_ends_with_its_last_item_or_a_count() {
        assert_eq!(list(1..1), "");
        assert_eq!(list(1..2), "1");
        assert_eq!(quoted_list(["a", "b", "c"]), "\"a\", \"b\" and \"c\"");
        assert_eq!(list(1..=20), "1, 2, 3, 4, 5, 6, 7, 8 and 12 more");
    }

    #[test]
    fn only_a_near_name_is_offered() {
        let near = |name| nearest(name, ["ignore", "maxDepth", "leaves", "learningRate", "x"]);
        assert_eq!(near("max_depth"), Some("maxDepth"));
        assert_eq!(near("depth"), Some("maxDepth"));
        assert_eq!(near("laeves"), Some("leaves"));
        assert_eq!([near("monotone"), near("y"), near("")], [None; 3]);
    }
}
