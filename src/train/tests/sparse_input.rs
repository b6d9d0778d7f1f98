//! What Vowpal Wabbit and LibSVM files can take, and what they are told.

use serde_json::json;

use crate::testing::{options, refusal, table, table_like, trained};
use crate::train::columns::ColumnIndices;
use crate::{ErrorCode, Label};

#[test]
fn words_are_the_classes_of_vowpal_wabbit_lines() {
    let text = "owl |says hoot\ncat |says mew\ndog |says woof\n".repeat(5);
    let model = trained(&text, json!({ "algorithm": "cg" }));
    assert_eq!(model.classes(), ["cat", "dog", "owl"].map(|word| Label::Text(word.into())));
    let new = table_like(&model, "dog |says woof\nowl |says hoot\n");
    assert_eq!(model.predict(&new).unwrap().values, [1.0, 2.0]);
}

#[test]
fn queries_can_be_the_groups() {
    let table = table("1 qid:7 1:1\n0 qid:9 1:2\n0 qid:7 1:3\n1 1:4\n1 qid:9 2:1\n");
    let indices = ColumnIndices::new(&table, &options(json!({ "group": "qid" }))).unwrap();
    let splitter = indices.splitter(&table, &[0, 1, 2, 3, 4], None).unwrap();
    assert_eq!(splitter.groups, Some(vec![0, 1, 0, 3, 1]));
}

#[test]
fn a_refusal_offers_only_what_the_file_can_take() {
    let many: String = (0..1001).map(|class| format!("c{class} |a x:1\n")).collect();
    for (text, json, code) in [
        ("|a x\n", json!({}), ErrorCode::MissingColumn),
        ("3:1\n", json!({}), ErrorCode::MissingColumn),
        ("1 |a x\n", json!({ "group": "a" }), ErrorCode::UnusedOption),
        ("cat |a x\ndog |a y\n", json!({ "loss": "squared" }), ErrorCode::BadLabel),
        (&many, json!({}), ErrorCode::Limit),
    ] {
        let error = refusal(text, json);
        assert_eq!(error.code(), code, "{error}");
        let absent = ["`labels`", "`types`", "`target`", "qid"];
        assert!(!absent.iter().any(|word| error.to_string().contains(word)), "{error}");
        assert_ne!(error.option(), Some("target"), "{error}");
    }
}
