//! Files as people save them: separators, line ends, titles, headers and footers.

use super::*;
use crate::error::WarningCode::{Ambiguous, RenamedColumn, SkippedRows};

const CLEAN: &str = "town,size,rent\nÅre,30.5,900\nŁódź,41,1250\nOslo,,700\n";

#[track_caller]
fn assert_clean(text: &str, warnings: &[WarningCode]) {
    let table = table(text);
    assert_eq!(names(&table), ["town", "size", "rent"], "{text:?}");
    let expected = json!([["Åre", 30.5, 900], ["Łódź", 41, 1250], ["Oslo", null, 700]]);
    assert_eq!(cells(&table), expected, "{text:?}");
    assert_eq!(codes(&table), warnings, "{text:?}");
}

#[test]
fn ways_of_saving_give_the_clean_table() {
    for text in [
        CLEAN.to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("\n \n{CLEAN}\n\n"),
        format!("{CLEAN},,\n,,\n"),
        format!("{CLEAN}\x1a"),
        format!("sep=;\r\n{}", CLEAN.replace(',', ";")),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', "\n  \n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', ",,,\n"),
        CLEAN.replacen('\n', ",\n", 1),
        CLEAN.replace("0\n", "0,\n"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ", "),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\" , \""))).collect(),
    ] {
        assert_clean(&text, &[]);
    }
}

#[test]
fn what_stands_above_the_table_is_passed_over_with_a_warning() {
    for above in [
        "Rents\n",
        "Rents,,\n,,\n",
        "Rents, 2024\n\n",
        "# Exported: 2024-01-05\n# By: the \"rents\" tool\n",
        "# one, two, three\n",
        "\"Rents\" in 2024\n\n",
        "Account:,1234\nPeriod:,March\n\n",
        "Place,Values,\n",
        "Rents, Q1, 2024\n",
        "com.example.rents,6313005,4\n",
        ",,\n,Rents,\n",
    ] {
        let text = format!("{above}{CLEAN}");
        assert_clean(&text, &[SkippedRows]);
        assert_eq!(table(&text).settled_options().skip_rows, Some(above.lines().count() as u32));
        assert_eq!(codes(&table_with(&text, json!({ "skipRows": above.lines().count() }))), []);
    }
}

#[test]
fn a_narrow_title_goes_even_above_a_header_that_is_in_doubt() {
    let years = table("Source,WDI,\n\nCountry,Code,1960,1961,\nChad,TCD,1.5,2,\nPeru,PER,3,4,\n");
    assert_eq!(names(&years), ["Country", "Code", "1960", "1961"]);
    assert_eq!(names(&table("My survey\nname,colour\nAda,red\nBob,red\n")), ["name", "colour"]);
}

#[test]
fn rows_that_resemble_titles_or_comments_stay() {
    assert_eq!(names(&table("#,name\n1,a\n2,b\n")), ["#", "name"]);
    assert_eq!(column(&table("colour,n\n#f00,1\n#0f0,2\n"), 0), json!(["#f00", "#0f0"]));
    assert_eq!(table("a,,\nb,1,2\nc,3,4\n").rows(), 2);
    assert_eq!(table("1,,\n2,1,2\n3,3,4\n").rows(), 3);
    assert_eq!(names(&table("a,,c\n1,2,3\nx,y,z\n4,5,6\n7,8,9\n")), ["a", "unnamed_1", "c"]);
}

#[test]
fn quotes_hold_separators_line_breaks_and_quotes() {
    let text = "a,b\r\n\"x, \"\"y\"\"\",1\r\n\"two\r\nlines\",2\r\n12\" pipe,3\r\n5' 3\",4\r\n";
    assert_eq!(column(&table(text), 0), json!(["x, \"y\"", "two\r\nlines", "12\" pipe", "5' 3\""]));
}

#[test]
fn the_delimiter_is_the_one_that_explains_the_rows() {
    assert_eq!(cells(&table("7,5;0,25;1\n8,1;0,5;0\n")), json!([[7.5, 0.25, 1], [8.1, 0.5, 0]]));
    assert_eq!(cells(&table("n,tags\n1,a;b\n2,c;d\n")), json!([[1, "a;b"], [2, "c;d"]]));
    assert_eq!(cells(&table("1,a|b\n2,c|d\n")), json!([[1, "a|b"], [2, "c|d"]]));
    assert_eq!(cells(&table(" 1.5   2 3\n40.5  5 6 \n")), json!([[1.5, 2, 3], [40.5, 5, 6]]));
    assert_eq!(cells(&table("name age city\nAda 30 Oslo\n")), json!([["Ada", 30, "Oslo"]]));
    assert_eq!(cells(&table_with("a:b\n1:2\n", json!({ "delimiter": ":" }))), json!([[1, 2]]));
}

#[test]
fn one_column_stays_one_column() {
    assert_eq!(cells(&table("price\n1,5\n2\n3,25\n")), json!([[1.5], [2], [3.25]]));
    assert_eq!(cells(&table("full name\nAda L\nAlan T\n")), json!([["Ada L"], ["Alan T"]]));
    assert_eq!(cells(&table("note\na;b\nc\nd\n")), json!([["a;b"], ["c"], ["d"]]));
    assert_eq!(cells(&table("5\n6\n")), json!([[5], [6]]));
    let gap = table("x\n1\n\n2\n\"\"\n");
    assert_eq!(cells(&gap), json!([[1], [2], [null]]));
    assert_warns(&gap, SkippedRows, None, "line 3");
}

