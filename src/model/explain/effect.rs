//! Partial dependence: the mean prediction when every row is given the same value in one column.
//!
//! Friedman 2001, "Greedy function approximation: a gradient boosting machine", section 8.2.

use std::ops::Range;

use super::grid::{Spacing, grid};
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::features::{Encoding, Input, Inputs};
use crate::labels::Label;
use crate::model::Model;
use crate::num::{Random, memory};
use crate::table::Table;
use crate::task::{finish, pause};
use crate::wording::{did_you_mean, quote, quoted_list};

const DEFAULT_POINTS: usize = 100;
const MOST_POINTS: usize = 10_000;

/// How to work out an [`Effect`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EffectOptions {
    /// The class whose probability is wanted. Default: the model's positive one.
    pub class: Option<Label>,
    /// The most values to try. Default: 100.
    pub points: Option<usize>,
    /// The most rows to average over, drawn at random but the same each time. Default: all.
    pub sample: Option<usize>,
}

/// How the mean prediction follows one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// Numbers, categories, or dates as ISO 8601 text, in rising order.
    pub values: Vec<Label>,
    /// At each value, the mean number or probability; without probabilities, the class's margin.
    pub predictions: Vec<f64>,
    /// How many rows have each value, or lie nearest to it.
    pub rows: Vec<usize>,
    /// Such as categories that training never saw.
    pub warnings: Vec<Warning>,
}

impl Model {
    /// The partial dependence of the prediction on a column, over the rows of a table.
    pub fn effect(&self, table: &Table, column: &str, options: &EffectOptions) -> Result<Effect> {
        finish(self.partial_dependence(table, column, options))
    }

    pub(crate) async fn partial_dependence(
        &self,
        table: &Table,
        column: &str,
        options: &EffectOptions,
    ) -> Result<Effect> {
        let (input, features) = self.varied(column)?;
        let class = self.shown_class(options.class.as_ref())?;
        let points = options.points.unwrap_or(DEFAULT_POINTS);
        if !(2..=MOST_POINTS).contains(&points) || options.sample == Some(0) {
            let message = format!("`points` must be from 2 to {MOST_POINTS}, and `sample` from 1.");
            return Err(Error::new(ErrorCode::InvalidOption, message));
        }
        let mut warnings = Vec::new();
        let frame = self.encoder.frame_to_score(table, &mut warnings).await?;
        let spacing = match input.map(|input| (&input.encoding, input.codes.len())) {
            None | Some((Encoding::Number, 0)) => Spacing::Even,
            Some((Encoding::Category(_), _)) => Spacing::Commonest,
            Some(_) => Spacing::Occurring,
        };
        let (cells, rows) = grid(&frame.cells(features.start)?, points, spacing)?;
        if cells.is_empty() {
            let message = format!(
                "No row has a value of {} that the model can use. Give rows like those of training.",
                quote(column)
            );
            return Err(Error::new(ErrorCode::EmptyData, message).in_column(column));
        }

        let sample = sample(table.rows(), options.sample.unwrap_or(usize::MAX))?;
        let offsets = self.roles.offsets(table, &sample, &self.loss, &mut warnings)?;
        let frame = if sample.len() < table.rows() { frame.subset(&sample).await? } else { frame };
        let mut predictions = Vec::new();
        let mut chances = vec![0.0; self.classes.len()];
        for &cell in &cells {
            let (frame, mut sum) = (frame.with_cell(features.clone(), cell)?, 0.0);
            for block in self.scorer.blocks(sample.len()) {
                let scores = self.scorer.scores_of(block, &frame, offsets.as_deref()).await?;
                for scores in scores.chunks(self.scorer.base.len()) {
                    sum += self.shown_prediction(scores, class, &mut chances);
                }
                pause().await;
            }
            predictions.push(sum / sample.len() as f64);
        }
        let values = cells.iter().map(|&cell| self.shown_value(input, cell)).collect();
        Ok(Effect { values, predictions, rows, warnings })
    }

    /// The column's input, unless the rows are sparse, and the features that it gives.
    fn varied(&self, column: &str) -> Result<(Option<&Input>, Range<usize>)> {
        let unsupported = |what: String| {
            let message = format!("{what}, so it has no `effect`. Use `reasons` or `importance`.");
            Err(Error::new(ErrorCode::Unsupported, message).in_column(column))
        };
        if matches!(self.encoder.inputs, Inputs::Hashed(_)) {
            return unsupported("A Vowpal Wabbit feature is no column".into());
        }
        let names = self.encoder.column_names();
        let Some(at) = names.iter().position(|name| name == column) else {
            let message = format!(
                "The model has not learned from a column {}.{} Its columns are {}.",
                quote(column),
                did_you_mean(column, names.iter().map(String::as_str)),
                quoted_list(names.iter().map(String::as_str)),
            );
            return Err(Error::new(ErrorCode::MissingColumn, message).in_column(column));
        };
        let Some(input) = self.encoder.columns().get(at) else { return Ok((None, at..at + 1)) };
        let first = self.encoder.dense_features().take_while(|&(input, _)| input < at).count();
        match input.dense_features().count() {
            0 => unsupported(format!("{} is free text", quote(column))),
            count => Ok((Some(input), first..first + count)),
        }
    }

    /// The position of the class that the curve speaks of, if the model has classes.
    fn shown_class(&self, class: Option<&Label>) -> Result<Option<usize>> {
        let names: Vec<String> = self.classes.iter().map(Label::to_string).collect();
        let found = match (class, names.len()) {
            (None, 0) => return Ok(None),
            (None, _) => self.positive_index(),
            (Some(class), _) => names.iter().position(|name| *name == class.to_string()),
        };
        found.map(Some).ok_or_else(|| {
            let message = match quoted_list(names.iter().map(String::as_str)) {
                none if none.is_empty() => "This model predicts numbers. Leave `class` out.".into(),
                all => {
                    format!("An effect is on the chance of a class. Set `class` to one of {all}.")
                }
            };
            Error::new(ErrorCode::InvalidOption, message).settled_by("class")
        })
    }

    fn shown_prediction(&self, scores: &[f64], class: Option<usize>, chances: &mut [f64]) -> f64 {
        let link = self.loss.link();
        match class {
            None => self.predictor()(scores),
            Some(class) if link.has_probabilities() => {
                link.probabilities(scores, chances);
                chances[class]
            }
            Some(0) => -scores[0],
            Some(_) => scores[0],
        }
    }

    fn shown_value(&self, input: Option<&Input>, cell: f64) -> Label {
        let Some(input) = input else { return Label::Number(cell) };
        match &input.encoding {
            Encoding::Category(levels) if self.encoder.spec(input).boolean => {
                Label::Boolean(levels[cell as usize] == "true")
            }
            Encoding::Category(levels) => Label::Text(levels[cell as usize].clone()),
            Encoding::Date => Label::Text(self.encoder.spec(input).date_text(cell)),
            Encoding::Number | Encoding::Text(_) => Label::Number(cell),
        }
    }
}

/// At most `most` of the rows, in order. Even steps could fall in with a cycle, such as the week's.
fn sample(rows: usize, most: usize) -> Result<Vec<u32>> {
    let (count, mut random) = (most.min(rows), Random::new(0, 0));
    let mut chosen = memory::with_capacity(count)?;
    for row in 0..rows {
        if random.below(rows - row) < count - chosen.len() {
            chosen.push(row as u32);
        }
    }
    Ok(chosen)
}
