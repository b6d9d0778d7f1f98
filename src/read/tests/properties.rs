//! Properties over seeded random input.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::num::{Random, parallel};
use crate::read::values::float;
use crate::table::Body;

pub fn config() -> Config {
    Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn write_csv(rows: &[Vec<String>], delimiter: &str, line_end: &str, quote_all: bool) -> String {
    let cell = |text: &String| {
        let plain = !quote_all
            && !text.is_empty()
            && !text.contains(['"', '\n', '\r'])
            && !text.contains(delimiter);
        if plain { text.clone() } else { format!("\"{}\"", text.replace('"', "\"\"")) }
    };
    rows.iter()
        .map(|row| row.iter().map(cell).collect::<Vec<_>>().join(delimiter) + line_end)
        .collect()
}

fn dialect() -> impl Strategy<Value = (&'static str, &'static str, bool)> {
    (select(&[",", ";", "\t", "|"][..]), select(&["\n", "\r\n", "\r"][..]), any::<bool>())
}

/// Pieces that mean something to one of the readers.
const PIECES: &[&str] = &[
    ",",
    ";",
    "\t",
    "|",
    " ",
    "\n",
    "\n",
    "\r",
    "\"",
    "#",
    ":",
    "'",
    "-",
    ".",
    "0",
    "1",
    "23",
    "e",
    "a",
    "NA",
    "é",
    "/",
    "%",
    "$",
    "(",
    ")",
    "2024",
    "Total",
    "yes",
    "sep=",
    "\u{feff}",
    "Mar",
    "99999999999999999999",
    "qid:",
    "inf",
];

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_cells_come_back_as_written(
        rows in prop::collection::vec(prop::collection::vec("[-0-9.,;|eE$\"\t\r\n aé苹:/]{0,24}", 3), 1..20),
        (delimiter, line_end, quote_all) in dialect(),
    ) {
        let trimmed = |row: &Vec<String>| row.iter().map(|cell| cell.trim().to_owned()).collect();
        let rows: Vec<Vec<String>> = rows.iter().map(trimmed).collect();
        let given = json!({
            "delimiter": delimiter, "header": false, "missing": [], "skipRows": 0, "skipFooter": 0,
            "types": { "c0": "category", "c1": "text", "c2": "category" },
        });
        let table = table_with(&write_csv(&rows, delimiter, line_end, quote_all), given);
        let or_null = |cell: &String| Some(cell.clone()).filter(|cell| !cell.is_empty());
        let expected: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(or_null).collect()).collect();
        prop_assert_eq!(cells(&table), json!(expected));
    }

    #[test]
    fn any_table_is_recognised_and_comes_back_the_same(
        rows in prop::collection::vec(
            (prop::num::f64::NORMAL, prop::option::of(-99_999..99_999), "w[a-z,;|\"\n ]{0,9}z", 0..4_000_000_000u32),
            1..30,
        ),
        (delimiter, line_end, quote_all) in dialect(),
    ) {
        let mut written = vec![["double", "cents", "word", "time"].map(String::from).to_vec()];
        let mut expected = Vec::new();
        for (double, cents, word, seconds) in rows {
            let (cents, time) = (cents.map(|c| f64::from(c) / 100.0), crate::table::iso_date(seconds.into()));
            let amount = cents.map(|cents| format!("{cents:.2}")).unwrap_or_default();
            written.push(vec![format!("{double:e}"), amount, word.clone(), time.clone()]);
            expected.push(json!([double, cents, word, time]));
        }
        let table = table(&write_csv(&written, delimiter, line_end, quote_all));
        prop_assert_eq!(json!(table.preview(usize::MAX)), json!(expected));
    }

    #[test]
    fn a_number_is_the_same_whatever_follows_it(
        text in "-?[0-9]{0,9}\\.?[0-9]{0,9}(e-?[0-9])?",
        rest in "[ ,:|/é][0-9.]{0,12}",
    ) {
        let expected = text.parse::<f64>().ok();
        let scanned = float::scan(format!("{text}{rest}").as_bytes(), 0);
        prop_assert_eq!(scanned, expected.map(|value| (value, text.len())));

        let window = format!("{text}{rest:12}");
        let window = window.as_bytes().first_chunk().unwrap();
        if let Some(short) = float::Short::of(window, text.len()) {
            prop_assert_eq!(Some(short.value()), expected);
        }
    }

    /// Words between spaces are read many bytes at once, and words between tabs one by one.
    #[test]
    fn sparse_features_are_the_same_between_spaces_and_between_tabs(
        (format, words) in prop_oneof![
            (Just("vw"), prop::collection::vec("[0-9]{0,3}[a-zé|]{0,30}(:-?[0-9]{1,9}\\.?[0-9]{0,5}(e4?1)?)?", 1..5)),
            (Just("libsvm"), prop::collection::vec("-?[0-9]{1,10}:-?[0-9]{1,9}\\.?[0-9]{0,5}(e4?1|#)?", 1..3)),
        ],
    ) {
        let read_between = |gap: &str| {
            let start = if format == "vw" { "1 |a" } else { "1" };
            let text = format!("{start} {}{gap}\n{:60}", words.join(gap), "");
            let table = read(text.as_bytes(), &options(json!({ "format": format })))?;
            Ok::<_, Error>(match &table.body {
                Body::Hashed(rows) => format!("{:?} {}", rows.features(0), cells(&table)),
                other => format!("{other:?}"),
            })
        };
        prop_assert_eq!(read_between(" "), read_between("\t"));
    }

    #[test]
    fn any_bytes_give_a_table_or_an_error_whatever_the_chunks(
        bytes in prop_oneof![
            1 => prop::collection::vec(any::<u8>(), 0..60),
            9 => prop::collection::vec(select(PIECES), 0..40).prop_map(|p| p.concat().into_bytes()),
        ],
        size in 1..9usize,
    ) {
        for given in [json!({}), json!({ "format": "csv" }), json!({ "format": "vw" }), json!({ "format": "libsvm" })] {
            let options = options(given);
            let whole = read(&bytes, &options);
            prop_assert_eq!(outcome(&whole), outcome(&in_chunks(&bytes, size, &options)));
            if let Ok(table) = whole {
                prop_assert!(table.columns().iter().all(|column| column.values.len() == table.rows()));
            }
        }
    }
}

