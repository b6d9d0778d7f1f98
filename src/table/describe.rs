//! What a table shows of itself: its columns, its first rows and each column's distribution.

use serde::Serialize;

use super::{Body, Column, Numbers, Table, Times, Values};
use crate::options::ColumnType;
use crate::task::pause;

const HISTOGRAM_BARS: usize = 20;
const TOP_VALUES: usize = 10;
const PREVIEWED_FEATURES: usize = 20;
const ROWS_A_PAUSE: usize = 1 << 16;

/// A column of a data set.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ColumnInfo<'a> {
    pub name: &'a str,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// What a date column holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<Times>,
    /// The number of rows without a value.
    pub missing: usize,
}

/// A value as it was understood.
#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Shown {
    Missing,
    Number(f64),
    Boolean(bool),
    Text(String),
}

/// How a column's values are spread.
#[derive(Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ColumnSummary {
    /// For numbers and dates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub histogram: Option<Histogram>,
    /// The commonest values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top: Option<Vec<Frequent>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distinct: Option<usize>,
}

/// Bars of equal width. A date's edges are milliseconds since 1970, as JavaScript counts.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Histogram {
    /// One more than there are counts.
    pub edges: Vec<f64>,
    pub counts: Vec<usize>,
    /// The largest value. Bars of whole width can end past it.
    pub max: f64,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Frequent {
    pub value: String,
    pub count: usize,
}

impl Table {
    /// What sparse rows show before their features. A dense matrix shows its columns alone.
    fn shown_beside_features(&self) -> Vec<(&'static str, &[f64])> {
        let carried = &self.carried;
        [("label", &carried.labels), ("weight", &carried.weights), ("offset", &carried.offsets)]
            .into_iter()
            .filter_map(|(name, values)| Some((name, values.as_deref()?)))
            .collect()
    }

    pub(crate) fn column_info(&self) -> Vec<ColumnInfo<'_>> {
        if let Body::Columns(columns) = &self.body {
            return columns
                .iter()
                .map(|Column { spec, missing, .. }| ColumnInfo {
                    name: &spec.name,
                    kind: spec.kind,
                    times: spec.times(),
                    missing: *missing,
                })
                .collect();
        }
        let carried = self.shown_beside_features().into_iter().map(|(name, values)| {
            let missing = values.iter().filter(|value| value.is_nan()).count();
            let is_word = name == "label" && self.annotations.label_words.is_some();
            let kind = if is_word { ColumnType::Category } else { ColumnType::Number };
            ColumnInfo { name, kind, times: None, missing }
        });
        carried
            .chain([ColumnInfo {
                name: "features",
                kind: ColumnType::Text,
                times: None,
                missing: 0,
            }])
            .collect()
    }

    /// The first rows, with a value for each of [`Self::column_info`].
    pub(crate) fn preview(&self, rows: usize) -> Vec<Vec<Shown>> {
        (0..rows.min(self.rows)).map(|row| self.show_row(row)).collect()
    }

    fn show_row(&self, row: usize) -> Vec<Shown> {
        let features = match &self.body {
            Body::Columns(columns) => return columns.iter().map(|c| show(c, row)).collect(),
            Body::Sparse(matrix) => {
                let (indices, values) = matrix.row(row);
                abridge(indices.iter().zip(values).map(|(index, value)| format!("{index}:{value}")))
            }
            Body::Hashed(rows) => {
                let (hashes, values) = rows.features(row);
                abridge(hashes.iter().zip(values).map(
                    |(&hash, value)| match rows.names.get(hash) {
                        Some(name) => format!("{name}:{value}"),
                        None => format!("#{hash}:{value}"),
                    },
                ))
            }
        };
        let show = |(name, values): (&str, &[f64])| match &self.annotations.label_words {
            _ if values[row].is_nan() => Shown::Missing,
            Some(words) if name == "label" => Shown::Text(words.get(values[row] as usize).into()),
            _ => Shown::Number(values[row]),
        };
        self.shown_beside_features().into_iter().map(show).chain([Shown::Text(features)]).collect()
    }

    /// The distribution of each of [`Self::column_info`].
    pub(crate) async fn summary(&self) -> Vec<ColumnSummary> {
        let mut summaries = Vec::new();
        for Column { spec, values, .. } in self.columns() {
            summaries.push(match values {
                Values::Numbers(numbers) => {
                    let unit = if spec.kind == ColumnType::Date { 1000.0 } else { 1.0 };
                    histogram(numbers, self.rows, unit).await
                }
                Values::Words(words) => {
                    let (code, level) = (|row| words.code(row), |code| words.level(code));
                    most_frequent(self.rows, code, words.level_count(), level).await
                }
            });
        }
        if !matches!(self.body, Body::Columns(_)) {
            for (name, values) in self.shown_beside_features() {
                summaries.push(match &self.annotations.label_words {
                    Some(words) if name == "label" => {
                        let code =
                            |row: usize| (!values[row].is_nan()).then(|| values[row] as usize);
                        most_frequent(self.rows, code, words.len(), |code| words.get(code)).await
                    }
                    _ => histogram(&Numbers::Double(values.to_vec()), self.rows, 1.0).await,
                });
            }
            summaries.push(ColumnSummary::default());
        }
        summaries
    }
}

