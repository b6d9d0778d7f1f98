//! Calls whose Rust side is still to come.
use crate::error::{Error, ErrorCode, Result, Warning};
use crate::train::{Control, Request};
use crate::{ExportFormat, Table, TrainOptions};

fn not_yet<T>() -> Result<T> {
    Err(Error::new(ErrorCode::Unsupported, "This is not built yet."))
}
pub async fn cross_validate(_: Request<'_>, _: Option<usize>, _: &Control<'_>) -> Result<()> {
    not_yet()
}
pub fn identifiers(_: &Table, _: &TrainOptions) -> Result<Vec<String>> {
    Ok(Vec::new())
}
pub struct Explanation {
    pub columns: Vec<String>,
    pub base: Vec<f64>,
    pub values: Vec<f64>,
    pub warnings: Vec<Warning>,
}
/// Inherent methods of the same names take over from these.
pub trait Pending {
    fn export(&self, _: ExportFormat) -> Result<Vec<u8>> {
        not_yet()
    }
    async fn explanation(&self, _: &Table) -> Result<Explanation> {
        not_yet()
    }
}
impl Pending for crate::Model {}
