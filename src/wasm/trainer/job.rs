//! Long work that JavaScript runs a slice at a time, and cancels by freeing it.

use std::pin::Pin;
use std::task::Poll;

use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::allocator;
use crate::error::Result;
use crate::task;

#[wasm_bindgen]
pub struct Job(Pin<Box<dyn Future<Output = Result<JsValue>>>>);

impl Job {
    pub fn new(work: impl Future<Output = Result<JsValue>> + 'static) -> Self {
        Self(Box::pin(work))
    }
}

#[wasm_bindgen]
impl Job {
    /// Works for about this long. Gives the result, or `undefined` if there is more to do.
    pub fn resume(&mut self, milliseconds: u32) -> Result<JsValue> {
        allocator::forget_refusal();
        let started = Instant::now();
        loop {
            if let Poll::Ready(result) = task::resume(self.0.as_mut()) {
                return result;
            }
            if started.elapsed().as_millis() >= milliseconds.into() {
                return Ok(JsValue::UNDEFINED);
            }
        }
    }
}
