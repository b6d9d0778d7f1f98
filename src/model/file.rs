//! The model file: one line of JSON with a format version and a checksum.
//!
//! docs/model-format.md describes it. Every released version must go on loading.

use std::borrow::Cow;

use crc::{CRC_32_ISO_HDLC, Crc, Digest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::stored_tree::StoredTree;
use super::{Forest, Label, Linear, Model, Record, Roles, Scorer, Slots, Term};
use crate::error::{Error, ErrorCode, Result};
use crate::features::Encoder;
use crate::limits::{self, MAX_CLASSES, MAX_MODEL_BYTES};
use crate::loss::{BuiltinLoss, Loss};

const VERSION: u32 = 1;
const BEFORE_VERSION: &str = r#"{"format":"tabfit","version":"#;
const BEFORE_CHECKSUM: &str = r#","checksum":"#;
const BEFORE_MODEL: &str = r#","model":"#;
/// One table of 1 kB. Faster kinds have sixteen, which every download would carry.
static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

#[derive(Serialize, Deserialize)]
struct Stored<'a, R> {
    encoder: Cow<'a, Encoder>,
    roles: Cow<'a, Roles>,
    loss: BuiltinLoss,
    classes: Vec<Label>,
    base: Vec<f64>,
    linear: Option<Cow<'a, Linear>>,
    trees: Vec<StoredTree>,
    record: R,
}

impl Model {
    /// The model as one file. It holds no timings, so the same training gives the same bytes.
    pub fn save(&self) -> Result<Vec<u8>> {
        let mut record = self.record.clone();
        record.history.iter_mut().for_each(|progress| progress.seconds = 0.0);
        let (mut linear, mut trees) = (None, Vec::new());
        for term in &self.scorer.terms {
            match term {
                Term::Linear(weights) => linear = Some(Cow::Borrowed(weights)),
                Term::Forest(forest) => trees.extend(forest.trees().iter().map(StoredTree::new)),
            }
        }
        let stored = Stored {
            encoder: Cow::Borrowed(&self.encoder),
            roles: Cow::Borrowed(&self.roles),
            loss: self.loss,
            classes: self.classes.clone(),
            base: self.scorer.base.clone(),
            linear,
            trees,
            record,
        };
        let file = seal(&serde_json::to_vec(&stored).expect("plain data"));
        check_size(&file)?;
        Ok(file)
    }

    /// Opens what [`Self::save`] wrote, in this release or an earlier one, and checks all of it.
    pub fn load(file: &[u8]) -> Result<Self> {
        let (mut model, record): (_, Record) = open(file)?;
        let fits = record.constant.len() == model.scorer.base.len()
            && record.importance.len() == model.encoder.column_count()
            && record.options.check().is_ok();
        require(fits, "its record of training does not fit it")?;
        model.record = record;
        Ok(model)
    }

    /// Opens a model without its record of training, which keeps the predictor small.
    #[cfg(all(target_arch = "wasm32", not(feature = "trainer")))]
    pub(crate) fn load_for_prediction(file: &[u8]) -> Result<Self> {
        open::<serde::de::IgnoredAny>(file).map(|(model, _)| model)
    }
}

pub(super) fn seal(model: &[u8]) -> Vec<u8> {
    let checksum = checksum(model);
    let head = format!("{BEFORE_VERSION}{VERSION}{BEFORE_CHECKSUM}{checksum}{BEFORE_MODEL}");
    [head.as_bytes(), model, b"}"].concat()
}

/// The model within a file, if the version is known and the checksum right.
pub(super) fn unseal(file: &[u8]) -> Result<&[u8]> {
    check_size(file)?;
    let (version, rest) = number_after(BEFORE_VERSION, file).ok_or_else(|| {
        let message =
            "This is not a tabfit model file. Pass the bytes that `save` returned, unchanged.";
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
        let model =
            rest.strip_prefix(BEFORE_MODEL.as_bytes())?.trim_ascii_end().strip_suffix(b"}")?;
        (version > 0 && checksum(model) == expected).then_some(model)
    });
    intact.ok_or_else(|| damaged("it was cut short or changed after it was saved"))
}

fn checksum(bytes: &[u8]) -> u32 {
    fn add(digest: &mut Digest<u32>, block: &[u8]) {
        digest.update(block);
    }
    let mut digest = CRC.digest();
    bytes.chunks(1 << 16).for_each(|block| add(&mut digest, block));
    digest.finalize()
}

fn number_after<'a>(prefix: &str, bytes: &'a [u8]) -> Option<(u32, &'a [u8])> {
    let rest = bytes.strip_prefix(prefix.as_bytes())?;
    let (digits, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

fn open<R: DeserializeOwned>(file: &[u8]) -> Result<(Model, R)> {
    let Stored { encoder, roles, loss, classes, base, linear, trees, record } =
        serde_json::from_slice(unseal(file)?).map_err(|error| damaged(&error.to_string()))?;
    let (encoder, roles) = (encoder.into_owned(), roles.into_owned());
    require(encoder.is_sound(), "its columns do not fit together")?;

    let width = loss.scores();
    let sound_loss = match loss {
        BuiltinLoss::Softmax { classes } => (2..=MAX_CLASSES).contains(&classes),
        BuiltinLoss::Huber { delta } => delta > 0.0,
        BuiltinLoss::Quantile { level } => level > 0.0 && level < 1.0,
        _ => true,
    };
    let fits = sound_loss && base.len() == width && classes.len() == loss.classes().unwrap_or(0);
    require(fits, "its loss does not fit its classes")?;

    let (kinds, features) = (encoder.kinds(), encoder.features());
    let weights = Slots::new(&kinds).first(features).checked_mul(width);
    let linear = linear.map(Cow::into_owned);
    let fits = |linear: &Linear| {
        linear.means.len() == kinds.len() && Some(linear.weights.len()) == weights
    };
    require(linear.as_ref().is_none_or(fits), "its weights do not fit its columns")?;

    let trees = trees.into_iter().map(|tree| tree.into_tree(&kinds, features, width));
    let trees =
        trees.collect::<Option<_>>().ok_or_else(|| damaged("one of its trees is broken"))?;
    let terms = linear.map(Term::Linear).into_iter().chain([Term::Forest(Forest::new(trees))]);
    let scorer = terms.fold(Scorer::constant(base), Scorer::with);
    Ok((Model { encoder, roles, loss, classes, scorer, record: Record::default() }, record))
}

fn check_size(file: &[u8]) -> Result<()> {
    if file.len() <= MAX_MODEL_BYTES {
        return Ok(());
    }
    let remedy = "Train with fewer iterations, leaves, classes or `bits`.";
    Err(limits::exceeded("The model file", MAX_MODEL_BYTES, "bytes", remedy))
}

fn require(holds: bool, fault: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged(fault)) }
}

fn damaged(fault: &str) -> Error {
    let message =
        format!("The model file is damaged: {fault}. Save the model again, or use another copy.");
    Error::new(ErrorCode::DamagedModel, message)
}
