//! Single cells.

use crate::num::Random;
use crate::options::DateOrder::{Dmy, Mdy};
use crate::options::Decimal::{Comma, Point};
use crate::read::values::{date, float, number};
use crate::table::iso_date;

#[test]
fn digits_round_as_the_standard_library_rounds_them() {
    let mut random = Random::new(1, 0);
    let mut digits = |count: usize| -> String {
        (0..count).map(|_| char::from(b'0' + random.below(10) as u8)).collect()
    };
    let ties = ["9007199254740993", "9007199254740995", "4503599627370497.5", "1e23", "5e-324"];
    let drawn = (0..60_000).map(|case| {
        let number = format!("{}.{}", digits(1 + case % 4), digits(case % 23));
        if case % 3 == 0 { format!("{number}e{}", (case % 600) as i32 - 300) } else { number }
    });
    for text in ties.map(String::from).into_iter().chain(drawn) {
        let expected: f64 = text.parse().unwrap();
        assert_eq!(float::parse(&text), Some(expected), "{text}");
        assert_eq!(number::parse(&text, Point).map(|n| n.value), Some(expected), "{text}");
    }
}

#[test]
fn numbers_as_people_write_them() {
    for (text, mark, value) in [
        ("1,234,567.5", Point, 1_234_567.5),
        ("1.234.567,5", Comma, 1_234_567.5),
        ("1\u{a0}234,5", Comma, 1234.5),
        ("1 234 567", Point, 1_234_567.0),
        ("1'234.50", Point, 1234.5),
        ("12,34,567", Point, 1_234_567.0),
        ("$1,200", Point, 1200.0),
        ("-$5", Point, -5.0),
        ("$-5", Point, -5.0),
        ("$.5", Point, 0.5),
        ("Rs.5", Point, 5.0),
        ("($1,200.50)", Point, -1200.5),
        ("$ (3)", Point, -3.0),
        ("12,50 €", Comma, 12.5),
        ("CHF 7", Point, 7.0),
        ("5,-", Comma, 5.0),
        ("12.5%", Point, 12.5),
        ("−3", Point, -3.0),
        ("3-", Point, -3.0),
        ("+3", Point, 3.0),
        (".5", Point, 0.5),
        ("5.", Point, 5.0),
        ("1,5E+03", Comma, 1500.0),
        ("70 kg", Point, 70.0),
    ] {
        assert_eq!(number::parse(text, mark).map(|n| n.value), Some(value), "{text}");
    }
}

#[test]
fn what_only_resembles_a_number_is_none() {
    for text in [
        "1,23",
        "1,2345",
        "0,123",
        "1234,567",
        "1.2.3",
        "1,234 567",
        "--1",
        "(1",
        "-(1)",
        "5+",
        "1e",
        "11th",
        "3A",
        "5g",
        "A1",
        "1-2",
        "1/2",
        "$5%",
        "CAD-104",
        "12:30",
        "1+1",
        "0x1f",
    ] {
        assert_eq!(number::parse(text, Point), None, "{text}");
    }
}

#[test]
fn dates_in_their_usual_spellings() {
    for (text, iso) in [
        ("2024-03-05", "2024-03-05"),
        ("2024/3/5", "2024-03-05"),
        ("2024年3月5日", "2024-03-05"),
        ("05.03.2024", "2024-03-05"),
        ("5/3/24", "2024-03-05"),
        ("5/3/69", "1969-03-05"),
        ("5 Mar 2024", "2024-03-05"),
        ("05-MAR-24", "2024-03-05"),
        ("05MAR2024", "2024-03-05"),
        ("March 5th, 2024", "2024-03-05"),
        ("Tuesday, Sept. 3, 2024", "2024-09-03"),
        ("2024. 3. 5.", "2024-03-05"),
        ("2024년 3월 5일", "2024-03-05"),
        ("5. März 2024", "2024-03-05"),
        ("5 déc. 2024", "2024-12-05"),
        ("5 de enero de 2024", "2024-01-05"),
        ("2024-03", "2024-03-01"),
        ("1780-01", "1780-01-01"),
        ("Jan 1659", "1659-01-01"),
        ("29-Feb", "2000-02-29"),
        ("March 5th", "2000-03-05"),
        ("Mar-24", "2024-03-01"),
        ("2024Q2", "2024-04-01"),
        ("Q4 2024", "2024-10-01"),
        ("9:05", "1970-01-01T09:05:00Z"),
        ("11:05:30 PM", "1970-01-01T23:05:30Z"),
        ("20240305T143015Z", "2024-03-05T14:30:15Z"),
        ("2024:03:05 14:30:15", "2024-03-05T14:30:15Z"),
        ("2024-03-05-14.30.15.000000", "2024-03-05T14:30:15Z"),
        ("05-MAR-24 02.30.15.000000 PM", "2024-03-05T14:30:15Z"),
        ("5/3/2024 14h30", "2024-03-05T14:30:00Z"),
        ("Mar 5, 2024 at 2 pm", "2024-03-05T14:00:00Z"),
        ("05/Mar/2024:14:30:15 -0700", "2024-03-05T21:30:15Z"),
        ("Tue Mar  5 14:30:15 2024", "2024-03-05T14:30:15Z"),
        ("Tue Mar 05 14:30:15 +0100 2024", "2024-03-05T13:30:15Z"),
        ("2024-03-05T14:30+01:00[Europe/Oslo]", "2024-03-05T13:30:00Z"),
        ("2024-03-05 14:30:15 +0900 JST", "2024-03-05T05:30:15Z"),
        ("Mar 2024", "2024-03-01"),
        ("2024-03-05 14:30", "2024-03-05T14:30:00Z"),
        ("2024-03-05T14:30:15.250Z", "2024-03-05T14:30:15.25Z"),
        ("2024-03-05T01:00:00+05:30", "2024-03-04T19:30:00Z"),
        ("2024-03-05 01:00:00 -0400", "2024-03-05T05:00:00Z"),
        ("2024-03-05 01:00:00+01", "2024-03-05"),
        ("5/3/2024 12:05 AM", "2024-03-05T00:05:00Z"),
        ("5/3/2024, 2:05:09\u{202f}PM", "2024-03-05T14:05:09Z"),
        ("Tue, 05 Mar 2024 09:00:00 EST", "2024-03-05T14:00:00Z"),
        ("Tue Mar 05 2024 10:00:00 GMT+0100 (Central European Time)", "2024-03-05T09:00:00Z"),
    ] {
        let seconds = date::parse(text).and_then(|date| date.seconds(Dmy, 1969));
        assert_eq!(seconds.map(iso_date).as_deref(), Some(iso), "{text}");
    }
    assert_eq!(date::parse("2001-09-09 01:46:40").unwrap().seconds(Mdy, 1969), Some(1e9));
}

#[test]
fn what_only_resembles_a_date_is_none() {
    for text in [
        "2023-02-29",
        "13/13/2024",
        "1.2.10",
        "555-12-3456",
        "2024-03-05 25:00",
        "2024-03/05",
        "20240305",
        "Mayor 2024",
        "2024-03-05 7",
        "2024-03-05 14:30 soon",
        "GEN-01",
        "DEC-1042",
        "16:9",
        "45:10",
        "14.30",
        "1:1000",
    ] {
        assert!(!date::is_date(text), "{text}");
    }
}
