//! The WebAssembly bindings.

use wasm_bindgen::prelude::*;

use crate::options::{ReadOptions, TrainOptions};

/// Every option's name, meaning, range and default, as JSON. The build makes the types from it.
#[wasm_bindgen(js_name = optionSchema)]
pub fn option_schema() -> String {
    serde_json::json!({ "train": TrainOptions::SPECS, "read": ReadOptions::SPECS }).to_string()
}
