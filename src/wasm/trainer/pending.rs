//! Calls whose Rust side is still to come.
use crate::error::{Error, ErrorCode, Result};
use crate::train::{Control, Request};
use crate::{Table, TrainOptions};

pub async fn cross_validate(_: Request<'_>, _: Option<usize>, _: &Control<'_>) -> Result<()> {
    Err(Error::new(ErrorCode::Unsupported, "This is not built yet."))
}
pub fn identifiers(_: &Table, _: &TrainOptions) -> Result<Vec<String>> {
    Ok(Vec::new())
}
