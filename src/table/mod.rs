//! What a file holds: typed columns, or sparse rows.

mod column;
mod hashed;
mod schema;

pub use column::{Column, Numbers, Values, Words};
pub use hashed::{HashedRows, Namespace};
pub use schema::{ColumnSpec, Schema};

use crate::error::Warning;
use crate::num::SparseMatrix;

/// Data that has been read.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) rows: usize,
    pub(crate) body: Body,
    /// What a matrix, a LibSVM file or a Vowpal Wabbit file carries beside its features.
    pub(crate) carried: Carried,
    pub(crate) warnings: Vec<Warning>,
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

/// One value a row. A row without a label has NaN.
#[derive(Clone, Debug, Default)]
pub struct Carried {
    pub labels: Option<Vec<f64>>,
    pub weights: Option<Vec<f64>>,
    pub offsets: Option<Vec<f64>>,
}

impl Table {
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
        Schema { columns: self.columns().iter().map(|column| column.spec.clone()).collect() }
    }
}
