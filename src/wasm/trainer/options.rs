//! Options, from JavaScript's JSON to Rust.

use serde_json::Value;

use crate::error::{Error, ErrorCode, Result};
use crate::options::{OptionSpec, unknown_option};

/// Parses options. An unknown name may be a typo for one that JavaScript keeps, in `other_names`.
pub fn parse(text: &str, specs: &[OptionSpec], other_names: &[String]) -> Result<Value> {
    let options: Value = serde_json::from_slice(text.as_bytes()).map_err(|_| {
        // JavaScript wrote the JSON, so nothing else can be wrong with it.
        let message = "A string in the options holds half a character (a lone surrogate).";
        Error::new(ErrorCode::InvalidOption, message)
    })?;
    let known: Vec<&str> =
        specs.iter().map(|spec| spec.name).chain(other_names.iter().map(String::as_str)).collect();
    let mut given = options.as_object().into_iter().flat_map(|options| options.keys());
    match given.find(|name| !known.contains(&name.as_str())) {
        Some(name) => Err(unknown_option(name, &known)),
        None => Ok(options),
    }
}
