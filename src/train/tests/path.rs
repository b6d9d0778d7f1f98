//! `l1: "cv"` and `l2: "cv"`. tests/export/linear.test.js compares them with scikit-learn's.

use std::cell::Cell;

use serde_json::{Value, json};

use super::tables::{draw, noise, patients, shops};
use crate::testing::{assert_near, lines, message, options, refusal, table, table_like, trained};
use crate::{ErrorCode, Model, PathStep, Progress, StopReason, Training, WarningCode};

/// Twelve numbers of which two matter, one of them with blanks, and a category.
fn few_matter(rows: usize, label: impl Fn(f64) -> String) -> String {
    lines("a,b,c,d,e,f,g,h,i,j,k,l,shop,y", rows, |row| {
        let mut cells: Vec<String> = (0..12).map(|at| draw(row, at).to_string()).collect();
        if row % 9 == 0 {
            cells[1].clear();
        }
        let score = 3.0 * draw(row, 0) - 2.0 * draw(row, 1) + 2.0 * draw(row, 20);
        format!("{},s{},{}", cells.join(","), (draw(row, 21) * 3.0) as u8, label(score))
    })
}

fn with(base: &Value, name: &str, value: impl Into<Value>) -> Value {
    let mut all = base.clone();
    all[name] = value.into();
    all
}

fn weights(model: &Model) -> Vec<f64> {
    model.coefficients().unwrap().weights.into_iter().flat_map(|it| it.values).collect()
}

fn chosen(model: &Model) -> PathStep {
    let least = model.path().unwrap().into_iter().min_by(|a, b| a.loss.total_cmp(&b.loss));
    least.unwrap()
}

#[test]
fn a_step_has_the_weights_and_the_held_out_loss_of_training_with_its_penalty() {
    let numbers = few_matter(90, |score| score.to_string());
    let classes = few_matter(90, |score| u8::from(score > 1.5).to_string());
    let three = few_matter(90, |score| ["x", "y", "z"][(score as usize).min(2)].into());
    for (text, name, algorithm) in [
        (&numbers, "l1", "cd"),
        (&numbers, "l2", "cg"),
        (&classes, "l1", "cd"),
        (&classes, "l2", "cg"),
        (&three, "l2", "cd"),
    ] {
        // Folds scale columns and fill blanks as for all rows, so neither may matter here.
        let base = json!({
            "target": "y", "algorithm": algorithm, "seed": 3, "standardize": false, "ignore": ["b"]
        });
        let model = trained(text, with(&base, name, "cv"));
        let (path, best) = (model.path().unwrap(), chosen(&model));
        assert!(path.is_sorted_by(|a, b| a.penalty > b.penalty));
        assert_eq!((Some(best.penalty), &best.weights), (model.penalty(), &weights(&model)));
        assert_eq!(model.stop_reason(), StopReason::Converged);
        assert_near(model.held_out().unwrap().loss, best.loss, 1e-9);
        assert_eq!(path[0].non_zero == 0, name == "l1");

        let step = path.iter().find(|step| step.penalty < best.penalty / 1.5).unwrap();
        let fixed = with(&with(&base, name, step.penalty), "tolerance", 1e-12);
        let alone = weights(&trained(text, fixed.clone()));
        assert_eq!(alone.len(), step.weights.len());
        alone.iter().zip(&step.weights).for_each(|(a, b)| assert_near(*a, *b, 5e-3));
        assert_eq!(step.non_zero, alone.iter().filter(|weight| **weight != 0.0).count());
        let folds = Training::new(&table(text), &options(fixed)).cross_validate(5).unwrap();
        assert_near(step.loss / folds.pooled.loss, 1.0, 3e-3);
        assert_near(step.error / (folds.std.loss / 2.0), 1.0, 0.05);
    }
}

#[test]
fn folds_follow_groups_and_time() {
    let base = json!({ "target": "y", "algorithm": "cd", "l2": "cv", "seed": 1 });
    let apart = trained(&patients(), with(&base, "group", "patient"));
    let [apart, mixed] = [apart, trained(&patients(), base.clone())].map(|it| chosen(&it).loss);
    assert!(apart > 0.02 && mixed < 1e-4, "{apart} {mixed}");

    // The sums of earlier stretches give what the rows themselves do.
    let text = lines("t,a,y", 60, |t| format!("{t},{},{}", draw(t, 0), draw(t, 0) + draw(t, 1)));
    let base = with(&with(&base, "time", "t"), "standardize", false);
    let best = chosen(&trained(&text, base.clone()));
    let fixed = options(with(&with(&base, "l2", best.penalty), "tolerance", 1e-12));
    let folds = Training::new(&table(&text), &fixed).cross_validate(5).unwrap();
    assert_near(best.loss / folds.pooled.loss, 1.0, 1e-4);
}