#[test]
fn a_header_is_told_from_data() {
    for (text, has_header, sure) in [
        ("a,b\n1,2\n", true, true),
        ("1,2\n3,4\n", false, true),
        ("39,Clerk\n50,Cook\n", false, true),
        ("?,2\n3,4\n", false, true),
        ("2024-01-01,a\n2024-01-02,b\n", false, true),
        ("text,label\nhello,a\nbye,a\n", true, true),
        ("red,a\nblue,b\nred,a\nred,b\nblue,a\n", false, true),
        ("hello,a\nbye,b\nagain,a\n", false, false),
        ("country,2019,2020\nNorway,5.5,7\n", true, false),
        ("0,1,2\n0.5,0.1,0.7\n", true, false),
        (",0,1\n0,1.5,2.5\n1,3.5,4\n", true, false),
        ("0,1,2\n4,1,7\n", false, true),
        ("dose,10,20,50\n1,2,3,4\n", true, false),
    ] {
        let table = table(text);
        assert_eq!(table.settled_options().header, Some(has_header), "{text:?}");
        assert_eq!(codes(&table).contains(&Ambiguous), !sure, "{text:?}");
    }
    assert_eq!(names(&table_with("1,2\n3,4\n", json!({ "header": true }))), ["1", "2"]);
    assert_eq!(table_with("a,b\nc,d\n", json!({ "header": false })).rows(), 2);
}

#[test]
fn names_become_distinct_and_are_otherwise_kept() {
    let repeated = table(",a,a,a_2,a\n1,2,3,4,5\n");
    assert_eq!(names(&repeated), ["unnamed_0", "a", "a_3", "a_2", "a_4"]);
    assert_warns(&repeated, RenamedColumn, None, "\"a\" (column 3) became \"a_3\"");
    let odd = table("\"mass, dry [g]\",a:b,größe,__proto__\n1,2,3,4\n");
    assert_eq!(names(&odd), ["mass, dry [g]", "a:b", "größe", "__proto__"]);
}

#[test]
fn a_totals_row_is_named_and_can_be_settled() {
    let text = format!("{CLEAN}Total,71.5,2850\n");
    assert_clean(&text, &[SkippedRows]);
    assert_warns(&table(&text), SkippedRows, Some("skipFooter"), "line 5");
    for (skip, rows) in [(0, 4), (1, 3)] {
        let settled = table_with(&text, json!({ "skipFooter": skip }));
        assert_eq!((settled.rows(), codes(&settled)), (rows, vec![]));
    }
    for last in ["Total,3,4", "Yhteensä,71.5,2850"] {
        let kept = table(&format!("{CLEAN}{last}\n"));
        assert_eq!(kept.rows(), 4);
        assert_warns(&kept, Ambiguous, Some("skipFooter"), "line 5");
    }
    assert_eq!(codes(&table("firm,n\nTotal,1\nShell,2\nTotal,3\n")), []);
    assert_eq!(codes(&table("n\n1\n2\n3\n")), []);
}

#[test]
fn a_footer_of_any_shape_can_be_skipped() {
    let text = format!("{CLEAN}\nSource: \"the\" city\n(3 rows)\n\n");
    assert_eq!(cells(&table_with(&text, json!({ "skipFooter": 2 }))), cells(&table(CLEAN)));
}

#[test]
fn a_lone_extra_separator_is_pointed_out() {
    let table = table("a,b,c\n1,x,\n2,y,z,\n3,w,\n");
    assert_warns(&table, Ambiguous, None, "line 3");
}

#[test]
fn lines_that_are_not_rows_are_passed_over_with_a_warning() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    for text in [
        format!("{header}\n----,----,----\n{rows}"),
        format!("{header}\n{}", rows.replacen('\n', "\n# checked, twice\n", 1)),
        format!("{header}\n{}", rows.replacen('\n', &format!("\n\u{feff}{header}\r\n"), 1)),
        format!("{CLEAN}(3 rows)\n"),
        format!("{CLEAN}\nSource: the city, 2024\nDraft\n\n"),
        format!("{CLEAN},,\n\"Rents are net, per month\",,\n"),
    ] {
        assert_clean(&text, &[SkippedRows]);
    }
    assert_clean(&format!("```csv\n{CLEAN}```\n"), &[SkippedRows; 2]);
    let shell = format!("{header}\n-----+---+--\n{rows}(3 rows)\n\n").replace(',', " | ");
    assert_clean(&shell, &[SkippedRows; 2]);
}

#[test]
fn rows_that_resemble_notes_stay() {
    assert_eq!(table("a,b,c\nx,1,2\nNew York,,\n").rows(), 2);
    assert_eq!(table("text,y\r\r\nso late,1\r\r\non time,\r\r\n").rows(), 2);
    assert_eq!(table(&format!("text,y,z\n\n{}", "on time,,\n\n".repeat(50))).rows(), 50);
    assert_eq!(table("a,b,c\n1,2,3\n4,5,\"Dear Sir\n\nmy flat is cold\"\n").rows(), 2);
    assert_eq!(table("name\nAda\nname\n").rows(), 2);
}

#[test]
fn quotes_that_are_not_doubled_are_read_where_nothing_else_fits() {
    let text = r#"n,a|1,"say \"hi\" now"|2,"12\""|3,"C:\"|4,"x"|"#.replace('|', "\n");
    assert_eq!(column(&table(&text), 1), json!(["say \"hi\" now", "12\"", "C:\\", "x"]));
    assert_eq!(cells(&table("a,n\n\"3\" pipe\",1\n")), json!([["3\" pipe", 1]]));
    assert_eq!(cells(&table("a\tn\n\"Hi,\" I said\t1\n")), json!([["\"Hi,\" I said", 1]]));
}
