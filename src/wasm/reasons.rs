//! Each row's reasons, as JavaScript sees them.

use js_sys::Array;

use super::through_json;
use crate::error::{Result, Warning};
use crate::model::Model;
use crate::table::Table;

const DEFAULT_TOP: usize = 4;

/// An array for each row.
pub async fn of_rows(
    model: &Model,
    table: &Table,
    top: Option<f64>,
) -> Result<(Array, Vec<Warning>)> {
    let (rows, top) = (Array::new(), top.map_or(DEFAULT_TOP, |top| top as usize));
    let add = &mut |reasons| {
        rows.push(&through_json(&reasons));
        Ok(())
    };
    let warnings = model.for_each_row_of_reasons(table, top, add).await?;
    Ok((rows, warnings))
}
