//! Which of a table's columns play which part.

use super::split::{Splitter, times};
use crate::error::{Error, ErrorCode, Result};
use crate::features::{Inputs, find_column};
use crate::labels::Roles;
use crate::labels::no_labels;
use crate::model::Model;
use crate::options::{ColumnRef, Time, TrainOptions};
use crate::table::{Body, ColumnSpec, Origin, Table, Values};
use crate::wording::{did_you_mean, quote, quoted_list};

/// What `group` calls the queries of LibSVM lines.
const QUERY: &str = "qid";

/// Positions in the table.
#[derive(Clone, Debug, Default)]
pub struct ColumnIndices {
    pub target: Option<usize>,
    pub weight: Option<usize>,
    pub offset: Option<usize>,
    pub exposure: Option<usize>,
    pub group: Option<usize>,
    /// The groups are LibSVM's queries.
    by_query: bool,
    pub time: Option<usize>,
    /// In rising order. Sparse and hashed input has none.
    pub features: Vec<usize>,
}

impl ColumnIndices {
    pub fn new(table: &Table, options: &TrainOptions) -> Result<Self> {
        let find = |option, column: &Option<ColumnRef>| {
            column.as_ref().map(|column| position(table, option, column)).transpose()
        };
        let by_query = table.annotations.queries.is_some()
            && matches!(&options.group, Some(ColumnRef::Name(name)) if name == QUERY);
        let mut indices = Self {
            target: find("target", &options.target)?,
            weight: find("weight", &options.weight)?,
            offset: find("offset", &options.offset)?,
            exposure: find("exposure", &options.exposure)?,
            group: find("group", if by_query { &None } else { &options.group })?,
            by_query,
            time: match &options.time {
                Some(Time::Column(column)) => Some(position(table, "time", column)?),
                Some(Time::Off) | None => None,
            },
            features: Vec::new(),
        };
        let carried = &table.carried;
        let alternatives = [
            ("target", indices.target, "labels", &carried.labels),
            ("weight", indices.weight, "weights", &carried.weights),
            ("offset", indices.offset, "offsets", &carried.offsets),
            ("exposure", indices.exposure, "offsets", &carried.offsets),
        ];
        let mut taken = vec![false; table.columns().len()];
        for (option, column, array, values) in alternatives {
            let Some(column) = column else { continue };
            let name = &table.columns()[column].spec.name;
            let message = if values.is_some() {
                format!("The data carries its own `{array}`, so leave out `{option}`.")
            } else if std::mem::replace(&mut taken[column], true) {
                format!(
                    "\"{name}\" can be only one of `target`, `weight`, `offset` and `exposure`."
                )
            } else {
                continue;
            };
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by(option));
        }
        if indices.target.is_none() && carried.labels.is_none() {
            let Body::Columns(_) = table.body else {
                return Err(Error::new(ErrorCode::MissingColumn, no_labels(table)));
            };
            let or_labels = if matches!(table.origin, Origin::Arrays) {
                "Pass `labels`, or say"
            } else {
                "Say"
            };
            let message =
                format!("{or_labels} which column to predict with `target`: {}.", names(table));
            return Err(Error::new(ErrorCode::MissingColumn, message).settled_by("target"));
        }
        if let Some(group) = indices.group {
            taken[group] = true;
        }
        indices.features = features(table, options, &taken)?;
        Ok(indices)
    }

    pub fn roles(&self, table: &Table) -> Roles {
        let spec =
            |column: Option<usize>| column.map(|column| table.columns()[column].spec.clone());
        Roles {
            target: spec(self.target),
            weight: spec(self.weight),
            offset: spec(self.offset),
            exposure: spec(self.exposure),
            matrix_offsets: matches!(table.origin, Origin::Arrays)
                && table.carried.offsets.is_some(),
        }
    }

    /// Narrows the features to those of the model that training goes on from.
    pub fn keep_features_of(
        &mut self,
        init: &Model,
        table: &Table,
        options: &TrainOptions,
    ) -> Result<()> {
        if let Inputs::Hashed(hashing) = &init.encoder.inputs
            && !options.ignore.iter().flatten().all(|name| hashing.ignores(name))
        {
            let message = "The model in `init` keeps the namespaces that it has, so `ignore` \
                           cannot name further ones. Leave it out, or train afresh.";
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by("ignore"));
        }
        let (mut kept, mut column) = (Vec::new(), 0);
        for input in init.encoder.columns() {
            let name = &init.encoder.spec(input).name;
            column = match find_column(table, name, column) {
                // A row object may lack any property.
                Err(_) if matches!(table.origin, Origin::Rows) => continue,
                found => found?,
            };
            if self.features.binary_search(&column).is_err() {
                let message = format!(
                    "The model in `init` uses \"{name}\" as a feature, so it cannot be left out or \
                     given another part."
                );
                return Err(Error::new(ErrorCode::InvalidOption, message).in_column(name));
            }
            kept.push(column);
        }
        kept.sort_unstable();
        let is_new_list = options.features.is_some() && options.features != init.options().features;
        let mut named = self.features.iter().filter(|_| is_new_list);
        if let Some(&unused) = named.find(|column| kept.binary_search(column).is_err()) {
            let name = &table.columns()[unused].spec.name;
            let message = format!(
                "The model in `init` does not use {}, and cannot take on further columns. Take it \
                 out of `features`, or train afresh.",
                quote(name)
            );
            let error = Error::new(ErrorCode::InvalidOption, message).in_column(name);
            return Err(error.settled_by("features"));
        }
        self.features = kept;
        Ok(())
    }

    /// What splits of these rows must respect.
    pub fn splitter(
        &self,
        table: &Table,
        rows: &[u32],
        classes: Option<&[f64]>,
    ) -> Result<Splitter> {
        Ok(Splitter {
            rows: rows.len(),
            classes: classes.map(|classes| classes.iter().map(|&class| class as u32).collect()),
            groups: match (self.group, &table.annotations.queries) {
                (Some(column), _) => Some(column_groups(&table.columns()[column].values, rows)),
                (_, Some(queries)) if self.by_query => {
                    Some(groups(rows, |row| number_key(queries[row])))
                }
                _ => None,
            },
            times: self.time.map(|column| times(table, column, rows)).transpose()?,
        })
    }
}

