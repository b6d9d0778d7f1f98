//! Rows as the solvers and the model see them: a view of a table through an encoder.

use std::ops::Range;
use std::sync::Arc;

use super::dates::DatePart;
use super::lookup::Held;
use crate::error::Result;
use crate::num::{SparseMatrix, memory};
use crate::options::ColumnType;
use crate::table::{Column, ColumnSpec, Numbers, Values};
use crate::task::pause;

/// What a dense feature's values mean. NaN is always missing; all else is finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureKind {
    Number,
    /// Codes in `0..levels`, without order.
    Category {
        levels: usize,
    },
    /// Codes in `0..levels`, such as months: numbers to trees, categories to linear models.
    Cycle {
        levels: usize,
    },
}

/// Where a dense feature's values come from.
#[derive(Clone, Debug)]
pub(super) struct DenseSource<'a> {
    pub column: Held<'a>,
    pub transform: Transform,
    pub monotone: f64,
}

impl<'a> DenseSource<'a> {
    fn plain(column: Held<'a>) -> Self {
        Self { column, transform: Transform::Plain, monotone: 0.0 }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Transform {
    Plain,
    Date(DatePart),
    /// The encoder's code for each of the column's levels.
    Codes(Arc<[f64]>),
    /// A number's position among these rising values.
    Position(Arc<[f64]>),
    /// A number, held to this range.
    Clamped([f64; 2]),
    /// The same value in every row.
    Constant(f64),
}

impl Transform {
    /// Turns what a column holds into the feature's values.
    fn apply(&self, values: &mut [f64]) {
        match self {
            Self::Plain => {}
            &Self::Constant(value) => values.fill(value),
            Self::Date(part) => values.iter_mut().for_each(|value| *value = part.of(*value)),
            &Self::Clamped([low, high]) => {
                values.iter_mut().for_each(|value| *value = value.clamp(low, high));
            }
            Self::Position(known) => {
                for value in values {
                    let at = known.partition_point(|known| known < value);
                    *value = if known.get(at) == Some(value) { at as f64 } else { f64::NAN };
                }
            }
            Self::Codes(codes) => {
                for value in values {
                    *value = *codes.get((*value as usize).wrapping_sub(1)).unwrap_or(&f64::NAN);
                }
            }
        }
    }
}

/// Dense features come first; sparse column `j` is feature `kinds().len() + j`.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    pub(super) kinds: Vec<FeatureKind>,
    pub(super) sources: Vec<DenseSource<'a>>,
    /// The table's rows that are in view, unless all are.
    pub(super) chosen: Option<Arc<Vec<u32>>>,
    pub(super) rows: usize,
    pub(super) is_table: bool,
    /// Without rows when it has no columns.
    pub(super) sparse: Held<'a, SparseMatrix>,
}

impl Frame<'_> {
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Whether it is of named columns, so that its sparse features are terms of text, without units.
    pub fn is_table(&self) -> bool {
        self.is_table
    }

    /// Whether a dense feature came in single precision.
    pub fn is_single(&self, feature: usize) -> bool {
        matches!(self.sources[feature].column.values, Values::Numbers(Numbers::Single(_)))
    }

    /// The kind of each dense feature.
    pub fn kinds(&self) -> &[FeatureKind] {
        &self.kinds
    }

    /// 1 if the score must never fall as a feature rises, -1 if it must never rise; else 0.
    pub fn monotone(&self, feature: usize) -> f64 {
        self.sources.get(feature).map_or(0.0, |source| source.monotone)
    }

    /// Whether linear models learn from a dense feature. The day of the year would take some of a
    /// trend in time, and so would the day of the month until the months have come round again.
    pub fn suits_linear(&self, feature: usize) -> bool {
        let part = |at: usize| match self.sources.get(at)?.transform {
            Transform::Date(part) => Some(part),
            _ => None,
        };
        match part(feature) {
            Some(DatePart::DayOfYear) => false,
            Some(DatePart::DayOfMonth) => part(feature + 1) == Some(DatePart::DayOfYear),
            _ => true,
        }
    }

