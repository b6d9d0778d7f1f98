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
/// The features are, in order: the [dense ones](Self::dense_features) of the number, category and
/// date columns; then each text column's terms, or the sparse input's features.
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
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Its position in the schema.
    pub column: usize,
    pub encoding: Encoding,
    /// The least and the greatest of a number's values in training.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// The rising values of a number that also serves as a category, such as a postcode.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<f64>,
    /// The features that a date gives, after [`DatePart::BASIC`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more_parts: Vec<DatePart>,
    /// 1 if the raw score must never fall as this number rises, -1 if it must never rise; else 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub monotone: f64,
}

fn is_zero(number: &f64) -> bool {
    *number == 0.0
}

/// What a dense feature takes from its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenseFeature {
    Number,
    /// The position of a number among [`Input::codes`].
    Code,
    Category,
    Date(DatePart),
}

impl Input {
    pub fn new(column: usize, encoding: Encoding) -> Self {
        Self {
            column,
            encoding,
            range: None,
            codes: Vec::new(),
            more_parts: Vec::new(),
            monotone: 0.0,
        }
    }

    /// Its dense features, in order.
    pub fn dense_features(&self) -> impl Iterator<Item = DenseFeature> {
        let (own, basic): (&[_], &[_]) = match self.encoding {
            Encoding::Number if self.codes.is_empty() => (&[DenseFeature::Number], &[]),
            Encoding::Number => (&[DenseFeature::Number, DenseFeature::Code], &[]),
            Encoding::Category(_) => (&[DenseFeature::Category], &[]),
            Encoding::Date => (&[], &DatePart::BASIC),
            Encoding::Text(_) => (&[], &[]),
        };
        let parts = basic.iter().chain(&self.more_parts).map(|&part| DenseFeature::Date(part));
        own.iter().copied().chain(parts)
    }

    /// A category's levels. Other columns have none.
    pub fn levels(&self) -> &[String] {
        if let Encoding::Category(levels) = &self.encoding { levels } else { &[] }
    }

    fn is_sound(&self, kind: ColumnType) -> bool {
        let fits = match &self.encoding {
            Encoding::Number => kind == ColumnType::Number,
            Encoding::Date => kind == ColumnType::Date,
            Encoding::Category(levels) => {
                kind == ColumnType::Category && levels.is_sorted_by(|a, b| a < b)
            }
            Encoding::Text(text) => kind == ColumnType::Text && text.is_sound(),
        };
        fits && self.range.is_none_or(|[least, most]| least <= most)
            && self.codes.is_sorted_by(|a, b| a < b)
            && (self.monotone == 0.0 || self.monotone.abs() == 1.0 && kind == ColumnType::Number)
            && (self.more_parts.is_empty() || kind == ColumnType::Date)
    }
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

    /// Each dense feature, with the position of its input among [`Self::columns`].
    pub fn dense_features(&self) -> impl Iterator<Item = (usize, DenseFeature)> {
        let inputs = self.columns().iter().enumerate();
        inputs.flat_map(|(at, input)| input.dense_features().map(move |feature| (at, feature)))
    }

    /// The kind of each dense feature.
    pub fn kinds(&self) -> Vec<FeatureKind> {
        let inputs = self.columns();
        let mut kinds = Vec::with_capacity(inputs.len());
        kinds.extend(self.dense_features().map(|(at, feature)| match feature {
            DenseFeature::Number => FeatureKind::Number,
            DenseFeature::Code => FeatureKind::Category { levels: inputs[at].codes.len() },
            DenseFeature::Category => FeatureKind::Category { levels: inputs[at].levels().len() },
            DenseFeature::Date(part) => part.kind(),
        }));
        kinds
    }

    /// Lets a number column also give a category, of these rising values.
    pub fn add_codes(&mut self, input: usize, values: Vec<f64>) {
        if let Inputs::Columns(inputs) = &mut self.inputs {
            inputs[input].codes = values;
        }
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
        let mut columns: Vec<usize> = self.dense_features().map(|(input, _)| input).collect();
        for (column, vocabulary) in self.vocabularies() {
            columns.extend((0..vocabulary.len()).map(|feature| column.unwrap_or(feature)));
        }
        columns
    }

    /// The name of every feature.
    pub fn feature_names(&self) -> Vec<FeatureName> {
        let mut names = Vec::new();
        let mut add = |name, levels| names.push(FeatureName { name, levels });
        for (input, feature) in self.dense_features() {
            let input = &self.columns()[input];
            let name = &self.spec(input).name;
            match feature {
                DenseFeature::Number => add(name.clone(), Vec::new()),
                DenseFeature::Code => {
                    add(format!("{name}:code"), input.codes.iter().map(f64::to_string).collect());
                }
                DenseFeature::Category => add(name.clone(), input.levels().to_vec()),
                DenseFeature::Date(part) => {
                    add(format!("{name}:{}", part.name()), part.level_names());
                }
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
    pub fn vocabularies(&self) -> impl Iterator<Item = (Option<usize>, &Vocabulary)> {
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
            self.schema.columns.get(input.column).is_some_and(|spec| input.is_sound(spec.kind))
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
