//! Each row's largest contributions to its own prediction.
//!
//! They are the values of an explanation for the one score that was predicted. The work on a row
//! follows its own entries and the trees' splits, never the number of sparse features.

use serde::Serialize;

use super::linear::for_each_dense_term;
use super::shap::Shap;
use crate::error::{Result, Warning};
use crate::features::{Frame, TextColumn};
use crate::model::{Model, Slots, Term};
use crate::num::{memory, parallel};
use crate::table::Table;
use crate::task::{Pace, finish};

/// About how many of the trees' values are held at once.
const BLOCK_VALUES: usize = 1 << 21;
const MOST_BLOCK_ROWS: usize = 8192;

/// What a column, or a word of it, adds to a row's prediction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// In sparse and hashed input, the feature.
    pub column: String,
    /// In small letters. A text column's reason without one stands for the words that it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub word: Option<String>,
    /// On the scale of the raw score. Above zero, it speaks for the predicted class or a higher number.
    pub value: f64,
}

/// The reasons of all rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reasons {
    /// Each row's, the largest in size first. None is zero.
    pub rows: Vec<Vec<Reason>>,
    /// Such as categories that training never saw.
    pub warnings: Vec<Warning>,
}

impl Model {
    /// At most `top` reasons for each row.
    pub fn reasons(&self, table: &Table, top: usize) -> Result<Reasons> {
        let mut rows = memory::with_capacity(table.rows())?;
        let warnings = finish(self.for_each_row_of_reasons(table, top, &mut |reasons| {
            rows.push(reasons);
            Ok(())
        }))?;
        Ok(Reasons { rows, warnings })
    }

    /// Hands each row's reasons to `visit`, in order. Only a block of them is held at once.
    pub(crate) async fn for_each_row_of_reasons(
        &self,
        table: &Table,
        top: usize,
        visit: &mut dyn FnMut(Vec<Reason>) -> Result<()>,
    ) -> Result<Vec<Warning>> {
        let predicted = match self.classes.len() {
            0 => Vec::new(),
            _ => self.predictions(table).await?.values,
        };
        let class_of = |row: usize| predicted.get(row).map_or(0, |&class| class as usize);
        let mut warnings = Vec::new();
        let frame = self.encoder.frame_to_score(table, &mut warnings).await?;
        let finder = Finder::new(self, table, &frame, top)?;
        let size = (BLOCK_VALUES / (finder.used.len() + 1)).clamp(1, MOST_BLOCK_ROWS);
        for block in parallel::ranges(0..table.rows(), size) {
            let mut found = vec![Vec::new(); block.len()];
            for class in 0..self.classes.len().max(1) {
                let mut rows = Vec::new();
                block
                    .clone()
                    .filter(|&row| class_of(row) == class)
                    .for_each(|row| rows.push(row as u32));
                let keep = &mut |row: usize, reasons| found[row - block.start] = reasons;
                finder.find(&frame, &rows, class, keep).await?;
            }
            found.into_iter().try_for_each(&mut *visit)?;
        }
        Ok(warnings)
    }
}

/// What all rows share.
struct Finder<'a> {
    model: &'a Model,
    top: usize,
    slots: Slots,
    /// The position of each dense feature's column among the encoder's.
    inputs: Vec<usize>,
    texts: Vec<TextColumn<'a>>,
    /// The features that the trees read, in rising order.
    used: Vec<u64>,
}

/// A row's contributions to one score.
struct Parts<'a> {
    /// By column of the table.
    columns: Vec<f64>,
    /// The row's sparse columns, and what each of them adds.
    indices: &'a [u32],
    entries: Vec<f64>,
}

impl<'a> Finder<'a> {
    fn new(model: &'a Model, table: &'a Table, frame: &Frame, top: usize) -> Result<Self> {
        let mut used = Vec::new();
        for tree in model.scorer.trees() {
            tree.splits.iter().for_each(|split| used.push(u64::from(split.feature)));
        }
        used.sort_unstable();
        used.dedup();
        let inputs = model.encoder.dense_features().map(|(input, _)| input).collect();
        let texts = model.encoder.text_columns(table)?;
        Ok(Self { model, top, slots: Slots::new(frame.kinds()), inputs, texts, used })
    }

    /// The reasons of some rows, for which the same class was predicted.
    async fn find(
        &self,
        frame: &Frame<'_>,
        rows: &[u32],
        class: usize,
        keep: &mut dyn FnMut(usize, Vec<Reason>),
    ) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        // Two classes may share one score, which then speaks for the second.
        let is_shared = self.model.classes.len() > self.model.scorer.base.len();
        let score = if is_shared { 0 } else { class };
        let sign = if is_shared && class == 0 { -1.0 } else { 1.0 };

