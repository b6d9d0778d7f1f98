//! CSV text to a table.
//!
//! Each batch takes two steps on all threads: blocks of lines are split into cells, and then groups
//! of columns take their cells in the order of the rows.

mod block;
mod header;
mod layout;
mod record;
mod reread;
mod sample;
mod skipped;
mod titles;
mod totals;

pub use layout::given_delimiter;
pub use reread::Rereader;

use block::{Block, Fault, Noted};
use layout::{Found, Layout};
use record::BadQuote;

use super::draft::{Draft, Given, Typing, check_width};
use super::infer::{Source, infer};
use super::lines::{Batch, Extent};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::limits::MAX_CELL_BYTES;
use crate::num::{memory, parallel};
use crate::options::{Format, ReadOptions};
use crate::table::{Body, Dialect, Origin, Places, Table};

const BLOCK_BYTES: usize = 48 << 10;

#[derive(Debug)]
pub struct CsvReader {
    layout: Layout,
    drafts: Vec<Draft>,
    /// Kept between batches for their memory.
    blocks: Vec<Block>,
    places: Places,
    padded: Noted,
    skipped: Vec<u64>,
    empty: Noted,
    /// How many rows come before the first empty one.
    rows_before_empty: usize,
    /// The lines of notes below the table.
    notes: u32,
    warnings: Vec<Warning>,
}

impl CsvReader {
    /// A reader for the file that starts with `batch`, and what its first rows of data come after.
    pub fn start(batch: &Batch, given: &Given) -> Result<Option<(Self, Extent)>> {
        let Some(Found { layout, names, used, warnings }) = layout::find(batch, given)? else {
            return Ok(None);
        };
        let drafts: Vec<Draft> = names.iter().map(|name| given.draft(name)).collect();
        given.check_types(&drafts)?;
        let reader = Self {
            layout,
            drafts,
            blocks: Vec::new(),
            places: Places::default(),
            padded: Noted::default(),
            skipped: Vec::new(),
            empty: Noted::default(),
            rows_before_empty: 0,
            notes: 0,
            warnings,
        };
        Ok(Some((reader, used)))
    }

    pub fn rows(&self) -> usize {
        self.drafts[0].cells.len()
    }

    /// The least memory that the rows so far take.
    pub fn bytes(&self) -> usize {
        self.drafts.iter().map(|draft| draft.cells.bytes()).sum()
    }

    pub fn read(&mut self, batch: &Batch, given: &Given) -> Result<Extent> {
        let Layout { delimiter, least_width, .. } = self.layout;
        if batch.is_last
            && given.options.skip_footer.is_none()
            && let Some((start, notes)) = skipped::notes_below(batch.text, delimiter, least_width)
        {
            let message = format!(
                "The table is taken to end above line {}, and the notes from there on were passed \
                 over. Set `skipFooter` to the number of lines of notes to settle it.",
                batch.place(start).0,
            );
            let warning = Warning::new(WarningCode::SkippedRows, message);
            self.warnings.push(warning.settled_by("skipFooter"));
            self.notes = notes;
            return self.read_rows(&Batch { text: &batch.text[..start], ..*batch });
        }
        self.read_rows(batch)
    }

    fn read_rows(&mut self, batch: &Batch) -> Result<Extent> {
        let ranges = batch.blocks(0, BLOCK_BYTES.max(self.layout.width * 64));
        self.blocks.resize_with(self.blocks.len().max(ranges.len()), Block::default);
        // Each block is split as if it did not start within quotes, and again below if it did.
        parallel::for_each(self.blocks.iter_mut().zip(&ranges), |(block, range)| {
            block.split(batch.text, range.clone(), &self.layout, &self.drafts);
        });
        let (mut used, mut rows, mut count) = (Extent::default(), self.rows(), 0);
        for range in ranges {
            if range.start != used.bytes {
                let rest = used.bytes..range.end;
                self.blocks[count].split(batch.text, rest, &self.layout, &self.drafts);
            }
            self.note(count, rows, batch.line + used.lines);
            let block = &self.blocks[count];
            used = Extent { bytes: block.range.end, lines: used.lines + u64::from(block.lines) };
            (rows, count) = (rows + block.cells.len() / self.layout.width, count + 1);
            match block.fault {
                None => {}
                Some(Fault::Quote(BadQuote::Unclosed(opens)))
                    if !batch.is_last && batch.text.len() - opens <= MAX_CELL_BYTES =>
                {
                    break;
                }
                Some(Fault::Quote(quote)) => return Err(quote.error(batch)),
                Some(Fault::Ragged { cells }) => {
                    return Err(self.ragged(cells, batch.line + used.lines));
                }
            }
        }
        if rows >= u32::MAX as usize {
            return Err(memory::exhausted());
        }
        self.take_cells(batch.text, count)?;
        Ok(used)
    }

    /// Notes where the rows of a block are, given its first row and line.
    fn note(&mut self, block: usize, first_row: usize, first_line: u64) {
        let block = &self.blocks[block];
        for &(row, line) in &block.jumps {
            self.places.note(first_row + row as usize, first_line + u64::from(line));
        }
        if self.empty.count == 0 {
            self.rows_before_empty = first_row + block.rows_before_empty;
        }
        self.padded.add(block.padded, first_line);
        self.skipped.extend(block.skipped.iter().map(|&line| first_line + u64::from(line)));
        self.empty.add(block.empty, first_line);
    }

