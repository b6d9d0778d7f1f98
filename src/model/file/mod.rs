//! The model file. docs/model-format.md describes it, and every released version must go on loading.
//!
//! All versions begin alike, with the version and a checksum, so that any release can tell a newer
//! file from a damaged one. A version's reader only builds a model: [`Model::check`] then judges it.

mod arrays;
mod damage;
mod evidence;
mod forest;
mod intervals;
mod record;
#[cfg(test)]
mod tests;
mod v1;
mod v2;
mod weights;

use std::sync::LazyLock;

use crc::{CRC_32_ISO_HDLC, Crc, Table};

use self::damage::damaged;
use super::Model;
use crate::error::{Error, ErrorCode, Result};
use crate::limits::{self, MAX_MODEL_BYTES};
use crate::num::memory;

const VERSION: u32 = 2;
const BEFORE_VERSION: &str = r#"{"format":"tabfit","version":"#;
const BEFORE_CHECKSUM: &str = r#","checksum":"#;

/// The 16 kB of tables are computed at first use, which keeps them out of the download.
static CRC: LazyLock<Crc<u32, Table<16>>> =
    LazyLock::new(|| Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC));

impl Model {
    /// The model as one file. It holds no timings, so the same training gives the same bytes.
    pub fn save(&self) -> Result<Vec<u8>> {
        let (header, arrays) = v2::write(self)?;
        seal(&header, &arrays)
    }

    /// Opens what [`Self::save`] wrote, in this release or an earlier one, and checks all of it.
    pub fn load(file: &[u8]) -> Result<Self> {
        let mut model = match unseal(file)? {
            (1, contents) => v1::read(contents)?,
            (_, contents) => v2::read(contents)?,
        };
        model.check().and_then(|()| model.check_record()).map_err(damaged)?;
        model.restate_held_out();
        Ok(model)
    }

    /// Opens a model without its record of training, which keeps the predictor small.
    #[cfg(all(target_arch = "wasm32", feature = "predictor"))]
    pub(crate) fn load_for_prediction(file: &[u8]) -> Result<Self> {
        let model = match unseal(file)? {
            (1, contents) => v1::read_without_record(contents)?.0,
            (_, contents) => v2::read_without_record(contents)?.0,
        };
        model.check().map_err(damaged)?;
        Ok(model)
    }
}

/// A file whose first line is the JSON object `header`, with the version and the checksum in front.
fn seal(header: &[u8], arrays: &[u8]) -> Result<Vec<u8>> {
    let contents = [b",", &header[1..], b"\n", arrays];
    let start = format!("{BEFORE_VERSION}{VERSION}{BEFORE_CHECKSUM}{}", checksum(&contents));
    let size = start.len() + contents.iter().map(|part| part.len()).sum::<usize>();
    check_size(size)?;
    let mut file = memory::with_capacity(size)?;
    file.extend_from_slice(start.as_bytes());
    contents.iter().for_each(|part| file.extend_from_slice(part));
    Ok(file)
}

/// A file's version and the bytes for that version's reader, if the checksum is right.
fn unseal(file: &[u8]) -> Result<(u32, &[u8])> {
    check_size(file.len())?;
    let (version, rest) = number_after(BEFORE_VERSION, file).ok_or_else(|| {
        let message =
            "This is not a tabfit model file. Pass the bytes that `save` returned, unchanged. \
                       Import another tool's model and save it first.";
        Error::new(ErrorCode::DamagedModel, message)
    })?;
    if version > VERSION {
        let message = format!(
            "This model file has format version {version}, which is newer than the {VERSION} that \
             this release reads. Update tabfit."
        );
        return Err(Error::new(ErrorCode::NewerModel, message));
    }
    let intact = number_after(BEFORE_CHECKSUM, rest).and_then(|(expected, rest)| {
        let (checked, contents) = match version {
            0 => return None,
            1 => v1::contents(rest).map(|model| (model, model))?,
            _ => (rest, file),
        };
        (checksum(&[checked]) == expected).then_some((version, contents))
    });
    intact.ok_or_else(|| damaged("it was cut short or changed after it was saved"))
}

fn checksum(parts: &[&[u8]]) -> u32 {
    let mut digest = CRC.digest();
    // In blocks, since one long call would stay in the engine's baseline tier.
    parts.iter().flat_map(|part| part.chunks(1 << 16)).for_each(|block| digest.update(block));
    digest.finalize()
}

fn number_after<'a>(prefix: &str, bytes: &'a [u8]) -> Option<(u32, &'a [u8])> {
    let rest = bytes.strip_prefix(prefix.as_bytes())?;
    let (digits, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes <= MAX_MODEL_BYTES {
        return Ok(());
    }
    let remedy = "Train with fewer iterations, leaves, classes or `bits`.";
    Err(limits::exceeded("The model file", MAX_MODEL_BYTES, "bytes", remedy))
}
