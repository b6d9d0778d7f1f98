//! A model's file, from JavaScript.

use js_sys::Uint8Array;

use crate::error::Result;
use crate::limits::{self, MAX_MODEL_BYTES};

/// The size is checked before the bytes come in.
pub fn copied(file: &Uint8Array) -> Result<Vec<u8>> {
    if file.length() as usize > MAX_MODEL_BYTES {
        let remedy = "Check that it is a model's file.";
        return Err(limits::exceeded("The model file", MAX_MODEL_BYTES, "bytes", remedy));
    }
    Ok(file.to_vec())
}
