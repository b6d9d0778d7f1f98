//! Tells a file's format from its first bytes and lines.

use super::lines::next_line;
use super::values::float;
use crate::error::{Error, ErrorCode, Result};
use crate::options::Format;

const SAMPLED_LINES: usize = 50;
const SAMPLED_LINE_BYTES: usize = 64 << 10;
const SAMPLED_WORDS: usize = 50;

const EXPORT: &str = "Export the table as CSV.";
const UNPACK: &str = "Unpack it, and pass the file inside.";
/// Where a signature stands, the signature, what it marks, and what to do.
const SIGNATURES: [(usize, &[u8], &str, &str); 22] = [
    (0, b"\xd0\xcf\x11\xe0", "an Excel workbook (.xls) or another Office document", EXPORT),
    (0, b"PK\x03\x04", "a ZIP archive", UNPACK),
    (0, b"PK\x05\x06", "a ZIP archive", UNPACK),
    (0, b"\x1f\x8b", "a gzip archive", UNPACK),
    (4, b"1AY&SY", "a bzip2 archive", UNPACK),
    (0, b"\xfd7zXZ", "an xz archive", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "a Zstandard archive", UNPACK),
    (0, b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (0, b"Rar!\x1a", "a RAR archive", UNPACK),
    (257, b"ustar\0", "a tar archive", UNPACK),
    (257, b"ustar  \0", "a tar archive", UNPACK),
    (0, b"PAR1\x15", "a Parquet file", EXPORT),
    (0, b"ARROW1\0", "an Arrow (Feather) file", EXPORT),
    (0, b"SQLite format 3\0", "an SQLite database", EXPORT),
    (0, b"\x93NUMPY", "a NumPy array file", EXPORT),
    (0, b"\x89HDF", "an HDF5 file", EXPORT),
    (0, b"$FL2@", "an SPSS file", EXPORT),
    (0, b"<stata_dta>", "a Stata file", EXPORT),
    (0, b"%PDF-", "a PDF document", EXPORT),
    (0, b"\x89PNG", "a PNG image", EXPORT),
    (0, b"\xff\xd8\xff", "a JPEG image", EXPORT),
    (0, b"GIF89a", "a GIF image", EXPORT),
];

/// Refuses, by name, a file that does not start like UTF-8 text.
pub fn refuse_binary(bytes: &[u8]) -> Result<()> {
    let refuse = |what: &str, remedy: &str| {
        let message = format!("This is {what}, not CSV, VW or LibSVM text. {remedy}");
        Err(Error::new(ErrorCode::BinaryFile, message))
    };
    let holds = |part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
    if bytes.starts_with(b"PK\x03\x04") {
        if holds(b"xl/") || holds(b"[Content_Types].xml") && !holds(b"word/") {
            return refuse("an Excel workbook (.xlsx), which is a ZIP archive", EXPORT);
        } else if holds(b"opendocument.spreadsheet") {
            return refuse("an OpenDocument workbook (.ods)", EXPORT);
        }
    }
    let at = |offset: usize| bytes.get(offset..).unwrap_or_default();
    if let Some((_, _, what, remedy)) = SIGNATURES.iter().find(|s| at(s.0).starts_with(s.1)) {
        return refuse(what, remedy);
    }
    // Nothing is decoded on these signs. They only choose the words of the refusal.
    let head = &bytes[..bytes.len().min(1024)];
    let zeros = |from: usize| head.iter().skip(from).step_by(2).filter(|&&byte| byte == 0).count();
    let marked = head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
    let (even, odd) = (zeros(0), zeros(1));
    if marked || (even.max(odd) > head.len() / 4 && even.min(odd) == 0) {
        let name = if head[0] == 0xff || odd > even { "utf-16le" } else { "utf-16be" };
        let message = format!(
            "The file looks like UTF-16. Set `encoding` to \"{name}\", or save it as UTF-8."
        );
        return Err(Error::new(ErrorCode::Encoding, message).settled_by("encoding"));
    }
    let is_control = |byte: &&u8| matches!(byte, 0 | 2..=8 | 0x0e..=0x19);
    if head.iter().filter(is_control).count() > head.len() / 32 {
        return refuse("a binary file", EXPORT);
    }
    Ok(())
}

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
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorCode::InvalidSource, message).settled_by("format"))
}

