use serde_json::{Value, json};

use super::file::{seal, unseal};
use crate::testing::{assert_near, lines, message, table, table_like, trained};
use crate::{ErrorCode, Model, WarningCode};

/// Every type of column, with blanks.
fn mixed() -> String {
    lines("size,town,when,note,y", 240, |row| {
        let size =
            if row % 11 == 0 { String::new() } else { format!("{}", (row % 13) as f64 / 7.0) };
        let town = ["Oslo", "Bern", "Riga", ""][row % 4];
        let note = format!(
            "the parcel number {row} was {} when it came",
            ["late", "early", "lost"][row % 3]
        );
        format!(
            "{size},{town},2024-{:02}-15,{note},{}",
            row % 12 + 1,
            ["a", "b", "c"][(row % 4 + row % 13 / 6) % 3]
        )
    })
}

fn models() -> Vec<(Model, String)> {
    let vw = lines("", 60, |row| format!("{} |u u{} |i i{}:0.3", row % 2, row % 4, row % 5));
    let of = |text: &String, json| (trained(text, json), text.clone());
    vec![
        of(
            &mixed(),
            json!({ "target": "y", "algorithm": "gbdt", "iterations": 2, "leaves": 4, "validation": 0.1, "bits": 3, "seed": 1 }),
        ),
        of(&mixed(), json!({ "target": "y", "algorithm": "cd", "iterations": 2, "bits": 3 })),
        of(&vw, json!({ "algorithm": "cg", "iterations": 2, "interactions": ["ui"] })),
    ]
}

#[test]
fn a_loaded_model_scores_with_the_same_bits_and_saves_the_same_bytes() {
    for (model, text) in models() {
        let file = model.save().unwrap();
        let loaded = Model::load(&file).unwrap();
        assert_eq!(
            loaded.predict_raw(&table_like(&loaded, &text)).unwrap(),
            model.predict_raw(&table(&text)).unwrap()
        );
        assert!(loaded.save().unwrap() == file);
    }
}

#[test]
fn a_cut_or_changed_file_is_damaged_and_a_later_version_is_newer() {
    let file = models()[0].0.save().unwrap();
    let code = |file: &[u8]| Model::load(file).unwrap_err().code();
    for at in (0..file.len()).step_by(7) {
        assert_eq!(code(&file[..at]), ErrorCode::DamagedModel);
        let mut changed = file.clone();
        changed[at] ^= 0x40;
        assert_eq!(code(&changed), ErrorCode::DamagedModel);
    }
    let newer = String::from_utf8(file).unwrap().replacen("\"version\":1", "\"version\":2", 1);
    assert_eq!(code(newer.as_bytes()), ErrorCode::NewerModel);
}

/// The JSON pointer of every value, though of no more than six items in an array.
fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items
            .iter()
            .take(6)
            .enumerate()
            .for_each(|(at, item)| pointers(item, format!("{path}/{at}"), found)),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| pointers(item, format!("{path}/{key}"), found))
        }
        _ => {}
    }
    found.push(path);
}

#[test]
fn an_edit_with_a_right_checksum_is_refused_or_harmless() {
    let (mut refused, mut loaded) = (0, 0);
    for (model, text) in models() {
        let rows = table_like(&model, &text.lines().take(9).collect::<Vec<_>>().join("\n"));
        let whole: Value = serde_json::from_slice(unseal(&model.save().unwrap()).unwrap()).unwrap();
        let mut paths = Vec::new();
        pointers(&whole, String::new(), &mut paths);
        for path in paths {
            let edits = match whole.pointer(&path).unwrap() {
                Value::Number(_) => {
                    vec![json!(0), json!(1), json!(2), json!(7), json!(u32::MAX), json!(1e308)]
                }
                Value::Array(items) => {
                    vec![json!([]), json!(items.iter().chain(items.first()).collect::<Vec<_>>())]
                }
                Value::String(_) => vec![json!("number"), json!("category"), json!("")],
                _ => vec![Value::Null],
            };
            for edit in edits {
                let mut edited = whole.clone();
                *edited.pointer_mut(&path).unwrap() = edit;
                match Model::load(&seal(edited.to_string().as_bytes())) {
                    Ok(model) => {
                        loaded += 1;
                        let _ =
                            (model.evaluate(&rows, None), model.coefficients(), model.importance());
                    }
                    Err(error) => {
                        refused += 1;
                        assert_eq!(error.code(), ErrorCode::DamagedModel);
                    }
                }
            }
        }
    }
    assert!(refused > 100 && loaded > 100, "{refused} refused, {loaded} loaded");
}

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
