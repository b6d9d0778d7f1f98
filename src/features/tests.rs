use serde_json::{Value, json};

use super::{Encoder, Inputs};
use crate::error::{ErrorCode, Result, Warning, WarningCode};
use crate::table::{Carried, Table};
use crate::task::finish;
use crate::testing::{assert_near, lines, message, options, table};

fn fit(table: &Table, json: Value) -> Result<(Encoder, Vec<Warning>)> {
    let rows: Vec<u32> = (0..table.rows() as u32).collect();
    let columns: Vec<usize> = (0..table.columns().len()).collect();
    let mut warnings = Vec::new();
    let encoder = finish(Encoder::fit(table, &rows, &columns, &options(json), &mut warnings))?;
    Ok((encoder, warnings))
}

/// One row's sparse features, by name.
fn named_entries(encoder: &Encoder, table: &Table, row: usize) -> Vec<(String, f32)> {
    let frame = finish(encoder.frame(table, None, &mut Vec::new())).unwrap();
    let names = &encoder.feature_names()[frame.kinds().len()..];
    let (indices, values) = frame.sparse().unwrap().row(row);
    let mut entries: Vec<_> = indices
        .iter()
        .zip(values)
        .map(|(&at, &value)| (names[at as usize].name.clone(), value))
        .collect();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    entries
}

const LINE: &str = "1 |user ann age:3 |item:2 hat |shop north:0.5 | sale\n";

#[test]
fn crosses_have_the_indices_and_values_of_vowpal_wabbit() {
    // From `vw -b 12 --audit --noconstant --interactions ...`, version 9.11.9.
    let plain = [(1011, 0.5), (2227, 2.0), (2858, 1.0), (3087, 3.0), (3479, 1.0)];
    let cases: [(Value, &[(u32, f32)]); 8] = [
        (json!([]), &[]),
        (json!(["ui"]), &[(814, 6.0), (2989, 2.0)]),
        (json!(["ui", "iu"]), &[(2787, 2.0), (3526, 6.0)]),
        (json!(["uu"]), &[(1938, 9.0), (2100, 1.0), (3857, 3.0)]),
        (json!(["uis"]), &[(665, 3.0), (676, 1.0)]),
        (json!(["usu"]), &[(2198, 1.5), (4019, 0.5), (4093, 4.5)]),
        (json!([" i"]), &[(3078, 2.0)]),
        (
            json!(["u:"]),
            &[
                (237, 0.5),
                (814, 6.0),
                (1546, 3.0),
                (1938, 9.0),
                (2100, 1.0),
                (2158, 1.5),
                (2989, 2.0),
                (3721, 1.0),
                (3857, 3.0),
            ],
        ),
    ];
    let table = table(LINE);
    for (interactions, crossed) in cases {
        let (encoder, _) =
            fit(&table, json!({ "bits": 12, "interactions": interactions })).unwrap();
        let Inputs::Hashed(hashing) = &encoder.inputs else { panic!("not hashed") };
        let frame = finish(encoder.frame(&table, None, &mut Vec::new())).unwrap();
        let (features, values) = frame.sparse().unwrap().row(0);
        let ids = features.iter().map(|&feature| hashing.vocabulary.ids()[feature as usize]);
        let mut expected = [&plain, crossed].concat();
        expected.sort_by_key(|entry| entry.0);
        assert_eq!(ids.zip(values.iter().copied()).collect::<Vec<_>>(), expected, "{interactions}");
    }
}

#[test]
fn hashed_features_keep_their_names_and_repeats_add_up() {
    let table = table("1 |user ann ann:2 |item hat:2\n");
    let (encoder, _) = fit(&table, json!({ "interactions": ["ui"] })).unwrap();
    let expected = [("item^hat", 2.0), ("user^ann", 3.0), ("user^ann*item^hat", 6.0)];
    assert_eq!(
        named_entries(&encoder, &table, 0),
        expected.map(|(name, value)| (name.into(), value))
    );
}

#[test]
fn features_that_collide_share_a_slot_under_both_names() {
    let table = table("1 | 2:1 6:3\n");
    let (encoder, _) = fit(&table, json!({ "bits": 2 })).unwrap();
    assert_eq!(named_entries(&encoder, &table, 0), [("2 | 6".into(), 4.0)]);
}

#[test]
fn an_interaction_that_means_more_or_less_than_it_seems_warns() {
    let table = table("1 |price low |place north |user ann\n");
    let (_, warnings) = fit(&table, json!({ "interactions": ["pu"] })).unwrap();
    let listed = message(&warnings, WarningCode::Interactions);
    assert!(listed.contains("price*user") && listed.contains("place*user"), "{listed}");
    let (_, warnings) = fit(&table, json!({ "interactions": ["uz"] })).unwrap();
    assert!(message(&warnings, WarningCode::Interactions).contains("\"z\""));
    assert!(fit(&table, json!({ "interactions": ["uu"] })).unwrap().1.is_empty());
}

