//! An ONNX graph from raw columns to predictions, in double precision throughout.

mod dates;
mod graph;
mod inputs;
mod linear;
mod proto;
mod trees;

use prost::Message;

use self::graph::{Graph, ML};
use self::inputs::Inputs;
use self::proto::{Attribute, Element, Entry, OperatorSet, Tensor};
use super::features::Feature;
use super::names;
use super::refusal::refusal;
use crate::error::Result;
use crate::labels::Label;
use crate::limits::MAX_COLUMNS;
use crate::loss::Link;
use crate::metrics::Decision;
use crate::model::{Bounds, Model, Term};
use crate::options::ExportFormat::Onnx;

const LABEL: &str = "label";
const PROBABILITIES: &str = "probabilities";
const VALUE: &str = "value";
const DOUBLE: i32 = Element::Double as i32;

pub fn write(model: &Model, features: &[Feature]) -> Result<Vec<u8>> {
    let columns = model.encoder.column_names();
    if columns.len() > MAX_COLUMNS {
        let what = format!("{} sparse features as an input each", columns.len());
        return Err(refusal(Onnx, &what, &format!("The limit is {MAX_COLUMNS}.")));
    }
    let added = model.roles.in_scores().map(|(_, spec)| spec.name.as_str());
    let wanted: Vec<&str> = columns.iter().map(String::as_str).chain(added).collect();
    // Runtimes pass names as C strings, which end at a NUL.
    let names = names::acceptable(&wanted, &[LABEL, PROBABILITIES, VALUE], |c| c == '\0');

    let mut graph = Graph::new(&names);
    let inputs = Inputs::new(&mut graph, features, &names);
    let mut scores = scores(&mut graph, model, features, &inputs)?;
    let mut added = names[columns.len()..].iter();
    for (role, operator) in [(&model.roles.offset, "Identity"), (&model.roles.exposure, "Log")] {
        if let Some(input) = role.as_ref().and_then(|_| added.next()) {
            graph.input(input, Element::Double);
            let offset = graph.apply(operator, &[input]);
            scores = graph.apply("Add", &[&scores, &offset]);
        }
    }
    outputs(&mut graph, model, scores);

    let mut mapping = serde_json::Map::new();
    for (&column, input) in wanted.iter().zip(names) {
        mapping.insert(column.to_owned(), input.into());
    }
    let entry = |key: &str, value: String| Entry { key: key.to_owned(), value };
    let operators = |domain: &str, version| OperatorSet { domain: domain.to_owned(), version };
    let file = proto::Model {
        ir_version: 10,
        producer_name: env!("CARGO_PKG_NAME").to_owned(),
        producer_version: env!("CARGO_PKG_VERSION").to_owned(),
        graph: graph.finish(),
        opset_import: vec![operators("", 21), operators(ML, 5)],
        metadata_props: vec![
            entry("inputs", serde_json::Value::from(mapping).to_string()),
            entry("classes", serde_json::json!(model.classes).to_string()),
        ],
    };
    Ok(file.encode_to_vec())
}

/// Rows x scores, without the offset.
fn scores(
    graph: &mut Graph,
    model: &Model,
    features: &[Feature],
    inputs: &Inputs,
) -> Result<String> {
    let (scorer, width) = (&model.scorer, model.scorer.base.len());
    let mut terms = Vec::new();
    for term in &scorer.terms {
        match term {
            Term::Linear(weights) => {
                terms.extend(linear::terms(graph, inputs, weights, &model.encoder.kinds(), width)?)
            }
            Term::Forest(forest) => {
                terms.push(trees::scores(graph, &inputs.matrix, forest.trees(), features, width)?)
            }
        }
    }
    // A constant still needs a value for each row.
    if terms.is_empty() {
        terms.push(trees::scores(graph, &inputs.matrix, &[], features, width)?);
    }
    let base = graph.constant(Tensor::doubles(&scorer.base));
    Ok(terms.iter().fold(base, |sum, term| graph.apply("Add", &[&sum, term])))
}

fn outputs(graph: &mut Graph, model: &Model, scores: String) {
    match model.loss.link() {
        Link::Identity => number_output(graph, model.bounds, scores),
        link @ (Link::Log | Link::Share) => {
            let value = graph.apply(if link == Link::Log { "Exp" } else { "Sigmoid" }, &[&scores]);
            number_output(graph, model.bounds, value);
        }
        Link::Logit | Link::Margin => {
            // One score for two classes is the last one's, against zero for the first.
            let spread = graph.constant(Tensor::matrix(&[0.0, 1.0], 2));
            let scores = graph.apply("MatMul", &[&scores, &spread]);
            class_outputs(graph, model, scores);
        }
        Link::Softmax => class_outputs(graph, model, scores),
    }
}

fn number_output(graph: &mut Graph, bounds: Bounds, mut value: String) {
    for (operator, bound) in [("Max", bounds.low), ("Min", bounds.high)] {
        if bound.is_finite() {
            let bound = graph.number(bound);
            value = graph.apply(operator, &[&value, &bound]);
        }
    }
    graph.output(VALUE, &value, DOUBLE, Some(1));
}

fn class_outputs(graph: &mut Graph, model: &Model, scores: String) {
    let probabilities = model.loss.has_probabilities().then(|| graph.apply("Softmax", &[&scores]));
    let mut classes = model.classes.clone();
    let axis = Attribute::integer("axis", 1);
    let chosen = match (model.decision, &probabilities) {
        (Decision { positive: Some(positive), threshold: Some(threshold) }, Some(all)) => {
            let column = graph.constant(Tensor::integers(&[positive as i64]));
            let own = graph.apply_with("Gather", &[all, &column], vec![axis]);
            let (threshold, flat) =
                (graph.number(threshold), graph.constant(Tensor::integers(&[1])));
            let own = graph.apply("Squeeze", &[&own, &flat]);
            let is_positive = graph.apply("GreaterOrEqual", &[&own, &threshold]);
            classes.swap(positive, 1);
            graph.cast(&is_positive, Element::Integer)
        }
        _ => graph.apply_with("ArgMax", &[&scores], vec![axis, Attribute::integer("keepdims", 0)]),
    };
    let classes = class_tensor(&classes);
    let element = classes.data_type;
    let classes = graph.constant(classes);
    let label = graph.apply("Gather", &[&classes, &chosen]);
    graph.output(LABEL, &label, element, None);
    if let Some(probabilities) = probabilities {
        graph.output(PROBABILITIES, &probabilities, DOUBLE, Some(model.classes.len()));
    }
}

/// The classes in their own type: booleans, integers, doubles or strings.
fn class_tensor(classes: &[Label]) -> Tensor {
    let (mut booleans, mut numbers) = (Vec::new(), Vec::new());
    for class in classes {
        match *class {
            Label::Boolean(boolean) => booleans.push(u8::from(boolean)),
            Label::Number(number) => numbers.push(number),
            Label::Text(_) => {}
        }
    }
    let whole: Vec<i64> = numbers.iter().map(|&number| number as i64).collect();
    if booleans.len() == classes.len() {
        Tensor::raw(Element::Boolean, classes.len(), booleans)
    } else if numbers.len() < classes.len() {
        Tensor::texts(classes.iter().map(Label::to_string).collect())
    } else if whole.iter().zip(&numbers).all(|(&whole, &number)| whole as f64 == number) {
        Tensor::integers(&whole)
    } else {
        Tensor::doubles(&numbers)
    }
}
