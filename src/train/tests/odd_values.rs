//! Labels, weights, offsets and columns that would spoil a model.

use serde_json::json;

use super::tables::draw;
use crate::table::{Carried, Table};
use crate::testing::{assert_near, lines, message, options, refusal, table_like, trained};
use crate::{ErrorCode, Model, WarningCode};

fn predicted(model: &Model, text: &str) -> f64 {
    model.predict(&table_like(model, text)).unwrap().values[0]
}

fn has(model: &Model, code: WarningCode) -> bool {
    model.warnings().iter().any(|warning| warning.code == code)
}

/// Rents of 10 a square metre, give or take 20. The row on line 9 has this rent and weight.
fn rents(rent: f64, weight: f64) -> String {
    lines("area,rent,w", 150, |row| {
        let area = 30.0 + 100.0 * draw(row, 0);
        let usual = (10.0 * area + 40.0 * (draw(row, 1) - 0.5), 1.0);
        let (rent, weight) = if row == 7 { (rent, weight) } else { usual };
        format!("{area:.1},{rent:.1},{weight}")
    })
}

#[test]
fn auto_leaves_out_a_wild_label_unless_the_loss_is_named() {
    let text = rents(999_999.0, 1.0);
    let mut json = json!({"target": "rent", "features": ["area"], "iterations": 20, "seed": 1});
    let model = trained(&text, json.clone());
    assert!(message(model.warnings(), WarningCode::Outliers).contains("999999 (line 9)"));
    assert_near(predicted(&model, "area\n80\n"), 800.0, 20.0);
    assert!(!has(&model, WarningCode::NoBetterThanConstant));
    let repeated = crate::train(&crate::testing::table(&text), model.options()).unwrap();
    assert_eq!(predicted(&repeated, "area\n80\n"), predicted(&model, "area\n80\n"));

    json["loss"] = "squared".into();
    let named = trained(&text, json);
    assert!(has(&named, WarningCode::Outliers) && named.record.constant[0] > 999_999.0 / 150.0);
}

#[test]
fn auto_lowers_a_wild_weight() {
    let json = json!({"target": "rent", "weight": "w", "iterations": 20, "seed": 1});
    let model = trained(&rents(600.0, 1e6), json);
    assert!(message(model.warnings(), WarningCode::Outliers).contains("1000000 (line 9)"));
    assert_near(predicted(&model, "area\n120\n"), 1200.0, 40.0);
}

#[test]
fn weights_that_make_up_for_a_rare_class_are_kept() {
    let text = lines("a,y,w", 200, |row| {
        format!("{},{}", draw(row, 0), if row < 2 { "fraud,99" } else { "fine,1" })
    });
    let model = trained(&text, json!({"target": "y", "weight": "w", "iterations": 1}));
    assert!(!has(&model, WarningCode::Outliers));
    assert_near(model.record.constant[0], 0.0, 1e-9);
}

#[test]
fn a_column_that_varies_by_rounding_moves_no_prediction() {
    let text = lines("a,rate,y", 60, |row| {
        format!(
            "{},{},{}",
            draw(row, 0),
            [0.3, 0.1 + 0.2][row % 2],
            draw(row, 1) + draw(row % 2, 2)
        )
    });
    for algorithm in ["auto", "gbdt", "cd", "sgd"] {
        let model = trained(&text, json!({"target": "y", "algorithm": algorithm, "iterations": 5}));
        assert!(message(model.warnings(), WarningCode::ConstantColumn).contains("\"rate\""));
        assert_eq!(predicted(&model, "a,rate\n0,0.31\n"), predicted(&model, "a,rate\n0,0.3\n"));
    }
}

#[test]
fn a_few_whole_numbers_may_be_classes() {
    let warns = |text: &str, json| has(&trained(text, json), WarningCode::PossibleClasses);
    let column =
        |values: usize| lines("a,y", 100, |row| format!("{},{}", draw(row, 0), row % values));
    let plain = json!({"target": "y", "algorithm": "gbdt", "iterations": 1});
    let model = trained(&column(4), plain.clone());
    assert!(message(model.warnings(), WarningCode::PossibleClasses).contains("`softmax`"));
    assert!(!warns(&column(2), plain.clone()) && !warns(&column(40), plain));
    assert!(!warns(&column(4), json!({"target": "y", "algorithm": "cg", "loss": "squared"})));

    let letters: String =
        (0..100).map(|row| format!("{} | f{}\n", 1 + row % 26, row % 7)).collect();
    assert!(warns(&letters, json!({"algorithm": "cg"})));
}

#[test]
fn an_exposure_in_place_of_its_logarithm_gets_the_remedy() {
    let exposures = |unit: f64| (0..100).map(move |row| unit * (0.1 + 0.9 * draw(row, 1)));
    let counts: Vec<f64> = exposures(20.0).map(f64::round).collect();
    let warns = |offsets: Vec<f64>| {
        let carried =
            Carried { labels: Some(counts.clone()), offsets: Some(offsets), weights: None };
        let cells: Vec<f64> = (0..100).map(|row| draw(row, 0)).collect();
        let table = Table::from_dense(&cells, 1, carried).unwrap();
        let json = json!({"algorithm": "gbdt", "loss": "poisson", "iterations": 1});
        has(&crate::train(&table, &options(json)).unwrap(), WarningCode::OffsetScale)
    };
    assert!(warns(exposures(12.0).collect()) && warns(exposures(1.0).collect()));
    assert!(!warns(exposures(365.0).map(crate::num::ln).collect()));

    let days = lines("a,days,y", 20, |row| format!("{},{},{row}", draw(row, 0), 20 * row));
    let error = refusal(&days, json!({"target": "y", "loss": "poisson", "offset": "days"}));
    assert_eq!((error.code(), error.option()), (ErrorCode::BadValue, Some("offset")));
    assert!(error.to_string().contains("line 5 is 60"), "{error}");
}
