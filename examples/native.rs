//! Trains natively, and writes the model file to standard output.
//!
//! ```sh
//! cargo run --release --example native -- churn.csv '{"target": "churned"}' > churn.tabfit
//! ```

use std::error::Error;
use std::io::Write;

use tabfit::{ReadOptions, TrainOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, path, options] = arguments.as_slice() else {
        return Err("usage: native FILE OPTIONS_AS_JSON".into());
    };
    let options: TrainOptions = options.parse()?;
    let table = tabfit::read(&std::fs::read(path)?, &ReadOptions::default())?;
    let model = tabfit::train(&table, &options)?;
    Ok(std::io::stdout().write_all(&model.save()?)?)
}
