//! A linear model as matrix products, and a look-up for each category.

use super::graph::Graph;
use super::inputs::Inputs;
use super::proto::{Element, Tensor};
use crate::error::Result;
use crate::features::FeatureKind;
use crate::model::{Linear, Slots};

/// The terms whose sum is the linear model's scores.
pub fn terms(
    graph: &mut Graph,
    inputs: &Inputs,
    linear: &Linear,
    kinds: &[FeatureKind],
    width: usize,
) -> Result<Vec<String>> {
    let slots = Slots::new(kinds);
    let all = linear.weights.to_dense()?;
    let weights = |first: usize, last: usize| &all[first * width..(last + 1) * width];
    let mut terms = Vec::new();
    // A category's rows in these two matrices stay zero.
    let mut slopes = vec![0.0; inputs.codes.len() * width];
    let mut when_missing = slopes.clone();
    for (feature, codes) in inputs.codes.iter().enumerate() {
        let (first, row) = (slots.first(feature), feature * width..(feature + 1) * width);
        if let Some(codes) = codes {
            let table =
                graph.constant(Tensor::matrix(weights(first, slots.missing(feature)), width));
            let found = graph.apply("Gather", &[&table, codes]);
            terms.push(graph.apply("Flatten", &[&found]));
            continue;
        }
        slopes[row.clone()].copy_from_slice(weights(first, first));
        if feature < kinds.len() {
            let missing = slots.missing(feature);
            when_missing[row].copy_from_slice(weights(missing, missing));
        }
    }
    let mut means = linear.means.clone();
    means.resize(inputs.codes.len(), 0.0);
    let means = graph.constant(Tensor::doubles(&means));
    let missing = graph.apply("IsNaN", &[&inputs.matrix]);
    let mut numbers = inputs.matrix.clone();
    if !linear.limits.is_empty() {
        for (operator, side, none) in [("Max", 0, f64::MIN), ("Min", 1, f64::MAX)] {
            let mut limits: Vec<f64> = linear.limits.iter().map(|limits| limits[side]).collect();
            limits.resize(inputs.codes.len(), none);
            let limits = graph.constant(Tensor::doubles(&limits));
            numbers = graph.apply(operator, &[&numbers, &limits]);
        }
    }
    let filled = graph.apply("Where", &[&missing, &means, &numbers]);
    let indicators = graph.cast(&missing, Element::Double);
    for (factors, weights) in [(filled, slopes), (indicators, when_missing)] {
        let weights = graph.constant(Tensor::matrix(&weights, width));
        terms.push(graph.apply("MatMul", &[&factors, &weights]));
    }
    Ok(terms)
}
