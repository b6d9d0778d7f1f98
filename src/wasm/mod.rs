//! The WebAssembly bindings. They carry values across and hold no maths.
//!
//! js/worker/ calls the trainer's and the converter's, and js/predict.ts the predictor's. A refusal is thrown as a
//! plain object with a code; a JavaScript `Error` means a panic or a trap.

#[cfg(feature = "predictor")]
mod cell;
#[cfg(any(feature = "trainer", feature = "predictor"))]
mod columns;
#[cfg(feature = "converter")]
mod converter;
#[cfg(any(feature = "trainer", feature = "converter"))]
mod model_file;
#[cfg(feature = "predictor")]
mod predictor;
#[cfg(any(feature = "trainer", feature = "predictor"))]
mod reasons;
#[cfg(feature = "trainer")]
mod trainer;

use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::error::Error;

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        through_json(&error)
    }
}

/// For what is stored as JSON anyway, or has keys from the user, such as `__proto__`.
fn through_json(value: &impl Serialize) -> JsValue {
    js_sys::JSON::parse(&serde_json::to_string(value).expect("plain data")).unwrap_or_default()
}
