//! The columns that a model adds to a file.

use super::Model;
use crate::error::{Result, Warning};
use crate::labels::Label;
use crate::num::memory;
use crate::table::Table;
use crate::write::{Added, AddedValues, Annotator};

impl Model {
    /// A writer of the table's file with each row's prediction, and its probability of each class.
    /// A Vowpal Wabbit row's tag comes first.
    pub(crate) async fn annotator(&self, table: &Table) -> Result<(Annotator, Vec<Warning>)> {
        let levels: Vec<String> = self.classes.iter().map(Label::to_string).collect();
        let link = self.loss.link();
        let mut of_row = vec![0.0; if link.has_probabilities() { levels.len() } else { 0 }];
        let column = || memory::with_capacity(table.rows());
        let mut values = column()?;
        let mut columns = of_row.iter().map(|_| column()).collect::<Result<Vec<_>>>()?;
        let add = |scores: &[f64]| {
            values.push(self.bounds.clamp(link.prediction(scores)));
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
            AddedValues::Numbers(values)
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
        Ok((Annotator::new(table, added), warnings))
    }
}