    fn take_cells(&mut self, text: &str, blocks: usize) -> Result<()> {
        let (blocks, width) = (&self.blocks[..blocks], self.layout.width);
        let group = (width / (8 * parallel::threads())).clamp(1, 64);
        let mut results = vec![Ok(()); width.div_ceil(group)];
        let groups = self.drafts.chunks_mut(group).zip(&mut results).enumerate();
        parallel::for_each(groups, |(index, (drafts, result))| {
            *result = blocks.iter().try_for_each(|block| {
                let mut columns = (index * group..).zip(drafts.iter_mut());
                columns.try_for_each(|(position, draft)| block.give(text, position, draft))
            });
        });
        results.into_iter().collect()
    }

    fn ragged(&self, cells: usize, line: u64) -> Error {
        let Layout { least_width, width, has_header, delimiter, .. } = self.layout;
        if let Err(too_wide) = check_width(cells) {
            return too_wide.at_line(line);
        }
        let expected = if cells < least_width { least_width } else { width };
        let model = if has_header { "the header" } else { "the first row" };
        let is_first_row = has_header && line == self.layout.lines_above + 2;
        let (remedy, option) = if cells == expected + 1 && is_first_row {
            let remedy = "If the rows start with their names, as R writes them, add a separator at \
                          the start of the header. Otherwise put quotes around cells that hold the \
                          separator, or set `delimiter`";
            (remedy.to_owned(), "delimiter")
        } else if cells > expected {
            let delimiter = char::from(delimiter).escape_default();
            let remedy = format!(
                "Put quotes around cells that hold \"{delimiter}\", set `delimiter`, or pass over \
                 titles with `skipRows`"
            );
            (remedy, "delimiter")
        } else {
            let remedy = "Give missing values empty cells, or pass over notes with `skipRows` or \
                          `skipFooter`";
            (remedy.to_owned(), "skipFooter")
        };
        let noun = if cells == 1 { "cell" } else { "cells" };
        let message =
            format!("Line {line} has {cells} {noun}, but {model} has {expected}. {remedy}.");
        Error::new(ErrorCode::RaggedRow, message).at_line(line).settled_by(option)
    }

    fn row_warnings(&mut self) {
        let (rows, Noted { count: padded, first: line }) = (self.rows(), self.padded);
        if padded > 0 && padded < rows {
            let message = format!(
                "{padded} of the {rows} rows, first on line {line}, end with more separators than \
                 there are columns. If a cell there holds the separator, put it in quotes."
            );
            self.warnings.push(Warning::new(WarningCode::Ambiguous, message));
        }
        if let Some(line) = self.skipped.first() {
            let skipped = self.skipped.len();
            let message = format!(
                "Comments, drawn lines or repeats of the header were passed over among the rows: \
                 {skipped} in all, first on line {line}."
            );
            self.warnings.push(Warning::new(WarningCode::SkippedRows, message));
        }
        let Noted { count: empty, first: line } = self.empty;
        if empty > 0 && self.rows_before_empty < rows {
            let message = format!(
                "Rows without any value were passed over: {empty} in all, first on line {line}. \
                 To keep such a row, write \"\" in one of its cells."
            );
            self.warnings.push(Warning::new(WarningCode::SkippedRows, message));
        }
    }

    pub async fn finish(mut self, given: &Given) -> Result<Table> {
        self.blocks = Vec::new();
        if self.rows() == 0 {
            let message = "The file has a header but no rows. If its one line is data, set \
                           `header` to false.";
            return Err(Error::new(ErrorCode::EmptyData, message).settled_by("header"));
        }
        self.row_warnings();
        let Self { layout, mut drafts, places, mut warnings, notes, .. } = self;
        let from_separator = |draft: &mut Draft| {
            draft.cells.is_blank() && matches!(draft.typing, Typing::Contents | Typing::Unneeded)
        };
        while drafts.len() > layout.least_width && drafts.pop_if(from_separator).is_some() {}

        let mut options = ReadOptions {
            format: Some(Format::Csv),
            delimiter: Some(char::from(layout.delimiter).into()),
            header: Some(layout.has_header),
            skip_rows: Some(layout.lines_above as u32),
            ..given.options.clone()
        };
        let (rows_read, mut totals) = (drafts[0].cells.len(), None);
        if options.skip_footer.is_none() {
            totals = totals::take_labelled(&mut drafts, &places).await?;
        }
        let rows = drafts[0].cells.len();
        let source =
            Source { options: &options, places: &places, delimiter: Some(layout.delimiter) };
        let columns = infer(drafts, &source, &mut warnings).await?;
        if options.skip_footer.is_none() && totals.is_none() {
            totals = totals::find_unlabelled(&columns, rows, &places).await;
        }
        warnings.extend(totals);
        let below = notes + (rows_read - rows) as u32;
        options.skip_footer = options.skip_footer.or((below > 0).then_some(below));
        let origin = Origin::File(Box::new(options));
        let dialect = Some(Dialect::new(layout.delimiter));
        Ok(Table { warnings, places, dialect, ..Table::new(rows, Body::Columns(columns), origin) })
    }
}
