//! The one error for a file that does not hold together.

use std::fmt::Display;

use crate::error::{Error, ErrorCode};

pub fn damaged(fault: impl Display) -> Error {
    let message =
        format!("The model file is damaged: {fault}. Save the model again, or use another copy.");
    Error::new(ErrorCode::DamagedModel, message)
}
