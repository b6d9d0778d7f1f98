//! The losses of counts, amounts and shares, and `exposure`.

use std::ops::Range;

use serde_json::{Value, json};

use crate::testing::{assert_near, lines, options, refusal, table, table_like, trained};
use crate::{ErrorCode, Model, Training};

fn claims(loss: &str, rows: Range<usize>) -> String {
    lines("x,days,y", rows.len(), |row| {
        let row = rows.start + row;
        let (size, noise) = ((1 + row % 7) as f64, ((row * row + 3 * row) % 11) as f64);
        let label = match loss {
            "poisson" => (noise * size / 4.0).floor(),
            "gamma" => (1.0 + noise) * size / 4.0,
            "tweedie" => noise * size / 4.0,
            _ => noise * size / 80.0,
        };
        format!("{},{},{label}", (size - 1.0) / 2.0, 1 + row % 5)
    })
}

fn settings(loss: &str, algorithm: &str) -> Value {
    let mut json = json!({"target": "y", "loss": loss, "algorithm": algorithm, "seed": 1});
    match loss {
        "logistic" => json["ignore"] = json!(["days"]),
        _ => json["exposure"] = "days".into(),
    }
    if loss == "tweedie" {
        json["tweediePower"] = 1.3.into();
    }
    json
}

fn deviance(model: &Model, text: &str) -> f64 {
    model.evaluate(&table_like(model, text), None).unwrap().metrics.deviance.unwrap()
}

/// The intercept, slope and mean deviance that statsmodels' `GLM` gives on 60 rows.
const STATSMODELS: [(&str, [f64; 3]); 4] = [
    ("poisson", [-0.31096442104065475, 0.5368436073290768, 4.364205602223047]),
    ("gamma", [0.09048340637378836, 0.5881979308426192, 0.8064869469044728]),
    ("tweedie", [-0.19226967110774607, 0.535575537379605, 3.1672487886047525]),
    ("logistic", [-2.0647608831197664, 0.7169213617291771, 0.21984610750739647]),
];

#[test]
fn linear_fits_equal_those_of_statsmodels() {
    for (loss, [intercept, slope, least]) in STATSMODELS {
        let text = claims(loss, 0..60);
        for algorithm in ["cd", "cg", "svrg", "momentum"] {
            let mut json = settings(loss, algorithm);
            (json["l2"], json["tolerance"]) = (0.into(), 1e-13.into());
            let model = trained(&text, json);
            let raw = model.predict_raw(&table_like(&model, "x,days\n0,1\n1,1\n")).unwrap().values;
            assert_near(raw[0], intercept, 1e-5);
            assert_near(raw[1] - raw[0], slope, 1e-5);
            assert_near(deviance(&model, &text), least, 1e-9);
        }
        for algorithm in ["sgd", "adagrad"] {
            let mut json = settings(loss, algorithm);
            (json["l2"], json["iterations"]) = (0.into(), 60.into());
            assert_near(deviance(&trained(&text, json), &text), least, 1e-3 * least);
        }
    }
}

#[test]
fn a_model_keeps_its_loss_and_exposure_through_saving_and_going_on() {
    for (loss, _) in STATSMODELS {
        for algorithm in ["auto", "gbdt", "cd"] {
            let mut json = settings(loss, algorithm);
            json["iterations"] = 30.into();
            let first = trained(&claims(loss, 0..154), json);
            let loaded = Model::load(&first.save().unwrap()).unwrap();
            let (batch, inherited) = (table(&claims(loss, 154..231)), options(json!({})));
            let model = Training::new(&batch, &inherited).init(&loaded).run().unwrap();
            assert_eq!((model.loss, model.classes()), (first.loss, &[][..]));

            let later = table_like(&model, &claims(loss, 231..385));
            let metrics = model.evaluate(&later, None).unwrap().metrics;
            let constant = metrics.baseline.unwrap().deviance.unwrap();
            assert!(metrics.deviance.unwrap() < 0.85 * constant, "{loss} {algorithm}");
            let pair = model.predict(&table_like(&model, "x,days\n2,1\n2,2.5\n")).unwrap().values;
            assert_near(pair[1] / pair[0], if loss == "logistic" { 1.0 } else { 2.5 }, 1e-12);
        }
    }
}

#[test]
fn a_share_is_predicted_as_a_number_and_two_values_stay_classes() {
    let json = json!({"target": "y", "loss": "logistic", "algorithm": "gbdt"});
    let text = lines("x,y", 60, |row| format!("{},{}", row % 2, [0.0, 0.9, 0.5, 1.0][row % 4]));
    let model = trained(&text, json.clone());
    let rows = table_like(&model, "x\n0\n1\n");
    let shares = model.predict(&rows).unwrap().values;
    assert_near(shares[0], 0.25, 1e-3);
    assert_near(shares[1], 0.95, 1e-3);
    assert_eq!(model.predict_proba(&rows).unwrap().values[3], shares[1]);
    assert_eq!(trained("x,y\n1,0.2\n2,0.7\n", json).classes().len(), 2);
}

#[test]
fn labels_and_exposures_that_cannot_work_are_refused_with_a_remedy() {
    let refused = |text: &str, json| refusal(text, json).to_string();
    let text = "x,days,y\n1,1,0.5\n2,0,0\n3,1,4\n";
    assert!(refused(text, json!({"target": "y", "loss": "gamma"})).contains("`tweedie`"));
    assert!(refused(text, json!({"target": "y", "loss": "logistic"})).contains("from 0 to 1"));
    assert!(refused(text, json!({"target": "y", "exposure": "days"})).contains("`poisson`"));
    assert!(refused(text, settings("tweedie", "gbdt")).contains("exposure in line 3 is 0"));

    let model = trained(&claims("gamma", 0..60), settings("gamma", "gbdt"));
    let error = model.predict(&table_like(&model, "x\n1\n")).unwrap_err();
    assert_eq!(error.code(), ErrorCode::MissingColumn);
}
