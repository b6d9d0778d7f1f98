//! What is refused, and what the refusal says.

use super::*;
use crate::error::ErrorCode::{self, *};
use crate::limits::{MAX_CELL_BYTES, MAX_COLUMNS, MAX_LINE_BYTES};

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, code: ErrorCode, line: Option<u64>, words: &str) {
    let error = refusal(bytes);
    assert_eq!((error.code(), error.line()), (code, line), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn a_stray_quote_is_refused_where_it_opens() {
    assert_refused("item,y\n\"oak,1\nlamp,0\n\"pine\" desk,1\n", BadQuote, Some(2), "line 4");
    assert_refused("item,y\nlamp,0\nrug,\"1\n", BadQuote, Some(3), "character 5");
    assert_refused("\"item,y\nlamp,0\nrug,1\n", BadQuote, Some(1), "never closes");
}

#[test]
fn a_ragged_row_is_refused_by_its_line() {
    assert_refused("a,b\n1,2\n\n3,4,5\n6,7\n", RaggedRow, Some(4), "3 cells, but the header has 2");
    assert_refused("a,b,c\r\"x\ry\",2,3\r4,5,6,7\r", RaggedRow, Some(4), "quotes");
    assert_refused("a,b\n1,2,3\n4,5,6\n", RaggedRow, Some(2), "as R writes");
    assert_refused("a;b\n1\n2\n", RaggedRow, Some(2), "1 cell,");
    assert_refused("1,2\n3,4,5\n6,7,8\n", RaggedRow, Some(2), "the first row has 2");
    assert_refused(
        format!("a,b\n{}3,4,5\n", "1,2\r\n".repeat(500_000)),
        RaggedRow,
        Some(500_002),
        "3 cells",
    );
}

#[test]
fn a_file_without_rows_is_refused() {
    for text in ["", "\n \n", "\u{feff}", ",,\n", "a,b\n"] {
        assert_refused(text, EmptyData, None, "no rows");
    }
}

#[test]
fn other_encodings_name_the_option() {
    assert_refused(b"town,y\nOslo,1\nK\xf6ln,2\n", Encoding, Some(3), "`encoding`");
    assert_refused(b"a\0,\0b\0\n\x001\0,\x002\0", Encoding, None, "utf-16le");
    assert_refused(b"\xfe\xff\0a", Encoding, None, "utf-16be");
}

#[test]
fn other_kinds_of_file_are_refused_by_name() {
    assert_refused(b"PK\x03\x04\x14\0xl/workbook.xml", BinaryFile, None, "Excel workbook");
    assert_refused(b"PK\x03\x04\x14\0data.csv", BinaryFile, None, "ZIP archive");
    assert_refused(b"PAR1\x15\x04", BinaryFile, None, "Parquet");
    assert_refused(b"%PDF-1.7\n", BinaryFile, None, "PDF");
    assert_refused((0..=255).collect::<Vec<u8>>(), BinaryFile, None, "binary");
    assert_refused(format!("a,b\n{}\0\n", "1,2\n".repeat(400)), BinaryFile, Some(402), "zero byte");
    assert_refused("[\n  {\"a\": 1}\n]", InvalidSource, None, "JSON");
    assert_refused("<!DOCTYPE html>\n<p>Not found", InvalidSource, None, "HTML");
    assert_refused(
        "% Irises\n\n@RELATION iris\n@ATTRIBUTE a real\n@DATA\n5.1\n",
        InvalidSource,
        None,
        "ARFF",
    );
}

#[test]
fn input_past_a_limit_is_refused_before_it_has_all_come() {
    let megabytes_taken = |start: &str, filler: &[u8], code| {
        let mut reader = Reader::new(&ReadOptions::default(), None).unwrap();
        reader.push(start.as_bytes()).unwrap();
        let chunk = filler.repeat((1 << 20) / filler.len());
        let refused = (0..200).find_map(|count| Some((count, reader.push(&chunk).err()?)));
        let (count, error) = refused.unwrap();
        assert_eq!((error.code(), error.line()), (code, Some(5)), "{error}");
        count
    };
    let rows = "a,b\n1,2\n1,2\n1,2\n";
    assert!(megabytes_taken(rows, b"x", Limit) <= 1 + (MAX_LINE_BYTES >> 20));
    assert!(megabytes_taken("\n\na,b\n1,2\n", b"x", Limit) <= 1 + (MAX_LINE_BYTES >> 20));
    assert_refused("1 1:1\n\n1 99999999999:1\n", Limit, Some(3), "index");
    let open_quote = format!("{rows}\"");
    assert!(
        megabytes_taken(&open_quote, b"1234567,1234567\n", Limit) <= 3 * (MAX_CELL_BYTES >> 20)
    );
    assert_refused(format!("a,b\n1,{}\n", "x".repeat(MAX_CELL_BYTES + 1)), Limit, Some(2), "\"b\"");
    assert_refused("x".repeat(MAX_CELL_BYTES + 1), Limit, Some(1), "name");
    assert_refused("1,".repeat(MAX_COLUMNS) + "1\n", Limit, Some(1), "100000 columns");
}

#[test]
fn options_that_cannot_apply_are_refused() {
    let error = |json| read(b"size,y\n1,2\n", &options(json)).unwrap_err();
    assert_eq!(error(json!({ "delimiter": ",," })).code(), InvalidOption);
    assert_eq!(error(json!({ "encoding": "latin1" })).code(), InvalidOption);
    assert_eq!(error(json!({ "skipRows": 9 })).code(), EmptyData);
    let misspelt = error(json!({ "types": { "Size": "category" } }));
    assert_eq!(misspelt.code(), MissingColumn);
    assert!(misspelt.to_string().contains("Did you mean \"size\""), "{misspelt}");
}
