//! What a file holds: typed columns, or sparse rows.

mod cell;
mod column;
mod describe;
mod entries;
mod hashed;
mod names;
mod origin;
mod packed;
mod schema;
mod strings;
mod word_lists;

pub use cell::{Cell, CellOf, iso_date};
pub use column::{Column, Losses, Numbers, Values, Words};
pub use describe::{ColumnInfo, ColumnSummary, Frequent, Histogram};
pub use entries::{Sorter, all_finite, rises};
pub use hashed::{HashedRows, Namespace, Piece};
pub use names::Names;
pub use origin::{Dialect, Origin, Places, Separator};
pub use packed::Packed;
pub use schema::{Calendar, ColumnSpec, Overrides, Schema, Times};
pub use strings::Strings;
pub use word_lists::{
    DOUBTFUL_MARKERS, NO_YES, SURE_MARKERS, SURE_MARKERS_IN_ANY_CASE, WordLists, is_in_any_case,
};

use crate::error::Warning;
use crate::num::SparseMatrix;
use crate::options::{Format, ReadOptions};

/// Data that has been read.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) rows: usize,
    pub(crate) body: Body,
    /// What a matrix, a LibSVM file or a Vowpal Wabbit file carries beside its features.
    pub(crate) carried: Carried,
    pub(crate) annotations: Annotations,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) origin: Origin,
    /// The line of each row, in a file.
    pub(crate) places: Places,
    /// How the lines were split, in a CSV file.
    pub(crate) dialect: Option<Dialect>,
    /// The rows that hold totals of others, in rising order. Only data that is read for a model
    /// keeps such rows: they get predictions, but their labels do not count.
    pub(crate) totals: Vec<u32>,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// CSV, row objects and dense matrices.
    Columns(Vec<Column>),
    /// LibSVM and CSR. Indices are as written, so `columns` may be far more than are in use.
    Sparse(SparseMatrix),
    /// Vowpal Wabbit.
    Hashed(HashedRows),
}

/// What the rows of a matrix carry beside their features, with one value a row in each vector.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Carried {
    /// The values to predict. A row without a label has NaN.
    pub labels: Option<Vec<f64>>,
    /// How much each row counts.
    pub weights: Option<Vec<f64>>,
    /// What is added to each row's score.
    pub offsets: Option<Vec<f64>>,
}

/// What only the lines of a Vowpal Wabbit or LibSVM file say about their rows.
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    /// The labels, if they are words. Each row's label is then a position in this list.
    pub label_words: Option<Strings>,
    /// Each row's tag, which is empty where it has none.
    pub tags: Option<Strings>,
    /// Each row's `qid`, which is NaN where it has none.
    pub queries: Option<Vec<f64>>,
}

impl Table {
    pub(crate) fn new(rows: usize, body: Body, origin: Origin) -> Self {
        let (carried, annotations, warnings, places, dialect, totals) = Default::default();
        Self { rows, body, carried, annotations, warnings, origin, places, dialect, totals }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// What the reader noticed.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The typed columns; sparse and hashed rows have none.
    pub(crate) fn columns(&self) -> &[Column] {
        match &self.body {
            Body::Columns(columns) => columns,
            Body::Sparse(_) | Body::Hashed(_) => &[],
        }
    }

    /// How this table was read, so that other data can be read alike.
    pub(crate) fn schema(&self) -> Schema {
        Schema {
            columns: self.columns().iter().map(|column| column.spec.clone()).collect(),
            positional: match &self.origin {
                Origin::File(options) => options.header == Some(false),
                Origin::Rows => false,
                Origin::Arrays => !self.columns().is_empty(),
            },
            target: None,
            sparse_width: match &self.body {
                Body::Sparse(matrix) => Some(matrix.columns),
                _ => None,
            },
            header_rows: self.settled_options().header_rows.filter(|&rows| rows > 1),
            weighted_labels: self.weighted_labels(),
            single_quotes: self.dialect.as_ref().is_some_and(|dialect| dialect.single_quotes),
        }
    }

    /// The range of the labels, if they were written as `label:weight`.
    fn weighted_labels(&self) -> Option<[f64; 2]> {
        self.settled_options().label_weights.filter(|&has_weights| has_weights)?;
        let labels = self.carried.labels.as_ref()?.iter().copied();
        Some([labels.clone().reduce(f64::min)?, labels.reduce(f64::max)?])
    }

    /// The name of the format that the table was read from.
    pub(crate) fn format(&self) -> &'static str {
        match (&self.origin, &self.body) {
            (Origin::File(options), _) => {
                Format::CHOICES[options.format.unwrap_or(Format::Csv) as usize].value
            }
            (Origin::Rows, _) => "rows",
            (Origin::Arrays, Body::Columns(_)) => "dense",
            (Origin::Arrays, _) => "csr",
        }
    }

    /// The options of reading, with what the contents settled filled in.
    pub(crate) fn settled_options(&self) -> ReadOptions {
        match &self.origin {
            Origin::File(options) => ReadOptions::clone(options),
            Origin::Rows | Origin::Arrays => ReadOptions::default(),
        }
    }
}