#[test]
fn auto_trains_the_linear_model_which_keeps_its_path_through_saving_and_init() {
    let settings = json!({ "target": "y", "l1": "cv", "seed": 1 });
    let model = trained(&shops(0..200), settings.clone());
    assert!(model.report().unwrap().summary.contains("no trees"));
    let loaded = Model::load(&model.save().unwrap()).unwrap();
    assert_eq!((loaded.path(), loaded.options()), (model.path(), model.options()));
    let again = crate::train(&table(&shops(0..200)), loaded.options()).unwrap();
    assert_eq!(again.save(), model.save());

    let batch = table_like(&loaded, "a,b,shop,y\n0.5,0.5,new,9\n");
    for given in [settings, json!({ "target": "y" })] {
        let later = Training::new(&batch, &options(given)).init(&loaded).run().unwrap();
        assert_eq!((later.penalty(), later.options().l1), (model.penalty(), model.penalty()));
        let listed = later.coefficients().unwrap().weights;
        let mut grown = chosen(&later).weights;
        assert_eq!(
            grown.remove(listed.iter().position(|it| it.feature == "shop=new").unwrap()),
            0.0
        );
        assert_eq!(grown, chosen(&model).weights);
    }
    let other = options(json!({ "target": "y", "l2": "cv" }));
    let error = Training::new(&batch, &other).init(&loaded).run().unwrap_err();
    assert!(error.to_string().contains("needs all the rows"));
}

#[test]
fn stopping_returns_the_best_step_so_far() {
    let (data, steps) = (table(&shops(0..100)), Cell::new(0));
    let settings = options(json!({ "target": "y", "algorithm": "cd", "l1": "cv" }));
    let count = |progress: &Progress| steps.set(progress.iteration);
    let stop = || steps.get() >= 7;
    let model = Training::new(&data, &settings).on_progress(&count).stop_when(&stop).run().unwrap();
    assert_eq!((model.path().unwrap().len(), model.stop_reason()), (7, StopReason::Stopped));
    assert_eq!(chosen(&model).weights, weights(&model));
    assert!(message(model.warnings(), WarningCode::Unfinished).contains("from 7 values"));
}

#[test]
fn every_solver_and_odd_data_come_to_an_end() {
    let base = json!({ "target": "y", "l1": "cv", "seed": 1 });
    for algorithm in ["svrg", "momentum", "adagrad"] {
        let model = trained(&noise(40, 1), with(&base, "algorithm", algorithm));
        assert!(chosen(&model).loss < 0.75, "{algorithm}");
    }
    let line = lines("x,y", 30, |x| format!("{x},{}", 2 * x + 1));
    assert_near(weights(&trained(&line, base.clone()))[0], 2.0, 1e-6);
    assert_near(weights(&trained(&line, with(&base, "loss", "quantile")))[0], 2.0, 0.1);
    let flat = lines("x,y", 30, |x| format!("{x},7"));
    assert_eq!(weights(&trained(&flat, with(&base, "algorithm", "cd"))), [0.0]);
    assert!(trained("x,y\n1,2\n2,5\n3,6\n", with(&base, "algorithm", "cd")).penalty().is_some());
}

#[test]
fn a_search_that_cannot_be_made_is_refused() {
    let base = json!({ "target": "y", "l1": "cv" });
    for (name, value, code, words) in [
        ("l2", json!("cv"), ErrorCode::InvalidOption, "Only one"),
        ("l2", json!("auto"), ErrorCode::InvalidOption, "or \"cv\""),
        ("algorithm", json!("gbdt"), ErrorCode::InvalidOption, "Use the algorithm `cd`"),
        ("algorithm", json!("cg"), ErrorCode::UnusedOption, "ignored by `cg`"),
        ("leaves", json!(8), ErrorCode::UnusedOption, "trains no trees"),
        ("group", json!("g"), ErrorCode::TooFewRows, "Give `l1` a number"),
    ] {
        let error = refusal("x,g,y\n1,a,2\n2,a,5\n3,a,6\n", with(&base, name, value));
        assert!(error.code() == code && error.to_string().contains(words), "{error}");
    }
}
