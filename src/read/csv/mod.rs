//! CSV text to a table.
//!
//! Each batch takes two steps on all threads: blocks of lines are split into cells, and then groups
//! of columns take their cells in the order of the rows.

mod block;
mod cell;
mod layout;
mod record;
mod reread;
mod rows;
mod skipped;
mod totals;

pub use layout::given_delimiter;
pub use reread::Rereader;

use std::ops::Range;

use block::Block;
use cell::BadQuote;
use layout::{Found, Layout};
use rows::{Fault, Oddities};
use totals::Totals;

use super::columns::{self, Context};
use super::draft::{Draft, Given, Typing, check_width};
use super::lines::{Batch, Extent};
use crate::error::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::limits::{self, MAX_CELL_BYTES};
use crate::num::{memory, parallel};
use crate::options::{Decimal, Format, ReadOptions};
use crate::table::{Body, Origin, Places, Separator, Table};
use crate::wording::quote;

const BLOCK_BYTES: usize = 48 << 10;
const FIRST_BYTES: usize = 16 << 10;

#[derive(Debug)]
pub struct CsvReader {
    layout: Layout,
    drafts: Vec<Draft>,
    /// Kept between batches for their memory.
    blocks: Vec<Block>,
    places: Places,
    oddities: Oddities,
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
            oddities: Oddities::default(),
            notes: 0,
            warnings,
        };
        Ok(Some((reader, used)))
    }

    pub fn rows(&self) -> usize {
        self.drafts[0].cells.len()
    }

    /// The line on which each row so far starts.
    pub fn lines(&self) -> impl Iterator<Item = u64> {
        (0..self.rows()).filter_map(|row| self.places.line(row))
    }

    pub fn drafts(&mut self) -> &mut [Draft] {
        &mut self.drafts
    }

    /// The least memory that the rows so far take.
    pub fn bytes(&self) -> usize {
        self.drafts.iter().map(|draft| draft.cells.bytes()).sum()
    }

    pub fn read(&mut self, batch: &Batch, given: &Given) -> Result<Extent> {
        let Layout { dialect, least_width, skipped, .. } = &self.layout;
        if batch.is_last
            && given.options.skip_footer.is_none()
            && let Some((start, notes)) = skipped.notes_below(batch.text, dialect, *least_width)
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
        // The first rows go ahead, to show the columns their words and patterns.
        let mut first = Extent::default();
        if self.rows() == 0 {
            first = self.read_blocks(batch, batch.blocks(FIRST_BYTES).take(1).collect())?;
        }
        let (rest, size) = (batch.after(first), BLOCK_BYTES.max(self.layout.width * 64));
        Ok(first + self.read_blocks(&rest, rest.blocks(size).collect())?)
    }

    fn read_blocks(&mut self, batch: &Batch, ranges: Vec<Range<usize>>) -> Result<Extent> {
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
            let (block, line) = (&self.blocks[count].rows, batch.line + used.lines);
            for &(row, offset) in &block.jumps {
                self.places.note(rows + row as usize, line + u64::from(offset));
            }
            self.oddities.add(&block.oddities, rows, line);
            used = Extent { bytes: block.range.end, lines: used.lines + u64::from(block.lines) };
            (rows, count) = (rows + block.count, count + 1);
            match block.fault {
                None => {}
                Some(Fault::Quote(BadQuote::Unclosed(opens)))
                    if !batch.is_last && batch.text.len() - opens <= MAX_CELL_BYTES =>
                {
                    break;
                }
                Some(fault) => return Err(self.error(fault, batch, batch.line + used.lines)),
            }
        }
        if rows >= u32::MAX as usize {
            return Err(memory::exhausted());
        }
        self.take_cells(batch.text, count)?;
        Ok(used)
    }

    #[inline(never)]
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

    /// The error for the row on `line`.
    fn error(&self, fault: Fault, batch: &Batch, line: u64) -> Error {
        let too_long = |line: u64, remedy: &str| {
            let what = format!("A cell on line {line}");
            limits::exceeded(&what, MAX_CELL_BYTES, "bytes", remedy).at_line(line)
        };
        match fault {
            Fault::Quote(BadQuote::Unclosed(opens)) if !batch.is_last => {
                too_long(batch.place(opens).0, "Does it lack its closing quote?")
            }
            Fault::Quote(quote) => quote.error(batch),
            Fault::LongCell { position } => {
                let name = &self.drafts[position].spec.name;
                too_long(line, &format!("Shorten it, in column {}.", quote(name))).in_column(name)
            }
            Fault::Ragged { cells } => {
                check_width(cells).err().unwrap_or_else(|| self.ragged(cells, line)).at_line(line)
            }
        }
    }

    fn ragged(&self, cells: usize, line: u64) -> Error {
        let Layout { least_width, width, header_rows, lines_above, ref dialect, .. } = self.layout;
        let expected = if cells < least_width { least_width } else { width };
        let model = if header_rows > 0 { "the header" } else { "the first row" };
        let is_first_row = header_rows > 0 && line == lines_above + 2;
        let remedy = match dialect.separator {
            Separator::Aligned(_) | Separator::Spaces(_) => {
                "Keep the columns aligned, put quotes around cells that hold spaces and write NA \
                 for missing values, or pass over notes with `skipFooter`"
                    .to_owned()
            }
            Separator::Byte(_) if cells == expected + 1 && is_first_row => {
                "If the rows start with their names, as R writes them, add a separator at the \
                 start of the header. Otherwise put quotes around cells that hold the separator, \
                 or set `delimiter`"
                    .to_owned()
            }
            Separator::Byte(delimiter) if cells > expected => format!(
                "Put quotes around cells that hold \"{}\", set `delimiter`, or pass over titles \
                 with `skipRows`",
                char::from(delimiter).escape_default()
            ),
            Separator::Byte(_) => {
                "Set `delimiter` to what stands between the rows' cells, or pass \
                                   over titles with `skipRows`"
                    .to_owned()
            }
        };
        let option = if dialect.delimiter() == b' ' { "skipFooter" } else { "delimiter" };
        let noun = if cells == 1 { "cell" } else { "cells" };
        let message =
            format!("Line {line} has {cells} {noun}, but {model} has {expected}. {remedy}.");
        Error::new(ErrorCode::RaggedRow, message).settled_by(option)
    }

    pub async fn finish(self, given: &Given) -> Result<Table> {
        let Self { layout, mut drafts, blocks, mut places, oddities, mut warnings, notes } = self;
        drop(blocks);
        if oddities.filled_rows == 0 {
            let message = "The file has a header but no rows. If its one line is data, set \
                           `header` to false.";
            return Err(Error::new(ErrorCode::EmptyData, message).settled_by("header"));
        }
        warnings.extend(oddities.warnings());
        drafts.iter_mut().try_for_each(|draft| draft.cells.resize(oddities.filled_rows))?;
        let from_separator = |draft: &mut Draft| {
            draft.cells.is_blank() && matches!(draft.typing, Typing::Contents | Typing::Unneeded)
        };
        while drafts.len() > layout.least_width && drafts.pop_if(from_separator).is_some() {}

        let delimiter = layout.dialect.delimiter();
        let totals = if given.options.skip_footer == Some(0) {
            Totals::default()
        } else {
            let usual_mark = if delimiter == b';' { Decimal::Comma } else { Decimal::Point };
            Totals::find(&drafts, given.options.decimal.unwrap_or(usual_mark)).await
        };
        // A model's results must stay in step with the rows, so for it they are only marked.
        let (mut kept_totals, mut footer) = (Vec::new(), notes);
        if given.like.is_some() {
            kept_totals = totals.rows();
        } else {
            warnings.extend(totals.warnings(&drafts, &places));
            footer += totals.remove(&mut drafts, &mut places).await? as u32;
        }
        let options = ReadOptions {
            format: Some(Format::Csv),
            delimiter: Some(char::from(delimiter).into()),
            header: Some(layout.header_rows > 0),
            header_rows: given
                .options
                .header_rows
                .or(Some(layout.header_rows).filter(|&rows| rows > 1)),
            skip_rows: Some(layout.lines_above as u32),
            skip_footer: given.options.skip_footer.or(Some(footer).filter(|&lines| lines > 0)),
            ..given.options.clone()
        };
        let rows = drafts[0].cells.len();
        let context = Context { options: &options, places: &places, delimiter: Some(delimiter) };
        let columns = columns::finish(drafts, &context, &mut warnings).await?;
        if given.options.skip_footer.is_none() && given.like.is_none() && totals.is_empty() {
            warnings.extend(totals::find_unlabelled(&columns, rows, &places).await);
        }
        let table = Table::new(rows, Body::Columns(columns), Origin::File(Box::new(options)));
        Ok(Table { warnings, places, dialect: Some(layout.dialect), totals: kept_totals, ..table })
    }
}
