//! `auto` on tables that are not clean: wild values, bounded labels, codes and odd units.

use serde_json::{Value, json};

use super::tables::draw;
use crate::Model;
use crate::testing::{assert_near, lines, table_like, trained};

/// Few rounds keep these tests quick.
fn auto(text: &str, mut json: Value) -> Model {
    (json["target"], json["seed"], json["iterations"]) = ("y".into(), 1.into(), 40.into());
    trained(text, json)
}

fn predictions(model: &Model, text: &str) -> Vec<f64> {
    model.predict(&table_like(model, text)).unwrap().values
}

fn has_codes(model: &Model) -> Vec<bool> {
    model.encoder.columns().iter().map(|input| !input.codes.is_empty()).collect()
}

/// `y` is `10 x` and a little noise, for `x` from 0 to 99.
fn slope() -> String {
    lines("x,y", 100, |row| format!("{row},{}", 10.0 * row as f64 + draw(row, 0)))
}

#[test]
fn a_number_is_followed_half_its_range_further_and_a_time_without_end() {
    let model = auto(&slope(), json!({}));
    let [near, edge, wild] = predictions(&model, "x\n120\n148.5\n9999\n")[..] else { panic!() };
    assert_near(near, 1200.0, 30.0);
    assert_near(edge, 1485.0, 50.0);
    assert_eq!(wild, edge);
    assert_near(predictions(&auto(&slope(), json!({"time": "x"})), "x\n500\n")[0], 5000.0, 250.0);
}

#[test]
fn a_wild_value_in_a_held_out_row_does_not_rule_the_linear_member_out() {
    let text = lines("x,z,y", 100, |row| {
        let z = if row == 50 { 1e9 } else { draw(row, 1) };
        format!("{row},{z},{}", row as f64 + 3.0 * draw(row, 1))
    });
    let model = auto(&text, json!({}));
    let members = &model.report().unwrap().members;
    assert!(members.iter().find(|member| member.name == "a linear model").unwrap().loss < 1.0);
}

#[test]
fn predictions_stay_within_the_bounds_of_the_labels_and_raw_scores_need_not() {
    let model = auto(&slope(), json!({}));
    assert_eq!(predictions(&model, "x\n-20\n"), [0.0]);
    assert!(model.predict_raw(&table_like(&model, "x\n-20\n")).unwrap().values[0] < -100.0);

    let shares = lines("x,y", 101, |row| format!("{row},{}", row as f64 / 100.0));
    assert_eq!(predictions(&auto(&shares, json!({})), "x\n-20\n120\n"), [0.0, 1.0]);
    let signed = lines("x,y", 101, |row| format!("{row},{}", row as f64 - 1.0));
    assert!(predictions(&auto(&signed, json!({})), "x\n-20\n")[0] < -15.0);
}

#[test]
fn going_on_keeps_the_bounds_that_the_new_labels_keep() {
    let (model, options) = (auto(&slope(), json!({})), crate::testing::options(json!({})));
    let low = |text: &str| {
        let batch = table_like(&model, text);
        crate::Training::new(&batch, &options).init(&model).run().unwrap().bounds.low
    };
    assert_eq!(low("x,y\n1,10\n2,20\n"), 0.0);
    assert_eq!(low("x,y\n-1,-10\n2,20\n"), f64::NEG_INFINITY);
}

/// Each of 150 shops has an effect of its own, and `age` a smooth one. The noise has deviation 0.29.
fn branches(rows: std::ops::Range<usize>) -> String {
    lines("shop,age,y", rows.len(), |row| {
        let row = rows.start + row;
        let (shop, age) = ((draw(row, 0) * 150.0) as usize, (draw(row, 1) * 60.0).floor());
        let y = 4.0 * draw(shop, 2) + age * age / 300.0 + draw(row, 3);
        format!("{},{age},{y}", 10_000 + 37 * shop)
    })
}

#[test]
fn whole_numbers_that_are_codes_are_also_categories() {
    let model = auto(&branches(0..900), json!({}));
    assert_eq!(has_codes(&model), [true, false]);
    let new_rows = table_like(&model, &branches(1000..1500));
    // Without the shops' effects it would be 1.19.
    assert!(model.evaluate(&new_rows, None).unwrap().metrics.rmse.unwrap() < 0.5);
}

#[test]
fn copied_rows_and_rare_classes_make_no_codes() {
    let whole = |row: usize| (draw(row, 0) * 100.0).floor();
    let copy = |row: usize| format!("{},{},{}", whole(row), draw(row, 2), draw(row, 1));
    let copied = lines("a,b,y", 600, |row| copy(row / 3));
    assert_eq!(has_codes(&auto(&copied, json!({}))), [false, false]);
    let rare = lines("a,y", 400, |row| format!("{},{}", whole(row), u8::from(draw(row, 1) < 0.02)));
    assert_eq!(has_codes(&auto(&rare, json!({}))), [false]);
}

#[test]
fn other_units_change_only_the_units_of_the_model() {
    let text = |features: f64, labels: f64| {
        lines("a,b,y", 100, |row| {
            let (a, b) = (draw(row, 0), draw(row, 1));
            let y = 2.0 + 4.0 * a + f64::from(b > 0.5) + draw(row, 2);
            format!("{:e},{:e},{:e}", a * features, b * features, y * labels)
        })
    };
    for loss in ["squared", "quantile", "huber", "poisson"] {
        let scaled = |features: f64, labels: f64| {
            let text = text(features, labels);
            let found = predictions(&auto(&text, json!({"loss": loss})), &text);
            found.into_iter().map(move |value| value / labels)
        };
        // Powers of two scale without rounding.
        for (other, plain) in scaled(1.0 / 65_536.0, 131_072.0).zip(scaled(1.0, 1.0)) {
            assert!((other - plain).abs() < 0.02, "{loss}: {other} and {plain}");
        }
    }
}

#[test]
fn members_stop_once_the_classes_are_told_apart() {
    let text =
        lines("a,y", 200, |row| format!("{},{}", draw(row, 0) + (row % 2 * 2) as f64, row % 2));
    let model = trained(&text, json!({"target": "y", "seed": 1}));
    let [only] = &model.report().unwrap().members[..] else { panic!("{:?}", model.report()) };
    // It ends as soon as the 200 rows' log loss adds up to less than 1, well before its 300 rounds.
    assert!(only.iterations < 280 && (0.95..1.0).contains(&(200.0 * only.loss)), "{only:?}");
}
