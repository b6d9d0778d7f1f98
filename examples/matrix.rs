//! Trains natively on a dense matrix, and writes the model file to standard output.
//!
//! ```sh
//! echo '{"doubles": [0, 1, 2, 3], "cols": 1, "labels": [1, 3, 5, 7]}' > line.json
//! cargo run --release --example matrix -- line.json '{"algorithm": "cg"}' > line.tabfit
//! ```

use std::error::Error;
use std::io::Write;

use serde::Deserialize;
use tabfit::{Carried, Table};

/// Row-major values in one of two precisions, and a label for each row.
#[derive(Deserialize)]
struct Matrix {
    singles: Option<Vec<f32>>,
    doubles: Option<Vec<f64>>,
    cols: usize,
    labels: Vec<f64>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, path, options] = arguments.as_slice() else {
        return Err("usage: matrix FILE OPTIONS_AS_JSON".into());
    };
    let matrix: Matrix = serde_json::from_slice(&std::fs::read(path)?)?;
    let mut carried = Carried::default();
    carried.labels = Some(matrix.labels);
    let table = match matrix.singles {
        Some(singles) => Table::from_dense_f32(&singles, matrix.cols, carried)?,
        None => Table::from_dense(&matrix.doubles.unwrap_or_default(), matrix.cols, carried)?,
    };
    let model = tabfit::train(&table, &options.parse()?)?;
    Ok(std::io::stdout().write_all(&model.save()?)?)
}
