//! Reads format 1, which was one line of JSON.
//!
//! The types here are that format's, and never change. Each has one conversion to its live
//! counterpart, which gives a field that was added later the value that keeps the old behaviour.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::damage::damaged;
use super::record;
use crate::error::Result;
use crate::features::{self, FeatureKind};
use crate::labels;
use crate::loss::BuiltinLoss;
use crate::model::{self, Child, Forest, Leaf, Model, Scorer, Split, Term, Test};
use crate::{options, table};

/// The JSON of the model, which is what the checksum covers, given the bytes after the checksum.
pub fn contents(rest: &[u8]) -> Option<&[u8]> {
    rest.strip_prefix(br#","model":"#)?.trim_ascii_end().strip_suffix(b"}")
}

pub fn read(json: &[u8]) -> Result<Model> {
    let (model, record) = read_without_record(json)?;
    let record =
        record::from_json(serde_json::from_slice(record.get().as_bytes()).map_err(damaged)?)?;
    Ok(Model { record, ..model })
}

/// The model, and the text of its record.
pub fn read_without_record(json: &[u8]) -> Result<(Model, &RawValue)> {
    let Stored { encoder, roles, loss, classes, base, linear, trees, record } =
        serde_json::from_slice(json).map_err(damaged)?;
    let encoder = features::Encoder::from(encoder);
    let kinds = encoder.kinds();
    let trees = trees.into_iter().map(|tree| tree.into_live(&kinds)).collect::<Option<_>>();
    let trees = trees.ok_or_else(|| damaged("one of its trees is broken"))?;
    let mut scorer = Scorer::constant(base).with(Term::Forest(Forest::new(trees)));
    if let Some(Linear { means, weights }) = linear {
        scorer = scorer.with(Term::Linear(model::Linear::dense(means, weights)));
    }
    let model = Model {
        encoder,
        roles: roles.into(),
        loss: loss.into(),
        classes,
        scorer,
        bounds: model::Bounds::default(),
        decision: Default::default(),
        intervals: None,
        record: model::Record::default(),
    };
    Ok((model, record))
}

#[derive(Deserialize)]
struct Stored<'a> {
    encoder: Encoder,
    roles: Roles,
    loss: Loss,
    /// Plain JSON numbers, strings or booleans.
    classes: Vec<labels::Label>,
    base: Vec<f64>,
    linear: Option<Linear>,
    trees: Vec<Tree>,
    #[serde(borrow)]
    record: &'a RawValue,
}

