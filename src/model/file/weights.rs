//! Dense or sparse weights as arrays.

use super::arrays::{Reader, Writer};
use crate::error::Result;
use crate::model::Weights;
use crate::num::SparseMatrix;

/// Returns whether they are sparse, which the header must remember.
pub fn write_weights(weights: &Weights, name: &str, arrays: &mut Writer) -> Result<bool> {
    match weights {
        Weights::Dense(values) => arrays.put(name, values).map(|()| false),
        Weights::Sparse(matrix) => {
            let counts: Vec<u32> = matrix.starts.windows(2).map(|ends| ends[1] - ends[0]).collect();
            arrays.put(&format!("{name}/counts"), &counts)?;
            arrays.put(&format!("{name}/scores"), &matrix.indices)?;
            arrays.put(name, &matrix.values).map(|()| true)
        }
    }
}

pub fn read_weights(
    name: &str,
    sparse: bool,
    width: usize,
    arrays: &mut Reader,
) -> Result<Weights> {
    if !sparse {
        return arrays.doubles(name).map(Weights::Dense);
    }
    let mut starts = arrays.integers(&format!("{name}/counts"))?;
    let mut end = 0u32;
    for start in &mut starts {
        (*start, end) = (end, end.saturating_add(*start));
    }
    starts.push(end);
    let indices = arrays.integers(&format!("{name}/scores"))?;
    Ok(Weights::Sparse(SparseMatrix {
        columns: width,
        starts,
        indices,
        values: arrays.singles(name)?,
    }))
}
