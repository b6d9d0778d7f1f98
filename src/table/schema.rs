//! How columns were read. A model keeps this, and reads new data by it.

use serde::{Deserialize, Serialize};

use crate::options::{ColumnType, DateOrder, Decimal};

/// How a table was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    /// Every column of the training data, in the file's order, used or not.
    pub columns: Vec<ColumnSpec>,
    /// The data did not name its columns, so they go by position.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub positional: bool,
    /// The position of the target, which new data may leave out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<usize>,
    /// The width of LibSVM or CSR rows, empty columns included.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sparse_width: Option<usize>,
    /// How many rows the header had, if more than one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub header_rows: Option<u32>,
    /// The least and the greatest label, if LibSVM lines started with `label:weight`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weighted_labels: Option<[f64; 2]>,
    /// Cells stood in single quotes, which are thus no part of their text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub single_quotes: bool,
}

/// How one column was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ColumnSpec {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// The values were booleans, and are held as the categories `true` and `false`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub boolean: bool,
    /// The two categories that every spelling of no and of yes is folded into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_yes: Option<[String; 2]>,
    /// The decimal mark, if the cells or the options showed one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// The currency, per cent sign or unit that the numbers were written with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The order of day and month, if the cells or the options showed one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// The `missing` option, which replaces the usual markers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<Vec<String>>,
    /// The usual markers that are values in this column, such as the region NA.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keeps: Vec<String>,
}

impl ColumnSpec {
    pub fn new(name: &str, kind: ColumnType) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            boolean: false,
            no_yes: None,
            decimal: None,
            unit: None,
            date_order: None,
            missing: None,
            keeps: Vec::new(),
        }
    }

    /// Whether the values are held as [`Words`](super::Words).
    pub fn holds_words(&self) -> bool {
        matches!(self.kind, ColumnType::Category | ColumnType::Text)
    }
}
