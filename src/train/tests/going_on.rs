use serde_json::{Value, json};

use crate::num::Random;
use crate::testing::{assert_near, lines, message, options, table, table_like, trained};
use crate::{ErrorCode, Model, ReadOptions, Result, Training, WarningCode};

fn go_on(init: &Model, text: &str, json: Value) -> Result<Model> {
    Training::new(&table(text), &options(json)).init(init).run()
}

fn data() -> String {
    lines("a,b,y", 300, |row| {
        format!(
            "{},{},{}",
            row % 17,
            row % 5,
            ["no", "yes"][usize::from(row % 17 * (row % 5) % 7 > 3)]
        )
    })
}

#[test]
fn a_saved_model_goes_on_with_its_own_settings_and_round_numbers() {
    let json = |iterations| json!({ "target": "y", "algorithm": "gbdt", "leaves": 5, "rowSample": 0.7, "seed": 4, "iterations": iterations });
    let half = Model::load(&trained(&data(), json(6)).save().unwrap()).unwrap();
    let resumed = go_on(&half, &data(), json!({ "iterations": 4 })).unwrap();
    assert_eq!(
        resumed.history().iter().map(|step| step.iteration).collect::<Vec<_>>(),
        [7, 8, 9, 10]
    );
    let rows = table(&data());
    assert_eq!(
        resumed.predict_raw(&rows).unwrap(),
        trained(&data(), json(10)).predict_raw(&rows).unwrap()
    );
}

#[test]
fn a_column_that_the_model_lacks_cannot_be_named_as_a_feature() {
    let first = trained(&data(), json!({ "target": "y", "algorithm": "cg", "features": ["a"] }));
    let error = go_on(&first, &data(), json!({ "features": ["a", "b"] })).unwrap_err();
    assert!(error.to_string().contains("does not use \"b\""), "{error}");
    assert!(go_on(&first, &data(), json!({ "features": [0] })).is_ok());
}

#[test]
fn new_rows_bring_new_hashed_features() {
    let first = trained(
        "2 | a\n0 | b\n1 | a b\n",
        json!({ "algorithm": "cd", "l2": 1e-9, "intercept": false }),
    );
    let second = go_on(&first, "2 | a\n7 | c\n9 | a c\n", json!({})).unwrap();
    let weights = second.coefficients().unwrap().weights;
    let weight =
        |name: &str| weights.iter().find(|weight| weight.feature == name).unwrap().values[0];
    // The least squares of all six rows.
    assert_near(weight("a"), 11.0 / 6.0, 1e-2);
    assert_near(weight("c"), 85.0 / 12.0, 1e-2);
}

#[test]
fn what_the_model_cannot_go_on_with_is_refused() {
    let init = trained(&data(), json!({ "target": "y", "algorithm": "gbdt", "iterations": 2 }));
    let code = |text: &str, json| go_on(&init, text, json).unwrap_err().code();
    assert_eq!(
        code("a,b,y\n1,2,maybe\n3,4,no\n", json!({ "loss": "logistic" })),
        ErrorCode::UnseenLabel
    );
    assert_eq!(code("a,y\n1,yes\n3,no\n", json!({})), ErrorCode::MissingColumn);
    assert_eq!(code(&data(), json!({ "loss": "squared" })), ErrorCode::InvalidOption);
    assert_eq!(code(&data(), json!({ "ignore": ["a"] })), ErrorCode::InvalidOption);
    assert_eq!(code(&data(), json!({ "algorithm": "cd" })), ErrorCode::InvalidOption);
    let without_rows = json!({ "algorithm": "auto", "earlyStopping": 5 });
    assert_eq!(code(&data(), without_rows), ErrorCode::UnusedOption);
}

