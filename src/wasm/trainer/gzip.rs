//! Unpacks gzip. The platform's own DecompressionStream reads joined files (`cat a.gz b.gz`, bgzip)
//! in some engines and refuses them in others.

use std::io::{self, Write};

use flate2::write::MultiGzDecoder;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::error::{Error, ErrorCode, Result};
use crate::limits::{self, GZIP_FREE_BYTES, MAX_GZIP_EXPANSION};

#[wasm_bindgen]
pub struct Gunzip {
    decoder: MultiGzDecoder<Vec<u8>>,
    packed: u64,
    unpacked: u64,
}

impl Default for Gunzip {
    fn default() -> Self {
        Self { decoder: MultiGzDecoder::new(Vec::new()), packed: 0, unpacked: 0 }
    }
}

#[wasm_bindgen]
impl Gunzip {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Unpacks a piece whole, to at most a thousand times its size.
    pub fn push(&mut self, piece: &[u8]) -> Result<Uint8Array> {
        self.decoder.write_all(piece).map_err(damaged)?;
        self.packed += piece.len() as u64;
        self.unpacked += self.decoder.get_ref().len() as u64;
        check_expansion(self.packed, self.unpacked)?;
        let bytes = self.decoder.get_ref().as_slice().into();
        self.decoder.get_mut().clear();
        Ok(bytes)
    }

    /// Checks the last checksum, and gives the last bytes.
    pub fn finish(self) -> Result<Uint8Array> {
        Ok(self.decoder.finish().map_err(damaged)?.as_slice().into())
    }
}

fn damaged(reason: io::Error) -> Error {
    let message =
        format!("The gzip file is cut short or damaged ({reason}). Get it again, or unpack it.");
    Error::new(ErrorCode::InvalidSource, message)
}

/// Refuses a file that unpacks to far more than its own size.
fn check_expansion(packed: u64, unpacked: u64) -> Result<()> {
    if unpacked <= (packed * MAX_GZIP_EXPANSION as u64).max(GZIP_FREE_BYTES as u64) {
        return Ok(());
    }
    let (unit, remedy) = ("bytes for each packed one", "If the file is sound, unpack it first.");
    Err(limits::exceeded("The gzip file", MAX_GZIP_EXPANSION, unit, remedy))
}
