//! Types, decimal marks, markers and date orders, decided for whole columns.

use super::*;
use crate::error::WarningCode::{Ambiguous, InfiniteValues, StrayValues};

#[track_caller]
fn assert_column(written: &[&str], kind: &str, expected: Value) {
    let table = column_table(written);
    assert_eq!((types(&table)[1].as_str(), column(&table, 1)), (kind, expected));
    assert_eq!(table.warnings, []);
}

/// `count` different decimals, then `last`.
fn numbers_then(count: usize, last: &[&str]) -> Table {
    let numbers: Vec<String> = (0..count).map(|n| format!("{n}.50")).collect();
    column_table(
        &numbers.iter().map(String::as_str).chain(last.iter().copied()).collect::<Vec<_>>(),
    )
}

#[test]
fn the_decimal_mark_belongs_to_the_column() {
    assert_column(&["1,234", "2,5"], "number", json!([1.234, 2.5]));
    assert_column(&["1,234", "2.5"], "number", json!([1234, 2.5]));
    assert_column(&["1.234", "2.345,6"], "number", json!([1234, 2345.6]));
    assert_column(&["1.234", "0.125"], "number", json!([1.234, 0.125]));
    assert_column(&["$1,234", "($2,000)"], "number", json!([1234, -2000]));
    assert_eq!(cells(&table("a;b\n1.234;0,5\n")), json!([[1234, 0.5]]));
    assert_eq!(cells(&table("a;b\n1,234;0.5\n")), json!([[1234, 0.5]]));
}

#[test]
fn an_open_decimal_mark_names_its_option() {
    for (text, value) in
        [("a;b\n1,234;1\n", 1.234), ("a;b\n1.234;1\n", 1.234), ("a\tb\n1,234\t1\n", 1234.0)]
    {
        let table = table(text);
        assert_eq!(column(&table, 0)[0].as_f64(), Some(value));
        assert_warns(&table, Ambiguous, Some("decimal"), "could be");
    }
    let settled = table_with("a;b\n1.234;1\n", json!({ "decimal": "," }));
    assert_eq!((cells(&settled), codes(&settled)), (json!([[1234, 1]]), vec![]));
}

#[test]
fn every_number_is_the_double_that_its_text_gives() {
    for written in [
        ["0.1", "-0.07", "250", "0.30"],
        ["1700000001", "1700000002", "0", "-1"],
        ["0.1234567890123456789", "1e-7", "-2.5E+300", "123456789012345678901234.5"],
        ["4294967295", "-4294967295", "0.000000000000000000000001", "-0"],
    ] {
        let read: Vec<f64> = serde_json::from_value(column(&column_table(&written), 1)).unwrap();
        assert_eq!(read, written.map(|text| text.parse::<f64>().unwrap()));
    }
}

#[test]
fn a_few_stray_words_are_missing_and_named_by_line() {
    let table = numbers_then(50, &["about 5", "7", "tbd"]);
    assert_eq!((types(&table)[1].as_str(), table.column_info()[1].missing), ("number", 2));
    assert_warns(&table, StrayValues, Some("types"), "\"about 5\" (line 52) and \"tbd\" (line 54)");
    assert_eq!(types(&numbers_then(30, &["unknown"; 40]))[1], "number");
    let ratings = [&["1", "2", "3"].repeat(20)[..], &["five", "refused", "n.d."]].concat();
    assert_warns(&column_table(&ratings), StrayValues, Some("types"), "\"five\" (line 62)");
    let shifted = self::table("a,b\n\"x\ny\",1\n\nz,2\nz,3\nz,4\nz,oops\n");
    assert_warns(&shifted, StrayValues, Some("types"), "(line 8)");
}

