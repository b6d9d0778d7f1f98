//! The WebAssembly bindings.
