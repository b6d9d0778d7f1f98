//! The bindings of the trainer's worker.

mod allocator;
mod coroutine;
mod gzip;
mod matrix;
mod model;
mod options;
#[cfg(feature = "threads")]
mod pool;
mod reading;
mod schema;
mod table;
mod training;
mod typed;

use js_sys::{Object, Reflect};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::num::parallel;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        // The trap that would follow says only "unreachable".
        wasm_bindgen::throw_str(&panic.to_string());
    }));
}

/// How many threads share the work.
#[wasm_bindgen]
pub fn threads() -> usize {
    parallel::threads()
}

fn to_js(value: &(impl Serialize + ?Sized)) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("plain data")
}

/// An object with those of the fields that are not null.
fn object(fields: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new();
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        Reflect::set(&object, &JsValue::from_str(name), value).expect("a new object is writable");
    }
    object.into()
}