#[test]
fn an_ignored_namespace_is_as_if_it_were_not_there() {
    let (with, without) =
        (table("1 |user ann |usage 3 x:2 |item tea\n"), table("1 |user ann |item tea\n"));
    let options = |ignore: &[&str]| json!({ "ignore": ignore, "interactions": ["ui"], "bits": 2 });
    let (ignoring, warnings) = fit(&with, options(&["usage"])).unwrap();
    let (plain, _) = fit(&without, options(&[])).unwrap();
    assert_eq!(named_entries(&ignoring, &with, 0), named_entries(&plain, &without, 0));
    assert_eq!(warnings, []);
    let error = fit(&with, options(&["usag"])).unwrap_err();
    assert!(error.to_string().contains("Did you mean \"usage\""), "{error}");
}

#[test]
fn too_many_crossed_features_are_refused() {
    let features: String = (0..300).map(|feature| format!(" f{feature}")).collect();
    let table = table(&format!("1 |a{features}\n"));
    let code = |cross: &str| fit(&table, json!({ "interactions": [cross] })).unwrap_err().code();
    assert_eq!(code("aaa"), ErrorCode::Limit);
    assert_eq!(code("a"), ErrorCode::InvalidOption);
}

#[test]
fn sparse_features_keep_their_index_and_unseen_ones_are_counted() {
    let (encoder, _) = fit(&table("1 0:1 2000000000:5\n0 3:1\n"), json!({})).unwrap();
    assert_eq!(encoder.features(), 3);
    let new = table("0 1:7 3:2 4:1 2000000000:4\n");
    assert_eq!(named_entries(&encoder, &new, 0), [("2000000000".into(), 4.0), ("3".into(), 2.0)]);
    let mut warnings = Vec::new();
    finish(encoder.frame(&new, None, &mut warnings)).unwrap();
    assert!(message(&warnings, WarningCode::UnseenFeatures).starts_with("2 values"));
}

#[test]
fn text_has_the_tf_idf_weights_of_scikit_learn() {
    let read =
        crate::ReadOptions::from_json(json!({ "types": { "note": "text" }, "header": true }));
    let table =
        crate::read(b"note\n\"Late fee, late card\"\ncard lost\nnew card\n", &read.unwrap())
            .unwrap();
    let (encoder, _) = fit(&table, json!({})).unwrap();
    // TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), whose rows have length 1 to our 3.
    let expected = [
        ("card", 0.219872),
        ("fee", 0.372276),
        ("fee late", 0.372276),
        ("late", 0.630317),
        ("late card", 0.372276),
        ("late fee", 0.372276),
    ];
    let entries = named_entries(&encoder, &table, 0);
    assert_eq!(entries.len(), expected.len());
    for ((name, value), (term, weight)) in entries.into_iter().zip(expected) {
        assert_eq!(name, format!("note:{term}"));
        assert_near(value.into(), 3.0 * weight, 1e-5);
    }
}

#[test]
fn a_date_gives_its_position_month_weekday_and_hour() {
    let table = table("when,n\n2024-02-29 18:00,1\n1969-12-31 06:00,2\n,3\n");
    let (encoder, _) = fit(&table, json!({})).unwrap();
    let frame = finish(encoder.frame(&table, None, &mut Vec::new())).unwrap();
    let parts = |row| [0, 1, 2, 3].map(|feature| frame.value(feature, row));
    assert_eq!(parts(0), [19_782.75, 1.0, 3.0, 18.0], "a Thursday in February");
    assert_eq!(parts(1), [-0.75, 11.0, 2.0, 6.0], "a Wednesday in December");
    assert!(parts(2).iter().all(|part| part.is_nan()));
}

#[test]
fn only_the_training_rows_give_categories() {
    let table =
        table(&lines("town,n", 9, |row| format!("{},{row}", ["Oslo", "Bern", "Riga"][row % 3])));
    let encoder =
        finish(Encoder::fit(&table, &[0, 1, 3], &[0], &options(json!({})), &mut Vec::new()))
            .unwrap();
    let mut warnings = Vec::new();
    let frame = finish(encoder.frame(&table, None, &mut warnings)).unwrap();
    assert_eq!([frame.value(0, 0), frame.value(0, 1)], [1.0, 0.0]);
    assert!(frame.value(0, 2).is_nan());
    let warning = message(&warnings, WarningCode::UnseenCategories);
    assert!(warning.contains("3 rows") && warning.contains("Riga"), "{warning}");
}

