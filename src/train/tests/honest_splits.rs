//! What splits respect by default: copied rows, and the order in time.

use serde_json::{Value, json};

use super::tables::draw;
use crate::table::iso_date;
use crate::testing::{lines, message, options, table, trained};
use crate::{CrossValidation, Training, Warning, WarningCode};

fn scored(text: &str, mut json: Value) -> CrossValidation {
    (json["algorithm"], json["iterations"], json["seed"]) = ("gbdt".into(), 30.into(), 1.into());
    (json["minLeafRows"], json["learningRate"]) = (1.into(), 0.3.into());
    Training::new(&table(text), &options(json)).cross_validate(3).unwrap()
}

fn has(warnings: &[Warning], code: WarningCode) -> bool {
    warnings.iter().any(|warning| warning.code == code)
}

/// Eighty rows of noise, three times each, under identifiers and sites of their own.
fn tripled() -> String {
    lines("id,site,a,b,y", 240, |row| {
        let [a, b, y] = [0, 1, 2].map(|column| draw(row % 80, column));
        format!("{row},s{},{a},{b},{y}", row / 2)
    })
}

#[test]
fn copies_of_noise_cannot_be_predicted_from_each_other() {
    for mut json in [json!({"ignore": ["site"]}), json!({"group": "site", "ignore": ["id"]})] {
        json["target"] = "y".into();
        let found = scored(&tripled(), json);
        assert!(found.pooled.r2.unwrap() < 0.1, "{:?}", found.pooled.r2);
        assert!(message(&found.warnings, WarningCode::DuplicateRows).contains("67%"));
    }
    let sparse: String = (0..240)
        .map(|row| {
            format!("{} 1:{} 2:{}\n", draw(row % 80, 2), draw(row % 80, 0), draw(row % 80, 1))
        })
        .collect();
    assert!(scored(&sparse, json!({})).pooled.r2.unwrap() < 0.1);
}

#[test]
fn auto_keeps_copies_together_in_its_own_folds() {
    let json = json!({"target": "y", "features": ["a", "b"], "iterations": 20, "minLeafRows": 1});
    let model = trained(&tripled(), json);
    assert!(model.held_out().unwrap().r2.unwrap() < 0.15);
    assert!(model.report().unwrap().summary.contains("Copied rows"));
}

#[test]
fn rows_that_recur_by_chance_are_not_copies() {
    let exact = lines("shop,y", 300, |row| format!("s{},{}", row % 30, draw(row % 30, 0)));
    let tied_columns = lines("a,b,c,y", 300, |row| {
        let a = (100.0 * draw(row, 0)).floor();
        format!("{a},{},{},{}", 2.0 * a, a + 1.0, u8::from(draw(row, 1) < 0.5))
    });
    let close_fit = lines("a,y", 300, |row| {
        format!("{:.2},{:.2}", 3.0 * draw(row, 0), 3.0 * draw(row, 0) + 0.1 * draw(row, 1))
    });
    for text in [exact, tied_columns, close_fit] {
        assert!(!has(&scored(&text, json!({"target": "y"})).warnings, WarningCode::DuplicateRows));
    }
}

#[test]
fn validation_data_with_copies_of_the_training_rows_is_named() {
    let rows = table(&tripled());
    let options = options(json!({"target": "y", "algorithm": "gbdt", "iterations": 1}));
    let model = Training::new(&rows, &options).validation(&rows).run().unwrap();
    assert!(message(model.warnings(), WarningCode::DuplicateRows).contains("100%"));
}

/// A label that rises with the day, which trees cannot follow into the future.
fn days(name: &str, day: impl Fn(usize) -> Option<usize>) -> String {
    lines(&format!("{name},a,y"), 120, |row| {
        let date = day(row).map(|day| iso_date(86_400.0 * (19_000 + day) as f64));
        format!("{},{},{}", date.unwrap_or_default(), draw(row, 0), day(row).unwrap_or(row))
    })
}

#[test]
fn rows_in_order_of_a_date_are_predicted_from_their_past() {
    let newest_first = days("day", |row| Some(119 - row));
    let with_a_blank = days("day", |row| Some(row).filter(|&row| row != 50));
    for text in [days("day", Some), newest_first, with_a_blank] {
        let found = scored(&text, json!({"target": "y"}));
        assert!(message(&found.warnings, WarningCode::TimeOrder).contains("\"day\""));
        assert_eq!(found.predictions.iter().filter(|value| value.is_nan()).count(), 30);
        assert!(found.pooled.mae.unwrap() > 10.0);
        assert!(scored(&text, json!({"target": "y", "time": false})).pooled.mae.unwrap() < 5.0);
    }
}

#[test]
fn the_report_and_the_options_name_the_date() {
    let text = days("day", Some);
    let model = trained(&text, json!({"target": "y", "iterations": 2, "validation": 0.25}));
    assert!(model.report().unwrap().summary.contains("latest rows of \"day\""));
    assert_eq!(model.options().time, Some("day".into()));
    let residuals = model.held_out().unwrap().residuals.as_ref().unwrap();
    assert!(residuals.len() == 30 && residuals.iter().all(|row| row.actual >= 90.0));
}

#[test]
fn held_out_rows_keep_their_dates() {
    for text in [days("day", Some), days("day", |row| Some(row * 37 % 120))] {
        for mut json in [json!({}), json!({"algorithm": "gbdt", "validation": 0.25})] {
            (json["target"], json["iterations"]) = ("y".into(), 2.into());
            let model = trained(&text, json);
            let metrics = model.held_out().unwrap();
            assert_eq!(metrics.time_column.as_deref(), Some("day"));
            for row in metrics.residuals.as_ref().unwrap() {
                assert_eq!(row.time, Some(86_400.0 * (19_000.0 + row.actual)));
            }
        }
    }
}

#[test]
fn other_orders_are_shuffled() {
    let one_class_after_another = lines("day,y", 120, |row| {
        format!("{},{}", iso_date(86_400.0 * (19_000 + row) as f64), ["a", "b"][row / 60])
    });
    for text in [
        days("day", |row| Some(row * 37 % 120)),
        days("day", |row| Some(row / 30)),
        days("day", |row| Some(row.min(60))),
        days("date_of_birth", Some),
        one_class_after_another,
    ] {
        let found = scored(&text, json!({"target": "y"}));
        assert!(found.pooled.rows == 120 && !has(&found.warnings, WarningCode::TimeOrder));
    }
}

#[test]
fn copies_that_link_all_groups_leave_the_groups_as_they_are() {
    // Each site's last row is a copy of the next site's first.
    let rows = lines("site,a,b,y", 400, |row| {
        let like = if row % 10 == 9 { row + 1 } else { row };
        format!("s{},{},{},{}", row / 10, draw(like, 0), draw(like, 1), draw(like, 2))
    });
    let model = trained(
        &rows,
        json!({"target": "y", "algorithm": "cd", "group": "site", "validation": 0.2}),
    );
    assert_eq!(model.held_out().unwrap().rows, 80);
    assert!(message(model.warnings(), WarningCode::DuplicateRows).contains("`group` alone"));
}