#[derive(Deserialize)]
struct Encoder {
    schema: Schema,
    inputs: Inputs,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Schema {
    columns: Vec<ColumnSpec>,
    #[serde(default)]
    positional: bool,
    target: Option<usize>,
    sparse_width: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Inputs {
    Columns(Vec<Input>),
    Sparse(Vocabulary),
    Hashed { mask: u32, crosses: Vec<Vec<u8>>, vocabulary: Vocabulary },
}

impl From<Encoder> for features::Encoder {
    fn from(Encoder { schema, inputs }: Encoder) -> Self {
        let Schema { columns, positional, target, sparse_width } = schema;
        let columns = columns.into_iter().map(Into::into).collect();
        let inputs = match inputs {
            Inputs::Columns(inputs) => {
                features::Inputs::Columns(inputs.into_iter().map(Into::into).collect())
            }
            Inputs::Sparse(vocabulary) => features::Inputs::Sparse(vocabulary.into()),
            Inputs::Hashed { mask, crosses, vocabulary } => {
                let vocabulary = vocabulary.into();
                features::Inputs::Hashed(features::Hashing {
                    mask,
                    crosses,
                    ignored: Vec::new(),
                    vocabulary,
                })
            }
        };
        let schema =
            table::Schema { columns, positional, target, sparse_width, ..Default::default() };
        Self { schema, inputs }
    }
}

#[derive(Deserialize)]
struct Input {
    column: usize,
    encoding: Encoding,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Encoding {
    Number,
    Category(Vec<String>),
    Date,
    Text { mask: u32, vocabulary: Vocabulary, rarity: Vec<f64> },
}

impl From<Input> for features::Input {
    fn from(Input { column, encoding }: Input) -> Self {
        let encoding = match encoding {
            Encoding::Number => features::Encoding::Number,
            Encoding::Category(levels) => features::Encoding::Category(levels),
            Encoding::Date => features::Encoding::Date,
            Encoding::Text { mask, vocabulary, rarity } => {
                let vocabulary = vocabulary.into();
                let rarity = rarity.into_iter().map(|rarity| rarity as f32).collect();
                features::Encoding::Text(features::TextEncoding { mask, vocabulary, rarity })
            }
        };
        Self::new(column, encoding)
    }
}

#[derive(Deserialize)]
struct Vocabulary {
    ids: Vec<u32>,
    #[serde(default)]
    names: Vec<String>,
}

impl From<Vocabulary> for features::Vocabulary {
    fn from(Vocabulary { ids, names }: Vocabulary) -> Self {
        Self::new(ids, names)
    }
}

/// Its three enums are spelled as users spell those options, so they cannot change either.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ColumnSpec {
    name: String,
    #[serde(rename = "type")]
    kind: options::ColumnType,
    #[serde(default)]
    boolean: bool,
    no_yes: Option<[String; 2]>,
    decimal: Option<options::Decimal>,
    unit: Option<String>,
    date_order: Option<options::DateOrder>,
    missing: Option<Vec<String>>,
    #[serde(default)]
    keeps: Vec<String>,
}

impl From<ColumnSpec> for table::ColumnSpec {
    fn from(spec: ColumnSpec) -> Self {
        let ColumnSpec { name, kind, boolean, no_yes, decimal, unit, date_order, missing, keeps } =
            spec;
        Self {
            name,
            kind,
            words: WORDS.clone(),
            missing,
            keeps,
            boolean,
            no_yes,
            literal: true,
            // Without a mark, 1,234 was a thousand and more.
            decimal: decimal
                .or((kind == options::ColumnType::Number).then_some(options::Decimal::Point)),
            one_mark: false,
            unit,
            bounds: false,
            durations: false,
            date_order,
            calendar: table::Calendar {
                times: table::Times::Unknown,
                first_year: 1969,
                ticks: None,
            },
        }
    }
}

/// The word lists of the release that wrote this format, which did not save them.
#[rustfmt::skip]
static WORDS: LazyLock<Arc<table::WordLists>> = LazyLock::new(|| table::WordLists::new(
    &["?", "-nan", "NaT", "\\N"],
    &[
        "n/a", "#n/a", "<na>", "(null)", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
        "(blank)", "na", "n.a.", "none", "null", "nan", "nil", "missing", "undefined", "-", "--",
        "---", "–", "—", ".", "..", "0000-00-00", "0000-00-00 00:00:00",
    ],
    &[
        ["no", "yes"], ["false", "true"], ["n", "y"], ["f", "t"], ["0", "1"], ["nein", "ja"],
        ["falsch", "wahr"], ["non", "oui"], ["faux", "vrai"],
    ],
));

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Roles {
    target: Option<ColumnSpec>,
    weight: Option<ColumnSpec>,
    offset: Option<ColumnSpec>,
    #[serde(default)]
    matrix_offsets: bool,
}

impl From<Roles> for labels::Roles {
    fn from(Roles { target, weight, offset, matrix_offsets }: Roles) -> Self {
        let [target, weight, offset] = [target, weight, offset].map(|spec| spec.map(Into::into));
        Self { target, weight, offset, exposure: None, matrix_offsets }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Loss {
    Squared,
    Logistic,
    Softmax { classes: usize },
    Poisson,
    Huber { delta: f64 },
    Quantile { level: f64 },
    Hinge,
}

impl From<Loss> for BuiltinLoss {
    fn from(loss: Loss) -> Self {
        match loss {
            Loss::Squared => Self::Squared,
            Loss::Logistic => Self::Logistic,
            Loss::Softmax { classes } => Self::Softmax { classes },
            Loss::Poisson => Self::Poisson,
            Loss::Huber { delta } => Self::Huber { delta },
            Loss::Quantile { level } => Self::Quantile { level },
            Loss::Hinge => Self::Hinge,
        }
    }
}

#[derive(Deserialize)]
struct Linear {
    means: Vec<f64>,
    weights: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tree {
    score: u32,
    features: Vec<u32>,
    /// For the splits on numbers, in order.
    thresholds: Vec<f64>,
    /// For the splits on categories, in order: the codes that go left.
    categories: Vec<Vec<u32>>,
    missing_left: Vec<u32>,
    /// Each split's left and right child: split k as 2k, and leaf k as 2k + 1.
    children: Vec<u32>,
    gains: Vec<f64>,
    values: Vec<f64>,
    rows: Vec<u32>,
}

impl Tree {
    /// `None` if its lists do not fit together.
    fn into_live(self, kinds: &[FeatureKind]) -> Option<model::Tree> {
        let count = self.features.len();
        let fits = [self.missing_left.len(), self.gains.len()] == [count; 2]
            && self.values.len() == self.rows.len()
            && self.children.len() == 2 * count
            && self.thresholds.len() + self.categories.len() == count;
        fits.then_some(())?;
        let (mut thresholds, mut sets) = (self.thresholds.into_iter(), self.categories.into_iter());
        let mut splits = Vec::with_capacity(count);
        for (at, &feature) in self.features.iter().enumerate() {
            splits.push(Split {
                feature,
                test: match kinds.get(feature as usize) {
                    Some(FeatureKind::Category { .. }) => Test::OneOf(sets.next()?),
                    _ => Test::AtMost(thresholds.next()?),
                },
                missing_left: self.missing_left[at] != 0,
                left: Child::from_number(self.children[2 * at]),
                right: Child::from_number(self.children[2 * at + 1]),
                gain: self.gains[at].max(0.0),
            });
        }
        let leaves = self.values.iter().zip(self.rows).map(|(&value, rows)| Leaf::new(value, rows));
        Some(model::Tree::new(self.score, splits, leaves.collect()))
    }
}
