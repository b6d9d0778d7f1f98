use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::tables::{draw, noise, patients, shops};
use crate::model::Test;
use crate::testing::{assert_near, lines, message, options, refusal, table, table_like, trained};
use crate::{ErrorCode, ExportFormat, Model, Progress, StopReason, Training, WarningCode};

static OF_SHOPS: LazyLock<Model> = LazyLock::new(|| auto(&shops(0..600), json!({})));

fn auto(text: &str, mut json: Value) -> Model {
    (json["target"], json["seed"]) = ("y".into(), 1.into());
    trained(text, json)
}

fn loss_on(model: &Model, text: &str) -> f64 {
    model.evaluate(&table_like(model, text), None).unwrap().metrics.loss
}

fn raw(model: &Model, text: &str) -> Vec<f64> {
    model.predict_raw(&table_like(model, text)).unwrap().values
}

fn reviews() -> String {
    lines("review,stars,y", 300, |row| {
        let word = |stream| (draw(row, stream) * 400.0) as usize;
        let mood = ["awful", "fair", "superb"][row % 3];
        let review =
            format!("the w{} was {mood} and the w{} came with a w{}", word(0), word(1), word(2));
        format!("{review},{},{}", draw(row, 3), ["low", "middle", "top"][row % 3])
    })
}

#[test]
fn it_beats_plain_trees_and_its_score_holds_on_new_rows() {
    let new_rows = shops(1000..4000);
    let loss = loss_on(&OF_SHOPS, &new_rows);
    assert!(loss < loss_on(&auto(&shops(0..600), json!({"algorithm": "gbdt"})), &new_rows));
    let claimed = OF_SHOPS.held_out().unwrap();
    assert_near(claimed.loss / loss, 1.05, 0.2);
    assert!(claimed.baseline.as_ref().unwrap().loss > 10.0 * claimed.loss);
}

#[test]
fn the_report_lists_what_was_tried() {
    let report = OF_SHOPS.report().unwrap();
    assert_near(report.members.iter().map(|member| member.weight).sum(), 1.0, 1e-12);
    for member in &report.members {
        assert_eq!(report.summary.contains(&format!("{} (", member.name)), member.weight > 0.0);
        assert!(member.loss > 0.95 * OF_SHOPS.held_out().unwrap().loss);
    }
    assert!(report.members.len() > 2 && report.summary.contains("600 rows"));
}

#[test]
fn the_blend_is_an_ordinary_model() {
    let text = shops(1000..1050);
    let scores = raw(&OF_SHOPS, &text);
    assert_eq!(raw(&Model::load(&OF_SHOPS.save().unwrap()).unwrap(), &text), scores);
    let explained = OF_SHOPS.explain(&table_like(&OF_SHOPS, &text)).unwrap();
    for (values, score) in explained.values.chunks(3).zip(scores) {
        assert_near(explained.base[0] + values.iter().sum::<f64>(), score, 1e-9);
    }
    assert_near(OF_SHOPS.objective(), loss_on(&OF_SHOPS, &shops(0..600)), 1e-12);
    assert!(OF_SHOPS.export(ExportFormat::Onnx).is_ok());
}

#[cfg(feature = "threads")]
#[test]
fn the_recorded_options_repeat_every_bit_on_any_number_of_threads() {
    let again =
        || crate::train(&table(&shops(0..600)), OF_SHOPS.options()).unwrap().save().unwrap();
    for threads in [1, 3] {
        assert!(crate::num::parallel::with_threads(threads, again) == OF_SHOPS.save().unwrap());
    }
}

#[test]
fn shuffled_labels_score_no_better_than_chance() {
    let scores = (0..6).map(|seed| auto(&noise(200, seed), json!({})).held_out().unwrap().clone());
    let [mean, _] =
        crate::Metrics::mean_and_deviation(&scores.collect::<Vec<_>>().iter().collect::<Vec<_>>());
    assert!(mean.loss > 0.995 * mean.baseline.unwrap().loss, "{}", mean.loss);
    assert!(mean.auc.unwrap() < 0.54, "{:?}", mean.auc);
}

#[test]
fn its_own_folds_keep_groups_together() {
    let r2 = |json| auto(&patients(), json).held_out().unwrap().r2.unwrap();
    assert!(r2(json!({})) > 0.8);
    assert!(r2(json!({"group": "patient"})) < 0.1);
}