fn show(column: &Column, row: usize) -> Shown {
    match &column.values {
        Values::Numbers(numbers) => match numbers.get(row) {
            value if value.is_nan() => Shown::Missing,
            seconds if column.spec.kind == ColumnType::Date => {
                Shown::Text(column.spec.date_text(seconds))
            }
            value => Shown::Number(value),
        },
        Values::Words(words) => match words.code(row).map(|code| words.level(code)) {
            None => Shown::Missing,
            Some(text) if column.spec.boolean => Shown::Boolean(text == "true"),
            Some(text) => Shown::Text(text.to_owned()),
        },
    }
}

fn abridge(mut features: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = features.by_ref().take(PREVIEWED_FEATURES).collect();
    shown.extend(features.next().map(|_| "…".to_owned()));
    shown.join(" ")
}

async fn each_row(rows: usize, mut visit: impl FnMut(usize)) {
    for start in (0..rows).step_by(ROWS_A_PAUSE) {
        (start..rows.min(start + ROWS_A_PAUSE)).for_each(&mut visit);
        pause().await;
    }
}

async fn histogram(numbers: &Numbers, rows: usize, unit: f64) -> ColumnSummary {
    let (mut least, mut most, mut whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
    each_row(rows, |row| {
        let value = numbers.get(row);
        (least, most) = (least.min(value), most.max(value));
        whole &= value.is_nan() || value == value.floor();
    })
    .await;
    if least > most {
        return ColumnSummary::default();
    }
    let (bars, width) = if whole && most - least < 1e15 {
        // Bars of whole width, so that each covers equally many possible values.
        let width = ((most - least + 1.0) / HISTOGRAM_BARS as f64).ceil();
        (((most - least + 1.0) / width).ceil() as usize, width)
    } else {
        let bars = if least == most { 1 } else { HISTOGRAM_BARS };
        (bars, most / bars as f64 - least / bars as f64)
    };
    let mut counts = vec![0; bars];
    each_row(rows, |row| {
        let value = numbers.get(row);
        counts[(((value - least) / width) as usize).min(bars - 1)] += usize::from(!value.is_nan());
    })
    .await;
    let edges = (0..=bars).map(|bar| (least + width * bar as f64) * unit).collect();
    ColumnSummary {
        histogram: Some(Histogram { edges, counts, max: most * unit }),
        ..ColumnSummary::default()
    }
}

async fn most_frequent<'a>(
    rows: usize,
    code: impl Fn(usize) -> Option<usize>,
    levels: usize,
    level: impl Fn(usize) -> &'a str,
) -> ColumnSummary {
    let mut counts = vec![0u32; levels];
    each_row(rows, |row| code(row).into_iter().for_each(|code| counts[code] += 1)).await;
    let mut best: Vec<usize> = Vec::new();
    each_row(counts.len(), |code| {
        best.insert(best.partition_point(|&other| counts[other] >= counts[code]), code);
        best.truncate(TOP_VALUES);
    })
    .await;
    let top = best
        .into_iter()
        .map(|code| Frequent { value: level(code).to_owned(), count: counts[code] as usize });
    ColumnSummary { histogram: None, top: Some(top.collect()), distinct: Some(counts.len()) }
}
