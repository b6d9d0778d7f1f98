//! Prediction intervals. The noise is uniform, so a share of the rows lies within that share of its width.

use std::ops::Range;

use serde_json::{Value, json};

use super::tables::{draw, shops};
use crate::testing::{assert_near, lines, message, options, table, trained};
use crate::{ErrorCode, Model, Training, WarningCode};

/// The label rises with `size`, and its noise is `width(size, shop)` wide.
fn sales(rows: Range<usize>, width: fn(f64, usize) -> f64) -> String {
    lines("size,shop,y", rows.len(), |row| {
        let row = rows.start + row;
        let (size, shop) = (draw(row, 0), row % 2);
        format!("{size},s{shop},{}", 20.0 * size - 10.0 + width(size, shop) * (draw(row, 1) - 0.5))
    })
}

fn linear(text: &str, mut json: Value) -> Model {
    (json["target"], json["algorithm"], json["seed"]) = ("y".into(), "cg".into(), 1.into());
    Model::load(&trained(text, json).save().unwrap()).unwrap()
}

fn bounds(model: &Model, text: &str, level: f64) -> Vec<[f64; 2]> {
    model.predict_interval(&table(text), level).unwrap().values.as_chunks().0.to_vec()
}

/// The share of the chosen lines whose label lies within its bounds.
fn coverage(model: &Model, text: &str, level: f64, is_chosen: fn(&str) -> bool) -> f64 {
    let rows = text.lines().skip(1).zip(bounds(model, text, level)).filter(|row| is_chosen(row.0));
    let label = |line: &str| line.rsplit(',').next().unwrap().parse::<f64>().unwrap();
    let covered: Vec<f64> = rows
        .map(|(line, [lower, upper])| f64::from((lower..=upper).contains(&label(line))))
        .collect();
    covered.iter().sum::<f64>() / covered.len() as f64
}

#[test]
fn the_width_follows_the_prediction() {
    let width = |size, _| 0.5 + 4.0 * size;
    let model = linear(&sales(0..2000, width), json!({ "validation": 0.6 }));
    let unseen = sales(2000..4000, width);
    for level in [0.5, 0.8, 0.95] {
        assert_near(coverage(&model, &unseen, level, |line| line < "0.5"), level, 0.06);
        assert_near(coverage(&model, &unseen, level, |line| line >= "0.5"), level, 0.06);
    }
    let found = bounds(&model, "size,shop\n0.125,s0\n0.875,s0\n", 0.8);
    assert_near(found[0][1] - found[0][0], 0.8, 0.2);
    assert_near(found[1][1] - found[1][0], 3.2, 0.5);
}

#[test]
fn the_width_follows_a_column_that_the_prediction_ignores_also_after_init() {
    let width = |_, shop| [1.0, 5.0][shop];
    let model = linear(&sales(0..2000, width), json!({ "validation": 0.6 }));
    // The new shop sorts first, so the others get new codes.
    let batch = table("size,shop,y\n0.5,a,0\n0.6,a,2\n");
    let next = Training::new(&batch, &options(json!({}))).init(&model).run().unwrap();
    let unseen = sales(2000..4000, width);
    for model in [model, next] {
        assert_near(coverage(&model, &unseen, 0.8, |line| line.contains("s0")), 0.8, 0.07);
        assert_near(coverage(&model, &unseen, 0.8, |line| line.contains("s1")), 0.8, 0.07);
    }
}

#[test]
fn bounds_are_nested_hold_the_prediction_and_stay_in_the_range() {
    let counts = lines("x,y", 500, |row| {
        format!("{},{}", draw(row, 0), (4.0 * draw(row, 0) * draw(row, 1).powi(3)).floor())
    });
    let auto = trained(&shops(0..200), json!({ "target": "y", "iterations": 10, "seed": 1 }));
    let poisson = linear(&counts, json!({ "loss": "poisson", "validation": 0.5 }));
    for (model, text) in [(auto, shops(200..300)), (poisson, counts)] {
        let predictions = model.predict(&table(&text)).unwrap().values;
        let [narrow, wide] = [0.2, 0.95].map(|level| bounds(&model, &text, level));
        for ((prediction, narrow), wide) in predictions.into_iter().zip(narrow).zip(wide) {
            let rising = [0.0, wide[0], narrow[0], prediction, narrow[1], wide[1]];
            assert!(rising.is_sorted() && wide[0] < wide[1], "{rising:?}");
        }
    }
}

#[test]
fn weights_count_as_rows() {
    // Half the rows have errors of 10, but hardly any weight.
    let text = lines("x,w,y", 300, |row| {
        let [weight, size] = [[1.0, 1.0], [0.001, 10.0]][row % 2];
        format!("{},{weight},{}", draw(row, 0), if row % 4 < 2 { size } else { -size })
    });
    let model = linear(&text, json!({ "weight": "w", "validation": 0.5 }));
    let [lower, upper] = bounds(&model, "x\n0.5\n", 0.8)[0];
    assert_near(upper - lower, 2.0, 0.7);
}

#[test]
fn what_is_lacking_is_said() {
    let text = sales(0..40, |_, _| 1.0);
    let refusal = |model: Model, level| model.predict_interval(&table(&text), level).unwrap_err();
    assert_eq!(refusal(linear(&text, json!({})), 0.8).option(), Some("validation"));
    let few = linear(&text, json!({ "validation": 0.25 }));
    let warnings = |level| few.predict_interval(&table(&text), level).unwrap().warnings;
    assert!(warnings(0.8).is_empty());
    assert!(message(&warnings(0.9), WarningCode::FewHeldOutRows).contains("`level`"));
    for level in [0.0, 1.0, 80.0, f64::NAN] {
        assert_eq!(refusal(few.clone(), level).code(), ErrorCode::InvalidOption);
    }
}
