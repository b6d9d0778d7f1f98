//! The record of training in a file.
//!
//! It is read leniently: a release opens a record with warnings, options or fields that it does not
//! know, so that adding or retiring one needs no new format version.
//!
//! Its long lists of numbers, wherever they lie, move into arrays that are named by their JSON
//! pointers. In a long list of objects, such as the history, each field of numbers does so, as
//! `pointer#field` and with NaN where an object lacks it.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::arrays::{Reader, Writer};
use super::damage::damaged;
use crate::error::{Result, Warning};
use crate::metrics::Metrics;
use crate::model::Record;
use crate::options::TrainOptions;

const ROOT: &str = "record";
/// A shorter list takes less room as text than an array's entry in the header.
const LONG_LIST: usize = 4;
/// Each object of a list gets a copy of a field's name, so a file may not make that long.
const LONGEST_FIELD: usize = 64;

pub fn write(record: &Record, arrays: &mut Writer) -> Result<Value> {
    let mut record = record.clone();
    record.history.iter_mut().for_each(|progress| progress.seconds = 0.0);
    if record.tally.is_some() {
        record.held_out = record.held_out.map(Metrics::without_thresholds);
    }
    let mut json = serde_json::to_value(&record).expect("plain data");
    for (name, value) in record.unrecognised {
        json[name] = value;
    }
    move_out(&mut json, ROOT, arrays)?;
    Ok(json)
}

pub fn read(text: &RawValue, arrays: &mut Reader) -> Result<Record> {
    let mut json: Value = serde_json::from_slice(text.get().as_bytes()).map_err(damaged)?;
    let names: Vec<String> =
        arrays.names().filter(|name| name.starts_with(ROOT)).map(str::to_owned).collect();
    for name in names {
        let values = arrays.take(&name, |value| Some(number(value)))?;
        move_in(&mut json, &name[ROOT.len()..], values)
            .ok_or_else(|| damaged("its record of training does not fit its arrays"))?;
    }
    from_json(json)
}

/// Reads what this release knows of a record, and keeps the other fields as they were written.
pub fn from_json(json: Value) -> Result<Record> {
    let Value::Object(mut fields) = json else {
        return Err(damaged("it has no record of training"));
    };
    let mut unrecognised = Map::new();
    let mut keep_only = |name: &str, known: fn(&Value) -> Value| {
        let Some(written) = fields.get_mut(name) else { return };
        let known = known(written);
        if known != *written {
            unrecognised.insert(name.to_owned(), std::mem::replace(written, known));
        }
    };
    keep_only("options", known_options);
    keep_only("warnings", known_warnings);
    let mut record = Record::deserialize(&fields).or_else(|_| {
        for (name, value) in std::mem::take(&mut fields) {
            let alone = Map::from_iter([(name, value)]);
            if Record::deserialize(&alone).is_ok() { &mut fields } else { &mut unrecognised }
                .extend(alone);
        }
        Record::deserialize(&fields).map_err(damaged)
    })?;
    record.unrecognised = unrecognised;
    Ok(record)
}

fn known_options(written: &Value) -> Value {
    if TrainOptions::from_json(written.clone()).is_ok() {
        return written.clone();
    }
    let mut options = written.as_object().cloned().unwrap_or_default();
    options.retain(|name, value| {
        TrainOptions::SPECS.iter().any(|spec| spec.name == name)
            && TrainOptions::from_json(Value::from_iter([(name.clone(), value.clone())])).is_ok()
    });
    options.into()
}

fn known_warnings(written: &Value) -> Value {
    let warnings = written.as_array().into_iter().flatten();
    warnings.filter(|&warning| Warning::deserialize(warning).is_ok()).cloned().collect()
}

fn move_out(json: &mut Value, name: &str, arrays: &mut Writer) -> Result<()> {
    match json {
        Value::Object(fields) => {
            for (key, value) in fields.iter_mut().filter(|(key, _)| is_plain(key)) {
                move_out(value, &format!("{name}/{key}"), arrays)?;
            }
        }
        Value::Array(items) if items.len() >= LONG_LIST && items.iter().all(is_double) => {
            arrays.put(name, &items.iter().filter_map(Value::as_f64).collect::<Vec<_>>())?;
            items.clear();
        }
        Value::Array(items) if items.len() >= LONG_LIST && items.iter().all(Value::is_object) => {
            let keys = items.iter().filter_map(Value::as_object).flat_map(Map::keys);
            let keys: Vec<String> = BTreeSet::from_iter(keys).into_iter().cloned().collect();
            for key in keys.iter().filter(|key| is_plain(key)) {
                if items.iter().filter_map(|item| item.get(key)).all(is_double) {
                    let take = |item: &mut Value| item.as_object_mut()?.remove(key)?.as_f64();
                    let column = items.iter_mut().map(|item| take(item).unwrap_or(f64::NAN));
                    arrays.put(&format!("{name}#{key}"), &column.collect::<Vec<_>>())?;
                }
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                move_out(item, &format!("{name}/{index}"), arrays)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn move_in(json: &mut Value, place: &str, values: Vec<Value>) -> Option<()> {
    let Some((pointer, key)) = place.split_once('#') else {
        *json.pointer_mut(place)?.as_array_mut()? = values;
        return Some(());
    };
    let items = json.pointer_mut(pointer)?.as_array_mut()?;
    (items.len() == values.len() && is_plain(key)).then_some(())?;
    for (item, value) in items.iter_mut().zip(values).filter(|(_, value)| !value.is_null()) {
        item.as_object_mut()?.insert(key.to_owned(), value);
    }
    Some(())
}

/// Whether a key can stand in an array's name as it is.
fn is_plain(key: &str) -> bool {
    key.len() <= LONGEST_FIELD && key.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Whether it is a number that comes back from a double as it was.
fn is_double(value: &Value) -> bool {
    value.is_f64() || value.as_u64().is_some_and(|whole| whole <= u32::MAX.into())
}

/// Whole numbers become integers, which suit a field of either type. NaN becomes null.
fn number(value: f64) -> Value {
    let whole = value as u32;
    if f64::from(whole).to_bits() == value.to_bits() { whole.into() } else { value.into() }
}
