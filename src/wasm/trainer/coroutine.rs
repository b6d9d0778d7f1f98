//! Long work that JavaScript runs a slice at a time, and cancels by freeing it.

use std::cell::Cell;
use std::pin::Pin;
use std::task::Poll;

use wasm_bindgen::prelude::*;
use web_sys::Performance;

use super::allocator;
use crate::error::Result;
use crate::task;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static CLOCK: Performance;
}

thread_local! {
    /// When the current slice ends, by that clock.
    static DEADLINE: Cell<f64> = const { Cell::new(0.0) };
}

#[wasm_bindgen]
pub struct Coroutine(Pin<Box<dyn Future<Output = Result<JsValue>>>>);

impl Coroutine {
    pub fn new(work: impl Future<Output = Result<JsValue>> + 'static) -> Self {
        Self(Box::pin(work))
    }
}

#[wasm_bindgen]
impl Coroutine {
    /// Works for about this long. Gives the result, or `undefined` if there is more to do.
    pub fn resume(&mut self, milliseconds: u32) -> Result<JsValue> {
        allocator::forget_refusal();
        DEADLINE.set(CLOCK.with(Performance::now) + f64::from(milliseconds));
        let has_time = || CLOCK.with(Performance::now) < DEADLINE.get();
        match task::resume_while(has_time, self.0.as_mut()) {
            Poll::Ready(result) => result,
            Poll::Pending => Ok(JsValue::UNDEFINED),
        }
    }
}
