//! Models in the formats of other tools. What a format cannot express is refused by name.

mod features;
mod lightgbm;
mod names;
mod onnx;
mod refusal;

pub use features::can_express;
pub use lightgbm::decision;

use self::refusal::{hashed_refusal, refusal};
use crate::error::Result;
use crate::labels::Roles;
use crate::model::Model;
use crate::options::ExportFormat;
use crate::table::{Body, Table};

impl Model {
    /// The model as a file that LightGBM or ONNX Runtime scores as tabfit does.
    pub fn export(&self, format: ExportFormat) -> Result<Vec<u8>> {
        let features = features::features_of(&self.encoder, format)?;
        if features.is_empty() {
            return Err(refusal(format, "a model without columns", "This one is a constant."));
        }
        match format {
            ExportFormat::Lightgbm => lightgbm::write(self, &features),
            ExportFormat::Onnx => onnx::write(self, &features),
        }
    }
}

/// Refuses, before training, a job that no choice of columns or solvers could make exportable.
pub fn check_job(format: ExportFormat, table: &Table, roles: &Roles) -> Result<()> {
    match (&table.body, format) {
        (Body::Hashed(_), _) => Err(hashed_refusal(format)),
        (_, ExportFormat::Lightgbm) => lightgbm::check_roles(roles),
        (_, ExportFormat::Onnx) => Ok(()),
    }
}
