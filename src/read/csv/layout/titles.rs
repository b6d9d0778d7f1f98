//! Finds the titles, comments and group names that stand above a table.

use super::evidence::Evidence;
use super::sample::{Row, Sample};
use crate::read::draft::Given;
use crate::read::values::number;

/// Rows above the table that are neither comments nor blank.
const MOST_TITLE_ROWS: usize = 30;

/// How many of the sample's rows stand above the table.
pub fn count(sample: &Sample, given: &Given) -> usize {
    let Sample { rows, width, .. } = sample;
    if given.options.skip_rows.is_some() {
        return 0;
    }
    let spanning = rows.iter().filter(|row| row.fits(*width));
    let reach = spanning.map(Row::reach).max().unwrap_or(0);
    let tight = rows.iter().filter(|row| !row.text.contains(", ")).count();
    let has_tight_commas = sample.dialect.delimiter() == b',' && 2 * tight > rows.len();
    let top = Top { rows, width: *width, reach, has_tight_commas, given };
    let start = top.plain_titles();
    let start = top.header_below(start).unwrap_or(start);
    start + usize::from(top.is_wide_title(start))
}

struct Top<'a> {
    rows: &'a [Row<'a>],
    /// The table's number of cells, and how many of them any row fills.
    width: usize,
    reach: usize,
    /// The separators are commas without a space after them.
    has_tight_commas: bool,
    given: &'a Given,
}

fn has_number(row: &Row) -> bool {
    row.cells.iter().any(|cell| number::is_number(cell))
}

impl Top<'_> {
    /// The evidence that a row is the header, unless the options rule one out.
    fn evidence(&self, at: usize) -> Option<Evidence> {
        (self.given.options.header != Some(false))
            .then(|| Evidence::of(&self.rows[at], &self.rows[at + 1..], self.given))
    }

    fn is_surely_header(&self, at: usize) -> bool {
        self.evidence(at).is_some_and(|evidence| evidence.is_surely_header())
    }

    /// Whether a row's commas are those of a sentence.
    fn is_prose(&self, at: usize) -> bool {
        let text = self.rows[at].text;
        let mut phrases = text.trim_ascii_end().trim_end_matches(',').split(", ");
        self.has_tight_commas
            && !text.contains('"')
            && text.contains(", ")
            && phrases.all(|phrase| !phrase.contains(','))
    }

    /// A header may leave its first cell empty, above row numbers.
    fn is_full(&self, at: usize) -> bool {
        let row = &self.rows[at];
        row.filled() + usize::from(row.cells[0].is_empty()) == row.reach()
            && row.reach() >= self.reach
            && (row.reach() <= self.width || self.heads_short_rows(at))
    }

    /// Whether a row that is wider than most is their header, and not a title with separators.
    fn heads_short_rows(&self, at: usize) -> bool {
        self.rows.get(at + 1).is_some_and(|next| {
            let is_row = next.cells.len() > 1 && !next.follows_blank && !next.is_comment();
            is_row && !self.is_surely_header(at + 1)
        })
    }

    /// How many rows can only be comments or titles, whatever follows.
    fn plain_titles(&self) -> usize {
        let is_plain_title = |at: usize| {
            let (row, next) = (&self.rows[at], &self.rows[at + 1]);
            let is_comment = row.is_comment()
                && (!row.fits(self.width)
                    || self.is_surely_header(at + 1)
                    || (self.width == 1 && row.cells[0].starts_with("# ")));
            let is_alone = row.reach() == 1
                && self.reach > 1
                && !has_number(row)
                && self.given.known(&row.cells[0]).is_none();
            is_comment
                || (is_alone
                    && !row.is_broken
                    && at < MOST_TITLE_ROWS
                    && (next.follows_blank || self.is_surely_header(at + 1)))
        };
        (0..self.rows.len() - 1).take_while(|&at| is_plain_title(at)).count()
    }

    /// The first full row from `start` on, if it is a header and no data stands above it.
    fn header_below(&self, start: usize) -> Option<usize> {
        let is_data = |at: usize| {
            let row = &self.rows[at];
            row.cells.len() >= self.width
                && row.reach() == self.reach
                && has_number(row)
                && !self.rows.get(at + 1).is_some_and(|next| next.follows_blank)
        };
        let mut candidates = start..self.rows.len().min(start + MOST_TITLE_ROWS);
        let at = candidates.find(|&at| !self.is_prose(at) && (self.is_full(at) || is_data(at)))?;
        let (above, row) = (&self.rows[start..at], &self.rows[at]);
        if above.is_empty() || !self.is_full(at) {
            return None;
        }
        // Rows that are too narrow to be the header need less proof. One that lacks just a cell
        // could be the header of a table with a fault, though.
        let is_narrow = |title: &Row| {
            let is_alone = title.filled() == 1;
            let is_phrase = is_alone && title.cells.iter().any(|cell| cell.contains(' '));
            let lack = if row.follows_blank || is_phrase { 1 } else { 2 };
            let width = if is_alone && !has_number(title) { 1 } else { title.cells.len() };
            width + lack <= row.reach() && !title.is_broken
        };
        let may_start_table = || {
            let is_header = self.evidence(at).is_some_and(|e| e.verdict(self.given).0);
            let below_phrases = above.iter().all(|title| title.cells.len() == 1) && self.reach > 2;
            at + 1 < self.rows.len() && (is_header || (below_phrases && !has_number(row)))
        };
        (self.is_surely_header(at) || (above.iter().all(is_narrow) && may_start_table()))
            .then_some(at)
    }

    /// Whether a row is as wide as the table only by chance, like `Sales, Q1, 2024` above a header.
    fn is_wide_title(&self, at: usize) -> bool {
        // Units below a header of years repeat, and names do not.
        let has_names =
            |row: &Row| self.is_full(at + 1) && row.cells.windows(2).all(|c| c[0] != c[1]);
        self.given.options.header.is_none()
            && has_number(&self.rows[at])
            && self.rows.get(at + 1).is_some_and(has_names)
            && !self.is_surely_header(at)
            && self
                .evidence(at + 1)
                .is_some_and(|next| next.is_surely_header() && next.names >= 2 && next.repeats == 0)
    }
}
