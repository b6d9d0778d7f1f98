//! The columns that a model adds to a file.

use super::{Model, Reason};
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::labels::Label;
use crate::num::memory;
use crate::options::ColumnType;
use crate::table::{Strings, Table};
use crate::write::{Added, AddedValues, Annotator};

const MOST_REASONS: usize = 100;

impl Model {
    /// A writer of the table's file with each row's prediction, and its probability of each class.
    /// A Vowpal Wabbit row's tag comes first. The bounds of an `interval` at this level follow the
    /// prediction, and up to so many `reasons` come last.
    pub(crate) async fn annotator(
        &self,
        table: &Table,
        interval: Option<f64>,
        reasons: usize,
    ) -> Result<(Annotator, Vec<Warning>)> {
        let levels: Vec<String> = self.classes.iter().map(Label::to_string).collect();
        let (link, predict) = (self.loss.link(), self.predictor());
        let mut of_row = vec![0.0; if link.has_probabilities() { levels.len() } else { 0 }];
        let column = || memory::with_capacity(table.rows());
        let mut values = column()?;
        let mut columns = of_row.iter().map(|_| column()).collect::<Result<Vec<_>>>()?;
        let add = |scores: &[f64]| {
            values.push(predict(scores));
            if link.has_probabilities() {
                link.probabilities(scores, &mut of_row);
                columns.iter_mut().zip(&of_row).for_each(|(column, &chance)| column.push(chance));
            }
        };
        let warnings = self.for_each_row(table, add).await?;

        let probabilities = levels.iter().zip(columns).map(|(level, column)| Added {
            name: format!("probability_{level}"),
            values: AddedValues::Numbers(column),
        });
        let mut added: Vec<Added> = probabilities.collect();
        let values = if levels.is_empty() {
            self.as_target(values)?
        } else {
            AddedValues::Labels {
                levels,
                codes: values.iter().map(|&class| class as u32).collect(),
            }
        };
        added.insert(0, Added { name: "prediction".into(), values });
        if let Some(tags) = &table.annotations.tags {
            added.insert(0, Added { name: "tag".into(), values: AddedValues::Texts(tags.clone()) });
        }
        if let Some(level) = interval {
            let bounds = self.intervals(table, level).await?.values;
            for (side, name) in ["lower", "upper"].into_iter().enumerate() {
                let values = memory::collect(bounds.chunks(2).map(|bounds| bounds[side]))?;
                added.push(Added { name: name.into(), values: self.as_target(values)? });
            }
        }
        if reasons > 0 {
            self.add_reasons(table, reasons, &mut added).await?;
        }
        Ok((Annotator::new(table, added), warnings))
    }

    /// Predicted numbers, written as dates if the target is one.
    fn as_target(&self, values: Vec<f64>) -> Result<AddedValues> {
        let Some(spec) = self.roles.target.as_ref().filter(|spec| spec.kind == ColumnType::Date)
        else {
            return Ok(AddedValues::Numbers(values));
        };
        let mut texts = Strings::default();
        for seconds in values {
            texts.push(&spec.date_text(seconds.round()))?;
        }
        Ok(AddedValues::Texts(texts))
    }

    /// Two columns for each rank: the reason's name and its value. They are blank where a row has fewer.
    async fn add_reasons(&self, table: &Table, count: usize, added: &mut Vec<Added>) -> Result<()> {
        if count > MOST_REASONS {
            let message =
                format!("`reasons` can be {MOST_REASONS} at most. For all, use `explain`.");
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("reasons"));
        }
        let mut ranks = Vec::new();
        for _ in 0..count {
            ranks.push((Strings::default(), memory::with_capacity(table.rows())?));
        }
        let add = &mut |reasons: Vec<Reason>| {
            for (rank, (names, values)) in ranks.iter_mut().enumerate() {
                match reasons.get(rank) {
                    Some(Reason { column, word: Some(word), .. }) => {
                        names.push(&format!("{column}: {word}"))
                    }
                    reason => names.push(reason.map_or("", |reason| &reason.column)),
                }?;
                values.push(reasons.get(rank).map_or(f64::NAN, |reason| reason.value));
            }
            Ok(())
        };
        // Its warnings are those that the predictions gave.
        self.for_each_row_of_reasons(table, count, add).await?;
        for (rank, (names, values)) in (1..).zip(ranks) {
            added.push(Added { name: format!("reason_{rank}"), values: AddedValues::Texts(names) });
            let name = format!("reason_{rank}_value");
            added.push(Added { name, values: AddedValues::Numbers(values) });
        }
        Ok(())
    }
}