#[test]
fn early_stopping_keeps_the_first_model_where_that_is_the_best() {
    let line = |slope: i64| {
        lines("x,kind,y", 60, move |row| {
            format!("{row},k{},{}", row as i64 % 2 * slope, slope * row as i64)
        })
    };
    let unseen = table(&line(1));
    for algorithm in ["gbdt", "cd"] {
        let init =
            trained(&line(1), json!({ "target": "y", "algorithm": algorithm, "iterations": 5 }));
        let going_on = |init: &Model, text: &str, json| {
            Training::new(&table(text), &options(json))
                .init(init)
                .validation(&unseen)
                .run()
                .unwrap()
        };
        let kept = going_on(&init, &line(-1), json!({ "iterations": 5 }));
        let kept = Model::load(&kept.save().unwrap()).unwrap();
        assert!(message(kept.warnings(), WarningCode::WorseThanInit).contains("is kept"));
        assert_eq!(predictions(&kept, &line(-1)), predictions(&init, &line(-1)));
        assert_eq!(kept.held_out().unwrap().loss, loss_on(&init, &line(1)));
        assert_eq!(kept.record.seen_rows, init.record.seen_rows);

        let forced = going_on(&init, &line(-1), json!({ "iterations": 5, "earlyStopping": false }));
        assert!(message(forced.warnings(), WarningCode::WorseThanInit).contains("is off"));
        assert!(loss_on(&forced, &line(1)) > loss_on(&init, &line(1)));
        let better = going_on(&forced, &line(1), json!({ "iterations": 5 }));
        assert!(better.warnings().iter().all(|w| w.code != WarningCode::WorseThanInit));
    }
}

/// Rows of two numbers and a category, which act on the label together, with noise.
fn shops(rows: usize, seed: u64, label: fn(f64, f64) -> String) -> String {
    lines("a,b,shop,y", rows, |row| {
        let mut random = Random::new(seed, row as u64);
        let (a, b, shop) = (random.uniform(), random.uniform(), random.below(4));
        let signal = 6.0 * a * b + (5.0 * a).sin() + shop as f64 / 2.0 - 2.5;
        format!("{a:.3},{b:.3},s{shop},{}", label(signal, random.uniform()))
    })
}

fn amount(signal: f64, draw: f64) -> String {
    format!("{:.3}", signal + draw)
}

fn count(signal: f64, draw: f64) -> String {
    ((signal / 2.0).exp() * 4.0 * draw).round().to_string()
}

fn choice(signal: f64, draw: f64) -> String {
    ["no", "yes"][usize::from(draw < 1.0 / (1.0 + (-2.0 * signal).exp()))].into()
}

fn grade(signal: f64, draw: f64) -> String {
    ["a", "b", "c"][(signal + 2.0 * draw).clamp(0.0, 2.0) as usize].into()
}

fn loss_on(model: &Model, text: &str) -> f64 {
    model.evaluate(&table_like(model, text), None).unwrap().metrics.loss
}

fn predictions(model: &Model, text: &str) -> Vec<f64> {
    model.predict(&table_like(model, text)).unwrap().values
}

fn small_trees(loss: &str) -> Value {
    json!({ "target": "y", "algorithm": "gbdt", "loss": loss, "leaves": 6, "iterations": 50, "minLeafRows": 5 })
}

#[test]
fn batches_win_much_of_what_retraining_wins() {
    let labels: [fn(f64, f64) -> String; 5] = [amount, amount, count, choice, grade];
    for (loss, label) in
        ["squared", "quantile", "poisson", "logistic", "softmax"].into_iter().zip(labels)
    {
        let (test, mut all) = (shops(1500, 99, label), shops(150, 0, label));
        let mut model = trained(&all, small_trees(loss));
        let before = loss_on(&model, &test);
        for batch in (1..=9).map(|seed| shops(50, seed, label)) {
            model = go_on(&model, &batch, json!({})).unwrap();
            all += batch.split_once('\n').unwrap().1;
        }
        let won = (before - loss_on(&model, &test))
            / (before - loss_on(&trained(&all, small_trees(loss)), &test));
        assert!(won > 0.4, "{loss}: {won}");
    }
}

