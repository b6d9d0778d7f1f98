//! Rows of totals, and rows that only look like them.

use super::*;
use crate::error::WarningCode::{Ambiguous, SkippedRows};
use crate::read::read_like;

const HEADER: &str = "area,shop,sold,price\n";
const NORTH: &str = "North,a,12,1.50\nNorth,b,30,2.50\nNorth,c,9,2.00\n";
const SOUTH: &str = "South,d,7,4.00\nSouth,e,20,3.00\n";

#[test]
fn totals_subtotals_and_averages_are_left_out() {
    let clean = cells(&table(&format!("{HEADER}{NORTH}{SOUTH}")));
    for (top, middle, foot) in [
        ("", "", "Total,,78,13.00\n"),
        ("", "", ",,,\nTOTAL:,,78,2.60\n"),
        ("", "", "Total,,78,2.41\nAverage,,15.6,2.60\n"),
        ("", "", "Mean,,16,2.6\nSum,all shops,78,13\n"),
        ("", "Subtotal,,51,6.00\n", "Subtotal,,27,7.00\nTotal,,78,13.00\n"),
        ("", "North Total,,51,\n", "South Total,,27,\nGrand Total,,78,\n"),
        ("", "North,Total,51,2.00\n", "South,Total,27,3.50\n"),
        ("", "Subtotal,up north,51,6.00\n", "Subtotal,down south,27,7.00\n**Total**,,78,13\n"),
        ("All,,78,2.60\n", "", ""),
    ] {
        let text = format!("{HEADER}{top}{NORTH}{middle}{SOUTH}{foot}");
        let found = table(&text);
        assert_eq!(cells(&found), clean, "{text}");
        assert_warns(&found, SkippedRows, Some("skipFooter"), "were left out: line");
        assert_eq!(found.places.line(3), Some(5 + (top.len() + middle.len()).min(1) as u64));
        assert_eq!(cells(&table_with(&text, json!(found.settled_options()))), clean, "{text}");
        assert!(table_with(&text, json!({ "skipFooter": 0 })).rows() > 5);
    }
}

#[test]
fn decimal_commas_and_groups_of_one_row_add_up() {
    let text = "item;net\na;1.200,50\nb;800\nSumme;2.000,50\nc;70\nSumme;70\nd;1\ne;2\nSumme;3\n";
    assert_eq!(column(&table(text), 1), json!([1200.5, 800, 70, 1, 2]));
}

#[test]
fn a_name_or_a_rating_is_data_even_where_it_adds_up_by_chance() {
    for rows in [
        "Shell,10\nEni,30\nTotal Energies,40\n",
        "Shell,10\nEni,30\nTotal,40\nRepsol,7\n",
        "Total,40\nShell,10\nEni,30\n",
        "Total,1\nShell,2\nTotal,3\n",
        "Good,5\nPoor,1\nAverage,3\nGood,4\nAverage,2\nPoor,2\nAverage,4\n",
    ] {
        let table = table(&format!("name,n\n{rows}"));
        assert_eq!((table.rows(), codes(&table)), (rows.lines().count(), vec![]), "{rows}");
    }
    let firms = "Shell,1\nEni,2\nTotal,3\n".to_owned() + &"Shell,4\nTotal,9\n".repeat(20);
    assert_eq!(table(&format!("name,n\n{firms}Total,266\n")).rows(), 43);
}

#[test]
fn a_last_row_that_only_looks_like_totals_is_kept_with_a_warning() {
    for last in ["Total,,5,1", "Yhteensä,,51,6"] {
        let kept = table(&format!("{HEADER}{NORTH}{last}\n"));
        assert_eq!(kept.rows(), 4);
        assert_warns(&kept, Ambiguous, Some("skipFooter"), "line 5");
    }
    assert_eq!(codes(&table("n\n1\n2\n3\n")), []);
}

#[test]
fn data_for_a_model_keeps_its_totals_and_marks_them() {
    let text = format!("{HEADER}{NORTH}Total,,51,6.00\n");
    let schema = table(&text).schema();
    let again = read_like(text.as_bytes(), &ReadOptions::default(), Some(&schema)).unwrap();
    assert_eq!((again.rows(), &again.totals[..]), (4, &[3][..]));
}
