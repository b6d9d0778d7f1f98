//! Column names that a format accepts.

use foldhash::fast::FixedState;
use hashbrown::HashSet;

/// Distinct names. A `forbidden` character becomes an underscore, and a name that is `reserved` or
/// taken gains underscores at its end. A name that needs no change never gives way to one that does.
pub fn acceptable(names: &[&str], reserved: &[&str], forbidden: fn(char) -> bool) -> Vec<String> {
    let fine =
        |name: &str| !(name.is_empty() || name.contains(forbidden) || reserved.contains(&name));
    let kept = names.iter().filter(|name| fine(name)).chain(reserved).chain(&[""]);
    let mut taken: HashSet<String, FixedState> = kept.map(|&name| name.to_owned()).collect();
    let rename = |&name: &&str| {
        let mut new = name.replace(forbidden, "_");
        while !fine(name) && !taken.insert(new.clone()) {
            new.push('_');
        }
        new
    };
    names.iter().map(rename).collect()
}

#[cfg(test)]
mod tests {
    use super::acceptable;

    #[test]
    fn changed_names_give_way_to_unchanged_ones() {
        let names = acceptable(
            &["a b", "a_b", "a\tb", "value", "value_", ""],
            &["value"],
            char::is_whitespace,
        );
        assert_eq!(names, ["a_b_", "a_b", "a_b__", "value__", "value_", "_"]);
    }
}
