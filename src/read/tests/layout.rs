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
    assert_eq!(names(&table("ham\tso  late\nspam\twin  now\nham\tsee  you\n")), ["c0", "c1"]);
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
        format!("{CLEAN}Source: the city\n"),
        format!("{CLEAN}\nSource: the city, 2024\nDraft\n\n"),
        format!("{CLEAN},,\n\"Rents are net, per month\",,\n"),
    ] {
        assert_clean(&text, &[SkippedRows]);
    }
    assert_eq!(table("a,b\nx,1\ny,2\n,\nSource: a guess,\n").rows(), 2);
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
    assert_eq!(table("text,y\nso late,1\nwell ahead of time\n").rows(), 2);
    assert_eq!(table("text,y\nit came a day too late,1\nre: my parcel,\n").rows(), 2);
}

#[test]
fn quotes_that_are_not_doubled_are_read_where_nothing_else_fits() {
    let text = r#"n,a|1,"say \"hi\" now"|2,"12\""|3,"C:\"|4,"x"|"#.replace('|', "\n");
    assert_eq!(column(&table(&text), 1), json!(["say \"hi\" now", "12\"", "C:\\", "x"]));
    assert_eq!(cells(&table("a,n\n\"3\" pipe\",1\n")), json!([["3\" pipe", 1]]));
    assert_eq!(cells(&table("a\tn\n\"Hi,\" I said\t1\n")), json!([["\"Hi,\" I said", 1]]));
}

fn like(text: &str, training: &str) -> Table {
    crate::read::read_like(text.as_bytes(), &Default::default(), Some(&table(training).schema()))
        .unwrap()
}

/// Thirty rows, with the cells that `row` gives for each number.
fn rows_of(row: impl Fn(usize) -> String) -> String {
    (0..30).map(|number| row(number) + "\n").collect()
}

#[test]
fn an_empty_row_is_a_row_unless_it_ends_the_table() {
    let expected = json!([[null, null], [1, 1], [null, null], [3, 1]]);
    for text in
        ["a,b\n,\n1,1\n , \n\n3,1\n,\n,,,\n", "a\tb\n\t\n1\t1\n\t\n3\t1\n\t\n", ",\n1,1\n,\n3,1\n"]
    {
        assert_eq!(
            (cells(&table(text)), codes(&table(text))),
            (expected.clone(), vec![]),
            "{text:?}"
        );
    }
    assert_eq!(like("a,b\n1,1\n,\n3,1\n", "a,b,y\n1,2,3\n").rows(), 3);
    assert_eq!(like("a,b,c\nSan Jose,1,2\n,,\nNew York,,\n", "a,b,c\nx,1,2\n").rows(), 3);
}

#[test]
fn commas_in_titles_and_names_do_not_choose_the_separator() {
    let body = rows_of(|n| format!("{};{n},25", ["Graz", "Linz"][n % 2]));
    for title in ["", "Sales\n", "Sales, March\n", "Sales, March, net\nDraft, unchecked\n"] {
        for name in ["Sum", "Sum, EUR", "Sum, net, EUR"] {
            let table = table(&format!("{title}Town;{name}\n{body}"));
            assert_eq!(names(&table), ["Town", name], "{title:?}");
            assert_eq!((table.rows(), &cells(&table)[3]), (30, &json!(["Linz", 3.25])));
        }
    }
    for title in ["Firms, 2024\n\n", "Firms, by size\nDraft\n", "Firms, by size, in full,\n"] {
        assert_eq!(names(&table(&format!("{title}firm,n\nEni,1\nBP,2\nIP,3\n"))), ["firm", "n"]);
    }
    assert_eq!(names(&table("firm, n\nEni,1\nBP,2\n")), ["firm", "n"]);
    assert_eq!(names(&table("id,list\n1,2;3;4\n2,5;6;7\n")), ["id", "list"]);
    assert_eq!(names(&table("name,list\nx,1;2\ny,3;4\n")), ["name", "list"]);
}

