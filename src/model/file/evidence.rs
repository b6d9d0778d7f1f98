//! A linear term's evidence in format 2.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::arrays::{Reader, Writer};
use super::damage::damaged;
use super::weights::{read_weights, write_weights};
use crate::error::Result;
use crate::model::{Evidence, Summary};

/// Each of the two flags says whether those values are sparse.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    summary: Summary,
    sparse_curvature: bool,
    sparse_gradient: Option<bool>,
}

pub fn write(evidence: &Evidence, arrays: &mut Writer) -> Result<Box<RawValue>> {
    let Evidence { summary, means, squares, curvature, blocks, gradient } = evidence;
    arrays.put("evidence/means", means)?;
    arrays.put("evidence/squares", squares)?;
    arrays.put("evidence/blocks", blocks)?;
    let sparse_curvature = write_weights(curvature, "evidence/curvature", arrays)?;
    let gradient = gradient.as_ref().map(|it| write_weights(it, "evidence/gradient", arrays));
    let header = Header {
        summary: summary.clone(),
        sparse_curvature,
        sparse_gradient: gradient.transpose()?,
    };
    Ok(to_raw_value(&header).expect("plain data"))
}

pub fn read(header: &RawValue, width: usize, arrays: &mut Reader) -> Result<Evidence> {
    let Header { summary, sparse_curvature, sparse_gradient } =
        serde_json::from_slice(header.get().as_bytes()).map_err(damaged)?;
    let gradient =
        sparse_gradient.map(|sparse| read_weights("evidence/gradient", sparse, width, arrays));
    Ok(Evidence {
        summary,
        gradient: gradient.transpose()?,
        means: arrays.singles("evidence/means")?,
        squares: arrays.singles("evidence/squares")?,
        curvature: read_weights("evidence/curvature", sparse_curvature, width, arrays)?,
        blocks: arrays.doubles("evidence/blocks")?,
    })
}
