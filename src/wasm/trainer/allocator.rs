//! The standard allocator, with what growing a WebAssembly memory needs around it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::{memory_grow, memory_size};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use wasm_bindgen::prelude::*;

/// Growing interrupts every thread, so it is done in steps of at least this much.
const HEADROOM: Layout = Layout::new::<[u8; 4 << 20]>();

static LOCKED: AtomicBool = AtomicBool::new(false);
/// The memory's size in pages, as the thread that last grew it saw it.
static PAGES: AtomicUsize = AtomicUsize::new(0);
static REFUSED: AtomicBool = AtomicBool::new(false);

/// Whether an allocation has failed in this slice of work. A plain one that fails is a bare trap,
/// and this tells it from other traps.
#[wasm_bindgen(js_name = ranOutOfMemory)]
pub fn ran_out_of_memory() -> bool {
    REFUSED.load(Relaxed)
}

/// Forgets a failure that was handled.
pub fn forget_refusal() {
    REFUSED.store(false, Relaxed);
}

fn guarded(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    while LOCKED.swap(true, Acquire) {}
    // V8 tells other threads late that the memory has grown, and until then they trap when they
    // fill or copy in the new pages. Growing by nothing brings this thread up to date.
    if memory_size(0) < PAGES.load(Relaxed) {
        memory_grow(0, 0);
    }
    let block = allocate();
    if block.is_null() {
        REFUSED.store(true, Relaxed);
    } else if memory_size(0) > PAGES.load(Relaxed) {
        // SAFETY: the layout is not empty, and the block is freed with it.
        unsafe {
            let spare = std::hint::black_box(System.alloc(HEADROOM));
            if !spare.is_null() {
                System.dealloc(spare, HEADROOM);
            }
        }
        PAGES.store(memory_size(0), Relaxed);
    }
    LOCKED.store(false, Release);
    block
}

struct Guarded;

#[global_allocator]
static ALLOCATOR: Guarded = Guarded;

// SAFETY: every method passes its arguments, and so its caller's promises, to `System`.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl GlobalAlloc for Guarded {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        guarded(|| unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        guarded(|| unsafe { System.alloc_zeroed(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        guarded(|| unsafe { System.realloc(block, layout, size) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
