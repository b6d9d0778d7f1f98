//! Each quick way through the reader gives what the plain way gives.

use std::collections::BTreeSet;

use jiff::civil;
use proptest::prelude::*;

use super::properties::config;
use super::*;
use crate::options::{ColumnType, DateOrder};
use crate::read::cells::form::{self, Outline};
use crate::read::cells::{Digits, Templates, decimals};
use crate::read::convert;
use crate::read::values::date::{self, Layout};
use crate::table::{ColumnSpec, Strings, Values};

/// Dates in numbers, valid or not, with the usual ends and some odd ones.
const DATES: &str = "([12][0-9]{3}[-/.][01]?[0-9][-/.][0-3]?[0-9]|[0-3]?[0-9][-/.][01]?[0-9][-/.]([12][09])?[0-9]{2})\
    (( |T|, |_)[0-2]?[0-9]:[0-6][0-9](:[0-6][0-9]([.,][0-9]{1,10})?)?( ?[AP]M|Z| UTC| CET| ?[-+][0-2][0-9](:?[0-6][0-9])?)?)?";

/// `text` with other digits, which are most often small.
fn with_digits(text: &str, part: std::ops::Range<usize>, digits: &[u8]) -> String {
    let mut digits = digits.iter().cycle();
    let change = |(at, letter): (usize, char)| match digits.next() {
        Some(&digit) if part.contains(&at) && letter.is_ascii_digit() && digit < 10 => {
            char::from(b'0' + digit)
        }
        _ => letter,
    };
    text.char_indices().map(change).collect()
}

fn split(text: &str) -> Option<(String, u64)> {
    match form::split(text, &mut [0; form::MAX_PATTERN_BYTES]) {
        (Outline::Listed(pattern), digits @ 1..) => Some((pattern.to_owned(), digits)),
        _ => None,
    }
}

fn split_plain(text: &str) -> Option<(u64, u64)> {
    match form::split(text, &mut [0; form::MAX_PATTERN_BYTES]) {
        (Outline::Form(form), digits) if form::is_plain(form) => Some((form, digits)),
        _ => None,
    }
}

