//! Refuses files that are not text, by name.

use crate::error::{Error, ErrorCode, Result};

const EXPORT: &str = "Export the table as CSV.";
const SAVE: &str = "Save the table as .xlsx or CSV, without a password.";
const DECODED: &str = "The npm package reads such a file, unless it is in gzip.";
const UNPACK: &str = "Unpack it, and pass the file inside.";
/// Where a signature stands, the signature, what it marks, and what to do.
const SIGNATURES: [(usize, &[u8], &str, &str); 22] = [
    (
        0,
        b"\xd0\xcf\x11\xe0",
        "an old Excel workbook (.xls), an encrypted one or another Office document",
        SAVE,
    ),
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
    (0, b"PAR1\x15", "a Parquet file", DECODED),
    (0, b"ARROW1\0", "an Arrow (Feather) file", DECODED),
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
pub fn refuse(bytes: &[u8]) -> Result<()> {
    let refuse = |what: &str, remedy: &str| {
        let message = format!("This is {what}, not CSV, VW or LibSVM text. {remedy}");
        Err(Error::new(ErrorCode::BinaryFile, message))
    };
    let holds = |part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
    if bytes.starts_with(b"PK\x03\x04") {
        if holds(b"xl/workbook.bin") || holds(b"xl/_rels/workbook.bin") {
            return refuse("a binary Excel workbook (.xlsb)", SAVE);
        } else if holds(b"xl/") || holds(b"[Content_Types].xml") && !holds(b"word/") {
            return refuse("an Excel workbook (.xlsx), which is a ZIP archive", DECODED);
        } else if holds(b"opendocument.spreadsheet") {
            return refuse("an OpenDocument workbook (.ods)", SAVE);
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
