//! Dense and sparse matrices to tables.

use wide::f32x4;

use super::draft::check_width;
use super::places::{self, Strays};
use crate::error::{Error, ErrorCode, Result};
use crate::limits::{self, MAX_SPARSE_INDEX};
use crate::num::{SparseMatrix, memory, parallel};
use crate::options::ColumnType;
use crate::table::{
    Body, Carried, Column, ColumnSpec, Losses, Numbers, Origin, Places, Sorter, Table, Values,
    all_finite,
};
use crate::task;

/// The element of a dense matrix: `f32` or `f64`.
pub trait Float: Copy + Default + Send + Sync + Into<f64> {
    const NAN: Self;
    fn is_finite(self) -> bool;
    fn numbers(values: Vec<Self>) -> Numbers;
    fn transposed(square: [[Self; 4]; 4]) -> [[Self; 4]; 4];
}

impl Float for f32 {
    const NAN: Self = f32::NAN;

    fn is_finite(self) -> bool {
        self.abs() < f32::INFINITY
    }

    fn numbers(values: Vec<Self>) -> Numbers {
        Numbers::Single(values)
    }

    fn transposed(square: [[Self; 4]; 4]) -> [[Self; 4]; 4] {
        bytemuck::cast(f32x4::transpose(bytemuck::cast(square)))
    }
}

impl Float for f64 {
    const NAN: Self = f64::NAN;

    fn is_finite(self) -> bool {
        self.abs() < f64::INFINITY
    }

    fn numbers(values: Vec<Self>) -> Numbers {
        Numbers::Double(values)
    }

    fn transposed([a, b, c, d]: [[Self; 4]; 4]) -> [[Self; 4]; 4] {
        let line = |at: usize| [a[at], b[at], c[at], d[at]];
        [line(0), line(1), line(2), line(3)]
    }
}

/// A tile of this many columns and rows stays in the cache while it is turned.
const TILE: (usize, usize) = (16, 256);

/// Takes a row-major matrix in runs of whole rows, into the columns c0, c1 and so on.
pub struct DenseBuilder<T> {
    rows: usize,
    columns: Vec<DenseColumn<T>>,
}

struct DenseColumn<T> {
    values: Vec<T>,
    missing: usize,
    infinite: Strays,
}

impl<T: Float> DenseBuilder<T> {
    /// For a matrix of `length` values in all.
    pub fn new(length: usize, columns: usize) -> Result<Self> {
        if length == 0 || columns == 0 {
            return Err(empty_matrix());
        }
        if !length.is_multiple_of(columns) {
            return Err(invalid(format!(
                "`dense` has {length} values, which is not whole rows of `cols` = {columns}."
            )));
        }
        check_width(columns)?;
        let rows = length / columns;
        let column = |_| {
            let values = memory::with_capacity(rows)?;
            Ok(DenseColumn { values, missing: 0, infinite: Strays::default() })
        };
        Ok(Self { rows, columns: (0..columns).map(column).collect::<Result<_>>()? })
    }

    pub fn push(&mut self, values: &[T]) -> Result<()> {
        let width = self.columns.len();
        let rows = self.columns[0].values.len() + values.len() / width;
        if !values.len().is_multiple_of(width) || rows > self.rows {
            return Err(invalid(format!("`dense` does not hold whole rows of `cols` = {width}.")));
        }
        let group = width.div_ceil(parallel::threads()).next_multiple_of(4).min(TILE.0);
        parallel::for_chunks(&mut self.columns, group, |first, columns| {
            turn(values, width, first, columns);
        });
        Ok(())
    }

    pub fn finish(self, carried: Carried) -> Result<Table> {
        if self.columns[0].values.len() != self.rows {
            return Err(invalid(format!("`dense` holds fewer than its {} rows.", self.rows)));
        }
        check_carried(&carried, self.rows)?;
        let mut warnings = Vec::new();
        let columns = self.columns.into_iter().enumerate().map(|(position, column)| {
            let spec = ColumnSpec::new(&format!("c{position}"), ColumnType::Number);
            warnings.extend(column.infinite.infinite_warning(&spec.name, &Places::default()));
            let values = Values::Numbers(T::numbers(column.values));
            Column { spec, values, missing: column.missing, losses: Losses::default() }
        });
        let table = Table::new(self.rows, Body::Columns(columns.collect()), Origin::Arrays);
        Ok(Table { carried, warnings: places::abridge(warnings), ..table })
    }
}

/// Appends the values of some `rows` to the columns from position `first` on.
fn turn<T: Float>(rows: &[T], width: usize, first: usize, columns: &mut [DenseColumn<T>]) {
    let (start, count) = (columns[0].values.len(), rows.len() / width);
    columns.iter_mut().for_each(|column| column.values.resize(start + count, T::default()));
    let (fours, _) = columns.as_chunks_mut::<4>();
    let turned = 4 * fours.len();
    for (top, tile) in (start..).step_by(TILE.1).zip(rows.chunks(width * TILE.1)) {
        for (position, [a, b, c, d]) in (first..).step_by(4).zip(&mut *fours) {
            let out = [
                &mut a.values[top..],
                &mut b.values[top..],
                &mut c.values[top..],
                &mut d.values[top..],
            ];
            turn_squares(tile, width, position, out);
        }
    }
    for (place, column) in columns.iter_mut().enumerate() {
        for row in if place < turned { count / 4 * 4 } else { 0 }..count {
            column.values[start + row] = rows[row * width + first + place];
        }
        column.note_missing(start);
    }
}

