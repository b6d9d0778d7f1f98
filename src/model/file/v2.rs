//! Format 2: one line of JSON, and then the raw arrays that it lists.
//!
//! The header holds the live types as serde writes them, so a new field with a default needs nothing
//! here. For a new array, `put` it under a name in [`write`], and take it by that name in [`read`].

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::arrays::{Entry, Reader, Writer};
use super::damage::damaged;
use super::weights::{read_weights, write_weights};
use super::{evidence, forest, intervals, record};
use crate::error::Result;
use crate::features::{Encoder, Encoding, Inputs, Vocabulary};
use crate::labels::{Label, Roles};
use crate::loss::BuiltinLoss;
use crate::metrics::Decision;
use crate::model::{Bounds, Linear, Model, Record, Scorer, Term};

#[derive(Serialize, Deserialize)]
struct Header<'a> {
    encoder: Encoder,
    roles: Cow<'a, Roles>,
    loss: BuiltinLoss,
    classes: Cow<'a, [Label]>,
    base: Cow<'a, [f64]>,
    bounds: Bounds,
    positive: Option<usize>,
    threshold: Option<f64>,
    terms: Vec<TermKind>,
    /// How many held-out rows they are from.
    intervals: Option<u32>,
    #[serde(borrow)]
    record: &'a RawValue,
    /// Of the linear term.
    #[serde(borrow, default)]
    evidence: Option<&'a RawValue>,
    arrays: Vec<Entry>,
}

/// The arrays of term `k` have names that start with `terms/k`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum TermKind {
    Linear,
    SparseLinear,
    Forest,
}

/// The header, and the bytes of the arrays.
pub fn write(model: &Model) -> Result<(Vec<u8>, Vec<u8>)> {
    let Model { encoder, roles, loss, classes, scorer, bounds, decision, intervals, record } =
        model;
    let (mut encoder, mut arrays) = (encoder.clone(), Writer::default());
    for (name, vocabulary, rarity) in vocabularies(&mut encoder) {
        arrays.put(&format!("{name}/ids"), vocabulary.ids())?;
        if let Some(rarity) = rarity {
            arrays.put(&format!("{name}/rarity"), rarity)?;
        }
    }
    let mut terms = Vec::new();
    for (index, term) in scorer.terms.iter().enumerate() {
        let name = format!("terms/{index}");
        terms.push(match term {
            Term::Linear(linear) => write_linear(linear, &name, &mut arrays)?,
            Term::Forest(trees) => {
                forest::write(trees, &name, &mut arrays)?;
                TermKind::Forest
            }
        });
    }
    let intervals = intervals.as_ref().map(|it| intervals::write(it, &mut arrays)).transpose()?;
    let record = to_raw_value(&record::write(record, &mut arrays)?).expect("plain data");
    let evidence = scorer.linear().and_then(|linear| linear.evidence.as_ref());
    let evidence = evidence.map(|it| evidence::write(it, &mut arrays)).transpose()?;
    let header = Header {
        encoder,
        roles: Cow::Borrowed(roles),
        loss: *loss,
        classes: classes.into(),
        base: (&scorer.base).into(),
        bounds: *bounds,
        positive: decision.positive,
        threshold: decision.threshold,
        terms,
        intervals,
        record: &record,
        evidence: evidence.as_deref(),
        arrays: arrays.entries,
    };
    Ok((serde_json::to_vec(&header).expect("plain data"), arrays.bytes))
}

pub fn read(file: &[u8]) -> Result<Model> {
    let (mut model, Unread { record, evidence, mut arrays }) = read_without_record(file)?;
    let width = model.scorer.base.len();
    if let Some((linear, header)) = model.scorer.linear_mut().zip(evidence) {
        linear.evidence = Some(evidence::read(header, width, &mut arrays)?);
    }
    Ok(Model { record: record::read(record, &mut arrays)?, ..model })
}

/// The parts of a file that prediction does not need.
pub struct Unread<'a> {
    record: &'a RawValue,
    evidence: Option<&'a RawValue>,
    arrays: Reader<'a>,
}

pub fn read_without_record(file: &[u8]) -> Result<(Model, Unread<'_>)> {
    let end = memchr::memchr(b'\n', file).ok_or_else(|| damaged("its header has no end"))?;
    let Header {
        mut encoder,
        roles,
        loss,
        classes,
        base,
        bounds,
        positive,
        threshold,
        terms,
        intervals,
        record,
        evidence,
        arrays,
    } = serde_json::from_slice(&file[..end]).map_err(damaged)?;
    let mut arrays = Reader::new(arrays, &file[end + 1..])?;
    for (name, vocabulary, rarity) in vocabularies(&mut encoder) {
        vocabulary.set_ids(arrays.integers(&format!("{name}/ids"))?);
        if let Some(rarity) = rarity {
            *rarity = arrays.singles(&format!("{name}/rarity"))?;
        }
    }
    let mut scorer = Scorer::constant(base.into_owned());
    for (index, term) in terms.into_iter().enumerate() {
        let name = format!("terms/{index}");
        scorer.terms.push(match term {
            TermKind::Linear | TermKind::SparseLinear => {
                let sparse = term == TermKind::SparseLinear;
                Term::Linear(read_linear(&name, sparse, scorer.base.len(), &mut arrays)?)
            }
            TermKind::Forest => Term::Forest(forest::read(&name, &mut arrays)?),
        });
    }
    let model = Model {
        encoder,
        roles: roles.into_owned(),
        loss,
        classes: classes.into_owned(),
        scorer,
        bounds,
        decision: Decision { positive, threshold },
        intervals: intervals.map(|rows| intervals::read(rows, &mut arrays)).transpose()?,
        record: Record::default(),
    };
    Ok((model, Unread { record, evidence, arrays }))
}

/// The parts of an encoder that go into arrays: each vocabulary's ids, and for text its rarities.
fn vocabularies(encoder: &mut Encoder) -> Vec<(String, &mut Vocabulary, Option<&mut Vec<f32>>)> {
    let inputs = match &mut encoder.inputs {
        Inputs::Columns(inputs) => inputs,
        Inputs::Sparse(vocabulary) => return vec![("encoder".into(), vocabulary, None)],
        Inputs::Hashed(hashing) => return vec![("encoder".into(), &mut hashing.vocabulary, None)],
    };
    let texts = inputs.iter_mut().enumerate().filter_map(|(index, input)| {
        let Encoding::Text(text) = &mut input.encoding else { return None };
        Some((format!("encoder/{index}"), &mut text.vocabulary, Some(&mut text.rarity)))
    });
    texts.collect()
}

fn write_linear(linear: &Linear, name: &str, arrays: &mut Writer) -> Result<TermKind> {
    let Linear { means, limits, weights, evidence: _ } = linear;
    arrays.put(&format!("{name}/means"), means)?;
    arrays.put(&format!("{name}/limits"), limits.as_flattened())?;
    let sparse = write_weights(weights, &format!("{name}/weights"), arrays)?;
    Ok(if sparse { TermKind::SparseLinear } else { TermKind::Linear })
}

fn read_linear(name: &str, sparse: bool, width: usize, arrays: &mut Reader) -> Result<Linear> {
    Ok(Linear {
        means: arrays.doubles(&format!("{name}/means"))?,
        limits: arrays.doubles(&format!("{name}/limits"))?.as_chunks().0.to_vec(),
        weights: read_weights(&format!("{name}/weights"), sparse, width, arrays)?,
        evidence: None,
    })
}
