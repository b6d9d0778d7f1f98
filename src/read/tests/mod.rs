//! Tests of reading, from bytes to the values that a table shows.

mod arrays;
mod columns;
mod docs;
mod layout;
mod like;
mod properties;
mod refusals;
mod shortcuts;
mod sparse;
mod totals;
mod typed;
mod values;

use serde_json::{Value, json};

use super::{Cell, Reader, RowsBuilder, read};
use crate::error::{Error, Result, WarningCode};
use crate::options::ReadOptions;
use crate::table::{Schema, Table};
use crate::task;

fn options(json: Value) -> ReadOptions {
    ReadOptions::from_json(json).unwrap()
}

#[track_caller]
fn table(text: &str) -> Table {
    table_with(text, json!({}))
}

#[track_caller]
fn table_with(text: &str, json: Value) -> Table {
    match read(text.as_bytes(), &options(json)) {
        Ok(table) => table,
        Err(error) => panic!("{text:?} was refused: {error}"),
    }
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> Error {
    read(bytes.as_ref(), &ReadOptions::default()).map(|table| cells(&table)).unwrap_err()
}

fn in_chunks(bytes: &[u8], size: usize, options: &ReadOptions) -> Result<Table> {
    let mut reader = Reader::new(options, None)?;
    bytes.chunks(size).try_for_each(|chunk| reader.push(chunk))?;
    task::finish(reader.finish())
}

fn of_rows(rows: &[&[(&str, Cell)]], like: Option<&Schema>) -> Table {
    let mut builder = RowsBuilder::new(&ReadOptions::default(), like).unwrap();
    for row in rows {
        row.iter().for_each(|&(name, cell)| builder.cell(name, cell).unwrap());
        builder.end_row();
    }
    task::finish(builder.finish()).unwrap()
}

/// A table whose second column, `x`, has these cells, each in quotes.
#[track_caller]
fn column_table(cells: &[&str]) -> Table {
    let rows: String = cells.iter().map(|cell| format!("7,\"{cell}\"\n")).collect();
    table(&format!("key,x\n{rows}"))
}

/// All values, row by row. Whole numbers are given as integers, so that tests can write them so.
fn cells(table: &Table) -> Value {
    let mut rows = json!(table.preview(usize::MAX));
    for cell in rows.as_array_mut().unwrap().iter_mut().flat_map(|row| row.as_array_mut().unwrap())
    {
        if let Some(whole) = cell.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 1e18) {
            *cell = json!(whole as i64);
        }
    }
    rows
}

fn column(table: &Table, position: usize) -> Value {
    cells(table).as_array().unwrap().iter().map(|row| row[position].clone()).collect()
}

fn names(table: &Table) -> Vec<&str> {
    table.column_info().iter().map(|column| column.name).collect()
}

fn types(table: &Table) -> Vec<String> {
    table.column_info().iter().map(|column| column.kind.to_string()).collect()
}

fn codes(table: &Table) -> Vec<WarningCode> {
    table.warnings.iter().map(|warning| warning.code).collect()
}

/// Checks that the table's one warning has this code, names this option and says `words`.
#[track_caller]
fn assert_warns(table: &Table, code: WarningCode, option: Option<&str>, words: &str) {
    let [warning] = &table.warnings[..] else { panic!("warnings: {:?}", table.warnings) };
    assert_eq!((warning.code, warning.option.as_deref()), (code, option), "{}", warning.message);
    assert!(warning.message.contains(words), "{}", warning.message);
}

/// Everything that a caller can see of a table or an error.
fn outcome(result: &Result<Table>) -> Value {
    match result {
        Ok(table) => json!([table.column_info(), cells(table), table.warnings, table.schema()]),
        Err(error) => json!(error),
    }
}
