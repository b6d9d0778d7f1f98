//! docs/files.md keeps up with the code.

use std::collections::BTreeSet;

use crate::limits::*;

const PAGE: &str = include_str!("../../../docs/files.md");

/// The variants of an enum in error.rs, as JavaScript spells them.
fn codes_of(name: &str) -> BTreeSet<String> {
    let source = include_str!("../../error.rs");
    let body = source.split(&format!("pub enum {name} {{")).nth(1).unwrap().split("\n}").next();
    let variants = body.unwrap().lines().filter(|line| !line.contains("///"));
    let variants = variants.filter_map(|line| line.trim().strip_suffix(','));
    variants.map(|variant| variant[..1].to_lowercase() + &variant[1..]).collect()
}

/// The error codes that the JavaScript package adds.
fn engine_codes() -> impl Iterator<Item = String> {
    let (_, union) =
        include_str!("../../../js/types.ts").split_once("type TabfitErrorCode").unwrap();
    union.split_once(';').unwrap().0.split('"').skip(1).step_by(2).map(String::from)
}

/// The first cells of the table under a heading.
fn listed_under(heading: &str) -> BTreeSet<String> {
    let section = PAGE.split(heading).nth(1).unwrap().split("\n#").next().unwrap();
    section
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next())
        .map(String::from)
        .collect()
}

#[test]
fn every_code_is_explained() {
    let mut errors = codes_of("ErrorCode");
    errors.extend(engine_codes());
    assert_eq!(listed_under("\n## Errors\n"), errors);
    assert_eq!(listed_under("\n## Warnings\n"), codes_of("WarningCode"));
}

#[test]
fn every_limit_is_stated() {
    let page = PAGE.replace(',', "");
    assert!(page.contains(&format!("The names of {MAX_NAMES} ")));
    for (what, limit) in [
        ("A cell", format!("{} MiB", MAX_CELL_BYTES >> 20)),
        ("A line", format!("{} MiB", MAX_LINE_BYTES >> 20)),
        ("Columns", MAX_COLUMNS.to_string()),
        ("Feature index", MAX_SPARSE_INDEX.to_string()),
        ("Classes", MAX_CLASSES.to_string()),
        ("Crosses", MAX_CROSSES.to_string()),
        ("Crossed features", MAX_CROSSED_PER_ROW.to_string()),
        ("Weights of a linear solver", MAX_LINEAR_WEIGHTS.to_string()),
        ("Scores of a linear solver", MAX_LINEAR_SCORES.to_string()),
        ("Leaves of an imported tree", MAX_LEAVES.to_string()),
        ("Explained values", MAX_EXPLAINED_VALUES.to_string()),
        ("A model file", format!("{} MiB", MAX_MODEL_BYTES >> 20)),
        (
            "gzip",
            format!("{MAX_GZIP_EXPANSION} times its size once past {} MiB", GZIP_FREE_BYTES >> 20),
        ),
    ] {
        let stated = |line: &str| {
            line.starts_with(&format!("| {what}")) && line.contains(&format!("| {limit} "))
        };
        assert!(page.lines().any(stated), "{what}: {limit}");
    }
}
