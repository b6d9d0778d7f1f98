//! The ways in which an import fails.

use std::fmt::Display;

use crate::error::{Error, ErrorCode, Result};
use crate::limits::{self, MAX_CLASSES, MAX_COLUMNS, MAX_LEAVES};

/// The tool that wrote a file, by its name.
#[derive(Clone, Copy)]
pub struct Tool(pub &'static str);

impl Tool {
    pub fn damaged(self, fault: impl Display) -> Error {
        let message = format!(
            "This {} model is damaged: {fault}. Write it again with `save_model`, or use another copy.",
            self.0
        );
        Error::new(ErrorCode::DamagedModel, message)
    }

    pub fn unsupported(self, what: impl Display) -> Error {
        let message = format!("tabfit cannot open {} models with {what}.", self.0);
        Error::new(ErrorCode::Unsupported, message)
    }
}

pub fn check_leaves(count: usize) -> Result<()> {
    check(count, "A tree of the model", MAX_LEAVES, "leaves")
}

pub fn check_shape(columns: usize, classes: usize) -> Result<()> {
    check(columns, "The model", MAX_COLUMNS, "columns")?;
    check(classes, "The model", MAX_CLASSES, "classes")
}

fn check(count: usize, what: &str, limit: usize, unit: &str) -> Result<()> {
    if count <= limit {
        Ok(())
    } else {
        Err(limits::exceeded(what, limit, unit, "Train with fewer."))
    }
}
