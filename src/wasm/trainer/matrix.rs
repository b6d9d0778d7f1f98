//! Dense and sparse matrices to tables. They arrive as runs of bytes, one array after another.

use std::collections::VecDeque;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::coroutine::Coroutine;
use super::table::TableHandle;
use crate::error::Result;
use crate::num::memory;
use crate::read::{self, DenseBuilder};
use crate::table::Carried;

#[wasm_bindgen]
#[derive(Default)]
pub struct MatrixReader {
    columns: usize,
    /// The arrays that are still to come, with the bytes that each lacks.
    expected: VecDeque<(String, usize)>,
    carried: Carried,
    singles: Option<DenseBuilder<f32>>,
    doubles: Option<DenseBuilder<f64>>,
    /// Room for the latest run of dense rows, aligned for either kind.
    rows: Vec<f64>,
    indptr: Vec<u32>,
    indices: Vec<u32>,
    values: Vec<f32>,
}

#[wasm_bindgen]
impl MatrixReader {
    #[wasm_bindgen(constructor)]
    pub fn new(columns: usize) -> Self {
        Self { columns, ..Self::default() }
    }

    /// Announces the next array, by its name in js/api/matrix.ts, and makes room for it.
    pub fn expect(&mut self, name: String, bytes: f64) -> Result<()> {
        if bytes > u32::MAX.into() {
            return Err(memory::exhausted());
        }
        let bytes = bytes as usize;
        match name.as_str() {
            "singles" => self.singles = Some(DenseBuilder::new(bytes / 4, self.columns)?),
            "doubles" => self.doubles = Some(DenseBuilder::new(bytes / 8, self.columns)?),
            "indptr" => memory::reserve(&mut self.indptr, bytes / 4)?,
            "indices" => memory::reserve(&mut self.indices, bytes / 4)?,
            "values" => memory::reserve(&mut self.values, bytes / 4)?,
            carried => memory::reserve(self.carried(carried), bytes / 8)?,
        }
        self.expected.extend((bytes > 0).then_some((name, bytes)));
        Ok(())
    }

    /// Takes the next bytes, which are whole numbers, or whole rows, of one array.
    pub fn push(&mut self, bytes: &Uint8Array) -> Result<()> {
        let (name, lacking) = self.expected.pop_front().expect("every array is announced");
        match (name.as_str(), &mut self.singles, &mut self.doubles) {
            ("singles", Some(builder), _) => builder.push(stage(&mut self.rows, bytes)?)?,
            ("doubles", _, Some(builder)) => builder.push(stage(&mut self.rows, bytes)?)?,
            ("indptr", ..) => append(&mut self.indptr, bytes)?,
            ("indices", ..) => append(&mut self.indices, bytes)?,
            ("values", ..) => append(&mut self.values, bytes)?,
            (carried, ..) => append(self.carried(carried), bytes)?,
        }
        if let lacking @ 1.. = lacking - bytes.length() as usize {
            self.expected.push_front((name, lacking));
        }
        Ok(())
    }

    pub fn finish(self) -> Coroutine {
        let Self { columns, carried, singles, doubles, indptr, indices, values, .. } = self;
        TableHandle::coroutine(async move {
            match (singles, doubles) {
                (Some(builder), _) => builder.finish(carried),
                (_, Some(builder)) => builder.finish(carried),
                _ => read::from_csr(columns, indptr, indices, values, carried).await,
            }
        })
    }

    fn carried(&mut self, name: &str) -> &mut Vec<f64> {
        let Carried { labels, weights, offsets, .. } = &mut self.carried;
        match name {
            "labels" => labels,
            "weights" => weights,
            _ => offsets,
        }
        .get_or_insert_default()
    }
}

/// Copies bytes to the end of a vector, as the numbers that they are.
fn append<T: Pod + Default + Send>(numbers: &mut Vec<T>, bytes: &Uint8Array) -> Result<()> {
    let start = numbers.len();
    memory::extend_on_threads(numbers, bytes.length() as usize / size_of::<T>())?;
    bytes.copy_to(cast_slice_mut(&mut numbers[start..]));
    Ok(())
}

/// Copies bytes to a room that is used again, and gives the numbers that they are.
fn stage<'a, T: Pod>(room: &'a mut Vec<f64>, bytes: &Uint8Array) -> Result<&'a [T]> {
    let length = bytes.length() as usize;
    memory::extend_on_threads(room, length.div_ceil(8).saturating_sub(room.len()))?;
    let used = &mut cast_slice_mut(room)[..length];
    bytes.copy_to(used);
    Ok(cast_slice(used))
}
