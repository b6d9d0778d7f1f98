//! The error for what a format cannot express.

use crate::error::{Error, ErrorCode};
use crate::options::ExportFormat;

pub fn hashed_refusal(format: ExportFormat) -> Error {
    let remedy = "Use `save`, and open the model with `loadModel`.";
    refusal(format, "the hashed features of Vowpal Wabbit text", remedy)
}

pub fn refusal(format: ExportFormat, what: &str, remedy: &str) -> Error {
    let format = match format {
        ExportFormat::Lightgbm => "LightGBM's format",
        ExportFormat::Onnx => "ONNX",
    };
    Error::new(ErrorCode::NotExportable, format!("{format} cannot express {what}. {remedy}"))
}