#[test]
fn with_time_it_is_judged_on_later_rows_and_still_learns_from_the_latest() {
    let text =
        lines("day,y", 200, |row| format!("{row},{}", if row < 180 { draw(row, 0) } else { 9.0 }));
    let model = auto(&text, json!({"time": "day", "earlyStopping": false, "iterations": 60}));
    assert!(model.held_out().unwrap().r2.unwrap() < 0.1);
    assert!(raw(&model, "day\n195\n")[0] > 2.0);
}

#[test]
fn progress_names_each_member_and_rises_to_the_end() {
    let told = RefCell::new(Vec::new());
    let (table, options) = (table(&noise(100, 0)), options(json!({"target": "y"})));
    let listen = |progress: &Progress| told.borrow_mut().push(progress.clone());
    let model = Training::new(&table, &options).on_progress(&listen).run().unwrap();
    let told = told.into_inner();
    assert_eq!(told, model.history());
    assert!(told.is_sorted_by(|a, b| a.iteration < b.iteration
        && a.done <= b.done
        && a.passes <= b.passes));
    assert_eq!(told.last().unwrap().done, Some(1.0));
    for member in &model.report().unwrap().members {
        assert!(told.iter().any(|progress| progress.trying.as_ref() == Some(&member.name)));
    }
}

#[test]
fn stopping_at_any_point_gives_a_model_that_has_learned() {
    let (table, options) = (table(&shops(0..600)), OF_SHOPS.options());
    let r2 = [0.0, 0.3, 0.6].map(|share| {
        let done = Cell::new(0.0);
        let model = Training::new(&table, options)
            .on_progress(&|progress: &Progress| done.set(progress.done.unwrap()))
            .stop_when(&|| done.get() > share)
            .run()
            .unwrap();
        assert_eq!(model.stop_reason(), StopReason::Stopped);
        assert!(model.history().len() < OF_SHOPS.history().len());
        model.evaluate(&table, None).unwrap().metrics.r2.unwrap()
    });
    assert!(r2[0] > 0.0 && r2[1] > 0.9 && r2[2] > 0.9, "{r2:?}");
    assert_eq!(
        auto(&shops(0..600), json!({"timeLimit": 1e-9})).stop_reason(),
        StopReason::TimeLimit
    );
}

#[test]
fn tree_settings_hold_for_every_member() {
    let model = auto(&shops(0..300), json!({"leaves": 3, "minLeafRows": 40, "iterations": 30}));
    let trees = model.scorer.trees();
    assert!(!trees.is_empty() && trees.iter().all(|tree| tree.leaves.len() <= 3));
    assert!(trees.iter().flat_map(|tree| &tree.leaves).all(|leaf| leaf.rows >= 40));
    assert!(model.report().unwrap().members.iter().all(|member| member.iterations <= 30));
}

#[test]
fn weights_offsets_and_losses_are_respected() {
    let text = lines("a,w,y", 200, |row| format!("{},{}", draw(row, 0), ["9,1", "1,11"][row % 2]));
    let model = auto(&text, json!({"weight": "w", "loss": "squared"}));
    assert_near(raw(&model, "a\n0.5\n")[0], 2.0, 0.5);

    let text =
        lines("a,o,y", 200, |row| format!("{},{row},{}", draw(row, 0), row as f64 + draw(row, 0)));
    assert_near(raw(&auto(&text, json!({"offset": "o"})), "a,o\n0.5,1000\n")[0], 1000.5, 0.05);

    let model = auto(&shops(0..400), json!({"loss": "quantile", "quantile": 0.9}));
    let new_rows = table_like(&model, &shops(1000..1400));
    let residuals = model.evaluate(&new_rows, None).unwrap().metrics.residuals.unwrap();
    let below = residuals.iter().filter(|row| row.residual < 0.0).count();
    assert_near(below as f64 / residuals.len() as f64, 0.9, 0.06);

    let text =
        lines("a,y", 100, |row| format!("{},{}", draw(row, 0), u8::from(draw(row, 0) > 0.5)));
    assert!(auto(&text, json!({"loss": "hinge"})).held_out().unwrap().accuracy.unwrap() > 0.9);
    assert!(auto(&shops(0..200), json!({"loss": "poisson"})).held_out().unwrap().r2.unwrap() > 0.8);
}

