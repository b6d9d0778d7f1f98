//! Row objects for the small predictor, which infers nothing and so needs no drafts.

use super::builder::ColumnBuilder;
use crate::error::Result;
use crate::read::values::word;
use crate::table::{Body, Cell, ColumnSpec, Origin, Overrides, Table};

/// Takes a cell for each of a model's columns in turn, row after row.
pub struct RowConverter<'a> {
    /// Each column, and whether any row has had it.
    columns: Vec<(ColumnBuilder<'a>, bool)>,
    overrides: Overrides,
}

impl<'a> RowConverter<'a> {
    pub fn new(specs: &'a [ColumnSpec], mut overrides: Overrides) -> Self {
        word::trim_all(&mut overrides.missing);
        let column = |spec: &'a ColumnSpec| (ColumnBuilder::new(spec.with(&overrides)), false);
        Self { columns: specs.iter().map(column).collect(), overrides }
    }

    /// Allocating takes half the time of scoring one row, so this takes over the memory of a table
    /// that was converted without overrides, and had all its columns.
    pub fn reusing(earlier: Table) -> Self {
        let columns = if let Body::Columns(columns) = earlier.body { columns } else { Vec::new() };
        let columns = columns.into_iter().map(|column| (ColumnBuilder::reusing(column), false));
        Self { columns: columns.collect(), overrides: Overrides::default() }
    }

    /// Takes the next cell of a column, or `None` if the row lacks that property.
    pub fn push(&mut self, position: usize, cell: Option<Cell>) -> Result<()> {
        let (column, is_present) = &mut self.columns[position];
        *is_present |= cell.is_some();
        column.push(cell.unwrap_or(Cell::Missing))
    }

    pub fn finish(self, rows: usize) -> Table {
        let (mut columns, mut warnings) = (Vec::with_capacity(self.columns.len()), Vec::new());
        for (builder, is_present) in self.columns {
            if is_present || rows == 0 {
                let mut column = builder.finish(&mut warnings);
                column.losses.overrides = self.overrides.clone();
                columns.push(column);
            }
        }
        Table { warnings, ..Table::new(rows, Body::Columns(columns), Origin::Rows) }
    }
}
