//! How columns were read. A model keeps this, and reads new data by it.

use serde::{Deserialize, Serialize};

use crate::options::ColumnType;

/// How a table was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    /// Every column of the training data, in the file's order, used or not.
    pub columns: Vec<ColumnSpec>,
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
}

impl ColumnSpec {
    pub fn new(name: &str, kind: ColumnType) -> Self {
        Self { name: name.to_owned(), kind, boolean: false }
    }
}
