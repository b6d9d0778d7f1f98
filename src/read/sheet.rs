//! A sheet to a table: typed cells by position, among titles, headers, totals and notes.
//!
//! The CSV reader has the rules for where a table lies, so it is shown the sheet as text. The rows
//! that it keeps then get their cells from the sheet itself, and no value depends on that text.

use std::collections::BTreeSet;

use super::typed::{RowGroup, kind, unusable_cell};
use super::{Reader, State};
use crate::error::{Error, ErrorCode, Result};
use crate::options::{Format, ReadOptions};
use crate::table::{Cell, Origin, Schema, Table};
use crate::task::pause;

/// Rows whose columns are named by their positions: "0", "1" and so on.
#[derive(Debug, Default)]
pub struct Sheet {
    groups: Vec<RowGroup>,
    positions: BTreeSet<usize>,
}

impl Sheet {
    pub fn push(&mut self, group: RowGroup) -> Result<()> {
        for (name, cells) in &group.columns {
            let position = name.parse().ok().filter(|_| !cells.kinds.contains(&kind::UNUSABLE));
            self.positions.insert(position.ok_or_else(|| unusable_cell(name))?);
        }
        self.groups.push(group);
        Ok(())
    }

    /// Those of the columns that are in use, from left to right.
    fn names(&self) -> Vec<String> {
        self.positions.iter().map(usize::to_string).collect()
    }

    /// Each group of rows, as a line of CSV for each row.
    pub fn spelled(&self) -> impl Iterator<Item = Vec<String>> {
        let names = self.names();
        self.groups.iter().map(move |group| group.cells(&names).map(|row| line(&row)).collect())
    }

    pub async fn read(self, options: &ReadOptions, like: Option<&Schema>) -> Result<Table> {
        let (format, delimiter) = (Some(Format::Csv), Some(",".to_owned()));
        let mut reader = Reader::new(&ReadOptions { format, delimiter, ..options.clone() }, like)?;
        // The group and the row within it that each line belongs to.
        let mut owners = Vec::new();
        for (group, rows) in self.spelled().enumerate() {
            for (row, text) in rows.iter().enumerate() {
                owners.extend(text.matches('\n').map(|_| (group, row)));
            }
            reader.push(rows.concat().as_bytes())?;
            pause().await;
        }
        let Reader { mut lines, mut parser } = reader;
        lines.finish(&mut |batch| parser.read(&batch))?;
        let State::Csv(mut csv) = parser.state else {
            let message = "The sheet is empty: it has no rows.";
            return Err(Error::new(ErrorCode::EmptyData, message).settled_by("sheet"));
        };

        let kept: Vec<_> = csv.lines().map(|line| owners[line as usize - 1]).collect();
        for (draft, name) in csv.drafts().iter_mut().zip(self.names()) {
            let column: Vec<_> = self.groups.iter().map(|group| group.columns.get(&name)).collect();
            *draft = parser.given.draft(&draft.spec.name);
            draft.extend(kept.iter().map(|&(group, row): &(usize, usize)| {
                column[group].map_or(Cell::Missing, |cells| cells.get(row))
            }))?;
            pause().await;
        }
        drop(self);
        let mut table = csv.finish(&parser.given).await?;
        if let Origin::File(settled) = &mut table.origin {
            (settled.format, settled.delimiter) = (None, None);
        }
        Ok(table)
    }
}

/// Every text is in quotes, and every line break is `\n`.
fn line(cells: &[Cell]) -> String {
    let spelled = cells.iter().map(|&cell| match cell {
        Cell::Text(text) if !text.is_empty() => {
            let text = text.replace('"', "\"\"").replace("\r\n", "\n").replace('\r', "\n");
            format!("\"{text}\"").into()
        }
        _ => cell.spelled(),
    });
    spelled.collect::<Vec<_>>().join(",") + "\n"
}
