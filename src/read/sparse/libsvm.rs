//! One line of LibSVM text: `label [qid:n] index:value ... [# comment]`.

use super::line::{Fault, Line, NOT_A_VALUE};
use super::usual::Run;
use super::{Block, UNSTATED};
use crate::error::Result;
use crate::limits::MAX_SPARSE_INDEX;
use crate::num::{SparseMatrix, memory};
use crate::read::values::float::{self, Short};
use crate::table::{Piece, rises};
use crate::task::pause;

pub(super) fn read_line(mut line: Line, block: &mut Block) -> Result<(), Fault> {
    let Block { piece, carried, run, sorter, .. } = block;
    if matches!(line.skip_spaces(), None | Some(b'#')) {
        return Ok(());
    }
    let start = line.at;
    carried.push([label(&mut line)?, UNSTATED[1], UNSTATED[2]]);
    line.skip_spaces();
    if line.text[line.at..].starts_with("qid:") {
        line.at += line.word().len();
    }
    let first = piece.keys.len();
    while !matches!(line.skip_spaces(), None | Some(b'#')) {
        let from = line.at;
        line.at = read_usual(&line, run);
        if line.at == from {
            let index = index(&mut line)?;
            run.set(index, line.value(b'#').ok_or_else(|| line.fault(NOT_A_VALUE))?, 0..0);
        }
        run.add_to(piece);
    }
    let indices = &mut piece.keys[first..];
    if !rises(indices) {
        sorter.sort(indices, &mut piece.values[first..]);
        if let Some(pair) = indices.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Fault(start, format!("index {} comes twice. Give it one value.", pair[0])));
        }
    }
    piece.row_ends.push(piece.keys.len() as u32);
    Ok(())
}

fn read_usual(line: &Line, run: &mut Run) -> usize {
    run.read(line, 1.0, |window, length, has_colon| {
        let index = Short::of(window.first_chunk()?, length)?;
        (has_colon && index.whole == length).then_some(index.digits)
    })
}

/// The pieces, which hold this many rows and entries, end to end.
pub(super) async fn join(pieces: Vec<Piece>, rows: usize, entries: usize) -> Result<SparseMatrix> {
    let mut matrix = SparseMatrix::new(1);
    memory::reserve(&mut matrix.starts, rows)?;
    memory::reserve(&mut matrix.indices, entries)?;
    memory::reserve(&mut matrix.values, entries)?;
    for Piece { row_ends, keys, values, .. } in pieces {
        let before = matrix.indices.len() as u32;
        for end in row_ends {
            matrix.starts.push(before + end);
            let last = end.checked_sub(1).map_or(0, |last| keys[last as usize]);
            matrix.columns = matrix.columns.max(last as usize + 1);
        }
        matrix.indices.extend_from_slice(&keys);
        matrix.values.extend_from_slice(&values);
        pause().await;
    }
    Ok(matrix)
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
