//! Row objects to a table. Their strings are read as the cells of a CSV file are.

use std::collections::BTreeSet;

use super::columns::{self, Context};
use super::draft::{Draft, Given, NameMap, Typing, check_width};
use super::typed::{TypedCells, kind, unusable_cell};
use crate::error::{Error, ErrorCode, Result};
use crate::options::{ColumnType, ReadOptions};
use crate::table::{Body, Origin, Places, Schema, Table};

/// Takes rows cell by cell. A column that a row lacks is missing there.
#[derive(Debug)]
pub struct RowsBuilder {
    given: Given,
    drafts: Vec<Draft>,
    positions: NameMap,
    /// Where the next cell belongs if this row is laid out like the last.
    expected: usize,
    rows: usize,
    /// The columns that hold something that is no cell.
    unusable: BTreeSet<String>,
}

impl RowsBuilder {
    pub fn new(options: &ReadOptions, like: Option<&Schema>) -> Result<Self> {
        let given = Given::new(options, like)?;
        let (drafts, positions, expected, rows, unusable) = Default::default();
        Ok(Self { given, drafts, positions, expected, rows, unusable })
    }

    /// Adds a cell to the current row.
    #[cfg(test)]
    pub fn cell(&mut self, name: &str, cell: crate::table::Cell) -> Result<()> {
        self.draft(name)?.extend([cell].into_iter())
    }

    /// Adds cells to the current row and those below it. [`Self::end_rows`] must follow.
    pub fn typed_column(&mut self, name: &str, cells: &TypedCells) -> Result<()> {
        if cells.kinds.contains(&kind::UNUSABLE) {
            self.unusable.insert(name.to_owned());
        }
        let draft = self.draft(name)?;
        if draft.typing == Typing::Contents && cells.kinds.contains(&kind::WORDS) {
            (draft.typing, draft.spec.kind) = (Typing::Option, ColumnType::Text);
        }
        draft.extend_typed(cells)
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

    #[cfg(test)]
    pub fn end_row(&mut self) {
        self.end_rows(1);
    }

    pub fn end_rows(&mut self, count: usize) {
        (self.rows, self.expected) = (self.rows + count, 0);
    }

    /// A property that is null throughout, and the parent of dotted names, stands for those.
    fn replace_null_parents(&mut self) -> Result<()> {
        let known = self.given.like.iter().flat_map(|schema| &schema.columns);
        let specs = known.chain(self.drafts.iter().map(|draft| &draft.spec));
        let is_null = |name: &&str| {
            let draft = self.positions.get(*name).map(|&position| &self.drafts[position]);
            draft.is_some_and(|draft| draft.typing != Typing::Model && draft.cells.is_blank())
        };
        let (mut parents, mut children) = (BTreeSet::new(), Vec::new());
        for name in specs.map(|spec| &spec.name) {
            for parent in name.match_indices('.').map(|(dot, _)| &name[..dot]).filter(is_null) {
                parents.insert(parent.to_owned());
                children.push(name.clone());
            }
        }
        for child in children {
            self.position(&child)?;
        }
        self.drafts.retain(|draft| !parents.contains(&draft.spec.name));
        Ok(())
    }

    pub async fn finish(mut self) -> Result<Table> {
        self.replace_null_parents()?;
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
        let mut columns = columns::finish(self.drafts, &context, &mut warnings).await?;
        for column in columns.iter_mut().filter(|it| self.unusable.contains(&it.spec.name)) {
            column.losses.fault = Some(unusable_cell(&column.spec.name));
        }
        Ok(Table { warnings, ..Table::new(self.rows, Body::Columns(columns), Origin::Rows) })
    }
}
