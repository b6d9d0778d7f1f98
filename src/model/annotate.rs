//! The columns that a model adds to a file.

use super::{Label, Model, Predictions};
use crate::error::{Result, Warning};
use crate::table::Table;
use crate::write::{Added, AddedValues, Annotator};

impl Model {
    /// A writer of the table's file with each row's prediction, and its probability of each class.
    /// A Vowpal Wabbit row's tag comes first.
    pub(crate) async fn annotator(&self, table: &Table) -> Result<(Annotator, Vec<Warning>)> {
        let Predictions { values, warnings } = self.predictions(table).await?;
        let levels: Vec<String> = self.classes.iter().map(Label::to_string).collect();
        let mut added = Vec::new();
        if self.loss.has_probabilities() {
            let all = self.probabilities(table).await?.values;
            for (class, level) in levels.iter().enumerate() {
                let column = all.iter().skip(class).step_by(levels.len()).copied().collect();
                let name = format!("probability_{level}");
                added.push(Added { name, values: AddedValues::Numbers(column) });
            }
        }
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
