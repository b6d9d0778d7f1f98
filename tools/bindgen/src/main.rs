//! `bindgen INPUT.wasm FOLDER`: the one step of wasm-bindgen-cli that the build needs, in a
//! fraction of its compile time. It also writes the result as gzip.

mod likeness;
mod reorder;

use std::error::Error;
use std::fs;
use std::num::NonZero;
use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;
use zopfli::{Format, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, input, folder, rest @ ..] = arguments.as_slice() else {
        return Err("usage: bindgen INPUT.wasm FOLDER [--keep-names]".into());
    };
    let keep_names = rest.iter().any(|flag| flag == "--keep-names");
    Bindgen::new()
        .input_path(input)
        .out_name("bindings")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(!keep_names)
        .remove_producers_section(true)
        .generate(folder)?;
    let wasm = Path::new(folder).join("bindings_bg.wasm");
    if !keep_names {
        fs::write(&wasm, reorder::by_likeness(&fs::read(&wasm)?)?)?;
    }
    pack(&wasm)
}

/// Zopfli's gzip is 4% smaller than zlib's, and every engine unpacks it.
fn pack(wasm: &Path) -> Result<(), Box<dyn Error>> {
    let options = Options { iteration_count: NonZero::new(3).unwrap(), ..Options::default() };
    let mut packed = Vec::new();
    zopfli::compress(options, Format::Gzip, fs::File::open(wasm)?, &mut packed)?;
    Ok(fs::write(wasm.with_extension("wasm.gz"), packed)?)
}
