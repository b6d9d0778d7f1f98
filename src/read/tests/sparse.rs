//! Vowpal Wabbit and LibSVM text. Expected hashes are those of VW 9.11 at 24 bits.

use super::*;
use crate::error::ErrorCode;
use crate::limits::MAX_NAMES;
use crate::table::{Body, HashedRows};

fn hashed(table: &Table) -> &HashedRows {
    let Body::Hashed(rows) = &table.body else { panic!("read as {}", table.format()) };
    rows
}

fn features(table: &Table, row: usize) -> Vec<(u32, f32)> {
    let namespaces = hashed(table).namespaces(row);
    let pairs = namespaces.flat_map(|namespace| namespace.hashes.iter().zip(namespace.values));
    pairs.map(|(hash, &value)| (hash & 0xff_ffff, value)).collect()
}

#[test]
fn features_hash_as_in_vw() {
    for (line, expected) in [
        ("1 | tea cup:0.5", &[(9754108, 1.0), (12615527, 0.5)][..]),
        ("1 |menu tea 17:2", &[(7303819, 1.0), (10832972, 2.0)]),
        ("1 |menu:2 tea:-1.5 milk:0 |42 7", &[(7303819, -3.0), (49, 1.0)]),
        ("1 |menu size:large :3 :4", &[(11439833, 1.0), (10832955, 3.0), (10832956, 4.0)]),
        ("1 |größe klein tea tea", &[(11007424, 1.0), (3061143, 1.0), (3061143, 1.0)]),
    ] {
        assert_eq!(features(&table(line), 0), expected, "{line}");
    }
}

#[test]
fn the_header_gives_label_weight_and_offset() {
    let table = table("1 |a x\n-1 2 'id |a x\n\n0.5 3 -0.25 id|a x\r\n|a x\nrow9\t2 |a x");
    let expected =
        [json!([1, -1, 0.5, null, 2]), json!([1, 2, 3, 1, 1]), json!([0, 0, -0.25, 0, 0])];
    assert_eq!([0, 1, 2].map(|position| column(&table, position)), expected);
    assert_eq!(codes(&table), []);
}

#[test]
fn a_number_that_vw_would_lose_is_pointed_out() {
    let tagged = table("1 3 |a x\n1 3|a x\n");
    assert_eq!(tagged.carried.weights, Some(vec![3.0, 1.0]));
    assert_warns(&tagged, WarningCode::NumericTag, None, "On line 2, a number touches the bar");
    assert_warns(&table("1 |a x\n1\t|a x\n"), WarningCode::NumericTag, None, "On line 2, a tab");
}

#[test]
fn names_are_remembered_up_to_the_cap() {
    let table = table("1 |shop s1 kind:cafe | 7:2\n");
    assert_eq!(column(&table, 1), json!(["shop^s1:1 shop^kind:cafe:1 7:2"]));
    assert_eq!(hashed(&table).namespace_names, ["shop", ""]);
    assert_eq!(hashed(&table).namespaces(0).map(|n| n.initial).collect::<Vec<_>>(), b"s ");

    let many = self::table(&(0..MAX_NAMES + 10).map(|n| format!("1 | {n}\n")).collect::<String>());
    let last = MAX_NAMES as u32 - 1;
    assert_eq!(hashed(&many).names.get(last), Some(last.to_string().as_str()));
    assert_eq!(hashed(&many).names.get(last + 1), None);
    assert_eq!(features(&many, MAX_NAMES + 9), [(last + 10, 1.0)]);
}

#[test]
fn libsvm_keeps_its_indices() {
    let table = table("# made by hand\n+1 qid:3 7:0.5 2:1e2 4:0 # note\n-1\n0:3\t1:1\n");
    assert_eq!(cells(&table), json!([[1, "2:100 7:0.5"], [-1, ""], [null, "0:3 1:1"]]));
    assert!(matches!(&table.body, Body::Sparse(matrix) if matrix.columns == 8));
}

