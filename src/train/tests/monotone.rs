//! Monotone constraints, on data that pulls against them.

use std::ops::Range;

use serde_json::{Value, json};

use crate::num::mix;
use crate::testing::{assert_near, lines, options, refusal, table, table_like, trained};
use crate::{ErrorCode, Label, Model, Threshold, Training};

/// Writes the label of a row with this score.
type Labeller = fn(f64) -> String;

fn draw(row: usize, column: u64) -> f64 {
    (mix(column, row as u64) >> 11) as f64 / (1u64 << 53) as f64
}

/// `up` has blanks, and waves about a rise. `down` is whole numbers whose effect jumps about a rise,
/// like a code's. Later rows have a wider range of both, and a label that falls with `up`.
fn rows(range: Range<usize>, label: Labeller) -> String {
    lines("up,down,free,kind,y", range.len(), |row| {
        let row = range.start + row;
        let (reach, slope) = if row < 240 { (1.0, 1.0) } else { (1.5, -2.0) };
        let (up, free) = (reach * (4.0 * draw(row, 0) - 2.0), draw(row, 2));
        let (down, kind) = ((reach * 12.0 * draw(row, 1)) as usize, row % 5);
        let of_up = if row.is_multiple_of(9) { -3.0 } else { slope * up + (5.0 * up * free).sin() };
        let score = of_up + 3.0 * draw(down, 3) + 0.1 * down as f64 + kind as f64 * free - 3.0;
        let up = if row.is_multiple_of(9) { String::new() } else { up.to_string() };
        format!("{up},{down},{free},k{kind},{}", label(score + draw(row, 4)))
    })
}

fn number(score: f64) -> String {
    score.to_string()
}

fn constrained(mut json: Value) -> Value {
    (json["target"], json["seed"]) = ("y".into(), 1.into());
    json["monotone"] = json!({"up": 1, "down": -1});
    json
}

/// The largest steps against the constraints, along lines through random rows and far beyond them.
fn worst_steps(model: &Model) -> [f64; 2] {
    const STEPS: usize = 61;
    [0, 1].map(|swept| {
        let text = lines("up,down,free,kind", 12 * STEPS, |at| {
            let (line, step) = (at / STEPS, (at % STEPS) as f64 - 30.0);
            let mut cells = [6.0 * draw(line, 7) - 3.0, (15.0 * draw(line, 8)).floor()].map(number);
            cells[1 - swept].retain(|_| line % 4 != 0);
            cells[swept] = number([step * step.abs() / 100.0, 6.0 - step / 2.0][swept]);
            format!("{},{},k{}", cells.join(","), draw(line, 9), line % 6)
        });
        let scores = model.predict_raw(&table_like(model, &text)).unwrap().values;
        let steps = scores.chunks(STEPS).flat_map(|line| line.windows(2));
        steps.map(|pair| pair[0] - pair[1]).fold(0.0, f64::max)
    })
}

#[track_caller]
fn assert_holds_and_goes_on(json: Value, label: Labeller) {
    let mut model = trained(&rows(0..240, label), constrained(json.clone()));
    assert_eq!(worst_steps(&model), [0.0; 2], "{json}");
    for batch in [240..300, 300..500] {
        let saved = Model::load(&model.save().unwrap()).unwrap();
        let (batch, inherited) = (table(&rows(batch, label)), options(json!({"iterations": 10})));
        model = Training::new(&batch, &inherited).init(&saved).run().unwrap();
        assert_eq!(worst_steps(&model), [0.0; 2], "after `init`: {json}");
    }
}

#[test]
fn without_constraints_this_data_breaks_them() {
    let model = trained(&rows(0..240, number), json!({"target": "y", "algorithm": "gbdt"}));
    assert!(worst_steps(&model).iter().all(|&step| step > 0.1));
}

#[test]
fn trees_hold_them_under_every_loss_and_after_init() {
    let amount: Labeller = |score| number(score.max(0.0));
    let cases: [(Value, Labeller); 6] = [
        (json!({"l1": 0.5, "l2": 2, "rowSample": 0.7}), number),
        (
            json!({"algorithm": "goss", "learningRate": 0.5, "topRate": 0.4, "otherRate": 0.3}),
            number,
        ),
        (json!({"loss": "quantile", "quantile": 0.8}), number),
        (json!({"loss": "huber"}), number),
        (json!({"loss": "tweedie"}), amount),
        (json!({}), |score| (score > 0.0).to_string()),
    ];
    for (mut json, label) in cases {
        (json["iterations"], json["minLeafRows"]) = (20.into(), 3.into());
        json["algorithm"] = json["algorithm"].as_str().unwrap_or("gbdt").into();
        assert_holds_and_goes_on(json, label);
    }
}

#[test]
fn auto_holds_them_in_every_member_and_takes_no_constrained_number_as_codes() {
    assert_holds_and_goes_on(json!({"iterations": 15}), number);
    assert_holds_and_goes_on(json!({"iterations": 8, "loss": "quantile"}), number);
}

