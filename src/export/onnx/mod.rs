//! An ONNX graph from raw columns to predictions, in double precision throughout.

mod graph;
mod linear;
mod proto;
mod trees;

use prost::Message;

use self::graph::{Graph, ML};
use self::proto::{Attribute, Element, Entry, OperatorSet, Tensor};
use super::columns::{Column, Kind, other_spellings};
use super::{names, refusal};
use crate::error::Result;
use crate::limits::MAX_COLUMNS;
use crate::loss::Link;
use crate::model::{Bounds, Label, Model, Term};
use crate::options::ExportFormat::Onnx;

const LABEL: &str = "label";
const PROBABILITIES: &str = "probabilities";
const VALUE: &str = "value";
const DOUBLE: i32 = Element::Double as i32;

/// The graph's values that hold the features.
struct Features {
    /// Rows x features: numbers with NaN for a missing one, and categories' codes.
    matrix: String,
    /// Each category's codes, as integers. Missing and unseen ones have the code after the last.
    codes: Vec<Option<String>>,
}

pub fn write(model: &Model, columns: &[Column]) -> Result<Vec<u8>> {
    if columns.len() > MAX_COLUMNS {
        let what = format!("{} sparse features as an input each", columns.len());
        return Err(refusal(Onnx, &what, &format!("The limit is {MAX_COLUMNS}.")));
    }
    let offset = model.roles.offset.as_ref().map(|spec| spec.name.as_str());
    let wanted: Vec<&str> = columns.iter().map(|column| &*column.name).chain(offset).collect();
    // Runtimes pass names as C strings, which end at a NUL.
    let inputs = names::acceptable(&wanted, &[LABEL, PROBABILITIES, VALUE], |c| c == '\0');

    let mut graph = Graph::new(&inputs);
    let features = features(&mut graph, columns, &inputs);
    let mut scores = scores(&mut graph, model, columns, &features)?;
    if let Some(offset) = inputs.get(columns.len()) {
        graph.input(offset, Element::Double);
        scores = graph.apply("Add", &[&scores, offset]);
    }
    outputs(&mut graph, model, scores);

    let mut mapping = serde_json::Map::new();
    for (&column, input) in wanted.iter().zip(inputs) {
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

fn features(graph: &mut Graph, columns: &[Column], inputs: &[String]) -> Features {
    let (mut values, mut codes) = (Vec::new(), Vec::new());
    for (column, input) in columns.iter().zip(inputs) {
        if let Kind::Category { levels, yes_no } = column.kind {
            graph.input(input, Element::Text);
            let code = code_of(graph, input, levels, yes_no);
            values.push(graph.cast(&code, Element::Double));
            codes.push(Some(code));
        } else {
            graph.input(input, Element::Double);
            values.push(input.clone());
            codes.push(None);
        }
    }
    let mut matrix = graph.join(&values);
    if let Kind::Sparse { .. } = columns[0].kind {
        let rounded = graph.cast(&matrix, Element::Float);
        matrix = graph.cast(&rounded, Element::Double);
    }
    let (infinite, missing) = (graph.apply("IsInf", &[&matrix]), Tensor::doubles(&[f64::NAN]));
    let missing = graph.constant(missing);
    Features { matrix: graph.apply("Where", &[&infinite, &missing, &matrix]), codes }
}

fn code_of(graph: &mut Graph, input: &str, levels: &[String], yes_no: bool) -> String {
    let mut known: Vec<(String, usize)> = levels.iter().cloned().zip(0..).collect();
    if yes_no {
        known.extend(other_spellings(levels));
    }
    // The operator needs at least one key.
    if known.is_empty() {
        known.push((String::new(), 0));
    }
    let (keys, codes) = known.into_iter().map(|(key, code)| (key, code as i64)).unzip();
    let attributes = vec![
        Attribute::texts("keys_strings", keys),
        Attribute::integers("values_int64s", codes),
        Attribute::integer("default_int64", levels.len() as i64),
    ];
    graph.apply_with("LabelEncoder", &[input], attributes)
}

/// Rows x scores, without the offset.
fn scores(
    graph: &mut Graph,
    model: &Model,
    columns: &[Column],
    features: &Features,
) -> Result<String> {
    let (scorer, width) = (&model.scorer, model.scorer.base.len());
    let mut terms = Vec::new();
    for term in &scorer.terms {
        match term {
            Term::Linear(weights) => terms.extend(linear::terms(
                graph,
                features,
                weights,
                &model.encoder.kinds(),
                width,
            )?),
            Term::Forest(forest) => {
                terms.push(trees::scores(graph, &features.matrix, forest.trees(), columns, width))
            }
        }
    }
    // A constant still needs a value for each row.
    if terms.is_empty() {
        terms.push(trees::scores(graph, &features.matrix, &[], columns, width));
    }
    let base = graph.constant(Tensor::doubles(&scorer.base));
    Ok(terms.iter().fold(base, |sum, term| graph.apply("Add", &[&sum, term])))
}

fn outputs(graph: &mut Graph, model: &Model, scores: String) {
    match model.loss.link() {
        Link::Identity => number_output(graph, model.bounds, scores),
        Link::Log => {
            let value = graph.apply("Exp", &[&scores]);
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
            let bound = graph.constant(Tensor::doubles(&[bound]));
            value = graph.apply(operator, &[&value, &bound]);
        }
    }
    graph.output(VALUE, &value, DOUBLE, Some(1));
}

fn class_outputs(graph: &mut Graph, model: &Model, scores: String) {
    let by_row = vec![Attribute::integer("axis", 1), Attribute::integer("keepdims", 0)];
    let best = graph.apply_with("ArgMax", &[&scores], by_row);
    let classes = class_tensor(&model.classes);
    let element = classes.data_type;
    let classes = graph.constant(classes);
    let label = graph.apply("Gather", &[&classes, &best]);
    graph.output(LABEL, &label, element, None);
    if model.loss.has_probabilities() {
        let probabilities = graph.apply("Softmax", &[&scores]);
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
