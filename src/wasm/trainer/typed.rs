//! Batches of typed cells, which js/cells/ packs, to tables.

use std::mem::take;

use wasm_bindgen::prelude::*;

use super::coroutine::Coroutine;
use super::reading::ReadSetup;
use super::table::TableHandle;
use crate::error::Result;
use crate::read::{RowGroup, RowsBuilder, Sheet, TypedCells};

/// Takes columns by their names.
#[wasm_bindgen]
pub struct RowReader(RowsBuilder);

#[wasm_bindgen]
impl RowReader {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &ReadSetup) -> Result<Self> {
        RowsBuilder::new(&setup.options, setup.like.as_ref()).map(Self)
    }

    pub fn column(
        &mut self,
        name: &str,
        kinds: Vec<u8>,
        values: Vec<f64>,
        texts: Vec<String>,
    ) -> Result<()> {
        self.0.typed_column(name, &TypedCells { kinds, values, texts })
    }

    #[wasm_bindgen(js_name = endRows)]
    pub fn end_rows(&mut self, count: usize) {
        self.0.end_rows(count);
    }

    pub fn finish(self) -> Coroutine {
        TableHandle::coroutine(self.0.finish())
    }
}

/// Takes columns by their positions, and then finds the table among the rows.
#[wasm_bindgen]
pub struct SheetReader {
    setup: ReadSetup,
    sheet: Sheet,
    group: RowGroup,
}

#[wasm_bindgen]
impl SheetReader {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &ReadSetup) -> Self {
        Self { setup: setup.clone(), sheet: Sheet::default(), group: RowGroup::default() }
    }

    pub fn column(&mut self, name: String, kinds: Vec<u8>, values: Vec<f64>, texts: Vec<String>) {
        self.group.columns.insert(name, TypedCells { kinds, values, texts });
    }

    #[wasm_bindgen(js_name = endRows)]
    pub fn end_rows(&mut self, rows: usize) -> Result<()> {
        self.sheet.push(RowGroup { rows, ..take(&mut self.group) })
    }

    pub fn finish(self) -> Coroutine {
        let Self { setup, sheet, .. } = self;
        TableHandle::coroutine(async move { sheet.read(&setup.options, setup.like.as_ref()).await })
    }
}
