//! Tells a file's format from its first lines.

use super::libsvm::is_libsvm;
use super::lines::next_line;
use super::values::float;
use super::vw::is_vw;
use crate::error::{Error, ErrorCode, Result};
use crate::options::Format;

const SAMPLED_LINES: usize = 50;
const SAMPLED_LINE_BYTES: usize = 64 << 10;

/// Lines that could be either a table or rows of the `expected` format are taken for the latter.
pub fn format(text: &str, expected: Option<Format>) -> Result<Format> {
    refuse_markup(text.trim_start())?;
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < text.len() && lines.len() < SAMPLED_LINES {
        let (end, next) = next_line(text.as_bytes(), start);
        let line = &text[start..text.floor_char_boundary(end.min(start + SAMPLED_LINE_BYTES))];
        lines.extend((!line.trim_ascii().is_empty()).then_some(line));
        start = next;
    }
    Ok(if is_vw(&lines) {
        Format::Vw
    } else if is_libsvm(&lines) {
        Format::Libsvm
    } else {
        let could_be = |format: &Format| match format {
            Format::Vw => lines.iter().all(|line| line.contains('|') && line.contains(' ')),
            _ => lines.iter().all(|line| float::parse(line.trim_ascii()).is_some()),
        };
        expected.filter(could_be).unwrap_or(Format::Csv)
    })
}

fn refuse_markup(text: &str) -> Result<()> {
    let start: String = text.chars().take(200).filter(|letter| !letter.is_whitespace()).collect();
    let starts = |openings: &[&str]| {
        openings.iter().any(|o| start.get(..o.len()).is_some_and(|s| s.eq_ignore_ascii_case(o)))
    };
    let message = if starts(&["{\"", "[{", "[[", "[]"]) {
        "This is JSON, not CSV, VW or LibSVM text. Parse it and pass an array of row objects, or \
         export the table as CSV."
    } else if starts(&["<!doctype", "<html", "<?xml", "<table"]) {
        "This is HTML or XML, not CSV, VW or LibSVM text. If it was downloaded, check that the \
         address gives the data itself."
    } else if starts(&["insertinto", "createtable", "--mysqldump", "----postgresql"]) {
        "This is an SQL script, not CSV, VW or LibSVM text. Export the table as CSV."
    } else if is_arff(text) {
        "This is Weka's ARFF, not CSV, VW or LibSVM text. Save the table as CSV."
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorCode::InvalidSource, message).settled_by("format"))
}

fn is_arff(text: &str) -> bool {
    let lines = text.split(['\n', '\r']).filter_map(|line| line.split_ascii_whitespace().next());
    let mut words = lines.filter(|word| !word.starts_with('%'));
    let comes = |key: &&str| words.next().is_some_and(|word| word.eq_ignore_ascii_case(key));
    ["@relation", "@attribute"].iter().all(comes)
}
