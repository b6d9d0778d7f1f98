//! The wasm builds travel as LZMA, which is a fifth smaller than the gzip that browsers can undo.

use lol_alloc::LeakingPageAllocator;
use lzma_rust2::{LzmaReader, Read};
use wasm_bindgen::prelude::*;

/// There are only a few allocations, and the usual allocator would be a third of this module.
#[global_allocator]
static ALLOCATOR: LeakingPageAllocator = LeakingPageAllocator;

/// An engine swaps in its optimised code between calls, so the decoder is called often.
const BLOCK: usize = 1 << 13;

/// The contents of a `.lzma` file, unless it is damaged.
#[wasm_bindgen]
pub fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let mut reader = LzmaReader::new_mem_limit(packed, u32::MAX, None).ok()?;
    // The header ends with the length.
    let mut contents = vec![0; u32::from_le_bytes(*packed[5..].first_chunk()?) as usize];
    for block in contents.chunks_mut(BLOCK) {
        reader.read_exact(block).ok()?;
    }
    Some(contents)
}
