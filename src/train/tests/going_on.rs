use serde_json::{Value, json};

use crate::testing::{assert_near, lines, message, options, table, trained};
use crate::{ErrorCode, Model, Result, Training, WarningCode};

fn go_on(init: &Model, text: &str, json: Value) -> Result<Model> {
    Training::new(&table(text), &options(json)).init(init).run()
}

fn data() -> String {
    lines("a,b,y", 300, |row| {
        format!(
            "{},{},{}",
            row % 17,
            row % 5,
            ["no", "yes"][usize::from(row % 17 * (row % 5) % 7 > 3)]
        )
    })
}

#[test]
fn a_saved_model_goes_on_with_its_own_settings_and_round_numbers() {
    let json = |iterations| json!({ "target": "y", "algorithm": "gbdt", "leaves": 5, "rowSample": 0.7, "seed": 4, "iterations": iterations });
    let half = Model::load(&trained(&data(), json(6)).save().unwrap()).unwrap();
    let resumed = go_on(&half, &data(), json!({ "iterations": 4 })).unwrap();
    assert_eq!(
        resumed.history().iter().map(|step| step.iteration).collect::<Vec<_>>(),
        [7, 8, 9, 10]
    );
    let rows = table(&data());
    assert_eq!(
        resumed.predict_raw(&rows).unwrap(),
        trained(&data(), json(10)).predict_raw(&rows).unwrap()
    );
}

#[test]
fn new_rows_bring_new_hashed_features() {
    let first = trained(
        "2 | a\n0 | b\n1 | a b\n",
        json!({ "algorithm": "cd", "l2": 1e-9, "intercept": false }),
    );
    let second = go_on(&first, "2 | a\n7 | c\n9 | a c\n", json!({})).unwrap();
    let weights = second.coefficients().unwrap().weights;
    let weight =
        |name: &str| weights.iter().find(|weight| weight.feature == name).unwrap().values[0];
    assert_near(weight("a"), 2.0, 1e-2);
    assert_near(weight("c"), 7.0, 1e-2);
}

#[test]
fn what_the_model_cannot_go_on_with_is_refused() {
    let init = trained(&data(), json!({ "target": "y", "algorithm": "gbdt", "iterations": 2 }));
    let code = |text: &str, json| go_on(&init, text, json).unwrap_err().code();
    assert_eq!(code("a,b,y\n1,2,maybe\n3,4,no\n", json!({})), ErrorCode::UnseenLabel);
    assert_eq!(code("a,y\n1,yes\n3,no\n", json!({})), ErrorCode::MissingColumn);
    assert_eq!(code(&data(), json!({ "loss": "squared" })), ErrorCode::InvalidOption);
    assert_eq!(code(&data(), json!({ "ignore": ["a"] })), ErrorCode::InvalidOption);
    assert_eq!(code(&data(), json!({ "algorithm": "cd" })), ErrorCode::InvalidOption);
    let without_rows = json!({ "algorithm": "auto", "earlyStopping": 5 });
    assert_eq!(code(&data(), without_rows), ErrorCode::UnusedOption);
}

#[test]
fn ending_behind_the_first_model_is_reported() {
    let line = |slope: i64| lines("x,y", 60, move |row| format!("{row},{}", slope * row as i64));
    let init = trained(&line(1), json!({ "target": "y", "algorithm": "gbdt", "iterations": 5 }));
    let (unseen, options) = (table(&line(1)), options(json!({ "iterations": 5 })));
    let going_on = |slope| {
        Training::new(&table(&line(slope)), &options).init(&init).validation(&unseen).run().unwrap()
    };
    assert!(message(going_on(-1).warnings(), WarningCode::WorseThanInit).contains("`init`"));
    assert!(going_on(1).warnings().iter().all(|w| w.code != WarningCode::WorseThanInit));
}
