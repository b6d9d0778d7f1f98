//! Cells that come as values, by name or as a sheet.

use super::*;
use crate::error::ErrorCode;
use crate::read::typed::kind;
use crate::read::{RowGroup, Sheet, TypedCells};
use crate::write::{Added, AddedValues, Annotator};

/// JSON's values as cells. An array stands for words.
fn typed(column: &[Value]) -> TypedCells {
    let mut cells = TypedCells::default();
    for value in column {
        let position = cells.texts.len() as f64;
        cells.texts.extend(value.as_str().or(value[0].as_str()).map(str::to_owned));
        let (kind, value) = match value {
            Value::Number(number) => (kind::NUMBER, number.as_f64().unwrap()),
            Value::String(_) => (kind::TEXT, position),
            Value::Array(_) => (kind::WORDS, position),
            Value::Object(_) => (kind::UNUSABLE, 0.0),
            _ => (0, 0.0),
        };
        cells.kinds.push(kind);
        cells.values.push(value);
    }
    cells
}

/// Groups of three rows, from column C on.
fn groups(rows: &Value) -> Vec<RowGroup> {
    let group = |rows: &[Value]| {
        let column = |at: usize| rows.iter().map(|row| row[at].clone()).collect::<Vec<_>>();
        let columns = (0..3).map(|at| ((at + 2).to_string(), typed(&column(at)))).collect();
        RowGroup { rows: rows.len(), columns }
    };
    rows.as_array().unwrap().chunks(3).map(group).collect()
}

fn sheet(rows: &Value, given: Value) -> Table {
    let mut sheet = Sheet::default();
    groups(rows).into_iter().for_each(|group| sheet.push(group).unwrap());
    task::finish(sheet.read(&options(given), None)).unwrap()
}

#[test]
fn a_sheet_has_the_layout_of_its_csv_file_and_is_written_back_in_step() {
    let rows = json!([
        ["Rents of\r\n2024"],
        [],
        ["town", "rent", "n"],
        ["Åre, \"north\"", 1.25, 1],
        ["two\nlines", 2, 1],
        ["Oslo", 4, 3],
        ["Total", 7.25, 5],
        [],
        ["Source: a guess"]
    ]);
    let table = sheet(&rows, json!({}));
    assert_eq!(names(&table), ["town", "rent", "n"]);
    assert_eq!(
        cells(&table),
        json!([["Åre, \"north\"", 1.25, 1], ["two\nlines", 2, 1], ["Oslo", 4, 3]])
    );

    let values = AddedValues::Numbers(vec![7.0, 8.0, 9.0]);
    let mut annotator = Annotator::new(&table, vec![Added { name: "y".into(), values }]);
    let start: String =
        groups(&rows).into_iter().map(|g| annotator.push_rows(g).unwrap()).collect();
    let expected =
        "town,rent,n,y\n\"Åre, \"\"north\"\"\",1.25,1,7\n\"two\nlines\",2,1,8\nOslo,4,3,9\n";
    assert_eq!(start + &annotator.finish().unwrap().0, expected);
}

#[test]
fn a_sheets_numbers_do_not_depend_on_the_decimal_mark_of_its_texts() {
    let rows = json!([["a", "b"], [1.234, "1,5"], [2.345, 2.25], [3, "7"]]);
    let table = sheet(&rows, json!({ "decimal": "," }));
    assert_eq!(cells(&table), json!([[1.234, 1.5], [2.345, 2.25], [3, 7]]));
}

fn by_name(batches: &[(&str, Value)], like: Option<&Schema>) -> Result<Table> {
    let mut builder = RowsBuilder::new(&ReadOptions::default(), like)?;
    for (name, cell) in batches {
        builder.typed_column(name, &typed(std::slice::from_ref(cell)))?;
        builder.end_rows(1);
    }
    task::finish(builder.finish())
}

#[test]
fn a_null_parent_is_no_column_and_its_children_are_missing() {
    let table = by_name(&[("geo", json!(null)), ("geo.city", json!("Oslo"))], None).unwrap();
    assert_eq!(names(&table), ["geo.city"]);
    let new = by_name(&[("geo", json!(null))], Some(&table.schema())).unwrap();
    assert_eq!((names(&new), cells(&new)), (names(&table), json!([[null]])));
}

#[test]
fn words_are_text_and_other_values_are_refused_where_they_are_needed() {
    let table = by_name(&[("tags", json!(["late"]))], None).unwrap();
    assert_eq!(table.columns()[0].spec.kind.to_string(), "text");
    let odd = [("odd", json!({})), ("tags", json!("late"))];
    let read = by_name(&odd, None).unwrap();
    let uses = read.columns().iter().map(|it| crate::read::conform(it, &it.spec, &mut Vec::new()));
    let faults: Vec<_> = uses.map(|used| used.err().map(|error| error.code())).collect();
    assert_eq!(faults, [Some(ErrorCode::BadValue), None]);
}
