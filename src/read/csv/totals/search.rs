//! Goes through the labelled rows in order, and sets each against the rows before it.

use std::collections::{BTreeMap, VecDeque};

use super::labels::Label;
use super::sums::{Amounts, Sums, Support, support};
use crate::options::Decimal;
use crate::read::cells::form;
use crate::read::draft::Draft;
use crate::read::values::{number, word};
use crate::task::pause;

/// More columns would not change the verdict.
const SUMMED_COLUMNS: usize = 16;
/// How many labelled rows back a subtotal's stretch may start.
const MOST_STARTS: usize = 64;
const ROWS_A_PAUSE: usize = 1 << 12;

/// A labelled row, and what its numbers say.
#[derive(Clone, Copy)]
pub struct Trial {
    pub row: usize,
    pub label: Label,
    pub support: Support,
    /// Only labelled and empty rows follow it.
    pub at_foot: bool,
}

/// How the rows of one label fared.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub rows: usize,
    agreeing: usize,
    /// Those that agree more than trivially.
    proofs: usize,
}

impl Record {
    /// Whether the label marks subtotals, and is not a firm's name or a rating.
    pub fn marks_totals(self) -> bool {
        self.proofs >= 2 && 2 * self.agreeing > self.rows
    }

    fn is_hopeless(self) -> bool {
        self.rows >= 6 && 3 * self.agreeing < self.rows
    }
}

impl Trial {
    /// Whether the row holds totals, given how all rows of its label fared.
    pub fn is_total(&self, record: Record) -> bool {
        let most_agree = 2 * record.agreeing > record.rows;
        match self.support {
            Support::None => false,
            _ if record.marks_totals() => true,
            Support::Trivial => false,
            Support::Weak => most_agree && self.at_foot && self.label.is_bare,
            Support::Strong => most_agree || self.at_foot,
        }
    }
}

pub struct Search<'a> {
    pub drafts: &'a [Draft],
    pub usual_mark: Decimal,
    /// Totals stand above their rows, so the table is gone through from its end.
    pub upwards: bool,
}

impl Search<'_> {
    /// Tries the `labelled` rows, which are in rising order. A label that keeps failing is given up.
    pub async fn run(&self, labelled: &[(usize, Label)]) -> (Vec<Trial>, BTreeMap<Label, Record>) {
        let foot = self.foot(labelled);
        let mut columns = self.summed_columns(labelled);
        let mut sums = vec![Sums::default(); columns.len()];
        let (zeros, mut starts) = (sums.clone(), VecDeque::new());
        let (mut trials, mut records, mut summed) =
            (Vec::new(), BTreeMap::<Label, Record>::new(), 0);
        for index in 0..labelled.len() {
            let (row, label) =
                labelled[if self.upwards { labelled.len() - 1 - index } else { index }];
            let (record, at_foot) = (records.entry(label).or_default(), row >= foot);
            let is_hopeless = record.is_hopeless();
            record.rows += 1;
            if index % 256 == 255 {
                pause().await;
            }
            // A title such as "Total Recall" is not worth adding the table up for.
            if !at_foot && (is_hopeless || (!label.is_bare && self.has_own_words(row))) {
                continue;
            }
            while summed < self.turn(row) {
                let end = self.turn(row).min(summed + ROWS_A_PAUSE);
                (summed..end).for_each(|turn| add_row(&mut columns, self.turn(turn), &mut sums));
                if std::mem::replace(&mut summed, end) + ROWS_A_PAUSE == end {
                    pause().await;
                }
            }
            let amounts: Vec<_> = columns.iter_mut().map(|column| column.amount(row)).collect();
            let supports = starts
                .iter()
                .chain([&zeros])
                .map(|start| support(&amounts, label.statistic, start, &sums));
            let mut support = supports.max().unwrap_or(Support::None);
            if support == Support::Weak && at_foot && self.has_own_words(row) {
                support = Support::Trivial;
            }
            record.agreeing += usize::from(support > Support::None);
            record.proofs += usize::from(support > Support::Trivial);
            if support == Support::None {
                add_row(&mut columns, row, &mut sums);
            }
            summed += 1;
            starts.push_front(sums.clone());
            starts.truncate(MOST_STARTS);
            trials.push(Trial { row, label, support, at_foot });
        }
        (trials, records)
    }

    fn rows(&self) -> usize {
        self.drafts[0].cells.len()
    }

    /// A row's place in the order of the search, or the row at a place.
    fn turn(&self, row: usize) -> usize {
        if self.upwards { self.rows() - 1 - row } else { row }
    }

    /// The first of the few labelled and empty rows that end the table.
    fn foot(&self, labelled: &[(usize, Label)]) -> usize {
        let is_labelled = |row: usize| labelled.binary_search_by_key(&row, |&(row, _)| row).is_ok();
        let last_rows = (0..self.rows()).rev().take(if self.upwards { 0 } else { 8 });
        self.rows()
            - last_rows.take_while(|&row| is_labelled(row) || is_empty(self.drafts, row)).count()
    }

    /// The columns in which the first or the last labelled row has a number.
    fn summed_columns(&self, labelled: &[(usize, Label)]) -> Vec<Amounts<'_>> {
        let ends = [labelled.first(), labelled.last()];
        let has_number = |draft: &&Draft| {
            ends.iter().flatten().any(|&&(row, _)| number::is_number(&draft.cells.text(row)))
        };
        let drafts = self.drafts.iter().filter(has_number).take(SUMMED_COLUMNS);
        drafts.map(|draft| Amounts::new(&draft.cells, self.usual_mark)).collect()
    }

    /// Whether a row has words beside its label that the row before it lacks, as data would.
    pub fn has_own_words(&self, row: usize) -> bool {
        let before = self.turn(row).checked_sub(1).map(|turn| self.turn(turn));
        self.drafts.iter().any(|Draft { cells, .. }| {
            let text = cells.text(row);
            let is_word =
                !text.is_empty() && word::marker(&text).is_none() && !number::is_number(&text);
            is_word
                && Label::of(&text, 0).is_none()
                && before.is_none_or(|before| cells.get(before) != cells.get(row))
        })
    }
}

pub fn is_empty(drafts: &[Draft], row: usize) -> bool {
    drafts.iter().all(|draft| draft.cells.get(row).0 == form::EMPTY)
}

fn add_row(columns: &mut [Amounts], row: usize, sums: &mut [Sums]) {
    for (column, sums) in columns.iter_mut().zip(sums) {
        column.value(row).into_iter().for_each(|value| sums.add(value));
    }
}
