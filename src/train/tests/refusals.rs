use serde_json::{Value, json};

use crate::ErrorCode::{
    self, EmptyData, InvalidOption, MissingColumn, UnknownOption, UnusedOption,
};
use crate::testing::{lines, options, refusal, table, trained};
use crate::{Algorithm, Training};

fn data() -> String {
    lines("size,town,price", 40, |row| {
        format!("{},{},{}", row % 7, ["Oslo", "Bern"][row % 2], row % 7 * 3 + row % 3)
    })
}

#[test]
fn a_bad_option_is_refused_with_its_cause() {
    let cases: [(Value, ErrorCode, &str); 20] = [
        (json!({ "learning_rate": 0.1 }), UnknownOption, "`learningRate`"),
        (json!({ "numLeaves": 7 }), UnknownOption, "`leaves`"),
        (json!({ "leaves": 1 }), InvalidOption, "from 2 to 4096"),
        (json!({ "leaves": 2.5 }), InvalidOption, "whole number"),
        (json!({ "l2": null }), InvalidOption, "NaN"),
        (json!({ "algorithm": "xgb" }), InvalidOption, "\"gbdt\""),
        (json!({ "target": "Price" }), MissingColumn, "Did you mean \"price\""),
        (json!({ "target": 3 }), MissingColumn, "from 0 to 2"),
        (json!({ "weight": "price" }), InvalidOption, "only one of"),
        (json!({ "ignore": [0, "town"] }), EmptyData, "No column is left"),
        (json!({ "algorithm": "cd", "leaves": 7 }), UnusedOption, "`gbdt`"),
        (json!({ "algorithm": "goss", "rowSample": 0.5 }), UnusedOption, "`rowSample`"),
        (json!({ "algorithm": "gbdt", "earlyStopping": 5 }), UnusedOption, "`validation`"),
        (json!({ "quantile": 0.9 }), UnusedOption, "loss `quantile`"),
        (json!({ "algorithm": "cg", "l1": 0.1 }), UnusedOption, "`cd`"),
        (json!({ "algorithm": "cd", "topK": 3 }), UnusedOption, "`greedy` or `thrifty`"),
        (json!({ "forget": 0.5 }), UnusedOption, "`init`"),
        (json!({ "features": ["size", "price"] }), InvalidOption, "out of `features`"),
        (json!({ "features": [] }), EmptyData, "No column is left"),
        (json!({ "bits": 20 }), UnusedOption, "Vowpal Wabbit"),
    ];
    for (mut json, code, cause) in cases {
        json.as_object_mut().unwrap().entry("target").or_insert("price".into());
        let error = refusal(&data(), json);
        assert_eq!(error.code(), code, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(refusal(&data(), json!({})).to_string().contains("`target`"));
}

#[test]
fn options_set_from_rust_are_checked_too() {
    let mut options = options(json!({ "target": "price" }));
    options.learning_rate = Some(f64::NAN);
    assert_eq!(crate::train(&table(&data()), &options).unwrap_err().code(), InvalidOption);
}

#[test]
fn an_option_at_its_default_is_always_accepted() {
    for algorithm in ["gbdt", "cg"] {
        let defaults = json!({
            "target": "price", "algorithm": algorithm, "leaves": 31, "minLeafRows": 20, "rowSample": 1,
            "topRate": 0.2, "tolerance": 1e-6, "standardize": true, "selector": "cyclic", "l1": 0,
            "bits": 18, "interactions": [], "earlyStopping": 20, "quantile": 0.5, "time": false,
        });
        assert_eq!(trained(&data(), defaults).options().algorithm().to_string(), algorithm);
    }
}

#[test]
fn the_recorded_options_repeat_the_model() {
    let table = table(&data());
    for algorithm in Algorithm::CHOICES {
        let json = json!({ "target": "price", "algorithm": algorithm.value, "loss": "huber", "validation": 0.2, "iterations": 9 });
        let first = trained(&data(), json);
        let second = crate::train(&table, first.options()).unwrap();
        assert!(first.save().unwrap() == second.save().unwrap(), "{}", algorithm.value);
    }
    let patient = options(json!({ "target": "price", "algorithm": "gbdt", "earlyStopping": 3 }));
    let validated = Training::new(&table, &patient).validation(&table).run().unwrap();
    assert!(crate::train(&table, validated.options()).is_ok());
}

#[test]
fn options_are_read_from_json_text() {
    use crate::{EarlyStopping, TrainOptions};
    let stopping = |json: &str| json.parse().map(|options: TrainOptions| options.early_stopping);
    assert_eq!(stopping(r#"{"earlyStopping": false}"#).unwrap(), Some(EarlyStopping::Off));
    assert_eq!(stopping(r#"{"earlyStopping": 7}"#).unwrap(), Some(EarlyStopping::After(7)));
    assert!(stopping(r#"{"earlyStopping": true}"#).is_err());
    assert!(stopping("{").unwrap_err().to_string().contains("not JSON"));
}

#[test]
fn features_names_the_only_columns_to_learn_from() {
    let columns = |mut json: Value| {
        (json["target"], json["iterations"]) = ("price".into(), 2.into());
        trained(&data(), json).encoder.column_names()
    };
    assert_eq!(columns(json!({ "features": ["town"] })), ["town"]);
    assert_eq!(columns(json!({ "features": [1, "size"], "ignore": ["town"] })), ["size"]);
}

#[test]
fn a_model_passes_on_the_options_that_still_mean_the_same() {
    let earlier = options(json!({
        "algorithm": "cd", "loss": "huber", "huberDelta": 2, "l2": 0.5, "learningRate": 0.3,
        "selector": "greedy", "topK": 4, "iterations": 9, "seed": 7,
    }));
    let inherited = |given: Value| options(given).inheriting(&earlier).unwrap();
    assert_eq!(inherited(json!({})), crate::TrainOptions { iterations: None, ..earlier.clone() });
    assert_eq!(
        inherited(json!({ "algorithm": "gbdt", "loss": "squared" })),
        options(json!({ "algorithm": "gbdt", "loss": "squared", "seed": 7 }))
    );
    let other_solver = inherited(json!({ "algorithm": "sgd" }));
    assert_eq!((other_solver.l2, other_solver.learning_rate), (Some(0.5), None));
    assert_eq!(inherited(json!({ "selector": "cyclic" })).top_k, None);
}
