//! New data, read as a model's training data was.

use super::*;
use crate::error::ErrorCode;
use crate::read::{KnownRows, conform, read_like};
use crate::table::{Body, Origin};

const TRAINING: &str = "zip;price;day;region;paid;y\n\
    007;1,5;13/01/2024;NA;Yes;1\n\
    12;2.000;02/03/2024;EU;No;0\n";

fn like(text: &str, schema: &Schema) -> Result<Table> {
    read_like(text.as_bytes(), &ReadOptions::default(), Some(schema))
}

/// The first column of `text`, read on its own and then conformed to the training column.
fn conformed(text: &str) -> Result<Value> {
    let (schema, own) = (table(TRAINING).schema(), table(text));
    let given = &own.columns()[0];
    let spec = schema.columns.iter().find(|spec| spec.name == given.spec.name).unwrap();
    let column = conform(given, spec, &mut Vec::new())?.unwrap_or_else(|| given.clone());
    Ok(super::column(&Table::new(own.rows(), Body::Columns(vec![column]), Origin::Rows), 0))
}

#[test]
fn a_file_row_objects_and_the_predictor_all_follow_the_model() {
    let schema = table(TRAINING).schema();
    let schema: Schema = serde_json::from_value(json!(schema)).unwrap();
    let expected = json!([["12", 1234, "2024-04-03", "NA", "Yes"]]);
    let file = like("zip,price,day,region,paid\n12,1.234,03/04/2024,NA,TRUE\n", &schema).unwrap();
    assert_eq!((cells(&file), codes(&file)), (expected.clone(), vec![]));

    let row = [
        ("zip", Cell::Number(12.0)),
        ("price", Cell::Text("1.234")),
        ("day", Cell::Text("03/04/2024")),
        ("region", Cell::Text(" NA")),
        ("paid", Cell::Boolean(true)),
    ];
    assert_eq!(cells(&of_rows(&[&row], Some(&schema))), expected);
    let mut known = KnownRows::new(&schema, None);
    known.cell("extra", Cell::Number(1.0)).unwrap();
    row.iter().rev().for_each(|&(name, cell)| known.cell(name, cell).unwrap());
    known.end_row();
    let first = known.finish().unwrap();
    assert_eq!(cells(&first), expected);

    let mut known = KnownRows::new(&schema, Some(first));
    row.iter().for_each(|&(name, cell)| known.cell(name, cell).unwrap());
    known.end_row();
    assert_eq!(cells(&known.finish().unwrap()), expected, "reused memory leaves no trace");
}

#[test]
fn what_cannot_be_used_is_missing_with_a_warning() {
    let schema = table(TRAINING).schema();
    let new = like("price,note\ncheap,03/04/2024\n", &schema).unwrap();
    assert_eq!(column(&new, 0), json!([null]));
    assert_warns(&new, WarningCode::StrayValues, Some("types"), "\"cheap\" (line 2)");
    let other_order = like("day\n01/13/2024\n", &schema).unwrap();
    assert_warns(&other_order, WarningCode::StrayValues, Some("dateOrder"), "01/13/2024");

    let mut known = KnownRows::new(&schema, None);
    known.end_row();
    known.cell("price", Cell::Text("12%")).unwrap();
    known.end_row();
    let rows = known.finish().unwrap();
    assert_eq!(cells(&rows), json!([[null], [null]]));
    assert_warns(&rows, WarningCode::StrayValues, Some("types"), "\"12%\" (row 2)");
}

#[test]
fn fractions_where_training_had_per_cents_are_pointed_out() {
    let schema = table("rate\n12%\n7%\n").schema();
    assert_warns(&like("rate\n0.12\n", &schema).unwrap(), WarningCode::Ambiguous, None, "per cent");
    assert_eq!(codes(&like("rate\n0.5\n12\n", &schema).unwrap()), []);
}

