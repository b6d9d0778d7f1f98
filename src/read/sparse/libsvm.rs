//! One line of LibSVM text: `label [qid:n] index:value ... [# comment]`.

use super::{Fault, Line, NOT_A_VALUE, Piece, sort_entries};
use crate::limits::MAX_SPARSE_INDEX;
use crate::read::values::float;

pub(super) fn read_line(mut line: Line, piece: &mut Piece) -> Result<(), Fault> {
    if matches!(line.skip_spaces(), None | Some(b'#')) {
        return Ok(());
    }
    let start = line.at;
    piece.labels.push(label(&mut line)?);
    line.skip_spaces();
    if line.text[line.at..].starts_with("qid:") {
        line.at += line.word().len();
    }
    let (first, mut previous, mut rises) = (piece.keys.len(), None, true);
    while !matches!(line.skip_spaces(), None | Some(b'#')) {
        let index = index(&mut line)?;
        let value = line.value(b'#').ok_or_else(|| line.fault(NOT_A_VALUE))?;
        rises &= previous < Some(index);
        previous = Some(index);
        if value != 0.0 {
            piece.keys.push(index);
            piece.values.push(value);
        }
    }
    if !rises {
        sort_entries(&mut piece.keys[first..], &mut piece.values[first..]);
        if let Some(pair) = piece.keys[first..].windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Fault(start, format!("index {} comes twice. Give it one value.", pair[0])));
        }
    }
    piece.row_ends.push(piece.keys.len() as u32);
    Ok(())
}

/// NaN where the line starts with a feature.
fn label(line: &mut Line) -> Result<f64, Fault> {
    let word = line.word().split('#').next().unwrap_or_default();
    match float::parse(word) {
        Some(label) if label.is_finite() => {
            line.at += word.len();
            Ok(label)
        }
        _ if word.contains(':') => Ok(f64::NAN),
        _ if word.split(',').all(|part| float::parse(part).is_some()) && word.contains(',') => {
            Err(line.fault("gives several labels, but multi-label data is not supported."))
        }
        _ => Err(line.fault("is not a label. A line starts with a finite number.")),
    }
}

#[inline]
fn index(line: &mut Line) -> Result<u32, Fault> {
    let (bytes, mut index) = (line.text.as_bytes(), 0);
    let colon = float::scan_digits(bytes, line.at, &mut index);
    if colon == line.at || bytes.get(colon) != Some(&b':') {
        return Err(line.fault("is not a feature. Write index:value, with a whole index from 0."));
    }
    if colon - line.at > float::MAX_DIGITS || index > MAX_SPARSE_INDEX.into() {
        return Err(line.fault(&format!("has an index above the limit of {MAX_SPARSE_INDEX}.")));
    }
    line.at = colon + 1;
    Ok(index as u32)
}