#[test]
fn single_rows_neither_harm_nor_swell_a_model() {
    let test = shops(1000, 99, choice);
    for options in [small_trees("logistic"), json!({ "target": "y", "iterations": 15, "seed": 1 })]
    {
        let first = trained(&shops(300, 0, choice), options);
        let mut model = first.clone();
        for seed in 1..=30 {
            model = go_on(&model, &shops(1, seed, choice), json!({})).unwrap();
            assert_eq!(model.warnings(), []);
        }
        let ratio = loss_on(&model, &test) / loss_on(&first, &test);
        assert!(ratio < 1.03, "{:?}: {ratio}", first.options().algorithm);
        assert!(model.save().unwrap().len() < first.save().unwrap().len() * 3 / 2);
    }
}

#[test]
fn a_batch_counts_for_its_share_of_what_is_remembered() {
    let level = |rows, y: f64| {
        lines("x,y", rows, move |row| format!("{},{}", row % 2, y + (row % 2) as f64))
    };
    for algorithm in ["gbdt", "cd"] {
        let first = trained(
            &level(300, 0.0),
            json!({ "target": "y", "algorithm": algorithm, "loss": "squared" }),
        );
        for (forget, expected) in [(0.0, 2.0), (2.0 / 3.0, 4.0), (1.0, 8.0)] {
            let model = go_on(&first, &level(100, 8.0), json!({ "forget": forget })).unwrap();
            assert_near(predictions(&model, "x\n0\n")[0], expected, 0.05 * expected);
        }
    }
}

#[test]
fn a_batch_that_comes_twice_counts_twice() {
    let first = trained(&lines("x,y", 98, |row| format!("{},0", row % 2)), small_trees("squared"));
    let again = |model: &Model| go_on(model, "x,y\n0,100\n", json!({})).unwrap();
    assert_near(predictions(&again(&again(&first)), "x\n0\n")[0], 2.0, 0.1);
}

#[test]
fn new_levels_and_words_are_learned_and_the_old_keep_their_meaning() {
    let rows = |rows, cases: &'static [(&str, &str, u32)]| {
        lines("shop,title,note,y", rows, move |row| {
            let (shop, word, y) = cases[row % cases.len()];
            format!("{shop},all as usual,it was {word},{y}")
        })
    };
    let read =
        ReadOptions::from_json(json!({ "types": { "title": "text", "note": "text" } })).unwrap();
    let old = rows(200, &[("b", "good", 0), ("d", "good", 10), ("b", "bad", 20), ("d", "bad", 30)]);
    let new = rows(80, &[("a", "good", 50), ("c", "good", 70), ("b", "odd", 90), ("b", "good", 0)]);
    let new = new.replacen("as usual", "very strange", 1);
    for algorithm in ["gbdt", "cd"] {
        let options = options(json!({ "target": "y", "algorithm": algorithm }));
        let first = crate::train(&crate::read(old.as_bytes(), &read).unwrap(), &options).unwrap();
        let batch = table_like(&first, &new);
        let model = Training::new(&batch, &options).init(&first).run().unwrap();
        let model = Model::load(&model.save().unwrap()).unwrap();
        for (text, expected) in [(&old, [0.0, 10.0, 20.0, 30.0]), (&new, [50.0, 70.0, 90.0, 0.0])] {
            let found = &predictions(&model, text)[4..8];
            assert!(
                found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 7.0),
                "{algorithm}: {found:?}"
            );
        }
    }
}

#[test]
fn a_new_class_is_learned_from_a_batch_of_nothing_else() {
    let birds = |rows, kinds: &'static [usize], seed| {
        lines("a,b,y", rows, move |row| {
            let (kind, mut random) = (kinds[row % kinds.len()], Random::new(seed, row as u64));
            let (a, b) = [(0.0, 0.0), (0.0, 2.0), (2.0, 0.0), (4.0, 2.0)][kind];
            format!("{:.2},{:.2},k{kind}", a + random.uniform(), b + random.uniform())
        })
    };
    // Guessing among the first two classes alone would get 100 right.
    for (algorithm, least) in [("gbdt", 190), ("auto", 190), ("cd", 160)] {
        let options = json!({ "target": "y", "algorithm": algorithm, "iterations": 30, "seed": 1 });
        let mut model = trained(&birds(80, &[0, 2], 1), options);
        for kinds in [&[1], &[3]] {
            model = go_on(&model, &birds(40, kinds, 2), json!({})).unwrap();
            assert!(
                message(model.warnings(), WarningCode::NewClasses)
                    .contains(&format!("k{}", kinds[0]))
            );
        }
        let model = Model::load(&model.save().unwrap()).unwrap();
        let found = predictions(&model, &birds(200, &[0, 1, 2, 3], 3));
        let right = (0..200).filter(|&row| found[row] == (row % 4) as f64).count();
        assert!(right >= least, "{algorithm}: {right}");
    }
}

