//! Rows of totals, subtotals and averages. A row is one only if its label says so and its numbers
//! bear that out.

mod labels;
mod search;
mod sums;

use std::ops::Range;

use labels::Label;
use search::{Search, Trial, is_empty};
use sums::Support;

use crate::error::{Result, Warning, WarningCode};
use crate::num::{self, parallel};
use crate::options::{ColumnType, Decimal};
use crate::read::cells::{Cells, RUN};
use crate::read::draft::Draft;
use crate::read::places::EXAMPLES;
use crate::read::values::number;
use crate::table::{Column, Numbers, Places, Values};
use crate::task::pause;
use crate::wording::{list_some, quote};

/// The labelled rows of a table, in rising order.
#[derive(Default)]
pub struct Totals {
    found: Vec<(usize, Label)>,
    /// Those that look like the others, or end the table, but do not add up.
    doubtful: Vec<(usize, Label)>,
}

impl Totals {
    /// `usual_mark` is the decimal mark of columns whose cells leave it open.
    pub async fn find(drafts: &[Draft], usual_mark: Decimal) -> Self {
        let labelled = labels::labelled_rows(drafts).await;
        if labelled.is_empty() {
            return Self::default();
        }
        let below = Self::search(&Search { drafts, usual_mark, upwards: false }, &labelled).await;
        if !below.found.is_empty() {
            return below;
        }
        let above = Self::search(&Search { drafts, usual_mark, upwards: true }, &labelled).await;
        if above.found.is_empty() { below } else { above }
    }

    async fn search(search: &Search<'_>, labelled: &[(usize, Label)]) -> Self {
        let (mut trials, mut records) = search.run(labelled).await;
        // A row of data that agreed by chance was left out of the later sums, so add them up again.
        let is_chance =
            |trial: &Trial| trial.support > Support::None && !trial.is_total(records[&trial.label]);
        if trials.iter().any(|trial| !trial.at_foot && is_chance(trial)) {
            let kept = trials
                .iter()
                .filter(|trial| trial.at_foot || trial.is_total(records[&trial.label]));
            let mut kept: Vec<_> = kept.map(|trial| (trial.row, trial.label)).collect();
            num::sort_by(&mut kept, Ord::cmp);
            let (again, their_records) = search.run(&kept).await;
            // A label that has rows of data keeps its record.
            records.extend(
                their_records
                    .into_iter()
                    .filter(|(label, record)| record.rows == records[label].rows)
                    .collect::<Vec<_>>(),
            );
            trials = again;
        }
        num::sort_by(&mut trials, |a, b| a.row.cmp(&b.row));
        let (mut totals, last) = (Self::default(), search.drafts[0].cells.len() - 1);
        let has_number =
            |row| search.drafts.iter().any(|draft| number::is_number(&draft.cells.text(row)));
        for trial in trials {
            let (Trial { row, label, .. }, record) = (trial, records[&trial.label]);
            let is_last = row == last && row >= 2 && record.rows == 1 && label.is_bare;
            if trial.is_total(record) {
                totals.found.push((row, label));
            } else if record.marks_totals()
                || (is_last && has_number(row) && !search.has_own_words(row))
            {
                totals.doubtful.push((row, label));
            }
        }
        totals
    }

    pub fn rows(&self) -> Vec<u32> {
        self.found.iter().map(|&(row, _)| row as u32).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty() && self.doubtful.is_empty()
    }