    /// The sparse features, if there are any. An absent entry is zero, not missing.
    pub fn sparse(&self) -> Option<&SparseMatrix> {
        Some(&*self.sparse).filter(|sparse| sparse.columns > 0)
    }

    /// The number of features, dense and sparse.
    pub fn features(&self) -> usize {
        self.kinds.len() + self.sparse.columns
    }

    /// A number's values where they lie, if the table holds just those as singles, and none is missing.
    pub fn singles(&self, feature: usize) -> Option<&[f32]> {
        let DenseSource { column, transform, .. } = &self.sources[feature];
        let is_number = self.kinds[feature] == FeatureKind::Number;
        let is_whole = is_number && self.chosen.is_none() && column.missing == 0;
        match (&column.values, transform) {
            (Values::Numbers(Numbers::Single(values)), Transform::Plain) if is_whole => {
                Some(values)
            }
            _ => None,
        }
    }

    /// One value of a dense feature. For runs of rows, [`Self::fill`] is faster.
    pub fn value(&self, feature: usize, row: usize) -> f64 {
        let mut value = [0.0];
        self.fill(feature, row, &mut value);
        value[0]
    }

    /// A dense feature's values in rows that lie far apart. One tight loop waits for many at once.
    pub fn values_at(&self, feature: usize, rows: &[usize]) -> Vec<f64> {
        let DenseSource { column, transform, .. } = &self.sources[feature];
        let in_table = |&row: &usize| self.chosen.as_ref().map_or(row as u32, |all| all[row]);
        let mut values = vec![0.0; rows.len()];
        column.values.gather(&rows.iter().map(in_table).collect::<Vec<_>>(), &mut values);
        transform.apply(&mut values);
        values
    }

    /// Fills `out` with a dense feature's values in the rows from `start` on.
    pub fn fill(&self, feature: usize, start: usize, out: &mut [f64]) {
        let DenseSource { column, transform, .. } = &self.sources[feature];
        match &self.chosen {
            Some(rows) => column.values.gather(&rows[start..], out),
            None => column.values.fill(start, out),
        }
        transform.apply(out);
    }

    /// Some of this frame's rows. Dense values are not copied.
    pub async fn subset(&self, rows: &[u32]) -> Result<Self> {
        let in_table = |row: u32| self.chosen.as_ref().map_or(row, |chosen| chosen[row as usize]);
        let mut sparse = SparseMatrix::new(self.sparse.columns);
        if let Some(whole) = self.sparse() {
            for block in rows.chunks(8192) {
                for &row in block {
                    let (indices, values) = whole.row(row as usize);
                    sparse.push_row(indices, values)?;
                }
                pause().await;
            }
        }
        Ok(Self {
            kinds: self.kinds.clone(),
            sources: self.sources.clone(),
            chosen: Some(Arc::new(memory::collect(rows.iter().map(|&row| in_table(row)))?)),
            rows: rows.len(),
            is_table: self.is_table,
            sparse: Held::Shared(Arc::new(sparse)),
        })
    }

