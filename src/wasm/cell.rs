//! One property of a row object.

use wasm_bindgen::{JsCast, JsValue};

use crate::error::Result;
use crate::read::unusable_cell;
use crate::table::Cell;

/// Calls `take` with the value as a cell of the column `name`.
pub fn with_cell(name: &str, value: &JsValue, take: impl FnOnce(Cell) -> Result<()>) -> Result<()> {
    let text;
    take(if let Some(number) = value.as_f64() {
        Cell::Number(number)
    } else if let Some(string) = value.as_string().or_else(|| digits(value)) {
        text = string;
        Cell::Text(&text)
    } else if value.is_null_or_undefined() {
        Cell::Missing
    } else if let Some(boolean) = value.as_bool() {
        Cell::Boolean(boolean)
    } else if let Some(date) = value.dyn_ref::<js_sys::Date>() {
        Cell::Date(date.get_time())
    } else {
        return Err(unusable_cell(name));
    })
}

/// A BigInt goes as text, so that a long code keeps every digit.
fn digits(value: &JsValue) -> Option<String> {
    value.dyn_ref::<js_sys::BigInt>()?.to_string(10).ok().map(String::from)
}