#[test]
fn validation_rows_give_the_score_and_choose_only_when_there_are_many() {
    let (training, options) = (table(&shops(0..300)), OF_SHOPS.options());
    let validated = |text: &str| {
        let model = Training::new(&training, options).validation(&table(text)).run().unwrap();
        assert_near(model.held_out().unwrap().loss, loss_on(&model, text), 1e-12);
        raw(&model, &shops(0..5))
    };
    assert_eq!(validated(&shops(1000..1100)), validated(&shops(2000..2100)));
    assert_ne!(validated(&shops(1000..2000)), validated(&shops(2000..3000)));
}

#[test]
fn text_alone_gets_a_linear_model_and_text_beside_columns_is_used() {
    let model = auto(&reviews(), json!({"ignore": ["stars"]}));
    assert!(model.coefficients().is_ok());
    assert_eq!(model.held_out().unwrap().accuracy, Some(1.0));
    assert_eq!(auto(&reviews(), json!({"iterations": 20})).importance()[0].column, "review");
}

#[test]
fn exportable_leaves_out_what_the_format_cannot_express() {
    let with_text = auto(&reviews(), json!({"iterations": 5}));
    let error = with_text.export(ExportFormat::Lightgbm).unwrap_err();
    assert!(error.to_string().contains("exportable"));
    let model = auto(&reviews(), json!({"exportable": "lightgbm", "iterations": 5}));
    assert!(model.export(ExportFormat::Lightgbm).is_ok());
    assert!(message(model.warnings(), WarningCode::ColumnNotExportable).contains("review"));
    assert_eq!(model.report().unwrap().left_out, ["review"]);
    let json = json!({"target": "y", "exportable": "onnx", "ignore": ["stars"]});
    assert_eq!(refusal(&reviews(), json).code(), ErrorCode::NotExportable);
}

#[test]
fn large_categories_are_learned_and_stored_as_plain_categories() {
    let visits = |rows: std::ops::Range<usize>| {
        lines("user,y", rows.len(), |row| {
            let user = (draw(rows.start + row, 0) * 400.0) as usize;
            format!("u{user},{}", 3.0 * draw(user, 1) + draw(rows.start + row, 2))
        })
    };
    let model = auto(&visits(0..2000), json!({"exportable": "lightgbm"}));
    // The labels' variance is 10/12, of which 1/12 is noise.
    assert!(2.0 * loss_on(&model, &visits(2000..3000)) < 0.2);
    let mut splits = model.scorer.trees().iter().flat_map(|tree| &tree.splits);
    assert!(splits.all(|split| matches!(split.test, Test::OneOf(_))));
    assert_near(raw(&model, "user\nnew\n")[0], 2.0, 0.4);
}

#[test]
fn large_data_gets_one_holdout_and_goss() {
    let text =
        lines("a,y", 120_000, |row| format!("{},{}", draw(row, 0), draw(row, 0) + draw(row, 1)));
    let model = auto(&text, json!({"iterations": 10}));
    assert_eq!(model.held_out().unwrap().rows, 12_000);
    assert_near(model.held_out().unwrap().r2.unwrap(), 0.5, 0.02);
    let rows = model.history().iter().filter_map(|progress| progress.rows);
    assert_eq!(rows.clone().max(), Some(108_000));
    assert!(rows.min().unwrap() < 54_000);
}

#[test]
fn a_few_rows_are_enough() {
    let text = lines("hours,y", 12, |row| format!("{},{}", row + 1, 10 * (row + 1)));
    assert!(raw(&auto(&text, json!({})), "hours\n2\n6\n11\n").is_sorted_by(|a, b| a + 20.0 < *b));
    let model = auto("a,y\n1,no\n2,yes\n", json!({}));
    assert!(model.held_out().is_none());
    assert_eq!(model.predict(&table("a\n1\n2\n")).unwrap().values, [0.0, 1.0]);
    assert_eq!(raw(&auto("a,y\n1,5\n", json!({})), "a\n3\n"), [5.0]);
}

#[test]
fn it_goes_on_from_a_model() {
    let (more, options) = (table(&shops(600..1200)), options(json!({"iterations": 20})));
    let model = Training::new(&more, &options).init(&OF_SHOPS).run().unwrap();
    let before = OF_SHOPS.scorer.trees().len();
    assert!((before..=before + 20).contains(&model.scorer.trees().len()));
    assert!(model.objective() < loss_on(&OF_SHOPS, &shops(600..1200)));
}