#[test]
fn a_matrix_wider_than_the_one_of_training_is_refused() {
    let matrix = |columns| Table::from_dense(&[1.0; 6], columns, Carried::default()).unwrap();
    let (encoder, _) = fit(&matrix(2), json!({})).unwrap();
    let error = finish(encoder.frame(&matrix(3), None, &mut Vec::new())).unwrap_err();
    assert!(error.to_string().contains("has 3 columns, but the model was trained on 2"), "{error}");
}

#[test]
fn a_number_can_also_give_a_category() {
    let (mut encoder, _) = fit(&table("zip,n\n30,1\n10,2\n"), json!({})).unwrap();
    encoder.add_codes(0, vec![10.0, 30.0]);
    assert_eq!(encoder.feature_columns(), [0, 0, 1]);
    assert_eq!(encoder.ranges(), [Some([10.0, 30.0]), None, Some([1.0, 2.0])]);
    let new = table("zip,n\n30,1\n20,1\n");
    let frame = finish(encoder.frame(&new, None, &mut Vec::new())).unwrap();
    assert_eq!([frame.value(0, 0), frame.value(1, 0)], [30.0, 1.0]);
    assert!(frame.value(1, 1).is_nan());
}

#[test]
fn a_value_far_outside_the_training_range_is_pointed_out() {
    let (mut encoder, _) = fit(&table("age,n\n20,1\n,1\n80,2\n"), json!({})).unwrap();
    let warnings_for = |encoder: &Encoder, text: &str| {
        let mut warnings = Vec::new();
        finish(encoder.frame_to_score(&table(text), &mut warnings)).unwrap();
        warnings
    };
    assert_eq!(warnings_for(&encoder, "age,n\n0,1\n130,3\n,1\n"), []);
    let wild = "age,n\n30,1\n9999,1\n-999,1\n";
    let warnings = warnings_for(&encoder, wild);
    let warning = message(&warnings, WarningCode::OutOfRange);
    assert!(warning.starts_with("In 2 rows, \"age\" has a value such as 9999"), "{warning}");

    finish(encoder.grow(&table(wild), &[1], 0.0)).unwrap();
    assert_eq!(encoder.ranges()[0], Some([20.0, 9999.0]));
}

#[test]
fn a_level_in_another_case_or_width_is_that_level_if_there_is_one_such() {
    let (encoder, _) = fit(&table("x,n\nMB,1\nMb,1\nZürich,1\nガス,1\n"), json!({})).unwrap();
    let new = table("x,n\nZU\u{308}RICH,1\nｶﾞｽ,1\nMb,1\nmb,1\n");
    let frame = finish(encoder.frame(&new, None, &mut Vec::new())).unwrap();
    assert_eq!([0, 1, 2].map(|row| frame.value(0, row)), [2.0, 3.0, 1.0]);
    assert!(frame.value(0, 3).is_nan());
}

#[test]
fn dates_that_span_months_and_years_give_their_days_too() {
    let names = |text: &str| -> Vec<String> {
        let (encoder, _) = fit(&table(text), json!({})).unwrap();
        encoder.feature_names().into_iter().skip(4).map(|feature| feature.name).collect()
    };
    assert_eq!(names("at\n2024-01-05\n2024-01-20\n"), [""; 0]);
    assert_eq!(names("at\n2024-01-05\n2024-06-20\n"), ["at:dayOfMonth"]);

    let table = table("at\n2024-03-01\n2021-12-31\n");
    let (encoder, _) = fit(&table, json!({})).unwrap();
    let frame = finish(encoder.frame(&table, None, &mut Vec::new())).unwrap();
    let days = |row| [frame.value(4, row), frame.value(5, row)];
    assert_eq!([days(0), days(1)], [[0.0, 61.0], [30.0, 365.0]]);
}

#[test]
fn the_days_of_month_and_year_leave_a_linear_trend_alone() {
    let day = |row: usize| crate::table::iso_date((17_897 + row) as f64 * 86_400.0);
    for rows in [200, 600] {
        let blank = format!(",{}\n", (rows - 1) as f64 / 2.0);
        let text = lines("at,y", rows, |row| format!("{},{row}", day(row))) + &blank;
        let model = crate::testing::trained(&text, json!({ "target": "y", "algorithm": "cg" }));
        let later = crate::testing::table_like(&model, &format!("at\n{}\n", day(rows + 170)));
        let (predicted, expected) = (model.predict(&later).unwrap().values[0], rows as f64 + 170.0);
        // Within one year the penalty gives the months some of the trend. The days would take half.
        let tolerance = if rows < 366 { 0.2 } else { 0.01 };
        assert!((predicted / expected - 1.0).abs() < tolerance, "{predicted} for {expected}");
    }
}
