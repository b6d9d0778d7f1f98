//! The default penalty follows the units of the data, and rounding is not learned from.

use serde_json::{Value, json};

use super::case::{Case, weights_of};
use super::{all_solvers, assert_all_near, with};
use crate::loss::BuiltinLoss::{Huber, Logistic, Poisson, Quantile, Squared};
use crate::testing::{lines, trained};
use crate::{Carried, Model, Table, TrainOptions, train};

/// Trains without `l2` or `huberDelta`.
fn by_default(case: &Case, more: &Value) -> Model {
    let options = TrainOptions { l2: None, huber_delta: None, ..case.options(more) };
    train(&case.table(), &options).unwrap()
}

#[test]
fn rescaling_sparse_features_only_rescales_the_weights() {
    let (case, solver) =
        (Case::new(Logistic, 200, 4), json!({ "algorithm": "cg", "tolerance": 1e-12 }));
    let plain = by_default(&case, &solver);
    for scale in [1e-5, 1e5] {
        let scaled = case.clone().mapped(|_, value| value * scale);
        let model = by_default(&scaled, &solver);
        let weights = Vec::from_iter(weights_of(&model)[..4].iter().map(|weight| weight * scale));
        assert_all_near(&weights, &weights_of(&plain)[..4], 1e-4);
        assert_eq!(
            weights_of(&train(&scaled.table(), model.options()).unwrap()),
            weights_of(&model)
        );
    }
}

#[test]
fn indicators_keep_their_penalty_beside_large_numbers() {
    let case = Case::new(Squared, 100, 6).penalised(0.0, 0.01);
    let case =
        case.mapped(|column, value| if column == 0 { f64::from(value > 0.0) } else { 1e4 * value });
    let model = by_default(&case, &json!({ "algorithm": "cd", "tolerance": 1e-12 }));
    assert_all_near(&weights_of(&model), &case.ridge(), 1e-5);
}

#[test]
fn rows_of_unit_length_get_about_one_over_rows() {
    let case = Case::new(Squared, 100, 64)
        .mapped(|_, value| f64::from(value > 0.0) * (0.195 + value / 500.0));
    let model = by_default(&case, &json!({ "algorithm": "cd", "tolerance": 1e-12 }));
    assert_all_near(&weights_of(&model), &case.penalised(0.0, 0.01).ridge(), 0.05);
}

#[test]
fn rescaling_the_labels_only_rescales_the_predictions() {
    for loss in [Squared, Huber { delta: 1.0 }, Quantile { level: 0.8 }, Poisson] {
        let case = Case { offsets: vec![0.0; 100], ..Case::new(loss, 100, 4) };
        let scaled =
            Case { labels: case.labels.iter().map(|y| y * 65536.0).collect(), ..case.clone() };
        let algorithm = if loss.is_smooth() { "cd" } else { "adagrad" };
        let [plain, scaled] = [case, scaled].map(|case| {
            weights_of(&by_default(&case, &json!({ "algorithm": algorithm, "tolerance": 1e-12 })))
        });
        let unit = if loss == Poisson { 1.0 } else { 65536.0 };
        assert!(plain[0] > 0.3);
        assert_all_near(&Vec::from_iter(scaled[..4].iter().map(|w| w / unit)), &plain[..4], 1e-4);
    }
}

#[test]
fn l1_alone_is_the_lasso() {
    let (case, solver) =
        (Case::new(Squared, 50, 6).penalised(0.02, 0.0), json!({ "algorithm": "cd" }));
    assert_eq!(weights_of(&by_default(&case, &solver)), weights_of(&case.train(&solver)));
}

#[test]
fn variation_at_the_level_of_rounding_gets_no_weight() {
    let text = lines("a,rate,y", 40, |row| {
        format!("{},{},{}", row % 5, [0.3, 0.1 + 0.2][row % 2], row % 5 + row % 2)
    });
    let row = |row: u8| [f32::from(row % 5), [0.3, 0.3_f32.next_up()][usize::from(row % 2)]];
    let singles = Vec::from_iter((0..40).flat_map(row));
    let labels = Some((0..40).map(|row| f64::from(row % 2)).collect());
    let singles =
        Table::from_dense_f32(&singles, 2, Carried { labels, ..Carried::default() }).unwrap();
    for solver in all_solvers(0.0) {
        let model = trained(&text, with(&solver, json!({ "target": "y", "l2": 0 })));
        assert!(weights_of(&model).iter().all(|weight| weight.abs() < 2.0), "{solver}");
        let options = crate::testing::options(with(&solver, json!({ "loss": "squared" })));
        let model = train(&singles, &options).unwrap();
        assert!(weights_of(&model).iter().all(|weight| weight.abs() < 2.0), "{solver}");
    }
}
