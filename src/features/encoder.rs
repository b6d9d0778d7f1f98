//! What a model knows about its input, and the features that follow from it.

use serde::{Deserialize, Serialize};

use super::FeatureKind;
use super::dates::DatePart;
use super::hashed::Hashing;
use super::text::TextEncoding;
use super::vocabulary::Vocabulary;
use crate::options::ColumnType;
use crate::table::{ColumnSpec, Schema};

/// Turns tables into frames. It is fitted on the training rows alone.
///
/// The features are, in order: one for each number or category column and four for each date
/// column, which are dense; then each text column's terms, or the sparse input's features.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoder {
    pub schema: Schema,
    pub inputs: Inputs,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Inputs {
    Columns(Vec<Input>),
    /// LibSVM and CSR.
    Sparse(Vocabulary),
    /// Vowpal Wabbit.
    Hashed(Hashing),
}

/// A column that the model uses.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// Its position in the schema.
    pub column: usize,
    pub encoding: Encoding,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Encoding {
    Number,
    /// The levels that training saw, by code point. A level's code is its position.
    Category(Vec<String>),
    Date,
    Text(TextEncoding),
}

/// What to call a feature.
#[derive(Clone, Debug)]
pub struct FeatureName {
    pub name: String,
    /// The name of each code, for categories and cycles.
    pub levels: Vec<String>,
}

impl Encoder {
    /// The columns in use. Sparse and hashed input has none.
    pub fn columns(&self) -> &[Input] {
        match &self.inputs {
            Inputs::Columns(inputs) => inputs,
            Inputs::Sparse(_) | Inputs::Hashed(_) => &[],
        }
    }

    pub fn spec(&self, input: &Input) -> &ColumnSpec {
        &self.schema.columns[input.column]
    }

    /// The kind of each dense feature.
    pub fn kinds(&self) -> Vec<FeatureKind> {
        let mut kinds = Vec::with_capacity(self.columns().len());
        for input in self.columns() {
            match &input.encoding {
                Encoding::Number => kinds.push(FeatureKind::Number),
                Encoding::Category(levels) => {
                    kinds.push(FeatureKind::Category { levels: levels.len() });
                }
                Encoding::Date => kinds.extend(DatePart::ALL.map(DatePart::kind)),
                Encoding::Text(_) => {}
            }
        }
        kinds
    }

    /// The number of features, dense and sparse.
    pub fn features(&self) -> usize {
        self.kinds().len() + self.vocabularies().map(|(_, words)| words.len()).sum::<usize>()
    }

    /// The user's own columns. In sparse and hashed input, each feature is one.
    pub fn column_names(&self) -> Vec<String> {
        match &self.inputs {
            Inputs::Columns(inputs) => {
                inputs.iter().map(|input| self.spec(input).name.clone()).collect()
            }
            _ => self.feature_names().into_iter().map(|feature| feature.name).collect(),
        }
    }

    pub fn column_count(&self) -> usize {
        if let Inputs::Columns(inputs) = &self.inputs { inputs.len() } else { self.features() }
    }

    /// For every feature, its position among [`Self::column_names`].
    pub fn feature_columns(&self) -> Vec<usize> {
        let mut columns = Vec::new();
        for (column, input) in self.columns().iter().enumerate() {
            let dense = match input.encoding {
                Encoding::Number | Encoding::Category(_) => 1,
                Encoding::Date => DatePart::ALL.len(),
                Encoding::Text(_) => 0,
            };
            columns.extend(std::iter::repeat_n(column, dense));
        }
        for (column, vocabulary) in self.vocabularies() {
            columns.extend((0..vocabulary.len()).map(|feature| column.unwrap_or(feature)));
        }
        columns
    }

    /// The name of every feature.
    pub fn feature_names(&self) -> Vec<FeatureName> {
        let mut names = Vec::new();
        let mut add = |name, levels| names.push(FeatureName { name, levels });
        for input in self.columns() {
            let name = &self.spec(input).name;
            match &input.encoding {
                Encoding::Number => add(name.clone(), Vec::new()),
                Encoding::Category(levels) => add(name.clone(), levels.clone()),
                Encoding::Date => DatePart::ALL.iter().for_each(|part| {
                    add(format!("{name}:{}", part.name()), part.level_names());
                }),
                Encoding::Text(_) => {}
            }
        }
        for (column, vocabulary) in self.vocabularies() {
            let spec = column.map(|column| self.spec(&self.columns()[column]));
            let prefix = spec.map_or_else(String::new, |spec| format!("{}:", spec.name));
            (0..vocabulary.len())
                .for_each(|at| add(prefix.clone() + &vocabulary.name(at), Vec::new()));
        }
        names
    }

    /// The sparse features in order, each group with its text column if it has one.
    fn vocabularies(&self) -> impl Iterator<Item = (Option<usize>, &Vocabulary)> {
        let whole = match &self.inputs {
            Inputs::Columns(_) => None,
            Inputs::Sparse(vocabulary) => Some((None, vocabulary)),
            Inputs::Hashed(hashing) => Some((None, &hashing.vocabulary)),
        };
        let texts = self.columns().iter().enumerate().filter_map(|(column, input)| {
            let Encoding::Text(text) = &input.encoding else { return None };
            Some((Some(column), &text.vocabulary))
        });
        whole.into_iter().chain(texts)
    }

    /// Whether an encoder from a file holds together.
    pub fn is_sound(&self) -> bool {
        let sound = |input: &Input| {
            let kind = self.schema.columns.get(input.column).map(|spec| spec.kind);
            match &input.encoding {
                Encoding::Number => kind == Some(ColumnType::Number),
                Encoding::Date => kind == Some(ColumnType::Date),
                Encoding::Category(levels) => {
                    kind == Some(ColumnType::Category) && levels.is_sorted_by(|a, b| a < b)
                }
                Encoding::Text(text) => kind == Some(ColumnType::Text) && text.is_sound(),
            }
        };
        match &self.inputs {
            Inputs::Columns(inputs) => {
                inputs.is_sorted_by(|a, b| a.column < b.column) && inputs.iter().all(sound)
            }
            Inputs::Sparse(vocabulary) => vocabulary.is_sound(),
            Inputs::Hashed(hashing) => hashing.is_sound(),
        }
    }
}
