//! A table that JavaScript holds.

use std::sync::Arc;

use wasm_bindgen::prelude::*;

use super::coroutine::Coroutine;
use super::{object, to_js};
use crate::error::Result;
use crate::table::Table;
use crate::wasm::through_json;

/// Coroutines share the table, so it can be freed while they run.
#[wasm_bindgen]
pub struct TableHandle(#[wasm_bindgen(skip)] pub Arc<Table>);

impl TableHandle {
    /// A coroutine that ends in a [`TableHandle`].
    pub fn coroutine(table: impl Future<Output = Result<Table>> + 'static) -> Coroutine {
        Coroutine::new(async { Ok(Self(Arc::new(table.await?)).into()) })
    }
}

#[wasm_bindgen]
impl TableHandle {
    pub fn rows(&self) -> usize {
        self.0.rows()
    }

    pub fn warnings(&self) -> JsValue {
        through_json(&self.0.warnings())
    }

    pub fn describe(&self) -> JsValue {
        object(&[
            ("format", self.0.format().into()),
            ("rows", self.0.rows().into()),
            ("columns", to_js(&self.0.column_info())),
            ("read", through_json(&self.0.settled_options())),
        ])
    }

    pub fn preview(&self, rows: f64) -> JsValue {
        to_js(&self.0.preview(rows as usize))
    }

    pub fn summary(&self) -> Coroutine {
        let table = self.0.clone();
        Coroutine::new(async move { Ok(to_js(&table.summary().await)) })
    }
}
