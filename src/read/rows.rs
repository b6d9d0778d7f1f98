//! Row objects to a table. Their strings are read as the cells of a CSV file are.

use super::columns::{self, Context};
use super::draft::{Draft, Given, NameMap, check_width};
use crate::error::{Error, ErrorCode, Result};
use crate::options::ReadOptions;
use crate::table::{Body, Cell, Origin, Places, Schema, Table};

/// Takes rows cell by cell. A column that a row lacks is missing there.
#[derive(Debug)]
pub struct RowsBuilder {
    given: Given,
    drafts: Vec<Draft>,
    positions: NameMap,
    /// Where the next cell belongs if this row is laid out like the last.
    expected: usize,
    rows: usize,
}

impl RowsBuilder {
    pub fn new(options: &ReadOptions, like: Option<&Schema>) -> Result<Self> {
        let given = Given::new(options, like)?;
        Ok(Self { given, drafts: Vec::new(), positions: NameMap::default(), expected: 0, rows: 0 })
    }

    /// Adds a cell to the current row.
    pub fn cell(&mut self, name: &str, cell: Cell) -> Result<()> {
        self.draft(name)?.push(cell)
    }

    /// Adds cells to the current row and those below it. [`Self::end_rows`] must follow.
    pub fn column<'a>(&mut self, name: &str, cells: impl Iterator<Item = Cell<'a>>) -> Result<()> {
        self.draft(name)?.extend(cells)
    }

    /// A column, filled up to the current row.
    fn draft(&mut self, name: &str) -> Result<&mut Draft> {
        let position = self.position(name)?;
        self.expected = position + 1;
        let draft = &mut self.drafts[position];
        draft.cells.resize(self.rows)?;
        Ok(draft)
    }

    fn position(&mut self, name: &str) -> Result<usize> {
        if self.drafts.get(self.expected).is_some_and(|draft| draft.spec.name == name) {
            return Ok(self.expected);
        }
        if let Some(&position) = self.positions.get(name) {
            return Ok(position);
        }
        check_width(self.drafts.len() + 1)?;
        self.positions.insert(name.to_owned(), self.drafts.len());
        self.drafts.push(self.given.draft(name));
        Ok(self.drafts.len() - 1)
    }

    pub fn end_row(&mut self) {
        self.end_rows(1);
    }

    pub fn end_rows(&mut self, count: usize) {
        (self.rows, self.expected) = (self.rows + count, 0);
    }

    pub async fn finish(mut self) -> Result<Table> {
        match &self.given.like {
            // No rows to predict give no predictions.
            Some(schema) if self.rows == 0 => {
                self.drafts = schema.columns.iter().map(|s| self.given.draft(&s.name)).collect();
            }
            None if self.drafts.is_empty() => {
                let lack = if self.rows == 0 { "There are no rows" } else { "The rows are empty" };
                let message = format!("{lack}. Pass one object a row, with a property a column.");
                return Err(Error::new(ErrorCode::EmptyData, message));
            }
            _ => self.given.check_types(&self.drafts)?,
        }
        for draft in &mut self.drafts {
            draft.cells.resize(self.rows)?;
        }
        let context =
            Context { options: &self.given.options, places: &Places::default(), delimiter: None };
        let mut warnings = Vec::new();
        let columns = columns::finish(self.drafts, &context, &mut warnings).await?;
        Ok(Table { warnings, ..Table::new(self.rows, Body::Columns(columns), Origin::Rows) })
    }
}
