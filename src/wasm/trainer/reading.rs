//! The options of reading, and text files to tables.

use wasm_bindgen::prelude::*;

use super::coroutine::Coroutine;
use super::model::ModelHandle;
use super::options;
use super::table::TableHandle;
use crate::error::{Error, ErrorCode, Result};
use crate::options::ReadOptions;
use crate::read::Reader;
use crate::table::Schema;

/// The encoding that a byte-order mark names.
#[wasm_bindgen(js_name = markedEncoding)]
pub fn marked_encoding(head: &[u8]) -> Option<String> {
    encoding_rs::Encoding::for_bom(head).map(|(encoding, _)| encoding.name().to_owned())
}

/// How to read.
#[wasm_bindgen]
#[derive(Clone)]
pub struct ReadSetup {
    pub(super) options: ReadOptions,
    pub(super) like: Option<Schema>,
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

    /// Whether the options say that a text is not JSON.
    #[wasm_bindgen(js_name = namesFormat)]
    pub fn names_format(&self) -> bool {
        self.options.format.is_some() || self.options.delimiter.is_some()
    }

    #[wasm_bindgen(js_name = namesSheet)]
    pub fn names_sheet(&self) -> bool {
        self.options.sheet.is_some()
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