#[test]
fn linear_solvers_reach_the_fit_without_the_column_that_pulls_the_wrong_way() {
    let text = rows(0..240, number);
    for l1 in [0.0, 0.01] {
        let without =
            json!({"target": "y", "algorithm": "cd", "ignore": ["down"], "l1": l1, "l2": 0.01});
        let least = trained(&text, without).objective();
        let selectors = ["cyclic", "shuffle", "greedy", "thrifty"];
        let cd = selectors.map(|selector| json!({"algorithm": "cd", "selector": selector}));
        let others = ["svrg", "momentum", "sgd", "adagrad"].map(|name| json!({"algorithm": name}));
        for mut json in cd.into_iter().chain(others) {
            let is_exact = json["algorithm"] != "sgd" && json["algorithm"] != "adagrad";
            (json["l1"], json["l2"]) = (l1.into(), 0.01.into());
            json["iterations"] = if is_exact { 500 } else { 30 }.into();
            let model = trained(&text, constrained(json.clone()));
            assert_near(model.objective(), least, if is_exact { 1e-5 } else { 1e-2 } * least);
            assert!(!is_exact || model.stop_reason() == crate::StopReason::Converged, "{json}");
            assert_eq!(worst_steps(&model), [0.0; 2], "{json}");
        }
    }
}

#[test]
fn a_linear_model_goes_on_as_all_rows_together_would() {
    let json = constrained(json!({"algorithm": "cd", "l2": 0, "tolerance": 1e-12}));
    assert_holds_and_goes_on(json.clone(), number);
    // These rows alone would give `down` a weight, which the earlier ones outweigh.
    let later = lines("", 12, |row| format!("0.5,{row},0.5,k1,{}", -0.2 * row as f64));
    let first = trained(&rows(0..240, number), json.clone());
    let batch = table(&format!("up,down,free,kind,y{later}"));
    let updated = Training::new(&batch, &options(json!({}))).init(&first).run().unwrap();
    let together = trained(&(rows(0..240, number) + &later[1..]), json);
    let [updated, together] =
        [updated, together].map(|model| model.predict(&batch).unwrap().values);
    updated
        .iter()
        .zip(together)
        .for_each(|(&updated, together)| assert_near(updated, together, 1e-3));
}

#[test]
fn missing_values_may_lie_below_all_numbers_of_a_rising_column() {
    let text = lines("x,y", 90, |row| if row < 30 { ",0".into() } else { "5,10".into() });
    let json = json!({"target": "y", "algorithm": "gbdt", "loss": "squared", "monotone": {"x": 1}});
    let model = trained(&text, json);
    let values = model.predict(&table_like(&model, "x,y\n,0\n5,0\n")).unwrap().values;
    assert_near(values[1] - values[0], 10.0, 1e-2);
}

#[test]
fn of_two_classes_it_is_the_chance_of_the_positive_one_that_rises() {
    let text =
        lines("debt,y", 90, |row| format!("{row},{}", if row > 70 { "bad" } else { "good" }));
    let model =
        trained(&text, json!({"target": "y", "algorithm": "gbdt", "monotone": {"debt": 1}}));
    let chances = model.predict_proba(&table_like(&model, "debt\n0\n89\n")).unwrap().values;
    assert!(chances[0] < 0.1 && chances[2] > 0.9, "{chances:?}");

    let good = Label::Text("good".into());
    let turned = model.with_threshold(Threshold::Probability(0.5), Some(&good)).unwrap();
    assert_eq!(turned.options().monotone.as_ref().unwrap()["debt"], -1);
    let (batch, back) = (table(&text), options(json!({"positive": "bad", "iterations": 1})));
    let again = Training::new(&batch, &back).init(&turned).run().unwrap();
    assert_eq!(again.options().monotone, model.options().monotone);
}

#[test]
fn what_cannot_be_held_is_refused_before_training() {
    let text = rows(0..30, number);
    for (mut json, option, words) in [
        (json!({"monotone": {"up": 2}}), "monotone", "1 or -1"),
        (json!({"monotone": {"upp": 1}}), "monotone", "\"up\""),
        (json!({"monotone": {"kind": 1}}), "monotone", "does not hold numbers"),
        (json!({"monotone": {"y": 1}}), "monotone", "does not learn from"),
        (json!({"monotone": {"up": 1}, "algorithm": "cg"}), "algorithm", "`cd`"),
        (json!({"monotone": {"up": 1}, "loss": "softmax"}), "monotone", "`logistic`"),
    ] {
        json["target"] = "y".into();
        let error = refusal(&text, json);
        assert!(error.option() == Some(option) && error.to_string().contains(words), "{error}");
    }
    let free = trained(&text, json!({"target": "y", "algorithm": "gbdt"}));
    let (batch, more) = (table(&text), options(json!({"monotone": {"up": 1}})));
    let error = Training::new(&batch, &more).init(&free).run().unwrap_err();
    assert_eq!((error.code(), error.option()), (ErrorCode::InvalidOption, Some("monotone")));
}