    /// What there is to say about leaving the totals out, before that is done.
    pub fn warnings(&self, drafts: &[Draft], places: &Places) -> Vec<Warning> {
        let list = |rows: &[(usize, Label)]| {
            let name = |&(row, label): &(usize, Label)| {
                format!("{}, {}", places.name(row), quote(&drafts[label.column].cells.text(row)))
            };
            list_some(&rows.iter().take(EXAMPLES).map(name).collect::<Vec<_>>(), rows.len())
        };
        let mut warnings = Vec::new();
        if !self.found.is_empty() {
            let message = format!(
                "Rows that hold the totals or averages of others were left out: {}. Set \
                 `skipFooter` to 0 to keep them.",
                list(&self.found)
            );
            warnings.push(Warning::new(WarningCode::SkippedRows, message).settled_by("skipFooter"));
        }
        match self.doubtful[..] {
            [] => {}
            [(row, _)] if row + 1 == drafts[0].cells.len() => {
                warnings.push(kept_warning(&list(&self.doubtful)))
            }
            _ => {
                let message = format!(
                    "Some rows are labelled as totals but do not add up, and are read as data: {}. \
                     Remove them if they are totals.",
                    list(&self.doubtful)
                );
                warnings.push(Warning::new(WarningCode::Ambiguous, message));
            }
        }
        warnings
    }

    /// Takes the totals out, with the empty rows that this leaves at the end. Returns how many
    /// they were if they all ended the table, so that `skipFooter` would do the same, and else 0.
    pub async fn remove(&self, drafts: &mut [Draft], places: &mut Places) -> Result<usize> {
        let (mut among, mut rows) = (self.rows(), drafts[0].cells.len());
        while among.pop_if(|row| *row as usize + 1 == rows).is_some() {
            rows -= 1;
            while rows > 1 && is_empty(drafts, rows - 1) {
                rows -= 1;
            }
        }
        drafts.iter_mut().try_for_each(|draft| draft.cells.resize(rows))?;
        if !among.is_empty() {
            let kept: Vec<usize> =
                (0..rows).filter(|&row| among.binary_search(&(row as u32)).is_err()).collect();
            *places = places.of_rows(&kept);
            for draft in drafts {
                keep_rows(&mut draft.cells, &kept)?;
                pause().await;
            }
        }
        Ok(if among.is_empty() { self.found.len() } else { 0 })
    }
}

fn keep_rows(cells: &mut Cells, rows: &[usize]) -> Result<()> {
    let mut all = std::mem::take(cells);
    cells.dictionary = std::mem::take(&mut all.dictionary);
    rows.chunks(RUN).try_for_each(|rows| {
        let (forms, digits): (Vec<u64>, Vec<u64>) = rows.iter().map(|&row| all.get(row)).unzip();
        cells.extend(&forms, &digits)
    })
}

/// Warns of a last row that has no known label, but whose every number is the sum of those above.
pub async fn find_unlabelled(columns: &[Column], rows: usize, places: &Places) -> Option<Warning> {
    let last = rows.checked_sub(1).filter(|&last| last >= 3)?;
    let mut sums = 0;
    for column in columns.iter().filter(|column| column.spec.kind == ColumnType::Number) {
        let Values::Numbers(numbers) = &column.values else { continue };
        let (total, mut sum, mut terms) = (numbers.get(last), 0.0, 0);
        if total.is_nan() {
            continue;
        }
        for rows in parallel::ranges(0..last, 1 << 16) {
            add_up(numbers, rows, &mut sum, &mut terms);
            pause().await;
        }
        if (sum - total).abs() > 1e-9 * total.abs() {
            return None;
        }
        sums += usize::from(terms >= 3);
    }
    (sums > 0).then(|| kept_warning(&places.name(last)))
}

#[inline(never)]
fn add_up(numbers: &Numbers, rows: Range<usize>, sum: &mut f64, terms: &mut usize) {
    let mut buffer = [0.0; RUN];
    for run in parallel::ranges(rows, RUN) {
        let values = &mut buffer[..run.len()];
        numbers.fill(run.start, values);
        for value in values.iter().filter(|value| value.abs() > 0.0) {
            (*sum, *terms) = (*sum + value, *terms + 1);
        }
    }
}

fn kept_warning(place: &str) -> Warning {
    let message = format!(
        "The last row ({place}) looks like totals, but is read as data. \
         Set `skipFooter` to 1 to leave it out, or to 0 to confirm that it is data."
    );
    Warning::new(WarningCode::Ambiguous, message).settled_by("skipFooter")
}
