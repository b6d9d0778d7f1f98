//! The columns that a model needs for prediction, as JavaScript sees them.

use serde::Serialize;
use wasm_bindgen::JsValue;

use super::through_json;
use crate::features::Encoding;
use crate::model::Model;
use crate::options::ColumnType;
use crate::table::{ColumnSpec, Times};

#[derive(Serialize)]
struct ModelColumn<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    kind: ColumnType,
    #[serde(skip_serializing_if = "Option::is_none")]
    times: Option<Times>,
    #[serde(skip_serializing_if = "Option::is_none")]
    categories: Option<&'a [String]>,
}

impl<'a> ModelColumn<'a> {
    fn new((spec, categories): (&'a ColumnSpec, Option<&'a [String]>)) -> Self {
        Self { name: &spec.name, kind: spec.kind, times: spec.times(), categories }
    }
}

/// Each column, with its categories if it has any.
pub fn needed(model: &Model) -> impl Iterator<Item = (&ColumnSpec, Option<&[String]>)> {
    let Model { encoder, roles, .. } = model;
    let inputs = encoder.columns().iter().map(|input| {
        let is_category = matches!(input.encoding, Encoding::Category(_));
        (encoder.spec(input), is_category.then(|| input.levels()))
    });
    inputs.chain(roles.in_scores().map(|(_, spec)| (spec, None)))
}

pub fn describe(model: &Model) -> JsValue {
    through_json(&needed(model).map(ModelColumn::new).collect::<Vec<_>>())
}

/// The column that it predicts, if it learned from a table.
#[cfg(feature = "trainer")]
pub fn target(model: &Model) -> JsValue {
    through_json(&model.roles.target.as_ref().map(|spec| ModelColumn::new((spec, None))))
}