/// Writes the four columns from `position` on, of as many of the `rows` as come in fours.
fn turn_squares<T: Float>(rows: &[T], width: usize, position: usize, [a, b, c, d]: [&mut [T]; 4]) {
    let left = a.as_chunks_mut().0.iter_mut().zip(b.as_chunks_mut().0);
    let right = c.as_chunks_mut().0.iter_mut().zip(d.as_chunks_mut().0);
    for (rows, ((a, b), (c, d))) in rows.chunks_exact(4 * width).zip(left.zip(right)) {
        let line = |row: usize| rows[row * width + position..].as_chunks().0[0];
        [*a, *b, *c, *d] = T::transposed([line(0), line(1), line(2), line(3)]);
    }
}

impl<T: Float> DenseColumn<T> {
    /// Counts the values from row `start` on that are not finite, and makes them NaN.
    fn note_missing(&mut self, start: usize) {
        if self.values[start..].iter().fold(true, |all, value| all & value.is_finite()) {
            return;
        }
        let added = (start..).zip(&mut self.values[start..]);
        for (row, value) in added.filter(|(_, value)| !value.is_finite()) {
            let given: f64 = std::mem::replace(value, T::NAN).into();
            self.missing += 1;
            if given.is_infinite() {
                self.infinite.add(row, &|| given.to_string());
            }
        }
    }
}

/// A table of compressed sparse rows. Entries may come in any order, and repeats add up.
pub async fn from_csr(
    columns: usize,
    mut starts: Vec<u32>,
    mut indices: Vec<u32>,
    mut values: Vec<f32>,
    carried: Carried,
) -> Result<Table> {
    let rows = starts.len().saturating_sub(1);
    if rows == 0 || columns == 0 {
        return Err(empty_matrix());
    }
    if columns > MAX_SPARSE_INDEX as usize + 1 {
        let (limit, remedy) = (MAX_SPARSE_INDEX as usize + 1, "Number the features more densely.");
        return Err(limits::exceeded("The matrix", limit, "columns", remedy));
    }
    let entries = indices.len();
    if values.len() != entries || starts[0] != 0 || starts[rows] as usize != entries {
        return Err(invalid(format!(
            "`indptr` must run from 0 to the length of both `indices` ({entries}) and `values` \
             ({}), but runs from {} to {}.",
            values.len(),
            starts[0],
            starts[rows],
        )));
    }
    check_carried(&carried, rows)?;
    let (mut start, mut kept, mut sorter) = (0, 0, Sorter::default());
    let mut pace = task::Pace::<{ 1 << 18 }>::default();
    for row in 0..rows {
        let end = starts[row + 1] as usize;
        if !(start..=entries).contains(&end) {
            return Err(invalid(format!(
                "`indptr` must rise, but does not at position {}.",
                row + 1
            )));
        }
        let length =
            tidy_row(&mut sorter, &mut indices[start..end], &mut values[start..end], columns)
                .map_err(|fault| {
                    invalid(format!("Row {row} of the matrix, counted from 0, {fault}"))
                })?;
        if kept < start {
            indices.copy_within(start..start + length, kept);
            values.copy_within(start..start + length, kept);
        }
        pace.spend(end - start).await;
        (start, kept) = (end, kept + length);
        starts[row + 1] = kept as u32;
    }
    indices.truncate(kept);
    values.truncate(kept);
    let matrix = SparseMatrix { columns, starts, indices, values };
    Ok(Table { carried, ..Table::new(rows, Body::Sparse(matrix), Origin::Arrays) })
}

/// Puts a row in order, without repeats or zeros, and returns how many entries are left.
fn tidy_row(
    sorter: &mut Sorter,
    indices: &mut [u32],
    values: &mut [f32],
    columns: usize,
) -> Result<usize, String> {
    let length = sorter.tidy(indices, values);
    if let Some(index) = indices[..length].last().filter(|&&index| index as usize >= columns) {
        return Err(format!("has index {index}, but `cols` is {columns}."));
    }
    if !all_finite(&values[..length]) {
        return Err(
            "has a value that is not finite. Sparse data cannot have missing values.".into()
        );
    }
    Ok(length)
}

fn check_carried(carried: &Carried, rows: usize) -> Result<()> {
    let Carried { labels, weights, offsets } = carried;
    for (name, values) in [("labels", labels), ("weights", weights), ("offsets", offsets)] {
        if let Some(length) = values.as_ref().map(Vec::len).filter(|&length| length != rows) {
            return Err(invalid(format!(
                "`{name}` has {length} values, but the matrix has {rows} rows."
            )));
        }
    }
    Ok(())
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidSource, message)
}

fn empty_matrix() -> Error {
    Error::new(ErrorCode::EmptyData, "The matrix is empty. It needs at least one row and column.")
}

impl Table {
    /// A table of a row-major matrix, with the columns `c0`, `c1` and so on. NaN is missing.
    pub fn from_dense(values: &[f64], columns: usize, carried: Carried) -> Result<Self> {
        let mut builder = DenseBuilder::new(values.len(), columns)?;
        builder.push(values)?;
        builder.finish(carried)
    }

    /// As [`Self::from_dense`], held in single precision.
    pub fn from_dense_f32(values: &[f32], columns: usize, carried: Carried) -> Result<Self> {
        let mut builder = DenseBuilder::new(values.len(), columns)?;
        builder.push(values)?;
        builder.finish(carried)
    }

    /// A table of compressed sparse rows: row `r` has the entries `indptr[r]..indptr[r + 1]`.
    pub fn from_csr(
        columns: usize,
        indptr: Vec<u32>,
        indices: Vec<u32>,
        values: Vec<f32>,
        carried: Carried,
    ) -> Result<Self> {
        task::finish(from_csr(columns, indptr, indices, values, carried))
    }
}
