use serde_json::json;

use crate::testing::{assert_near, lines, message, refusal, table, table_like, trained};
use crate::{ErrorCode, Label, LossName, WarningCode};

#[test]
fn rows_without_a_label_are_left_out_with_a_warning() {
    let model = trained(
        "area,price\n1,70\n2,\n3,70\n4,\n5,70\n",
        json!({ "target": "price", "algorithm": "gbdt" }),
    );
    assert!(message(model.warnings(), WarningCode::BlankLabels).starts_with("2 rows"));
    assert_eq!(model.predict(&table_like(&model, "area\n2\n")).unwrap().values, [70.0]);
}

#[test]
fn the_loss_and_the_order_of_classes_follow_the_labels() {
    let of = |labels: &[&str], loss: Option<&str>| {
        let text = lines("x,y", 12, |row| format!("{},{}", row % 5, labels[row % labels.len()]));
        let mut json = json!({ "target": "y", "algorithm": "gbdt", "iterations": 1 });
        loss.inspect(|&loss| json["loss"] = loss.into());
        let model = trained(&text, json);
        (
            model.options().loss.unwrap(),
            model.classes().iter().map(Label::to_string).collect::<Vec<_>>().join(" "),
        )
    };
    assert_eq!(of(&["10", "9"], None), (LossName::Logistic, "9 10".into()));
    assert_eq!(of(&["10", "9", "-1"], None), (LossName::Squared, String::new()));
    assert_eq!(of(&["10", "9", "-1"], Some("softmax")), (LossName::Softmax, "-1 9 10".into()));
    assert_eq!(of(&["pear", "Plum", "äpple"], None), (LossName::Softmax, "Plum pear äpple".into()));
}

#[test]
fn a_class_with_one_row_trains_even_with_validation() {
    let text = lines("x,y", 41, |row| {
        format!("{},{}", row % 2, if row == 40 { "rare" } else { ["a", "b"][row % 2] })
    });
    let model = trained(&text, json!({ "target": "y", "algorithm": "gbdt", "validation": 0.3 }));
    assert_eq!(model.classes().len(), 3);
    assert_eq!(model.held_out().unwrap().accuracy, Some(1.0));
}

#[test]
fn labels_that_cannot_train_are_refused_by_name() {
    let refused = |text: &str, loss: &str| refusal(text, json!({ "target": "y", "loss": loss }));
    assert!(
        refused("x,y\n1,a\n2,a\n", "softmax").to_string().contains("Every row has the label \"a\"")
    );
    assert!(refused("x,y\n1,a\n2,b\n3,c\n", "logistic").to_string().contains("`softmax`"));
    assert!(refused("x,y\n1,a\n2,b\n", "squared").to_string().contains("needs numbers"));
    assert!(refused("x,y\n1,4\n2,-1\n", "poisson").to_string().contains("line 3 is -1"));
    assert_eq!(refused("x,y\n1,1e200\n2,0\n", "squared").code(), ErrorCode::BadLabel);
    let words = lines("x,y", 3000, |row| format!("{row},w{row}"));
    assert_eq!(refusal(&words, json!({ "target": "y" })).code(), ErrorCode::Limit);
}

#[test]
fn bad_weights_and_offsets_name_their_row() {
    let refused = |cells: [&str; 2], part: &str| {
        refusal(
            &format!("x,extra,y\n1,{},3\n2,{},4\n3,0,9\n", cells[0], cells[1]),
            json!({ "target": "y", part: "extra" }),
        )
    };
    assert!(refused(["1", "-2"], "weight").to_string().contains("line 3 is -2"));
    assert!(refused(["1", ""], "weight").to_string().contains("line 3 is missing"));
    assert_eq!(refused(["0", "0"], "weight").code(), ErrorCode::BadWeight);
    assert!(refused(["", "1"], "offset").to_string().contains("line 2 is missing"));
}

#[test]
fn evaluating_names_the_labels_that_training_never_saw() {
    let model = trained("x,y\n1,low\n2,high\n", json!({ "target": "y", "algorithm": "gbdt" }));
    let error = model.evaluate(&table_like(&model, "x,y\n1,low!\n2,high!\n"), None).unwrap_err();
    assert_eq!(error.code(), ErrorCode::UnseenLabel);
    assert!(error.to_string().contains("\"low!\" and \"high!\""), "{error}");
}

#[test]
fn zero_and_minus_one_are_the_same_lower_class() {
    let file = |lower: &str| {
        lines("", 30, |row| {
            format!("{} | {}", if row % 3 == 0 { "1" } else { lower }, ["a", "b"][row % 2])
        })
    };
    let [zero, minus] =
        ["0", "-1"].map(|lower| trained(&file(lower), json!({ "algorithm": "cd" })));
    assert_eq!(minus.classes(), [Label::Number(-1.0), Label::Number(1.0)]);
    let data = table(&file("0"));
    assert_eq!(zero.predict_proba(&data).unwrap(), minus.predict_proba(&data).unwrap());
    assert_eq!(minus.evaluate(&data, None).unwrap().metrics.rows, 30);
}

#[test]
fn the_huber_threshold_follows_the_spread_of_the_target() {
    // The median is 3000, and the median distance from it 1000, whatever the outlier.
    let text = "x,y\n1,1000\n2,2000\n3,3000\n4,4000\n5,900000\n";
    let model = trained(text, json!({ "target": "y", "algorithm": "gbdt", "loss": "huber" }));
    assert_near(model.options().huber_delta.unwrap(), 1.35 * 1482.6, 1e-9);
}

#[test]
fn a_matrix_without_the_offsets_of_training_is_refused() {
    use crate::{Carried, Table};
    let matrix = |offsets| {
        let carried = Carried { labels: Some(vec![1.0, 2.0, 3.0]), offsets, weights: None };
        Table::from_dense(&[1.0, 2.0, 3.0], 1, carried).unwrap()
    };
    let with_offsets = matrix(Some(vec![100.0; 3]));
    let options = crate::testing::options(json!({ "algorithm": "cd" }));
    let saved = crate::train(&with_offsets, &options).unwrap().save().unwrap();
    let model = crate::Model::load(&saved).unwrap();
    assert!(model.predict(&with_offsets).unwrap().warnings.is_empty());
    let error = model.predict(&matrix(None)).unwrap_err();
    assert_eq!((error.code(), error.option()), (ErrorCode::MissingColumn, Some("offsets")));
}

#[test]
fn totals_get_a_prediction_but_do_not_count_in_a_score() {
    let text = "shop,area,sold\na,10,1\nb,20,2\nc,40,4\nTotal,70,7\n";
    let model = trained(text, json!({ "target": "sold", "algorithm": "cd" }));
    let again = table_like(&model, text);
    assert_eq!(model.predict(&again).unwrap().values.len(), 4);
    assert_eq!(model.evaluate(&again, None).unwrap().metrics.rows, 3);
}