#[test]
fn a_padded_title_goes_even_above_a_table_of_words() {
    let body = rows_of(|n| format!("{},{},w{n}", ["red", "blue"][n % 2], ["a", "b", "c"][n % 3]));
    for title in ["Visits,,\n", ",Our visits,\n", "Visits,,\nBy team,,\n", "Owner:,Ada,\n"] {
        let table = table(&format!("{title}team,host,code\n{body}"));
        assert_eq!((names(&table), table.rows()), (vec!["team", "host", "code"], 30), "{title:?}");
    }
    assert_eq!(names(&table("Visits,,\nteam,host,code\nred,a,x\n")), ["team", "host", "code"]);
}

#[test]
fn a_header_of_several_rows_names_the_columns() {
    let ticks = rows_of(|n| {
        format!("{n},{},{},{}", ["Tea", ""][n % 2], ["Milk", "", ""][n % 3], ["No", "Yes"][n % 2])
    });
    let numbers = rows_of(|n| format!("r{n},{n}.5,7,{n},8"));
    for (header, body, expected) in [
        ("id,Drinks,,Fed?\n,Tea,Milk,Answer\n", &ticks, "id|Drinks Tea|Drinks Milk|Fed? Answer"),
        (",Size,,Age,\nid,min,max,min,max\n", &numbers, "id|Size min|Size max|Age min|Age max"),
        ("id,In,,Out,\n,2020,2021,2020,2021\n", &numbers, "id|In 2020|In 2021|Out 2020|Out 2021"),
        (",A,A,B,B\n,x,y,x,y\nid,,,,\n", &numbers, "id|A x|A y|B x|B y"),
        ("id,a,b,c,d\n,kg,kg,m,s\n", &numbers, "id|a|b|c|d"),
    ] {
        let text = format!("{header}{body}");
        let found = table(&text);
        assert_eq!((names(&found).join("|").as_str(), found.rows()), (expected, 30));
        assert_warns(&found, Ambiguous, Some("headerRows"), "Lines 1 to");
        let settled = table_with(&text, json!(found.settled_options()));
        assert_eq!((names(&settled), codes(&settled)), (names(&found), vec![]));
        let one = like(&format!("{header}{}\n", body.lines().next().unwrap()), &text);
        assert_eq!((names(&one), one.rows()), (names(&found), 1), "{header:?}");
    }
    assert_eq!(table(&format!("id,a,b,c,d\n,-,-,m,-\n{numbers}")).rows(), 30);
    assert_eq!(table("a,b\n-,-\n1,2\n3,4\n").rows(), 3);
    let units = format!("id,a,b,c,d\n,kg,kg,m,s\n{numbers}");
    assert_eq!(table_with(&units, json!({ "headerRows": 1 })).rows(), 31);
    assert_eq!(like(&units, &format!("id,a,b,c,d\n{numbers}")).rows(), 31);
}

#[test]
fn row_names_as_r_writes_them_are_a_first_column() {
    for text in [
        "\"size\" \"kind\"\n\"p\" 1.5 \"a b\"\n\"q\" 2 \"c\"\n",
        "\"size\",\"kind\"\n\"p\",1.5,\"a b\"\n\"q\",2,\"c\"\n",
        "size\tkind\np\t1.5\ta b\nq\t2\tc\n",
        "size,kind\np,1.5,a b\nq,2,c\n",
        "  size  kind\np  1.5   a b\nq    2     c\n",
    ] {
        let table = table(text);
        assert_eq!(names(&table), ["unnamed_0", "size", "kind"], "{text:?}");
        assert_eq!(cells(&table), json!([["p", 1.5, "a b"], ["q", 2, "c"]]), "{text:?}");
    }
    for text in ["item,price\nfig,1,50\nkiwi,2,25\n", "name,age\nLee, Al,30\nKay, Jo,41\n"] {
        assert_eq!(refusal(text).code(), crate::ErrorCode::RaggedRow, "{text:?}");
    }
}

