//! The bindings of the converter, which an app fetches only to import or export a model.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::model_file;
use crate::error::{Error, ErrorCode, Result};
use crate::model::Model;
use crate::options::ExportFormat;

/// The tabfit file of another tool's model.
#[wasm_bindgen(js_name = importModel)]
pub fn import_model(file: &Uint8Array) -> Result<Uint8Array> {
    Ok(Model::import(&model_file::copied(file)?)?.save()?.as_slice().into())
}

/// A tabfit file in another tool's format.
#[wasm_bindgen(js_name = exportModel)]
pub fn export_model(file: &Uint8Array, format: &str) -> Result<Uint8Array> {
    let format: ExportFormat = serde_json::from_value(format.into()).map_err(|_| {
        let message = format!(r#"The format must be "lightgbm" or "onnx", but is "{format}"."#);
        Error::new(ErrorCode::InvalidOption, message)
    })?;
    Ok(Model::load(&model_file::copied(file)?)?.export(format)?.as_slice().into())
}
