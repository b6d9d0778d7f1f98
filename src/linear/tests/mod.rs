mod case;
mod cd;
mod cg;
mod evaluator;
mod incremental;
mod minima;
mod naive;
mod steps;
mod stopping;
mod summary;
mod units;

use serde_json::{Value, json};

use crate::loss::BuiltinLoss::{self, Huber, Logistic, Poisson, Softmax, Squared};

const SMOOTH_LOSSES: [BuiltinLoss; 5] =
    [Squared, Logistic, Softmax { classes: 3 }, Poisson, Huber { delta: 0.5 }];
const SELECTORS: [&str; 5] = ["cyclic", "shuffle", "random", "greedy", "thrifty"];

/// The options of each solver that promises the minimum under this L1 penalty.
fn exact_solvers(l1: f64) -> Vec<Value> {
    let others = ["svrg", "momentum", "cg"].into_iter().filter(|&name| name != "cg" || l1 == 0.0);
    let cd = SELECTORS.map(|selector| json!({ "algorithm": "cd", "selector": selector }));
    cd.into_iter().chain(others.map(|name| json!({ "algorithm": name }))).collect()
}

fn rough_solvers() -> Vec<Value> {
    ["sgd", "adagrad"].map(|name| json!({ "algorithm": name })).into()
}

fn all_solvers(l1: f64) -> Vec<Value> {
    [exact_solvers(l1), rough_solvers()].concat()
}

/// The first options, with the second's laid over them.
fn with(options: &Value, more: Value) -> Value {
    let entries = [options, &more].into_iter().flat_map(|map| map.as_object().unwrap().clone());
    Value::Object(entries.collect())
}

#[track_caller]
fn assert_all_near(actual: &[f64], expected: &[f64], tolerance: f64) {
    let near = |(a, e): (&f64, &f64)| (a - e).abs() <= tolerance * e.abs().max(1.0);
    let all_near = actual.len() == expected.len() && actual.iter().zip(expected).all(near);
    assert!(all_near, "{actual:?} is not within {tolerance} of {expected:?}");
}