/// A cell as it stands in a file, with digits after it.
fn window<const N: usize>(text: &str) -> [u8; N] {
    *format!("{text},{:1<N$}", "").as_bytes().first_chunk().unwrap()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_pattern_is_the_same_from_all_bytes_at_once(
        example in prop_oneof![DATES, "[0-9$][0-9 .,:eE/a-]{0,31}", "[0-9]{0,12}:[0-9]{8,19}"],
        changes in prop::collection::vec(prop::collection::vec(0..20u8, 40), 20),
    ) {
        let Some((pattern, digits)) = split(&example) else { return Ok(()) };
        let mut listed = Strings::default();
        listed.push(&pattern).unwrap();
        let mut buffer = Vec::new();
        prop_assert_eq!(form::spell(form::LISTED, digits, &listed, &mut buffer), &example);

        let mut templates = Templates::default();
        templates.note(&pattern, form::LISTED);
        let others = changes.iter().map(|digits| with_digits(&example, 0..99, digits));
        for text in others.chain([format!("{example}1"), example.clone()]) {
            let quick = templates.split(&window(&text), text.len(), &Digits::new());
            let plain = split(&text).filter(|found| found.0 == pattern && pattern.len() <= 32);
            prop_assert_eq!(quick, plain.map(|found| (form::LISTED, found.1)), "{}", text);
        }
    }

    #[test]
    fn a_long_decimal_is_the_same_from_all_bytes_at_once(
        text in prop_oneof!["-?[0-9]{0,3}\\.?[0-9]{0,20}", "-?[1-9][0-9]{0,20}", "[-0-9.e]{0,22}"],
    ) {
        let quick = decimals::split_long(&window(&text), text.len(), &Digits::new());
        prop_assert_eq!(quick, split_plain(&text));
    }

    #[test]
    fn short_decimals_are_the_same_from_all_bytes_at_once(
        texts in prop::collection::vec(
            prop_oneof!["-?[0-9]{0,5}\\.?[0-9]{0,5}", "-?[019]{0,4}\\.[019]{3}", "[-01./:é ]{0,5}"],
            1..40,
        ),
    ) {
        let align = |text: &String| decimals::align_short(&window(text), text.len());
        let (mut forms, mut digits): (Vec<u64>, Vec<u64>) = texts.iter().map(align).unzip();
        let all = decimals::split_short(&mut forms, &mut digits);
        prop_assert_eq!(all, !forms.contains(&decimals::OTHER));
        for (text, quick) in texts.iter().zip(forms.into_iter().zip(digits)) {
            let plain = split_plain(text).filter(|_| text.trim_start_matches('-').len() <= 8);
            let plain = plain.or(text.is_empty().then_some((form::EMPTY, 0)));
            prop_assert_eq!(Some(quick).filter(|quick| quick.0 != decimals::OTHER), plain, "{}", text);
        }
    }

    #[test]
    fn a_column_of_long_decimals_has_the_nearest_doubles(
        texts in prop::collection::vec(
            prop_oneof!["-?(0|[1-9][0-9]{0,2})\\.[0-9]{1,18}", "[1-9]\\.[0-9]{16}e-?[0-9]", "-0\\.0"],
            30,
        ),
    ) {
        let table = table_with(&format!("x\n{}\n", texts.join("\n")), json!({ "decimal": "." }));
        let Values::Numbers(numbers) = &table.columns()[0].values else { panic!("no numbers") };
        for (row, text) in texts.iter().enumerate() {
            let nearest = text.parse::<f64>().unwrap() + 0.0;
            prop_assert_eq!(numbers.get(row).to_bits(), nearest.to_bits(), "{}", text);
        }
    }

    #[test]
    fn a_word_that_is_taken_as_it_stands_would_not_have_been_changed(
        text in prop_oneof!["[nNaA/?#.-]{0,4}", "(NULL|null|None|0000-00-00|Yes|e\u{301}|x)", "[a-z0-9]{25,40}"],
        (is_listed, boolean) in any::<(bool, bool)>(),
    ) {
        let missing = is_listed.then(|| vec![text.clone()]);
        let spec = ColumnSpec { missing, boolean, ..ColumnSpec::new("x", ColumnType::Category) };
        if convert::Verbatim::new(&spec).is_sure_of(&text) {
            let word = convert::to_word(&spec, Cell::Text(&text));
            prop_assert_eq!(word.as_deref(), Some(text.as_str()));
        }
    }

    #[test]
    fn a_layout_reads_what_the_parser_reads(
        example in DATES,
        changes in prop::collection::vec(prop::collection::vec(0..40u8, 40), 20),
    ) {
        let open = form::open_part(example.as_bytes());
        let Some(layout) = Layout::of(&example, open.clone()) else { return Ok(()) };
        for digits in changes {
            let text = with_digits(&example, open.clone(), &digits);
            let open_digits: String = text[open.clone()].matches(char::is_numeric).collect();
            if let Some(quick) = layout.read(open_digits.parse().unwrap()) {
                prop_assert_eq!(Some(quick), date::parse(&text), "{} like {}", text, example);
            }
        }
    }

    #[test]
    fn a_column_of_dates_has_the_values_of_its_cells_alone(
        example in DATES,
        changes in prop::collection::vec(prop::collection::vec(0..60u8, 40), 12),
    ) {
        // Every other cell has the day of the example.
        let changed = changes.iter().zip([0..99, 10..99].into_iter().cycle());
        let texts: Vec<String> = changed.map(|(digits, part)| with_digits(&example, part, digits)).collect();
        let rows: String = texts.iter().map(|text| format!("7\t{text}\n")).collect();
        let given = json!({ "types": { "x": "date" }, "delimiter": "\t", "header": true, "skipRows": 0, "skipFooter": 0 });
        let table = table_with(&format!("key\tx\n{rows}"), given);
        let column = &table.columns()[1];
        let Values::Numbers(numbers) = &column.values else { panic!("no dates") };
        for (row, text) in texts.iter().enumerate() {
            let alone = convert::to_number(&column.spec, Cell::Text(text)).value;
            prop_assert_eq!(numbers.get(row).to_bits(), alone.to_bits(), "{}", text);
        }
    }

    #[test]
    fn days_are_counted_as_by_the_calendar(year in prop_oneof![0..10_000i16, Just(0), Just(1900), Just(2000)], month in 1..=12i8, day in 1..=31i8) {
        let written = date::parse(&format!("{year:04}-{month}-{day}")).unwrap();
        let since_1970 = |date: civil::Date| date.duration_since(civil::date(1970, 1, 1)).as_secs_f64();
        let expected = civil::Date::new(year, month, day).ok().map(since_1970);
        prop_assert_eq!(written.seconds(DateOrder::Dmy, 0), expected);
    }

    #[test]
    fn typed_numbers_come_back_exactly(
        values in prop::collection::vec(prop_oneof![
            9 => (-99_999..99_999, 0..9).prop_map(|(digits, places)| f64::from(digits) / 10f64.powi(places)),
            1 => (-1e11..1e11f64).prop_map(f64::round),
            1 => prop::num::f64::NORMAL | prop::num::f64::ZERO,
        ], 1..6),
    ) {
        let rows: Vec<_> = values.iter().map(|&value| [("x", Cell::Number(value))]).collect();
        let table = of_rows(&rows.iter().map(|row| &row[..]).collect::<Vec<_>>(), None);
        let Values::Numbers(numbers) = &table.columns()[0].values else { panic!("no numbers") };
        for (row, &value) in values.iter().enumerate() {
            prop_assert_eq!(numbers.get(row).to_bits(), (value + 0.0).to_bits());
            let (form, digits) = form::of_typed(Cell::Number(value));
            prop_assert_eq!(form::typed(form, digits), Some(Cell::Number(value)));
        }
    }
}

