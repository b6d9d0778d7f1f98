//! Labels, weights and offsets: from a table's columns, or as sparse rows carry them.

mod labelled;

use serde::{Deserialize, Serialize};

pub use labelled::{Labelled, RawLabels, no_labels};

pub use crate::options::Label;
use crate::table::ColumnSpec;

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
