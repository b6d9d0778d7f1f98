//! The columns that a model needs for prediction, as JavaScript sees them.

use serde::Serialize;
use wasm_bindgen::JsValue;

use super::through_json;
use crate::features::Encoding;
use crate::model::Model;
use crate::options::ColumnType;
use crate::table::ColumnSpec;

#[derive(Serialize)]
struct ModelColumn<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    kind: ColumnType,
    #[serde(skip_serializing_if = "Option::is_none")]
    categories: Option<&'a [String]>,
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
    let columns = needed(model).map(|(spec, categories)| ModelColumn {
        name: &spec.name,
        kind: spec.kind,
        categories,
    });
    through_json(&columns.collect::<Vec<_>>())
}