#[test]
fn cells_left_off_the_end_of_a_row_are_missing() {
    let body =
        rows_of(|n| if n == 4 { "i4;1,5;1;sale".into() } else { format!("i{n};1,5;{}", n % 3) });
    for title in ["", "Stock;March\n"] {
        let table = table(&format!("{title}item;price;left;note\n{body}"));
        assert_eq!(names(&table), ["item", "price", "left", "note"]);
        assert_eq!(
            cells(&table).as_array().unwrap()[3..5],
            [json!(["i3", 1.5, 0, null]), json!(["i4", 1.5, 1, "sale"])]
        );
        assert!(table.warnings.iter().any(|warning| warning.message.contains("29 in all")));
    }
    let last = table("town,a,b\nSan Jose,1,2\n#N/A,3\nNew York\n");
    assert_eq!(column(&last, 1), json!([1, 3, null]));
    assert_warns(&last, Ambiguous, None, "2 in all, first on line 3");
}

#[test]
fn single_quotes_hold_cells_where_the_file_uses_them_so() {
    let text = "'name','n'\n'Lee, Al',1\n'O''Neil',2\n'O\\'Hara',3\n'O'Dea',4\n\"O'Shea\",5\n";
    assert_eq!(names(&table(text)), ["name", "n"]);
    assert_eq!(column(&table(text), 0), json!(["Lee, Al", "O'Neil", "O'Hara", "O'Dea", "O'Shea"]));
    assert_eq!(column(&table("name,n\n'red',1\n'blue',2\n"), 0), json!(["red", "blue"]));
    assert_eq!(column(&table("name,n\nred,1\n'a, b',2\n"), 0), json!(["red", "a, b"]));
    let apostrophes = "name,n\n'Tis,1\ndogs',2\n'n',3\n";
    assert_eq!(column(&table(apostrophes), 0), json!(["'Tis", "dogs'", "'n'"]));
    assert_eq!(column(&like("name,n\n'n',3\n", apostrophes), 0), json!(["'n'"]));
    assert_eq!(column(&like("name,n\n'a',3\nb,4\n", text), 0), json!(["a", "b"]));
}

#[test]
fn columns_may_be_aligned_by_spaces() {
    for text in [
        "town  size  rent\nÅre   30.5   900\nŁódź  41    1250\nOslo         700\n",
        "town size rent\n Åre 30.5  900\nŁódź   41 1250\nOslo       700\n",
        "town  size  rent\nÅre  30,5  900\nŁódź  41  1250\nOslo  NA  700\n",
        "town\tsize  rent\nÅre\t\t30.5 900\nŁódź\t41 1250\nOslo\tNA 700\n",
    ] {
        assert_clean(text, &[]);
    }
    let spaced = table(
        "Stays, by town\n\
         home town   arrived           nights spent\n\
         ----------  ----------------  ------------\n\
         New York    2024-01-05 10:00         1,200\n\
         Oslo        2024-01-06 11:30\n\
         Rio Branco  2024-01-07 09:15           3.5\n",
    );
    assert_eq!(names(&spaced), ["home town", "arrived", "nights spent"]);
    assert_eq!(column(&spaced, 0), json!(["New York", "Oslo", "Rio Branco"]));
    assert_eq!(column(&spaced, 2), json!([1200, null, 3.5]));
    let flush_right = table("id       kind\n 1 dried kelp\n 2       salt\n13         ox\n");
    assert_eq!(column(&flush_right, 1), json!(["dried kelp", "salt", "ox"]));
    assert_eq!(names(&table("\"a\" \"b\"\n\"1\" 5 7\n\"2\" 6 8\n")), ["unnamed_0", "a", "b"]);
    let commas = "who  stage       n  m\nAl   old, 1 egg  1  2\nBo   new, 2 egg  3  4\nCy   old, 1 egg  5  6\n";
    assert_eq!(names(&table(commas)), ["who", "stage", "n", "m"]);
    assert_eq!(names(&table("pet   food\ncat   dry fish\ndog   bones\n")), ["pet", "food"]);
    assert_eq!(refusal("a b c\n1 2 3\n4 5 6\n10 8\n7 8 9\n1 2 3\n").line(), Some(4));
}