fn is_vw(lines: &[&str]) -> bool {
    let examples: Vec<(&str, &str)> = lines
        .iter()
        .filter_map(|line| line.split_once('|'))
        .filter(|(h, _)| is_vw_header(h))
        .collect();
    if examples.is_empty() || examples.len() * 2 < lines.len() {
        return false;
    }
    // A table with bars between its cells has as many in each line, all spaced alike.
    let bars = |line: &str| line.bytes().filter(|&byte| byte == b'|').count();
    let regular = lines.iter().all(|line| bars(line) == bars(lines[0]));
    let any = |test: &dyn Fn(&str, &str) -> bool| examples.iter().any(|&(h, rest)| test(h, rest));
    let has_header_row = !lines[0].split_once('|').is_some_and(|(h, _)| is_vw_header(h));
    let opens_namespace =
        |header: &str, rest: &str| header.ends_with([' ', '\t']) && !rest.starts_with([' ', '|']);
    // The later lines of a quoted cell can look like anything.
    let has_quotes = lines.iter().any(|line| line.contains('"'));
    let has_values = |_: &str, rest: &str| {
        rest.split([' ', '\t', '|']).take(SAMPLED_WORDS).any(|word| {
            word.split_once(':').is_some_and(|(name, value)| {
                // A time of day is no feature.
                let is_time = value.len() == 2 && name.len() <= 2 && float::parse(name).is_some();
                float::parse(value).is_some() && !is_time
            })
        })
    };
    let is_plain_row = |(first, rest)| !opens_namespace(first, rest) && !has_values(first, rest);
    if has_header_row && lines[0].split_once('|').is_some_and(is_plain_row) && has_quotes {
        return false;
    } else if any(&opens_namespace) {
        return true;
    } else if has_header_row {
        return !regular && any(&has_values);
    } else if any(&has_values) {
        return true;
    }
    let framed = lines.iter().all(|line| line.trim_end().ends_with('|') && bars(line) > 1);
    if any(&|header, _| header.is_empty() || header.ends_with([' ', '\t'])) {
        return !framed && (!regular || bars(lines[0]) == 1 || any(&|header, _| header.is_empty()));
    }
    // The header touches the bar: a tag, if the same namespace and a feature follow throughout.
    let namespace = |rest: &str| rest.split_once(' ').map(|(name, _)| name.to_owned());
    let first = namespace(examples[0].1);
    first.is_some() && !any(&|_, rest| namespace(rest) != first)
}

/// Whether what stands before the first bar could be labels and a tag, of any of VW's kinds.
fn is_vw_header(header: &str) -> bool {
    let header = header.rsplit('\t').next().unwrap_or(header);
    let mut words: Vec<&str> = header.split(' ').take(SAMPLED_WORDS).collect();
    let tag = words.pop().unwrap_or_default();
    words.retain(|word| !word.is_empty() && !word.starts_with('\''));
    let is_label = |word: &&str| {
        *word == "shared" || word.split([':', ',']).all(|part| float::parse(part).is_some())
    };
    if words.is_empty() {
        return tag.is_empty() || tag.starts_with('\'') || float::parse(tag).is_some();
    }
    is_label(&words[0]) && !tag.contains([',', ';', '"']) && words.len() < SAMPLED_WORDS / 2
}

fn is_libsvm(lines: &[&str]) -> bool {
    let (mut with_pairs, mut others) = (0, 0);
    for line in lines {
        let content = line.split('#').next().unwrap_or(line);
        let words: Vec<&str> = content.split_ascii_whitespace().take(SAMPLED_WORDS).collect();
        let is_pair = |word: &&&str| {
            word.split_once(':').is_some_and(|(index, value)| {
                let is_index = !index.is_empty() && index.bytes().all(|byte| byte.is_ascii_digit());
                (is_index || index == "qid") && !value.contains([',', ';', ':'])
            })
        };
        let pairs = words.iter().filter(is_pair).count();
        let labelled = words
            .first()
            .is_some_and(|label| label.split(',').all(|part| float::parse(part).is_some()));
        // Cells between tabs can be times of day.
        let rest = words.len() - usize::from(labelled);
        if pairs > 0
            && pairs * 2 >= rest + usize::from(content.contains('\t'))
            && (labelled || is_pair(&&words[0]))
        {
            with_pairs += 1;
        } else if rest > 0 {
            others += 1;
        }
    }
    let has_header_row = lines.first().is_some_and(|line| {
        !line.contains([':', '#']) && float::scan(line.trim_ascii().as_bytes(), 0).is_none()
    });
    with_pairs > 0 && with_pairs >= others && !has_header_row
}
