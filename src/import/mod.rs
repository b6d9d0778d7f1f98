//! Boosted trees that other tools trained. What tabfit cannot score as they do is refused by name.
//!
//! Each reader gives an [`Ensemble`](ensemble::Ensemble), which becomes a model that is checked as
//! any file of our own is.

mod ensemble;
mod errors;
mod lightgbm;
#[cfg(test)]
mod tests;
mod xgboost;

use crate::error::{Error, ErrorCode, Result};
use crate::limits::{self, MAX_MODEL_BYTES};
use crate::model::Model;

impl Model {
    /// Opens LightGBM's text model or XGBoost's JSON model, known by its contents.
    pub fn import(file: &[u8]) -> Result<Self> {
        if file.len() > MAX_MODEL_BYTES {
            return Err(limits::exceeded(
                "The model file",
                MAX_MODEL_BYTES,
                "bytes",
                "Train fewer trees.",
            ));
        }
        let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file).trim_ascii_start();
        let start = &file[..file.len().min(256)];
        let has = |word: &str| memchr::memmem::find(start, word.as_bytes()).is_some();
        let unsupported = |message: &str| Err(Error::new(ErrorCode::Unsupported, message));
        match start {
            [b't', b'r', b'e', b'e', b'\n' | b'\r', ..] => lightgbm::read(file)?.into_model(),
            [b'{', ..] if has("\"learner\"") => xgboost::read(file)?.into_model(),
            [b'{', ..] if has("\u{7}learner") => unsupported(
                "This is XGBoost's binary model. Save it with a name that ends in .json.",
            ),
            [b'{' | b'[', ..] if has("\"num_tree_per_iteration\"") || has("\"nodeid\"") => {
                unsupported("This is what `dump_model` writes. Write the model with `save_model`.")
            }
            [0x80, 2..=5, ..] => {
                unsupported("This is a Python pickle. Write the model with `save_model`.")
            }
            _ => {
                let message = "This is not a model file. Pass the bytes that `save` returned, \
                               unchanged, or LightGBM's text model, or XGBoost's JSON model.";
                Err(Error::new(ErrorCode::DamagedModel, message))
            }
        }
    }
}
