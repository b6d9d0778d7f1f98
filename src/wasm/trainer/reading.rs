//! Files and row objects to tables.

use wasm_bindgen::prelude::*;

use super::coroutine::Coroutine;
use super::model::ModelHandle;
use super::options;
use super::table::TableHandle;
use crate::error::{Error, ErrorCode, Result};
use crate::options::ReadOptions;
use crate::read::{Reader, RowsBuilder};
use crate::table::Schema;
use crate::wasm::cell::with_cell;

/// The encoding that a byte-order mark names.
#[wasm_bindgen(js_name = markedEncoding)]
pub fn marked_encoding(head: &[u8]) -> Option<String> {
    encoding_rs::Encoding::for_bom(head).map(|(encoding, _)| encoding.name().to_owned())
}

/// How to read.
#[wasm_bindgen]
pub struct ReadSetup {
    options: ReadOptions,
    like: Option<Schema>,
}

#[wasm_bindgen]
impl ReadSetup {
    #[wasm_bindgen(constructor)]
    pub fn new(json: &str, other_names: Vec<String>) -> Result<Self> {
        let options = options::parse(json, ReadOptions::SPECS, &other_names)?;
        Ok(Self { options: ReadOptions::from_json(options)?, like: None })
    }

    #[wasm_bindgen(js_name = likeModel)]
    pub fn like_model(&mut self, model: &ModelHandle) {
        self.like = Some(model.0.encoder.schema.clone());
    }

    #[wasm_bindgen(js_name = likeTable)]
    pub fn like_table(&mut self, table: &TableHandle) {
        self.like = Some(table.0.schema());
    }

    pub fn encoding(&self) -> Option<String> {
        self.options.encoding.clone()
    }

    /// A matrix needs no reading, so any option would be ignored.
    #[wasm_bindgen(js_name = refuseForMatrix)]
    pub fn refuse_for_matrix(&self) -> Result<()> {
        if self.options == ReadOptions::default() {
            return Ok(());
        }
        let message = "The options of reading do not apply to a matrix. Leave them out, or pass \
                       row objects or a file.";
        Err(Error::new(ErrorCode::UnusedOption, message))
    }
}

#[wasm_bindgen]
pub struct FileReader(Reader);

#[wasm_bindgen]
impl FileReader {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &ReadSetup) -> Result<Self> {
        Reader::new(&setup.options, setup.like.as_ref()).map(Self)
    }

    /// Takes UTF-8, and gives the rows so far.
    pub fn push(&mut self, text: &[u8]) -> Result<usize> {
        self.0.push(text).map(|()| self.0.rows())
    }

    #[wasm_bindgen(js_name = checkFit)]
    pub fn check_fit(&self, share: f64) -> Result<()> {
        self.0.check_fit(share)
    }

    pub fn finish(self) -> Coroutine {
        TableHandle::coroutine(self.0.finish())
    }
}

#[wasm_bindgen]
pub struct RowReader {
    builder: RowsBuilder,
    /// None for a column that holds objects, and that the model does not know.
    names: Vec<Option<String>>,
    like: Option<Schema>,
}

#[wasm_bindgen]
impl RowReader {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &ReadSetup) -> Result<Self> {
        let builder = RowsBuilder::new(&setup.options, setup.like.as_ref())?;
        Ok(Self { builder, names: Vec::new(), like: setup.like.clone() })
    }

    /// Gives a column a number, so that its name crosses only once.
    pub fn column(&mut self, name: String) -> usize {
        self.names.push(Some(name));
        self.names.len() - 1
    }

    pub fn cell(&mut self, column: usize, value: &JsValue) -> Result<()> {
        let Some(name) = &self.names[column] else { return Ok(()) };
        let result = with_cell(name, value, |cell| self.builder.cell(name, cell));
        let is_extra = |like: &Schema| like.columns.iter().all(|spec| spec.name != *name);
        match result {
            Err(error)
                if error.code() == ErrorCode::BadValue
                    && self.like.as_ref().is_some_and(is_extra) =>
            {
                self.names[column] = None;
                Ok(())
            }
            result => result,
        }
    }

    #[wasm_bindgen(js_name = endRow)]
    pub fn end_row(&mut self) {
        self.builder.end_row();
    }

    pub fn finish(self) -> Coroutine {
        TableHandle::coroutine(self.builder.finish())
    }
}