#[test]
fn numbers_among_many_words_are_categories_and_say_so() {
    let words: Vec<String> = (0..20).map(|n| format!("PC {n}")).collect();
    let table = numbers_then(40, &words.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(column(&table, 1)[1], "1.50");
    assert_warns(&table, Ambiguous, Some("types"), "\"PC 0\" (line 42)");
    let rooms = ["1", "2", "3+"].repeat(5);
    assert_column(&rooms, "category", json!(rooms));
}

#[test]
fn a_last_row_that_makes_codes_loses_no_spelling() {
    let mut written = ["1.50", "12", "-0", "1e3", "1,000", "$5", "+4"].repeat(6000);
    written.push("007");
    assert_column(&written, "category", json!(written));
    let long = ["12", "9007199254740993", "123456789012345678901234567890"];
    assert_column(&long, "category", json!(long));
    assert_column(&["9007199254740992"], "number", json!([9_007_199_254_740_992_i64]));
}

#[test]
fn markers_are_missing_where_the_column_supports_it() {
    assert_column(
        &["1", "NA", "n/a", "-", "None", "#DIV/0!", "", "?"],
        "number",
        json!([1, null, null, null, null, null, null, null]),
    );
    assert_column(
        &["Gold", "None", "-", "?", "NULL"],
        "category",
        json!(["Gold", "None", "-", null, null]),
    );
    assert_column(&["01234", "NA", "1234"], "category", json!(["01234", null, "1234"]));
    let from_r = table("sex,region,mass\nmale,NA,1\nNA,EU,NA\n");
    assert_eq!(cells(&from_r), json!([["male", "NA", 1], [null, "EU", null]]));
    assert_eq!(from_r.column_info().iter().map(|c| c.missing).collect::<Vec<_>>(), [1, 0, 1]);
}

#[test]
fn the_missing_option_replaces_the_markers() {
    let text = "a,b\n-999,?\n-999.0,x\n3,gone\n";
    let table = table_with(text, json!({ "missing": ["-999", "gone"] }));
    assert_eq!(cells(&table), json!([[null, "?"], [null, "x"], [3, null]]));
}

#[test]
fn infinities_are_missing_with_a_warning() {
    let table = column_table(&["1", "inf", "-Infinity", "1e999"]);
    assert_eq!(column(&table, 1), json!([1, null, null, null]));
    assert_warns(&table, InfiniteValues, None, "\"1e999\" (line 5)");
}

#[test]
fn spellings_of_yes_and_no_fold_into_the_commonest() {
    assert_column(
        &["Yes", "yes", "Y", "Yes", "no", "FALSE", "no", "NA"],
        "category",
        json!(["Yes", "Yes", "Yes", "Yes", "no", "no", "no", null]),
    );
    assert_column(&["y", "Y", "Y", "N"], "category", json!(["Y", "Y", "Y", "N"]));
    assert_column(
        &["true", "1", "true", "0", "false", "false"],
        "category",
        json!(["true", "true", "true", "false", "false", "false"]),
    );
    for kept in [&["F", "N", "Y"][..], &["Yes", "Y", "maybe"], &["Yes", "No", "None"]] {
        assert_column(kept, "category", json!(kept));
    }
}

#[test]
fn units_must_agree() {
    assert_column(&["12%", "7.5 %"], "number", json!([12, 7.5]));
    assert_warns(&column_table(&["12%", "0.5"]), Ambiguous, None, "per cent");
    assert_warns(&column_table(&["$1", "$2", "$3", "€4"]), StrayValues, Some("types"), "€4");
    assert_column(&["$ 5.00", "$ -"], "number", json!([5, 0]));
    for mixed in [["1 kg", "2 lb"], ["1,5", "2.5"]] {
        assert_eq!(column(&column_table(&mixed), 1), json!(mixed));
        assert_warns(&column_table(&mixed), Ambiguous, Some("types"), "numbers of one kind");
    }
}

#[test]
fn the_date_order_belongs_to_the_column() {
    assert_column(
        &["03/04/2024", "13/04/2024", "NA"],
        "date",
        json!(["2024-04-03", "2024-04-13", null]),
    );
    assert_column(&["03/04/2024", "04/13/2024"], "date", json!(["2024-03-04", "2024-04-13"]));
    assert_column(&["03.04.2024"], "date", json!(["2024-04-03"]));
    assert_eq!(column(&table("a,b\n03/04/2024,25/04/2024\n"), 0), json!(["2024-04-03"]));

    let text = "a,b\n03/04/2024,1\n05/06/2024,2\n";
    assert_warns(&table(text), Ambiguous, Some("dateOrder"), "(line 2) is read as 2024-03-04");
    let settled = table_with(text, json!({ "dateOrder": "dmy" }));
    assert_eq!(
        (column(&settled, 0), codes(&settled)),
        (json!(["2024-04-03", "2024-06-05"]), vec![])
    );

    let mixed = column_table(&["13/04/2024", "14/04/2024", "01/04/2024", "04/15/2024"]);
    assert_warns(&mixed, StrayValues, Some("dateOrder"), "\"04/15/2024\" (line 5)");
}

#[test]
fn eight_digits_are_a_date_only_if_the_name_and_every_cell_say_so() {
    let table = table("OrderDate,order,days\n20240131,20240131,20240131\n20240201,20240201,7\n");
    assert_eq!(cells(&table)[0], json!(["2024-01-31", 20240131, 20240131]));
}

#[test]
fn sentences_are_text_and_repeated_phrases_are_not() {
    let sentences: Vec<String> = (0..30).map(|n| format!("where is my card number {n}")).collect();
    assert_eq!(
        types(&column_table(&sentences.iter().map(String::as_str).collect::<Vec<_>>()))[1],
        "text"
    );
    let phrases = ["less than one hour from the ocean", "near the bay"].repeat(50);
    assert_eq!(types(&column_table(&phrases))[1], "category");
}

#[test]
fn the_types_option_wins() {
    let given = json!({ "types": { "a": "category", "b": "number", "c": "date", "d": "text" } });
    let table = table_with("a,b,c,d\n1.50,007,20240131,x\n", given);
    assert_eq!(cells(&table), json!([["1.50", 7, "2024-01-31", "x"]]));
    assert_eq!(types(&table), ["category", "number", "date", "text"]);
}

#[test]
fn many_like_warnings_fold_into_one() {
    let header: Vec<String> = (0..100).map(|n| format!("x{n}")).collect();
    let table = table(&format!("{}\n{}\n", header.join(";"), ["1,234"; 100].join(";")));
    assert_eq!(table.warnings.len(), 21);
    assert_eq!(table.warnings.iter().map(|warning| warning.columns.len()).sum::<usize>(), 100);
}

#[test]
fn row_objects_read_as_cells_do_and_keep_their_own_types() {
    use Cell::{Boolean, Date, Number, Text};
    let table = of_rows(
        &[
            &[
                ("n", Text(" 1,5 ")),
                ("ok", Boolean(true)),
                ("at", Date(86_400_000.0)),
                ("zip", Number(1234.0)),
            ],
            &[("zip", Text("0123")), ("n", Number(1.234)), ("late", Text("x"))],
            &[("ok", Boolean(false)), ("at", Text("2024-01-31")), ("n", Number(f64::NAN))],
        ],
        None,
    );
    assert_eq!(names(&table), ["n", "ok", "at", "zip", "late"]);
    let expected = json!([
        [1.5, true, "1970-01-02", "1234", null],
        [1.234, null, null, "0123", "x"],
        [null, false, "2024-01-31", null, null],
    ]);
    assert_eq!(cells(&table), expected);
}

#[test]
fn a_summary_counts_every_value() {
    let summary = json!(task::finish(table("n,w\n1,a\n3,b\n3,b\n,b\n").summary()));
    assert_eq!(
        summary[0],
        json!({ "histogram": { "edges": [1.0, 2.0, 3.0, 4.0], "counts": [1, 0, 2], "max": 3.0 } })
    );
    let top = json!([{ "value": "b", "count": 3 }, { "value": "a", "count": 1 }]);
    assert_eq!(summary[1], json!({ "top": top, "distinct": 2 }));
}

#[test]
fn shields_and_invisible_marks_around_a_cell_are_dropped() {
    let table = table("zip,n,at\n=\"01234\",\u{200e}-5,0000-00-00\n=\"\",7\u{200b},2024-01-31\n");
    assert_eq!(cells(&table), json!([["01234", -5, null], [null, 7, "2024-01-31"]]));
    assert_eq!(table.warnings, []);
}

#[test]
fn categories_that_look_alike_stay_apart_with_a_warning() {
    for other in ["LA SEU", "La Seu.", "La\u{a0}Seu", "Ｌａ Ｓｅｕ", "Ko\u{308}ln"] {
        let table = column_table(&["La Seu", "Köln", other]);
        assert_eq!(column(&table, 1)[2], other);
        assert_warns(&table, WarningCode::SimilarCategories, None, other);
    }
    let distinct = ["Müller", "Möller", "Aa", "aa", "C++", "C--"];
    assert_column(&distinct, "category", json!(distinct));
}