/// Names the columns that `init` had for the parts that the options leave open.
pub fn name_columns_of(init: &Model, table: &Table, options: &mut TrainOptions) {
    let name =
        |spec: &Option<ColumnSpec>| spec.as_ref().map(|spec| ColumnRef::Name(spec.name.clone()));
    let Roles { target, weight, offset, exposure, .. } = &init.roles;
    let weight = weight.clone().filter(|weight| find_column(table, &weight.name, 0).is_ok());
    options.target = options.target.take().or_else(|| name(target));
    options.weight = options.weight.take().or_else(|| name(&weight));
    options.offset = options.offset.take().or_else(|| name(offset));
    options.exposure = options.exposure.take().or_else(|| name(exposure));
}

/// The columns to learn from. Those that are `taken` have another part.
fn features(table: &Table, options: &TrainOptions, taken: &[bool]) -> Result<Vec<usize>> {
    let mut wanted = vec![options.features.is_none(); taken.len()];
    for column in options.features.iter().flatten() {
        let at = position(table, "features", column)?;
        if taken[at] {
            let name = &table.columns()[at].spec.name;
            let message = format!(
                "{} is the `target`, `weight`, `offset`, `exposure` or `group`, so it cannot be a \
                 feature too. Take it out of `features`.",
                quote(name)
            );
            let error = Error::new(ErrorCode::InvalidOption, message).in_column(name);
            return Err(error.settled_by("features"));
        }
        wanted[at] = true;
    }
    // In Vowpal Wabbit rows `ignore` names namespaces, which the encoder looks up.
    let ignore = options.ignore.as_ref().filter(|_| !matches!(table.body, Body::Hashed(_)));
    for column in ignore.into_iter().flatten() {
        wanted[position(table, "ignore", column)?] = false;
    }
    let features: Vec<usize> = (0..taken.len()).filter(|&at| wanted[at] && !taken[at]).collect();
    let option = if options.features.is_some() { "features" } else { "ignore" };
    if features.is_empty() && (matches!(table.body, Body::Columns(_)) || option == "features") {
        let message = "No column is left to learn from, besides the target and those left out.";
        return Err(Error::new(ErrorCode::EmptyData, message).settled_by(option));
    }
    Ok(features)
}

pub fn position(table: &Table, option: &'static str, column: &ColumnRef) -> Result<usize> {
    let columns = table.columns();
    let error = match column {
        _ if !matches!(table.body, Body::Columns(_)) => {
            let remedy = match (option, &table.body, &table.origin) {
                ("group", ..) if table.annotations.queries.is_some() => {
                    "Set `group` to \"qid\", or leave it out.".into()
                }
                ("group", Body::Sparse(_), Origin::File(_)) => {
                    "Give the lines a qid and set `group` to \"qid\", or leave it out.".into()
                }
                ("features", Body::Hashed(_), _) => {
                    "Leave out `features`; `ignore` takes namespaces.".into()
                }
                ("target" | "weight" | "offset", ..) => {
                    format!("They carry their own labels, so leave out `{option}`.")
                }
                ("exposure", ..) => {
                    "Leave out `exposure`, and give its logarithm as each row's offset.".into()
                }
                _ => format!("Leave out `{option}`."),
            };
            let message = format!("Sparse rows have no columns to name. {remedy}");
            Error::new(ErrorCode::UnusedOption, message)
        }
        &ColumnRef::Position(at) if (at as usize) < columns.len() => return Ok(at as usize),
        ColumnRef::Position(at) => {
            let last = columns.len().saturating_sub(1);
            let message =
                format!("`{option}` is column {at}, but the columns go from 0 to {last}.");
            Error::new(ErrorCode::MissingColumn, message)
        }
        ColumnRef::Name(name) => {
            if let Ok(found) = find_column(table, name, 0) {
                return Ok(found);
            }
            let message = format!(
                "`{option}` names the column {}, which the data does not have.{} The columns are {}.",
                quote(name),
                did_you_mean(name, columns.iter().map(|column| column.spec.name.as_str())),
                names(table)
            );
            Error::new(ErrorCode::MissingColumn, message).in_column(name)
        }
    };
    Err(error.settled_by(option))
}

fn names(table: &Table) -> String {
    quoted_list(table.columns().iter().map(|column| column.spec.name.as_str()))
}

fn number_key(number: f64) -> Option<u64> {
    // Adding zero turns -0 into 0.
    (!number.is_nan()).then_some((number + 0.0).to_bits())
}

fn column_groups(values: &Values, rows: &[u32]) -> Vec<u32> {
    groups(rows, |row| match values {
        Values::Numbers(numbers) => number_key(numbers.get(row)),
        Values::Words(cells) => cells.code(row).map(|code| code as u64),
    })
}

/// Numbers the distinct keys in order of appearance. A row without one is a group of its own.
fn groups(rows: &[u32], key: impl Fn(usize) -> Option<u64>) -> Vec<u32> {
    let mut firsts = hashbrown::HashMap::with_hasher(foldhash::fast::FixedState::default());
    let group = |(&row, at): (&u32, u32)| {
        key(row as usize).map_or(at, |key| *firsts.entry(key).or_insert(at))
    };
    rows.iter().zip(0..).map(group).collect()
}
