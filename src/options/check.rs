//! Checks options against their schema, with messages that say what would be right.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Threshold;
use super::define::{Choice, Kind, OptionSpec};
use super::penalty;
use super::suggest::unknown_option;
use crate::error::{Error, ErrorCode, Result};

pub fn parse<T: DeserializeOwned>(options: Value, specs: &[OptionSpec]) -> Result<T> {
    let Value::Object(map) = &options else {
        return Err(Error::new(ErrorCode::InvalidOption, "The options must be an object."));
    };
    each(map, specs)?;
    T::deserialize(&options)
        .map_err(|error| Error::new(ErrorCode::InvalidOption, format!("In the options, {error}.")))
}

pub fn each(options: &Map<String, Value>, specs: &[OptionSpec]) -> Result<()> {
    for (name, value) in options {
        let Some(spec) = specs.iter().find(|spec| spec.name == name) else {
            let known: Vec<&str> = specs.iter().map(|spec| spec.name).collect();
            return Err(unknown_option(name, &known));
        };
        if !spec.kind.accepts(value) {
            // JSON turns NaN and the infinities into null.
            let given = if value.is_null() { "NaN or infinite".into() } else { value.to_string() };
            let message = format!("`{name}` must be {}, but is {given}.", spec.kind.describe());
            return Err(Error::new(ErrorCode::InvalidOption, message).settled_by(spec.name));
        }
    }
    Ok(())
}

pub fn to_map(options: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(options) {
        Ok(Value::Object(map)) => map,
        _ => unreachable!("options are structs of plain values"),
    }
}

pub fn from_literal<T: DeserializeOwned>(literal: &str) -> T {
    serde_json::from_slice(literal.as_bytes()).expect("a default has its option's type")
}

impl Kind {
    fn accepts(&self, value: &Value) -> bool {
        let among = |choices: &[Choice], value: &Value| choices.iter().any(|c| value == c.value);
        let all = |kind: Kind| {
            value.as_array().is_some_and(|items| items.iter().all(|item| kind.accepts(item)))
        };
        match *self {
            Self::Boolean => value.is_boolean(),
            Self::Integer { min, max } => value.as_u64().is_some_and(|n| (min..=max).contains(&n)),
            Self::CountOrFalse => {
                value == false || Self::integer(1, u32::MAX.into()).accepts(value)
            }
            Self::Number { min, max, exclusive_min, exclusive_max } => {
                value.as_f64().is_some_and(|number| {
                    (min..=max).contains(&number)
                        && !(exclusive_min && number == min || exclusive_max && number == max)
                })
            }
            Self::Penalty => value == penalty::CV || Self::NOT_NEGATIVE.accepts(value),
            Self::Choice { choices } => among(choices, value),
            Self::ChoiceByColumn { choices } => {
                value.as_object().is_some_and(|map| map.values().all(|item| among(choices, item)))
            }
            Self::SignByColumn => {
                let is_sign = |item: &Value| matches!(item.as_i64(), Some(-1..=1));
                value.as_object().is_some_and(|map| map.values().all(is_sign))
            }
            Self::String => value.is_string(),
            Self::Strings => all(Self::String),
            Self::Column => value.is_string() || Self::integer(0, u32::MAX.into()).accepts(value),
            Self::ColumnOrFalse => value == false || Self::Column.accepts(value),
            Self::Columns => all(Self::Column),
            Self::Label => value.is_string() || value.is_number() || value.is_boolean(),
            Self::Threshold => Threshold::from_json(value).is_some(),
        }
    }

    fn describe(&self) -> String {
        let list = |choices: &[Choice]| {
            choices
                .iter()
                .map(|choice| format!("\"{}\"", choice.value))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match *self {
            Self::Boolean => "true or false".into(),
            Self::Integer { min, max } => format!("a whole number from {min} to {max}"),
            Self::CountOrFalse => "a whole number from 1, or false".into(),
            Self::Number { min, max, exclusive_min, exclusive_max } => {
                let lower = if exclusive_min { "above" } else { "of at least" };
                let upper = if exclusive_max { "below" } else { "at most" };
                if max == f64::MAX {
                    format!("a number {lower} {min}")
                } else {
                    format!("a number {lower} {min} and {upper} {max}")
                }
            }
            Self::Penalty => "a number of at least 0, or \"cv\"".into(),
            Self::Choice { choices } => format!("one of {}", list(choices)),
            Self::ChoiceByColumn { choices } => {
                format!("an object that gives columns one of {}", list(choices))
            }
            Self::SignByColumn => "an object that gives columns, by name, 1 or -1".into(),
            Self::String => "a string".into(),
            Self::Strings => "an array of strings".into(),
            Self::Column => "a column's name or its position from 0".into(),
            Self::ColumnOrFalse => "a column's name, its position from 0, or false".into(),
            Self::Columns => "an array of column names or positions".into(),
            Self::Label => "a class: a string, a number or a boolean".into(),
            Self::Threshold => "a number from 0 to 1, \"f1\", or costs above 0 as \
                                { falsePositive, falseNegative }"
                .into(),
        }
    }
}
