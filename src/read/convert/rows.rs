//! Row objects for the small predictor.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::column::KnownColumn;
use crate::error::Result;
use crate::read::rows::Cell;
use crate::table::{Body, Column, Origin, Schema, Table};

/// Takes row objects for a model, cell by cell. Columns that it does not know are passed over.
pub struct KnownRows<'a> {
    schema: &'a Schema,
    /// For each of the schema's columns, once it has come.
    columns: Vec<Option<KnownColumn<'a>>>,
    /// What is left of an earlier table.
    spare: Peekable<IntoIter<Column>>,
    expected: usize,
    rows: usize,
}

impl<'a> KnownRows<'a> {
    /// Allocating takes half the time of scoring one row, so it reuses the memory of `earlier`,
    /// which was finished with the same schema.
    pub fn new(schema: &'a Schema, earlier: Option<Table>) -> Self {
        let spare = match earlier.map(|table| table.body) {
            Some(Body::Columns(columns)) => columns,
            _ => Vec::new(),
        };
        let columns = schema.columns.iter().map(|_| None).collect();
        Self { schema, columns, spare: spare.into_iter().peekable(), expected: 0, rows: 0 }
    }

    pub fn cell(&mut self, name: &str, cell: Cell) -> Result<()> {
        let specs = &self.schema.columns;
        let mut positions = (self.expected..specs.len()).chain(0..self.expected);
        let Some(position) = positions.find(|&position| specs[position].name == name) else {
            return Ok(());
        };
        self.expected = position + 1;
        let column = self.columns[position].get_or_insert_with(|| {
            let mut column = KnownColumn::new(&specs[position]);
            if let Some(earlier) = self.spare.next_if(|earlier| earlier.spec.name == name) {
                column.reuse(earlier);
            }
            column
        });
        pad(column, self.rows)?;
        if column.rows == self.rows { column.push(cell) } else { Ok(()) }
    }

    pub fn end_row(&mut self) {
        (self.rows, self.expected) = (self.rows + 1, 0);
    }

    pub fn finish(self) -> Result<Table> {
        let (mut columns, mut warnings) = (Vec::with_capacity(self.columns.len()), Vec::new());
        for (spec, column) in self.schema.columns.iter().zip(self.columns) {
            if let Some(mut column) = column.or((self.rows == 0).then(|| KnownColumn::new(spec))) {
                pad(&mut column, self.rows)?;
                columns.push(column.finish(&mut warnings));
            }
        }
        Ok(Table { warnings, ..Table::new(self.rows, Body::Columns(columns), Origin::Rows) })
    }
}

fn pad(column: &mut KnownColumn, rows: usize) -> Result<()> {
    (column.rows..rows).try_for_each(|_| column.push(Cell::Missing))
}