    /// A copy of a few rows, which needs the table no more.
    pub async fn copy_of(&self, rows: &[u32]) -> Result<Frame<'static>> {
        let (subset, mut sources) = (self.subset(rows).await?, Vec::new());
        for feature in 0..self.kinds.len() {
            let mut values = memory::filled(0.0, rows.len(), 1)?;
            subset.fill(feature, 0, &mut values);
            let spec = ColumnSpec::new("", ColumnType::Number);
            let column = Arc::new(Column::new(spec, Values::Numbers(Numbers::Double(values))));
            sources.push(DenseSource::plain(Held::Shared(column)));
        }
        let sparse = Held::Shared(Arc::new(SparseMatrix::clone(&subset.sparse)));
        let Self { kinds, rows, is_table, .. } = subset;
        Ok(Frame { kinds, sources, chosen: None, rows, is_table, sparse })
    }

    /// The same rows with only these dense features, and all the sparse ones.
    pub fn with_dense(&self, features: &[usize]) -> Self {
        Self {
            kinds: features.iter().map(|&feature| self.kinds[feature]).collect(),
            sources: features.iter().map(|&feature| self.sources[feature].clone()).collect(),
            chosen: self.chosen.clone(),
            rows: self.rows,
            is_table: self.is_table,
            sparse: self.sparse.clone(),
        }
    }

    /// Holds a feature that is a column's own number to a range.
    pub fn clamp(&mut self, feature: usize, range: [f64; 2]) {
        self.sources[feature].transform = Transform::Clamped(range);
    }

    /// Each row's value in the column behind a feature: a number, a date's seconds or a category's code.
    pub fn cells(&self, feature: usize) -> Result<Vec<f64>> {
        let mut cells = memory::filled(0.0, self.rows, 1)?;
        if let Some(column) = feature.checked_sub(self.kinds.len()) {
            for (row, cell) in cells.iter_mut().enumerate() {
                let (indices, values) = self.sparse.row(row);
                *cell = indices.binary_search(&(column as u32)).map_or(0.0, |at| values[at].into());
            }
        } else {
            let mut alone = self.with_dense(&[feature]);
            if matches!(alone.sources[0].transform, Transform::Date(_)) {
                alone.sources[0].transform = Transform::Plain;
            }
            alone.fill(0, 0, &mut cells);
        }
        Ok(cells)
    }

    /// The same rows, as if they all had one of [`Self::cells`] in the column behind these features.
    pub fn with_cell(&self, features: Range<usize>, cell: f64) -> Result<Self> {
        let mut frame = self.clone();
        let Some(column) = features.start.checked_sub(self.kinds.len()) else {
            for DenseSource { transform, .. } in &mut frame.sources[features] {
                let mut value = [cell];
                if !matches!(transform, Transform::Codes(_)) {
                    transform.apply(&mut value);
                }
                *transform = Transform::Constant(value[0]);
            }
            return Ok(frame);
        };
        let (column, cell) = (column as u32, cell as f32);
        let (mut sparse, mut indices, mut values) =
            (SparseMatrix::new(self.sparse.columns), Vec::new(), Vec::new());
        for (old_indices, old_values) in (0..self.rows).map(|row| self.sparse.row(row)) {
            old_indices.clone_into(&mut indices);
            old_values.clone_into(&mut values);
            let at = indices.partition_point(|&index| index < column);
            if indices.get(at) == Some(&column) {
                indices.remove(at);
                values.remove(at);
            }
            if cell != 0.0 {
                indices.insert(at, column);
                values.insert(at, cell);
            }
            sparse.push_row(&indices, &values)?;
        }
        frame.sparse = Held::Shared(Arc::new(sparse));
        Ok(frame)
    }

    /// Adds a dense feature that has these values in the frame's rows.
    pub fn push_number(&mut self, values: &[f32]) -> Result<()> {
        let in_table = |row: usize| self.chosen.as_ref().map_or(row, |chosen| chosen[row] as usize);
        let length = (0..self.rows).map(|row| in_table(row) + 1).max().unwrap_or(0);
        let mut cells = memory::filled(0.0, length, 1)?;
        values.iter().enumerate().for_each(|(row, &value)| cells[in_table(row)] = value);
        let spec = ColumnSpec::new("", ColumnType::Number);
        let column = Column::new(spec, Values::Numbers(Numbers::Single(cells)));
        self.kinds.push(FeatureKind::Number);
        let column = Held::Shared(Arc::new(column));
        self.sources.push(DenseSource::plain(column));
        Ok(())
    }
}

impl<'a> Frame<'a> {
    /// A frame of columns that hold their values or codes as they are.
    pub fn of(
        dense: &'a [(FeatureKind, Numbers)],
        sparse: Option<SparseMatrix>,
        rows: usize,
    ) -> Self {
        let source = |numbers: &Numbers| {
            let spec = ColumnSpec::new("", ColumnType::Number);
            let column = Column::new(spec, Values::Numbers(numbers.clone()));
            DenseSource::plain(Held::Shared(Arc::new(column)))
        };
        Self {
            kinds: dense.iter().map(|(kind, _)| *kind).collect(),
            sources: dense.iter().map(|(_, numbers)| source(numbers)).collect(),
            chosen: None,
            rows,
            is_table: !dense.is_empty(),
            sparse: Held::Shared(Arc::new(sparse.unwrap_or_else(|| SparseMatrix::new(0)))),
        }
    }
}
