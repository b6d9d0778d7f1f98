//! Gives rayon its threads: workers that JavaScript has already started on the same memory.

use std::sync::{Condvar, Mutex};

use rayon::{ThreadBuilder, ThreadPoolBuilder};
use wasm_bindgen::prelude::*;

static UNCLAIMED: Mutex<Vec<ThreadBuilder>> = Mutex::new(Vec::new());
static OFFERED: Condvar = Condvar::new();

/// Builds the pool of this thread and `threads - 1` others, which must be in [`join_pool`].
#[wasm_bindgen(js_name = startPool)]
pub fn start_pool(threads: usize) {
    let offer = |thread| {
        UNCLAIMED.lock().expect("nothing panics under this lock").push(thread);
        OFFERED.notify_one();
        Ok(())
    };
    let pool = ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
    pool.spawn_handler(offer).build_global().expect("the pool is started once");
}

/// Works for the pool, and never returns.
#[wasm_bindgen(js_name = joinPool)]
pub fn join_pool() {
    let claimed = UNCLAIMED.lock().and_then(|all| OFFERED.wait_while(all, |all| all.is_empty()));
    if let Some(thread) = claimed.ok().and_then(|mut all| all.pop()) {
        thread.run();
    }
}