#[test]
fn trees_for_new_levels_stay_within_their_budget() {
    let batch = |round: usize| {
        lines("id,y", 40, move |row| format!("n{round}x{},{}", row / 2, row * 7 % 11))
    };
    let mut model =
        trained(&batch(0), json!({ "target": "y", "algorithm": "gbdt", "iterations": 5 }));
    for round in 1..10 {
        model = go_on(&model, &batch(round), json!({})).unwrap();
    }
    let leaves: usize = model.scorer.trees()[5..].iter().map(|tree| tree.leaves.len()).sum();
    assert!((100..=128).contains(&leaves), "{leaves}");
}

#[test]
fn a_model_without_evidence_says_so() {
    let mut first =
        trained(&data(), json!({ "target": "y", "algorithm": "gbdt", "iterations": 2 }));
    first.record.seen_rows = None;
    let codes = |json| {
        Vec::from_iter(go_on(&first, &data(), json).unwrap().warnings().iter().map(|it| it.code))
    };
    assert!(codes(json!({ "iterations": 1 })).contains(&WarningCode::NoEvidence));
    assert!(!codes(json!({ "iterations": 1, "forget": 1 })).contains(&WarningCode::NoEvidence));
}

#[test]
fn a_model_of_years_of_dates_is_saved_and_goes_on() {
    let rows = |from: usize, count| {
        lines("at,x,y", count, |row| {
            let day = from + 9 * row;
            let date = crate::table::iso_date((17_897 + day) as f64 * 86_400.0);
            format!("{date},{},{}", row % 5, day + 20 * (row % 5))
        })
    };
    for algorithm in ["cg", "auto"] {
        let first =
            trained(&rows(0, 80), json!({ "target": "y", "algorithm": algorithm, "seed": 1 }));
        let first = Model::load(&first.save().unwrap()).unwrap();
        let second = go_on(&first, &rows(720, 5), json!({})).unwrap();
        let second = Model::load(&second.save().unwrap()).unwrap();
        let predicted = second.predict(&table(&rows(720, 1))).unwrap().values[0];
        assert!((predicted - 720.0).abs() < 70.0, "{algorithm}: {predicted}");
    }
}

/// Rows whose label is a tenth of `x`, plus noise from 0 to 1 and a `step` from 20 on.
fn trend(rows: usize, span: [f64; 2], step: f64, seed: u64) -> String {
    lines("x,y", rows, |row| {
        let mut random = Random::new(seed, row as u64);
        let x = span[0] + random.uniform() * (span[1] - span[0]);
        format!("{x:.3},{:.3}", x / 10.0 + random.uniform() + if x < 20.0 { 0.0 } else { step })
    })
}

#[test]
fn a_later_range_leaves_what_an_earlier_batch_taught() {
    for algorithm in ["gbdt", "auto"] {
        let options = json!({ "target": "y", "algorithm": algorithm, "seed": 1 });
        let mut model = trained(&trend(200, [0.0, 10.0], 50.0, 1), options);
        for from in [10.0, 20.0] {
            model = go_on(&model, &trend(100, [from, from + 10.0], 50.0, 2), json!({})).unwrap();
        }
        for (found, expected) in predictions(&model, "x\n5\n15\n25\n").iter().zip([1.0, 2.0, 53.0])
        {
            assert!((found - expected).abs() < 2.0, "{algorithm}: {found} for {expected}");
        }
    }
}

