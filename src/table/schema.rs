//! All that was decided about each column. A model keeps this, and converts new data by it.

use std::borrow::Cow;
use std::ops::Not;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::iso_date;
use super::word_lists::WordLists;
use crate::options::{ColumnType, DateOrder, Decimal, ReadOptions};

/// How a table was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Schema {
    /// Every column of the training data, in the file's order, used or not.
    #[serde(serialize_with = "write_columns", deserialize_with = "read_columns")]
    pub columns: Vec<ColumnSpec>,
    /// The data did not name its columns, so they go by position.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub positional: bool,
    /// The position of the target, which new data may leave out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<usize>,
    /// The width of LibSVM or CSR rows, empty columns included.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sparse_width: Option<usize>,
    /// How many rows the header had, if more than one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub header_rows: Option<u32>,
    /// The least and the greatest label, if LibSVM lines started with `label:weight`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weighted_labels: Option<[f64; 2]>,
    /// Cells stood in single quotes, which are thus no part of their text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub single_quotes: bool,
}

/// How the cells of one column become values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ColumnSpec {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,

    /// The usual markers, and the spellings of yes and no.
    #[serde(default, skip_serializing_if = "WordLists::is_empty")]
    pub words: Arc<WordLists>,
    /// The `missing` option, which replaces the usual markers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<Vec<String>>,
    /// The usual markers that are values in this column, such as the region NA.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keeps: Vec<String>,

    /// The values were booleans, and are held as the categories `true` and `false`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub boolean: bool,
    /// The two categories that every spelling of no and of yes is folded into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_yes: Option<[String; 2]>,
    /// Text is taken letter for letter, as in models of format 1: Unicode forms, letter case and
    /// width all tell categories apart, and the word `true` is no number.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub literal: bool,

    /// The decimal mark, unless nothing showed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// Training had cells with the other mark, and found them to be strays.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub one_mark: bool,
    /// The currency, per cent sign or unit that the numbers were written with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// Cells such as `<5` are read as their bound.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub bounds: bool,
    /// Cells such as `25:20` are amounts of time.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub durations: bool,

    /// The order of day and month, unless nothing showed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    #[serde(default, skip_serializing_if = "Calendar::is_default")]
    pub calendar: Calendar,
}

/// How the cells of a date column become seconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Calendar {
    pub times: Times,
    /// The first of the hundred years that two digits can mean.
    pub first_year: u16,
    /// If the cells are counts since 1970, how many of those make a second.
    pub ticks: Option<f64>,
}

/// What a date column holds. Local time is that of the device which reads the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Times {
    /// Days. Midnight UTC is that day, and any other instant is read in local time.
    Days,
    /// Times without a zone. An instant is read in local time.
    Local,
    /// Instants, held in UTC. A time without a zone is taken to be local.
    Zoned,
    /// Times of day, held as on 1 January 1970.
    OfDay,
    /// Days without a year, held as in 2000.
    Yearless,
    /// Not known, as in models of format 1. Instants are read in UTC, and the rest as written.
    Unknown,
}

impl Calendar {
    /// Of a column about which nothing was decided. Two-digit years are as in POSIX.
    pub const DEFAULT: Self = Self { times: Times::Unknown, first_year: 1969, ticks: None };

    fn is_default(&self) -> bool {
        *self == Self::DEFAULT
    }
}

impl Default for Calendar {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The options of reading that take the place of what a model's training decided.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Overrides {
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    pub missing: Option<Vec<String>>,
}

impl From<&ReadOptions> for Overrides {
    fn from(options: &ReadOptions) -> Self {
        let ReadOptions { decimal, date_order, missing, .. } = options;
        Self { decimal: *decimal, date_order: *date_order, missing: missing.clone() }
    }
}

impl ColumnSpec {
    pub fn new(name: &str, kind: ColumnType) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            words: WordLists::current(),
            missing: None,
            keeps: Vec::new(),
            boolean: false,
            no_yes: None,
            literal: false,
            decimal: None,
            one_mark: false,
            unit: None,
            bounds: false,
            durations: false,
            date_order: None,
            calendar: Calendar::DEFAULT,
        }
    }

    /// Whether the values are held as [`Words`](super::Words).
    pub fn holds_words(&self) -> bool {
        matches!(self.kind, ColumnType::Category | ColumnType::Text)
    }

    /// What it holds, if it is a date column.
    pub fn times(&self) -> Option<Times> {
        (self.kind == ColumnType::Date).then_some(self.calendar.times)
    }

    /// A value of a date column, without the parts that its cells do not have.
    pub fn date_text(&self, seconds: f64) -> String {
        let iso = iso_date(seconds);
        let local = iso.trim_end_matches('Z');
        match self.calendar.times {
            Times::Zoned | Times::Unknown => iso,
            Times::Days | Times::Local | Times::Yearless => local.to_owned(),
            Times::OfDay => local.split_once('T').map_or("00:00:00", |parts| parts.1).to_owned(),
        }
    }

    /// Whether trimmed `text` is a missing value.
    pub fn is_missing(&self, text: &str) -> bool {
        let among = |list: &[String]| list.iter().any(|item| item == text);
        let is_usual_marker = || self.words.is_marker(text) && !among(&self.keeps);
        text.is_empty() || self.missing.as_deref().map_or_else(is_usual_marker, among)
    }

    /// This spec, with those of the overrides that bear on its type.
    pub fn with(&self, overrides: &Overrides) -> Cow<'_, Self> {
        let mut spec = Cow::Borrowed(self);
        if overrides.missing.is_some() {
            spec.to_mut().missing.clone_from(&overrides.missing);
        }
        match self.kind {
            ColumnType::Number if overrides.decimal.is_some() => {
                spec.to_mut().decimal = overrides.decimal;
            }
            ColumnType::Date if overrides.date_order.is_some() => {
                spec.to_mut().date_order = overrides.date_order;
            }
            _ => {}
        }
        spec
    }
}

/// A column whose word lists are those of the column before is written without them.
fn write_columns<S: Serializer>(columns: &[ColumnSpec], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(columns.iter().enumerate().map(|(position, spec)| {
        let repeats = position > 0 && columns[position - 1].words == spec.words;
        let words = if repeats { Arc::default() } else { spec.words.clone() };
        ColumnSpec { words, ..spec.clone() }
    }))
}

fn read_columns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ColumnSpec>, D::Error> {
    let mut columns = Vec::<ColumnSpec>::deserialize(deserializer)?;
    for position in 1..columns.len() {
        if columns[position].words.is_empty() {
            columns[position].words = columns[position - 1].words.clone();
        }
    }
    Ok(columns)
}