/// Blocks and batches end within quotes and between CR and LF here, and pages and dictionaries fill.
#[test]
fn a_long_file_is_the_same_at_any_chunk_size_and_thread_count() {
    let mut random = Random::new(3, 0);
    let notes = ["plain", "1,2,3,x\r\n4,5,6,y\r\n7,8,9,z", "\"q\",\n\"", "Łódź"];
    let rows: Vec<Vec<String>> = (0..70_000)
        .map(|row| {
            let (id, note) = (format!("u{}", row % 68_000), notes[random.below(4)].to_owned());
            vec![id, (random.uniform() * 1e3).to_string(), format!("0{}", random.below(500)), note]
        })
        .collect();
    let text = format!("id,x,code,note\r\n{}", write_csv(&rows, ",", "\r\n", false));
    let expected = rows.iter().map(|r| json!([r[0], r[1].parse::<f64>().unwrap(), r[2], r[3]]));
    let expected: Value = expected.collect();
    for (threads, size) in [(1, 1), (2, 65_537), (5, usize::MAX)] {
        let read = || in_chunks(text.as_bytes(), size, &ReadOptions::default());
        let table = parallel::with_threads(threads, read).unwrap();
        assert!(
            json!(table.preview(usize::MAX)) == expected,
            "{threads} threads, chunks of {size}"
        );
        assert_eq!(task::finish(table.summary())[0].distinct, Some(68_000));
    }
}
