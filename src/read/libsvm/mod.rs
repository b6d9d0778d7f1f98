//! LibSVM text: `label[:weight] [qid:n] index:value ... [# comment]`.

mod sniff;
mod weights;

pub use sniff::is_libsvm;

use weights::Verdict;

use super::sparse::line::{Fault, Line, NOT_A_VALUE};
use super::sparse::simd::Features;
use super::sparse::{Head, Rows, SparseReader, Syntax};
use super::values::float::{self, Short};
use crate::error::{ErrorCode, Result, Warning, WarningCode};
use crate::limits::MAX_SPARSE_INDEX;
use crate::num::{SparseMatrix, memory};
use crate::options::{Format, ReadOptions};
use crate::table::{Body, Origin, Piece, Sorter, Table, rises};
use crate::task::pause;

pub struct Libsvm(Verdict);

impl Libsvm {
    /// For the file that starts with `text`. `weighted_labels` is that of a model's schema.
    pub fn new(text: &str, options: &ReadOptions, weighted_labels: Option<[f64; 2]>) -> Self {
        Self(match options.label_weights {
            Some(has_weights) => Verdict { has_weights, is_sure: true },
            None => weights::judge(text, weighted_labels),
        })
    }
}

impl Syntax for Libsvm {
    const FORMAT: Format = Format::Libsvm;
    const NAME: &str = "LibSVM";
    type Notes = Sorter;

    fn read_line(&self, mut line: Line, rows: &mut Rows, sorter: &mut Sorter) -> Result<(), Fault> {
        let Rows { heads, piece, features } = rows;
        if matches!(line.skip_spaces(), None | Some(b'#')) {
            return Ok(());
        }
        let start = line.at;
        let (label, weight) = label_and_weight(&mut line, self.0.has_weights)?;
        heads.push(Head { label, weight, query: query(&mut line), ..Head::UNSTATED });
        let first = piece.keys.len();
        while !matches!(line.skip_spaces(), None | Some(b'#')) {
            let from = line.at;
            line.at = read_short(&line, features);
            if line.at == from {
                let index = index(&mut line)?;
                features.set(index, line.value(b'#').ok_or_else(|| line.fault(NOT_A_VALUE))?, 0..0);
            }
            features.add_to(piece);
        }
        let indices = &mut piece.keys[first..];
        if !rises(indices) {
            sorter.sort(indices, &mut piece.values[first..]);
            if let Some(pair) = indices.windows(2).find(|pair| pair[0] == pair[1]) {
                let message = format!("index {} comes twice. Give it one value.", pair[0]);
                return Err(Fault::new(start, message));
            }
        }
        piece.row_ends.push(piece.keys.len() as u32);
        Ok(())
    }
}

pub async fn finish(reader: SparseReader<Libsvm>, options: &ReadOptions) -> Result<Table> {
    let join = async |_: &mut Libsvm, pieces| join(pieces).await.map(Body::Sparse);
    let (mut table, Libsvm(verdict)) = reader.into_table(options, join).await?;
    if let (true, Origin::File(options)) = (verdict.has_weights, &mut table.origin) {
        options.label_weights = Some(true);
    }
    if !verdict.is_sure {
        let message = "The first pair of each line is read as label:weight, but could be a \
                       feature. Set `labelWeights` to true or false to settle it.";
        table
            .warnings
            .push(Warning::new(WarningCode::Ambiguous, message).settled_by("labelWeights"));
    }
    Ok(table)
}

fn read_short(line: &Line, features: &mut Features) -> usize {
    features.read(line, 1.0, |window, length, has_colon| {
        let index = Short::of(window.first_chunk()?, length)?;
        (has_colon && index.whole == length).then_some(index.digits)
    })
}

/// The pieces end to end.
async fn join(pieces: Vec<Piece>) -> Result<SparseMatrix> {
    let rows = pieces.iter().map(|piece| piece.row_ends.len()).sum();
    let entries = pieces.iter().map(|piece| piece.keys.len()).sum();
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

/// The label is NaN where the line starts with a feature.
fn label_and_weight(line: &mut Line, has_weights: bool) -> Result<(f64, f64), Fault> {
    let word = line.word().split('#').next().unwrap_or_default();
    let finite = |text: &str| float::parse(text).filter(|number| number.is_finite());
    let found = match word.split_once(':') {
        None => finite(word).map(|label| (label, Head::UNSTATED.weight)),
        Some((label, weight)) if has_weights && label != "qid" => finite(label).zip(finite(weight)),
        Some(_) => return Ok((Head::UNSTATED.label, Head::UNSTATED.weight)),
    };
    let Some(found) = found else {
        let is_list = word.contains(',') && word.split(',').all(|part| finite(part).is_some());
        return Err(line.fault(if is_list {
            "gives several labels, but multi-label data is not supported."
        } else {
            "is not a label. A line starts with a finite number."
        }));
    };
    line.at += word.len();
    Ok(found)
}

/// NaN where there is no `qid`. One that is not a number stands for its hash.
fn query(line: &mut Line) -> f64 {
    line.skip_spaces();
    if !line.text[line.at..].starts_with("qid:") {
        return Head::UNSTATED.query;
    }
    let id = &line.word()["qid:".len()..];
    line.at += line.word().len();
    float::parse(id).unwrap_or_else(|| murmur3::murmur3_32_of_slice(id.as_bytes(), 0).into())
}

fn index(line: &mut Line) -> Result<u32, Fault> {
    let (bytes, mut index) = (line.text.as_bytes(), 0);
    let colon = float::scan_digits(bytes, line.at, &mut index);
    if colon == line.at || bytes.get(colon) != Some(&b':') {
        return Err(line.fault("is not a feature. Write index:value, with a whole index from 0."));
    }
    if colon - line.at > float::MAX_DIGITS || index > MAX_SPARSE_INDEX.into() {
        let fault = line.fault(&format!("has an index above the limit of {MAX_SPARSE_INDEX}."));
        return Err(Fault { code: ErrorCode::Limit, ..fault });
    }
    line.at = colon + 1;
    Ok(index as u32)
}
