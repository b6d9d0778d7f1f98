//! `bindgen INPUT.wasm FOLDER`: the one step of wasm-bindgen-cli that the build needs, in a
//! fraction of its compile time.

use std::error::Error;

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
    Ok(())
}