        let (frame, width) = (frame.subset(rows).await?, self.used.len());
        let mut values = memory::filled(0.0, rows.len(), width)?;
        let mut shap = Shap::new(&frame, &mut values, width);
        let place = |feature: usize| self.used.partition_point(|&used| used < feature as u64);
        for tree in self.model.scorer.trees().iter().filter(|tree| tree.score as usize == score) {
            shap.add(tree, &place).await;
        }
        let mut pace = Pace::<{ 1 << 14 }>::default();
        for (at, &row) in rows.iter().enumerate() {
            let mut largest = Largest { top: self.top, sign, reasons: Vec::new() };
            let parts =
                self.parts((&frame, at), score, &values[at * width..][..width], &mut largest);
            let work = parts.columns.len() + parts.entries.len() + width / 8;
            self.offer(row as usize, parts, &mut largest);
            keep(row as usize, largest.reasons);
            pace.spend(work).await;
        }
        Ok(())
    }

    /// Adds up the terms. A feature of sparse input that the row lacks goes straight to `largest`.
    fn parts<'f>(
        &self,
        (frame, row): (&'f Frame, usize),
        score: usize,
        of_trees: &[f64],
        largest: &mut Largest,
    ) -> Parts<'f> {
        let (indices, values) = frame.sparse().map_or((&[][..], &[][..]), |rows| rows.row(row));
        let mut columns = vec![0.0; self.model.encoder.columns().len()];
        let mut entries = vec![0.0; indices.len()];
        let (dense, scores) = (self.inputs.len(), self.model.scorer.base.len());
        for term in &self.model.scorer.terms {
            match term {
                Term::Linear(linear) => {
                    let weight = |slot| linear.weights.get(slot, scores, score);
                    let add = &mut |feature: usize, slot, factor: f64| {
                        columns[self.inputs[feature]] += factor * weight(slot);
                    };
                    for_each_dense_term(linear, &self.slots, (frame, row), add);
                    for (at, entry) in entries.iter_mut().enumerate() {
                        let slot = self.slots.first(dense + indices[at] as usize);
                        *entry += f64::from(values[at]) * weight(slot);
                    }
                }
                Term::Forest(_) => {
                    for (&feature, &value) in self.used.iter().zip(of_trees) {
                        let Some(index) = (feature as u32).checked_sub(dense as u32) else {
                            columns[self.inputs[feature as usize]] += value;
                            continue;
                        };
                        if let Ok(at) = indices.binary_search(&index) {
                            entries[at] += value;
                        } else if let Some(text) = self.texts.iter().rfind(|it| it.first <= index) {
                            columns[text.input] += value;
                        } else {
                            largest.offer(value, &|| (self.sparse_name(index), None));
                        }
                    }
                }
            }
        }
        Parts { columns, indices, entries }
    }

    /// Offers each column, and each sparse feature or else each word.
    fn offer(&self, row: usize, Parts { columns, indices, entries }: Parts, largest: &mut Largest) {
        let encoder = &self.model.encoder;
        let name = |input: usize| encoder.spec(&encoder.columns()[input]).name.clone();
        for (input, &value) in columns.iter().enumerate() {
            largest.offer(value, &|| (name(input), None));
        }
        if self.texts.is_empty() {
            for (&index, &value) in indices.iter().zip(&entries) {
                largest.offer(value, &|| (self.sparse_name(index), None));
            }
        }
        let mut counts = vec![0.0; entries.len()];
        let entry = |index: &u32| indices.binary_search(index).ok();
        for text in &self.texts {
            let cell = text.words(row);
            cell.halves
                .iter()
                .filter_map(|[index, _]| entry(index))
                .for_each(|at| counts[at] += 1.0);
            let mut values = vec![0.0; cell.words.len()];
            for [index, word] in &cell.halves {
                values[*word as usize] += entry(index).map_or(0.0, |at| entries[at] / counts[at]);
            }
            for (word, &value) in cell.words.iter().zip(&values) {
                largest.offer(value, &|| (name(text.input), Some(word.clone())));
            }
        }
    }

    fn sparse_name(&self, index: u32) -> String {
        let vocabulary = self.model.encoder.vocabularies().next();
        vocabulary.map_or_else(String::new, |(_, vocabulary)| vocabulary.name(index as usize))
    }
}

/// The largest values so far, in order of size. Of equal ones, the earlier comes first.
struct Largest {
    top: usize,
    sign: f64,
    reasons: Vec<Reason>,
}

impl Largest {
    fn offer(&mut self, value: f64, name: &dyn Fn() -> (String, Option<String>)) {
        let place = self.reasons.partition_point(|kept| kept.value.abs() >= value.abs());
        if value != 0.0 && place < self.top {
            let (column, word) = name();
            self.reasons.truncate(self.top - 1);
            self.reasons.insert(place, Reason { column, word, value: self.sign * value });
        }
    }
}
