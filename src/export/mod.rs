//! Models in the formats of other tools. What a format cannot express is refused by name.

mod columns;
mod lightgbm;
mod names;
mod onnx;

pub use columns::can_express;

use crate::error::{Error, ErrorCode, Result};
use crate::model::{Leaf, Model, Tree};
use crate::options::ExportFormat;
use crate::table::{Body, Table};

impl Model {
    /// The model as a file that LightGBM or ONNX Runtime scores as tabfit does.
    pub fn export(&self, format: ExportFormat) -> Result<Vec<u8>> {
        let columns = columns::columns_of(&self.encoder, format)?;
        if columns.is_empty() {
            return Err(refusal(format, "a model without columns", "This one is a constant."));
        }
        match format {
            ExportFormat::Lightgbm => lightgbm::write(self, &columns),
            ExportFormat::Onnx => onnx::write(self, &columns),
        }
    }
}

/// Refuses, before training, a job that no choice of columns or solvers could make exportable.
pub fn check_job(format: ExportFormat, table: &Table, offset: Option<&str>) -> Result<()> {
    match (&table.body, format, offset) {
        (Body::Hashed(_), ..) => Err(hashed_refusal(format)),
        (_, ExportFormat::Lightgbm, Some(offset)) => Err(lightgbm::offset_refusal(offset)),
        _ => Ok(()),
    }
}

/// A tree that adds nothing, for where a format needs one.
fn idle_tree() -> Tree {
    Tree { score: 0, splits: Vec::new(), leaves: vec![Leaf { value: 0.0, rows: 1 }] }
}

fn hashed_refusal(format: ExportFormat) -> Error {
    let remedy = "Use `save`, and open the model with `loadModel`.";
    refusal(format, "the hashed features of Vowpal Wabbit text", remedy)
}

fn refusal(format: ExportFormat, what: &str, remedy: &str) -> Error {
    let format = match format {
        ExportFormat::Lightgbm => "LightGBM's format",
        ExportFormat::Onnx => "ONNX",
    };
    Error::new(ErrorCode::NotExportable, format!("{format} cannot express {what}. {remedy}"))
}
