//! Writes rows of cells as CSV, so that no cell can become a formula.

use crate::error::{Warning, WarningCode};
use crate::read::is_number;

#[derive(Debug)]
pub struct CsvWriter {
    delimiter: char,
    text: String,
    starts_row: bool,
    /// The cells that got an apostrophe.
    guarded: usize,
}

impl CsvWriter {
    pub fn new(delimiter: char) -> Self {
        Self { delimiter, text: String::new(), starts_row: true, guarded: 0 }
    }

    /// Adds a cell to the row. What a spreadsheet would run gets a leading apostrophe.
    pub fn cell(&mut self, cell: &str) {
        if !std::mem::take(&mut self.starts_row) {
            self.text.push(self.delimiter);
        }
        let guard = if is_formula(cell) { "'" } else { "" };
        self.guarded += guard.len();
        // A spreadsheet may split at another delimiter than ours, so all of them are put in quotes.
        if cell.contains(['"', '\n', '\r', ',', ';', '\t', self.delimiter]) {
            self.text.extend(["\"", guard, &cell.replace('"', "\"\""), "\""]);
        } else {
            self.text.extend([guard, cell]);
        }
    }

    pub fn end_row(&mut self) {
        self.text.push('\n');
        self.starts_row = true;
    }

    /// The text since the last call.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    /// Tells how many cells were changed, if any were.
    pub fn warning(&self) -> Option<Warning> {
        let cells = match self.guarded {
            0 => return None,
            1 => "1 cell starts".to_owned(),
            count => format!("{count} cells start"),
        };
        let message = format!(
            "{cells} like a formula, and got an apostrophe in front so that a spreadsheet does \
             not run it. Remove the apostrophe if a program is to read the file."
        );
        Some(Warning::new(WarningCode::GuardedCells, message))
    }
}

fn is_formula(cell: &str) -> bool {
    let trimmed = cell.trim();
    trimmed.starts_with(['=', '@', '＝', '＠', '＋', '－'])
        || (trimmed.starts_with(['+', '-']) && trimmed.len() > 1 && !is_number(trimmed))
        || cell.starts_with(['\t', '\r'])
}
