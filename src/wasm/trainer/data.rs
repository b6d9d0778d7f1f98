//! A table that JavaScript holds.

use std::sync::Arc;

use wasm_bindgen::prelude::*;

use super::job::Job;
use super::{object, to_js};
use crate::error::Result;
use crate::table::Table;
use crate::wasm::through_json;

/// Jobs share the table, so it can be freed while they run.
#[wasm_bindgen]
pub struct Data(#[wasm_bindgen(skip)] pub Arc<Table>);

impl Data {
    /// A job that ends in a [`Data`].
    pub fn job(table: impl Future<Output = Result<Table>> + 'static) -> Job {
        Job::new(async { Ok(Self(Arc::new(table.await?)).into()) })
    }
}

#[wasm_bindgen]
impl Data {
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

    pub fn summary(&self) -> Job {
        let table = self.0.clone();
        Job::new(async move { Ok(to_js(&table.summary().await)) })
    }
}
