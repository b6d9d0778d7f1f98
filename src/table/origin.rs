//! Where a table's rows came from, so that messages can point at them and a file can be written back.

use std::ops::Range;

use crate::options::ReadOptions;

/// What a table was read from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A file, with the options that its contents settled filled in.
    File(Box<ReadOptions>),
    Rows,
    Arrays,
}

/// How the lines of a CSV file are split into cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialect {
    pub separator: Separator,
    /// Cells may stand in single quotes, as well as in double ones.
    pub single_quotes: bool,
}

/// What stands between two cells.
#[derive(Clone, Debug, PartialEq)]
pub enum Separator {
    Byte(u8),
    /// A run of at least this many spaces, or one that holds a tab.
    Spaces(usize),
    /// The spaces at these positions of every line, counted in characters.
    Aligned(Vec<Range<usize>>),
}

impl Dialect {
    /// Cells between this byte, in double quotes where they need them.
    pub fn new(delimiter: u8) -> Self {
        Self { separator: Separator::Byte(delimiter), single_quotes: false }
    }

    #[inline(always)]
    pub fn is_quote(&self, byte: u8) -> bool {
        byte == b'"' || (byte == b'\'' && self.single_quotes)
    }

    /// The separator as the `delimiter` option gives it.
    pub fn delimiter(&self) -> u8 {
        match self.separator {
            Separator::Byte(byte) => byte,
            Separator::Spaces(_) | Separator::Aligned(_) => b' ',
        }
    }
}

/// The line on which each row starts. Without any entry, rows are counted instead.
#[derive(Clone, Debug, Default)]
pub struct Places {
    /// A row and its line, wherever that is not the line after the previous row's.
    jumps: Vec<(usize, u64)>,
}

impl Places {
    pub fn note(&mut self, row: usize, line: u64) {
        if self.line(row) != Some(line) {
            self.jumps.push((row, line));
        }
    }

    pub fn line(&self, row: usize) -> Option<u64> {
        let before = self.jumps.partition_point(|&(from, _)| from <= row);
        let &(from, line) = self.jumps.get(before.checked_sub(1)?)?;
        Some(line + (row - from) as u64)
    }

    /// The places of some of the rows, which then follow each other.
    pub fn of_rows(&self, rows: &[usize]) -> Self {
        let mut places = Self::default();
        for (new, &old) in rows.iter().enumerate() {
            self.line(old).into_iter().for_each(|line| places.note(new, line));
        }
        places
    }

    /// Such as "line 7", or "row 7" where there are no lines.
    pub fn name(&self, row: usize) -> String {
        self.line(row).map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"))
    }
}
