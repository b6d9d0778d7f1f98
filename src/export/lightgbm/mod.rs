//! LightGBM's text model.

mod categories;
mod tree;

use std::fmt::{Display, Write};

use serde_json::Value;

use self::categories::Categories;
use super::columns::{Column, Kind};
use super::{idle_tree, names, refusal};
use crate::error::{Error, Result};
use crate::loss::LightgbmObjective;
use crate::model::{Model, Term};
use crate::options::{Algorithm, ExportFormat::Lightgbm};

/// The file lists every feature index up to the highest, in use or not.
const MAX_FEATURES: usize = 1 << 22;

/// One of the model's features, as LightGBM knows it.
struct Feature<'a> {
    column: &'a Column<'a>,
    index: usize,
    categories: Option<Categories>,
}

impl<'a> Feature<'a> {
    fn new((position, column): (usize, &'a Column<'a>)) -> Self {
        let (index, categories) = match column.kind {
            Kind::Number => (position, None),
            Kind::Sparse { index } => (index as usize, None),
            Kind::Category { levels, yes_no } => (position, Some(Categories::new(levels, yes_no))),
        };
        Self { column, index, categories }
    }
}

pub fn write(model: &Model, columns: &[Column]) -> Result<Vec<u8>> {
    let (objective, parameters) = objective(model)?;
    let features: Vec<Feature> = columns.iter().enumerate().map(Feature::new).collect();
    let names = feature_names(&features, model.encoder.schema.sparse_width)?;
    let width = model.scorer.base.len();

    let mut text = Text(String::from("tree\nversion=v4\n"));
    text.field("num_class", [width]);
    text.field("num_tree_per_iteration", [width]);
    text.field("label_index", [0]);
    text.field("max_feature_idx", [names.len() - 1]);
    text.field("objective", [&objective]);
    text.field("feature_names", &names);
    text.field("feature_infos", names.iter().map(|_| "none"));

    // LightGBM wants a tree for every score in every round, and has no separate starting score.
    let mut by_score = vec![Vec::new(); width];
    for term in &model.scorer.terms {
        match term {
            Term::Linear(_) => return Err(linear_refusal(model)),
            Term::Forest(forest) => {
                forest.trees().iter().for_each(|tree| by_score[tree.score as usize].push(tree))
            }
        }
    }
    let idle = idle_tree();
    for round in 0..by_score.iter().map(Vec::len).fold(1, usize::max) {
        for (score, trees) in by_score.iter().enumerate() {
            let base = if round == 0 { model.scorer.base[score] } else { 0.0 };
            text.0.push('\n');
            text.field("Tree", [round * width + score]);
            tree::write(&mut text, trees.get(round).unwrap_or(&&idle), base, &features)?;
        }
    }

    let categories = features.iter().filter_map(|feature| feature.categories.as_ref());
    let categories = Value::Array(categories.map(Categories::listed).collect());
    let name = objective.split(' ').next().unwrap_or_default();
    text.0 += &format!(
        "\nend of trees\n\nparameters:\n[objective: {name}]\n[num_class: {width}]\n{parameters}\
         \nend of parameters\n\npandas_categorical:{categories}\n"
    );
    Ok(text.0.into_bytes())
}

pub fn offset_refusal(column: &str) -> Error {
    let remedy = "Export to ONNX, or train with the column as a feature instead of as `offset`.";
    refusal(Lightgbm, &format!("the offset column \"{column}\""), remedy).in_column(column)
}

fn linear_refusal(model: &Model) -> Error {
    let remedy = "Export to ONNX, or train with `exportable: \"lightgbm\"`, under which `auto` \
                  chooses trees alone.";
    let what = match model.options().algorithm() {
        Algorithm::Auto => "the linear model that `auto` chose as a member",
        _ => "a linear model",
    };
    refusal(Lightgbm, what, remedy).settled_by("exportable")
}

/// The model's objective, and the parameters with which LightGBM goes on training it.
fn objective(model: &Model) -> Result<(String, String)> {
    if let Some(offset) = &model.roles.offset {
        return Err(offset_refusal(&offset.name));
    }
    let LightgbmObjective { name, parameter } = model.loss.lightgbm().ok_or_else(|| {
        refusal(Lightgbm, &format!("the {} loss", model.loss.name()), "Export to ONNX.")
    })?;
    let line = |(name, value): (&str, f64)| format!("[{name}: {}]\n", Value::from(value));
    Ok((name, parameter.map(line).unwrap_or_default()))
}

fn feature_names(features: &[Feature], sparse_width: Option<usize>) -> Result<Vec<String>> {
    if !matches!(features[0].column.kind, Kind::Sparse { .. }) {
        let names: Vec<&str> = features.iter().map(|feature| &*feature.column.name).collect();
        // Spaces part the names, and LightGBM writes them into JSON unescaped.
        let forbidden = |c: char| c.is_whitespace() || c.is_control() || "\",:[]{}\\".contains(c);
        return Ok(names::acceptable(&names, &[], forbidden));
    }
    // LightGBM refuses a matrix of another width, so empty columns at the end count too.
    let last = sparse_width.unwrap_or(0).saturating_sub(1);
    let highest = features.iter().map(|feature| feature.index).fold(last, usize::max);
    if highest >= MAX_FEATURES {
        let remedy = format!("It lists every index, so number the features below {MAX_FEATURES}.");
        return Err(refusal(Lightgbm, &format!("the feature index {highest}"), &remedy));
    }
    Ok((0..=highest).map(|index| format!("Column_{index}")).collect())
}

struct Text(String);

impl Text {
    /// Writes the line `key=first second ...`.
    fn field(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) {
        self.0 += key;
        self.0.push('=');
        for (index, value) in values.into_iter().enumerate() {
            // Writing to a string cannot fail.
            _ = write!(self.0, "{}{value}", if index == 0 { "" } else { " " });
        }
        self.0.push('\n');
    }
}
