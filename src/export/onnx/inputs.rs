//! From the graph's raw inputs to the model's features.

use super::dates::Calendar;
use super::graph::Graph;
use super::proto::{Attribute, Element, Tensor};
use crate::export::features::{Feature, Kind, other_spellings};

/// The graph's values that hold the features.
pub struct Inputs {
    /// Rows x features: numbers with NaN for a missing one, and categories' codes.
    pub matrix: String,
    /// As integers, the codes of each feature that has levels. A missing or unseen value has the
    /// code after the last.
    pub codes: Vec<Option<String>>,
}

impl Inputs {
    /// Declares an input for each column, under its name in `names`.
    pub fn new(graph: &mut Graph, features: &[Feature], names: &[String]) -> Self {
        let (mut values, mut codes) = (Vec::new(), Vec::new());
        for of_column in features.chunk_by(|first, second| first.column == second.column) {
            let input = &names[of_column[0].column];
            let is_text = matches!(of_column[0].kind, Kind::Category { .. });
            graph.input(input, if is_text { Element::Text } else { Element::Double });
            let mut calendar = None;
            for feature in of_column {
                let (value, code) = match feature.kind {
                    Kind::Number | Kind::Sparse { .. } => (input.clone(), None),
                    Kind::Category { levels, yes_no } => {
                        let code = code_of_text(graph, input, levels, yes_no);
                        (graph.cast(&code, Element::Double), Some(code))
                    }
                    Kind::Code(known) => {
                        let code = code_of_number(graph, input, known);
                        (graph.cast(&code, Element::Double), Some(code))
                    }
                    Kind::Date(part) => {
                        let calendar = calendar.get_or_insert_with(|| {
                            let seconds = infinite_as_missing(graph, input);
                            Calendar::new(graph, &seconds)
                        });
                        let value = calendar.part(part).to_owned();
                        let code = feature
                            .kind
                            .levels()
                            .map(|levels| code_in_cycle(graph, &value, levels));
                        (value, code)
                    }
                };
                values.push(value);
                codes.push(code);
            }
        }
        let mut matrix = graph.join(&values);
        if let Kind::Sparse { .. } = features[0].kind {
            let rounded = graph.cast(&matrix, Element::Float);
            matrix = graph.cast(&rounded, Element::Double);
        }
        Self { matrix: infinite_as_missing(graph, &matrix), codes }
    }
}

fn infinite_as_missing(graph: &mut Graph, values: &str) -> String {
    let (infinite, missing) = (graph.apply("IsInf", &[values]), graph.number(f64::NAN));
    graph.apply("Where", &[&infinite, &missing, values])
}

fn code_of_text(graph: &mut Graph, input: &str, levels: &[String], yes_no: bool) -> String {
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

fn code_of_number(graph: &mut Graph, input: &str, known: &[f64]) -> String {
    let codes: Vec<i64> = (0..known.len() as i64).collect();
    let attributes = vec![
        Attribute::tensor("keys_tensor", Tensor::doubles(known)),
        Attribute::tensor("values_tensor", Tensor::integers(&codes)),
        Attribute::tensor("default_tensor", Tensor::integers(&[known.len() as i64])),
    ];
    graph.apply_with("LabelEncoder", &[input], attributes)
}

fn code_in_cycle(graph: &mut Graph, value: &str, levels: usize) -> String {
    let (missing, after_last) = (graph.apply("IsNaN", &[value]), graph.number(levels as f64));
    let code = graph.apply("Where", &[&missing, &after_last, value]);
    graph.cast(&code, Element::Integer)
}
