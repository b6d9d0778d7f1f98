//! Labels, weights and offsets: from a table's columns, or as sparse rows carry them.

mod labelled;

use std::fmt;

use serde::de::{Deserializer, Error, Visitor};
use serde::{Deserialize, Serialize};

pub use labelled::{Labelled, RawLabels, no_labels};

use crate::table::ColumnSpec;

/// A class, as it was written.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Label {
    /// From a column of numbers, or from sparse rows.
    Number(f64),
    /// From a column of categories.
    Text(String),
    /// From a column of booleans.
    Boolean(bool),
}

/// The derived form would buffer each value, with code that the predictor needs for nothing else.
impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LabelVisitor)
    }
}

struct LabelVisitor;

impl Visitor<'_> for LabelVisitor {
    type Value = Label;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number, a string or a boolean")
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Label, E> {
        Ok(Label::Number(number))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Label, E> {
        Ok(Label::Number(number as f64))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Label, E> {
        Ok(Label::Number(number as f64))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Label, E> {
        Ok(Label::Text(text.to_owned()))
    }

    fn visit_bool<E: Error>(self, boolean: bool) -> Result<Label, E> {
        Ok(Label::Boolean(boolean))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
            Self::Boolean(boolean) => boolean.fmt(formatter),
        }
    }
}

/// The columns that are not features, as training read them. Where one is absent, the data's own
/// labels, weights or offsets apply.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Roles {
    pub target: Option<ColumnSpec>,
    pub weight: Option<ColumnSpec>,
    pub offset: Option<ColumnSpec>,
    /// Its logarithm is added to the offset.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exposure: Option<ColumnSpec>,
    /// Training's matrix had offsets. Vowpal Wabbit lines do not count: there, each may omit its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub matrix_offsets: bool,
}

impl Roles {
    /// The columns that prediction needs besides the features, each with its option.
    pub fn in_scores(&self) -> impl Iterator<Item = (&'static str, &ColumnSpec)> {
        let both = [("offset", &self.offset), ("exposure", &self.exposure)];
        both.into_iter().filter_map(|(option, spec)| Some((option, spec.as_ref()?)))
    }
}
