//! `bindgen INPUT.wasm FOLDER`: the one step of wasm-bindgen-cli that the build needs, in a
//! fraction of its compile time. It also packs the result for tools/unpack.

use std::error::Error;
use std::fs;
use std::io::Write;
use std::path::Path;

use lzma_rust2::{LzmaOptions, LzmaWriter};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, input, folder, rest @ ..] = arguments.as_slice() else {
        return Err("usage: bindgen INPUT.wasm FOLDER [--keep-names]".into());
    };
    Bindgen::new()
        .input_path(input)
        .out_name("bindings")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(!rest.iter().any(|flag| flag == "--keep-names"))
        .remove_producers_section(true)
        .generate(folder)?;
    pack(&Path::new(folder).join("bindings_bg.wasm"))
}

fn pack(path: &Path) -> Result<(), Box<dyn Error>> {
    let wasm = fs::read(path)?;
    // Instructions are not aligned, so all of the context goes to the byte before.
    let options = LzmaOptions { lc: 4, pb: 0, dict_size: 1 << 21, ..LzmaOptions::with_preset(9) };
    let mut writer = LzmaWriter::new_use_header(Vec::new(), &options, Some(wasm.len() as u64))?;
    writer.write_all(&wasm)?;
    Ok(fs::write(path.with_extension("lzma"), writer.finish()?)?)
}
