//! What a table of coefficients leaves out and refuses. tests/export/linear.test.js compares its
//! numbers with statsmodels'.

use serde_json::{Value, json};

use super::with;
use crate::num::mix;
use crate::testing::{assert_near, lines, message, table_like, trained};
use crate::{ErrorCode, Estimates, Result, WarningCode};

fn draw(row: usize, stream: u64) -> u64 {
    mix(stream, row as u64) % 100
}

fn summary(text: &str, more: Value, references: &[(&str, &str)]) -> Result<Estimates> {
    let model = trained(text, with(&json!({ "target": "y", "algorithm": "cd", "l2": 0 }), more));
    let references: Vec<_> = references.iter().map(|&(a, b)| (a.into(), b.into())).collect();
    model.summary(&table_like(&model, text), &references)
}

fn names(table: &Estimates) -> String {
    table.rows.iter().map(|row| &row.feature[..]).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_log_odds_ratio_of_a_two_by_two_table_has_woolfs_error() {
    let text = "arm,y,n\nold,0,30\nold,1,10\nnew,0,12\nnew,1,8\n";
    let error = (1.0_f64 / 30.0 + 1.0 / 10.0 + 1.0 / 12.0 + 1.0 / 8.0).sqrt();
    for (references, listed, sign) in
        [(&[][..], "intercept arm=new", 1.0), (&[("arm", "new")], "intercept arm=old", -1.0)]
    {
        let table = summary(text, json!({ "weight": "n" }), references).unwrap();
        assert_eq!((&names(&table)[..], &table.warnings[..]), (listed, &[][..]));
        assert_near(table.rows[1].estimate, sign * 2.0_f64.ln(), 1e-10);
        assert_near(table.rows[1].standard_error, error, 1e-10);
    }
    let table = summary(text, json!({ "weight": "n", "intercept": false }), &[]).unwrap();
    assert_eq!(names(&table), "arm=new arm=old");
    for wrong in [("arms", "new"), ("arm", "neww")] {
        let error = summary(text, json!({ "weight": "n" }), &[wrong]).unwrap_err();
        assert!(error.to_string().contains("Did you mean"), "{error}");
    }
}

#[test]
fn collinear_columns_are_named_and_shared_blanks_count_once() {
    let text = lines("a,b,c,total,one,y", 40, |row| {
        let [a, b, c, y] = [1, 2, 3, 4].map(|stream| draw(row, stream));
        format!("{a},{b},{c},{},1,{y}", a + 2 * c + 5)
    });
    let error = summary(&text, json!({}), &[]).unwrap_err();
    let faults = r#""total" follows from "a" and "c"; "one" is the same in every row"#;
    assert!(error.code() == ErrorCode::Collinear && error.to_string().contains(faults), "{error}");
    assert!(summary(&text, json!({ "ignore": ["total", "one"] }), &[]).is_ok());

    let text = lines("a,b,y", 40, |row| match row % 8 {
        0 => format!(",,{}", draw(row, 3)),
        _ => format!("{},{},{}", draw(row, 1), draw(row, 2), draw(row, 3)),
    });
    let table = summary(&text, json!({}), &[]).unwrap();
    assert_eq!(names(&table), "intercept a a=(missing) b");
    assert!(message(&table.warnings, WarningCode::Collinear).contains("b=(missing)"));
}

#[test]
fn it_warns_of_infinite_estimates_and_of_a_model_of_other_rows() {
    let text = lines("x,shop,y", 90, |row| {
        let shop = ["a", "a", "b", "c"][row % 4];
        format!("{},{shop},{}", draw(row, 1), u8::from(shop == "c" || draw(row, 2) < 50))
    });
    let table = summary(&text, json!({ "iterations": 50 }), &[]).unwrap();
    assert!(message(&table.warnings, WarningCode::Separable).contains(r#"for "shop=c","#));

    let line = |slope| lines("x,y", 30, |x| format!("{x},{}", slope * x as u64 + draw(x, 1)));
    let model = trained(&line(1), json!({ "target": "y", "algorithm": "cd", "l2": 0 }));
    let table = model.summary(&table_like(&model, &line(9)), &[]).unwrap();
    assert!(message(&table.warnings, WarningCode::NotConverged).contains("held some out"));
}

#[test]
fn a_model_that_maximises_no_likelihood_is_refused_with_the_remedy() {
    let text = lines("x,y", 40, |row| format!("{},{}", draw(row, 1), draw(row, 2)));
    for (more, option) in [
        (json!({ "l2": 0.1 }), "l2"),
        (json!({ "l1": 0.1 }), "l2"),
        (json!({ "l2": "cv" }), "l2"),
        (json!({ "algorithm": "gbdt", "iterations": 2 }), "algorithm"),
        (json!({ "loss": "huber" }), "loss"),
    ] {
        let error = summary(&text, more, &[]).unwrap_err();
        assert_eq!((error.code(), error.option()), (ErrorCode::Unsupported, Some(option)));
    }
    let error = summary("x,y\n1,2.5\n2,3.5\n", json!({ "loss": "squared" }), &[]).unwrap_err();
    assert_eq!(error.code(), ErrorCode::TooFewRows);
}
