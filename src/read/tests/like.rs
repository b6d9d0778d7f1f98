//! New data, read as a model's training data was.

use super::*;
use crate::error::ErrorCode;
use crate::read::{RowConverter, conform, read_examples, read_like};
use crate::table::{Body, Origin, Overrides};

const TRAINING: &str = "zip;price;day;region;paid;y\n\
    007;1,5;13/01/2024;NA;Yes;1\n\
    12;2.000;02/03/2024;EU;No;0\n";

fn like(text: &str, schema: &Schema) -> Result<Table> {
    read_like(text.as_bytes(), &ReadOptions::default(), Some(schema))
}

/// One row, as the predictor reads it for the schema's first columns.
fn converted(schema: &Schema, row: &[Cell], overrides: Overrides) -> Table {
    let mut converter = RowConverter::new(&schema.columns[..row.len()], overrides);
    row.iter().enumerate().for_each(|(at, &cell)| converter.push(at, Some(cell)).unwrap());
    converter.finish(1)
}

/// The first column, once a model of `schema` takes it up.
fn used(own: &Table, schema: &Schema) -> Result<Value> {
    let given = &own.columns()[0];
    let spec = schema.columns.iter().find(|spec| spec.name == given.spec.name).unwrap();
    let column = conform(given, spec, &mut Vec::new())?.unwrap_or_else(|| given.clone());
    Ok(super::column(&Table::new(own.rows(), Body::Columns(vec![column]), Origin::Rows), 0))
}

/// The first column of `text`, read on its own and then conformed to the training column.
fn conformed(text: &str) -> Result<Value> {
    used(&table(text), &table(TRAINING).schema())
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
    let first = converted(&schema, &row.map(|(_, cell)| cell), Overrides::default());
    assert_eq!(cells(&first), expected);

    let mut again = RowConverter::reusing(first);
    row.iter().enumerate().for_each(|(at, &(_, cell))| again.push(at, Some(cell)).unwrap());
    assert_eq!(cells(&again.finish(1)), expected, "reused memory leaves no trace");
}

#[test]
fn what_cannot_be_used_is_missing_with_a_warning() {
    let schema = table(TRAINING).schema();
    let new = like("price,note\ncheap,03/04/2024\n", &schema).unwrap();
    assert_eq!(column(&new, 0), json!([null]));
    assert_warns(&new, WarningCode::StrayValues, Some("types"), "\"cheap\" (line 2)");
    let other_order = like("day\n01/13/2024\n", &schema).unwrap();
    assert_warns(&other_order, WarningCode::StrayValues, Some("dateOrder"), "01/13/2024");

    let mut converter = RowConverter::new(&schema.columns[1..2], Overrides::default());
    [None, Some(Cell::Text("12%"))].into_iter().for_each(|cell| converter.push(0, cell).unwrap());
    let rows = converter.finish(2);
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
fn a_cell_that_the_spec_cannot_settle_is_an_error_beside_any_other() {
    for (training, open, proof, option, setting, value) in [
        ("2024-01-31", "03/04/2024", "25/04/2024", "dateOrder", "dmy", json!("2024-04-03")),
        ("7", "1,234", "2,5", "decimal", ",", json!(1.234)),
    ] {
        let schema = table(&format!("x;n\n{training};1\n")).schema();
        let (text, given) = (format!("x;n\n{open};1\n{proof};1\n"), json!({ option: setting }));
        let on_each_path = |options: &ReadOptions| {
            [
                read_like(text.as_bytes(), options, Some(&schema)).unwrap(),
                read(text.as_bytes(), options).unwrap(),
                converted(&schema, &[Cell::Text(open)], options.into()),
            ]
            .map(|table| used(&table, &schema))
        };
        for result in on_each_path(&ReadOptions::default()) {
            let error = result.unwrap_err();
            assert_eq!((error.code(), error.option()), (ErrorCode::Ambiguous, Some(option)));
        }
        for result in on_each_path(&options(given)) {
            assert_eq!(result.unwrap()[0], value);
        }
    }
}

#[test]
fn an_odd_row_changes_no_other() {
    let schema = table("x;n\n1,000.25;1\n").schema();
    let new = like("x;n\n20,000;1\n45,00;1\n", &schema).unwrap();
    assert_eq!(column(&new, 0), json!([20_000, 45]));
    assert_warns(&new, WarningCode::Ambiguous, Some("decimal"), "\"45,00\" (line 3)");
}

#[test]
fn a_schema_is_read_by_its_own_word_lists_and_saves_them_once() {
    let mut saved = json!(table("a,b\n1,2\n").schema());
    assert!(saved["columns"][1].get("words").is_none());
    saved["columns"][0]["words"]["markers"] = json!(["gone"]);
    let schema: Schema = serde_json::from_value(saved).unwrap();
    let new = like("a,b\n1,gone\n2,?\n", &schema).unwrap();
    assert_warns(&new, WarningCode::StrayValues, Some("types"), "missing: \"?\" (line 3).");
}

#[test]
fn new_dates_are_read_as_the_column_s_own_were() {
    for (training, cell, expected) in [
        ("02/12/45\n25/01/99", "25/01/44", json!("1944-01-25")),
        ("1931-05-06", "25/01/35", json!("1935-01-25")),
        ("2024-01-31", "1700000000000", json!("2023-11-14T22:13:20")),
        ("2024-01-31", "2024-02-03T00:00+01:00", json!("2024-02-03")),
        ("2024-01-31", "10:42", json!(null)),
        ("1-Jan\n1-Feb", "Mar-15", json!("2000-03-15")),
        ("2024-01-31", "202403", json!("2024-03-01")),
        ("10:42", "2024-02-03 09:15", json!("09:15:00")),
        ("1-Jan\n1-Feb", "2023-03-05", json!("2000-03-05")),
    ] {
        let schema = table(&format!("x\n{training}\n")).schema();
        let new = converted(&schema, &[Cell::Text(cell)], Overrides::default());
        assert_eq!(cells(&new)[0][0], expected, "{cell} after {training}");
    }
}

#[test]
fn every_line_given_to_the_predictor_must_hold_a_row() {
    for line in ["1 |a x", "1 3:1"] {
        let schema = table(&format!("{line}\n")).schema();
        assert_eq!(read_examples("", 0, &schema, None).unwrap().rows(), 0);
        assert_eq!(
            read_examples(&format!("{line}\n{line}\n"), 2, &schema, None).unwrap().rows(),
            2
        );
        let error = read_examples(&format!("{line}\n\n{line}\n"), 3, &schema, None).unwrap_err();
        assert_eq!((error.code(), error.line()), (ErrorCode::BadLine, Some(2)));
    }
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

#[test]
fn amounts_of_time_and_truth_values_are_read_as_programs_write_them() {
    let schema =
        table("taken,clock,flag\n0 days 00:01:30.500000,01:00:00,1\n1 days 02:00:00,14:30:05,0\n")
            .schema();
    let rows = "taken,clock,flag\n-1 days +23:00:00,25:00:00,True\n\"2 days, 0:00:01\",0 days 00:01:00,FALSE\n";
    let read = like(rows, &schema).unwrap();
    let values = |at: usize| {
        let mut out = [0.0; 2];
        read.columns()[at].values.fill(0, &mut out);
        out
    };
    assert_eq!([0, 1, 2].map(values), [[-3600.0, 172_801.0], [90_000.0, 60.0], [1.0, 0.0]]);
    assert_eq!(
        column(&column_table(&["9999-12-31", "2024-01-31"]), 1),
        json!(["9999-12-31", "2024-01-31"])
    );
}