#[test]
fn a_bad_line_is_refused_with_its_line_and_column() {
    for (good, bad, position, words) in [
        ("1 |a x", "yes |a x", 1, "not a label"),
        ("1 |a x", "1 2 3 4 |a x", 7, "fourth"),
        ("1 |a x", "1 |é size:3kg", 11, "\"3kg\""),
        ("1 |a x", "1 |a x:nan", 8, "finite"),
        ("1 |a x", "1 |a x:1e39", 8, "single precision"),
        ("1 |a x", "1 |a x: 3", 9, "space"),
        ("1 |a x", "1 |a x:", 7, "no value"),
        ("1 |a x", "1 |a:b x", 6, "finite"),
        ("1 |a x", "hello", 1, "no bar"),
        ("1 |a x", "1:0.5 2:1 |a x", 1, "cost-sensitive"),
        ("1 |a x", "1:2:0.4 |a x", 1, "bandit"),
        ("1 |a x", "shared |a x", 1, "multi-line"),
        ("1 1:1", "1 2:1 x:1", 7, "index:value"),
        ("1 1:1", "1 2:abc", 5, "\"abc\""),
        ("1 1:1", "1 2:1 2:3", 1, "twice"),
        ("cat |a x:1", "1 |a x", 1, "labels above are words"),
        ("1 |a x", "ccb shared |a x", 1, "(ccb)"),
        ("1 1:1", "1,2 3:1", 1, "multi-label"),
    ] {
        let error = refusal(format!("{good}\r\n\r\n{bad}\r\n{good}\r\n"));
        assert_eq!((error.code(), error.line()), (ErrorCode::BadLine, Some(3)), "{error}");
        assert_eq!(json!(error)["column"], position, "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn the_format_is_told_from_the_contents() {
    for (text, format) in [
        ("1 | red round\n0 | blue\n", "vw"),
        ("|a x\n", "vw"),
        ("| red | round\n", "vw"),
        ("'id |a x\n", "vw"),
        ("1|f x:2\n0|f y:1\n", "vw"),
        ("1|fruit red\n", "vw"),
        ("0.5 1 ABC/2009|T ABC |f t1:-0.02\n", "vw"),
        ("1 3:1 10:1\n0\n", "libsvm"),
        ("1\t3:1\n0\t4:0.5\n", "libsvm"),
        ("3:1 10:1\n", "libsvm"),
        ("cat |pet furry\ndog |pet loud\n", "vw"),
        ("spam | buy now\nham | see you\nspam | win\n", "vw"),
        ("1 7,north|a x\n0 8,south|a y\n", "vw"),
        ("1 'a,b;c|a x:1\n", "vw"),
        ("-1:0.5 3:1\n1:2 4:1\n", "libsvm"),
        ("name | town\nAda | Oslo\nBob | Oslo\n", "csv"),
        ("red |a x\nblue |b y\n", "vw"),
        ("name |age\nAda |30\n", "csv"),
        ("a|b\n1|2\n", "csv"),
        ("a | b\n1 | 2\n3 | 4\n", "csv"),
        ("1|2|3\n4|5|6\n", "csv"),
        ("1 | 2 | 3\n4 | 5 | 6\n", "csv"),
        ("1|New York\n2|San Jose\n", "csv"),
        ("id|note\n1|ratio a:2\n2|b:3\n", "csv"),
        ("n,note\n1,this |that\n", "csv"),
        ("n\tat\n1\t12:30\n2\t13:45\n", "csv"),
        ("1,12:30\n2,13:45\n", "csv"),
    ] {
        assert_eq!(table(text).format(), format, "{text:?}");
    }
}

#[test]
fn labels_may_be_words_and_tags_are_kept() {
    let table = table("cat |a x\n\ndog 2 'b,1 |a y\n|a x\ncat 7,c|a x\n|a y\n");
    assert_eq!(column(&table, 0), json!(["cat", "dog", null, "cat", null]));
    assert_eq!(column(&table, 1), json!([1, 2, 1, 1, 1]));
    let tags: Vec<&str> = table.annotations.tags.as_ref().unwrap().iter().collect();
    assert_eq!(tags, ["", "b,1", "", "7,c", ""]);
    assert_eq!([0, 1, 4].map(|row| table.places.name(row)), ["line 1", "line 3", "line 6"]);
}

#[test]
fn bandit_files_are_refused_by_name() {
    let error = refusal("ccb shared |user a\nccb action |item b\nccb slot 0:0:0.5 |slot c\n");
    assert!(error.to_string().contains("(ccb)"), "{error}");
}

#[test]
fn a_first_pair_is_a_label_and_its_weight_where_the_file_shows_it() {
    for (text, expected) in [
        ("-1:0.5 3:1\n1:2 4:1\n", json!([[-1, 0.5, "3:1"], [1, 2, "4:1"]])),
        ("2.5:3 4:1\n7 5:1\n", json!([[2.5, 3, "4:1"], [7, 1, "5:1"]])),
        ("0:2 2:1\n1:3 1:7\n", json!([[0, 2, "2:1"], [1, 3, "1:7"]])),
        ("1:2 qid:4 3:1\n", json!([[1, 2, "3:1"]])),
        ("1:2 3:1\n3:4 5:1\n", json!([["1:2 3:1"], ["3:4 5:1"]])),
        ("0:2 1:1\n0:4 1:3\n", json!([["0:2 1:1"], ["0:4 1:3"]])),
    ] {
        let table = table(text);
        assert_eq!((cells(&table), codes(&table)), (expected, vec![]), "{text:?}");
    }
    let unclear = "0:2 3:1\n1:0.5 4:1\n";
    assert_eq!(column(&table(unclear), 0), json!([0, 1]));
    assert_warns(&table(unclear), WarningCode::Ambiguous, Some("labelWeights"), "label:weight");
    let settled = table_with(unclear, json!({ "labelWeights": false }));
    assert_eq!(cells(&settled), json!([["0:2 3:1"], ["1:0.5 4:1"]]));
}

#[test]
fn new_lines_have_weights_as_the_training_lines_had() {
    let schema = table("0:2 2:1\n1:3 1:7\n").schema();
    let like = |text: &str| {
        cells(&crate::read::read_like(text.as_bytes(), &Default::default(), Some(&schema)).unwrap())
    };
    assert_eq!(like("1:2 2:5\n"), json!([[1, 2, "2:5"]]));
    assert_eq!(like("1 2:5\n"), json!([[1, "2:5"]]));
    assert_eq!(like("2:5\n"), json!([["2:5"]]));
}
