//! Types, decimal marks, markers and date orders, decided for whole columns.

use super::*;
use crate::error::WarningCode::{Ambiguous, BoundedValues, InfiniteValues, StrayValues};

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
    assert_eq!(types(&numbers_then(40, &["unknown"; 30]))[1], "number");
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
    use crate::table::CellOf::{Boolean, Date, Number, Text};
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
    for other in ["LA SEU", "La Seu.", "La\u{a0}Seu", "Ｌａ Ｓｅｕ"] {
        let table = column_table(&["La Seu", "Köln", other]);
        assert_eq!(column(&table, 1)[2], other);
        assert_warns(&table, WarningCode::SimilarCategories, None, other);
    }
    let distinct = ["Müller", "Möller", "Aa", "aa", "C++", "C--"];
    assert_column(&distinct, "category", json!(distinct));
}

fn column_of(written: impl IntoIterator<Item = String>) -> Table {
    let written: Vec<String> = written.into_iter().collect();
    column_table(&written.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn an_accent_is_the_same_composed_or_not() {
    let table = column_table(&["Bern", "Zu\u{308}rich", "Zürich", "Bern"]);
    assert_eq!(column(&table, 1), json!(["Bern", "Zürich", "Zürich", "Bern"]));
    assert_eq!(task::finish(table.summary())[1].distinct, Some(2));
}

#[test]
fn one_odd_cell_among_many_is_the_stray() {
    let thousands = || (0..200).map(|n| format!("{},000", 20 + n));
    for odd in ["45,00", "1.234,56", "12%"] {
        let table = column_of(thousands().chain([odd.to_owned()]));
        let values = column(&table, 1);
        assert_eq!((&values[0], &values[200]), (&json!(20_000), &json!(null)), "{odd}");
        assert!(codes(&table).contains(&StrayValues));
    }
    let measures = column_of(thousands().chain(["0,125".to_owned()]));
    assert_eq!(column(&measures, 1)[0], 20, "three places, like the others, are a proof");

    let firsts = (0..120).map(|n| format!("01/{:02}/{}", n % 12 + 1, 2010 + n / 12));
    let table = column_of(firsts.chain(["04/25/2020".to_owned()]));
    assert_eq!(column(&table, 1)[1], "2010-02-01");
    assert_warns(&table, StrayValues, Some("dateOrder"), "04/25/2020");
}

#[test]
fn firsts_of_months_are_not_days_of_january() {
    let day_first = column_of((1..=12).map(|month| format!("01/{month:02}/2024")));
    let month_first = column_of((1..=12).map(|month| format!("{month:02}/01/2024")));
    for table in [day_first, month_first] {
        assert_eq!(column(&table, 1)[11], "2024-12-01");
        assert_warns(&table, Ambiguous, Some("dateOrder"), "is read as 2024-02-01");
    }
}

#[test]
fn a_column_never_loses_most_of_its_cells_to_become_numbers() {
    let table = numbers_then(30, &["unknown"; 40]);
    assert_eq!(types(&table)[1], "category");
    assert_warns(&table, Ambiguous, Some("types"), "\"unknown\" (line 32)");
}

#[test]
fn what_is_nearly_numbers_or_dates_says_so() {
    let unknown_unit = column_of((90..130).map(|n| format!("{n} mmHg")));
    assert_warns(&unknown_unit, Ambiguous, Some("types"), "\"90 mmHg\" (line 2)");
    let abridged =
        column_of((100..160).map(|n| format!("{n}{}", if n % 3 == 0 { "k" } else { "" })));
    assert_warns(&abridged, Ambiguous, Some("types"), "\"102k\" (line 4)");
    let dates = (1..=25).map(|day| format!("2024-03-{day:02}"));
    let table = column_of(dates.chain(vec!["pending".to_owned(); 40]));
    assert_warns(&table, Ambiguous, Some("types"), "look like dates");
}

#[test]
fn bounds_among_numbers_are_read_as_those_numbers() {
    let table =
        column_table(&["<5", "< 5", "<5", "<5", "<5", "<5", "0", "23", "7", "9", "12", "85+"]);
    assert_eq!(column(&table, 1), json!([5, 5, 5, 5, 5, 5, 0, 23, 7, 9, 12, 85]));
    assert_warns(&table, BoundedValues, Some("types"), "\"<5\" (line 2)");
    let classes = ["<30", ">30", "NO"].repeat(5);
    assert_column(&classes, "category", json!(classes));
}

#[test]
fn times_that_no_clock_shows_are_amounts() {
    assert_column(&["16:16", "28:35", "1:02:11", "NA"], "number", json!([976, 1715, 3731, null]));
    assert_column(&["23:10", "24:05"], "number", json!([1390, 1445]));
    assert_column(&["1:23.5", "-0:31.25"], "number", json!([83.5, -31.25]));
    assert_column(&["16:16", "0:00"], "date", json!(["16:16:00", "00:00:00"]));
}

#[test]
fn two_digit_years_run_without_a_jump() {
    for (first, last) in [(1945, 2000), (1922, 2004), (1950, 1965), (2021, 2050), (1995, 2026)] {
        let table = column_of((first..=last).map(|year| format!("25/12/{:02}", year % 100)));
        let expected: Vec<_> = (first..=last).map(|year| format!("{year}-12-25")).collect();
        assert_eq!(column(&table, 1), json!(expected));
    }
}

#[test]
fn a_column_has_one_sort_of_date() {
    assert_column(&["1780-01", "1780-02"], "date", json!(["1780-01-01", "1780-02-01"]));
    assert_column(&["31-Jan", "1-Feb"], "date", json!(["2000-01-31", "2000-02-01"]));
    assert_column(&["Jan-23", "Feb-23"], "date", json!(["2023-01-01", "2023-02-01"]));
    let january = column_of((1..=31).map(|day| format!("Jan-{day:02}")));
    assert_eq!(column(&january, 1)[4], "2000-01-05");
    assert_column(&["1000-01", "1100-02"], "category", json!(["1000-01", "1100-02"]));
    assert_column(&["Set 1", "Set 2"], "category", json!(["Set 1", "Set 2"]));
    let table = column_table(&["10:42", "2019/01/01", "2019/01/02", "2019/01/03"]);
    assert_eq!(column(&table, 1)[0], json!(null));
    assert_warns(&table, StrayValues, Some("types"), "\"10:42\" (line 2)");
}

#[test]
fn counts_since_1970_are_dates_where_the_type_says_so() {
    let text = "s,ms,stamp\n1700000000,1700000000000,20231114221320\n\
                1700006400,-86400000,20231115000000\n1700006400,1700006400000,202311150000\n";
    let table =
        table_with(text, json!({ "types": { "s": "date", "ms": "date", "stamp": "date" } }));
    let time = "2023-11-14T22:13:20";
    assert_eq!(cells(&table)[0], json!([format!("{time}Z"), format!("{time}Z"), time]));
    assert_eq!(cells(&table)[1], json!(["2023-11-15", "1969-12-31", "2023-11-15"]));
    assert_eq!(table.warnings, []);
}

#[test]
fn a_rare_spelling_in_a_long_column_is_not_missed() {
    let days = (0..9000).map(|n| format!("2024-03-{:02}", n % 28 + 1));
    let table = column_of(days.chain(["03/04/2024".to_owned()]));
    assert_eq!(table.column_info()[1].missing, 0);
    assert_warns(&table, Ambiguous, Some("dateOrder"), "(line 9002)");
}

#[test]
fn typed_columns_read_as_their_spelling_does() {
    let row = |rate, at| [("rate", Cell::Percent(rate)), ("at", Cell::LocalTime(at))];
    let typed = of_rows(&[&row(12.5, 0.0), &row(7.0, 9e5)], None);
    let spelled = table("rate,at\n12.5%,1970-01-01\n7%,1970-01-01 00:15\n");
    assert_eq!(cells(&typed), cells(&spelled));
    assert_eq!(typed.schema().columns[1], spelled.schema().columns[1]);
}

#[test]
fn strings_that_share_words_are_text_and_keys_are_not() {
    let shops = ["TESCO", "Shell", "AMZN"];
    let sorted = column_of((0..3000).map(|n| format!("{}*{}", shops[n / 1000], 48_000 + n)));
    assert_eq!(types(&sorted)[1], "text");
    assert_eq!(types(&column_of((0..60).map(|n| format!("CUST-{n}"))))[1], "category");
    assert_eq!(types(&column_of((0..60).map(|n| format!("{}*7", shops[n % 3]))))[1], "category");
}
