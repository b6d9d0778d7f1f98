use serde_json::json;

use crate::testing::{assert_near, lines, message, table, table_like, trained};
use crate::{ErrorCode, WarningCode};

#[test]
fn columns_are_matched_by_name_and_categories_by_value() {
    let text = lines("wide,deep,fruit,y", 80, |row| {
        format!(
            "{},{},{},{}",
            row % 2,
            row % 3,
            ["fig", "lime"][row / 2 % 2],
            row % 2 * 100 + row / 2 % 2 * 10
        )
    });
    let model = trained(&text, json!({ "target": "y", "algorithm": "gbdt" }));
    let scored = model
        .predict(&table_like(&model, "extra,fruit,deep,wide\nx,lime,0,1\nx,pear,1,0\nx,,1,0\n"))
        .unwrap();
    assert_near(scored.values[0], 110.0, 0.1);
    assert_eq!(scored.values[1], scored.values[2], "an unseen category counts as missing");
    assert!(message(&scored.warnings, WarningCode::UnseenCategories).contains("\"pear\""));
    let error = model.predict(&table("fruit,deep\nfig,1\n")).unwrap_err();
    assert_eq!(error.code(), ErrorCode::MissingColumn);
    assert!(error.to_string().contains("\"wide\""));
}

#[test]
fn prediction_adds_the_offset_and_needs_no_weight() {
    let text = lines("x,base,w,y", 30, |row| {
        format!("{},{},{},{}", row % 3, row * row % 11, row % 2 + 1, row * row % 11 + 2 * (row % 3))
    });
    let model = trained(
        &text,
        json!({ "target": "y", "offset": "base", "weight": "w", "algorithm": "cg", "l2": 0 }),
    );
    assert_near(
        model.predict(&table_like(&model, "x,base\n2,1000\n")).unwrap().values[0],
        1004.0,
        1e-2,
    );
    assert_eq!(model.predict(&table("x,w\n2,1\n")).unwrap_err().code(), ErrorCode::MissingColumn);
}

#[test]
fn coefficients_are_in_the_files_units_and_importance_is_standardised() {
    // Two independent columns with standard deviations 500 and 0.5, so effects of 1.5 and 0.5.
    let text = lines("grams,town,y", 40, |row| {
        format!(
            "{},{},{}",
            row % 2 * 1000,
            ["Bern", "Oslo"][row / 2 % 2],
            row % 2 * 3 + row / 2 % 2
        )
    });
    let model =
        trained(&text, json!({ "target": "y", "algorithm": "cg", "l2": 1e-7, "tolerance": 1e-9 }));
    let weights = model.coefficients().unwrap().weights;
    assert_eq!(
        weights.iter().map(|weight| &weight.feature[..]).collect::<Vec<_>>(),
        ["grams", "town=Bern", "town=Oslo"]
    );
    assert_near(weights[0].values[0], 0.003, 1e-6);
    assert_near(weights[2].values[0] - weights[1].values[0], 1.0, 1e-3);
    let importance = model.importance();
    assert_eq!(importance[0].column, "grams");
    assert_near(importance[0].value, 0.75, 1e-3);
    assert_near(importance[1].value, 0.25, 1e-3);
}