#[test]
fn later_dates_learn_a_new_level_but_not_their_noise() {
    let days = |days: std::ops::Range<usize>, level: f64| {
        lines("day,y", days.len(), |row| {
            let day = crate::table::iso_date((days.start + row) as f64 * 86_400.0);
            format!("{day},{:.3}", level + Random::new(1, (days.start + row) as u64).uniform())
        })
    };
    let mut model = trained(&days(0..300, 0.0), small_trees("squared"));
    let trees = model.scorer.trees().len();
    for day in 300..310 {
        model = go_on(&model, &days(day..day + 1, 0.0), json!({})).unwrap();
    }
    assert_eq!(model.scorer.trees().len(), trees);
    model = go_on(&model, &days(310..360, 30.0), json!({})).unwrap();
    assert!(loss_on(&model, &days(290..310, 0.0)) < 1.0);
    assert!(loss_on(&model, &days(360..400, 30.0)) < 1.0);
}

#[test]
fn a_wild_label_is_tamed_in_a_batch_and_on_the_same_rows() {
    let (rows, wild) = (trend(300, [0.0, 10.0], 0.0, 1), "5,999999\n");
    let (test, options) = (trend(300, [0.0, 10.0], 0.0, 2), json!({ "target": "y", "seed": 1 }));
    let spoiled = rows.clone() + wild;
    let first = Model::load(&trained(&spoiled, options).save().unwrap()).unwrap();
    for batch in [spoiled, trend(30, [0.0, 10.0], 0.0, 3) + wild, format!("x,y\n{wild}")] {
        let model = go_on(&first, &batch, json!({})).unwrap();
        assert!(message(model.warnings(), WarningCode::Outliers).contains("999999"));
        assert!(loss_on(&model, &test) < 1.3 * loss_on(&first, &test));
    }
    // Many such labels are a change, and no slip.
    let moved = go_on(&first, &format!("x,y\n{}", wild.repeat(10)), json!({})).unwrap();
    assert!(predictions(&moved, "x\n5\n")[0] > 10_000.0);
    let far = go_on(&first, "x,y\n999999,1\n", json!({})).unwrap();
    assert!(message(far.warnings(), WarningCode::OutOfRange).contains("999999"));
    assert!(loss_on(&far, &test) < 1.3 * loss_on(&first, &test));
}

#[test]
fn intervals_come_only_from_rows_that_still_count_and_were_not_learned() {
    let (rows, batch) = (shops(300, 1, amount), shops(100, 2, amount));
    let whole = trained(&rows, small_trees("squared"));
    let again = go_on(&whole, &rows, json!({ "validation": 0.3 })).unwrap();
    assert!(message(again.warnings(), WarningCode::Leak).contains("held out"));
    assert!(!again.has_intervals());

    let split =
        trained(&rows, json!({ "target": "y", "algorithm": "cd", "validation": 0.3, "seed": 1 }));
    let resumed = go_on(&split, &rows, json!({ "validation": 0.3, "seed": 1 })).unwrap();
    assert!(resumed.warnings().iter().all(|warning| warning.code != WarningCode::Leak));
    assert!(go_on(&split, &batch, json!({ "forget": 0.5 })).unwrap().has_intervals());
    assert!(!go_on(&split, &batch, json!({ "forget": 1 })).unwrap().has_intervals());
}

#[test]
fn a_small_batch_keeps_the_threshold_that_many_rows_found() {
    let options = json!({ "target": "y", "algorithm": "cd", "validation": 0.3, "threshold": "f1", "seed": 1 });
    let first = trained(&shops(600, 1, choice), options.clone());
    let after = |rows| go_on(&first, &shops(rows, 2, choice), options.clone()).unwrap().threshold();
    assert_eq!(after(30), first.threshold());
    assert_ne!(after(900), first.threshold());
}

#[test]
fn another_quantile_only_starts_from_the_model() {
    let median = trained(&shops(600, 1, amount), small_trees("quantile"));
    let batch = shops(200, 2, amount);
    let high = go_on(&median, &batch, json!({ "quantile": 0.9 })).unwrap();
    assert!(message(high.warnings(), WarningCode::NoEvidence).contains("quantile"));
    let labels =
        batch.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().parse().unwrap());
    let below = labels.zip(predictions(&high, &batch)).filter(|&(y, said): &(f64, f64)| y <= said);
    assert_near(below.count() as f64 / 200.0, 0.9, 0.06);
}