#[test]
fn lines_that_could_be_a_table_are_read_in_the_models_sparse_format() {
    let (vw, libsvm) = (table("1 |a x\n").schema(), table("1 3:1\n").schema());
    assert_eq!(like("id1|a x\nid2|a y\n", &vw).unwrap().format(), "vw");
    assert_eq!(like("0\n", &libsvm).unwrap().format(), "libsvm");
    assert_eq!(like("a,b\n1,2\n", &vw).unwrap().format(), "csv");
}

#[test]
fn the_predictor_does_not_guess_a_date_order() {
    let schema = table("day\n2024-01-31\n").schema();
    let mut known = KnownRows::new(&schema, None);
    let error = known.cell("day", Cell::Text("03/04/2024")).unwrap_err();
    assert_eq!(error.code(), ErrorCode::Ambiguous);
}

#[test]
fn a_header_is_known_by_the_models_names() {
    let schema = table("fruit,y\nfig,1\n").schema();
    assert_eq!(
        cells(&like("fruit\nfruit\nkiwi\n", &schema).unwrap()),
        json!([["fruit"], ["kiwi"]])
    );
    let years = table_with("2019,2021\n1,2\n", json!({ "header": true })).schema();
    assert_eq!(names(&like("2021,2019\n5,6\n", &years).unwrap()), ["2021", "2019"]);
}

#[test]
fn a_training_file_is_read_the_same_wherever_its_names_stand() {
    for (text, json) in [
        ("x\tp,c1\ny,\tq\n", json!({ "header": false })),
        ("size\n\nsize,rent\n30,900\n41,950\n", json!({})),
        ("a,b\n\na;b;c\n1;2;3\n4;5;6\n", json!({})),
        ("k,c,\n.,b,c\n1,2.5,x\n0,3,y\n", json!({})),
    ] {
        let first = table_with(text, json.clone());
        let again = read_like(text.as_bytes(), &options(json), Some(&first.schema())).unwrap();
        assert_eq!((names(&again), cells(&again)), (names(&first), cells(&first)), "{text:?}");
    }
}

#[test]
fn columns_without_a_header_go_by_position_with_or_without_the_target() {
    let schema = Schema { target: Some(0), ..table("1,red,5\n0,blue,6\n").schema() };
    assert_eq!(names(&like("1,green,5\n", &schema).unwrap()), ["c0", "c1", "c2"]);
    assert_eq!(names(&like("green,5\n", &schema).unwrap()), ["c1", "c2"]);
    assert_eq!(names(&like("green,\n", &schema).unwrap()), ["c1", "c2"]);
    assert_eq!(names(&like("c2,c1\n5,green\n", &schema).unwrap()), ["c2", "c1"]);
    for text in ["green\n", "9,1,green,5\n"] {
        assert_eq!(like(text, &schema).unwrap_err().code(), ErrorCode::MissingColumn, "{text}");
    }
    let words = Schema { target: Some(1), ..table("red,1\nblue,0\n").schema() };
    assert_eq!(cells(&like("green\n", &words).unwrap()), json!([["green"]]));
}

#[test]
fn a_table_read_on_its_own_is_converted_if_nothing_was_lost() {
    assert_eq!(conformed("zip\n12\n1.5\n").unwrap(), json!(["12", "1.5"]));
    assert_eq!(conformed("price\n007\n1,5\n").unwrap(), json!([7, 1.5]));
    assert_eq!(conformed("price\n2.5\n").unwrap(), json!([2.5]));
    assert_eq!(conformed("paid\n1\n0\n").unwrap(), json!(["Yes", "No"]));
    assert_eq!(conformed("paid\ntrue\nTRUE\nfalse\n").unwrap(), json!(["Yes", "Yes", "No"]));
}

#[test]
fn a_table_that_lost_what_the_model_needs_names_like() {
    for text in [
        "zip\n1.50\n",
        "zip\n2024-01-31\n",
        "price\n1.234\n",
        "day\n03/04/2024\n",
        "region\n1\nNA\n",
    ] {
        let error = conformed(text).unwrap_err();
        assert_eq!(error.code(), ErrorCode::ColumnType, "{text}");
        assert!(error.to_string().contains("`like`"), "{error}");
    }
}
