use serde_json::{Value, json};

use super::tables::{draw, noise, shops};
use crate::testing::{lines, message, trained};
use crate::{Model, WarningCode};

fn checked(text: &str, validation: Option<f64>) -> Model {
    let mut options = json!({"target": "y", "algorithm": "gbdt", "iterations": 10, "seed": 1});
    if let Some(share) = validation {
        options["validation"] = Value::from(share);
    }
    trained(text, options)
}

fn named(model: &Model, code: WarningCode) -> Vec<&str> {
    let warnings = model.warnings().iter().filter(|warning| warning.code == code);
    let columns =
        warnings.flat_map(|warning| warning.columns.iter().map(move |name| (warning, name)));
    let check =
        |(warning, name): (&crate::Warning, &String)| assert!(warning.message.contains(name));
    columns.clone().for_each(check);
    columns.map(|(_, name)| name.as_str()).collect()
}

fn warns(model: &Model, code: WarningCode) -> bool {
    model.warnings().iter().any(|warning| warning.code == code)
}

#[test]
fn an_ordinary_table_gets_no_warning() {
    assert_eq!(checked(&shops(0..500), Some(0.2)).warnings(), []);
}

#[test]
fn auto_leaves_out_identifiers_and_constants_but_keeps_a_counter_that_may_measure() {
    let text = lines("ticket_no,hours,customerID,code,country,a,y", 60, |row| {
        let (customer, a) = (row * 7919 % 10007, draw(row, 0));
        format!("{},{row},{customer},x{customer}k,NO,{a},{}", 5000 + row, a + draw(row, 1))
    });
    let plain = checked(&text, None);
    assert_eq!(
        named(&plain, WarningCode::Identifier),
        ["ticket_no", "customerID", "code", "hours"]
    );
    assert_eq!(named(&plain, WarningCode::ConstantColumn), ["country"]);
    assert_eq!(plain.importance().len(), 6);

    let auto = trained(&text, json!({"target": "y", "seed": 1}));
    assert_eq!(auto.report().unwrap().left_out, ["ticket_no", "customerID", "code", "country"]);
    assert_eq!(auto.encoder.column_names(), ["hours", "a"]);
    assert!(named(&auto, WarningCode::Identifier).contains(&"hours"));
}

#[test]
fn a_column_that_gives_the_target_away_is_named_and_kept() {
    let text = lines("a,log,y", 300, |row| {
        let y = 1.0 + 100.0 * draw(row, 0);
        format!("{},{:.4},{y}", y + 40.0 * draw(row, 1), y.ln())
    });
    let model = trained(&text, json!({"target": "y", "iterations": 10, "seed": 1}));
    assert_eq!(named(&model, WarningCode::Leak), ["log"]);
    assert_eq!(model.importance()[0].column, "log");

    let text = lines("a,reason,y", 300, |row| {
        let reason = ["", "", "price", "moved"][row % 4];
        format!("{},{reason},{}", draw(row, 0), if reason.is_empty() { "stays" } else { "left" })
    });
    assert_eq!(named(&checked(&text, None), WarningCode::Leak), ["reason"]);
}

#[test]
fn columns_that_add_up_to_the_target_are_named() {
    let text = lines("casual,wind,registered,y", 300, |row| {
        let [casual, registered] = [0, 1].map(|column| (400.0 * draw(row, column)).round());
        format!("{casual},{},{registered},{}", draw(row, 2), casual + registered)
    });
    assert_eq!(named(&checked(&text, None), WarningCode::Leak), ["casual", "registered"]);
}

#[test]
fn a_target_with_one_value_is_named() {
    let text = lines("a,y", 30, |row| format!("{},7", draw(row, 0)));
    let model = checked(&text, None);
    assert!(message(model.warnings(), WarningCode::ConstantColumn).contains("target is 7"));
}

#[test]
fn a_rare_class_is_named() {
    let text = lines("a,y", 200, |row| {
        format!("{},{}", draw(row, 0), if row == 9 { "cta" } else { ["cat", "dog"][row % 2] })
    });
    let model = checked(&text, None);
    assert!(message(model.warnings(), WarningCode::RareClass).contains("\"cta\" (1)"));
}

#[test]
fn a_model_of_noise_is_no_better_than_the_constant() {
    assert!(warns(&checked(&noise(500, 1), Some(0.3)), WarningCode::NoBetterThanConstant));
}

#[test]
fn a_counter_named_like_an_ordinary_word_stays_in() {
    let text = lines("paid,userid,y", 30, |row| format!("{row},{},{}", 70 + row, draw(row, 0)));
    let model = trained(&text, json!({"target": "y", "iterations": 2, "seed": 1}));
    assert_eq!(model.report().unwrap().left_out, ["userid"]);
}

#[test]
fn auto_says_when_one_group_leaves_nothing_to_hold_out() {
    let text = lines("site,a,y", 60, |row| format!("north,{},{}", draw(row, 0), draw(row, 1)));
    let model = trained(&text, json!({"target": "y", "group": "site", "iterations": 2}));
    assert!(warns(&model, WarningCode::NothingHeldOut) && model.held_out().is_none());
}
