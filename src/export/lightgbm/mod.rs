//! LightGBM's text model.

mod categories;
mod columns;
pub mod decision;
mod forest;
mod linear;
mod text;
mod tree;

use serde_json::Value;

use self::text::Text;
use self::tree::Tree;
use super::features::Feature;
use super::refusal::refusal;
use crate::error::Result;
use crate::labels::Roles;
use crate::loss::LightgbmObjective;
use crate::model::{Model, Slots, Term};
use crate::options::ExportFormat::Lightgbm;
use crate::table::ColumnSpec;

pub fn write(model: &Model, features: &[Feature]) -> Result<Vec<u8>> {
    let (objective, parameters) = objective(model)?;
    let (features, names) = columns::place(features, model.encoder.schema.sparse_width)?;
    let width = model.scorer.base.len();
    let mut by_score: Vec<Vec<Tree>> = (0..width).map(|_| Vec::new()).collect();
    for term in &model.scorer.terms {
        match term {
            Term::Linear(weights) => {
                linear::add(weights, &Slots::new(&model.encoder.kinds()), &features, &mut by_score)?
            }
            Term::Forest(trees) => {
                for tree in trees.trees() {
                    by_score[tree.score as usize].push(forest::tree(tree, &features)?);
                }
            }
        }
    }
    // A list of codes is how the file marks a column as a category.
    let (mut infos, mut categories) = (vec!["none"; names.len()], Vec::new());
    for placed in &features {
        if let Some(listed) = placed.categories.as_ref().and_then(|own| own.listed.as_ref()) {
            infos[placed.column] = "-1:0";
            categories.push(listed.clone());
        }
    }

    let mut text = Text(String::from("tree\nversion=v4\n"));
    text.field("num_class", [width]);
    text.field("num_tree_per_iteration", [width]);
    text.field("label_index", [0]);
    text.field("max_feature_idx", [names.len() - 1]);
    text.field("objective", [&objective]);
    text.field("feature_names", &names);
    text.field("feature_infos", infos);

    // LightGBM wants a tree for every score in every round, and has no separate starting score.
    let mut idle = Tree::default();
    idle.leaf(0.0);
    for round in 0..by_score.iter().map(Vec::len).fold(1, usize::max) {
        for (score, trees) in by_score.iter().enumerate() {
            text.0.push('\n');
            text.field("Tree", [round * width + score]);
            let base = if round == 0 { model.scorer.base[score] } else { 0.0 };
            trees.get(round).unwrap_or(&idle).write(&mut text, base);
        }
    }

    let categories = Value::from(categories);
    let name = objective.split(' ').next().unwrap_or_default();
    text.0 += &format!(
        "\nend of trees\n\nparameters:\n[objective: {name}]\n[num_class: {width}]\n{parameters}\
         \nend of parameters\n\npandas_categorical:{categories}\n"
    );
    Ok(text.0.into_bytes())
}

/// The file has no place for a column that is added to the score.
pub fn check_roles(roles: &Roles) -> Result<()> {
    let Some((option, ColumnSpec { name, .. })) = roles.in_scores().next() else { return Ok(()) };
    let remedy =
        format!("Export to ONNX, or train with the column as a feature instead of as `{option}`.");
    Err(refusal(Lightgbm, &format!("the {option} column \"{name}\""), &remedy).in_column(name))
}

/// The model's objective, and the parameters with which LightGBM goes on training it.
fn objective(model: &Model) -> Result<(String, String)> {
    check_roles(&model.roles)?;
    let LightgbmObjective { name, parameter } = model.loss.lightgbm().ok_or_else(|| {
        refusal(Lightgbm, &format!("the {} loss", model.loss.name()), "Export to ONNX.")
    })?;
    let line = |(name, value): (&str, f64)| format!("[{name}: {}]\n", Value::from(value));
    Ok((name, parameter.map(line).unwrap_or_default()))
}