#[test]
fn the_usual_ways_of_writing_dates_have_layouts() {
    let usual = [
        "2024-03-09",
        "9.3.2024",
        "03/09/24 2:05 PM",
        "2024-03-09T14:05:07.123Z",
        "2024-03-09 14:05:07.123456+05:30",
        "2024-03-09 14:05:07 -0800",
    ];
    for text in usual {
        let layout = Layout::of(text, form::open_part(text.as_bytes())).expect(text);
        let quick = layout.read(split(text).expect(text).1);
        assert!(quick.is_some() && quick == date::parse(text), "{text}");
    }
}

#[test]
fn a_day_that_starts_at_midnight_keeps_a_sample_of_its_other_times() {
    for first in ["02T00:00:00.0000000+00", "02T23:59:59.9999999+00"] {
        let cells =
            ["01T00:00:00.0000000+00", first, "02T00:00:00.0000000+01", "02T00:00:00.0000000+02"];
        let table = table(&format!("at\n2024-01-{}:00\n", cells.join(":00\n2024-01-")));
        let samples = &table.columns()[0].losses.samples;
        assert!(format!("{samples:?}").contains("+01:00"), "{samples:?}");
    }
}

/// Past the first rows, patterns and new words take their quick ways.
#[test]
fn a_long_log_keeps_its_keys_and_times() {
    let key = |row: usize| match row {
        _ if row % 1000 == 999 => String::new(),
        _ => format!("{:08x}-a-b-c-d-e-f-g", (row % 19_000 * 2_654_435_761) as u32),
    };
    let seconds = |row: usize| 1.7e9 + (row * row % 1_000_003) as f64 + 0.25;
    let line = |row| {
        let time = crate::table::iso_date(seconds(row)).replace('Z', "0000+00:00");
        format!(" {} ,{time},{:40}\n", key(row), "same")
    };
    let table = table(&format!("key,time,note\n{}", (0..20_000).map(line).collect::<String>()));
    assert_eq!(types(&table), ["category", "date", "category"]);
    assert_eq!(codes(&table), []);
    let [keys, times, _] = table.columns() else { panic!("three columns") };
    let (Values::Words(keys), Values::Numbers(times)) = (&keys.values, &times.values) else {
        panic!("words and numbers")
    };
    assert_eq!(keys.level_count(), 19_000 - 19);
    for row in 0..20_000 {
        assert_eq!(keys.code(row).map_or("", |code| keys.level(code)), key(row));
        assert_eq!(times.get(row), seconds(row));
    }
}

#[test]
fn many_keys_among_many_numbers_still_raise_a_doubt() {
    let cell =
        |row: usize| if row.is_multiple_of(7) { format!("{row}") } else { format!("k{row}") };
    let rows: String = (0..20_000).map(|row| format!("7,{}\n", cell(row))).collect();
    let table = table(&format!("key,x\n{rows}"));
    assert_warns(&table, WarningCode::Ambiguous, Some("types"), "is read as words");
}

#[test]
fn keys_that_recur_late_are_still_one_level_each() {
    // All differ for three pages; then the last come again, and then all do, beside a late marker.
    let ids = (0..50_000).chain(40_000..50_000).chain(0..50_000).chain(0..90_000);
    let keys: Vec<Option<String>> = ids
        .enumerate()
        .map(|(row, id)| (row % 1000 >= row / 40_000).then(|| format!("k{id}")))
        .collect();
    let lines: String =
        keys.iter().map(|key| format!("{},1\n", key.as_deref().unwrap_or("N/A"))).collect();
    let table = table(&format!("key,n\n{lines}"));
    let Values::Words(words) = &table.columns()[0].values else { panic!("keys are words") };
    let read = (0..table.rows()).map(|row| words.code(row).map(|code| words.level(code)));
    assert!(read.eq(keys.iter().map(Option::as_deref)));
    assert_eq!(words.level_count(), keys.iter().flatten().collect::<BTreeSet<_>>().len());
}
